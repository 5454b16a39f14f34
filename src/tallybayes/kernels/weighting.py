"""The passes of Newton's method over terms of evidence, held as [terms, other classes, rows]."""

import cython
import numpy as np
from cython import address
from cython.cimports.tallybayes.kernels.arrays import (
    Float32s3,
    Floats,
    Floats2,
    Integers,
    OutFloats,
    OutFloats2,
    Size,
)
from cython.cimports.tallybayes.kernels.vectors import loops

from tallybayes._types import Array

_CELLS_AT_A_TIME = cython.declare(Size, 16384)  # These stay in the cache while the terms pass by.


def add_scores(evidence: Float32s3, weights: Floats, scores: OutFloats2) -> None:
    """`scores += weights[t] * evidence[t]`, for each term t that has a weight."""
    n_cells = scores.shape[0] * scores.shape[1]
    first: Size = 0
    with cython.nogil:
        while first < n_cells:
            size = min(_CELLS_AT_A_TIME, n_cells - first)
            for term in range(len(weights)):
                if weights[term] == 0:
                    continue
                own = address(evidence[term, 0, 0]) + first
                loops.add_scaled_float32(own, size, weights[term], address(scores[0, 0]) + first)
            first += size


def add_slopes(evidence: Float32s3, errors: Floats2, slopes: OutFloats) -> None:
    """`slopes[t] += (evidence[t] * errors).sum()`, for each term t that has a slope."""
    n_cells = errors.shape[0] * errors.shape[1]
    first: Size = 0
    with cython.nogil:
        while first < n_cells:
            size = min(_CELLS_AT_A_TIME, n_cells - first)
            for term in range(len(slopes)):
                own = address(evidence[term, 0, 0]) + first
                slopes[term] += loops.dot_float32(own, size, address(errors[0, 0]) + first)
            first += size


def fill_root(
    evidence: Float32s3,
    terms: Integers,
    cells: Integers,
    rows: Integers,
    pulls: Floats,
    scales: Floats,
    root: cython.float[:, ::1],
) -> None:
    """A square root of the Hessian, as [terms, cells], for some terms and cells of their evidence.

    It is `scales * (e - Σ pulls * e)`, where the sum is over the cells of the same row. `cells` are
    positions in a term's flattened evidence, and `rows` numbers their rows from 0.
    """
    centres: OutFloats = np.empty(np.max(rows, initial=0) + 1)
    with cython.nogil:
        for at in range(len(terms)):
            own = address(evidence[terms[at], 0, 0])
            if evidence.shape[1] == 1:  # With two classes, a row has just one cell.
                for cell in range(len(cells)):
                    root[at, cell] = scales[cell] * (1 - pulls[cell]) * own[cells[cell]]
                continue
            for row in range(len(centres)):
                centres[row] = 0
            for cell in range(len(cells)):
                centres[rows[cell]] += pulls[cell] * own[cells[cell]]
            for cell in range(len(cells)):
                root[at, cell] = scales[cell] * (own[cells[cell]] - centres[rows[cell]])


def least_of_quadratic(curvature: Floats2, gradient: Array, floors: Floats) -> Array:
    """The step, at or above the floors, that minimises a quadratic, by coordinate descent."""
    result = np.zeros(len(gradient))
    step: OutFloats = result
    slopes: OutFloats = gradient.copy()
    gained: float = 0.0
    sweep: Size
    with cython.nogil:
        for sweep in range(500):  # noqa: B007
            gain: float = 0.0
            for at in range(len(step)):
                moved: float = max(step[at] - slopes[at] / curvature[at, at], floors[at])
                change = moved - step[at]
                if change == 0:
                    continue
                step[at] = moved
                gain += change * change * curvature[at, at]
                loops.add_scaled(address(curvature[at, 0]), len(step), change, address(slopes[0]))
            gained += gain
            if gain <= 1e-6 * gained:
                break
    return result
