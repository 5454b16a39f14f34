"""What a tally is: statistics for each class that add and subtract."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import check_memory
from tallybayes._record import Record
from tallybayes._types import Array, Floats, Integers, Name, Names, Value

TOLERANCE = 1e-6  # What forgetting leaves is right to this share, or forgetting is refused.

_WORKING_COPIES = 3  # A step makes its result, and about two temporaries of that size.
# Summing a million weights in turn can be off by a million epsilons. So what a subtraction leaves
# is dust up to that share of the count, but never beyond a small part of one row.
DUST_SHARE, _MOST_DUST = 1e-10, 1e-4
NOISE_MARGIN = 1e4  # Rounding is only estimated, so a real fault has to pass it by this factor.
_WHOLE_BELOW = 2.0**46  # A smaller sum that looks whole is whole, and so exact.

Respell = Callable[[Name, Sequence[Value]], Sequence[Value]]
"""Given a column and its categories, the same categories in other spellings."""


@dataclass(frozen=True, eq=False)
class Tally(Record, ABC):
    """Raw float64 statistics of some columns, by class. It is never changed once made.

    Both sides of `+` and `-` have the same classes and columns, in the same order.
    """

    def check_memory(self, step: str, *others: "Tally") -> None:
        """Refuse to add, subtract or estimate tallies unless there is room to work on them."""
        sizes = [sum([array.nbytes for array in each.arrays()]) for each in (self, *others)]
        check_memory(_WORKING_COPIES * max(sizes), step)

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self) -> Self:
        """Subtract a tally, or raise `NeverLearnt` for a count below zero, or `PrecisionLost`."""

    @abstractmethod
    def select_classes(self, chosen: Integers) -> Self:
        """The classes at these positions. At -1 stands a class that has learnt nothing."""

    def select_columns(self, chosen: Integers) -> Self:
        """The columns at these positions. At -1 stands a column that was wholly missing."""
        raise TallybayesError("The columns are in another order. Train with one order throughout.")

    def respell(self, columns: Names, respell: Respell) -> Self:
        """The tally with its categories respelt. Those that become equal are added up."""
        return self

    @abstractmethod
    def check(self, n_classes: int, n_columns: int) -> None:
        """Reject a tally from a damaged file, with `require`."""


class NeverLearnt(TallybayesError):
    def __init__(self) -> None:
        super().__init__(
            "These rows were not all learnt: forgetting them would take a count below zero. "
            "Pass the very rows, labels and weights that the model learnt. It is unchanged."
        )


class PrecisionLost(TallybayesError):
    """A subtraction that would leave only rounding. `position` is the column's, if it has one."""

    def __init__(self, position: int | None = None, cause: str = "their weights") -> None:
        self.position = position
        super().__init__(
            f"These rows cannot be forgotten: {cause} are so much larger than the others that "
            "those were lost in rounding. Train again without the rows. The model is unchanged."
        )

    def name_column(self, columns: Names) -> "PrecisionLost":
        """Return the error with its column's name in place of its position."""
        if self.position is None:
            return self
        return PrecisionLost(cause=f"their values in column {columns[self.position]!r}")


def subtract_counts(counts: Floats, removed: Floats) -> Floats:
    """The `difference` of weights, unless rounding has taken its digits."""
    left = difference(counts, removed)
    if is_lost(left, rounding_of(counts, removed)).any():
        raise PrecisionLost
    return left


def check_light_rows(counts: Floats, left: Floats, least_weight: float) -> None:
    """Refuse a subtraction that may leave mainly rows so light that they pass for rounding."""
    dust = np.minimum(DUST_SHARE * counts, _MOST_DUST)
    if ((least_weight <= dust) & (left * TOLERANCE <= dust) & (left < counts)).any():
        raise PrecisionLost


def difference(counts: Floats, removed: Floats) -> Floats:
    """Subtract counts, setting to zero what rounding leaves of an emptied one."""
    left = counts - removed
    dust = 1e-14 * counts.max(initial=0)  # some 50 epsilons of the largest count
    if (left < -TOLERANCE * removed - dust).any():
        raise NeverLearnt
    left[(left <= np.minimum(DUST_SHARE * counts + dust, _MOST_DUST)) & (removed > 0)] = 0
    return left


def rounding_of(counts: Floats, removed: Floats) -> Floats:
    """About how far the difference may be from that of the true sums."""
    is_exact = (counts < _WHOLE_BELOW) & (counts == np.rint(counts)) & (removed == np.rint(removed))
    return np.where(is_exact | (removed == 0), 0, 4 * np.finfo(np.float64).eps * counts)


def is_lost(counts: Floats, rounding: Floats) -> Array:
    """Mark counts lost to rounding. A small one need only be right beside 1 or the least other."""
    sound = counts[rounding < TOLERANCE * counts]
    unit = max(1, sound.min()) if sound.size else 1
    return rounding > TOLERANCE * np.maximum(counts, unit)


def select(array: Array, chosen: Integers, axis: int = 0) -> Array:
    """The slices at these positions, with zeros at -1."""
    shape = (*array.shape[:axis], len(chosen), *array.shape[axis + 1 :])
    found = chosen >= 0
    n_copies = 1 + found.sum() / max(1, len(chosen))  # Indexing copies what is found once more.
    check_memory(n_copies * prod(shape) * array.itemsize, "Rearranging a tally")
    selected = np.zeros(shape, array.dtype)
    selected.swapaxes(0, axis)[found] = array.swapaxes(0, axis)[chosen[found]]
    return selected
