"""From the terms' evidence to probabilities and a decision."""

import math
import sys
from array import array
from binascii import a2b_base64
from zlib import decompress

from tallybayes.schema.spellings import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# An exported file gives these their values, below its code.
CLASSES: "list[Any]" = []
COLUMNS: "dict[Any, str]" = {}
READERS: "dict[Any, tuple[Any, tuple[Any, ...]]]" = {}
LOG_PRIOR: "list[float]" = []
EMPTY_LOG_PRIOR: "list[float] | None" = None
COSTS: "list[tuple[int, int, float]]" = []
TERMS: "list[tuple[Any, float, dict[str, Any]]]" = []
TOTALS = (0, 0.0, 1.0)


def predict_proba(row: "dict[Any, Any]") -> "dict[Any, float]":
    """The probability of each class. An absent key, None and NaN are missing cells."""
    row = with_own_names(row)
    scores = scores_of(row)
    if max(scores) < -1e200:  # The row is impossible in every class.
        scores = LOG_PRIOR
    if EMPTY_LOG_PRIOR and all(cell(row, column) is None for column in COLUMNS):
        scores = EMPTY_LOG_PRIOR
    best = max(scores)
    odds = [math.exp(score - best) for score in scores]
    total = sum(odds)
    return {label: own / total for label, own in zip(CLASSES, odds, strict=True)}


def predict(row: "dict[Any, Any]") -> "Any":
    """The class of least risk, which without costs is the likeliest one."""
    probabilities = list(predict_proba(row).values())
    gains = probabilities.copy()
    for true, decided, extra_loss in COSTS:
        gains[decided] -= probabilities[true] * extra_loss
    return CLASSES[gains.index(max(gains))]


def predict_points(row: "dict[Any, Any]") -> int:
    """The row's total on the scorecard."""
    event, even, step = TOTALS
    scores = scores_of(with_own_names(row))
    return round(even + (scores[1 - event] - scores[event]) / step)


def with_own_names(row: "dict[Any, Any]") -> "dict[Any, Any]":
    """The row, in which a key may be a column's name in another case or with spaces around it."""
    if all(map(row.__contains__, COLUMNS)):
        return row
    others = {fold(key): value for key, value in row.items() if key not in COLUMNS}
    if not others:
        return row
    return {name: row[name] if name in row else others.get(fold(name)) for name in COLUMNS}


def scores_of(row: "dict[Any, Any]") -> "list[float]":
    scores = list(LOG_PRIOR)
    for evidence_of, weight, arguments in TERMS:
        add(scores, evidence_of(row, **arguments), weight)
    return scores


def add(scores: "list[float]", evidence: "Any", factor: float = 1.0) -> None:
    for label, amount in enumerate(evidence):
        scores[label] += factor * amount


def no_evidence() -> "list[float]":
    return [0.0] * len(CLASSES)


def log_sum_exp(logs: "Any") -> float:
    best = max(logs)
    return best + math.log(sum(math.exp(each - best) for each in logs))


def rule_out(scores: "list[float]", zeros: "list[float]", is_relative: bool) -> "list[float]":
    """Make a class impossible if its score has factors of zero, which `zeros` counts."""
    fewest = min(zeros) if is_relative else 0
    return [-1e300 if count > fewest else own for own, count in zip(scores, zeros, strict=True)]


def cell(row: "dict[Any, Any]", column: "Any") -> "Any":
    """A row's value after the clean-ups of its column, or None if it is missing."""
    value = row.get(column)
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if column in READERS:
        read, arguments = READERS[column]
        return read(value, *arguments)
    return None if value == "" else value


def unpack(code: str, text: str) -> "array[Any]":
    """Read a long list of numbers. Packed, it loads far sooner and takes far less memory."""
    numbers = array(code, decompress(a2b_base64(text)))
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
