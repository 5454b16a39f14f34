"""From joint log scores to posteriors. Each function works in place, on one block."""

import numpy as np

from tallybayes._kernel import kernel
from tallybayes._types import Floats, Integers


@kernel
def fill_rows(scores: Floats, row: Floats) -> None:
    for at in range(len(scores)):
        for label in range(len(row)):
            scores[at, label] = row[label]


@kernel
def shift_to_best(scores: Floats, fallback: Floats) -> int:
    """Make each row's best score 0. Rows that are impossible in all classes take the fallback.

    Returns how many of those there are.
    """
    impossible = 0
    for row in range(len(scores)):
        best = -np.inf
        for label in range(len(fallback)):
            best = max(best, scores[row, label])
        if best == -np.inf:
            impossible += 1
            for label in range(len(fallback)):
                scores[row, label] = fallback[label]
                best = max(best, fallback[label])
        for label in range(len(fallback)):
            scores[row, label] -= best
    return impossible


@kernel
def first_largest(scores: Floats) -> Integers:
    """`argmax` of each row, several times faster than NumPy's when the rows are short."""
    positions = np.empty(len(scores), np.int64)
    for row in range(len(scores)):
        largest, position = scores[row, 0], 0
        for label in range(1, scores.shape[1]):
            position += (label - position) * (scores[row, label] > largest)
            largest = max(largest, scores[row, label])
        positions[row] = position
    return positions


def to_probabilities(shifted: Floats) -> None:
    _divide_by_sum(np.exp(shifted, out=shifted))


def to_log_probabilities(shifted: Floats) -> None:
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))


@kernel
def _divide_by_sum(odds: Floats) -> None:
    for row in range(len(odds)):
        total = 0.0
        for label in range(odds.shape[1]):
            total += odds[row, label]
        for label in range(odds.shape[1]):
            odds[row, label] /= total
