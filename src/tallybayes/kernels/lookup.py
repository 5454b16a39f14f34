"""Counting and scoring for cells that are codes into a matrix.

The matrices of all columns lie end to end: column j's code 0 is at `starts[j]`.
"""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.libc.stdint import int64_t
from cython.cimports.tallybayes.kernels.arrays import (
    Floats,
    Integers,
    OutFloats2,
    OutIntegers2,
    Size,
)
from cython.cimports.tallybayes.kernels.lanes import ClassArray
from cython.cimports.tallybayes.kernels.vectors import loops, prefetch

from tallybayes._types import Array


def starts_of(sizes: Any) -> Array:
    """Return where each of consecutive runs begins, and then where the last one ends."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    starts[1:] = np.cumsum(sizes)
    return starts


def count_codes(codes: Array, starts: Array, n_cells: int, labels: Any) -> Array:
    """The weight in each cell, as [classes, cells]. Code -1 counts in the cell before code 0."""
    counts = np.zeros((len(labels.classes), n_cells))
    _count(np.asarray(codes, np.int64), starts, labels.codes, labels.weights, counts)
    return counts


def add_looked_up(codes: Array, starts: Array, matrix: ClassArray, scores: Array) -> None:
    """`scores[i] += matrix[starts[j] + codes[i, j]]` for each column j whose code is not -1."""
    if codes.size:
        _add(np.asarray(codes, np.int64), starts, matrix, scores)


@cython.cfunc
def _count(
    codes: cython.const[int64_t][:, :],
    starts: Integers,
    classes: Integers,
    weights: Floats,
    counts: OutFloats2,
) -> None:
    n_columns, step = codes.shape[1], codes.strides[1] // 8
    if n_columns == 0 or counts.shape[1] == 0:
        return
    with cython.nogil:
        for row in range(len(codes)):
            cells, own = address(codes[row, 0]), address(counts[classes[row], 0])
            weight = weights[row]
            if step != 1 and row % 8 == 0:  # The processor follows only a few streams by itself.
                for column in range(n_columns if row + 64 < len(codes) else 0):
                    prefetch(address(codes[row + 64, column]))
            for column in range(n_columns):
                own[starts[column] + cells[column * step]] += weight


@cython.cfunc
def _add(
    codes: cython.const[int64_t][:, :], starts: Integers, matrix: ClassArray, scores: OutFloats2
) -> None:
    """Add the evidence of codes, putting a few rows at a time in C order if they are not."""
    n_columns, n_classes = codes.shape[1], scores.shape[1]
    is_in_order: cython.bint = codes.strides[0] == 8 * n_columns and codes.strides[1] == 8
    step: Size = min(len(codes), 1024 if is_in_order else 32)
    copied: OutIntegers2 = np.empty((1 if is_in_order else step, n_columns), np.int64)
    first: Size = 0
    with cython.nogil:
        while first < len(codes):
            n_rows: Size = min(step, len(codes) - first)
            rows: cython.pointer[cython.const[int64_t]] = address(codes[first, 0])
            if not is_in_order:
                for column in range(n_columns):
                    for row in range(n_rows):
                        copied[row, column] = codes[first + row, column]
                rows = address(copied[0, 0])
            own = address(scores[first, 0])
            loops.add_looked_up(
                rows, n_rows, n_columns, address(starts[0]), matrix.cells, n_classes, own
            )
            first += n_rows
