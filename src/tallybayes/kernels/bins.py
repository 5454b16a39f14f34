"""Cutting numbers into bins."""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.libc.math import fabs, isnan, log
from cython.cimports.tallybayes.kernels.arrays import Floats, Floats2, Int32s, Integers, Size
from cython.cimports.tallybayes.kernels.vectors import RowReader, cells_of

from tallybayes._limits import MAX_MAGNITUDE

_LIMIT = cython.declare(cython.double, MAX_MAGNITUDE)
_Labels = cython.struct(weight=cython.double, entropy=cython.double, n_classes=Size)


@cython.final
@cython.cclass
class BinFinder:
    """Axis a cuts the column at `positions[a]`, at the ascending `cuts[a]`.

    A column is searched once, among the cuts of all its axes. Each axis then looks its level up.
    """

    axes: Integers  # column by column
    axis_starts: Integers
    cuts: Floats  # of all columns, end to end
    starts: Integers
    levels: Int32s  # of all axes, end to end: for a missing number, and for each of the finest bins
    level_starts: Integers

    def __init__(self, positions: Any, cuts: Any) -> None:
        by_column: list[list[Any]] = [[] for _ in range(max(positions) + 1)]
        for position, own in zip(positions, cuts, strict=True):
            by_column[position].append(own)
        finest = [np.unique(np.concatenate(own)) if own[1:] else own[0] for own in by_column]
        levels = [
            np.concatenate([[0, 1], 1 + np.searchsorted(own, finest[position], "right")])
            for position, own in zip(positions, cuts, strict=True)
        ]
        self.axes = np.argsort(positions).astype(np.int64)
        self.axis_starts = np.cumsum([0, *map(len, by_column)], dtype=np.int64)
        self.cuts = np.concatenate(finest, dtype=np.float64)
        self.starts = np.cumsum([0, *map(len, finest)], dtype=np.int64)
        self.levels = np.concatenate(levels, dtype=np.int32)
        self.level_starts = np.cumsum([0, *map(len, levels)], dtype=np.int64)

    def fill(self, numbers: Any, levels: Any) -> bool:
        """Write each number's bin plus one, or 0 if it is missing, as [axes, rows].

        Says whether some number is too large to use.
        """
        column = cython.declare(cython.double[256])
        found = cython.declare(cython.int[256])
        unusual: cython.bint = False
        reader: RowReader = RowReader(numbers, 64)
        width, all_levels = reader.n_columns, cython.cast(cython.p_int, cells_of(levels))
        first: Size = 0
        with cython.nogil:
            while first < reader.n_rows:
                n_rows: Size = min(256, reader.step, reader.n_rows - first)
                rows = reader.read(first, n_rows)
                for position in range(width):
                    for row in range(n_rows):
                        column[row], found[row] = rows[row * width + position], 0
                        unusual |= fabs(column[row]) >= _LIMIT
                    # All rows bisect in step, which leaves no branch to mispredict.
                    left: Size = self.starts[position + 1] - self.starts[position]
                    while left > 0:
                        half: Size = (left + 1) // 2
                        middle = address(self.cuts[self.starts[position] + half - 1])
                        for row in range(n_rows):
                            found[row] += half * (middle[found[row]] < column[row])
                        left -= half
                    for row in range(n_rows):
                        found[row] += not isnan(column[row])
                    for at in range(self.axis_starts[position], self.axis_starts[position + 1]):
                        own = all_levels + self.axes[at] * reader.n_rows + first
                        level_of = address(self.levels[self.level_starts[self.axes[at]]])
                        for row in range(n_rows):
                            own[row] = level_of[found[row]]
                first += n_rows
        return unusual


def best_split(below: Floats2, first: Size, stop: Size) -> Size:
    """The bound between `first` and `stop` that leaves the least entropy of the labels.

    `below[b]` is each class's weight below bound b. Gives 0 if the split does not pay for its
    description (Fayyad and Irani, 1993).
    """
    best: Size = 0
    most: float = 0.0
    cost: float = 0.0
    with cython.nogil:
        whole = _labels_between(below, first, stop)
        for split in range(first + 1, stop):
            left = _labels_between(below, first, split)
            right = _labels_between(below, split, stop)
            gain: float = whole.weight * whole.entropy
            gain -= left.weight * left.entropy
            gain -= right.weight * right.entropy
            if gain > most:
                best, most = split, gain
                cost = left.n_classes * left.entropy + right.n_classes * right.entropy
                cost -= whole.n_classes * whole.entropy
    return best if most > cost + log(stop - first) + whole.n_classes * log(3.0) else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _labels_between(below: Floats2, first: Size, stop: Size) -> _Labels:
    labels: _Labels = _Labels(weight=0, entropy=0, n_classes=0)
    logs: float = 0.0
    for label in range(below.shape[1]):
        count = below[stop, label] - below[first, label]
        if count > 0:
            labels.weight += count
            labels.n_classes += 1
            logs += count * log(count)
    if labels.n_classes > 1:
        labels.entropy = log(labels.weight) - logs / labels.weight
    return labels
