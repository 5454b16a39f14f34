"""What the families share that count columns against each other: their tally and their lookup."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tallybayes._record import require
from tallybayes._types import Array, Integers, Name, Names, Value
from tallybayes.columns import Index, Kind, Labels, Table, ordered
from tallybayes.families.base import BLOCK_BYTES, Family, Likelihood, by_class
from tallybayes.families.binned import Binned
from tallybayes.families.estimation.cuts import even_ends
from tallybayes.schema.axes import Axes, Levels
from tallybayes.tallies.categories import check_category_count
from tallybayes.tallies.grid import Grid, sizes_of, with_singles
from tallybayes.tallies.tables import CrossCounts

_SHOWN_BINS = 24
_USUAL_SIZE = 16  # of an axis whose categories are not known yet


@dataclass(frozen=True, eq=False)
class Crossed(Family[CrossCounts]):
    """A family whose structure is its axes, and which of them are counted together."""

    axes: Axes
    given: tuple[tuple[Name, Binned], ...] = field(default=(), kw_only=True)  # by the user

    @abstractmethod
    def crossings(self) -> Integers:
        """The tables over several axes."""

    @cached_property
    def tables(self) -> Integers:
        return with_singles(len(self.axes), self.crossings())

    def tally(self, block: Table, columns: Names, labels: Labels) -> CrossCounts:
        levels, values = self.axes.read(block)
        check_category_count(max(values, key=len))
        grid = Grid.of(sizes_of(values), self.tables)
        grid.check_size(len(labels.classes), self.axes.columns)
        return CrossCounts(self.axes.columns, values, self.tables, grid.tallied(levels, labels))

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        sizes = np.append(np.where(self.axes.n_cuts < 0, _USUAL_SIZE, self.axes.n_cuts + 2), 1)
        return max(BLOCK_BYTES, 8 * n_classes * int(Grid.of(sizes, self.tables).starts[-1]))

    def inputs(self, tally: CrossCounts, columns: Names) -> dict[Name, Any]:
        pairs = zip(tally.columns, tally.values, strict=True)
        return {name: Kind.NUMBER if isinstance(own, range) else own for name, own in pairs}

    def check(self, tally: CrossCounts, n_columns: int) -> None:
        require(type(tally) is CrossCounts and type(self.axes) is Axes, "a tally of pairs")
        self.axes.check()
        require(self.axes.columns == tally.columns, "the columns of the axes")
        for count, values in zip(self.axes.n_cuts.tolist(), tally.values, strict=True):
            require(type(values) is tuple if count < 0 else values == range(count + 1), "an axis")
        require(all(type(each) is Binned for _, each in self.given), "the choice of bins")
        self.check_structure()
        require(np.array_equal(self.tables, tally.tables), "the list of tables")

    def check_structure(self) -> None:
        """Reject, with `require`, fields that do not fit the axes."""


class CrossLikelihood(Likelihood):
    """Reads a block as the levels of a tally. Level -1 is a category that was never seen."""

    def __init__(self, columns: Names, axes: Axes, tally: CrossCounts) -> None:
        require({*columns} == {*axes.columns}, "the columns of the axes")
        self.columns = columns
        self._axes = axes
        self._values = tally.values
        self._indexes = {axis: Index(tally.values[axis]) for axis in axes.categorical}

    def _levels(self, block: Table) -> Levels:
        levels, values = self._axes.read(block)
        for axis, index in self._indexes.items():
            found = index.find(values[axis])
            levels[axis] = np.append(0, np.where(found < 0, -1, found + 1))[levels[axis]]
        return levels

    def _describe_axis(self, axis: int, shares: Array, classes: Sequence[Value]) -> dict[str, Any]:
        """`shares` is p(value | class), as [values, classes]. Many bins are shown as fewer."""
        cuts = self._axes.cuts_of(axis)
        if cuts is None:
            labels: Sequence[Value] = ordered(self._values[axis])
            shares = shares[self._indexes[axis].find(labels)]
            described: dict[str, Any] = {"family": "categorical"}
        else:
            ends = even_ends(np.ones(len(shares)), _SHOWN_BINS)
            shares = np.add.reduceat(shares, np.append(0, ends + 1))
            labels = Axes.of([None], [cuts[ends]]).bin_labels(0)
            described = {"family": "binned", "bins": len(cuts) + 1, "cuts": cuts[ends].tolist()}
        rows = zip(labels, shares, strict=True)
        return {**described, "probability": {v: by_class(classes, row) for v, row in rows}}
