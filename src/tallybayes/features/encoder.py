"""The one step from a block of converted cells to the features that families and terms take."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from tallybayes._types import Array, Floats, Integers, Name, Names, Value
from tallybayes.columns import SparseRows, Table
from tallybayes.columns.levels import Factors
from tallybayes.features.axes import Axes, LevelReader
from tallybayes.features.axis import Axis, Levels, Values


class Numbers(NamedTuple):
    """The spec of columns that are read as one matrix. A matrix passes through uncopied."""

    columns: Names


class Codes(NamedTuple):
    """The spec of columns whose categories each block numbers anew.

    A matrix of small whole numbers is its own codes, and so passes through uncopied.
    """

    columns: Names


class Documents(NamedTuple):
    """The spec of a column of text. Its words are too many to hold for a whole block at once."""

    column: Name


Spec: TypeAlias = Numbers | Codes | Documents | Axes


@dataclass(slots=True)
class Features:
    """A block of rows, as the specs of an encoder describe it."""

    n_rows: int
    _numbers: dict[Names, Array | SparseRows]
    _codes: dict[Names, Factors]
    _texts: dict[Name, list[str | None]]
    _levels: Levels
    _n_read: int  # So many of the levels are read from cells, and the rest from those.
    _values: Values
    _positions: dict[Axes, Integers | range]
    _table: Table  # to word errors and explanations

    def numbers(self, columns: Names) -> Array | SparseRows:
        """Return [rows, columns] in any layout, with NaN for missing. They are not yet checked."""
        return self._numbers[columns]

    def floats(self, columns: Names) -> Floats:
        """Return the checked numbers as C-ordered float64 [rows, columns], with NaN for missing."""
        return self._table.floats(columns, self._numbers[columns])

    def check_numbers(self, columns: Names, *, signed: bool) -> None:
        """Refuse a number that cannot be used, after a kernel has reported an unusual one."""
        self._table.check_numbers(columns, signed, self._numbers[columns])

    def has_codes(self, columns: Names) -> bool:
        return columns in self._codes

    def codes(self, columns: Names) -> Factors:
        return self._codes[columns]

    def texts(self, column: Name) -> list[str | None]:
        return self._texts[column]

    def levels(self, axes: Axes) -> Levels:
        positions = self._positions[axes]
        if type(positions) is range:  # They lie together, and need no copy.
            return self._levels[positions.start :]
        return self._levels.take(positions, axis=0)

    def values(self, axes: Axes) -> Values:
        """The values for which the levels of each axis stand."""
        return tuple(self._values[at] for at in self._positions[axes][:-1])

    def empty_rows(self) -> list[int]:
        """The positions of the rows in which every feature is missing."""
        # Nearly always, the first feature alone shows that there are none.
        if self._n_read and (self._levels.item(0) if self.n_rows == 1 else self._levels[0].all()):
            return []
        rows = np.arange(self.n_rows)
        if self._n_read:
            rows = rows[~self._levels[: self._n_read].any(axis=0)]
        for numbers in self._numbers.values():
            if not len(rows) or isinstance(numbers, SparseRows):
                return []
            rows = rows[np.isnan(numbers[:, 0])[rows]]
            rows = rows[np.isnan(numbers[rows]).all(axis=1)]
        for codes, _ in self._codes.values():
            rows = rows[(codes[:, 0] < 0)[rows]]
            rows = rows[(codes[rows] < 0).all(axis=1)]
        texts = self._texts.values()
        return [row for row in rows.tolist() if all(own[row] is None for own in texts)]

    def cells(self, column: Name) -> list[Value]:
        """Each row's cell, as an explanation shows it."""
        return self._table.column(column).values()

    def cells_on(self, axis: Axis) -> list[Value]:
        return axis.cells(self._table)


class Encoder:
    """Makes the features of a list of specs. What several of them share is read once."""

    def __init__(self, specs: Iterable[Spec]) -> None:
        specs = list(specs)
        self._numbers = dict.fromkeys(spec.columns for spec in specs if isinstance(spec, Numbers))
        self._codes = dict.fromkeys(spec.columns for spec in specs if isinstance(spec, Codes))
        self._texts = dict.fromkeys(spec.column for spec in specs if isinstance(spec, Documents))
        all_axes = [spec for spec in specs if isinstance(spec, Axes)]
        self._reader = LevelReader(axis for axes in all_axes for axis in axes.specs)
        self._positions = {axes: _as_run(self._reader.positions(axes.specs)) for axes in all_axes}

    def encode(self, table: Table) -> Features:
        """The features of a table that the schema has converted."""
        numbers, codes, texts = {}, {}, {}
        for columns in self._numbers:
            numbers[columns] = table.numbers(columns)
        for columns in self._codes:
            codes[columns] = table.codes(columns)
        for column in self._texts:
            texts[column] = table.column(column).strings()
        levels, values = self._reader.read(table) if self._positions else _NO_LEVELS
        n_read, positions = self._reader.n_read, self._positions
        return Features(
            table.n_rows, numbers, codes, texts, levels, n_read, values, positions, table
        )


def _as_run(positions: Integers) -> Integers | range:
    return range(positions[0], positions[-1] + 1) if (np.diff(positions) == 1).all() else positions


_NO_LEVELS: tuple[Levels, Values] = np.zeros((0, 0), np.int32), ()


def encode(table: Table, *specs: Spec) -> Features:
    """The features of one table, for a caller that has no use for the encoder afterwards."""
    return Encoder(specs).encode(table)
