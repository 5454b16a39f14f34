"""Chooses the vector loops for this processor, and reads matrices for them.

The environment variable TALLYBAYES_INSTRUCTIONS caps the level: baseline, avx2 or avx512.
"""

import os
from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.buffer import (
    Py_buffer,
    PyBUF_SIMPLE,
    PyBUF_STRIDES,
    PyBuffer_Release,
    PyObject_GetBuffer,
)
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.tallybayes.kernels.vectors import (
    OF_FLOAT32,
    OF_FLOAT64,
    OF_INT64,
    loops_of_level,
)

from tallybayes._errors import TallybayesError

_LEVELS = ("baseline", "avx2", "avx512")
_TYPES = {
    np.dtype(np.float64): OF_FLOAT64,
    np.dtype(np.float32): OF_FLOAT32,
    np.dtype(np.int64): OF_INT64,
}
_CELLS_AT_A_TIME = cython.declare(cython.Py_ssize_t, 512)  # They stay in the nearest cache.


def available_levels() -> list[str]:
    """The instruction levels that this processor has, from the lowest."""
    return [name for at, name in enumerate(_LEVELS) if loops_of_level(at) != cython.NULL]


def _chosen_level() -> int:
    cap = os.environ.get("TALLYBAYES_INSTRUCTIONS", "").lower() or _LEVELS[2]
    if cap not in _LEVELS:
        raise TallybayesError(
            f"TALLYBAYES_INSTRUCTIONS is {cap!r}. Unset it, or give one of {', '.join(_LEVELS)}."
        )
    return min(_LEVELS.index(cap), len(available_levels()) - 1)


loops = loops_of_level(_chosen_level())
LEVEL: str = loops.level.decode("ascii")


def cells_of(array: Any) -> cython.p_double:
    """The start of an array in C order. A typed view takes ten times as long to make."""
    view = cython.declare(Py_buffer)
    PyObject_GetBuffer(array, cython.address(view), PyBUF_SIMPLE)
    cells = cython.cast(cython.p_double, view.buf)
    PyBuffer_Release(cython.address(view))
    return cells


@cython.final
@cython.cclass
class RowReader:
    """A reader of up to `step` rows of an array at a time, as float64 in C order.

    The array may be of any type and layout, so no kernel needs a variant for each. One of a single
    dimension has rows of one number.
    """

    def __init__(self, array: Any, least_step: cython.Py_ssize_t = 4) -> None:
        flags = array.flags
        number_type = _TYPES.get(array.dtype)
        if number_type is None or not flags.aligned:
            array = array.astype(np.float64)
            flags, number_type = array.flags, OF_FLOAT64
        PyObject_GetBuffer(array, cython.address(self._buffer), PyBUF_STRIDES)
        view = self._buffer
        self.n_rows = view.shape[0]
        self.n_columns = view.shape[1] if view.ndim == 2 else 1
        self._matrix.cells = view.buf
        self._matrix.type = number_type
        self._matrix.n_columns = self.n_columns
        self._matrix.row_step = view.strides[0] // view.itemsize
        self._matrix.column_step = view.strides[1] // view.itemsize if view.ndim == 2 else 1
        is_in_order: cython.bint = flags.c_contiguous
        self._is_in_place = self._matrix.type == OF_FLOAT64 and is_in_order

        fitting: cython.Py_ssize_t = _CELLS_AT_A_TIME // max(self.n_columns, 1) // 4 * 4
        if not is_in_order and self.n_columns <= 256:
            fitting = max(fitting, 32)  # so that whole cache lines of each column are read
        self.step = max(1, min(max(fitting, least_step), self.n_rows))
        size = self.step * self.n_columns
        self._copied = cython.cast(cython.p_double, PyMem_Malloc(2 * size * 8))
        if self._copied == cython.NULL:
            raise MemoryError
        self._counts = self._copied + size

    def __dealloc__(self) -> None:
        PyMem_Free(self._copied)
        PyBuffer_Release(cython.address(self._buffer))

    def read(self, first: cython.Py_ssize_t, n_rows: cython.Py_ssize_t) -> cython.p_const_double:
        """The numbers, which last until the next call."""
        if self._is_in_place:
            return cython.cast(cython.p_const_double, self._matrix.cells) + first * self.n_columns
        loops.copy_rows(cython.address(self._matrix), first, n_rows, self._copied)
        return self._copied

    def counts(
        self,
        first: cython.Py_ssize_t,
        n_rows: cython.Py_ssize_t,
        floor: float,
        binary: cython.bint,
    ) -> cython.p_const_double:
        """Read rows as counts: 0 unless above the floor, and then 1 if `binary`.

        `met_unusual` is set by a number that is missing, huge, or negative and not thresholded.
        """
        numbers = self.read(first, n_rows)
        size = n_rows * self.n_columns
        unusual = loops.to_counts(numbers, size, floor, binary, self._counts)
        self.met_unusual |= unusual
        if binary or unusual:
            return self._counts
        return numbers
