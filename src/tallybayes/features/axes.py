"""A list of axes, and the reading of their levels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from tallybayes._record import Record, require
from tallybayes._types import Array, Floats, Integers, Name, Names
from tallybayes.columns import Table
from tallybayes.features.axis import Axis, Levels, Reader, Values
from tallybayes.features.bins import Bins
from tallybayes.features.category import Category
from tallybayes.features.date_part import DATE_PARTS, DatePart


@dataclass(frozen=True, eq=False)
class Axes(Record, tag="axes"):
    """The axes of a tally or a term, which refers to each by position. A column may have several.

    Their levels are [axes + 1, rows]. The last row is all 0, for the axis -1 that pads a table.
    """

    specs: tuple[Axis, ...]

    @classmethod
    def of(cls, columns: Names, cuts: Sequence[Floats | None]) -> Self:
        """Each column in bins at its cuts, or as categories where it has None."""
        pairs = zip(columns, cuts, strict=True)
        return cls(tuple(Category(name) if own is None else Bins(name, own) for name, own in pairs))

    @classmethod
    def of_categories(cls, columns: Names, values: Values) -> Self:
        pairs = zip(columns, values, strict=True)
        return cls(tuple(Category(name, values=own) for name, own in pairs))

    @classmethod
    def of_date(cls, column: Name) -> Self:
        return cls(tuple(DatePart(column, part) for part in DATE_PARTS))

    @classmethod
    def joined(cls, several: Iterable[Self]) -> Self:
        return cls(tuple(axis for each in several for axis in each.specs))

    def __len__(self) -> int:
        return len(self.specs)

    @cached_property
    def columns(self) -> tuple[Name, ...]:
        """The column of each axis."""
        return tuple(axis.column for axis in self.specs)

    @cached_property
    def values(self) -> Values:
        """The known values of each axis."""
        return tuple(axis.values or () for axis in self.specs)

    @cached_property
    def is_binned(self) -> Array:
        """A mask of the axes that are bins of numbers, and so have an order."""
        return np.array([isinstance(axis, Bins) for axis in self.specs], np.bool_)

    def cuts_of(self, axis: int) -> Floats | None:
        spec = self.specs[axis]
        return spec.cuts if isinstance(spec, Bins) else None

    def name(self, axis: int) -> Name:
        return self.specs[axis].name

    def select(self, chosen: Iterable[int]) -> Self:
        return type(self)(tuple(self.specs[at] for at in chosen))

    def with_values(self, values: Values) -> Self:
        """Return these axes, with the values that a tally has learnt for those that have none."""
        pairs = zip(self.specs, values, strict=True)
        specs = (replace(axis, values=own) if axis.values is None else axis for axis, own in pairs)
        return type(self)(tuple(specs))

    def read(self, table: Table) -> tuple[Levels, Values]:
        """The levels of a converted table on these axes alone, and the values of each axis."""
        reader = LevelReader(self.specs)
        levels, values = reader.read(table)
        positions = reader.positions(self.specs)
        return levels[positions], tuple(values[at] for at in positions[:-1])

    def check(self) -> None:
        """Reject axes from a damaged file."""
        for axis in self.specs:
            require(isinstance(axis, Axis), "an axis")
            axis.check()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(self.specs)


class LevelReader:
    """Reads each distinct axis once, and all those of one kind in one call."""

    def __init__(self, axes: Iterable[Axis]) -> None:
        by_kind: dict[type[Axis], list[Axis]] = {}
        distinct = dict.fromkeys(each for axis in axes for each in (*axis.inputs, axis))
        for axis in sorted(distinct, key=lambda axis: bool(axis.inputs)):
            by_kind.setdefault(type(axis), []).append(axis)
        self._position = {axis: at for at, axis in enumerate(chain(*by_kind.values()))}
        self.n_read = sum(not axis.inputs for axis in distinct)  # from cells; they come first
        self._known = [axis.values or () for axis in self._position]
        self._steps: list[tuple[Reader, Integers, slice]] = []
        for kind, own in by_kind.items():
            inputs = dict.fromkeys(each for axis in own for each in axis.inputs)
            first = self._position[own[0]]
            span = slice(first, first + len(own))
            self._steps.append((kind.reader(own), self.positions(inputs)[:-1], span))

    def positions(self, axes: Iterable[Axis]) -> Integers:
        """Find the rows of these axes in what `read` returns, and then its row of zeros."""
        return np.array([*map(self._position.__getitem__, axes), len(self._position)], np.int64)

    def read(self, table: Table) -> tuple[Levels, Values]:
        levels = np.zeros((len(self._known) + 1, table.n_rows), np.int32)
        values = self._known.copy()
        for reader, inputs, span in self._steps:
            own_inputs = levels.take(inputs, axis=0) if len(inputs) else levels
            if found := reader(table, own_inputs, levels[span]):
                values[span] = found
        return levels, tuple(values)
