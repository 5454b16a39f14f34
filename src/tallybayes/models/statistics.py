"""All the tallies of a model, and the one training path: tally each block of rows, and add."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._record import Record, require, require_array
from tallybayes._types import Array, Floats, Integers, Name, Names, Value
from tallybayes.columns import Batch, Kind, ordered
from tallybayes.columns.batch import check_classes
from tallybayes.columns.kinds import CATEGORICAL
from tallybayes.engine import Source, add_up, blocks, in_threads
from tallybayes.families.base import BLOCK_BYTES, Family
from tallybayes.models.plan import Group, Plan
from tallybayes.schema.categories import Known, KnownValues
from tallybayes.schema.index import Index
from tallybayes.schema.labels import typed_labels
from tallybayes.tallies.base import (
    NeverLearnt,
    PrecisionLost,
    Tally,
    check_light_rows,
    select,
    subtract_counts,
)

_SAFE_WEIGHT = 1e7  # Below it, the square of the largest number allowed cannot overflow a sum.


@dataclass(frozen=True, eq=False)
class Statistics(Record, tag="statistics"):
    """A tally for each group of the plan. `+` and `-` line up classes and columns by name."""

    plan: Plan
    classes: tuple[Value, ...]
    class_weight: Floats
    tallies: tuple[Tally, ...]
    least_weight: float = 1.0  # of any row that was ever learnt, if that is below 1

    @classmethod
    def of(
        cls, plan: Plan, source: Source, n_jobs: int | None = None, known: Known | None = None
    ) -> Self:
        """Tally a source. `known` is what has been learnt by the model that will add them."""

        def tally_batch(_: int, batch: Batch) -> Any:
            nonlocal plan
            earlier = plan  # Other threads may share `plan`.
            table = earlier.matched(batch.table, known)
            plan = decided = earlier.decide_families(table)
            if decided is not earlier:
                table = decided.schema.read(table)
            target = known.labels(batch.target) if known else batch.target
            batch = batch._replace(table=table, target=target)

            def tally_block(rows: slice) -> "Statistics":
                return cls._of_block(decided, batch.rows(rows))

            total = add_up(in_threads(tally_block, _blocks(decided, batch), n_jobs))
            schema = decided.schema.with_cleanups_of(table)
            if schema is decided.schema:
                return total
            return replace(total, plan=replace(decided, schema=schema))

        return source.total(tally_batch)._refuse_overflow()

    @classmethod
    def _of_block(cls, plan: Plan, block: Batch) -> Self:
        labels, features = block.labels(), plan.encoder.encode(block.table)
        tallies = (group.family.tally(features, group.columns, labels) for group in plan.groups)
        least = 1.0 if block.weights is None else block.weights[block.weights > 0].min(initial=1)
        return cls(plan, labels.classes, labels.class_weight(), tuple(tallies), float(least))

    def __add__(self, other: Self) -> Self:
        plan, mine, theirs = self._align(other)
        pairs = zip(mine._tallies_for(plan), theirs._tallies_for(plan), strict=True)
        tallies = tuple(_sum(*pair) for pair in pairs)
        weight = mine.class_weight + theirs.class_weight
        least = min(self.least_weight, other.least_weight)
        return type(self)(plan, mine.classes, weight, tallies, least)._refuse_overflow()

    def __sub__(self, other: Self) -> Self:
        """Subtract statistics. A class whose last row is forgotten is gone."""
        plan, mine, theirs = self._align(other)
        class_weight = subtract_counts(mine.class_weight, theirs.class_weight)
        if self.least_weight < other.least_weight:
            check_light_rows(mine.class_weight, class_weight, self.least_weight)
        tallies = []
        sides = zip(plan.groups, mine._tallies_for(plan), theirs._tallies_for(plan), strict=True)
        for group, left, right in sides:
            if left is None:
                raise NeverLearnt
            left.check_memory("Forgetting these rows")
            try:
                tallies.append(left - right if right else left)
            except PrecisionLost as error:
                raise error.name_column(group.columns) from None
        left_over = type(self)(plan, mine.classes, class_weight, tuple(tallies), self.least_weight)
        declared = (mine.class_weight == 0) & (Index(self.classes).find(mine.classes) >= 0)
        return left_over.keep_classes((class_weight > 0) | declared)._without_lost_variants()

    def keep_classes(self, kept: Array) -> Self:
        """Return the statistics of just the classes that a mask marks."""
        if kept.all():
            return self
        chosen = np.flatnonzero(kept)
        return self.select_classes(tuple(self.classes[at] for at in chosen), chosen)

    def add_classes(self, classes: Sequence[Value]) -> Self:
        """Return the statistics with these classes too, in order. New ones have learnt nothing."""
        extended, _ = Index(self.classes).extended(classes)
        check_classes(extended)
        return self._with_classes(ordered(extended))

    def select_classes(self, classes: tuple[Value, ...], chosen: Integers) -> Self:
        """The classes at the chosen positions, under the given labels; -1 gives an empty one."""
        tallies = tuple(tally.select_classes(chosen) for tally in self.tallies)
        weight = select(self.class_weight, chosen)
        return replace(self, classes=classes, class_weight=weight, tallies=tallies)

    def inputs(self) -> dict[Name, Kind | Sequence[Value]]:
        """What each column in use holds: NUMBER, PROSE, or the categories learnt."""
        pairs = zip(self.plan.groups, self.tallies, strict=True)
        each = (group.family.inputs(tally, group.columns) for group, tally in pairs)
        return {name: holds for inputs in each for name, holds in inputs.items()}

    @cached_property
    def categories(self) -> dict[Name, Sequence[Value]]:
        """The values learnt in each column of categories."""
        if not self.plan.schema.columns_of(*CATEGORICAL):
            return {}
        return {name: own for name, own in self.inputs().items() if not isinstance(own, Kind)}

    def known(self, learning: bool) -> Known:
        """The classes and categories, as which later rows are read."""
        categories = {name: KnownValues(values) for name, values in self.categories.items()}
        return Known(KnownValues(self.classes), categories, learning, self.plan.found_group)

    def respell_like(self, other: Self) -> Self:
        """Respell the categories as the other statistics do, so that the two can be added."""
        known = other.known(learning=True).categories

        def respell(name: Name, values: Sequence[Value]) -> Sequence[Value]:
            return known[name].as_spelt_here(values) if name in known else values

        pairs = zip(self.plan.groups, self.tallies, strict=True)
        tallies = tuple(tally.respell(group.columns, respell) for group, tally in pairs)
        return replace(self, tallies=tallies)

    def with_typed_labels(self, is_new: bool) -> Self:
        """A file's labels come as text. These have the type that they spell."""
        labels = typed_labels(self.classes, is_new)
        positions = {label: at for at, label in enumerate(labels)}
        if len(positions) < len(labels) or tuple(labels) == self.classes:
            return self
        classes = ordered(labels)
        return self.select_classes(classes, np.array([positions[c] for c in classes], np.int64))

    def check(self) -> None:
        """Reject statistics from a damaged file."""
        require(len(set(self.classes)) == len(self.classes), "the list of classes")
        require_array(self.class_weight, (len(self.classes),))
        for group, tally in zip(self.plan.groups, self.tallies, strict=True):
            require(isinstance(group.family, Family) and isinstance(tally, Tally), "a group")
            tally.check(len(self.classes), len(group.columns))
            group.family.check(tally, len(group.columns))
        self.plan.check()

    def _without_lost_variants(self) -> Self:
        """Drop the other spellings of each category whose last row has been forgotten."""
        if not any(field.variants for field, _ in self.plan.schema.parts):
            return self
        fields = dict(self.plan.schema.fields)
        for name, values in self.categories.items():
            known, field = KnownValues(values), fields[name]
            readings = {text: known.for_learning(field.kind, text) for text in field.variants}
            kept = (text for text, own in readings.items() if own is None or own in known)
            fields[name] = field._replace(variants=tuple(kept))
        schema = self.plan.schema.of((field, (name,)) for name, field in fields.items())
        return replace(self, plan=replace(self.plan, schema=schema))

    def _refuse_overflow(self) -> Self:
        if sum(self.class_weight.tolist()) < _SAFE_WEIGHT:
            return self
        with np.errstate(over="ignore", invalid="ignore"):
            sums = [array.sum() for array in self.arrays() if array.dtype.kind == "f"]
        if not np.isfinite(sums).all():
            raise TallybayesError(
                "The weighted sums of the rows are too large for a float. Divide all the weights "
                "by one number, or rescale the columns that hold huge values."
            )
        return self

    def _align(self, other: Self) -> tuple[Plan, Self, Self]:
        mine, theirs = self, other
        if self.plan is not other.plan:
            mine = replace(self, plan=self.plan.reconcile(other.plan))
            theirs = replace(other, plan=other.plan.reconcile(self.plan))
        plan = mine.plan.merged(theirs.plan)
        if mine.classes == theirs.classes:
            return plan, mine, theirs
        mine = mine.add_classes(theirs.classes)
        return plan, mine, theirs._with_classes(mine.classes)

    def _with_classes(self, classes: tuple[Value, ...]) -> Self:
        """Lay the counts out under a list that holds each class, perhaps in another type."""
        if classes == self.classes:
            return self
        positions = Index(classes).find(self.classes)
        chosen = np.full(len(classes), -1)
        chosen[positions] = np.arange(len(positions))
        if (chosen >= 0).sum() < len(positions):
            raise TallybayesError(
                f"Two of the labels {list(self.classes)!r:.200} spell one class of the model. "
                "Write each class in one way."
            )
        return self.select_classes(classes, chosen)

    def _tallies_for(self, plan: Plan) -> Sequence[Tally | None]:
        """Laid out by a plan that covers this one, with None for a group that is new."""
        if plan is self.plan:
            return self.tallies
        # A model may have thousands of groups, so each is sought among those of its own column.
        candidates: dict[Name, list[tuple[Group, Tally]]] = {}
        for group, tally in zip(self.plan.groups, self.tallies, strict=True):
            candidates.setdefault(_key(group), []).append((group, tally))
        return [self._tally_for(each, candidates.get(_key(each), [])) for each in plan.groups]

    @staticmethod
    def _tally_for(wanted: Group, candidates: list[tuple[Group, Tally]]) -> Tally | None:
        for group, tally in candidates:
            if group.joins(wanted):
                if group.columns == wanted.columns:
                    return tally
                return group.family.select_columns(tally, group.columns, wanted.columns)
        return None


def _sum(left: Tally | None, right: Tally | None) -> Tally:
    if left is None or right is None:
        return next(filter(None, (left, right)))
    left.check_memory("Adding two tallies", right)
    return left + right


def _key(group: Group) -> Names | None:
    return group.columns if group.family.solitary else None


def _blocks(plan: Plan, batch: Batch) -> list[slice]:
    n_rows, row_bytes = batch.table.n_rows, plan.row_bytes(batch.table)
    if n_rows * row_bytes < 2 * BLOCK_BYTES or not plan.groups:
        return [slice(None)]
    spread = np.arange(0, n_rows, 1 + n_rows // 2000)
    n_classes = len(batch.target.rows(spread).levels().values)
    least = max(group.family.block_bytes(n_classes, len(group.columns)) for group in plan.groups)
    return blocks(n_rows, row_bytes, least)
