"""Why a model decides as it does: its terms' evidence, for the decision against the runner-up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain
from typing import Any, overload

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Integers, Name, Value
from tallybayes.columns import Table
from tallybayes.columns.values import of_one_type
from tallybayes.engine import blocks
from tallybayes.models.card import CardModel
from tallybayes.models.model import Model
from tallybayes.models.reasons import (
    class_position,
    compared_classes,
    head_starts,
    lead_of,
    runners_up,
)
from tallybayes.present.explanations.lines import MISSING, NEVER_SEEN, PRIOR, Reason, Verdict
from tallybayes.present.explanations.text import as_html, as_text
from tallybayes.terms.term import Contributions

_SET_ASIDE = "set aside: impossible in every class"

_BLOCK_BYTES = 16 * 2**20
_ROWS_SHOWN = 5


@dataclass(frozen=True, repr=False)
class Explanation(Verdict):
    """One row's decision. The evidence of its `terms` adds up to `log_odds`:

        ln p(decision | row) / p(runner_up | row) = the prior's log-odds + Σ evidence

    The prior comes first, and then the other terms from the strongest down. Positive evidence
    speaks for the decision. It is infinite where, at alpha 0, a value rules a class out.

    If reasons were asked `toward` a class that was not decided, that class is the `runner_up`,
    and the log-odds and the evidence are for it, against the decision.
    """

    _library: str = "polars"

    def to_frame(self) -> Any:
        """A row for each term: a pandas frame if pandas was explained, and else a Polars one."""
        return _frame([self], self._library)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)


class Explanations(Sequence[Explanation]):
    """An `Explanation` for each row."""

    def __init__(self, rows: Sequence[Explanation], library: str) -> None:
        self._rows, self._library = rows, library

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, at: int) -> Explanation: ...
    @overload
    def __getitem__(self, at: slice) -> "Explanations": ...
    def __getitem__(self, at: int | slice) -> "Explanation | Explanations":
        if isinstance(at, slice):
            return Explanations(self._rows[at], self._library)
        return self._rows[at]

    def to_frame(self) -> Any:
        """A row for each term: a pandas frame if pandas was explained, and else a Polars one."""
        return _frame(self._rows, self._library)

    def __repr__(self) -> str:
        shown = (as_text(each, f"Row {each.row}") for each in self._rows[:_ROWS_SHOWN])
        return "\n\n".join([*shown, *self._rest()]) or "No rows."

    def _repr_html_(self) -> str:
        shown = (as_html(each, f"Row {each.row}") for each in self._rows[:_ROWS_SHOWN])
        return "".join([*shown, *(f"<p>{rest}</p>" for rest in self._rest())])

    def _rest(self) -> list[str]:
        return [f"... {len(self):,} rows in all."] if len(self) > _ROWS_SHOWN else []


def explain(
    model: Model, table: Table, library: str = "polars", by: str = "term", toward: Value = None
) -> Explanations:
    """Explain every row. The result converts to a frame of the given `library`."""
    rows = each_explanation(model, table, by=by, toward=toward)
    return Explanations([replace(each, _library=library) for each in rows], library)


def each_explanation(
    model: Model, table: Table, rival: int = -1, by: str = "term", toward: Value = None
) -> Iterator[Explanation]:
    """Explain the rows a block at a time, since a term has a number for each class.

    The class at the position `rival`, if there is one, stands in for the runner-up.
    """
    if by not in ("term", "column"):
        raise TallybayesError(f"by is {by!r}. Give 'term' or 'column'.")
    favoured = None if toward is None else class_position(model, toward)
    table = model.read(table)
    if not table.n_rows:
        return
    row_bytes = (8 + model.scorer.row_bytes(table)) * (16 + len(model.classes))
    for rows in blocks(table.n_rows, row_bytes, _BLOCK_BYTES):
        yield from _of_block(model, table.rows(rows), rows.start, rival, by, favoured)


def _of_block(
    model: Model, block: Table, start: int, rival: int, by: str, toward: int | None
) -> Iterator[Explanation]:
    logs = model.scorer.log_probabilities(block)
    shares = np.exp(logs)
    risks = model.risks(shares)
    decided = model.decide(shares)
    rival = rival if toward is None else toward
    others = np.where((rival < 0) | (decided == rival), runners_up(model, decided, logs), rival)
    first, second = compared_classes(decided, others, toward)
    rows = np.arange(block.n_rows)
    log_odds = lead_of(logs, rows, first, second)
    starts = head_starts(model, toward)
    prior = lead_of(model.scorer.log_priors(block), rows, first, second)
    prior -= sum(starts.get(name, 0) for name in model.plan.used) if starts else 0
    totals, worths = [None] * block.n_rows, [0.0] * block.n_rows
    if isinstance(model, CardModel):
        totals = model.scale.totals(logs, model.event).tolist()
        worths = model.worth_of_a_point(first).tolist()
    for row, terms in enumerate(_reasons_by_row(model, block, first, second, by, starts)):
        a, b = decided[row], others[row]
        yield Explanation(
            row=start + row,
            decision=model.classes[a],
            runner_up=model.classes[b] if a != b else None,
            probability=float(shares[row, a]),
            runner_up_probability=float(shares[row, b]) if a != b else 0.0,
            risks=(float(risks[row, a]), float(risks[row, b])) if model.settings.costs else None,
            log_odds=float(log_odds[row]),
            terms=(Reason(PRIOR, "", float(prior[row]), ""), *terms),
            toward=None if toward is None else model.classes[toward],
            points=totals[row],
            worth_of_a_point=worths[row],
        )


def _reasons_by_row(
    model: Model,
    block: Table,
    first: Integers,
    second: Integers,
    by: str,
    head_starts: dict[Name, float],
) -> list[list[Reason]]:
    scorer = model.scorer
    impossible = np.isneginf(scorer.joint(block).max(axis=1))
    by_row: list[list[Reason]] = [[] for _ in range(block.n_rows)]
    for each in scorer.by_term(block) if by == "term" else scorer.by_column(block):
        entries, values = np.arange(len(each.evidence)), each.values()
        rows = entries if each.rows is None else each.rows
        leads = lead_of(each.evidence, entries, first[rows], second[rows])
        leads += head_starts.get(each.names[0], 0)
        leads[impossible[rows]] = 0  # Such a row gets the prior.
        notes = _notes(each, values)
        notes[impossible[rows] & np.isneginf(each.evidence).any(axis=1)] = _SET_ASIDE
        which = np.zeros_like(entries) if each.which is None else each.which
        names = (each.names[at] for at in which.tolist())
        reasons = map(Reason, names, values, leads.tolist(), notes.tolist())
        for row, reason in zip(rows.tolist(), reasons, strict=True):
            by_row[row].append(reason)
    return [sorted(reasons, key=lambda reason: -abs(reason.evidence)) for reasons in by_row]


def _notes(contributions: Contributions, values: Sequence[Value]) -> Array:
    notes = np.full(len(values), contributions.note, object)
    is_missing = [value is None or (type(value) is tuple and None in value) for value in values]
    notes[is_missing] = contributions.note or MISSING
    if contributions.never_seen is not None:
        notes[contributions.never_seen] = NEVER_SEEN
    return notes


def _frame(explanations: Sequence[Explanation], library: str) -> Any:
    import narwhals as nw

    owners = [each for each in explanations for _ in each.terms]
    terms = list(chain.from_iterable(each.terms for each in explanations))
    columns = {
        "row": [each.row for each in owners],
        "decision": of_one_type([each.decision for each in owners]),
        "runner_up": of_one_type([each.runner_up for each in owners]),
        "name": [_joined(term.name) for term in terms],
        "value": [None if term.value is None else _joined(term.value) for term in terms],
        "evidence": [term.evidence for term in terms],
        "note": [term.note for term in terms],
    }
    return nw.from_dict(columns, backend=import_module(library)).to_native()


def _joined(cells: Any) -> str:
    """Turn a name or value into text, since a column of a frame has one type."""
    return " & ".join(map(str, cells)) if isinstance(cells, tuple) else str(cells)
