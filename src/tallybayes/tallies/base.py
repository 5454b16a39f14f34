"""What a tally is: statistics for each class that add and subtract."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._record import Record
from tallybayes._types import Array, Floats, Integers


@dataclass(frozen=True, eq=False)
class Tally(Record, ABC):
    """Raw float64 statistics of some columns, by class. It is never changed once made.

    Both sides of `+` and `-` have the same classes and columns, in the same order.
    """

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self) -> Self:
        """Raises `NeverLearnt` if a count would go below zero."""

    @abstractmethod
    def select_classes(self, chosen: Integers) -> Self:
        """The classes at these positions. At -1 stands a class that has learnt nothing."""

    def select_columns(self, chosen: Integers) -> Self:
        """The columns at these positions. At -1 stands a column that was wholly missing."""
        raise TallybayesError("The columns are in another order. Train with one order throughout.")

    @abstractmethod
    def check(self, n_classes: int, n_columns: int) -> None:
        """Reject a tally from a damaged file, with `require`."""


class NeverLearnt(TallybayesError):
    def __init__(self) -> None:
        super().__init__(
            "These rows were not all learnt: forgetting them would take a count below zero. "
            "Pass the very rows, labels and weights that the model learnt. It is unchanged."
        )


def subtract_counts(counts: Floats, removed: Floats) -> Floats:
    """The difference, with what rounding leaves of an emptied count set to zero."""
    left = counts - removed
    dust = 1e-14 * counts.max(initial=0)
    if (left < -1e-6 * removed - dust).any():
        raise NeverLearnt
    left[(left <= 1e-10 * counts + dust) & (removed > 0)] = 0
    return left


def select(array: Array, chosen: Integers, axis: int = 0) -> Array:
    """The slices at these positions, with zeros at -1."""
    shape = (*array.shape[:axis], len(chosen), *array.shape[axis + 1 :])
    selected = np.zeros(shape, array.dtype)
    found = chosen >= 0
    selected.swapaxes(0, axis)[found] = array.swapaxes(0, axis)[chosen[found]]
    return selected
