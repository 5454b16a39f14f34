"""Counting and scoring for any family whose cells are codes into a table.

The tables of all columns lie end to end: column j's begins at `starts[j]`. Code -1 is skipped.
"""

from collections.abc import Iterable

import numpy as np

from tallybayes._kernel import kernel
from tallybayes._limits import check_tally_size
from tallybayes._types import Floats, Integers
from tallybayes.columns import Labels
from tallybayes.kernels import lanes


def starts_of(sizes: Iterable[int]) -> Integers:
    """Where each column's table begins, and then where the last one ends."""
    return np.cumsum([0, *sizes], dtype=np.int64)


def count_codes(codes: Integers, starts: Integers, labels: Labels) -> Floats:
    """The weight of each code, as [classes, starts[-1]]."""
    check_tally_size(len(labels.classes), int(starts[-1]), "categories")
    counts = np.zeros((len(labels.classes), starts[-1]))
    _count(codes, starts, labels.codes, labels.weights, counts)
    return counts


def add_looked_up(
    codes: Integers, starts: Integers, table: lanes.ClassTable, scores: Floats
) -> None:
    """`scores[i] += table[starts[j] + codes[i, j]]`, for each column j."""
    _add(codes, starts, table.flat, scores)


@kernel
def _count(
    codes: Integers, starts: Integers, classes: Integers, weights: Floats, counts: Floats
) -> None:
    for row in range(len(codes)):
        label, weight = np.uint64(classes[row]), weights[row]
        for column in range(codes.shape[1]):
            code = codes[row, column]
            if code >= 0:
                counts[label, np.uint64(starts[column] + code)] += weight


@kernel
def _add(codes: Integers, starts: Integers, table: Floats, scores: Floats) -> None:
    n_classes = scores.shape[1]
    for first in range(0, n_classes, lanes.WIDTH):
        for row in range(len(codes)):
            total = lanes.spread(0.0)
            for column in range(codes.shape[1]):
                code = codes[row, column]
                if code >= 0:
                    at = (starts[column] + code) * n_classes + first
                    total = lanes.add(total, lanes.load(table, at))
            lanes.add_to(scores, row, first, total)
