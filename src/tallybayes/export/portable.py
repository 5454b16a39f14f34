"""What every target takes from a model: its typed inputs, its terms, and how it decides."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Literal, NamedTuple, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import IMPOSSIBLE
from tallybayes._types import Floats, Name, Value
from tallybayes.columns import Kind
from tallybayes.export.cells import Cells, casts_of
from tallybayes.features import Category
from tallybayes.kernels.curve import Bumps
from tallybayes.models import Model
from tallybayes.models.card import CardModel
from tallybayes.schema.index import Index
from tallybayes.schema.spellings import without_zeros
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.term import Term

InputType = Literal["number", "code", "boolean", "string", "date"]
"""A code is a number that stands for a category."""

_INPUT_TYPES: dict[Kind, InputType] = {Kind.PROSE: "string", Kind.DATE: "date"}


class Cost(NamedTuple):
    true: int  # the positions of the classes
    decided: int
    extra: float  # over the 0-1 loss


class Totals(NamedTuple):
    """A scorecard's total is `even` + its log-odds against the event / `step`, rounded."""

    event: int
    even: float
    step: float


@dataclass(frozen=True)
class Portable:
    inputs: dict[Name, InputType]
    cells: dict[Name, Cells]  # of those inputs whose clean-ups the target repeats
    other_columns: Sequence[Name]  # that the training table had, and so others may have
    classes: Sequence[Value]
    log_prior: Floats
    empty_log_prior: Floats | None  # of a row with no values, if the terms would say otherwise
    terms: Sequence[Term]
    costs: Sequence[Cost]
    rules_out: bool  # Without smoothing, a row can be impossible in every class.
    totals: Totals | None

    @classmethod
    def of(cls, model: Model, is_typed: bool = False) -> Self:
        """A target that `is_typed` takes values that need no clean-up."""
        scorer, holds, fields = model.scorer, model.statistics.inputs(), model.plan.schema.fields
        inputs = {name: _input_type(name, holds[name]) for name in model.plan.used}
        cleaned = [] if is_typed else [name for name in inputs if holds[name] is not Kind.PROSE]
        cells = {name: Cells.of(name, fields[name], holds[name]) for name in cleaned}
        for name, own in cells.items():
            if inputs[name] in ("boolean", "code") and own.field.kind is not Kind.TIME:
                inputs[name] = inputs[name] if own.are_clean else "string"
        others = [name for name in (*model.plan.names, model.target) if name not in inputs]
        terms = [term for term in scorer.terms if term.weight != 0]
        log_prior, rules_out = finite(scorer.log_prior), model.settings.alpha == 0
        costs, totals = _costs(model), None
        if isinstance(model, CardModel):
            costs = _costs_of_cut_off(model) or costs
            totals = Totals(model.event, model.scale.even, model.scale.step)
        if_empty = scorer.empty_log_prior if scorer.overrules_empty_rows else None
        priors = log_prior, None if if_empty is None else finite(if_empty)
        return cls(inputs, cells, others, model.classes, *priors, terms, costs, rules_out, totals)

    def levels(self, axis: Category) -> dict[Value, int]:
        """The level of each known category, in the type of its column."""
        name, values = axis.column, axis.values or ()
        typed = _AS_TYPE[self.inputs[name]]
        check_distinct(values, typed, f"In column {name!r}, the categories", "type")
        levels = {typed(value): level for level, value in enumerate(values, 1)}
        if self.inputs[name] != "string":
            return levels
        # A file's "1" may be a database's 1.0, and the library takes the two for one category.
        casts = {cast: level for text, level in levels.items() for cast in casts_of(text)}
        if name not in self.cells:
            return casts | levels
        cells = self.cells[name]
        spellings = {**cells.casts, **cells.variants}.items()
        others = {text: levels[str(own)] for text, own in spellings if str(own) in levels}
        keys = (casts | others | levels).items()
        return {without_zeros(text) if cells.are_decimals else text: level for text, level in keys}


def check_distinct(
    values: Iterable[Value], form: Callable[[Value], object], what: str, difference: str
) -> None:
    """Refuse two values that a target would take for one."""
    seen: dict[object, Value] = {}
    for value in values:
        if form(value) in seen:
            raise TallybayesError(
                f"{what} {seen[form(value)]!r} and {value!r} differ only in {difference}, so this "
                "export cannot tell them apart. Rename one, and train again."
            )
        seen[form(value)] = value


def finite(logs: Floats) -> Floats:
    return np.maximum(logs, IMPOSSIBLE)


def speaking_crosstabs(lookup: Lookup) -> list[int]:
    """List the crosstabs that give any evidence. The categories of the others are not exported."""
    return [at for at in range(len(lookup.grid.crosstabs)) if lookup.evidence_of(at).any()]


def bumps_of(bumps: Bumps, label: int) -> tuple[Floats, Floats, Floats]:
    """A class's density as the sum of exp(height - ((x - centre) / width)² / 2): those three."""
    centres = np.append(bumps.centres, bumps.broad_mean[label])
    widths = np.append(
        np.full(len(bumps.centres), bumps.bandwidth[label]), bumps.broad_width[label]
    )
    shares = np.append(bumps.shares[label], bumps.broad_share[label])
    kept = shares > 0
    return centres[kept], widths[kept], np.log(shares[kept] / widths[kept] / np.sqrt(2 * np.pi))


def _costs(model: Model) -> list[Cost]:
    index, losses = Index(model.classes), {}
    for true, decided, loss in model.settings.costs:
        row, column = index.find([true, decided]).tolist()
        if row >= 0 and column >= 0:
            losses[row, column] = loss - (row != column)
    return [Cost(row, column, extra) for (row, column), extra in losses.items()]


def _costs_of_cut_off(model: CardModel) -> list[Cost]:
    """Return costs that tip between two whole totals, where no rounding can change a decision."""
    cut_off, scale = model.cut_off(), model.scale
    if cut_off is None or model.decision_at(cut_off) == model.classes[model.event]:
        return []
    extra = float(np.expm1((cut_off - 0.5 - scale.even) * scale.step))
    return [Cost(model.event, 1 - model.event, extra)]


def _input_type(name: Name, holds: Kind | Sequence[Value]) -> InputType:
    if isinstance(holds, Kind):
        return _INPUT_TYPES.get(holds, "number")
    types = set(map(type, holds))
    if types == {bool}:
        return "boolean"
    if types and types <= {bool, int, float, Decimal}:
        return "code"
    if types and all(issubclass(each, date) for each in types):
        return "date"
    if others := types - {str, bool, int, float, Decimal}:
        raise TallybayesError(
            f"Column {name!r} has categories of the type {others.pop().__name__}, which an export "
            "cannot hold. Convert them to strings or numbers, and train again."
        )
    return "string"


def _as_number(value: Value) -> int | float:
    return int(value) if isinstance(value, int) else float(value)


def _as_timestamp(value: date) -> datetime:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    return datetime.combine(moment.date(), moment.time())


_AS_TYPE: dict[InputType, Callable[[Value], Value]] = {
    "code": _as_number,
    "boolean": int,
    "string": str,
    "date": _as_timestamp,
}
