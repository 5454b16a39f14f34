"""From cells to numbers and dates, and what becomes of a cell that does not fit its column."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from math import isnan, nan

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats, Integers, Name, Value
from tallybayes._warn import warn
from tallybayes.columns.column import ArrayColumn, Column, as_datetimes, not_numbers
from tallybayes.columns.kinds import Field
from tallybayes.schema import cleanups
from tallybayes.schema.dates import (
    DAY_FIRST,
    MONTH_FIRST,
    date_readings,
    in_zone,
    parse_date,
    possible_orders,
    zone_named,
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
from tallybayes.schema.spellings import BOOLEANS, is_placeholder, means_missing

_MARKED_CELLS = 1000  # from the start of a column, which are searched for its decimal mark
_FEW_CELLS = 200  # Finding the distinct ones among so few would save nothing.
_INFINITE = "is not finite. Correct or empty the cell"
_TWO_WAYS = (
    "can be read in two ways. Say which is the decimal mark with --decimal point or --decimal comma"
)
_ORDER_NAMES = {DAY_FIRST: "day", MONTH_FIRST: "month"}


class NumberConverter:
    """Reads columns of one file or frame as numbers. `place_of` words the place of a file's row.

    A cell that is no number is missing, with a warning, unless most of its column is like it.
    Each converted column declares its field, with the clean-ups that its cells needed.
    """

    def __init__(self, marks: DecimalMarks, place_of: Callable[[int], str] | None = None) -> None:
        self._marks, self._place_of = marks, place_of
        self._n_right, self._n_wrong = Counter[Name](), Counter[Name]()

    def look_at(self, name: Name, column: Column, field: Field) -> None:
        """Learn the decimal mark from the start of a column, before any column is converted."""
        if not column.holds_numbers():
            head = column if len(column) <= _MARKED_CELLS else column.rows(slice(_MARKED_CELLS))
            self._marks.note(name, marks_shown(_texts(head.values()), field.unit))

    def convert(self, name: Name, column: Column, field: Field) -> Column:
        if not column.holds_numbers():
            return self._parse(name, column, field)
        numbers = column.numbers(name)
        if self._place_of and numbers.dtype.kind == "f" and np.isinf(numbers).any():
            row = int(np.isinf(numbers).argmax())
            raise self._refusal(name, row, numbers[row], _INFINITE)
        self._n_right[name] += len(numbers)
        if field.unit == "%":
            _warn_of_bare_numbers(name, numbers, field.span)
        return ArrayColumn(numbers, field)

    def _parse(self, name: Name, column: Column, field: Field) -> Column:
        """The column's library reads the plain cells. The rest are read once for each value."""
        mark = self._marks.of(name)
        quick = _plain_numbers(column, mark)
        numbers, rows = quick or (np.empty(len(column)), np.arange(len(column)))
        values: Sequence[Value] = ()
        codes, distinct, marks = rows, [], {mark}
        if len(rows):
            codes, values = (column.rows(rows) if quick else column).levels()
            texts = _texts(values)
            if mark == POINT and len(texts) == len(values) and are_plain(texts):
                distinct = list(map(float, texts))
            else:
                readings = [_readings_of(value, field.unit) for value in values]
                self._marks.note(name, sole_marks(readings))
                if quick and self._marks.of(name) != mark:
                    return self._parse(name, column, field)
                mark = self._marks.of(name)
                distinct, marks = _chosen(values, readings, mark), {mark, *sole_marks(readings)}
            numbers[rows] = np.array([*distinct, nan])[codes]
        self._n_right[name] += int(np.count_nonzero(numbers == numbers))
        unread = [at for at, number in enumerate(distinct) if isnan(number)]
        self._report(name, field, rows, codes, {at: values[at] for at in unread})

        read = _texts([v for v, number in zip(values, distinct, strict=True) if not isnan(number)])
        field = field._replace(decimal=field.decimal or mark) if read else field
        needed = set() if are_plain(read) and mark == POINT else cleanups.for_numbers(read, mark)
        if field.decimal and marks - {None, field.decimal}:
            needed.add(cleanups.OTHER_NUMBERS)
        if field.unit == "%":
            has_sign = np.zeros(len(numbers), np.bool_)
            has_sign[rows] = np.array([*map(_is_percentage, values), False])[codes]
            learnt, field = field.span, _with_span(field, numbers[has_sign])
            _warn_of_bare_numbers(name, numbers[~has_sign], learnt or field.span)
        elif field.unit == "" and any("%" in each for each in needed):
            _warn_of_percentage(name, next(filter(_is_percentage, read), ""))
        gaps = _texts([values[at] for at in unread])
        return ArrayColumn(numbers, cleanups.with_cleanups(field, needed, gaps))

    def _report(
        self, name: Name, field: Field, rows: Integers, codes: Integers, unread: dict[int, Value]
    ) -> None:
        """Warn of the values that are no numbers, or refuse them. `unread` has them by code."""
        strays = {at: cell for at, cell in unread.items() if not _is_gap(cell)}
        if not strays:
            return

        def row_of(at: int) -> int:
            return int(rows[np.argmax(codes == at)])

        for at, cell in strays.items() if self._place_of else ():
            if str(cell).strip(" +-").lower() in ("inf", "infinity"):
                raise self._refusal(name, row_of(at), cell, _INFINITE)
            if isinstance(cell, str) and number_readings(cell, field.unit):
                raise self._refusal(name, row_of(at), cell, _TWO_WAYS)
        wrong = [at for at, cell in strays.items() if _is_wrong(str(cell).strip(), field)]
        self._n_wrong[name] += int(np.isin(codes, wrong).sum())
        # One word proves little, unless the column has never had any text.
        allowed = max(self._n_right[name], 1 if field.decimal else 0)
        option = f"--family {name}=categorical" if self._place_of else "the family 'categorical'"
        if wrong and self._n_wrong[name] > allowed:
            why = f"is no number, nor are most cells. Check the column, or train with {option}"
            raise self._refusal(name, row_of(wrong[0]), strays[wrong[0]], why)
        at, cell = next(iter(strays.items()))
        why = f"is not a number in {field.unit}" if field.unit else "is not a number"
        if isinstance(cell, str) and number_readings(cell, field.unit):
            why = "can be read in two ways"
        warn(
            f"{self._place(name, row_of(at))} {str(cell)[:60]!r} {why}, and such cells count as "
            f"missing. If they are categories, train with {option}.",
            ("misfit", name),
        )

    def _place(self, name: Name, row: int) -> str:
        if self._place_of:
            return f"{self._place_of(row)}, column {name!r}:"
        return f"in column {name!r},"

    def _refusal(self, name: Name, row: int, cell: Value, why: str) -> TallybayesError:
        if self._place_of:
            return TallybayesError(f"{self._place(name, row)} {str(cell)[:60]!r} {why}.")
        return not_numbers(name, cell)


