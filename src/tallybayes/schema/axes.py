"""Columns of numbers and of categories, read alike as small whole numbers called levels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tallybayes._record import Record, require, require_array
from tallybayes._types import Floats, Integers, Name, Value
from tallybayes.columns import Table, compact
from tallybayes.kernels.bins import find_bins
from tallybayes.kernels.lookup import starts_of
from tallybayes.schema.date_parts import DATE_PARTS
from tallybayes.schema.index import Index

Levels: TypeAlias = NDArray[np.int32]
"""[axes + 1, rows]: 0 is missing, and v + 1 is an axis's value v. The last row is all 0."""

Values: TypeAlias = tuple[Sequence[Value], ...]
"""Of each axis: its categories, or the range of its bins."""

CATEGORIES = -1


@dataclass(frozen=True, eq=False)
class Axes(Record, tag="axes"):
    """An axis is a column's categories, its numbers cut into bins, or a part of its dates.

    A column may have several. A number that equals a cut lies in the bin below it.
    """

    columns: tuple[Name, ...]
    n_cuts: Integers  # of each axis, or CATEGORIES
    cuts: Floats  # of all axes, end to end
    parts: tuple[str, ...] = ()  # If any axis is a part of a date: which, or "", for each axis.

    @classmethod
    def of(
        cls, columns: Sequence[Name], cuts: Sequence[Floats | None], parts: Sequence[str] = ()
    ) -> Self:
        n_cuts = np.array([CATEGORIES if each is None else len(each) for each in cuts], np.int64)
        joined = np.concatenate([np.empty(0), *(each for each in cuts if each is not None)])
        return cls(tuple(columns), n_cuts, joined, tuple(parts) if any(parts) else ())

    @classmethod
    def of_date(cls, column: Name) -> Self:
        return cls.of([column] * len(DATE_PARTS), [None] * len(DATE_PARTS), list(DATE_PARTS))

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        axes = [(each, axis) for each in several for axis in range(len(each))]
        columns = [each.columns[axis] for each, axis in axes]
        cuts = [each.cuts_of(axis) for each, axis in axes]
        return cls.of(columns, cuts, [each.part_of(axis) for each, axis in axes])

    def __len__(self) -> int:
        return len(self.columns)

    def cuts_of(self, axis: int) -> Floats | None:
        if self.n_cuts[axis] == CATEGORIES:
            return None
        return self.cuts[self._starts[axis] : self._starts[axis + 1]]

    def select(self, chosen: Sequence[int]) -> Self:
        columns = [self.columns[at] for at in chosen]
        return self.of(columns, list(map(self.cuts_of, chosen)), list(map(self.part_of, chosen)))

    def part_of(self, axis: int) -> str:
        return self.parts[axis] if self.parts else ""

    def name(self, axis: int) -> Name:
        column, part = self.columns[axis], self.part_of(axis)
        return f"{column} ({part})" if part else column

    def cells(self, block: Table, axis: int) -> list[Value]:
        """Each row's value, as a reader should see it."""
        if not self.part_of(axis):
            return block.column(self.columns[axis]).values()
        codes, values = self._categories(block, axis)
        return [values[code] if code >= 0 else None for code in codes.tolist()]

    @cached_property
    def categorical(self) -> list[int]:
        return np.flatnonzero(self.n_cuts == CATEGORIES).tolist()

    def read(self, block: Table) -> tuple[Levels, Values]:
        """The level of each cell. The categories are those of this block."""
        levels = self._binned(block)
        values: list[Sequence[Value]] = [range(count + 1) for count in self.n_cuts.tolist()]
        for axis in self.categorical:
            codes, categories = self._categories(block, axis)
            levels[axis], values[axis] = codes + 1, tuple(categories)
        return levels, tuple(values)

    def read_known(self, block: Table, indexes: Mapping[int, Index]) -> Levels:
        """The same, given each axis's known categories. Any other category has the level -1."""
        levels = self._binned(block)
        for axis, index in indexes.items():
            if self.parts and self.parts[axis]:
                codes, values = self._categories(block, axis)
                levels[axis] = np.array([*map(index.level, values), 0])[codes]
            else:
                levels[axis] = block.levels_in(self.columns[axis], index.level)
        return levels

    def check(self) -> None:
        require_array(self.n_cuts, (len(self),), np.int64, signed=True)
        require(len(self.parts) in (0, len(self)) and {"", *DATE_PARTS} >= {*self.parts}, "a date")
        require(((self.n_cuts >= CATEGORIES) & (self.n_cuts < 2**30)).all(), "a number of cuts")
        require_array(self.cuts, (self._starts[-1],), signed=True)
        rises = (np.diff(each) > 0 for each in np.split(self.cuts, self._starts[1:-1]))
        require(all(each.all() for each in rises), "the order of the cuts")

    def _binned(self, block: Table) -> Levels:
        """With the axes of categories still 0."""
        levels = np.zeros((len(self.columns) + 1, block.n_rows), np.int32)
        names, positions = self._numeric
        if names:
            numbers = np.ascontiguousarray(block.dense(names), np.float64)
            if find_bins(numbers, positions, self.cuts, self._starts, levels):
                block.check_numbers(names, signed=True)
        return levels

    def _categories(self, block: Table, axis: int) -> tuple[Integers, Sequence[Value]]:
        name = self.columns[axis]
        if not self.part_of(axis):
            return block.column(name).levels()
        part = DATE_PARTS[self.part_of(axis)]
        return part.codes(block.column(name).dates(name)), part.values

    @cached_property
    def _starts(self) -> Integers:
        return starts_of(np.maximum(self.n_cuts, 0))

    @cached_property
    def _numeric(self) -> tuple[Sequence[Name], Integers]:
        """The columns of numbers, and each axis's position among them, or -1."""
        found: dict[Name, int] = {}
        positions = [
            -1 if count == CATEGORIES else found.setdefault(name, len(found))
            for name, count in zip(self.columns, self.n_cuts.tolist(), strict=True)
        ]
        return compact(list(found)), np.array(positions, np.int64)


def bin_labels(cuts: Floats) -> list[str]:
    """Each bin as an interval, with as many digits as it takes to tell the cuts apart."""
    spellings = ([f"{cut:.{digits}g}" for cut in cuts.tolist()] for digits in range(6, 18))
    ends = next(each for each in spellings if len(set(each)) == len(cuts))
    if not ends:
        return ["any number"]
    between = [f"{low} to {high}" for low, high in pairwise(ends)]
    return [f"up to {ends[0]}", *between, f"above {ends[-1]}"]
