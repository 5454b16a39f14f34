"""Crosstabs of counts, smoothed along their numeric axes and shrunk toward a simpler estimate.

M is a crosstab's smoothed counts, q the simpler estimate, and m the strength of the shrinking:

    p(c | cell) = (M(cell, c) + m q(c)) / (M(cell) + m)

For one axis q is the class shares, and for several it is what naive Bayes makes of them.
`margins` is (counts, starts, gaps, class_weight, doubt), `grid` is (sizes, crosstabs,
starts), `counts` is [cells, classes], and `widths` has each crosstab's width of smoothing.
"""

from typing import Any

import cython
import numpy as np
from cython import address, p_double
from cython.cimports.libc.math import exp
from cython.cimports.libc.stdint import int32_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.tallybayes.kernels.arrays import (
    Floats,
    Floats2,
    Int32s2,
    Integers,
    Integers2,
    OutFloat32s3,
    OutFloats,
    OutFloats2,
    OutFloats3,
    OutInt32s,
    OutIntegers,
    Size,
)
from cython.cimports.tallybayes.kernels.vectors import loops

_COLUMN_STRENGTH = cython.declare(cython.double, 2.0)  # m, for one axis
_CROSS_STRENGTH = cython.declare(cython.double, 10.0)  # and for several

# One class of a cell, with some weight left out: its M and q, and what now normalises `simple`.
_LeftOut = cython.struct(count=cython.double, q=cython.double, normaliser=cython.double)


def fill_ratios(margins: Any, grid: Any, counts: Any, widths: Floats, out: OutFloats2) -> None:
    """p / q for each cell of each crosstab, into `out`, which is laid out like `counts`."""
    crosstab: _Smoothed = _Smoothed(margins, grid, counts)
    with cython.nogil:
        for at in range(len(widths)):
            crosstab.load(at, widths[at])
            for cell in range(crosstab.n_cells):
                for label in range(crosstab.n_classes):
                    q = crosstab.simple[cell, label] / crosstab.simple_totals[cell]
                    ratio = crosstab.ratio(
                        crosstab.joint[cell, label], crosstab.joint_totals[cell], q
                    )
                    out[crosstab.start + cell, label] = ratio


def fill_fits(
    margins: Any,
    grid: Any,
    counts: Any,
    widths: Floats,
    scored: Floats2,
    left_out: Floats,
    fits: OutFloats2,
) -> None:
    """Sum log(p / q) and log p of each row's class, into `fits` of [crosstabs, 2].

    `scored` counts those rows. Each is scored with its class's `left_out` taken from `counts`.
    """
    crosstab: _Smoothed = _Smoothed(margins, grid, counts)
    found: OutFloats2 = np.empty((4, len(crosstab.joint) * crosstab.n_classes))
    held, p, q = address(found[0, 0]), address(found[1, 0]), address(found[2, 0])
    logs = address(found[3, 0])
    with cython.nogil:
        for at in range(len(widths)):
            crosstab.load(at, widths[at])
            n_found: Size = 0
            for cell in range(crosstab.n_cells):
                for label in range(crosstab.n_classes):
                    count = scored[crosstab.start + cell, label]
                    if count <= 0:
                        continue
                    weight: float = min(count, left_out[label])
                    left = crosstab.without(cell, label, weight)
                    total = crosstab.joint_totals[cell] - weight + crosstab.strength
                    held[n_found], q[n_found] = count, left.q
                    p[n_found] = (left.count + crosstab.strength * left.q) / total
                    n_found += 1
                crosstab.next_cell()
            fits[at, 1] = _sum_of_logs(p, held, n_found, logs)
            fits[at, 0] = fits[at, 1] - _sum_of_logs(q, held, n_found, logs)


