"""One column of cells, read as numbers, levels, dates or strings, whichever a family asks for."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from decimal import Decimal
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Floats, Integers, Name, Value
from tallybayes.columns.kinds import Field, Kind
from tallybayes.columns.levels import Factor, factorize
from tallybayes.columns.values import LARGEST_EXACT, values_of

_PLAIN_NUMBERS = frozenset({int, float, bool, Decimal, type(None)})
_KIND_OF_DTYPE = {
    **dict.fromkeys("fium", Kind.NUMBER),
    "b": Kind.BOOLEAN,
    "M": Kind.DATE,
}


class Column(ABC):
    declared: Field | None = None  # by the column's source, which spares inferring it
    _levels: Factor | None = None  # In Python 3.11, cached_property locks out other threads.

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def rows(self, chosen: slice | Integers) -> Self: ...

    @abstractmethod
    def _factorize(self) -> Factor: ...

    @abstractmethod
    def values(self) -> list[Value]:
        """Each cell as a plain value, or None."""

    def levels(self) -> Factor:
        """Number the distinct values, once: choosing a structure reads a sample several times."""
        if self._levels is None:
            self._levels = self._factorize()
        return self._levels

    def kind(self) -> Kind | None:
        """What the column's type or source says that it holds. None if only its cells can tell."""
        return self.declared.kind if self.declared else None

    def is_missing(self) -> Array:
        """A mask of the cells that have no value."""
        return self.levels().codes < 0

    def strings(self) -> list[str | None]:
        return [v if v is None or type(v) is str else _as_text(v) for v in self.values()]

    def numbers(self, name: Name) -> Array:
        """The cells in some numeric type, with NaN for missing. Text is for the schema to read."""
        codes, values = self.levels()
        return np.array([*(_as_number(value, name) for value in values), np.nan])[codes]

    def holds_numbers(self) -> bool:
        """Whether each cell is known to be a number, a boolean or missing, with no text to read."""
        return False

    def holds_dates(self) -> bool:
        """Whether the column has a type of dates, with no text to read."""
        return False

    def plain_numbers(self, decimal: str | None) -> tuple[Floats, Integers] | None:
        """The strings that the column's own library can read as numbers, and the rows left over.

        None if it has no quick way. `decimal` is the decimal mark, or None while that is in doubt.
        """
        return None

    def dates(self, name: Name) -> Array:
        """The cells as datetime64[s], in wall-clock time, with NaT for missing."""
        codes, values = self.levels()
        return as_datetimes(list(map(wall_clock, values)))[codes]

    def may_have_zone(self) -> bool:
        """Whether a cell could have a time zone, as it cannot in a type of plain dates."""
        return True

    def dates_in(self, zone: tzinfo) -> Array:
        """The cells of a type of times with a zone, by the clock of the given zone."""
        offset = zone.utcoffset(None)
        if offset is None:
            return self._dates_in_named(str(zone))
        return self._dates_in_named("UTC") + np.timedelta64(offset, "s")  # Polars has no offsets.

    def _dates_in_named(self, zone: str) -> Array:
        raise NotImplementedError

    def cell_bytes(self) -> float:
        """The mean size of a cell, from a few that are spread over the column."""
        if self.kind() is Kind.NUMBER and self.holds_numbers():
            return 8
        step = len(self) // 64
        spread = self.rows(np.arange(0, len(self), step)) if step > 1 else self
        lengths = [len(value) for value in spread.values() if isinstance(value, str)]
        return 8 + sum(lengths) / max(1, len(spread))

    def joined(self, others: Sequence["Column"]) -> "Column":
        """Return this column followed by the others."""
        cells = [value for column in (self, *others) for value in column.values()]
        return ArrayColumn.of(cells, self.declared)


