"""Scores that are quadratic in each column."""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.libc.math import isnan
from cython.cimports.tallybayes.kernels.arrays import (
    Bytes,
    Floats,
    Floats2,
    Int32s,
    Integers,
    OutFloats2,
    Size,
)
from cython.cimports.tallybayes.kernels.lanes import ClassArray
from cython.cimports.tallybayes.kernels.vectors import RowReader, loops

from tallybayes.kernels.sparse import positions_of


def add_quadratic(
    numbers: Any, mean: ClassArray, curvature: ClassArray, peaks: ClassArray, scores: OutFloats2
) -> bool:
    """`scores += peaks + Σ curvature * (number - mean) ** 2`, over the cells that are not missing.

    The matrices are [columns, classes], and [classes] for `peaks`. Says whether any cell was
    missing, infinite or huge.
    """
    reader: RowReader = RowReader(numbers)
    unusual: cython.bint = False
    first: Size = 0
    with cython.nogil:
        while first < reader.n_rows:
            n_rows = min(reader.step, reader.n_rows - first)
            unusual |= loops.add_quadratic(
                reader.read(first, n_rows),
                n_rows,
                reader.n_columns,
                mean.cells,
                curvature.cells,
                peaks.cells,
                scores.shape[1],
                address(scores[first, 0]),
            )
            first += n_rows
    return unusual


def correct_stored(
    row_starts: Any,
    column_indices: Any,
    numbers: Any,
    skipped: Bytes,
    mean: Floats2,
    curvature: Floats2,
    peak: Floats2,
    scores: OutFloats2,
) -> None:
    """Turn the scores of rows of zeros into those of sparse rows, but for the skipped columns."""
    starts: Integers
    indices: Int32s
    starts, indices = positions_of(row_starts, column_indices)
    data: Floats = np.ascontiguousarray(numbers, np.float64)
    with cython.nogil:
        for row in range(len(scores)):
            for at in range(starts[row], starts[row + 1]):
                column, number = indices[at], data[at]
                if skipped[column]:
                    continue
                for label in range(scores.shape[1]):
                    centre, bend = mean[column, label], curvature[column, label]
                    if isnan(number):
                        scores[row, label] -= bend * centre * centre + peak[column, label]
                    else:
                        scores[row, label] += bend * number * (number - 2 * centre)


def standardise(numbers: Any, centre: Floats, scale: Floats, clip: float) -> Any:
    """A new array of `(number - centre) * scale` within ±`clip`, with 0 for a missing number."""
    standardised = np.array(numbers, np.float64, order="C")
    cells: OutFloats2 = standardised
    with cython.nogil:
        for row in range(len(cells)):
            for column in range(len(centre)):
                z = (cells[row, column] - centre[column]) * scale[column]
                cells[row, column] = 0 if isnan(z) else max(-clip, min(z, clip))
    return standardised
