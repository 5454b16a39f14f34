"""Counts, dense or sparse: their sums by class, logarithms, and product with a matrix of evidence.

`numbers` is a matrix, or sparse rows as (starts, indices, data, n_columns). With a threshold, a
cell counts as 1 when it is above it, and otherwise as 0. A missing cell counts as 0.

The functions say whether any cell was unusual: missing, no count, or outside the matrix. At a cell
outside the matrix they stop.
"""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.tallybayes.kernels.arrays import Floats, Int32s, Integers, OutFloats2, Size
from cython.cimports.tallybayes.kernels.lanes import ClassArray
from cython.cimports.tallybayes.kernels.vectors import (
    CACHED_CELLS,
    DOUBLES_AHEAD,
    RowReader,
    SparseRun,
    loops,
    prefetch,
)

from tallybayes.kernels.codes import rows_by_group
from tallybayes.kernels.sparse import longest_row, positions_of

_ROWS_AHEAD = cython.declare(Size, 6)  # how far ahead rows are prefetched, class by class
_LONG_ROW = cython.declare(Size, 20)  # A shorter row costs more to fetch alone than its sums do.


def add_product(numbers: Any, threshold: Any, matrix: ClassArray, scores: Any) -> bool:
    """`scores += numbers @ matrix`. A negative cell is unusual, but counts."""
    binary = threshold is not None
    floor = threshold if binary else -np.inf
    if isinstance(numbers, tuple):
        return _add_sparse_product(_SparseReader(numbers, floor, binary), matrix, scores)
    return _add_dense_product(RowReader(numbers), floor, binary, matrix, scores)


def take_back_missing(numbers: Any, matrix: Any, scores: Any) -> None:
    """Subtract a column's row of the matrix wherever its cell is missing."""
    surplus = np.zeros_like(scores)
    add_product(gaps_of(numbers), None, matrix, surplus)
    scores -= surplus


def add_by_class(numbers: Any, threshold: Any, classes: Any, weights: Any, sums: Any) -> bool:
    """`sums[classes[i]] += weights[i] * numbers[i]`, for each row i."""
    floor, binary = threshold or 0.0, threshold is not None
    if isinstance(numbers, tuple):
        return _sum_sparse(_SparseReader(numbers, floor, binary), classes, weights, sums)
    return _sum_dense(RowReader(numbers), floor, binary, classes, weights, sums)


def smoothed_logs(counts: Any, added: float, otherwise: float) -> Any:
    """`ln(counts + added)`, or `ln(otherwise)` where that sum is not above 0. Up to 2 dimensions.

    NumPy's logarithm is five times slower on a processor without AVX-512.
    """
    logs = np.empty(np.shape(counts))
    if logs.size == 0:
        return logs
    matrix = np.atleast_2d(np.asarray(counts, np.float64))
    rows: cython.const[cython.double][:, :] = matrix if matrix.strides[1] == 8 else matrix.copy()
    filled: OutFloats2 = np.atleast_2d(logs)
    with cython.nogil:
        for row in range(len(rows)):
            own = address(rows[row, 0])
            loops.smoothed_logs(own, rows.shape[1], added, otherwise, address(filled[row, 0]))
    return logs


def gaps_of(numbers: Any) -> Any:
    """Return 1 for each missing cell, and 0 for the others."""
    if not isinstance(numbers, tuple):
        return np.isnan(numbers).astype(np.float32)
    return numbers[0], numbers[1], gaps_of(numbers[2]), numbers[3]


