"""What the families share that count columns against each other."""

from abc import abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tallybayes._record import require
from tallybayes._types import Integers, Name, Names
from tallybayes.columns import Kind, Labels
from tallybayes.families.base import BLOCK_BYTES, Family
from tallybayes.families.binned import Binned
from tallybayes.features import Axes, Features, Spec
from tallybayes.tallies.cross_counts import CrossCounts
from tallybayes.tallies.grid import Grid, sizes_of, with_singles

_USUAL_SIZE = 16  # of an axis whose categories are not known yet


@dataclass(frozen=True, eq=False)
class Crossed(Family[CrossCounts]):
    """A family whose structure is its axes, and which of them are counted together."""

    axes: Axes
    given: tuple[tuple[Name, Binned], ...] = field(default=(), kw_only=True)  # by the user

    @abstractmethod
    def crossings(self) -> Integers:
        """The crosstabs over several axes."""

    @cached_property
    def crosstabs(self) -> Integers:
        return with_singles(len(self.axes), self.crossings())

    def spec(self, columns: Names) -> Spec:
        return self.axes

    def tally(self, features: Features, columns: Names, labels: Labels) -> CrossCounts:
        return CrossCounts.of(features, self.axes, self.crosstabs, labels)

    def name_of(self, term: Name) -> str:
        return self._names.get(term, "interaction")

    @cached_property
    def _names(self) -> dict[Name, str]:
        specs = self.axes.specs
        return {name: axis.family_name for axis in specs for name in (axis.column, axis.name)}

    def select_columns(self, tally: CrossCounts, columns: Names, wanted: Names) -> CrossCounts:
        return tally  # The axes name their columns, in an order of their own.

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        sizes = sizes_of(tuple(values or range(_USUAL_SIZE - 1) for values in self.axes.values))
        return max(BLOCK_BYTES, 8 * n_classes * int(Grid.of(sizes, self.crosstabs).starts[-1]))

    def inputs(self, tally: CrossCounts, columns: Names) -> dict[Name, Any]:
        pairs = zip(self.axes.specs, tally.values, strict=True)
        return {a.column: values if a.reads is Kind.CATEGORY else a.reads for a, values in pairs}

    def check(self, tally: CrossCounts, n_columns: int) -> None:
        require(type(tally) is CrossCounts and type(self.axes) is Axes, "a tally of pairs")
        self.axes.check()
        require(self.axes.columns == tally.columns, "the columns of the axes")
        for axis, values in zip(self.axes.specs, tally.values, strict=True):
            is_learnt = axis.values is None
            require(type(values) is tuple if is_learnt else values == axis.values, "an axis")
        require(all(type(each) is Binned for _, each in self.given), "the choice of bins")
        self.check_structure()
        require(np.array_equal(self.crosstabs, tally.crosstabs), "the list of crosstabs")

    def check_structure(self) -> None:
        """Reject, with `require`, fields that do not fit the axes."""
