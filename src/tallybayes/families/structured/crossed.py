"""What the families share that count columns against each other: their tally and their lookup."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, Self

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Array, Floats, Integers, Name, Names, Value
from tallybayes.columns import Index, Kind, Labels, Table, ordered
from tallybayes.families.axes import Axes, Levels, Values
from tallybayes.families.base import (
    BLOCK_BYTES,
    Family,
    Likelihood,
    Tally,
    by_class,
    select,
    subtract_counts,
)
from tallybayes.families.binned import Binned
from tallybayes.families.categorical import check_category_count
from tallybayes.families.cuts import even_ends
from tallybayes.families.structured.grid import NO_AXIS, Grid, sizes_of, with_singles

_SHOWN_BINS = 24
_USUAL_SIZE = 16  # of an axis whose categories are not known yet


@dataclass(frozen=True, eq=False)
class CrossCounts(Tally):
    """A table for each axis alone, and then some over several. Missing is a level like the rest."""

    columns: tuple[Name, ...]  # of each axis
    values: Values
    tables: Integers
    counts: Floats  # [cells, classes]

    @cached_property
    def grid(self) -> Grid:
        return Grid.of(sizes_of(self.values), self.tables)

    def single(self, axis: int) -> Floats:
        """[levels, classes]."""
        return self.counts[self.grid.span(axis)]

    def __add__(self, other: Self) -> Self:
        mine, theirs = self._aligned(other)
        return replace(mine, counts=mine.counts + theirs.counts)

    def __sub__(self, other: Self) -> Self:
        mine, theirs = self._aligned(other)
        return replace(mine, counts=subtract_counts(mine.counts, theirs.counts)).seen()

    def seen(self) -> Self:
        """Without the categories that have no weight."""
        values, moves = [], []
        for axis, own in enumerate(self.values):
            kept = (self.single(axis)[1:].sum(axis=1) > 0) | isinstance(own, range)
            values.append(own if kept.all() else tuple(compress(own, kept)))
            moves.append(np.where(kept, np.cumsum(kept) - 1, -2))
        return self._moved(tuple(values), moves)

    def select_classes(self, chosen: Integers) -> Self:
        return replace(self, counts=select(self.counts, chosen, axis=1))

    def select_columns(self, chosen: Integers) -> Self:
        return self  # The axes name their columns, in an order of their own.

    def check(self, n_classes: int, n_columns: int) -> None:
        require(len(set(self.columns)) == n_columns > 0, "the number of columns")
        require(len(self.values) == len(self.columns), "the number of axes")
        check_tables(self.tables, len(self.values))
        require(
            np.array_equal(self.tables[: len(self.values), 0], range(len(self.values))), "a table"
        )
        self.grid.check_size(n_classes)
        require_array(self.counts, (self.grid.starts[-1], n_classes))
        require(all(len(set(each)) == len(each) for each in self.values), "a list of categories")

    def _aligned(self, other: Self) -> tuple[Self, Self]:
        """Both, with the same categories."""
        if self.values == other.values:
            return self, other
        values, moves = [], []
        for own, new in zip(self.values, other.values, strict=True):
            joined, move = (own, np.arange(len(own))) if own == new else Index(own).extended(new)
            check_category_count(joined)
            values.append(joined)
            moves.append(move)
        stays = [np.arange(len(own)) for own in self.values]
        return self._moved(tuple(values), stays), other._moved(tuple(values), moves)

    def _moved(self, values: Values, moves: list[Integers]) -> Self:
        """With each value at the position that `moves` gives it. At -2 it is dropped."""
        if values == self.values:
            return self
        target = Grid.of(sizes_of(values), self.tables)
        target.check_size(self.counts.shape[1], self.columns)
        level_moves = [np.append(0, move + 1) for move in moves]
        return replace(self, values=values, counts=self.grid.move(self.counts, level_moves, target))


def check_tables(tables: Integers, n_axes: int) -> None:
    require_array(tables, (len(tables), 3), np.int64, signed=True)
    require(((tables >= NO_AXIS) & (tables < n_axes)).all(), "the axes of a table")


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
