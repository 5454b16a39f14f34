"""The first step of each model with a structure: a sample of the rows, and what its columns are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from tallybayes._types import Floats, Name, Names
from tallybayes.columns import Batch, Labels, Table, compact, ordered
from tallybayes.families import IGNORE
from tallybayes.families.base import Family
from tallybayes.families.binned import Binned
from tallybayes.families.categorical import Categorical
from tallybayes.families.date import Date
from tallybayes.families.estimation.cuts import FINE_BINS, fine_cuts
from tallybayes.families.estimation.round_cuts import ROUND_BINS, round_cuts
from tallybayes.families.structured.crossed import Crossed
from tallybayes.families.structured.discriminants import Discriminants
from tallybayes.families.structured.scaled import Scaled
from tallybayes.families.structured.weighted_text import WeightedText, options_of
from tallybayes.families.text import Text
from tallybayes.features import Axes, Bins
from tallybayes.learners.sample import SPARSE_WIDTH, LevelSample
from tallybayes.models.plan import Group, Plan
from tallybayes.tallies.grid import sizes_of

_RARE_CLASS_BINS = 8
_LEAST_BIN_ROWS = 4


@dataclass(frozen=True)
class ColumnRoles:
    sample: Batch
    naive: Plan  # what naive Bayes would do
    columns: Names  # those that are cut into levels
    numeric: Mapping[Name, Binned | None]  # with the family, if the user gave it
    dates: frozenset[Name]
    others: tuple[Group, ...]  # text, and columns that were given some other family

    @classmethod
    def of(cls, sample: Batch, families: Any, dates: str = IGNORE) -> Self:
        """Sort a sample's columns by role. `dates` is the family of dates that were given none."""
        naive = Plan.of(sample.table, families, dates)
        naive = replace(naive, schema=naive.schema.with_spellings(sample.table))
        sample = sample._replace(table=naive.matched(sample.table))
        numeric: dict[Name, Binned | None] = {}
        categories: set[Name] = set()
        dated: set[Name] = set()
        others = []
        for group in naive.groups:
            if isinstance(group.family, Categorical):
                categories.update(group.columns)
                continue
            if isinstance(group.family, Date):
                dated.update(group.columns)
                continue
            cut = _to_cut(group, families, sample.table)
            numeric.update(
                dict.fromkeys(cut, group.family if isinstance(group.family, Binned) else None)
            )
            if len(cut) < len(group.columns):
                rest = [n for n in group.columns if n not in numeric] if cut else group.columns
                others.append(Group(group.family, compact(rest)))
        crossed = {*numeric, *categories, *dated}
        columns = compact([name for name in naive.used if name in crossed]) if crossed else ()
        return cls(sample, naive, columns, numeric, frozenset(dated), tuple(others))

    @cached_property
    def labels(self) -> Labels:
        return self.sample.labels()

    @cached_property
    def given_bins(self) -> dict[Name, Binned]:
        """The columns that the user asked to have binned."""
        return {name: own for name in ordered(self.numeric) if (own := self.numeric[name])}

    def cut_finely(self, columns: Sequence[Name], to_print: bool = False) -> LevelSample:
        """The sample, with an axis for each of these columns, or for each part of a date."""
        table, names = self.sample.table, compact([n for n in columns if n in self.numeric])
        if names:
            table.check_numbers(names, signed=True)
        numbers = np.ascontiguousarray(table.dense(names).T, np.float64) if names else ()
        cuts = {
            name: self._cuts(name, own, to_print) for name, own in zip(names, numbers, strict=True)
        }
        axes = Axes.joined(
            Axes.of_date(name) if name in self.dates else Axes.of([name], [cuts.get(name)])
            for name in columns
        )
        levels, values = axes.read(table)
        return LevelSample(axes, levels, sizes_of(values), self.labels)

    def plan(self, family: Crossed | None, others: Sequence[Group]) -> Plan:
        given = tuple(self.given_bins.items())
        crossed = [Group(replace(family, given=given), self.columns)] if family else []
        return replace(self.naive, groups=(*crossed, *others))

    def bins(self, name: Name) -> int | Sequence[float] | None:
        """What the user asked for: a number of bins, or the cuts."""
        given = self.numeric.get(name)
        return given.bins if given else None

    def _cuts(self, name: Name, numbers: Floats, to_print: bool) -> Floats:
        bins = self.bins(name)
        if isinstance(bins, Sequence):
            return np.array(bins, np.float64)
        if to_print:
            return round_cuts(numbers, self.sample.weights, bins or ROUND_BINS)
        if bins:
            return fine_cuts(numbers, self.sample.weights, bins)
        return fine_cuts(numbers, self._weights_for_cuts, FINE_BINS)

    @cached_property
    def _weights_for_cuts(self) -> Floats | None:
        """The rows' weights, raised for a class so rare that it could not fill a bin of its own."""
        labels = self.labels
        bins_filled = FINE_BINS * labels.class_weight() / labels.weights.sum()
        if bins_filled.min() >= 1:
            return self.sample.weights
        deserved = np.minimum(np.bincount(labels.codes) / _LEAST_BIN_ROWS, _RARE_CLASS_BINS)
        return labels.weights * np.maximum(deserved / bins_filled, 1)[labels.codes]


def families_of(plan: Plan) -> dict[Name, Any] | None:
    """A `families` argument under which the columns are used as in this plan."""
    used = {*plan.used, *plan.undecided}
    families: dict[Name, Any] = {name: IGNORE for name in plan.names if name not in used}
    for group in plan.groups:
        if isinstance(group.family, Crossed):
            uncut = (axis for axis in group.family.axes.specs if not isinstance(axis, Bins))
            families.update({axis.column: axis.family_name for axis in uncut})
            families.update(group.family.given)
        elif not isinstance(group.family, Discriminants):
            families.update(dict.fromkeys(group.columns, _as_given(group.family)))
    families.pop(plan.found_group, None)  # With a family, it would be an ordinary column.
    return families or None


def _to_cut(group: Group, families: Any, table: Table) -> Names:
    """The columns of numbers that have no family from the user, or "binned"."""
    if isinstance(group.family, Binned):
        return group.columns
    if group.family.solitary or not (families is None or isinstance(families, Mapping)):
        return ()
    if table.is_sparse and len(table.names) > SPARSE_WIDTH:
        return ()
    return [name for name in group.columns if name not in (families or ())]


def _as_given(family: Family[Any]) -> Family[Any]:
    """Return a family without the weights that AutoBayes fitted."""
    if isinstance(family, WeightedText):
        return Text(**options_of(family))
    return family.family if isinstance(family, Scaled) else family
