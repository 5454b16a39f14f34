"""Tables over any number of axes, whose cells lie end to end in one array.

Axis a has `sizes[a]` levels. Table t is over the axes `tables[t]`, of which the negative ones are
padding, and its cells follow `starts[t]` in C order. `levels` is [axes, rows].
"""

import cython
from cython import address
from cython.cimports.libc.stdint import int32_t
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
from cython.cimports.tallybayes.kernels.vectors import loops


def count_cells(
    sizes: Integers,
    tables: Integers2,
    starts: Integers,
    levels: Int32s2,
    classes: Integers,
    weights: Floats,
    counts: OutFloats2,
) -> None:
    """Add each row's weight to its cell of each table. `counts` is [cells, classes]."""
    cells = cython.declare(int32_t[1024])
    n_classes = counts.shape[1]
    first: Size
    with cython.nogil:
        for table in range(len(tables)):
            for first in range(0, len(classes), 1024):
                n_rows: Size = min(1024, len(classes) - first)
                _find(sizes, tables, table, levels, first, n_rows, cells)
                own = address(counts[starts[table], 0])
                for row in range(n_rows):
                    own[cells[row] * n_classes + classes[first + row]] += weights[first + row]


def find_cells(sizes: Integers, tables: Integers2, levels: Int32s2, found: OutIntegers2) -> None:
    """[rows, tables]: the cell within each table, or -1 where one of its levels is -1."""
    cells = cython.declare(int32_t[64])  # So few that the rows being written stay in the cache.
    first: Size
    with cython.nogil:
        for first in range(0, len(found), 64):
            n_rows: Size = min(64, len(found) - first)
            for table in range(len(tables)):
                _find(sizes, tables, table, levels, first, n_rows, cells)
                for row in range(n_rows):
                    found[first + row, table] = cells[row]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find(
    sizes: Integers,
    tables: Integers2,
    table: Size,
    levels: Int32s2,
    first: Size,
    n_rows: Size,
    cells: cython.pointer[int32_t],
) -> cython.void:
    memset(cells, 0, 4 * n_rows)
    for position in range(tables.shape[1]):
        axis = tables[table, position]
        if axis >= 0:
            loops.add_axis(address(levels[axis, first]), n_rows, sizes[axis], cells)


def move_counts(
    sizes: Integers,
    tables: Integers2,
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
        for table in range(len(tables)):
            for cell in range(starts[table + 1] - starts[table]):
                rest: Size = cell
                target: Size = new_starts[table]
                stride: Size = 1
                for position in range(tables.shape[1] - 1, -1, -1):
                    axis = tables[table, position]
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
                        moved[target, label] += counts[starts[table] + cell, label]
