"""Matrices that the vector loops can load from, several classes at a time."""

from math import prod
from typing import Any

import cython
import numpy as np
from cython.cimports.tallybayes.kernels.arrays import Size
from cython.cimports.tallybayes.kernels.vectors import cells_of

from tallybayes._types import Array

_WIDTH = 8  # float64 numbers in the widest vector


@cython.final
@cython.cclass
class ClassArray:
    """A number for each row and class, in `rows`. Kernels read them at `cells`.

    It is padded, so that a vector can start at any cell, and begins on a cache line, so that its
    rows straddle few of them.
    """

    def __init__(self, rows: Array) -> None:
        self._allocate(rows.shape)
        self.rows[...] = rows

    @staticmethod
    def empty(shape: Any) -> Any:
        """Allocate an array for the caller to fill, through `rows`."""
        matrix: ClassArray = ClassArray.__new__(ClassArray)
        matrix._allocate(shape)
        return matrix

    def __reduce__(self) -> Any:
        return ClassArray, (self.rows,)

    def _allocate(self, shape: Any) -> None:
        size = prod(shape)
        spare = np.empty(size + 2 * _WIDTH)
        cells = cells_of(spare)
        start: Size = -cython.cast(cython.size_t, cells) // 8 % _WIDTH
        spare[start + size :] = 0
        self.shape = shape
        self.rows = spare[start : start + size].reshape(shape)
        self.cells = cells + start
