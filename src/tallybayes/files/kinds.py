"""What a column holds, judged from its first values."""

from enum import Enum, auto

import polars as pl

from tallybayes._warn import warn
from tallybayes.files.numbers import is_missing, readings

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY, _YEAR = r"(0?[1-9]|[12]\d|3[01])", r"(1[89]|2[01])\d\d"
_DATES = [
    rf"{_YEAR}[-/.]{_DAY}[-/.]{_DAY}",
    rf"{_DAY}[-/.]{_DAY}[-/.]{_YEAR}",
    rf"{_DAY}/{_DAY}/\d\d",
    r"\d\d[-.][01]\d[-.]\d\d",
    rf"{_DAY}\.?[- ]{_MONTH}[- ,]+\d\d(\d\d)?",
    rf"{_MONTH} {_DAY}(st|nd|rd|th)?,? {_YEAR}",
    rf"{_YEAR}年{_DAY}月{_DAY}日",
]
_TIME = r"\d\d?:\d\d[\d:.,]*( ?[ap]m)?( ?(z|utc|gmt|[+-][\d:]+))?"
_DATE = rf"(?i)^((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({'|'.join(_DATES)})(,?[t ]{_TIME})?$"
_WITH_UNIT = r"^[-+]?\d[\d.,]* ?[^\d.,\s][^\d\s]{0,7}$"


class Kind(Enum):
    """How a column's cells are read."""

    NUMBER = auto()  # Float64; NA and its like are missing.
    WORD = auto()  # String as typed; NA is a word like any other.
    CODE = auto()  # Numbers that are names, as 007: String as typed, but NA is missing.
    TRUTH = auto()  # Boolean, from true and false in any case.
    TEXT = auto()  # String, untouched.
    EMPTY = auto()  # No value in any row.
    DATE = auto()  # Left out.
    NESTED = auto()  # Lists, structures and bytes: left out.
    CATEGORY = auto()  # A request, which the values settle as WORD or CODE.


def settle(request: Kind | None, cells: pl.Series | None, typed: bool) -> Kind:
    """The kind of a column, given what was asked for and its first values, if there are any.

    In a `typed` file, strings of digits are words.
    """
    if cells is None:
        return Kind.WORD if request else Kind.EMPTY
    kind = (
        _recorded(cells.dtype)
        if cells.dtype != pl.String
        else _guess(cells, not (request or typed))
    )
    if typed and cells.dtype == pl.String and kind is not Kind.DATE:
        return Kind.WORD
    if request is Kind.CATEGORY:
        return Kind.CODE if kind in (Kind.NUMBER, Kind.CODE, Kind.TRUTH) else Kind.WORD
    return kind


def _recorded(dtype: pl.DataType) -> Kind:
    if dtype.is_numeric() or dtype == pl.Duration:
        return Kind.NUMBER
    if dtype.is_temporal():
        return Kind.DATE
    if dtype == pl.Boolean:
        return Kind.TRUTH
    return Kind.WORD if dtype in (pl.Categorical, pl.Enum) else Kind.NESTED


def _guess(cells: pl.Series, may_warn: bool) -> Kind:
    cells = cells.str.strip_chars()
    is_number = cells.cast(pl.Float64, strict=False).is_not_null()
    if not is_number.all():
        if cells.str.to_lowercase().is_in(["true", "false"]).all():
            return Kind.TRUTH
        if cells.str.contains(_DATE).sum() >= 0.8 * len(cells):
            return Kind.DATE
        if cells.str.contains(r"\d").sum() <= len(cells) / 2:
            return Kind.WORD
        read = readings(cells)
        is_number |= read["."].is_not_null() | read[","].is_not_null()
    padded = cells.str.contains(r"^0[0-9]+$").any()
    if is_number.all():
        return Kind.CODE if padded else Kind.NUMBER
    numbers, words = cells.filter(is_number), cells.filter(~is_number)
    if padded or len(words) >= len(numbers):
        if may_warn and words.n_unique() > 20 and words.str.contains(_WITH_UNIT).mean() == 1:
            warn(
                f"column {cells.name!r} holds values such as {words[0][:40]!r}, which are taken "
                "as words. If they are numbers, remove the unit."
            )
        return Kind.WORD
    # Words among numbers are faults to report, unless they are a category as in 2, 3, 4, "5+".
    measured = numbers.n_unique() > 10 and (words.n_unique() <= 3 or len(words) < len(cells) / 10)
    if measured or len(words) == 1 or len(words) < len(cells) / 100:
        return Kind.NUMBER
    if may_warn:
        warn(
            f"column {cells.name!r} mixes numbers with words such as {words[0][:40]!r}, "
            "so all its values are taken as words"
        )
    return Kind.WORD


def values_of(cells: pl.Series, most: int) -> pl.Series:
    """The cells that could tell a column's kind: at most `most`, spread over the whole block."""
    cells = cells.drop_nulls()
    if cells.dtype != pl.String:
        return cells.drop_nans().head(most) if cells.dtype.is_float() else cells.head(most)
    if len(cells) > most:
        spread = cells.gather_every(len(cells) // most + 1)
        if len(values := spread.filter(~is_missing(spread))) > most // 4:
            return values
    return cells.filter(~is_missing(cells)).head(most)
