"""Crosstabs over any number of axes, whose cells lie end to end in one array.

Axis a has `sizes[a]` levels. Crosstab t is over the axes `crosstabs[t]`, padded with negative
ones, and its cells follow `starts[t]` in C order. `levels` is [axes, rows].
"""

from typing import Any

import cython
from cython import address
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memset
from cython.cimports.tallybayes.kernels.arrays import (
    Floats,
    Floats2,
    Int32s2,
    Integers,
    Integers2,
    OutFloats2,
    OutIntegers2,
    Size,
)
from cython.cimports.tallybayes.kernels.lanes import ClassArray
from cython.cimports.tallybayes.kernels.vectors import loops


def count_cells(
    sizes: Integers,
    crosstabs: Integers2,
    starts: Integers,
    levels: Int32s2,
    classes: Integers,
    weights: Floats,
    counts: OutFloats2,
) -> None:
    """Add each row's weight to its cell of each crosstab, if any. `counts` is [cells, classes]."""
    cells = cython.declare(int32_t[2048])  # 512 rows of four crosstabs
    own = cython.declare(cython.p_double[4])
    n_classes = counts.shape[1]
    first: Size
    crosstab: Size
    with cython.nogil:
        # Rows often share a cell, and each sum then waits for the last. Four wait together.
        for crosstab in range(0, len(crosstabs), 4):
            n_crosstabs: Size = min(4, len(crosstabs) - crosstab)
            for first in range(0, len(classes), 512):
                n_rows: Size = min(512, len(classes) - first)
                for lane in range(n_crosstabs):
                    _find(
                        sizes, crosstabs, crosstab + lane, levels, first, n_rows, cells + 512 * lane
                    )
                    own[lane] = address(counts[starts[crosstab + lane], 0])
                for row in range(n_rows):
                    label, weight = classes[first + row], weights[first + row]
                    for lane in range(4):
                        if lane < n_crosstabs and cells[512 * lane + row] >= 0:
                            own[lane][cells[512 * lane + row] * n_classes + label] += weight


def find_cells(sizes: Integers, crosstabs: Integers2, levels: Int32s2, found: OutIntegers2) -> None:
    """Write each row's cell in each crosstab into `found`, or -1 if a level is -1."""
    cells = cython.declare(int32_t[64])  # So few that the rows being written stay in the cache.
    first: Size
    with cython.nogil:
        for first in range(0, len(found), 64):
            n_rows: Size = min(64, len(found) - first)
            for crosstab in range(len(crosstabs)):
                _find(sizes, crosstabs, crosstab, levels, first, n_rows, cells)
                for row in range(n_rows):
                    found[first + row, crosstab] = cells[row]


@cython.final
@cython.cclass
class EvidenceAdder:
    """Adds to a row's scores the evidence in its cell of each crosstab of a grid."""

    sizes: Integers
    crosstabs: Integers2
    starts: Integers
    evidence: ClassArray  # [cells, classes]

    def __init__(self, grid: Any, evidence: ClassArray) -> None:
        self.sizes, self.crosstabs, self.starts = grid
        self.evidence = evidence

    def add(self, levels: Int32s2, scores: OutFloats2) -> None:
        """A crosstab in which one of the row's levels is -1 adds nothing."""
        cells = cython.declare(int32_t[64])
        n_crosstabs, n_classes = len(self.crosstabs), scores.shape[1]
        if n_crosstabs == 0:
            return
        if n_classes == 2:
            self._add_pairs(levels, scores)
            return
        size = 8 * n_crosstabs * min(64, len(scores))
        by_row = cython.cast(cython.pointer[int64_t], PyMem_Malloc(size))
        if by_row == cython.NULL:
            raise MemoryError
        starts, evidence = address(self.starts[0]), self.evidence.cells
        first: Size
        with cython.nogil:
            for first in range(0, len(scores), 64):
                n_rows: Size = min(64, len(scores) - first)
                for crosstab in range(n_crosstabs):
                    _find(self.sizes, self.crosstabs, crosstab, levels, first, n_rows, cells)
                    for row in range(n_rows):
                        by_row[row * n_crosstabs + crosstab] = cells[row]
                own = address(scores[first, 0])
                loops.add_looked_up(by_row, n_rows, n_crosstabs, starts, evidence, n_classes, own)
        PyMem_Free(by_row)

    @cython.cfunc
    def _add_pairs(self, levels: Int32s2, scores: OutFloats2) -> None:
        """With two classes, one crosstab at a time is quicker than gathering a row's cells."""
        cells = cython.declare(int32_t[512])
        first: Size
        with cython.nogil:
            for first in range(0, len(scores), 512):
                n_rows: Size = min(512, len(scores) - first)
                own = address(scores[first, 0])
                for crosstab in range(len(self.crosstabs)):
                    _find(self.sizes, self.crosstabs, crosstab, levels, first, n_rows, cells)
                    evidence = self.evidence.cells + 2 * self.starts[crosstab]
                    for row in range(n_rows):
                        if cells[row] >= 0:
                            pair = evidence + 2 * cython.cast(Size, cells[row])
                            left, right = own[2 * row] + pair[0], own[2 * row + 1] + pair[1]
                            own[2 * row], own[2 * row + 1] = left, right


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find(
    sizes: Integers,
    crosstabs: Integers2,
    crosstab: Size,
    levels: Int32s2,
    first: Size,
    n_rows: Size,
    cells: cython.pointer[int32_t],
) -> cython.void:
    memset(cells, 0, 4 * n_rows)
    for position in range(crosstabs.shape[1]):
        axis = crosstabs[crosstab, position]
        if axis >= 0:
            loops.add_axis(address(levels[axis, first]), n_rows, sizes[axis], cells)


def move_counts(
    sizes: Integers,
    crosstabs: Integers2,
    starts: Integers,
    counts: Floats2,
    moves: Integers,
    move_starts: Integers,
    new_sizes: Integers,
    new_starts: Integers,
    moved: OutFloats2,
) -> None:
    """Axis a's level u goes to level `moves[move_starts[a] + u]`, or at -1 nowhere."""
    position: Size
    with cython.nogil:
        for crosstab in range(len(crosstabs)):
            for cell in range(starts[crosstab + 1] - starts[crosstab]):
                rest: Size = cell
                target: Size = new_starts[crosstab]
                stride: Size = 1
                for position in range(crosstabs.shape[1] - 1, -1, -1):
                    axis = crosstabs[crosstab, position]
                    if axis < 0:
                        continue
                    level = moves[move_starts[axis] + rest % sizes[axis]]
                    if level < 0:
                        break
                    rest //= sizes[axis]
                    target += level * stride
                    stride *= new_sizes[axis]
                else:
                    for label in range(counts.shape[1]):
                        moved[target, label] += counts[starts[crosstab] + cell, label]
