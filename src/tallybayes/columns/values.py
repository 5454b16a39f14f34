"""Labels and categories as plain values, and how two lists of them are matched."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from functools import cached_property
from math import isfinite

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Integers, Value

LARGEST_EXACT = 2**53  # Beyond it, floats skip whole numbers.
_ORDINARY = (str, int, float, bytes, date, time, timedelta, Decimal)


class CellTypeError(TallybayesError, TypeError):
    """A cell that holds a container or some other object that cannot be counted."""


def plain(value: object) -> Value:
    """The Python value of a cell, with None for every spelling of missing."""
    if type(value) is str or type(value) is int or value is None:
        return value
    if type(value) is float:
        return value if value == value else None
    if isinstance(value, np.datetime64 | np.timedelta64):
        return values_of(np.array([value]))[0]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Enum):
        return plain(value.value)
    if type(value).__name__ in ("NAType", "MaskedConstant"):  # These refuse comparison.
        return None
    if isinstance(value, _ORDINARY):
        return value if value == value else None
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if type(value).__name__ in ("Interval", "Period"):  # as from pandas.cut
        return str(value)
    raise CellTypeError(
        f"{value!r:.60} has the type {type(value).__name__}, but each cell of an argument must be "
        "a string, a number, a boolean or a date. Convert its column, or leave it out."
    )


def values_of(array: Array) -> list[Value]:
    """The plain value of each element."""
    kind = array.dtype.kind
    if kind in "mM" and np.datetime_data(array.dtype)[0] == "ns":  # else NumPy gives integers
        array = array.astype(f"{kind}8[us]")
    if kind in "fOT":
        return [value if type(value) is str else plain(value) for value in array.tolist()]
    return array.tolist()


def as_array(values: Sequence[Value]) -> Array:
    """An array that gives the values back with their types."""
    types = set(map(type, values))
    if len(types) == 1 and types <= {str, int, float, bool}:
        array = np.array(values)
        if types != {int} or array.dtype.kind != "f":  # No type of integer may hold them all.
            return array
    return np.fromiter(values, object, len(values))


def ordered(values: Iterable[Value]) -> tuple[Value, ...]:
    """Sorted; by type first, when the types do not compare."""
    values = list(values)
    try:
        return tuple(sorted(values))
    except TypeError:
        return tuple(sorted(values, key=lambda value: (type(value).__name__, str(value))))


def parse(text: str) -> Value:
    """The number, boolean or date that a string spells, else None. `007` spells no number."""
    text = text.strip().lower()
    if text in ("true", "false"):
        return text == "true"
    digits = text.lstrip("+-")
    if not (digits[:1] == "0" and digits[1:2].isdigit()) and "_" not in digits:
        with suppress(ValueError):
            return int(text)
        with suppress(ValueError):
            return number if isfinite(number := float(text)) else None
    with suppress(ValueError):
        return datetime.fromisoformat(text.upper())
    return None


def _meaning(value: Value) -> Value:
    """What a value shares with its spelling as a string."""
    if isinstance(value, str):
        return parse(value)
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == int(value) else float(value)
    return datetime.combine(value, time()) if type(value) is date else value


class Index:
    """The positions of known values.

    A value is found by equality or, failing that, across types by what it spells, so that the
    "1" of a file finds the 1 of a frame. Two different strings never match.
    """

    def __init__(self, values: Sequence[Value]) -> None:
        self.values = values
        self._positions = {value: position for position, value in enumerate(values)}

    def find(self, values: Sequence[Value]) -> Integers:
        """The position of each value, or -1."""
        exact = self._positions.get
        found = [self._by_meaning(v) if (at := exact(v)) is None else at for v in values]
        return np.array(found, np.int64)

    def level(self, value: Value) -> int:
        """The position of a value counted from 1, which leaves 0 for a missing one; or -1."""
        position = self._positions.get(value)
        if position is None:
            position = self._by_meaning(value)
        return position + 1 if position >= 0 else -1

    def extended(self, values: Sequence[Value]) -> tuple[tuple[Value, ...], Integers]:
        """The known values followed by the new ones, and where each given value lies in them."""
        positions = self.find(values)
        new = np.flatnonzero(positions < 0)
        positions[new] = len(self.values) + np.arange(len(new))
        return (*self.values, *(values[at] for at in new.tolist())), positions

    def _by_meaning(self, value: Value) -> int:
        if isinstance(value, str):
            return self._typed.get(parse(value), -1) if self._typed else -1
        meaning = _meaning(value)
        return self._typed.get(meaning, self._spelt.get(meaning, -1))

    @cached_property
    def _typed(self) -> dict[Value, int]:
        return {_meaning(v): at for v, at in self._positions.items() if not isinstance(v, str)}

    @cached_property
    def _spelt(self) -> dict[Value, int]:
        return {parse(v): at for v, at in self._positions.items() if isinstance(v, str)}