def fill_left_out(
    margins: Any,
    grid: Any,
    counts: Any,
    widths: Floats,
    levels: Int32s2,
    classes: Integers,
    left_out: Floats,
    evidence: OutFloat32s3,
) -> None:
    """Write p / q of each other class over the row's own, as [crosstabs, other classes, rows].

    Each row is scored with its weight `left_out` taken from the counts. Rows of one cell, class
    and weight are twins, which are scored once.
    """
    crosstab: _Smoothed = _Smoothed(margins, grid, counts)
    n_rows, n_classes, n_others = len(classes), crosstab.n_classes, crosstab.n_classes - 1
    if n_rows == 0:
        return
    cells: OutInt32s = np.empty(n_rows, np.int32)
    twins: OutInt32s = np.empty(n_rows, np.int32)  # the number of each row's set of twins
    latest: OutInt32s = np.empty(len(crosstab.joint) * n_classes, np.int32)  # by cell and class
    weights: OutFloats = np.full(1 + n_rows, np.nan)  # of each set. Set 0 matches no row.
    odds: OutFloats2 = np.empty((1 + n_rows, n_others))
    logs: OutFloats2 = np.empty((1 + n_rows, n_others))
    with cython.nogil:
        for at in range(len(widths)):
            crosstab.load(at, widths[at])
            crosstab.find_cells(levels, address(cells[0]))
            memset(address(latest[0]), 0, 4 * crosstab.n_cells * n_classes)
            n_sets: Size = 0
            for row in range(n_rows):
                twin = address(latest[cells[row] * n_classes + classes[row]])
                if weights[twin[0]] != left_out[row]:
                    n_sets += 1
                    twin[0], weights[n_sets] = n_sets, left_out[row]
                    crosstab.go_to_row(levels, row)
                    own_odds = address(odds[n_sets, 0])
                    crosstab.fill_odds(cells[row], classes[row], left_out[row], own_odds)
                twins[row] = twin[0]
            loops.smoothed_logs(address(odds[1, 0]), n_sets * n_others, 0, 0, address(logs[1, 0]))
            for other in range(n_others):
                own, found = address(evidence[at, other, 0]), address(logs[0, other])
                for row in range(n_rows):
                    own[row] = found[twins[row] * n_others]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _sum_of_logs(numbers: p_double, weights: p_double, size: Size, logs: p_double) -> float:
    loops.smoothed_logs(numbers, size, 0, 0, logs)
    total: float = 0.0
    for at in range(size):
        total += weights[at] * logs[at]
    return total


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _factor(count: float, share: float) -> float:
    """Return a number in proportion to p(c | level) / p(c)."""
    return count / share + _COLUMN_STRENGTH


