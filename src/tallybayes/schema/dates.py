"""Dates as people write them: 2024-01-31T10:00Z, 31/01/2024, 1/31/24 9:05 PM, 31 Jan 2024.

A date is the wall-clock time as written, so a time zone is dropped and never applied.
"""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = "dmy", "mdy", "ymd"
ANY_ORDER = ""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"({'|'.join(_MONTHS)})[a-z]*\.?"
_PART, _YEAR = r"(\d\d?)", r"((?:1[89]|2[01])\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_ZONE = r"(?: ?(?:z|utc|[a-z]{2,3}t))?(?: ?[+-][\d:]+)?"  # such as Z, CEST, +01:00 or GMT+1
_TIME = rf"(\d\d?):(\d\d)(?::(\d\d))?[\d.,]*(?: ?([ap])m)?{_ZONE}"
# C, git and Java put the year after the time: Wed Jan 31 10:00:00 UTC 2024.
_YEAR_AFTER_TIME = re.compile(rf" (\d\d:\d\d:\d\d){_ZONE} {_YEAR}{_ZONE}$")

# Each spelling, with the orders in which its three parts may stand.
_SPELLINGS = [
    (re.compile(rf"{_WEEKDAY}{day}(?:,?[t :]{_TIME})?"), orders)
    for day, orders in [
        (rf"{_YEAR}[-/.]{_PART}[-/.]{_PART}", [YEAR_FIRST]),
        (rf"{_PART}[-/.]{_PART}[-/.]{_YEAR}", [DAY_FIRST, MONTH_FIRST]),
        (rf"{_PART}/{_PART}/(\d\d)", [DAY_FIRST, MONTH_FIRST]),
        (r"(\d\d)\.([01]\d)\.(\d\d)", [DAY_FIRST]),
        (r"(\d\d)-([0-3]\d)-(\d\d)", [DAY_FIRST, MONTH_FIRST, YEAR_FIRST]),
        (rf"{_PART}\.?[- ]{_MONTH}[- ,]+(\d\d(?:\d\d)?)", [DAY_FIRST]),
        (rf"{_PART}/?{_MONTH}/?{_YEAR}", [DAY_FIRST]),
        (rf"{_YEAR}[- ]{_MONTH}[- ]{_PART}", [YEAR_FIRST]),
        (rf"{_MONTH} {_PART}(?:st|nd|rd|th)?,? {_YEAR}", [MONTH_FIRST]),
        (rf"{_YEAR}年{_PART}月{_PART}日", [YEAR_FIRST]),
    ]
]
_ISO_START = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)")
_CENTURY_TURN = 69  # As in POSIX, the year 68 is 2068, and 69 is 1969.


def iso_date(text: str) -> datetime | None:
    """The date that a text spells as programs write it, with its time zone; or None."""
    if _ISO_START.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text.upper())
    return None


def date_readings(text: str) -> dict[str, datetime]:
    """The date that a text spells in each order of day, month and year in which it spells one.

    A spelling that leaves no doubt of the order has its one reading under `ANY_ORDER`.

    >>> {order: str(day.date()) for order, day in date_readings("3/4/2024").items()}
    {'dmy': '2024-04-03', 'mdy': '2024-03-04'}
    """
    if moment := iso_date(text):
        return {ANY_ORDER: moment.replace(tzinfo=None)}
    text = " ".join(text.lower().split())
    text = _YEAR_AFTER_TIME.sub(r" \2 \1", text)
    for pattern, orders in _SPELLINGS:
        if match := pattern.fullmatch(text):
            readings = {}
            for order in orders:
                with suppress(ValueError):
                    readings[order if len(orders) > 1 else ANY_ORDER] = _assemble(match, order)
            return readings
    return {}


def parse_date(text: str, order: str | None) -> datetime | None:
    """The date that a text spells, or None. With no `order`, it must have only one reading."""
    readings = date_readings(text)
    if order in readings:
        return readings[order]
    if order and ANY_ORDER not in readings:
        return None
    distinct = set(readings.values())
    return distinct.pop() if len(distinct) == 1 else None


def possible_orders(texts: Iterable[str]) -> list[str]:
    """The orders in which most of these dates can be read. Empty if no date depends on one."""
    fitting = Counter(order for text in texts for order in date_readings(text) if order)
    most = max(fitting.values(), default=0)
    return [order for order, count in fitting.items() if count == most]


def _assemble(match: re.Match[str], order: str) -> datetime:
    *parts, hours, minutes, seconds, half_of_day = match.groups()
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    if len(year) == 2:
        year = ("20" if int(year) < _CENTURY_TURN else "19") + year
    month = _MONTHS.index(month) + 1 if month in _MONTHS else int(month)
    hour = int(hours or 0)
    if half_of_day:
        hour = hour % 12 + (12 if half_of_day == "p" else 0)
    return datetime(int(year), month, int(day), hour, int(minutes or 0), int(seconds or 0))
