"""One column of cells, read as numbers, levels or strings, whichever a family asks for."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import islice
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Integers, Name, Value
from tallybayes.columns.kinds import SAMPLE_SIZE, Kind, kind_of_strings
from tallybayes.columns.levels import Levels, factorize
from tallybayes.columns.values import parse, values_of
from tallybayes.schema.dates import parse_date


class Column(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def rows(self, chosen: slice | Integers) -> Self: ...

    @abstractmethod
    def levels(self) -> Levels: ...

    @abstractmethod
    def values(self) -> list[Value]:
        """Each cell as a plain value, or None."""

    def kind(self) -> Kind:
        """Judged by the first cells that are not missing, as it must be in a stream."""
        parts = (self.rows(slice(at, at + SAMPLE_SIZE)) for at in range(0, len(self), SAMPLE_SIZE))
        present = (value for part in parts for value in part.values() if value is not None)
        sample = list(islice(present, SAMPLE_SIZE))
        types = set(map(type, sample))
        if not types:
            return Kind.EMPTY
        if types <= {int, float, Decimal}:
            return Kind.NUMBER
        if all(issubclass(each, date | time | timedelta) for each in types):
            return Kind.DATE
        if {float, str} <= types:
            return Kind.MIXED
        return kind_of_strings(sample) if types == {str} else Kind.CATEGORY

    def strings(self) -> list[str | None]:
        return [v if v is None or type(v) is str else _as_text(v) for v in self.values()]

    def numbers(self, name: Name) -> Array:
        """The cells in some numeric type, with NaN for missing."""
        codes, values = self.levels()
        return np.array([*(_as_number(value, name) for value in values), np.nan])[codes]

    def dates(self, name: Name) -> Array:
        """The cells as datetime64[s], in wall-clock time, with NaT for missing."""
        codes, values = self.levels()
        return np.array([*map(_as_date, values), None], "datetime64[s]")[codes]

    def cell_bytes(self) -> float:
        """The mean size of a cell, from a few that are spread over the column."""
        spread = np.arange(0, len(self), max(1, len(self) // 64))
        lengths = [len(value) for value in self.rows(spread).values() if isinstance(value, str)]
        return 8 + sum(lengths) / max(1, len(spread))

    def joined(self, others: Sequence["Column"]) -> "Column":
        """This column, followed by the others."""
        cells = [value for column in (self, *others) for value in column.values()]
        return ArrayColumn(np.fromiter(cells, object, len(cells)))


class ArrayColumn(Column):
    """Cells in a NumPy array of any type. `declared` overrides what they look like."""

    def __init__(self, array: Array, declared: Kind | None = None) -> None:
        self.array = array
        self.declared = declared

    @classmethod
    def of(cls, cells: Sequence[object], declared: Kind | None = None) -> Self:
        return cls(np.fromiter(cells, object, len(cells)), declared)

    def __len__(self) -> int:
        return len(self.array)

    def rows(self, chosen: slice | Integers) -> Self:
        return type(self)(self.array[chosen], self.declared)

    def kind(self) -> Kind:
        if self.declared:
            return self.declared
        if self.array.dtype.kind == "f":
            return Kind.EMPTY if np.isnan(self.array).all() else Kind.NUMBER
        if self.array.dtype.kind in "iub":
            return Kind.CATEGORY if self.array.dtype.kind == "b" else Kind.NUMBER
        return super().kind()

    def levels(self) -> Levels:
        return factorize(self.array)

    def values(self) -> list[Value]:
        return values_of(self.array)

    def numbers(self, name: Name) -> Array:
        return self.array if self.array.dtype.kind in "fiub" else super().numbers(name)

    def cell_bytes(self) -> float:
        return 8 if self.array.dtype.kind in "fiub" else super().cell_bytes()

    def joined(self, others: Sequence[Column]) -> Column:
        arrays = [each.array for each in (self, *others) if isinstance(each, ArrayColumn)]
        kinds = {array.dtype.kind for array in arrays}
        if len(arrays) > len(others) and (len(kinds) == 1 or kinds <= set("fiu")):
            return ArrayColumn(np.concatenate(arrays), self.declared)
        return super().joined(others)


def _as_text(value: Value) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _as_date(value: Value) -> date | None:
    if isinstance(value, str):
        return parse_date(value, None)
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    return value if isinstance(value, date) else None


def _as_number(value: Value, name: Name) -> float:
    number = parse(value) if isinstance(value, str) else value
    if isinstance(number, int | float | Decimal):
        return float(number)
    raise TallybayesError(
        f"Column {name!r} is used as numbers, but holds {value!r:.60}. Correct that value, "
        "leave its cell empty, or give the column the family 'categorical'."
    )
