"""Sparse rows, given as the arrays of the CSR format: starts, column indices and numbers."""

from typing import Any

import cython
import numpy as np
from cython.cimports.tallybayes.kernels.arrays import Int32s, Integers, OutIntegers, Size


def positions_of(starts: Any, indices: Any) -> Any:
    """The starts as int64 and the indices as int32. An index too large for that becomes -1."""
    if indices.dtype != np.int32:
        wide, indices = indices, indices.astype(np.int32)
        indices[indices != wide] = -1
    return np.ascontiguousarray(starts, np.int64), np.ascontiguousarray(indices)


def longest_row(starts: Integers) -> Size:
    longest: Size = 0
    for row in range(len(starts) - 1):
        longest = max(longest, starts[row + 1] - starts[row])
    return longest


def has_repeats(row_starts: Any, column_indices: Any, n_columns: Size) -> bool:
    """Whether some row names a column twice. An unsorted row with a stray index counts too."""
    starts: Integers
    indices: Int32s
    starts, indices = positions_of(row_starts, column_indices)
    first_unsorted: Size = 0
    with cython.nogil:
        while first_unsorted < len(starts) - 1 and _ascends(starts, indices, first_unsorted):
            first_unsorted += 1
    if first_unsorted >= len(starts) - 1:
        return False

    last_met: OutIntegers = np.zeros(n_columns, np.int64)  # each column's latest row, plus one
    with cython.nogil:
        for row in range(first_unsorted, len(starts) - 1):
            for at in range(starts[row], starts[row + 1]):
                column = indices[at]
                if not 0 <= column < n_columns or last_met[column] == row + 1:
                    with cython.gil:
                        return True
                last_met[column] = row + 1
    return False


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _ascends(starts: Integers, indices: Int32s, row: Size) -> cython.bint:
    descents: cython.int = 0
    at: Size
    for at in range(starts[row], starts[row + 1] - 1):
        descents |= indices[at] >= indices[at + 1]
    return descents == 0
