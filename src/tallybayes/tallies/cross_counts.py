"""The tally of levels: their weight in each class, for each axis and for some together."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_CATEGORIES
from tallybayes._record import Tree, require, require_array
from tallybayes._types import Floats, Integers, Name, Names, Value
from tallybayes.columns import Labels, ordered
from tallybayes.features import Axes, Features, Values
from tallybayes.features.date_part import DATE_PARTS
from tallybayes.kernels.lookup import count_codes
from tallybayes.schema.index import Index
from tallybayes.tallies.base import Respell, Tally, select, subtract_counts
from tallybayes.tallies.grid import NO_AXIS, Grid, as_crosstabs, sizes_of


@dataclass(frozen=True, eq=False)
class CrossCounts(Tally, tag="cross_counts"):
    """A crosstab for each axis alone, and then some over several. Missing is a level too."""

    columns: tuple[Name, ...]  # of each axis
    values: Values
    crosstabs: Integers
    counts: Floats  # [cells, classes]

    @classmethod
    def of(cls, features: Features, axes: Axes, crosstabs: Integers, labels: Labels) -> Self:
        values = features.values(axes)
        grid = _checked_grid(axes.columns, values, crosstabs, len(labels.classes))
        return cls(axes.columns, values, crosstabs, grid.tallied(features.levels(axes), labels))

    @classmethod
    def of_codes(cls, features: Features, columns: Names, labels: Labels) -> Self:
        """The tally of each column alone, counted from its codes where they lie."""
        codes, values = features.codes(columns)
        values, crosstabs = tuple(map(tuple, values)), as_crosstabs(np.arange(len(columns)))
        starts = _checked_grid(columns, values, crosstabs, len(labels.classes)).starts
        counts = count_codes(codes, starts + 1, starts[-1], labels)
        return cls(tuple(columns), values, crosstabs, counts.T.copy())

    @cached_property
    def grid(self) -> Grid:
        return Grid.of(sizes_of(self.values), self.crosstabs)

    def single(self, axis: int) -> Floats:
        """The counts of one axis alone, as [levels, classes]."""
        return self.counts[self.grid.span(axis)]

    def by_value(self) -> list[Floats]:
        """The counts of each axis alone, as [classes, values], without the missing cells."""
        return [self.single(axis)[1:].T for axis in range(len(self.values))]

    def __add__(self, other: Self) -> Self:
        mine, theirs = self._align(other)
        return replace(mine, counts=mine.counts + theirs.counts)

    def __sub__(self, other: Self) -> Self:
        mine, theirs = self._align(other)
        return replace(mine, counts=subtract_counts(mine.counts, theirs.counts)).seen()

    def seen(self) -> Self:
        """The tally of just the categories that have weight, sorted. Bins, a range, all stay."""
        values, moves = [], []
        for axis, own in enumerate(self.values):
            has_weight = self.single(axis)[1:].sum(axis=1) > 0
            kept = own if isinstance(own, range) else _sorted(list(compress(own, has_weight)))
            position = {value: at for at, value in enumerate(kept)}
            values.append(kept)
            moves.append(np.array([position.get(value, -2) for value in own], np.int64))
        return self._move(tuple(values), moves)

    def as_tree(self) -> Tree:
        """Save the categories sorted: in the order of training, they would pair up into rows."""
        return Tally.as_tree(self.seen())

    def respell(self, columns: Names, respell: Respell) -> Self:
        spelt = list(map(respell, self.columns, self.values))
        values = [own if isinstance(own, range) else tuple(dict.fromkeys(own)) for own in spelt]
        moves = [Index(distinct).find(own) for distinct, own in zip(values, spelt, strict=True)]
        return self._move(tuple(values), moves)

    def select_classes(self, chosen: Integers) -> Self:
        return replace(self, counts=select(self.counts, chosen, axis=1))

    def select_singles(self, columns: Names) -> Self:
        """The tally of each of these columns alone. A new one was missing in every row."""
        all_values = (*self.values, ())
        all_counts = [*map(self.single, range(len(self.values))), [self.single(0).sum(axis=0)]]
        chosen = Index(self.columns).find(columns).tolist()
        values = tuple(all_values[at] for at in chosen)
        counts = np.concatenate([all_counts[at] for at in chosen])
        return type(self)(tuple(columns), values, as_crosstabs(np.arange(len(columns))), counts)

    def check(self, n_classes: int, n_columns: int) -> None:
        require(len(set(self.columns)) == n_columns > 0, "the number of columns")
        require(len(self.values) == len(self.columns), "the number of axes")
        check_crosstabs(self.crosstabs, len(self.values))
        require(
            np.array_equal(self.crosstabs[: len(self.values), 0], range(len(self.values))),
            "a crosstab",
        )
        self.grid.check_size(n_classes)
        require_array(self.counts, (self.grid.starts[-1], n_classes))
        require(all(len(set(each)) == len(each) for each in self.values), "a list of categories")

    def _align(self, other: Self) -> tuple[Self, Self]:
        """The two tallies, with the same categories in the same order."""
        if self.values == other.values:
            return self, other
        values, moves = [], []
        for own, new in zip(self.values, other.values, strict=True):
            joined, move = (own, np.arange(len(own))) if own == new else Index(own).extended(new)
            values.append(joined)
            moves.append(move)
        stays = [np.arange(len(own)) for own in self.values]
        return self._move(tuple(values), stays), other._move(tuple(values), moves)

    def _move(self, values: Values, moves: list[Integers]) -> Self:
        """The tally with each value at the position that `moves` gives it, or dropped at -2."""
        if values == self.values:
            return self
        target = _checked_grid(self.columns, values, self.crosstabs, self.counts.shape[1])
        level_moves = [np.append(0, move + 1) for move in moves]
        return replace(self, values=values, counts=self.grid.move(self.counts, level_moves, target))


def _sorted(values: list[Value]) -> tuple[Value, ...]:
    """Weekdays and months by the calendar, and other categories by value."""
    for cycle in DATE_PARTS.values():
        if all(value in cycle.values for value in values):
            return tuple(sorted(values, key=cycle.values.index))
    return ordered(values)


def _checked_grid(columns: Names, values: Values, crosstabs: Integers, n_classes: int) -> Grid:
    """The layout of a tally, unless it would be too large."""
    grid = Grid.of(sizes_of(values), crosstabs)
    if grid.sizes.max() > MAX_CATEGORIES + 1:
        widest = int(grid.sizes.argmax())
        raise TallybayesError(
            f"Column {columns[widest]!r} has over {MAX_CATEGORIES:,} categories, "
            "which is the limit. If it is an ID, give it the family 'ignore'."
        )
    grid.check_size(n_classes, columns)
    return grid


def check_crosstabs(crosstabs: Integers, n_axes: int) -> None:
    require(crosstabs.ndim == 2 and crosstabs.shape[1] > 0, "the axes of a crosstab")
    require_array(crosstabs, crosstabs.shape, np.int64, signed=True)
    require(((crosstabs >= NO_AXIS) & (crosstabs < n_axes)).all(), "the axes of a crosstab")
