"""Many tables over one, two or three axes, whose cells lie end to end in one array."""

from typing import NamedTuple, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._kernel import kernel
from tallybayes._limits import MAX_PAIR_CELLS
from tallybayes._types import Array, Floats, Integers, Names
from tallybayes.columns import Labels
from tallybayes.schema.axes import Levels, Values

NO_AXIS = -1


def as_tables(*axes: Array) -> Integers:
    """[tables, 3], from each table's first axis, and its second and third if it has them."""
    tables = np.full((len(axes[0]), 3), NO_AXIS)
    for position, each in enumerate(axes):
        tables[:, position] = each
    return tables


def with_singles(n_axes: int, tables: Integers) -> Integers:
    """A table of each axis alone, and then the given ones."""
    return np.concatenate([as_tables(np.arange(n_axes)), tables])


def sizes_of(values: Values) -> Integers:
    """The number of levels of each axis, and then the one level of NO_AXIS."""
    return np.array([*(len(each) + 1 for each in values), 1], np.int64)


class Grid(NamedTuple):
    """A table's cells are in C order. All have three axes, since NO_AXIS changes nothing."""

    sizes: Integers
    tables: Integers  # [tables, 3]
    starts: Integers  # where each table begins, and then where the last one ends

    @classmethod
    def of(cls, sizes: Integers, tables: Integers) -> Self:
        starts = np.zeros(len(tables) + 1, np.int64)
        np.cumsum(sizes[tables].prod(axis=1), out=starts[1:])
        return cls(sizes, tables, starts)

    def part(self, chosen: slice | Array) -> Self:
        """Some of the tables, where they lie."""
        return type(self)(self.sizes, self.tables[chosen], self.starts[: len(self.tables)][chosen])

    def span(self, table: int) -> slice:
        return slice(self.starts[table], self.starts[table + 1])

    def check_size(self, n_classes: int, names: Names = ()) -> None:
        """Refuse counts that would pass the limit, before they are allocated."""
        cells = n_classes * self.sizes[self.tables].prod(axis=1, dtype=float).sum()
        check_pair_cells(cells, self.sizes, names)

    def tallied(self, levels: Levels, labels: Labels) -> Floats:
        """The weight in each cell, as [cells, classes]."""
        counts = np.zeros((self.starts[-1], len(labels.classes)))
        _count(self, levels, labels.codes, np.require(labels.weights, None, ["C", "W"]), counts)
        return counts

    def cells(self, levels: Levels) -> Integers:
        """[rows, tables]: the cell within each table, or -1 where one of its levels is -1."""
        cells = np.empty((levels.shape[1], len(self.tables)), np.int64)
        _find_cells(self, levels, cells)
        return cells

    def move(self, counts: Floats, moves: list[Integers], target: Self) -> Floats:
        """The counts in another grid. Axis a's level u goes to `moves[a][u]`, or at -1 nowhere."""
        moved = np.zeros((target.starts[-1], counts.shape[1]))
        joined = np.concatenate([*moves, np.zeros(1, np.int64)])
        _move(self, counts, joined, np.cumsum(self.sizes) - self.sizes, target, moved)
        return moved


def check_pair_cells(cells: float, sizes: Integers, names: Names) -> None:
    if cells <= MAX_PAIR_CELLS:
        return
    widest = int(sizes.argmax())
    column = f"column {names[widest]!r}" if names else "one of them"
    raise TallybayesError(
        f"The pair tables would take {8 * cells / 1e6:,.0f} MB, and the limit is "
        f"{8 * MAX_PAIR_CELLS / 1e6:,.0f} MB: there are {len(set(names)) or len(sizes) - 1:,} "
        f"columns, and {column} has {sizes[widest] - 1:,} values. Give IDs and other columns the "
        "family 'ignore', or use a model with fewer pairs: AutoBayes has few, and NaiveBayes none."
    )


@kernel
def _count(grid: Grid, levels: Levels, classes: Integers, weights: Floats, counts: Floats) -> None:
    sizes, tables, starts = grid
    for table in range(len(tables)):
        a, b, c = tables[table, 0], tables[table, 1], tables[table, 2]
        first, second, third = levels[a], levels[b], levels[c]
        start, middle, last = starts[table], sizes[b], sizes[c]
        for row in range(len(classes)):
            cell = start + (first[row] * middle + second[row]) * last + third[row]
            counts[np.uint64(cell), np.uint64(classes[row])] += weights[row]


@kernel
def _find_cells(grid: Grid, levels: Levels, cells: Integers) -> None:
    sizes, tables, _ = grid
    for begin in range(0, len(cells), 64):  # so that the rows being written stay in the cache
        for table in range(len(tables)):
            a, b, c = tables[table, 0], tables[table, 1], tables[table, 2]
            for row in range(begin, min(begin + 64, len(cells))):
                u, v, w = levels[a, row], levels[b, row], levels[c, row]
                cells[row, table] = -1 if (u | v | w) < 0 else (u * sizes[b] + v) * sizes[c] + w


@kernel
def _move(
    grid: Grid, counts: Floats, moves: Integers, firsts: Integers, target: Grid, moved: Floats
) -> None:
    sizes, tables, starts = grid
    for table in range(len(tables)):
        a, b, c = tables[table, 0], tables[table, 1], tables[table, 2]
        for cell in range(starts[table + 1] - starts[table]):
            u = moves[firsts[a] + cell // (sizes[b] * sizes[c])]
            v = moves[firsts[b] + cell // sizes[c] % sizes[b]]
            w = moves[firsts[c] + cell % sizes[c]]
            if (u | v | w) >= 0:
                new = target.starts[table] + (u * target.sizes[b] + v) * target.sizes[c] + w
                for label in range(counts.shape[1]):
                    moved[new, label] += counts[starts[table] + cell, label]
