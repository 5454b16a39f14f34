"""The product of a block of counts and a table of evidence, dense or sparse."""

import numpy as np

from tallybayes._kernel import kernel, prefetch
from tallybayes._types import Array, Floats, Integers
from tallybayes.columns import SparseRows
from tallybayes.kernels import lanes
from tallybayes.tallies.sums import as_floor, count_of, gaps_of, is_unusual

_CELLS_AHEAD = np.uint64(32)  # A sparse row's evidence lies scattered beyond the cache.


def add_product(
    numbers: Array | SparseRows, threshold: float | None, table: lanes.ClassTable, scores: Floats
) -> bool:
    """`scores += numbers @ table`. Says whether any cell was missing, or is no count."""
    arguments = (*as_floor(threshold), table.flat, scores)
    if isinstance(numbers, SparseRows):
        return _add_sparse(*numbers, *arguments)
    return _add_dense(numbers, *arguments)


def take_back_missing(numbers: Array | SparseRows, table: lanes.ClassTable, scores: Floats) -> None:
    """Subtract a column's row of the table wherever its cell is missing."""
    surplus = np.zeros_like(scores)
    add_product(gaps_of(numbers), None, table, surplus)
    scores -= surplus


@kernel
def _add_dense(numbers: Array, floor: float, binary: bool, table: Floats, scores: Floats) -> bool:
    """Four rows at a time share each load, and keep the multipliers busy."""
    (n_rows, n_columns), n_classes = numbers.shape, scores.shape[1]
    counts = np.zeros((4, n_columns))
    unusual = False
    for top in range(0, n_rows, 4):
        for row in range(min(4, n_rows - top)):
            for column in range(n_columns):
                number = np.float64(numbers[np.uint64(top + row), column])
                unusual |= is_unusual(number, binary)
                counts[row, column] = count_of(number, floor, binary)
        for first in range(0, n_classes, lanes.WIDTH):
            a = b = c = d = lanes.spread(0.0)
            for column in range(n_columns):
                evidence = lanes.load(table, column * n_classes + first)
                a = lanes.add_product(a, lanes.spread(counts[0, column]), evidence)
                b = lanes.add_product(b, lanes.spread(counts[1, column]), evidence)
                c = lanes.add_product(c, lanes.spread(counts[2, column]), evidence)
                d = lanes.add_product(d, lanes.spread(counts[3, column]), evidence)
            lanes.add_to_four(scores, top, first, a, b, c, d)
    return unusual


@kernel
def _add_sparse(
    starts: Integers,
    indices: Array,
    data: Array,
    n_columns: int,
    floor: float,
    binary: bool,
    table: Floats,
    scores: Floats,
) -> bool:
    """Three vectors of classes at a time, so that a row's cells are seldom read twice."""
    n_classes, last = scores.shape[1], np.uint64(len(indices) - 1)
    unusual = False
    for row in range(len(scores)):
        start, stop = np.uint64(starts[row]), np.uint64(starts[row + 1])
        for first in range(0, n_classes, 3 * lanes.WIDTH):
            # A vector past the last class repeats the first, which is cheaper than a branch.
            second = lanes.WIDTH if first + lanes.WIDTH < n_classes else 0
            third = 2 * lanes.WIDTH if first + 2 * lanes.WIDTH < n_classes else 0
            width = min(3 * lanes.WIDTH, n_classes - first)
            a = b = c = lanes.spread(0.0)
            for at in range(start, stop):
                if np.uint64(indices[at]) >= np.uint64(n_columns):
                    return True
                if is_unusual(data[at], binary):
                    unusual = True
                coming = indices[min(at + _CELLS_AHEAD, last)] * n_classes + first
                prefetch(table, coming)
                prefetch(table, coming + width // 2)
                prefetch(table, coming + width - 1)
                count = lanes.spread(count_of(data[at], floor, binary))
                place = indices[at] * n_classes + first
                a = lanes.add_product(a, count, lanes.load(table, place))
                b = lanes.add_product(b, count, lanes.load(table, place + second))
                c = lanes.add_product(c, count, lanes.load(table, place + third))
            lanes.add_to(scores, row, first, a)
            lanes.add_to(scores, row, first + lanes.WIDTH, b)
            lanes.add_to(scores, row, first + 2 * lanes.WIDTH, c)
    return unusual
