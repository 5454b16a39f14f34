"""The tally of numbers: each class's weight, mean and centred sum of squares, for each column."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tallybayes._limits import check_tally_size
from tallybayes._record import require_array
from tallybayes._types import Floats, Integers, Names
from tallybayes.columns import Labels, SparseRows, Table
from tallybayes.kernels.moments import sum_dense, sum_sparse
from tallybayes.tallies.base import NeverLearnt, Tally, select, subtract_counts

_ROUNDING = 32 * np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class Moments(Tally, tag="moments"):
    """All four are [classes, columns]. Where the weight is 0, so is the rest."""

    weight: Floats
    mean: Floats
    squares: Floats
    noise: Floats  # how much of `squares` may be rounding, left by forgetting

    @classmethod
    def of(cls, block: Table, columns: Names, labels: Labels) -> Self:
        """Sums deviations from each class's first value, so a large mean costs no precision."""
        check_tally_size(len(labels.classes), len(columns), "columns")
        numbers = block.numbers(columns)
        sums = np.zeros((4, len(labels.classes), len(columns)))
        sums[0] = np.nan
        if isinstance(numbers, SparseRows):
            cells = numbers.without_repeats()
            cells.check_indices()
            stored = np.zeros(sums.shape[1:])
            unusual = sum_sparse(cells, labels.codes, labels.weights, sums, stored)
        else:
            unusual = sum_dense(numbers, labels.codes, labels.weights, sums)
        if unusual:
            block.check_numbers(columns, signed=True)
        _centre(sums)
        mean, weight, noise, squares = sums
        moments = cls(weight, mean, squares, noise)
        if isinstance(numbers, SparseRows):
            everywhere = np.broadcast_to(labels.class_weight()[:, None], stored.shape)
            moments += cls(subtract_counts(everywhere, stored), noise, noise, noise)
        return moments

    def __add__(self, other: Self) -> Self:
        weight = self.weight + other.weight
        share = other.weight / np.where(weight > 0, weight, 1)
        gap = other.mean - self.mean
        squares = self.squares + other.squares + gap * gap * (self.weight * share)
        return type(self)(weight, self.mean + gap * share, squares, self.noise + other.noise)

    def __sub__(self, other: Self) -> Self:
        weight = subtract_counts(self.weight, other.weight)
        remains = weight > 0
        share = other.weight / np.where(remains, weight, np.inf)
        gap = other.mean - self.mean
        squares = self.squares - other.squares - gap * gap * (self.weight * share)
        # The means' rounding reaches the squares too, magnified when most of the weight goes.
        reach = self.squares + np.sqrt(self.squares * self.weight) * np.abs(self.mean)
        noise = self.noise + other.noise + _ROUNDING * reach * np.sqrt(1 + share) * (share > 0)
        if (remains & (squares < -1e4 * noise - 1e-9 * other.squares)).any():
            raise NeverLearnt
        squares = np.where(remains & (squares > noise), squares, 0)
        return type(self)(weight, (self.mean - gap * share) * remains, squares, noise * remains)

    def pooled(self) -> Self:
        """The moments of all classes together, as one class."""
        weight = self.weight.sum(axis=0, keepdims=True)
        # Measured from one class's mean, equal means have no spread at all.
        origin = np.take_along_axis(self.mean, self.weight.argmax(axis=0, keepdims=True), axis=0)
        shares = self.weight / np.where(weight > 0, weight, 1)
        mean = origin + (shares * (self.mean - origin)).sum(axis=0)
        squares = (self.squares + self.weight * (self.mean - mean) ** 2).sum(axis=0, keepdims=True)
        return type(self)(weight, mean, squares, self.noise.sum(axis=0, keepdims=True))

    def variance(self, ddof: int = 0) -> Floats:
        """Zero where there are too few rows to tell."""
        return self.squares / np.where(self.weight > ddof, self.weight - ddof, np.inf)

    def select_classes(self, chosen: Integers) -> Self:
        return type(self)(*(select(array, chosen) for array in self.contents().values()))

    def select_columns(self, chosen: Integers) -> Self:
        return type(self)(*(select(array, chosen, axis=1) for array in self.contents().values()))

    def check(self, n_classes: int, n_columns: int) -> None:
        for name, array in self.contents().items():
            require_array(array, (n_classes, n_columns), signed=name == "mean")


def _centre(sums: Floats) -> None:
    """Turn the shifts into means, centre the squares, and clear the sums."""
    shift, weight, total, squares = sums
    offset = total / np.where(weight > 0, weight, 1)
    shift[...] = np.where(weight > 0, shift + offset, 0)
    np.maximum(squares - total * offset, 0, out=squares)
    total[...] = 0
