"""Crosstabs over any number of axes, whose cells lie end to end in one array.

Axis a has `sizes[a]` levels. Crosstab t is over the axes `crosstabs[t]`, padded with negative
ones, and its cells follow `starts[t]` in C order. `levels` is [axes, rows].
"""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.libc.stdint import int32_t, int64_t
from cython.cimports.libc.string import memset
from cython.cimports.tallybayes.kernels.arrays import (
    Floats,
    Floats2,
    Int32s,
    Int32s2,
    Integers,
    Integers2,
    OutFloats2,
    OutIntegers2,
    Size,
)
from cython.cimports.tallybayes.kernels.lanes import ClassArray
from cython.cimports.tallybayes.kernels.vectors import cells_of, loops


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
    n_rows, n_classes = len(classes), counts.shape[1]
    labels: Int32s = np.array(classes, np.int32)
    cells = cython.declare(int32_t[512])
    # Rows often share a cell, and each sum then waits for the last. So whole rows are counted in
    # four copies of a small crosstab, in which they take turns. Each begins with the cell -1.
    copies = cython.declare(int32_t[4 * 2048])
    are_equal: cython.bint = n_rows < 2**31
    first: Size
    with cython.nogil:
        for row in range(n_rows):
            are_equal &= weights[row] == weights[0]
        for crosstab in range(len(crosstabs)):
            own = address(counts[starts[crosstab], 0])
            size: Size = 1 + (starts[crosstab + 1] - starts[crosstab]) * n_classes
            in_copies: cython.bint = are_equal and size <= min(2048, n_rows // 4)
            memset(copies, 0, 4 * 4 * size * in_copies)
            for first in range(0, n_rows, 512):
                n_found: Size = min(512, n_rows - first)
                _find(sizes, crosstabs, crosstab, levels, first, n_found, cells)
                loops.add_axis(address(labels[first]), n_found, n_classes, cells)
                if in_copies:
                    _count_in_turns(cells, n_found, copies + 1, size)
                    continue
                for row in range(n_found):
                    if cells[row] >= 0:
                        own[cells[row]] += weights[first + row]
            for cell in range(1, size if in_copies else 0):
                count = copies[cell] + copies[size + cell]
                count += copies[2 * size + cell] + copies[3 * size + cell]
                own[cell - 1] += count * weights[0]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count_in_turns(
    cells: cython.pointer[int32_t], n_rows: Size, copies: cython.pointer[int32_t], size: Size
) -> cython.void:
    for four in range(n_rows // 4):
        for turn in range(4):
            copies[turn * size + cells[4 * four + turn]] += 1
    for row in range(n_rows // 4 * 4, n_rows):
        copies[cells[row]] += 1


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

    def add(self, levels: Int32s2, scores: Any) -> None:
        """A crosstab in which one of the row's levels is -1 adds nothing."""
        cells = cython.declare(int32_t[64])
        n_crosstabs, n_classes = len(self.crosstabs), cython.cast(Size, self.evidence.shape[1])
        if n_crosstabs == 0:
            return
        all_scores = cells_of(scores)
        if n_classes == 2:
            self._add_pairs(levels, all_scores)
            return
        size = 8 * n_crosstabs * min(64, levels.shape[1])
        by_row = cython.cast(cython.pointer[int64_t], PyMem_Malloc(size))
        if by_row == cython.NULL:
            raise MemoryError
        starts, evidence = address(self.starts[0]), self.evidence.cells
        first: Size
        with cython.nogil:
            for first in range(0, levels.shape[1], 64):
                n_rows: Size = min(64, levels.shape[1] - first)
                for crosstab in range(n_crosstabs):
                    _find(self.sizes, self.crosstabs, crosstab, levels, first, n_rows, cells)
                    for row in range(n_rows):
                        by_row[row * n_crosstabs + crosstab] = cells[row]
                own = all_scores + first * n_classes
                loops.add_looked_up(by_row, n_rows, n_crosstabs, starts, evidence, n_classes, own)
        PyMem_Free(by_row)

    @cython.cfunc
    def _add_pairs(self, levels: Int32s2, scores: cython.p_double) -> None:
        """With two classes, four crosstabs at a time are quicker than gathering a row's cells."""
        cells = cython.declare(int32_t[4 * 512])
        evidence = cython.declare(cython.p_double[4])
        first: Size
        four: Size
        with cython.nogil:
            for first in range(0, levels.shape[1], 512):
                n_rows: Size = min(512, levels.shape[1] - first)
                for four in range(0, len(self.crosstabs), 4):
                    for lane in range(4):
                        own, at = cells + 512 * lane, four + lane
                        if at < len(self.crosstabs):
                            _find(self.sizes, self.crosstabs, at, levels, first, n_rows, own)
                            evidence[lane] = self.evidence.cells + 2 * self.starts[at]
                        else:
                            memset(own, -1, 4 * n_rows)
                    for row in range(n_rows):
                        pair = scores + 2 * (first + row)
                        left, right = pair[0], pair[1]
                        for lane in range(4):
                            cell: Size = cells[512 * lane + row]
                            if cell >= 0:
                                left += evidence[lane][2 * cell]
                                right += evidence[lane][2 * cell + 1]
                        pair[0], pair[1] = left, right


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
    for position in range(crosstabs.shape[1]):
        axis = crosstabs[crosstab, position]
        if position == 0:
            own = address(levels[axis if axis >= 0 else len(levels) - 1, first])
            for row in range(n_rows):
                cells[row] = own[row]
        elif axis >= 0 and n_rows == 1:  # A vector loop takes longer to start than this.
            level = levels[axis, first]
            cells[0] = -1 if (cells[0] | level) < 0 else cells[0] * sizes[axis] + level
        elif axis >= 0:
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
