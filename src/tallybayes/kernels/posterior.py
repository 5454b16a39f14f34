"""From joint log scores to posteriors. Each function works in place, on [rows, classes]."""

import cython
import numpy as np
from cython import address, p_double, pointer
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy
from cython.cimports.tallybayes.kernels.arrays import (
    Floats2,
    OutIntegers,
    Size,
)
from cython.cimports.tallybayes.kernels.vectors import cells_of, loops

from tallybayes._types import Array


def fill_rows(scores: Array, row: Array) -> None:
    """Copy the row into every row. Doubling the filled part is quick however short a row is."""
    filled: Size = len(row)
    size: Size = len(scores) * filled
    if size == 0:
        return
    cells, first = cells_of(scores), cells_of(row)
    with cython.nogil:
        memcpy(cells, first, 8 * filled)
        while filled < size:
            memcpy(cells + filled, cells, 8 * min(filled, size - filled))
            filled *= 2


def shift_to_best(scores: Array, fallback: Array) -> Size:
    """Make each row's best score 0. Rows that are impossible in all classes take the fallback.

    Returns how many of those there are, as do the functions that normalise.
    """
    impossible: Size = 0
    n_rows, n_classes = len(scores), len(fallback)
    cells, otherwise = cells_of(scores), cells_of(fallback)
    with cython.nogil:
        for row in range(n_rows):
            own = cells + row * n_classes
            best = _best(own, n_classes, otherwise, address(impossible))
            for label in range(n_classes):
                own[label] -= best
    return impossible


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _best(row: p_double, n_classes: Size, fallback: p_double, impossible: pointer[Size]) -> float:
    """A row's largest score. An impossible row is counted, and first takes the fallback."""
    best: float = -INFINITY
    for label in range(n_classes):
        best = max(best, row[label])
    if best == -INFINITY:
        impossible[0] += 1
        for label in range(n_classes):
            row[label] = fallback[label]
            best = max(best, fallback[label])
    return best


def first_largest(matrix: Array) -> Array:
    """Return each row's `argmax`, several times faster than NumPy when the rows are short."""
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


def to_probabilities(scores: Array, fallback: Array) -> Size:
    n_all, n_classes = len(scores), len(fallback)
    cells, otherwise = cells_of(scores), cells_of(fallback)
    step: Size = max(1, min(n_all, 512 // n_classes))
    largest = cython.cast(cython.p_double, PyMem_Malloc(8 * step * n_classes))
    if largest == cython.NULL:
        raise MemoryError
    impossible: Size = 0
    first: Size = 0
    with cython.nogil:
        while first < n_all:
            n_rows, own = min(step, n_all - first), cells + first * n_classes
            for row in range(n_rows):
                best = _best(own + row * n_classes, n_classes, otherwise, address(impossible))
                for label in range(n_classes):
                    largest[row * n_classes + label] = best
            loops.normalise(own, n_rows, n_classes, largest)
            first += n_rows
    PyMem_Free(largest)
    return impossible


def to_log_probabilities(scores: Array, fallback: Array) -> Size:
    impossible = shift_to_best(scores, fallback)
    scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
    return impossible
