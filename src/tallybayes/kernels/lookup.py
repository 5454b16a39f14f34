"""Counting and scoring for cells that are codes into a table.

The tables of all columns lie end to end: column j's begins at `starts[j]`. Code -1 is skipped.
"""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.tallybayes.kernels.arrays import Floats, Integers, Integers2, OutFloats2
from cython.cimports.tallybayes.kernels.vectors import loops

from tallybayes._limits import check_tally_size
from tallybayes._types import Array


def starts_of(sizes: Any) -> Array:
    """Where each column's table begins, and then where the last one ends."""
    return np.cumsum([0, *sizes], dtype=np.int64)


def count_codes(codes: Array, starts: Array, labels: Any) -> Array:
    """The weight of each code, as [classes, starts[-1]], given the rows' `Labels`."""
    n_classes, n_codes = len(labels.classes), int(starts[len(starts) - 1])
    check_tally_size(n_classes, n_codes, "categories")
    counts = np.zeros((n_classes, n_codes))
    _count(np.ascontiguousarray(codes, np.int64), starts, labels.codes, labels.weights, counts)
    return counts


def add_looked_up(codes: Array, starts: Array, table: Any, scores: Array) -> None:
    """`scores[i] += table[starts[j] + codes[i, j]]` for each column j, from a `ClassTable`."""
    if codes.size:
        _add(np.ascontiguousarray(codes, np.int64), starts, table.flat, scores)


@cython.cfunc
def _count(
    codes: Integers2, starts: Integers, classes: Integers, weights: Floats, counts: OutFloats2
) -> None:
    with cython.nogil:
        for row in range(len(codes)):
            label, weight = classes[row], weights[row]
            for column in range(codes.shape[1]):
                code = codes[row, column]
                if code >= 0:
                    counts[label, starts[column] + code] += weight


@cython.cfunc
def _add(codes: Integers2, starts: Integers, table: Floats, scores: OutFloats2) -> None:
    with cython.nogil:
        loops.add_looked_up(
            address(codes[0, 0]),
            codes.shape[0],
            codes.shape[1],
            address(starts[0]),
            address(table[0]),
            scores.shape[1],
            address(scores[0, 0]),
        )