@cython.final
@cython.cclass
class _SparseReader:
    """A reader of sparse rows as counts, in runs that stay in the nearest cache."""

    run: SparseRun
    first: Size  # the row with which the run begins
    _starts: Integers
    _indices: Int32s
    _data: RowReader
    _floor: float
    _binary: cython.bint
    _met_outside: cython.bint

    def __init__(self, rows: Any, floor: float, binary: cython.bint) -> None:
        starts, indices = positions_of(rows[0], rows[1])
        self._starts, self._indices = starts, indices
        self._data = RowReader(rows[2], longest_row(starts))
        self.run.n_columns = min(rows[3], 0x7FFFFFFF)
        self._floor, self._binary = floor, binary
        self.run.n_cells = min(len(indices), starts[len(starts) - 1])
        self.run.columns = address(self._indices[0]) if len(indices) else cython.NULL
        self.run.numbers = self._data._buffer.buf
        self.run.number_bytes = self._data._buffer.strides[0]
        self.run.ahead = DOUBLES_AHEAD

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def advance(self) -> cython.bint:
        """Go on to the next run, if there is one and it lies inside the matrix."""
        self.first += self.run.n_rows
        n_left = len(self._starts) - 1 - self.first
        if n_left <= 0 or self.run.n_cells == 0:
            return False
        starts = address(self._starts[self.first])
        n_rows: Size = 1
        while n_rows < n_left and starts[n_rows + 1] - starts[0] <= self._data.step:
            n_rows += 1
        return self._read(n_rows)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def jump(self, row: Size, later_row: Size) -> cython.bint:
        """Go to a run of one row, if it lies inside the matrix, and have a later row prefetched."""
        self.first = row
        self.run.ahead = self._starts[later_row] - self._starts[row]
        return self._read(1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _read(self, n_rows: Size) -> cython.bint:
        starts = address(self._starts[self.first])
        size = starts[n_rows] - starts[0]
        columns = self.run.columns + starts[0]
        self._met_outside = loops.any_outside(columns, size, self.run.n_columns)
        self.run.starts, self.run.n_rows = starts, n_rows
        self.run.counts = self._data.counts(starts[0], size, self._floor, self._binary)
        return not self._met_outside

    @cython.cfunc
    def met_unusual(self) -> cython.bint:
        return self._met_outside or self._data.met_unusual


@cython.cfunc
def _add_dense_product(
    numbers: RowReader, floor: float, binary: cython.bint, matrix: ClassArray, scores: OutFloats2
) -> cython.bint:
    n_classes = scores.shape[1]
    first: Size = 0
    with cython.nogil:
        while first < numbers.n_rows:
            n_rows = min(numbers.step, numbers.n_rows - first)
            counts = numbers.counts(first, n_rows, floor, binary)
            own = address(scores[first, 0])
            loops.add_product(counts, n_rows, numbers.n_columns, matrix.cells, n_classes, own)
            first += n_rows
    return numbers.met_unusual


@cython.cfunc
def _add_sparse_product(rows: _SparseReader, matrix: ClassArray, scores: OutFloats2) -> cython.bint:
    with cython.nogil:
        while rows.advance():
            own = address(scores[rows.first, 0])
            loops.add_sparse_product(address(rows.run), matrix.cells, scores.shape[1], own)
    return rows.met_unusual()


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
    rows: _SparseReader, classes: Integers, weights: Floats, sums: OutFloats2
) -> cython.bint:
    if rows.run.n_cells == 0:
        return False
    run, cells = address(rows.run), address(sums[0, 0])
    is_cached = sums.shape[0] * sums.shape[1] <= CACHED_CELLS
    if is_cached or run.n_cells < _LONG_ROW * len(classes):
        with cython.nogil:
            while rows.advance():
                first = rows.first
                loops.add_sparse_rows(run, address(classes[first]), address(weights[first]), cells)
        return rows.met_unusual()

    # One class's sums stay in the cache. Its rows keep their order, so no bit of a sum changes.
    order: Integers = rows_by_group(np.asarray(classes), sums.shape[0])
    last = len(order) - 1
    with cython.nogil:
        for at in range(len(order)):
            row, distant = order[at], order[min(at + 2 * _ROWS_AHEAD, last)]
            prefetch(address(rows._starts[distant]))
            prefetch(address(classes[distant]))
            prefetch(address(weights[distant]))
            if not rows.jump(row, order[min(at + _ROWS_AHEAD, last)]):
                break
            loops.add_sparse_rows(run, address(classes[row]), address(weights[row]), cells)
    return rows.met_unusual()
