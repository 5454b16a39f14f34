"""From cells to numbers and dates, and what becomes of a cell that does not fit its column."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from decimal import Decimal
from math import isnan, nan

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats, Name, Value
from tallybayes._warn import warn
from tallybayes.columns import Kind
from tallybayes.columns.column import ArrayColumn, Column, as_datetimes, not_numbers, wall_clock
from tallybayes.columns.kinds import Field
from tallybayes.schema.dates import (
    DAY_FIRST,
    MONTH_FIRST,
    date_readings,
    parse_date,
    possible_orders,
)
from tallybayes.schema.numbers import (
    MARKS,
    POINT,
    DecimalMarks,
    are_plain,
    marks_shown,
    number_readings,
    sole_marks,
)
from tallybayes.schema.spellings import BOOLEANS, means_missing

_MARKED_CELLS = 1000  # from the start of a column, which are searched for its decimal mark
_FEW_CELLS = 200  # Finding the distinct ones among so few would save nothing.
_ORDER_NAMES = {DAY_FIRST: "day", MONTH_FIRST: "month"}


class NumberConverter:
    """Reads columns of one file or frame as numbers.

    A cell that is no number is missing, with a warning. Given `place_of`, which words the place
    of a row, such a cell is refused instead.
    """

    def __init__(self, marks: DecimalMarks, place_of: Callable[[int], str] | None = None) -> None:
        self._marks, self._place_of = marks, place_of

    def look_at(self, name: Name, column: Column) -> None:
        """Learn the decimal mark from the start of a column, before any column is converted."""
        if not column.holds_numbers():
            head = column if len(column) <= _MARKED_CELLS else column.rows(slice(_MARKED_CELLS))
            self._marks.note(name, marks_shown(_texts(head.values())))

    def convert(self, name: Name, column: Column, field: Field) -> Column:
        if column.holds_numbers():
            numbers = column.numbers(name)
            if self._place_of and numbers.dtype.kind == "f" and np.isinf(numbers).any():
                row = int(np.isinf(numbers).argmax())
                self._misfit(name, row, numbers[row], "is not finite", "Correct or empty the cell")
            return ArrayColumn(numbers, field)
        return ArrayColumn(self._parsed(name, column, field), field)

    def _parsed(self, name: Name, column: Column, field: Field) -> Floats:
        """The column's library reads the plain cells. The rest are read once for each value."""
        mark = self._marks.of(name)
        if mark == POINT and len(column) <= _FEW_CELLS:
            texts = _texts(column.values())
            if len(texts) == len(column) and are_plain(texts):
                return np.array(texts, np.float64)
        quick = column.plain_numbers(mark)
        if quick is None:
            numbers, rows, rest = np.empty(len(column)), np.arange(len(column)), column
        else:
            numbers, rows = quick
            if not len(rows):
                return numbers
            rest = column.rows(rows)
        codes, values = rest.levels()
        texts = _texts(values)
        if mark == POINT and len(texts) == len(values) and are_plain(texts):
            distinct = list(map(float, texts))
        else:
            readings = list(map(_readings_of, values))
            self._marks.note(name, sole_marks(readings))
            if quick and self._marks.of(name) != mark:
                return self._parsed(name, column, field)
            distinct = _chosen(values, readings, self._marks.of(name))
        numbers[rows] = np.array([*distinct, nan])[codes]
        unread = (at for at, number in enumerate(distinct) if isnan(number))
        at = next((at for at in unread if not _is_gap(values[at])), None)
        if at is not None:
            # A column that has never had a number as text, and has none now, is another column.
            if not self._place_of and field.decimal is None and np.isnan(numbers).all():
                raise not_numbers(name, values[at])
            self._no_number(name, int(rows[np.argmax(codes == at)]), values[at])
        return numbers

    def _no_number(self, name: Name, row: int, cell: Value) -> None:
        if isinstance(cell, str) and number_readings(cell):
            remedy = "Write all numbers with one decimal mark"
            if self._place_of:
                remedy = "Say which is the decimal mark with --decimal point or --decimal comma"
            self._misfit(name, row, cell, "can be read in two ways", remedy)
        else:
            remedy = "Correct or empty the cell, or give the column the family 'categorical'"
            if self._place_of:
                remedy = f"Correct or empty the cell, or train with --family {name}=categorical"
            self._misfit(name, row, cell, "is not a finite number", remedy)

    def _misfit(self, name: Name, row: int, cell: Value, why: str, remedy: str) -> None:
        shown = f"{str(cell)[:60]!r} {why}"
        if self._place_of:
            raise TallybayesError(f"{self._place_of(row)}, column {name!r}: {shown}. {remedy}.")
        warn(
            f"column {name!r} holds numbers among words: {shown}, and such cells count as "
            f"missing. {remedy}.",
            ("misfit", name),
        )


def as_numbers(name: Name, column: Column, field: Field) -> Column:
    """A column of a frame as numbers. Its cells show their decimal mark, or else the field does."""
    if column.holds_numbers():
        return column
    converter = NumberConverter(DecimalMarks(usual=field.decimal or POINT))
    if len(column) > 1:
        converter.look_at(name, column)
    return converter.convert(name, column, field)


def as_dates(name: Name, column: Column, field: Field) -> Column:
    """A column as dates. A cell that is no date is missing, with a warning."""
    if column.holds_dates():
        return column
    codes, values = column.levels()
    order = field.date_order
    if order is None and len(orders := possible_orders(_texts(values))) == 1:
        order = orders[0]
    times = [parse_date(v, order) if isinstance(v, str) else wall_clock(v) for v in values]
    for value, time in zip(values, times, strict=True):
        if time is None and not _is_gap(value):
            warn(
                f"in column {name!r}, {str(value)[:60]!r} {_why_no_date(value, order)}, and such "
                "cells count as missing. Write dates as 2024-01-31.",
                ("misfit", name),
            )
            break
    return ArrayColumn(as_datetimes(times)[codes], Field(Kind.DATE, date_order=order))


def _why_no_date(value: Value, order: str | None) -> str:
    if not isinstance(value, str) or not date_readings(value):
        return "is not a date"
    if order is None:
        return "could have its day and month swapped"
    return f"does not have the {_ORDER_NAMES.get(order, 'year')} first, as the other dates do"


def _readings_of(value: Value) -> dict[str, float]:
    if isinstance(value, str):
        return number_readings(value)
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return dict.fromkeys(MARKS, float(value)) if isinstance(value, int | float | Decimal) else {}


def _chosen(
    values: Sequence[Value], readings: list[dict[str, float]], mark: str | None
) -> list[float]:
    """Each value's reading with this mark, or else its only one, or else NaN."""
    numbers = [each[mark] if mark in each else _only_number(each) for each in readings]
    if not all(number in (0, 1) or isnan(number) for number in numbers):
        return numbers
    words = (value.strip().lower() if isinstance(value, str) else "" for value in values)
    return [BOOLEANS.get(word, number) for word, number in zip(words, numbers, strict=True)]


def _only_number(readings: dict[str, float]) -> float:
    distinct = set(readings.values())
    return distinct.pop() if len(distinct) == 1 else nan


def _is_gap(value: Value) -> bool:
    return isinstance(value, str) and means_missing(value)


def _texts(values: Sequence[Value]) -> list[str]:
    return [value for value in values if isinstance(value, str)]