@cython.final
@cython.cclass
class _Smoothed:
    """One crosstab of a grid at a time, at one width, with a cursor on one of its cells."""

    margin_counts: Floats2
    margin_starts: Integers
    gaps: Floats
    class_weight: Floats
    total_weight: float
    doubt: float
    sizes: Integers
    crosstabs: Integers2
    starts: Integers
    counts: Floats2
    n_classes: Size

    start: Size
    n_cells: Size
    n_axes: Size
    axes: OutIntegers
    cursor: OutIntegers  # a level of each axis
    strength: float
    joint: OutFloats2  # M, as [cells, classes]
    simple: OutFloats2  # in proportion to q, likewise
    joint_totals: OutFloats  # this and the next: sums over the classes
    simple_totals: OutFloats
    alone: OutFloats3  # M of each axis alone, as [axes, levels, classes]
    scratch: OutFloats2

    def __init__(self, margins: Any, grid: Any, counts: Any) -> None:
        self.margin_counts = margins.counts
        self.margin_starts = margins.starts
        self.gaps = margins.gaps
        self.class_weight = margins.class_weight
        self.total_weight = margins.class_weight.sum()
        self.doubt = margins.doubt
        self.sizes = grid.sizes
        self.crosstabs = np.ascontiguousarray(grid.crosstabs)
        self.starts = grid.starts
        self.counts = counts
        self.n_classes = counts.shape[1]

        shapes = grid.sizes[grid.crosstabs]
        most_axes = shapes.shape[1]
        most_cells = shapes.prod(axis=1).max(initial=1)
        self.axes, self.cursor = np.zeros((2, most_axes), np.int64)
        self.joint, self.simple = np.empty((2, most_cells, self.n_classes))
        self.joint_totals, self.simple_totals = np.empty((2, most_cells))
        self.alone = np.empty((most_axes, shapes.max(initial=1), self.n_classes))
        self.scratch = np.empty((4, most_cells * self.n_classes))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def load(self, crosstab: Size, width: float) -> cython.void:
        """Smooth a crosstab, and put the cursor on its first cell."""
        self.start = self.starts[crosstab]
        self.n_axes, self.n_cells = 0, 1
        for position in range(self.crosstabs.shape[1]):
            if self.crosstabs[crosstab, position] >= 0:
                self.axes[self.n_axes] = self.crosstabs[crosstab, position]
                self.cursor[self.n_axes] = 0
                self.n_cells *= self.sizes[self.axes[self.n_axes]]
                self.n_axes += 1
        self.strength = _CROSS_STRENGTH if self.n_axes > 1 else _COLUMN_STRENGTH

        joint = address(self.joint[0, 0])
        size: Size = self.n_cells * self.n_classes
        memcpy(joint, address(self.counts[self.start, 0]), 8 * size)
        inner: Size = size
        for position in range(self.n_axes):
            axis = self.axes[position]
            inner //= self.sizes[axis]
            self._smooth(joint, size, axis, inner, width)
            if self.n_axes > 1:
                alone = address(self.alone[position, 0, 0])
                own_size: Size = self.sizes[axis] * self.n_classes
                margin = address(self.margin_counts[self.margin_starts[axis], 0])
                memcpy(alone, margin, 8 * own_size)
                self._smooth(alone, own_size, axis, self.n_classes, width)
        self._fill_simple()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _smooth(
        self, cells: p_double, size: Size, axis: Size, inner: Size, width: float
    ) -> cython.void:
        """Smooth flat [outer, levels, inner] cells along the middle axis, in place in linear time.

        Bins at a distance d lend each other (1 + d / width) exp(-d / width) of their counts. `near`
        and `far` carry the two parts of that along the bins, upwards and then downwards.
        """
        n_levels: Size = self.sizes[axis]
        gaps = address(self.gaps[self.margin_starts[axis]])
        if width == 0 or n_levels < 3 or gaps[2] < 0:
            return
        given, decays = address(self.scratch[0, 0]), address(self.scratch[1, 0])
        near, far = address(self.scratch[2, 0]), address(self.scratch[3, 0])
        memcpy(given, cells, 8 * size)
        for each in range(2, n_levels):
            decays[each] = exp(-gaps[each] / width)
        downwards: Size
        for outer in range(size // (n_levels * inner)):
            for downwards in range(2):
                step: Size = -1 if downwards else 1
                level: Size = n_levels - 1 if downwards else 1
                for lane in range(inner):
                    near[lane] = far[lane] = 0
                for _ in range(n_levels - 2):
                    upper: Size = max(level, level + step)
                    distance, decay = gaps[upper] / width, decays[upper]
                    source = given + (outer * n_levels + level) * inner
                    target = cells + (outer * n_levels + level + step) * inner
                    for lane in range(inner):
                        near[lane] = (near[lane] + source[lane]) * decay
                        far[lane] = far[lane] * decay + distance * near[lane]
                        target[lane] += near[lane] + far[lane]
                    level += step

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _fill_simple(self) -> cython.void:
        """The class shares, times the factor of each axis if there are several."""
        n_classes = self.n_classes
        factors = address(self.scratch[0, 0])
        for label in range(n_classes):
            self.simple[0, label] = self.class_weight[label] / self.total_weight
        n_filled: Size = 1
        level: Size
        outer: Size
        for position in range(self.n_axes):
            n_levels: Size = self.sizes[self.axes[position]]
            for level in range(n_levels):
                for label in range(n_classes):
                    factor: float = 1.0
                    if self.n_axes > 1:
                        share = self.class_weight[label] / self.total_weight
                        factor = _factor(self.alone[position, level, label], share)
                    factors[level * n_classes + label] = factor
            # Backwards, so that no cell is overwritten before it has been multiplied out.
            for outer in range(n_filled - 1, -1, -1):
                for level in range(n_levels - 1, -1, -1):
                    for label in range(n_classes):
                        product = self.simple[outer, label] * factors[level * n_classes + label]
                        self.simple[outer * n_levels + level, label] = product
            n_filled *= n_levels

        for cell in range(self.n_cells):
            joint_total: float = 0.0
            simple_total: float = 0.0
            for label in range(n_classes):
                joint_total += self.joint[cell, label]
                simple_total += self.simple[cell, label]
            self.joint_totals[cell] = joint_total
            self.simple_totals[cell] = simple_total

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def next_cell(self) -> cython.void:
        position: Size
        for position in range(self.n_axes - 1, -1, -1):
            self.cursor[position] += 1
            if self.cursor[position] < self.sizes[self.axes[position]]:
                return
            self.cursor[position] = 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def go_to_row(self, levels: Int32s2, row: Size) -> cython.void:
        for position in range(self.n_axes):
            self.cursor[position] = levels[self.axes[position], row]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find_cells(self, levels: Int32s2, cells: cython.pointer[int32_t]) -> cython.void:
        memset(cells, 0, 4 * levels.shape[1])
        for position in range(self.n_axes):
            axis = self.axes[position]
            loops.add_axis(address(levels[axis, 0]), levels.shape[1], self.sizes[axis], cells)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def fill_odds(self, cell: Size, own: Size, weight: float, odds: p_double) -> cython.void:
        """p / q of each other class over that of the own one, from which the weight is taken."""
        left = self.without(cell, own, weight)
        total: float = max(self.joint_totals[cell] - weight, 0.0)
        scale, to_q = 1 / self.ratio(left.count, total, left.q), 1 / left.normaliser
        for other in range(self.n_classes - 1):
            rival: Size = other + (other >= own)
            q = self.simple[cell, rival] * to_q
            odds[other] = scale * self.ratio(self.joint[cell, rival], total, q)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def ratio(self, count: float, total: float, q: float) -> float:
        """p / q for a class with this count in a cell: its rows over those expected."""
        expected = total * q
        added = self.strength * q
        if count < expected:
            added = max(added, self.doubt)
        return (count + added) / (expected + added)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def without(self, cell: Size, label: Size, weight: float) -> _LeftOut:
        """The cursor's cell, with this weight of one class taken from every count."""
        share: float = max(self.class_weight[label] - weight, 1e-6) / self.total_weight
        simple: float = share
        if self.n_axes > 1:
            for position in range(self.n_axes):
                count = self.alone[position, self.cursor[position], label]
                simple *= _factor(count - weight, share)
        others: float = max(self.simple_totals[cell] - self.simple[cell, label], 0.0)
        left: float = max(self.joint[cell, label] - weight, 0.0)
        return _LeftOut(count=left, q=simple / (others + simple), normaliser=others + simple)
