"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $12, 5%, (900)."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from math import isfinite
from typing import NamedTuple

from tallybayes._limits import MAX_MAGNITUDE
from tallybayes._types import Name

POINT, COMMA = MARKS = ".", ","
LONGEST_NUMBER = 400  # characters; the largest float has 309 digits

# What a text means depends only on its shape, in which each digit but zero is a 1.
_TO_SHAPE = str.maketrans("23456789", "1" * 8)
_EXPONENT = r"([eE][+-]?[01]+)?"
_SPACED = r"[01]{1,3}([ '’][01]{3})+"
_WHOLE = {
    POINT: rf"[01]+|1[01]{{0,2}}(,[01]{{2,3}})*,[01]{{3}}|{_SPACED}",
    COMMA: rf"[01]+|1[01]{{0,2}}(\.[01]{{3}})+|{_SPACED}",
}
_GRAMMAR = {
    POINT: re.compile(rf"[+-]?(({_WHOLE[POINT]})(\.[01]*)?|\.[01]+){_EXPONENT}"),
    COMMA: re.compile(rf"[+-]?(({_WHOLE[COMMA]})(,[01]+)?|,[01]+){_EXPONENT}"),
}
_MANTISSA = r"[+-]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)"
_ONE_PLAIN = re.compile(rf"{_MANTISSA}(?:[eE][+-]?[0-9]+)?")
# An exponent of three digits might overflow, so those are left to be read one by one.
_PLAIN_LINES = re.compile(rf"(?:{_MANTISSA}(?:[eE][+-]?+[0-9]{{1,2}}+)?+\n)*+")
_SURELY_POINT = re.compile(r"^-?(0\.[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,}))$", re.MULTILINE)
_TO_PLAIN = {
    POINT: str.maketrans("", "", ", '’"),
    COMMA: str.maketrans(",", ".", ". '’"),
}


class _Shape(NamedTuple):
    digits: slice  # where the number itself stands, without what adorns it
    divisor: int  # 100 for a percentage; negative for a sign that stands apart
    marks: tuple[str, ...]  # the decimal marks with which it is a number


def are_plain(texts: list[str]) -> bool:
    """Whether all are numbers as a program writes them, such as -1234.5 or 1e-3."""
    lines = "\n".join([*texts, ""])
    return lines.count("\n") == len(texts) and _PLAIN_LINES.fullmatch(lines) is not None


def plain_number(text: str) -> int | float | None:
    """The number that a program would write so, with a whole one exact. 007 is no such number."""
    digits = text.lstrip("+-")
    is_padded = digits.startswith("0") and digits[1:2].isdigit()
    if is_padded or len(text) > LONGEST_NUMBER or not _ONE_PLAIN.fullmatch(text):
        return None
    if digits.isdigit():
        return int(text)
    return float(text) if isfinite(float(text)) else None


def number_readings(text: str) -> dict[str, float]:
    """The number that a text spells with each decimal mark with which it spells one.

    >>> [number_readings(text) for text in ("1,5", "1,234", "($1,234.50)", "many")]
    [{',': 1.5}, {'.': 1234.0, ',': 1.234}, {'.': -1234.5}, {}]
    """
    if len(text) > LONGEST_NUMBER:
        return {}
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    digits, divisor, marks = _shape_of(text.translate(_TO_SHAPE))
    readings = {}
    for mark in marks:
        number = float(text[digits].translate(_TO_PLAIN[mark])) / divisor
        if abs(number) < MAX_MAGNITUDE:  # Else it is a code, such as 12e305.
            readings[mark] = number
    return readings


@lru_cache(maxsize=8192)
def _shape_of(shape: str) -> _Shape:
    number = re.search(r"[.,]?[01](.*[01])?\.?", shape)
    if number is None:
        return _Shape(slice(0), 1, ())
    around = shape[: number.start()] + "0" + shape[number.end() :]
    if currencies := [sign for sign in around if unicodedata.category(sign) == "Sc"]:
        around = re.sub(rf" ?{re.escape(currencies[0])} ?", "", around, count=1)
    adorned = re.fullmatch(r"([+-]?)0( ?%)?|(\()0( ?%)?\)", around.strip())
    if adorned is None:
        return _Shape(slice(0), 1, ())
    sign = -1 if adorned[1] == "-" or adorned[3] else 1
    marks = tuple(mark for mark in MARKS if _GRAMMAR[mark].fullmatch(number[0]))
    return _Shape(slice(*number.span()), sign * (100 if "%" in around else 1), marks)


def marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks of those texts that are a number with only one of the two."""
    marked = [text for text in texts if POINT in text or COMMA in text]
    lines = "\n".join(marked)
    if COMMA not in lines and _SURELY_POINT.search(lines):  # The common case, found cheaply.
        return {POINT}
    return sole_marks(map(number_readings, marked))


def sole_marks(readings: Iterable[dict[str, float]]) -> set[str]:
    """The same, of texts that have been read."""
    return {mark for each in readings if len(each) == 1 for mark in each}


class DecimalMarks:
    """What the numbers of one file or frame have shown of its decimal mark.

    Only a cell such as 1,234 or 1.234 reads in two ways. The other cells of its column settle
    it, or else those of the whole table, or else the mark that is `usual` for its source.
    """

    def __init__(self, given: str | None = None, usual: str | None = None) -> None:
        self._given = given
        self._in_table = {usual} if usual else set()
        self._in_column: dict[Name, set[str]] = {}

    def note(self, name: Name, marks: set[str]) -> None:
        """Learn the marks that some cells of a column have shown."""
        if marks:
            self._in_column.setdefault(name, set()).update(marks)
            self._in_table.update(marks)

    def of(self, name: Name) -> str | None:
        """The column's decimal mark, or None while that is in doubt."""
        seen = self._in_column.get(name, self._in_table)
        return self._given or (next(iter(seen)) if len(seen) == 1 else None)
