"""From joint log scores to posteriors. Each function works in place, on [rows, classes]."""

import cython
import numpy as np
from cython import p_double
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.libc.string import memcpy
from cython.cimports.tallybayes.kernels.arrays import Floats2, OutIntegers, Size
from cython.cimports.tallybayes.kernels.vectors import TILE, cells_of, loops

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
    return _normalise(scores, fallback, only_shifts=True)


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
    return _normalise(scores, fallback, only_shifts=False)


@cython.cfunc
def _normalise(scores: Array, fallback: Array, only_shifts: cython.bint) -> Size:
    n_rows, n_classes = len(scores), len(fallback)
    cells, otherwise = cells_of(scores), cells_of(fallback)
    tile = cython.cast(p_double, PyMem_Malloc(8 * min(TILE, n_rows) * n_classes))
    if tile == cython.NULL:
        raise MemoryError
    with cython.nogil:
        impossible = loops.normalise(cells, n_rows, n_classes, otherwise, only_shifts, tile)
    PyMem_Free(tile)
    return impossible


def to_log_probabilities(scores: Array, fallback: Array) -> Size:
    impossible = shift_to_best(scores, fallback)
    scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
    return impossible
