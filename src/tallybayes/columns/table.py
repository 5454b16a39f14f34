"""Rows and named columns, whatever held them. The encoder reads its input through this."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_MAGNITUDE
from tallybayes._types import Array, Floats, Integers, Name, Names
from tallybayes.columns.column import Column
from tallybayes.columns.kinds import Kind
from tallybayes.columns.levels import Factors
from tallybayes.columns.sparse import SparseRows

_LIMIT = np.float64(MAX_MAGNITUDE)  # A Python float would be cast to a narrower array's type.


class Table(ABC):
    names: Names
    n_rows: int
    is_sparse = False
    block_bytes_per_column = 0  # for a block of rows to be worth the cost of taking it
    has_names = False  # Even columns called 0, 1, 2... then have names, and not just places.
    refuses_missing = False  # as scikit-learn's estimators do
    takes_negative_counts = False  # as they do at prediction, since a scaler may give one
    has_optional_columns = False  # as in a list of dicts, where an absent key is a missing cell

    @abstractmethod
    def rows(self, chosen: slice | Integers) -> Self: ...

    @abstractmethod
    def column(self, name: Name) -> Column: ...

    @abstractmethod
    def dense(self, columns: Names) -> Array:
        """Return C-ordered float64, float32 or int64 [rows, columns], with NaN for missing."""

    @abstractmethod
    def row_bytes(self, columns: Names) -> float:
        """About how much is read of each row."""

    def bytes_read(self, columns: Names, made_dense: Iterable[Names]) -> float:
        """Estimate the bytes read for a row, when some sparse columns are made dense."""
        n_dense = sum(map(len, made_dense)) if self.is_sparse else 0
        return self.row_bytes(columns) + 8 * n_dense

    @abstractmethod
    def joined(self, others: Sequence[Self]) -> Self:
        """Return this table followed by the rows of the others."""

    def numbers(self, columns: Names) -> Array | SparseRows:
        """Return the columns as [rows, columns] in any layout. A sparse table stays sparse."""
        return self.dense(columns)

    def floats(self, columns: Names, numbers: Array | SparseRows | None = None) -> Floats:
        """The columns as checked, C-ordered float64. Pass their `numbers` if they are at hand."""
        cells = numbers if isinstance(numbers, np.ndarray) else self.dense(columns)
        floats = np.ascontiguousarray(cells, np.float64)
        if not np.abs(floats).max(initial=0) < MAX_MAGNITUDE:
            self.check_numbers(columns, True, floats)
        return floats

    def kinds(self, columns: Names) -> dict[Kind, Names]:
        """The columns of each kind, as far as their types tell."""
        found: dict[Kind, list[Name]] = {}
        for name in columns:
            found.setdefault(self.column(name).kind() or Kind.CATEGORY, []).append(name)
        return {kind: compact(names) for kind, names in found.items()}

    def codes(self, columns: Names) -> Factors:
        codes = np.empty((self.n_rows, len(columns)), np.int64, order="F")
        values = []
        for position, name in enumerate(columns):
            codes[:, position], column_values = self.column(name).levels()
            values.append(tuple(column_values))
        return Factors(codes, tuple(values))

    def _with_rules(self, part: Self) -> Self:
        """Make a part of this table refuse the cells that the whole does."""
        part.refuses_missing = self.refuses_missing
        part.takes_negative_counts = self.takes_negative_counts
        return part

    def rename(self, names: Names) -> Self:
        table = copy(self)
        table.names = names
        return table

    def check_numbers(
        self, columns: Names, signed: bool, numbers: Array | SparseRows | None = None
    ) -> None:
        """Find and name a number that cannot be used, once a kernel has met an unusual one."""
        numbers = self.numbers(columns) if numbers is None else numbers
        cells = numbers.data if isinstance(numbers, SparseRows) else numbers.ravel()
        faults = [(np.abs(cells) >= _LIMIT, "Infinite or huge values", "Rescale it")]
        if not (signed or self.takes_negative_counts):
            faults.append((cells < 0, "Negative values", "Counts start at 0; try 'gaussian'"))
        if self.refuses_missing:
            faults.append((np.isnan(cells), "NaN values", "Fill the gap"))
        for faulty, what, remedy in faults:
            if np.count_nonzero(faulty):
                at = int(np.argmax(faulty))
                position = numbers.indices[at] if isinstance(numbers, SparseRows) else at
                name = columns[position % len(columns)]
                raise TallybayesError(
                    f"{what} in data: column {name!r} holds {cells[at]}. {remedy}, "
                    "or leave the column out."
                )


def compact(names: Sequence[Name]) -> Names:
    """Return positions 0, 1, 2... as a range and other names as a tuple, for `==` to compare."""
    positions = range(len(names))
    if isinstance(names, range):
        return names if names == positions else tuple(names)
    counted = all(type(name) is int and name == at for at, name in enumerate(names))
    return positions if counted else tuple(names)
