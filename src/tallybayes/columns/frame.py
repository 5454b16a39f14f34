"""A table whose columns are held apart, each in its own type."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_COLUMNS
from tallybayes._types import Array, Integers, Name, Names, Value
from tallybayes.columns.column import Column
from tallybayes.columns.table import Table, compact


class Frame(Table):
    """Columns that are fetched when first used, so that those left out cost nothing."""

    block_bytes_per_column = 2**20  # Each column of each block is a few calls to its library.

    def __init__(
        self,
        names: Names,
        n_rows: int,
        fetch: Callable[[Name], Column],
        has_optional_columns: bool = False,
        has_names: bool = False,
        only_row: Mapping[Name, Value] | None = None,
    ) -> None:
        if len(names) > MAX_COLUMNS:
            raise TallybayesError(
                f"The table has {len(names):,} columns, and the limit is {MAX_COLUMNS:,}. "
                "Check that rows and columns are not swapped, or pass a matrix."
            )
        self.names = names
        self.n_rows = n_rows
        self.has_optional_columns = has_optional_columns
        self.has_names = has_names
        self.only_row = only_row  # the dict, if the frame was made of just one
        self._fetch = fetch
        self._fetched: dict[Name, Column] = {}

    @classmethod
    def of(cls, columns: Mapping[Name, Column], n_rows: int) -> Self:
        return cls(compact(list(columns)), n_rows, columns.__getitem__, has_names=True)

    def column(self, name: Name) -> Column:
        if name not in self._fetched:
            self._fetched[name] = self._fetch(name)
        return self._fetched[name]

    def rows(self, chosen: slice | Integers) -> "Frame":
        def fetch(name: Name) -> Column:
            return self.column(name).rows(chosen)

        if isinstance(chosen, slice):
            n_rows = len(range(self.n_rows)[chosen])
            return Frame(self.names, n_rows, fetch, self.has_optional_columns, self.has_names)
        return self._detach(len(chosen), fetch)

    def joined(self, others: Sequence[Self]) -> "Frame":
        def fetch(name: Name) -> Column:
            return self.column(name).joined([other.column(name) for other in others])

        return self._detach(sum(each.n_rows for each in (self, *others)), fetch)

    def rename(self, names: Names) -> "Frame":
        former = dict(zip(names, self.names, strict=True))
        return Frame(names, self.n_rows, lambda name: self.column(former[name]))

    def dense(self, columns: Names) -> Array:
        return np.ascontiguousarray(self.numbers(columns))

    def numbers(self, columns: Names) -> Array:
        numbers = np.empty((self.n_rows, len(columns)), order="F")
        for position, name in enumerate(columns):
            numbers[:, position] = self.column(name).numbers(name)
        return numbers

    def row_bytes(self, columns: Names) -> float:
        return sum(self.column(name).cell_bytes() for name in columns)

    def _detach(self, n_rows: int, fetch: Callable[[Name], Column]) -> "Frame":
        """A frame that keeps no reference to this one, so that a sample lets its source go."""
        columns = {name: fetch(name) for name in self.names}
        return Frame(self.names, n_rows, columns.__getitem__, has_names=self.has_names)
