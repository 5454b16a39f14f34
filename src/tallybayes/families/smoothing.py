"""The evidence in a table of counts, smoothed along its axes and shrunk toward a simpler estimate.

With M a table's smoothed counts and q the simpler estimate,

    p(c | cell) = (M(cell, c) + m q(c)) / (M(cell) + m),    evidence = log(p / q).

For one column, q is the class shares. For several, it is what naive Bayes makes of them. So a table
says only what the simpler estimate does not, and an empty one says nothing.

Bins at a distance d in rank lend each other (1 + d / h) exp(-d / h) of their counts, for a width h.
A bin's own rows count in full, so a row is left out by taking its weight from the sums.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tallybayes._kernel import kernel
from tallybayes._types import Array, Floats, Integers
from tallybayes.families.axes import Levels
from tallybayes.families.grid import NO_AXIS, Grid

Singles = NDArray[np.float32]

COLUMN_STRENGTH = 2.0  # m, for one column
CROSS_STRENGTH = 10.0  # and for several


class Margins(NamedTuple):
    """Each axis's own counts, end to end."""

    counts: Floats  # [levels, classes]
    starts: Integers
    gaps: Floats  # from the bin before, as a share of the rows; -1 if there is none
    class_weight: Floats  # all above 0

    @classmethod
    def of(cls, grid: Grid, counts: Floats, is_numeric: Array) -> Self:
        """From a grid whose first tables are those of each axis alone."""
        starts = grid.starts[: len(is_numeric) + 1]
        counts = counts[: starts[-1]]
        weights = counts.sum(axis=1)
        weights[starts[:-1]] = 0
        totals = np.repeat(np.add.reduceat(weights, starts[:-1]), np.diff(starts))
        gaps = (weights + np.roll(weights, 1)) / np.where(totals > 0, 2 * totals, 1)
        position = np.arange(len(gaps)) - np.repeat(starts[:-1], np.diff(starts))
        gaps[(position < 2) | ~np.repeat(is_numeric, np.diff(starts))] = -1
        class_weight = counts[: starts[1]].sum(axis=0)
        return cls(counts, starts, gaps, class_weight)


class _Smoothed(NamedTuple):
    """One table at one width."""

    counts: Floats  # M, as [cells, classes]
    alone: Floats  # [3, levels, classes]: the same for each axis alone, if there are several
    n_axes: int
    class_weight: Floats
    total_weight: float
    strength: float


@kernel
def _smooth(cells: Floats, inner: int, gaps: Floats, width: float) -> None:
    """In place, along the middle axis of flat [outer, len(gaps), inner] cells, in linear time."""
    size = len(gaps)
    if width == 0 or size < 3 or gaps[2] < 0:
        return
    given, near, far, decays = cells.copy(), np.empty(inner), np.empty(inner), np.empty(size)
    for level in range(2, size):
        decays[level] = np.exp(-gaps[level] / width)
    for start in range(0, len(cells), size * inner):
        for step in (1, -1):
            for at in range(inner):
                near[at] = far[at] = 0
            for passed in range(size - 2):
                level = 1 + passed if step > 0 else size - 1 - passed
                between = max(level, level + step)
                distance, decay = gaps[between] / width, decays[between]
                source = np.uint64(start + level * inner)
                target = np.uint64(start + (level + step) * inner)
                for lane in range(np.uint64(inner)):
                    near[lane] = (near[lane] + given[source + lane]) * decay
                    far[lane] = far[lane] * decay + distance * near[lane]
                    cells[target + lane] += near[lane] + far[lane]


