"""One dict whose cells need no converting, as a web service scores for each request."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tallybayes._types import Array, Integers, Name, Names, Value
from tallybayes.columns.column import Column
from tallybayes.columns.table import Table


class TypedRow(Table):
    """Its numbers and levels are read from the dict, since making its columns takes far longer."""

    n_rows = 1
    has_optional_columns = True

    def __init__(self, cells: Mapping[Name, Value], as_columns: Table) -> None:
        self.names = as_columns.names
        self._cells, self._as_columns = cells, as_columns

    def dense(self, columns: Names) -> Array:
        return np.array([list(map(self._cells.get, columns))], np.float64)

    def levels_in(self, name: Name, level_of: Callable[[Value], int]) -> int:
        cell = self._cells.get(name)
        return 0 if cell is None else level_of(cell)

    def column(self, name: Name) -> Column:
        return self._as_columns.column(name)

    def rows(self, chosen: slice | Integers) -> Any:
        return self._as_columns.rows(chosen)

    def row_bytes(self, columns: Names) -> float:
        return self._as_columns.row_bytes(columns)

    def joined(self, others: Sequence[Table]) -> Any:
        return self._as_columns.joined(others)
