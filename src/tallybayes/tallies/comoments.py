"""The tally of numbers that vary together: each class's centred sums of products.

A missing cell should count as its column's mean, which is known only at the end. So it counts as a
stand-in value, and a 0/1 flag of missing cells is tallied beside each column. Changing the
stand-in is then a linear map of the tally.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tallybayes._limits import check_tally_size
from tallybayes._record import require, require_array
from tallybayes._types import Array, Floats, Integers, Names
from tallybayes.columns import Labels
from tallybayes.features import Features
from tallybayes.kernels import twofold
from tallybayes.tallies.base import Tally, select, subtract_counts
from tallybayes.tallies.moments import TWOFOLD_CELLS, Moments, exact_sum

_Parts = tuple[Floats, ...]  # weight, mean and products


@dataclass(frozen=True, eq=False)
class CoMoments(Tally, tag="comoments"):
    """Sums of products of the columns and then, if any cell was missing, of their flags."""

    moments: Moments  # of the cells that were not missing
    stand_in: Floats  # [columns]
    weight: Floats  # [classes]
    mean: Floats  # [classes, variables]
    products: Floats  # [classes, variables, variables]
    low: _Parts = ()  # the further digits of the last three, if they are known

    @classmethod
    def of(cls, features: Features, columns: Names, labels: Labels) -> Self:
        check_tally_size(len(labels.classes), 4 * len(columns) ** 2, "products of columns", 4.5)
        precise = features.n_rows * len(columns) ** 2 <= 2 * TWOFOLD_CELLS
        moments = Moments.of(features, columns, labels, precise)
        stand_in, numbers = _stand_in_for(moments), features.floats(columns)
        if (gaps := np.isnan(numbers)).any():
            numbers = np.hstack([np.where(gaps, stand_in, numbers), gaps])
        tally = _tally_precisely if precise else _tally_quickly
        return cls._of_parts(moments, stand_in, *tally(numbers, labels))

    @classmethod
    def _of_parts(cls, moments: Moments, stand_in: Floats, high: _Parts, low: _Parts) -> Self:
        weight, mean, products = high
        return cls(moments, stand_in, weight, mean, products, low)

    def __add__(self, other: Self) -> Self:
        return self._combined(other, self.moments + other.moments, 1)

    def __sub__(self, other: Self) -> Self:
        emptied = subtract_counts(self.weight, other.weight) == 0
        left = self._combined(other, self.moments - other.moments, -1)
        for array in (*left._high, *left.low):
            array[emptied] = 0
        # What the products hold of a column that is now constant is rounding.
        is_complete = np.isclose(left.moments.weight, left.weight[:, None], rtol=1e-12, atol=0)
        labels, columns = np.nonzero(is_complete & (left.moments.squares == 0))
        for products in (left.products, left.low[2]):
            products[labels, columns, :] = 0
            products[labels, :, columns] = 0
        return left

    def with_stand_in(self, stand_in: Floats) -> Self:
        """The tally as if each missing cell had counted as this."""
        n_classes, width = self.mean.shape
        if width == len(stand_in):
            return replace(self, stand_in=stand_in)
        high, low = (tuple(each.copy() for each in parts) for parts in (self._high, self._low))
        means, rows, columns = (n_classes, width, 1), self.products.shape, (-1, width, 1)
        for part, shape in ((1, means), (2, rows), (2, columns)):
            views = high[part].reshape(shape), low[part].reshape(shape)
            twofold.add_second_half(*views, stand_in, self.stand_in)
        return self._of_parts(self.moments, stand_in, high, low)

    def select_classes(self, chosen: Integers) -> Self:
        high, low = (tuple(select(a, chosen) for a in parts) for parts in (self._high, self.low))
        return self._of_parts(self.moments.select_classes(chosen), self.stand_in, high, low)

    def select_columns(self, chosen: Integers) -> Self:
        flagged = self._with_width(2 * len(self.stand_in))
        variables = np.append(chosen, np.where(chosen < 0, -1, chosen + len(self.stand_in)))

        def selected(weight: Floats, mean: Floats, products: Floats) -> _Parts:
            rows = select(products, variables, axis=1)
            return weight, select(mean, variables, axis=1), select(rows, variables, axis=2)

        high, low = selected(*flagged._high), selected(*flagged._low)
        high[1][:, len(chosen) :][:, chosen < 0] = 1  # A new column was missing in every row.
        moments, stand_in = self.moments.select_columns(chosen), select(self.stand_in, chosen)
        return self._of_parts(moments, stand_in, high, low)

    def check(self, n_classes: int, n_columns: int) -> None:
        self.moments.check(n_classes, n_columns)
        width = self.mean.shape[1]
        require(width in (n_columns, 2 * n_columns), "the number of variables")
        require_array(self.stand_in, (n_columns,), signed=True)
        require_array(self.weight, (n_classes,))
        require_array(self.mean, (n_classes, width), signed=True)
        require_array(self.products, (n_classes, width, width), signed=True)
        for high, low in zip(self._high, self._low, strict=True):
            require_array(low, high.shape, signed=True)

    @property
    def _high(self) -> _Parts:
        return self.weight, self.mean, self.products

    @property
    def _low(self) -> _Parts:
        return self.low or tuple(np.zeros(each.shape) for each in self._high)

    def _combined(self, other: Self, moments: Moments, sign: int) -> Self:
        stand_in, width = _stand_in_for(moments), max(self.mean.shape[1], other.mean.shape[1])
        mine, theirs = (each._with_width(width).with_stand_in(stand_in) for each in (self, other))
        parts = twofold.combined((mine._high, mine.low), (theirs._high, theirs.low), sign, width)
        return self._of_parts(moments, stand_in, *parts)

    def _with_width(self, width: int) -> Self:
        extra = (0, width - self.mean.shape[1])
        if not extra[1]:
            return self

        def padded(weight: Floats, mean: Floats, products: Floats) -> _Parts:
            return weight, np.pad(mean, ((0, 0), extra)), np.pad(products, ((0, 0), extra, extra))

        return self._of_parts(self.moments, self.stand_in, padded(*self._high), padded(*self._low))


def _stand_in_for(moments: Moments) -> Floats:
    """The class mean that is nearest 0, so that one class's outlier stays out of the others."""
    nearest = np.where(moments.weight > 0, np.abs(moments.mean), np.inf).argmin(axis=0)
    return moments.mean[nearest, np.arange(len(nearest))]


def _tally_precisely(numbers: Array, labels: Labels) -> tuple[_Parts, _Parts]:
    return twofold.tally_jointly(numbers, labels.codes, labels.weights, len(labels.classes))


def _tally_quickly(numbers: Array, labels: Labels) -> tuple[_Parts, _Parts]:
    weight, width = labels.class_weight(), numbers.shape[1]
    mean, mean_low = np.zeros((2, len(weight), width))
    products = np.zeros((len(weight), width, width))
    for label in np.flatnonzero(weight):
        chosen = labels.codes == label
        rows, weights = numbers[chosen], labels.weights[chosen]
        first = rows[weights.argmax()].copy()
        rows -= first
        offset = weights @ rows / weight[label]
        rows -= offset
        rows *= np.sqrt(weights)[:, None]
        mean[label], mean_low[label] = exact_sum(first, offset)
        products[label] = rows.T @ rows
    return (weight, mean, products), (np.zeros(len(weight)), mean_low, np.zeros(products.shape))