@kernel
def _smoothed(margins: Margins, grid: Grid, counts: Floats, table: int, width: float) -> _Smoothed:
    axes, n_classes = grid.tables[table], counts.shape[1]
    a, b, c = grid.sizes[axes[0]], grid.sizes[axes[1]], grid.sizes[axes[2]]
    joint = counts[grid.starts[table] : grid.starts[table] + a * b * c].copy()
    n_axes, inner = 1 + (axes[1] != NO_AXIS) + (axes[2] != NO_AXIS), joint.size
    alone = np.empty((3, max(a, b, c), n_classes))
    for position in range(n_axes):
        first, stop = margins.starts[axes[position]], margins.starts[axes[position] + 1]
        inner //= stop - first
        _smooth(joint.ravel(), inner, margins.gaps[first:stop], width)
        if n_axes > 1:
            own = alone[position, : stop - first].ravel()
            for at in range(len(own)):
                own[at] = margins.counts[first + at // n_classes, at % n_classes]
            _smooth(own, n_classes, margins.gaps[first:stop], width)
    strength = CROSS_STRENGTH if n_axes > 1 else COLUMN_STRENGTH
    total = margins.class_weight.sum()
    return _Smoothed(joint, alone, n_axes, margins.class_weight, total, strength)


@kernel
def _ratios(
    table: _Smoothed, cell: int, u: int, v: int, w: int, own: int, left_out: float, ratios: Floats
) -> float:
    """Fill in p / q, with some weight of the class `own` left out of every count; give its q."""
    counts, alone, n_axes, class_weight, total_weight, strength = table
    total, simple, of_own = strength - left_out, 0.0, 0.0
    for label in range(len(ratios)):
        out = left_out if label == own else 0.0
        q = share = max(class_weight[label] - out, 1e-6) / max(total_weight - left_out, 1e-6)
        if n_axes > 1:
            q *= (alone[0, u, label] - out) / share + COLUMN_STRENGTH
            q *= (alone[1, v, label] - out) / share + COLUMN_STRENGTH
        if n_axes > 2:
            q *= (alone[2, w, label] - out) / share + COLUMN_STRENGTH
        ratios[label] = max(counts[cell, label] - out, 0.0) / q
        total, simple = total + counts[cell, label], simple + q
        of_own = q if label == own else of_own
    for label in range(len(ratios)):
        ratios[label] = (ratios[label] * simple + strength) / total
    return of_own / simple


@kernel
def fill_ratios(margins: Margins, grid: Grid, counts: Floats, widths: Floats, out: Floats) -> None:
    """p / q for each cell of each table, into `out`, which is laid out like `counts`."""
    for table in range(len(widths)):
        smoothed = _smoothed(margins, grid, counts, table, widths[table])
        middle, last = grid.sizes[grid.tables[table, 1]], grid.sizes[grid.tables[table, 2]]
        for cell in range(len(smoothed.counts)):
            u, v, w = cell // (middle * last), cell // last % middle, cell % last
            _ratios(smoothed, cell, u, v, w, cell * 0, 0.0, out[grid.starts[table] + cell])


@kernel
def fill_fits(margins: Margins, grid: Grid, counts: Floats, widths: Floats, fits: Floats) -> None:
    """[tables, 2]: the sums over the rows, each left out, of log(p / q) and log p for its class."""
    ratios = np.empty(counts.shape[1])
    for table in range(len(widths)):
        smoothed = _smoothed(margins, grid, counts, table, widths[table])
        axes, cell, gain, simple = grid.tables[table], np.int64(0), 0.0, 0.0
        for u in range(grid.sizes[axes[0]]):
            for v in range(grid.sizes[axes[1]]):
                for w in range(grid.sizes[axes[2]]):
                    for own in range(len(ratios)):
                        count = counts[grid.starts[table] + cell, own]
                        if count > 0:
                            q = _ratios(smoothed, cell, u, v, w, own, min(count, 1.0), ratios)
                            gain += count * np.log(ratios[own])
                            simple += count * np.log(q)
                    cell += 1
        fits[table, 0], fits[table, 1] = gain, gain + simple


@kernel
def fill_left_out(
    margins: Margins,
    grid: Grid,
    counts: Floats,
    widths: Floats,
    levels: Levels,
    classes: Integers,
    left_out: Floats,
    odds: Singles,
) -> None:
    """[tables, other classes, rows]: p / q of each other class, over that of the row's own."""
    n_classes = counts.shape[1]
    ratios = np.empty(n_classes)
    for table in range(len(widths)):
        smoothed = _smoothed(margins, grid, counts, table, widths[table])
        a, b, c = grid.tables[table, 0], grid.tables[table, 1], grid.tables[table, 2]
        met = np.zeros(smoothed.counts.size, np.int64)  # 1 + a row with this cell and class
        for row in range(len(classes)):
            u, v, w = np.int64(levels[a, row]), np.int64(levels[b, row]), np.int64(levels[c, row])
            cell, own = (u * grid.sizes[b] + v) * grid.sizes[c] + w, classes[row]
            twin = met[np.uint64(cell * n_classes + own)] - 1
            if twin >= 0 and left_out[np.uint64(twin)] == left_out[row]:
                for other in range(n_classes - 1):
                    odds[table, other, row] = odds[table, other, np.uint64(twin)]
                continue
            met[cell * n_classes + own] = row + 1
            _ratios(smoothed, cell, u, v, w, own, left_out[row], ratios)
            for other in range(n_classes - 1):
                odds[table, other, row] = ratios[other + (other >= own)] / ratios[own]
