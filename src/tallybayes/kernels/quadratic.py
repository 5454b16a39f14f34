"""Scores that are quadratic in each column."""

from typing import Any

import numpy as np

from tallybayes._kernel import inline, kernel
from tallybayes._limits import MAX_MAGNITUDE
from tallybayes._types import Array, Floats, Integers
from tallybayes.kernels import lanes


@kernel
def add_quadratic(
    numbers: Array, mean: Floats, curvature: Floats, peaks: Floats, scores: Floats
) -> bool:
    """Four rows at a time share each load, and keep the multipliers busy."""
    (n_rows, n_columns), n_classes = numbers.shape, scores.shape[1]
    unusual = False
    for a in range(0, n_rows, 4):
        b, c, d = min(a + 1, n_rows - 1), min(a + 2, n_rows - 1), min(a + 3, n_rows - 1)
        for row in range(a, d + 1):
            for column in range(n_columns):
                unusual |= not abs(numbers[row, column]) < MAX_MAGNITUDE
        for first in range(0, n_classes, lanes.WIDTH):
            sum_a = sum_b = sum_c = sum_d = lanes.load(peaks, first)
            for column in range(n_columns):
                centre = lanes.load(mean, column * n_classes + first)
                bend = lanes.load(curvature, column * n_classes + first)
                sum_a = _add_bent(sum_a, numbers[a, column], centre, bend)
                sum_b = _add_bent(sum_b, numbers[b, column], centre, bend)
                sum_c = _add_bent(sum_c, numbers[c, column], centre, bend)
                sum_d = _add_bent(sum_d, numbers[d, column], centre, bend)
            lanes.add_to_four(scores, a, first, sum_a, sum_b, sum_c, sum_d)
    return unusual


@inline
def _add_bent(total: Any, number: float, centre: Any, bend: Any) -> Any:
    return lanes.add_product(total, lanes.squared_distance(lanes.spread(number), centre), bend)


@kernel
def correct_stored(
    starts: Integers,
    indices: Array,
    data: Array,
    skipped: Array,
    mean: Floats,
    curvature: Floats,
    peak: Floats,
    scores: Floats,
) -> None:
    for row in range(len(scores)):
        for at in range(starts[row], starts[row + 1]):
            column, number = indices[at], data[at]
            if skipped[column]:
                continue
            for label in range(scores.shape[1]):
                centre, bend = mean[column, label], curvature[column, label]
                if np.isnan(number):
                    scores[row, label] -= bend * centre * centre + peak[column, label]
                else:
                    scores[row, label] += bend * number * (number - 2 * centre)
