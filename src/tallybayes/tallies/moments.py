"""The tally of numbers: each class's weight, mean and centred sum of squares, for each column.

Forgetting a huge value cancels the leading digits of the squares. So tallies are added and
subtracted in twofold precision, a small block is tallied in it too, and each tally carries a bound
on its rounding. Where that bound shows that the digits are gone, subtraction is refused.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from tallybayes._limits import LEAST_VARIANCE, check_tally_size
from tallybayes._record import require, require_array
from tallybayes._slabs import slabs
from tallybayes._types import Array, Floats, Integers, Names
from tallybayes.columns import Labels, SparseRows
from tallybayes.features import Features
from tallybayes.kernels import twofold
from tallybayes.kernels.moments import pool_classes, sum_dense, sum_sparse
from tallybayes.tallies.base import (
    DUST_SHARE,
    NOISE_MARGIN,
    TOLERANCE,
    NeverLearnt,
    PrecisionLost,
    Tally,
    difference,
    select,
    subtract_counts,
)

TWOFOLD_CELLS = 2**16  # A block up to this size is tallied in twofold precision, in under 1 ms.

_EPSILON = np.finfo(np.float64).eps
_TWOFOLD_EPSILON = 2.0**-100  # Two floats hold 106 bits, and a few steps lose some of them.
_NOISE_IN_MEAN = 1e-10  # A mean's squared rounding is at most this share of a variance's.
_BELOW_FLOOR = 1e-4  # of the typical variance: estimation raises such a variance anyway


@dataclass(frozen=True, eq=False)
class Moments(Tally, tag="moments"):
    """Moments, each as [classes, columns]. Where the weight is 0, so is the rest."""

    weight: Floats
    mean: Floats
    squares: Floats
    noise: Floats  # how much of `squares` may be rounding
    low: tuple[Floats, ...] = ()  # the further digits of the first three, if they are known

    @classmethod
    def of(
        cls, features: Features, columns: Names, labels: Labels, precise: bool | None = None
    ) -> Self:
        """Tally a block. `precise` asks for twofold precision, which a small block gets anyway."""
        check_tally_size(len(labels.classes), len(columns), "columns", bytes_each=56)
        if precise is None:
            precise = features.n_rows * len(columns) <= TWOFOLD_CELLS
        if precise:
            return cls._of_few_rows(features, columns, labels)

        numbers = features.numbers(columns)
        sums = np.zeros((4, len(labels.classes), len(columns)))
        sums[0] = np.nan
        if not isinstance(numbers, SparseRows):
            if sum_dense(numbers, labels.codes, labels.weights, sums):
                features.check_numbers(columns, signed=True)
            return cls._by_slabs(lambda at: cls._centre(sums[..., at], features.n_rows), [*sums])

        cells = numbers.without_repeats()
        cells.check_indices()
        stored = np.zeros(sums.shape[1:])
        if sum_sparse(cells, labels.codes, labels.weights, sums, stored):
            features.check_numbers(columns, signed=True)
        class_weight = labels.class_weight()[:, None]

        def with_zeros(at: slice) -> "Moments":
            everywhere = np.broadcast_to(class_weight, stored[:, at].shape)
            nothing = np.zeros(everywhere.shape)
            zeros = cls(difference(everywhere, stored[:, at]), nothing, nothing, nothing)
            return cls._centre(sums[..., at], features.n_rows) + zeros

        return cls._by_slabs(with_zeros, [*sums, stored])

    @classmethod
    def _by_slabs(cls, of_columns: Callable[[slice], Any], spare: Sequence[Floats]) -> Self:
        """The tally of all columns, made a slab at a time. It may overwrite the `spare` arrays."""
        shape = spare[0].shape
        if len(runs := slabs(*shape)) == 1:
            return of_columns(runs[0])
        arrays = [*spare, *(np.empty(shape) for _ in range(7 - len(spare)))]
        for at in runs:
            for array, part in zip(arrays, list(of_columns(at).arrays()), strict=True):
                array[:, at] = part
        weight, mean, squares, noise, *low = arrays
        return cls(weight, mean, squares, noise, tuple(low))

    @classmethod
    def _of_few_rows(cls, features: Features, columns: Names, labels: Labels) -> Self:
        numbers = features.floats(columns)
        tally = twofold.tally_columns(numbers, labels.codes, labels.weights, len(labels.classes))
        (weight, mean, squares), low = tally
        np.maximum(squares, 0, out=squares)
        return cls(weight, mean, squares, _TWOFOLD_EPSILON * features.n_rows * squares, low)

    @classmethod
    def _centre(cls, sums: Floats, n_rows: int) -> Self:
        """Centre sums of deviations from each class's first value, where a large mean is safe."""
        shift, weight, total, squares = sums
        shift[weight == 0] = 0
        offset = total / np.where(weight > 0, weight, 1)
        mean, mean_low = exact_sum(shift, offset)
        # Each row may add an epsilon of either sign, so n of them add about √n.
        noise = _EPSILON * (32 + np.sqrt(n_rows)) * squares
        centred = np.maximum(squares - total * offset, 0)
        nothing = np.zeros(mean.shape)
        return cls(weight.copy(), mean, centred, noise, (nothing, mean_low, nothing))

    def __add__(self, other: Self) -> Self:
        (weight, mean, squares), low = twofold.combined(self._twofold, other._twofold, 1, width=1)
        noise = self.noise + other.noise + _TWOFOLD_EPSILON * squares
        return type(self)(weight, mean, squares, noise, low)

    def __sub__(self, other: Self) -> Self:
        def of_columns(at: slice) -> "Moments":
            try:
                return self._slab(at)._subtract(other._slab(at))
            except PrecisionLost as error:
                if error.position is not None:
                    error.position += at.start
                raise

        return self._by_slabs(of_columns, [np.empty(self.weight.shape)])

    def _slab(self, at: slice) -> Self:
        return self._map_arrays(lambda array: np.ascontiguousarray(array[:, at]))

    def _subtract(self, other: Self) -> Self:
        remains = subtract_counts(self.weight, other.weight) > 0
        highs, lows = twofold.combined(self._twofold, other._twofold, -1, width=1)
        weight, mean, squares, *low = (np.where(remains, each, 0) for each in (*highs, *lows))
        changed = remains & (other.weight > 0)

        # Rounding is magnified when most of the weight goes.
        magnified = np.sqrt(self.weight / np.where(remains, weight, 1))
        reach = (self.squares + self._rounding_of_values()) * magnified
        added = other.noise + other._noise_of_mean(about=mean) + _TWOFOLD_EPSILON * reach
        noise = (self.noise + added * changed) * remains
        # Squares below zero show rows that were never learnt, once they are beyond all rounding:
        # that which was estimated, with a margin, and that of summing the rows in other blocks.
        rounding = NOISE_MARGIN * noise + DUST_SHARE * (reach + 10 * other.squares)
        if (squares < -rounding).any():
            raise NeverLearnt

        is_noise = squares <= noise
        squares[is_noise] = low[2][is_noise] = 0
        left = type(self)(weight, mean, squares, noise, tuple(low))
        left._check_precision(columns=other.weight.sum(axis=0) > 0)
        return left

    def pooled(self) -> Self:
        """The moments of all classes together, as one class."""
        return type(self)(*pool_classes(self.weight, self.mean, self.squares, self.noise))

    def variance(self, ddof: int = 0) -> Floats:
        """Return the variances, which are 0 where there are too few rows to tell."""
        return self.squares / np.where(self.weight > ddof, self.weight - ddof, np.inf)

    def select_classes(self, chosen: Integers) -> Self:
        return self._map_arrays(partial(select, chosen=chosen))

    def select_columns(self, chosen: Integers) -> Self:
        return self._map_arrays(partial(select, chosen=chosen, axis=1))

    def check(self, n_classes: int, n_columns: int) -> None:
        require(len(self.low) in (0, 3), "a tally of numbers")
        for array in (self.weight, self.squares, self.noise):
            require_array(array, (n_classes, n_columns))
        for array in (self.mean, *self.low):
            require_array(array, (n_classes, n_columns), signed=True)

    @property
    def _twofold(self) -> tuple[tuple[Floats, ...], tuple[Floats, ...]]:
        return (self.weight, self.mean, self.squares), self.low

    def _map_arrays(self, change: Callable[[Array], Array]) -> Self:
        arrays = self.weight, self.mean, self.squares, self.noise
        weight, mean, squares, noise = map(change, arrays)
        return type(self)(weight, mean, squares, noise, tuple(map(change, self.low)))

    def _rounding_of_values(self) -> Floats:
        """How far the squares move, in epsilons, if each value moves by its last digit."""
        return np.sqrt(self.squares) * np.sqrt(self.weight) * np.abs(self.mean)

    def _noise_of_mean(self, about: Floats) -> Floats:
        """What the rounding of the mean adds to that of the squares about another centre."""
        relative_noise = self.noise / np.where(self.squares > 0, self.squares, np.inf)
        sum_noise = relative_noise * np.sqrt(self.squares) * np.sqrt(self.weight)
        return 2 * sum_noise * np.abs(self.mean - about)

    def _check_precision(self, columns: Array) -> None:
        """Refuse a variance that is mostly rounding, unless it is too small to matter."""
        allowed = TOLERANCE * self.squares + 32 * _EPSILON * self._rounding_of_values()
        doubtful = columns & (self.noise > allowed)
        if not doubtful.any():
            return
        weight = np.where(self.weight > 0, self.weight, np.inf)
        at_most = (self.squares + self.noise) / weight
        lost = doubtful & (at_most > self._negligible_variance(~doubtful))
        if lost.any():
            raise PrecisionLost(int(lost.any(axis=0).argmax()))

    def _negligible_variance(self, trusted: Array) -> Floats:
        """Return a variance for each column that is too small to matter.

        It is far below the typical class's, or else below that between the classes.

        A column with no spread at all is taken to be constant, if it could not vary by more than
        the tolerance of its value, or of 1. Where there are several classes, it is enough that
        their means agree so well.
        """
        pooled = self.pooled()
        overall, size = pooled.variance()[0], np.abs(pooled.mean[0])
        rounding = _NOISE_IN_MEAN * pooled.noise[0] / np.maximum(pooled.weight[0], 1e-300)
        varies = overall > rounding + (4 * _EPSILON * size) ** 2
        if_constant = (TOLERANCE * np.maximum(size, 1)) ** 2
        if_constant[np.count_nonzero(self.weight, axis=0) > 1] /= _NOISE_IN_MEAN
        otherwise = np.where(varies, _BELOW_FLOOR * overall, if_constant)
        return typical_variance(_BELOW_FLOOR * self.variance() * trusted, otherwise)


def typical_variance(variance: Floats, otherwise: Floats) -> Floats:
    """Each column's median positive class variance: of two middle ones, the smaller."""
    positive = variance > LEAST_VARIANCE
    ranked = np.sort(np.where(positive, variance, np.inf), axis=0)
    middle = np.maximum(positive.sum(axis=0, keepdims=True) - 1, 0) // 2
    return np.where(positive.any(axis=0), np.take_along_axis(ranked, middle, axis=0)[0], otherwise)


def exact_sum(left: Floats, right: Floats) -> tuple[Floats, Floats]:
    """The rounded sum, and what rounding took from it (Knuth)."""
    high = left + right
    from_right = high - left
    return high, (left - (high - from_right)) + (right - from_right)
