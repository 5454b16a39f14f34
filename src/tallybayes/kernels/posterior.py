"""From joint log scores to posteriors. Each function works in place, on [rows, classes]."""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.tallybayes.kernels.arrays import Floats, Floats2, OutFloats2, OutIntegers, Size

from tallybayes._types import Array


def fill_rows(scores: OutFloats2, row: Floats) -> None:
    with cython.nogil:
        for at in range(len(scores)):
            for label in range(len(row)):
                scores[at, label] = row[label]


def shift_to_best(scores: OutFloats2, fallback: Floats) -> Size:
    """Make each row's best score 0. Rows that are impossible in all classes take the fallback.

    Returns how many of those there are.
    """
    impossible: Size = 0
    best: float
    with cython.nogil:
        for row in range(len(scores)):
            best = -INFINITY
            for label in range(len(fallback)):
                best = max(best, scores[row, label])
            if best == -INFINITY:
                impossible += 1
                for label in range(len(fallback)):
                    scores[row, label] = fallback[label]
                    best = max(best, fallback[label])
            for label in range(len(fallback)):
                scores[row, label] -= best
    return impossible


def first_largest(matrix: Array) -> Array:
    """`argmax` of each row, several times faster than NumPy's when the rows are short."""
    result = np.empty(len(matrix), np.int64)
    scores: Floats2 = np.ascontiguousarray(matrix, np.float64)
    positions: OutIntegers = result
    with cython.nogil:
        for row in range(len(scores)):
            largest: float = scores[row, 0]
            position: Size = 0
            for label in range(1, scores.shape[1]):
                position += (label - position) * (scores[row, label] > largest)
                largest = max(largest, scores[row, label])
            positions[row] = position
    return result


def to_probabilities(shifted: Array) -> None:
    odds: OutFloats2 = np.exp(shifted, out=shifted)
    with cython.nogil:
        for row in range(len(odds)):
            total: float = 0.0
            for label in range(odds.shape[1]):
                total += odds[row, label]
            for label in range(odds.shape[1]):
                odds[row, label] /= total


def to_log_probabilities(shifted: Array) -> None:
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
