"""Finding labels and categories among known ones, also when one is the other written as text."""

from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np

from tallybayes._types import Integers, Value
from tallybayes.schema.dates import iso_date
from tallybayes.schema.numbers import plain_number
from tallybayes.schema.spellings import BOOLEANS


def literal(text: str) -> Value:
    """The boolean, number or date that a program would write as this text, else None.

    >>> [literal(text) for text in ("TRUE", "7", "7.5", "007", "1,5")]
    [True, 7, 7.5, None, None]
    """
    text = text.strip()
    if text.lower() in BOOLEANS:
        return BOOLEANS[text.lower()]
    number = plain_number(text)
    return iso_date(text) if number is None else number


def _meaning(value: Value) -> Value:
    """What a value shares with its spelling as a string."""
    if isinstance(value, str):
        return literal(value)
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
        self._positions = dict(zip(values, range(len(values)), strict=True))

    def find(self, values: Sequence[Value]) -> Integers:
        """The position of each value, or -1."""
        found = np.fromiter(map(self._positions.get, values, repeat(-1)), np.int64, len(values))
        for at in np.flatnonzero(found < 0).tolist():
            found[at] = self._by_meaning(values[at])
        return found

    def level(self, value: Value) -> int:
        """The position of a value counted from 1, which leaves 0 for a missing one; or -1."""
        position = self._positions.get(value)
        if position is None:
            position = self._by_meaning(value)
        return position + 1 if position >= 0 else -1

    def levels(self, values: Sequence[Value]) -> list[int]:
        """The `level` of each value."""
        found: list[Any] = list(map(self._levels.get, values))
        if None in found:
            return [level or self.level(value) for level, value in zip(found, values, strict=True)]
        return found

    def extended(self, values: Sequence[Value]) -> tuple[tuple[Value, ...], Integers]:
        """The known values followed by the new ones, and where each given value lies in them."""
        positions = self.find(values)
        new = np.flatnonzero(positions < 0)
        positions[new] = len(self.values) + np.arange(len(new))
        return (*self.values, *(values[at] for at in new.tolist())), positions

    def _by_meaning(self, value: Value) -> int:
        if type(value) is self._only_type:
            return -1
        if isinstance(value, str):
            return self._typed.get(literal(value), -1)
        meaning = _meaning(value)
        return self._typed.get(meaning, self._spelt.get(meaning, -1))

    @cached_property
    def _levels(self) -> dict[Value, int]:
        return dict(zip(self.values, range(1, 1 + len(self.values)), strict=True))

    @cached_property
    def _only_type(self) -> type | None:
        types = set(map(type, self.values))
        return types.pop() if len(types) == 1 else None

    @cached_property
    def _typed(self) -> dict[Value, int]:
        return {_meaning(v): at for v, at in self._positions.items() if not isinstance(v, str)}

    @cached_property
    def _spelt(self) -> dict[Value, int]:
        return {literal(v): at for v, at in self._positions.items() if isinstance(v, str)}
