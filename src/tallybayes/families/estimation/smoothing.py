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
from tallybayes.schema.axes import Levels
from tallybayes.tallies.grid import NO_AXIS, Grid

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
    simple: Floats  # in proportion to q, likewise
    totals: Floats  # [cells, 2]: the sums of those two over the classes
    alone: Floats  # [3, levels, classes]: M of each axis alone, if there are several
    class_weight: Floats
    total_weight: float
    n_axes: int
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
    total, simple, totals = (
        margins.class_weight.sum(),
        np.empty_like(joint),
        np.empty((a * b * c, 2)),
    )
    factors = np.ones_like(alone)
    for label in range(n_classes):
        share = margins.class_weight[label] / total
        for position in range(n_axes if n_axes > 1 else 0):
            for level in range(grid.sizes[axes[position]]):
                factors[position, level, label] = _factor(alone[position, level, label], share)
        for level in range(a):
            factors[0, level, label] *= share
    _multiply_out(factors, a, b, c, joint, simple, totals)
    strength = CROSS_STRENGTH if n_axes > 1 else COLUMN_STRENGTH
    return _Smoothed(joint, simple, totals, alone, margins.class_weight, total, n_axes, strength)


@kernel
def _factor(count: float, share: float) -> float:
    """In proportion to p(c | level) / p(c)."""
    return count / share + COLUMN_STRENGTH


@kernel
def _multiply_out(
    factors: Floats, a: int, b: int, c: int, counts: Floats, simple: Floats, totals: Floats
) -> None:
    cell = 0
    for u in range(a):
        for v in range(b):
            for w in range(c):
                of_counts, of_simple = 0.0, 0.0
                for label in range(counts.shape[1]):
                    q = factors[0, u, label] * factors[1, v, label] * factors[2, w, label]
                    simple[cell, label] = q
                    of_counts, of_simple = of_counts + counts[cell, label], of_simple + q
                totals[cell, 0], totals[cell, 1] = of_counts, of_simple
                cell += 1


@kernel
def _without(
    table: _Smoothed, cell: int, u: int, v: int, w: int, own: int, out: float
) -> tuple[float, float, float]:
    """With the weight `out` of class `own` taken from every count: that class's M and q, and the
    sum that now normalises `simple`."""
    q = share = max(table.class_weight[own] - out, 1e-6) / table.total_weight
    if table.n_axes > 1:
        q *= _factor(table.alone[0, u, own] - out, share)
        q *= _factor(table.alone[1, v, own] - out, share)
    if table.n_axes > 2:
        q *= _factor(table.alone[2, w, own] - out, share)
    total = max(table.totals[cell, 1] - table.simple[cell, own], 0.0) + q
    return max(table.counts[cell, own] - out, 0.0), q / total, total


@kernel
def fill_ratios(margins: Margins, grid: Grid, counts: Floats, widths: Floats, out: Floats) -> None:
    """p / q for each cell of each table, into `out`, which is laid out like `counts`."""
    for table in range(len(widths)):
        smoothed = _smoothed(margins, grid, counts, table, widths[table])
        joint, simple, totals, _, _, _, _, strength = smoothed
        for cell in range(len(joint)):
            for label in range(counts.shape[1]):
                ratio = joint[cell, label] * totals[cell, 1] / simple[cell, label] + strength
                out[grid.starts[table] + cell, label] = ratio / (totals[cell, 0] + strength)


@kernel
def fill_fits(margins: Margins, grid: Grid, counts: Floats, widths: Floats, fits: Floats) -> None:
    """[tables, 2]: the sums over the rows, each left out, of log(p / q) and log p for its class."""
    for table in range(len(widths)):
        smoothed = _smoothed(margins, grid, counts, table, widths[table])
        axes, strength = grid.tables[table], smoothed.strength
        likelihood, simple = 0.0, 0.0
        for u in range(grid.sizes[axes[0]]):
            for v in range(grid.sizes[axes[1]]):
                for w in range(grid.sizes[axes[2]]):
                    cell = (u * grid.sizes[axes[1]] + v) * grid.sizes[axes[2]] + w
                    for own in range(counts.shape[1]):
                        count = counts[grid.starts[table] + cell, own]
                        if count > 0:
                            out = min(count, 1.0)
                            left, q, _ = _without(smoothed, cell, u, v, w, own, out)
                            p = (left + strength * q) / (smoothed.totals[cell, 0] - out + strength)
                            likelihood += count * np.log(p)
                            simple += count * np.log(q)
        fits[table, 0], fits[table, 1] = likelihood - simple, likelihood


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
    for table in range(len(widths)):
        smoothed = _smoothed(margins, grid, counts, table, widths[table])
        joint, simple, strength = smoothed.counts, smoothed.simple, smoothed.strength
        a, b, c = grid.tables[table, 0], grid.tables[table, 1], grid.tables[table, 2]
        met = np.full(joint.shape, len(classes), np.uint32)  # a row of each cell and class
        for row in range(len(classes)):
            u, v, w, own = levels[a, row], levels[b, row], levels[c, row], classes[row]
            cell = (u * grid.sizes[b] + v) * grid.sizes[c] + w
            twin = met[np.uint64(cell), np.uint64(own)]
            if twin < row and left_out[twin] == left_out[row]:
                for other in range(counts.shape[1] - 1):
                    odds[table, other, row] = odds[table, other, twin]
                continue
            met[cell, own] = row
            left, q, total = _without(smoothed, cell, u, v, w, own, left_out[row])
            scale = q / (left + strength * q)
            for other in range(counts.shape[1] - 1):
                at = np.uint64(cell), np.uint64(other + (other >= own))
                odds[table, other, row] = (joint[at] * total / simple[at] + strength) * scale
