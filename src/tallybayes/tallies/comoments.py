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
from tallybayes._types import Floats, Integers, Names
from tallybayes.columns import Labels, Table
from tallybayes.tallies.base import Tally, select, subtract_counts
from tallybayes.tallies.moments import Moments


@dataclass(frozen=True, eq=False)
class CoMoments(Tally, tag="comoments"):
    """The variables are the columns and then, if any cell was missing, their flags."""

    moments: Moments  # of the cells that were not missing
    stand_in: Floats  # [columns]
    weight: Floats  # [classes]
    mean: Floats  # [classes, variables]
    products: Floats  # [classes, variables, variables]

    @classmethod
    def of(cls, block: Table, columns: Names, labels: Labels) -> Self:
        check_tally_size(len(labels.classes), 4 * len(columns) ** 2, "products of columns")
        moments = Moments.of(block, columns, labels)
        stand_in, numbers = moments.pooled().mean[0], block.dense(columns)
        if (gaps := np.isnan(numbers)).any():
            numbers = np.hstack([np.where(gaps, stand_in, numbers), gaps])
        weight, width = labels.class_weight(), numbers.shape[1]
        mean, products = np.zeros((len(weight), width)), np.zeros((len(weight), width, width))
        for label in np.flatnonzero(weight):
            chosen = labels.codes == label
            rows, weights = numbers[chosen].astype(np.float64, copy=False), labels.weights[chosen]
            first = rows[weights.argmax()].copy()
            rows -= first
            offset = weights @ rows / weight[label]
            rows -= offset
            rows *= np.sqrt(weights)[:, None]
            mean[label], products[label] = first + offset, rows.T @ rows
        return cls(moments, stand_in, weight, mean, products)

    def __add__(self, other: Self) -> Self:
        return self._combined(other, self.moments + other.moments, self.weight + other.weight, 1)

    def __sub__(self, other: Self) -> Self:
        weight = subtract_counts(self.weight, other.weight)
        return self._combined(other, self.moments - other.moments, weight, -1)

    def with_stand_in(self, stand_in: Floats) -> Self:
        """The tally as if each missing cell had counted as this."""
        count = len(stand_in)
        if self.mean.shape[1] == count:
            return replace(self, stand_in=stand_in)
        change, mean, products = stand_in - self.stand_in, self.mean.copy(), self.products.copy()
        mean[:, :count] += change * mean[:, count:]
        products[:, :count] += change[:, None] * products[:, count:]
        products[:, :, :count] += change * products[:, :, count:]
        return type(self)(self.moments, stand_in, self.weight, mean, products)

    def select_classes(self, chosen: Integers) -> Self:
        by_class = (select(array, chosen) for array in (self.weight, self.mean, self.products))
        return type(self)(self.moments.select_classes(chosen), self.stand_in, *by_class)

    def select_columns(self, chosen: Integers) -> Self:
        count = len(chosen)
        flagged = self._with_width(2 * len(self.stand_in))
        variables = np.append(chosen, np.where(chosen < 0, -1, chosen + len(self.stand_in)))
        mean = select(flagged.mean, variables, axis=1)
        mean[:, count:][:, chosen < 0] = 1
        products = select(select(flagged.products, variables, axis=1), variables, axis=2)
        moments, stand_in = self.moments.select_columns(chosen), select(self.stand_in, chosen)
        return type(self)(moments, stand_in, self.weight, mean, products)

    def check(self, n_classes: int, n_columns: int) -> None:
        self.moments.check(n_classes, n_columns)
        width = self.mean.shape[1]
        require(width in (n_columns, 2 * n_columns), "the number of variables")
        require_array(self.stand_in, (n_columns,), signed=True)
        require_array(self.weight, (n_classes,))
        require_array(self.mean, (n_classes, width), signed=True)
        require_array(self.products, (n_classes, width, width), signed=True)

    def _combined(self, other: Self, moments: Moments, weight: Floats, sign: int) -> Self:
        stand_in, width = moments.pooled().mean[0], max(self.mean.shape[1], other.mean.shape[1])
        mine, theirs = (each._with_width(width).with_stand_in(stand_in) for each in (self, other))
        share = sign * other.weight / np.where(weight > 0, weight, np.inf)
        gap = theirs.mean - mine.mean
        products = (gap * (self.weight * share)[:, None])[:, :, None] * gap[:, None, :]
        products += mine.products + sign * theirs.products
        mean = mine.mean + gap * share[:, None]
        mean[weight == 0], products[weight == 0] = 0, 0
        return type(self)(moments, stand_in, weight, mean, products)

    def _with_width(self, width: int) -> Self:
        extra = (0, width - self.mean.shape[1])
        if not extra[1]:
            return self
        mean, products = (
            np.pad(self.mean, ((0, 0), extra)),
            np.pad(self.products, ((0, 0), extra, extra)),
        )
        return replace(self, mean=mean, products=products)
