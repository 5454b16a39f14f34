"""One dict to score, as a web service does for each request."""

from collections.abc import Callable, Mapping

import numpy as np

from tallybayes._types import Array, Name, Names, Value
from tallybayes.columns.column import Column
from tallybayes.columns.frame import Frame
from tallybayes.columns.kinds import Field
from tallybayes.columns.values import plain
from tallybayes.schema.categories import Known

_NUMPY_TYPES = (np.dtype(code).type for code in "?bhilqBHILQefd")
_NUMBER_TYPES = frozenset({int, float, bool, type(None), *_NUMPY_TYPES})


class Row(Frame):
    """A converted frame that also gives single cells, since making a column takes far longer."""

    n_rows, has_optional_columns, only_row = 1, True, None

    def __init__(
        self,
        table: Frame,
        fetch: Callable[[Name], Column],
        fields: Mapping[Name, Field],
        known: Known,
        percentages: frozenset[Name],
    ) -> None:
        self.names, self._fetch, self._fetched = table.names, fetch, {}
        self.cells: Mapping[Name, Value] = table.only_row or {}
        self._fields, self._known, self._percentages = fields, known, percentages

    def numbers(self, columns: Names) -> Array:
        cells = list(map(self.cells.get, columns))
        # A percentage is checked against the span that was learnt, even if it comes as a number.
        if self._percentages or not _NUMBER_TYPES.issuperset(map(type, cells)):
            for at, name in enumerate(columns):
                if name in self._percentages or type(cells[at]) not in _NUMBER_TYPES:
                    [cells[at]] = self.column(name).numbers(name)
        return np.fromiter(cells, np.float64, len(cells))[None]

    dense = numbers

    def category(self, name: Name) -> Value:
        """The category that a cell stands for, or None if it is missing."""
        if name not in self._known.categories:
            return self.column(name).values()[0]
        value = plain(self.cells.get(name))
        return (
            None if value is None else self._known.cell_reader(name, self._fields[name].kind)(value)
        )