class ArrayColumn(Column):
    """Cells in a NumPy array of any type."""

    def __init__(self, array: Array, declared: Field | None = None) -> None:
        self.array = array
        self.declared = declared

    @classmethod
    def of(cls, cells: Sequence[object], declared: Field | None = None) -> Self:
        return cls(np.fromiter(cells, object, len(cells)), declared)

    @classmethod
    def empty(cls, n_rows: int, declared: Field | None = None) -> Self:
        """A column in which every cell is missing."""
        return cls(np.full(n_rows, np.nan), declared)

    def __len__(self) -> int:
        return len(self.array)

    def rows(self, chosen: slice | Integers) -> Self:
        return type(self)(self.array[chosen], self.declared)

    def kind(self) -> Kind | None:
        if self.declared:
            return self.declared.kind
        if self.array.dtype.kind == "f" and np.isnan(self.array[:1]).all():
            return Kind.EMPTY if np.isnan(self.array).all() else Kind.NUMBER
        return _KIND_OF_DTYPE.get(self.array.dtype.kind)

    def is_missing(self) -> Array:
        if self.array.dtype.kind in "fiubmM":
            return np.isnan(self.array)
        if self.declared and self.declared.kind is Kind.PROSE:  # too varied to be worth numbering
            return np.array([value is None for value in self.values()], np.bool_)
        return super().is_missing()

    def _factorize(self) -> Factor:
        return factorize(self.array)

    def values(self) -> list[Value]:
        return values_of(self.array)

    def numbers(self, name: Name) -> Array:
        if self.array.dtype.kind in "fiub":
            return self.array
        if self.array.dtype.kind == "m":
            return self.array / np.timedelta64(1, "s")
        return self.array.astype(np.float64) if self.holds_numbers() else super().numbers(name)

    def holds_numbers(self) -> bool:
        if self.array.dtype.kind == "O":
            return _PLAIN_NUMBERS.issuperset(map(type, self.array.tolist()))
        return self.array.dtype.kind in "fiubm"

    def holds_dates(self) -> bool:
        return self.array.dtype.kind == "M"

    def may_have_zone(self) -> bool:
        return not self.holds_dates()

    def dates(self, name: Name) -> Array:
        if self.holds_dates():
            return self.array.astype("datetime64[s]", copy=False)
        return super().dates(name)

    def cell_bytes(self) -> float:
        return 8 if self.array.dtype.kind in "fiubmM" else super().cell_bytes()

    def joined(self, others: Sequence[Column]) -> Column:
        arrays = [each.array for each in (self, *others) if isinstance(each, ArrayColumn)]
        if len(arrays) > len(others) and _join_exactly(arrays):
            return ArrayColumn(np.concatenate(arrays), self.declared)
        return super().joined(others)


def wall_clock(value: Value) -> datetime | None:
    """A date as a time with no zone. None for anything else."""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    return datetime(value.year, value.month, value.day) if isinstance(value, date) else None


def as_datetimes(times: Sequence[datetime | None]) -> Array:
    """Convert times to datetime64[s], and append a NaT for the code -1."""
    epoch = datetime(1970, 1, 1)
    # NumPy's own conversion is five times as slow.
    seconds = [np.nan if time is None else (time - epoch).total_seconds() for time in times]
    return np.floor([*seconds, np.nan]).astype("datetime64[s]")


def _join_exactly(arrays: Sequence[Array]) -> bool:
    """Whether the arrays have a common type that changes no value."""
    kinds = {array.dtype.kind for array in arrays}
    if len(kinds) == 1:
        return True
    whole = (array for array in arrays if array.dtype.kind in "iu")
    return kinds <= set("fiu") and all((np.abs(each) <= LARGEST_EXACT).all() for each in whole)


def _as_text(value: Value) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _as_number(value: Value, name: Name) -> float:
    if isinstance(value, int | float | Decimal):
        return float(value)
    raise not_numbers(name, value)


def not_numbers(name: Name, value: Value) -> TallybayesError:
    return TallybayesError(
        f"Column {name!r} is used as numbers, but holds {value!r:.60}. Correct that value, "
        "leave its cell empty, or give the column the family 'categorical'."
    )
