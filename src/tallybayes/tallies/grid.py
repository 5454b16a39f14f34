"""Many crosstabs over any number of axes, whose cells lie end to end in one array."""

from typing import NamedTuple, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_PAIR_CELLS, check_tally_size
from tallybayes._types import Array, Floats, Integers, Names
from tallybayes.columns import Labels
from tallybayes.features import Levels, Values
from tallybayes.kernels.grid import count_cells, find_cells, move_counts

NO_AXIS = -1
_LEAST_WIDTH = 3  # so that the usual crosstabs have one width, and compare equal


def as_crosstabs(*axes: Array) -> Integers:
    """Stack each crosstab's first axis, its second, and so on, as [crosstabs, width]."""
    return widen(np.stack(axes, axis=1), max(len(axes), _LEAST_WIDTH))


def widen(crosstabs: Integers, width: int) -> Integers:
    """Pad each crosstab to this many axes."""
    padded = np.full((len(crosstabs), width), NO_AXIS, np.int64)
    padded[:, : crosstabs.shape[1]] = crosstabs
    return padded


def join_crosstabs(*parts: Integers) -> Integers:
    """One list of crosstabs, from lists of any widths."""
    width = max(part.shape[1] for part in parts)
    return np.concatenate([widen(part, width) for part in parts])


def with_singles(n_axes: int, crosstabs: Integers) -> Integers:
    """A crosstab of each axis alone, and then the given ones."""
    return join_crosstabs(as_crosstabs(np.arange(n_axes)), crosstabs)


def sizes_of(values: Values) -> Integers:
    """The number of levels of each axis, and then the one level of NO_AXIS."""
    return np.array([*(len(each) + 1 for each in values), 1], np.int64)


class Grid(NamedTuple):
    """The layout of crosstabs, each in C order. NO_AXIS pads their axes, and changes nothing."""

    sizes: Integers
    crosstabs: Integers  # [crosstabs, width]
    starts: Integers  # where each crosstab begins, and then where the last one ends

    @classmethod
    def of(cls, sizes: Integers, crosstabs: Integers) -> Self:
        starts = np.zeros(len(crosstabs) + 1, np.int64)
        np.cumsum(sizes[crosstabs].prod(axis=1), out=starts[1:])
        return cls(sizes, np.ascontiguousarray(crosstabs), starts)

    def part(self, chosen: slice | Array) -> Self:
        """Some of the crosstabs, where they lie."""
        starts = self.starts[: len(self.crosstabs)]
        return type(self)(self.sizes, self.crosstabs[chosen], starts[chosen])

    def span(self, crosstab: int) -> slice:
        return slice(self.starts[crosstab], self.starts[crosstab + 1])

    def check_size(self, n_classes: int, names: Names = ()) -> None:
        """Refuse counts that would pass the limit, before they are allocated."""
        cells = self.sizes[self.crosstabs].prod(axis=1, dtype=float).sum()
        if (self.crosstabs[:, 1:] != NO_AXIS).any():
            check_pair_cells(n_classes * cells, self.sizes, names)
        check_tally_size(n_classes, int(cells), "categories")

    def tallied(self, levels: Levels, labels: Labels) -> Floats:
        """The weight in each cell, as [cells, classes]."""
        counts = np.zeros((self.starts[-1], len(labels.classes)))
        count_cells(*self, np.ascontiguousarray(levels), labels.codes, labels.weights, counts)
        return counts

    def cells(self, levels: Levels) -> Integers:
        """Find each row's cell in each crosstab, as [rows, crosstabs]; -1 if a level is -1."""
        cells = np.empty((levels.shape[1], len(self.crosstabs)), np.int64)
        find_cells(self.sizes, self.crosstabs, np.ascontiguousarray(levels), cells)
        return cells

    def move(self, counts: Floats, moves: list[Integers], target: Self) -> Floats:
        """The counts in another grid. Axis a's level u goes to `moves[a][u]`, or at -1 nowhere."""
        moved = np.zeros((target.starts[-1], counts.shape[1]))
        move_starts = np.cumsum(self.sizes) - self.sizes
        joined = np.concatenate(moves)
        sizes, crosstabs, starts = self
        move_counts(
            sizes,
            crosstabs,
            starts,
            counts,
            joined,
            move_starts,
            target.sizes,
            target.starts,
            moved,
        )
        return moved


def check_pair_cells(cells: float, sizes: Integers, names: Names) -> None:
    if cells <= MAX_PAIR_CELLS:
        return
    widest = int(sizes.argmax())
    column = f"column {names[widest]!r}" if names else "one of them"
    raise TallybayesError(
        f"The crosstabs of pairs would take {8 * cells / 1e6:,.0f} MB, and the limit is "
        f"{8 * MAX_PAIR_CELLS / 1e6:,.0f} MB: there are {len(set(names)) or len(sizes) - 1:,} "
        f"columns, and {column} has {sizes[widest] - 1:,} values. Give IDs and other columns the "
        "family 'ignore', or use a model with fewer pairs: AutoBayes has few, and NaiveBayes none."
    )