def as_numbers(name: Name, column: Column, field: Field) -> Column:
    """A column of a frame as numbers. Its cells show their decimal mark, or else the field does."""
    if column.holds_numbers() and (field.unit != "%" or column.declared):
        return column
    converter = NumberConverter(DecimalMarks(usual=field.decimal or POINT))
    if len(column) > 1:
        converter.look_at(name, column, field)
    return converter.convert(name, column, field)


def as_dates(name: Name, column: Column, field: Field) -> Column:
    """A column as dates, by the clock of the field's zone. What is no date is missing."""
    if column.holds_dates():
        if not field.zone or not column.may_have_zone():
            return column
        return ArrayColumn(column.dates_in(zone_named(field.zone)), field)
    codes, values = column.levels()
    order = field.date_order
    if order is None and len(orders := possible_orders(_texts(values))) == 1:
        order = orders[0]
    times = [_as_time(value, order, field.zone) for value in values]
    unread = [value for value, time in zip(values, times, strict=True) if time is None]
    if strays := [value for value in unread if not _is_gap(value)]:
        warn(
            f"in column {name!r}, {str(strays[0])[:60]!r} {_why_no_date(strays[0], order)}, and "
            "such cells count as missing. Write dates as 2024-01-31.",
            ("misfit", name),
        )
    read = _texts([value for value, time in zip(values, times, strict=True) if time])
    field = cleanups.with_cleanups(field, cleanups.for_dates(read), _texts(unread))
    return ArrayColumn(as_datetimes(times)[codes], field)


def _as_time(value: Value, order: str | None, zone: str | None) -> datetime | None:
    day = parse_date(value, order) if isinstance(value, str) else value
    return in_zone(day, zone) if isinstance(day, date) else None


def _plain_numbers(column: Column, mark: str | None) -> tuple[Floats, Integers] | None:
    """The cells that are quickly read, and the rows that are left over; or None."""
    if mark == POINT and len(column) <= _FEW_CELLS:
        texts = _texts(column.values())
        if len(texts) == len(column) and are_plain(texts):
            return np.array(texts, np.float64), np.empty(0, np.int64)
    return column.plain_numbers(mark)


def _is_wrong(text: str, field: Field) -> bool:
    """Whether a stray word suggests the wrong column, being none that is known to mean a gap."""
    return not is_placeholder(text) and text not in field.variants


def _is_percentage(value: Value) -> bool:
    return isinstance(value, str) and ("%" in value or "％" in value)


def _with_span(field: Field, shares: Floats) -> Field:
    ends = np.append(shares[~np.isnan(shares)], field.span)
    return field._replace(span=(float(ends.min()), float(ends.max()))) if len(ends) else field


def _warn_of_bare_numbers(name: Name, numbers: Floats, span: tuple[float, ...]) -> None:
    """Warn of a percentage that seems to lack its sign, as 5 does and 0.05 does not."""
    far = numbers[np.abs(numbers) > 2 * max(map(abs, span), default=np.inf)]
    if len(far):
        warn(
            f"in column {name!r}, {far[0]:g} has no % sign, so it is read as {100 * far[0]:g}%, "
            f"where the model learnt {100 * span[0]:g}% to {100 * span[1]:g}%. "
            f"If {far[0]:g}% is meant, add the sign, or give {far[0] / 100:g}.",
            ("percent", name),
        )


def _warn_of_percentage(name: Name, text: str) -> None:
    warn(
        f"in column {name!r}, {text!r} is read as a share of 1, but the column was learnt with no "
        "% sign. If its numbers were percentages, leave the sign out.",
        ("percent", name),
    )


def _why_no_date(value: Value, order: str | None) -> str:
    if not isinstance(value, str) or not date_readings(value):
        return "is not a date"
    if order is None:
        return "could have its day and month swapped"
    return f"does not have the {_ORDER_NAMES.get(order, 'year')} first, as the other dates do"


def _readings_of(value: Value, unit: str | None) -> dict[str, float]:
    if isinstance(value, str):
        return number_readings(value, unit)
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
