"""Counts, dense or sparse: their sums by class, and their product with a table of evidence.

`numbers` is a matrix, or sparse rows as (starts, indices, data, n_columns). With a threshold, a
cell counts as 1 when it is above it, and otherwise as 0. A missing cell counts as 0.

The functions say whether any cell was unusual: missing, no count, or outside the matrix. At a cell
outside the matrix they stop.
"""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.tallybayes.kernels.arrays import Floats, Int32s, Integers, OutFloats2, Size
from cython.cimports.tallybayes.kernels.vectors import RowReader, loops, prefetch_far

from tallybayes.kernels.sparse import longest_row, positions_of

_CELLS_AHEAD = cython.declare(Size, 96)  # A sparse row's evidence lies scattered beyond the cache.
_STREAM_AHEAD = cython.declare(Size, 512)


def add_product(numbers: Any, threshold: Any, table: Any, scores: Any) -> bool:
    """`scores += numbers @ table`, for a `ClassTable`. A negative cell is unusual, but counts."""
    binary = threshold is not None
    floor = threshold if binary else -np.inf
    if not isinstance(numbers, tuple):
        return _add_dense_product(RowReader(numbers), floor, binary, table.flat, scores)
    starts, indices = positions_of(numbers[0], numbers[1])
    data = RowReader(numbers[2], longest_row(starts))
    return _add_sparse_product(starts, indices, data, numbers[3], floor, binary, table.flat, scores)


def take_back_missing(numbers: Any, table: Any, scores: Any) -> None:
    """Subtract a column's row of the table wherever its cell is missing."""
    surplus = np.zeros_like(scores)
    add_product(gaps_of(numbers), None, table, surplus)
    scores -= surplus


def add_by_class(numbers: Any, threshold: Any, classes: Any, weights: Any, sums: Any) -> bool:
    """`sums[classes[i]] += weights[i] * numbers[i]`, for each row i."""
    floor, binary = threshold or 0.0, threshold is not None
    if not isinstance(numbers, tuple):
        return _sum_dense(RowReader(numbers), floor, binary, classes, weights, sums)
    starts, indices = positions_of(numbers[0], numbers[1])
    data = RowReader(numbers[2], longest_row(starts))
    return _sum_sparse(starts, indices, data, floor, binary, classes, weights, sums)


def gaps_of(numbers: Any) -> Any:
    """1 for each missing cell, and 0 for the others."""
    if not isinstance(numbers, tuple):
        return np.isnan(numbers).astype(np.float32)
    return numbers[0], numbers[1], gaps_of(numbers[2]), numbers[3]


@cython.cfunc
def _add_dense_product(
    numbers: RowReader, floor: float, binary: cython.bint, table: Floats, scores: OutFloats2
) -> cython.bint:
    n_classes = scores.shape[1]
    first: Size = 0
    with cython.nogil:
        while first < numbers.n_rows:
            n_rows = min(numbers.step, numbers.n_rows - first)
            counts = numbers.counts(first, n_rows, floor, binary)
            own = address(scores[first, 0])
            loops.add_product(counts, n_rows, numbers.n_columns, address(table[0]), n_classes, own)
            first += n_rows
    return numbers.met_unusual


@cython.cfunc
def _add_sparse_product(
    starts: Integers,
    indices: Int32s,
    data: RowReader,
    n_columns: Size,
    floor: float,
    binary: cython.bint,
    table: Floats,
    scores: OutFloats2,
) -> cython.bint:
    n_classes = scores.shape[1]
    with cython.nogil:
        for row in range(len(scores)):
            start, stop = starts[row], starts[row + 1]
            if start == stop:
                continue
            if _any_outside(indices, start, stop, n_columns):
                return True
            _prefetch_cells(indices, data, start + _STREAM_AHEAD, stop + _STREAM_AHEAD)
            counts = data.counts(start, stop - start, floor, binary)
            columns, own = address(indices[start]), address(scores[row, 0])
            ahead = min(_CELLS_AHEAD, len(indices) - stop)
            loops.add_sparse_product(
                counts, columns, stop - start, ahead, address(table[0]), n_classes, own
            )
    return data.met_unusual


@cython.cfunc
def _sum_dense(
    numbers: RowReader,
    floor: float,
    binary: cython.bint,
    classes: Integers,
    weights: Floats,
    sums: OutFloats2,
) -> cython.bint:
    with cython.nogil:
        for row in range(numbers.n_rows):
            counts = numbers.counts(row, 1, floor, binary)
            own = address(sums[classes[row], 0])
            loops.add_scaled(counts, numbers.n_columns, weights[row], own)
    return numbers.met_unusual


@cython.cfunc
def _sum_sparse(
    starts: Integers,
    indices: Int32s,
    data: RowReader,
    floor: float,
    binary: cython.bint,
    classes: Integers,
    weights: Floats,
    sums: OutFloats2,
) -> cython.bint:
    """The sums lie scattered beyond the cache, so each cell prefetches one of the next row's."""
    last_row = len(classes) - 1
    at: Size
    with cython.nogil:
        for row in range(len(classes)):
            start, stop = starts[row], starts[row + 1]
            if start == stop:
                continue
            if _any_outside(indices, start, stop, sums.shape[1]):
                return True
            _prefetch_cells(indices, data, start + _STREAM_AHEAD, stop + _STREAM_AHEAD)
            counts = data.counts(start, stop - start, floor, binary)
            weight = weights[row]
            own = address(sums[classes[row], 0])
            coming = address(sums[classes[min(row + 1, last_row)], 0])
            ahead = min(stop - start, len(indices) - stop)
            for at in range(start, stop):
                prefetch_far(coming + indices[at + ahead])
                own[indices[at]] += weight * counts[at - start]
    return data.met_unusual


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _prefetch_cells(indices: Int32s, data: RowReader, start: Size, stop: Size) -> cython.void:
    """Of a long row only the beginning, after which the processor sees what is coming."""
    at: Size
    for at in range(start, min(stop, start + _STREAM_AHEAD, len(indices)), 16):
        prefetch_far(address(indices[at]))
        data.prefetch_row(at)
        data.prefetch_row(at + 8)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _any_outside(indices: Int32s, start: Size, stop: Size, n_columns: Size) -> cython.bint:
    """As unsigned, a negative index is too large."""
    limit: uint32_t = min(n_columns, 0x7FFFFFFF)
    outside: cython.int = 0
    for at in range(start, stop):
        outside |= cython.cast(uint32_t, indices[at]) >= limit
    return outside
