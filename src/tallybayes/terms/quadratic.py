"""Evidence that is quadratic in each number alone: a normal density for each class and column."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tallybayes._limits import LEAST_VARIANCE
from tallybayes._types import Array, Floats, Integers, Name, Value
from tallybayes.columns import SparseRows
from tallybayes.features import Features
from tallybayes.kernels.lanes import ClassArray
from tallybayes.kernels.linear import take_back_missing
from tallybayes.kernels.quadratic import add_quadratic, correct_stored
from tallybayes.terms.distributions import Density
from tallybayes.terms.importance import mean_deviation
from tallybayes.terms.term import DensityTerm, Description, by_class

_TYPICAL_ROWS = 512


class Parabolas(NamedTuple):
    """A number x adds `peak + curvature * (x - mean)²`. Each is [columns, classes]."""

    mean: ClassArray
    curvature: ClassArray
    peak: ClassArray
    all_peaks: ClassArray  # summed over the columns


@dataclass(frozen=True, eq=False, kw_only=True)
class Quadratic(DensityTerm):
    """Normal densities, of [classes, columns] means and variances. A variance of 0 says nothing."""

    mean: Floats
    variance: Floats

    @property
    def reads_sparse(self) -> bool:
        return True

    @cached_property
    def parabolas(self) -> Parabolas:
        speaks = self.variance.T > LEAST_VARIANCE
        usable = np.where(speaks, self.variance.T, 1)
        peak = speaks * -0.5 * np.log(2 * np.pi * usable)
        arrays = self.mean.T, speaks * -0.5 / usable, peak, peak.sum(axis=0)
        return Parabolas(*map(ClassArray, arrays))

    def add_numbers(self, numbers: Array, scores: Floats) -> bool:
        """Add the evidence to `scores`, and say whether any cell was missing, infinite or huge."""
        mean, curvature, peak, all_peaks = self.parabolas
        unusual = add_quadratic(numbers, mean, curvature, all_peaks, scores)
        if unusual:
            take_back_missing(numbers, peak, scores)
        return unusual

    def distribution(self, column: Name, class_weight: Floats) -> Density | None:
        position = self.columns.index(column)
        return normal_density(self.mean[:, position], self.variance[:, position])

    def _add(self, features: Features, scores: Floats) -> None:
        numbers = features.numbers(self.columns)
        if isinstance(numbers, SparseRows):
            features.check_numbers(self.columns, signed=True)
            self._add_sparse(numbers.without_repeats(), scores)
        elif self.add_numbers(numbers, scores):
            features.check_numbers(self.columns, signed=True)

    def _describe(self, classes: Sequence[Value]) -> Description:
        return {
            name: {"mean": by_class(classes, mean), "variance": by_class(classes, variance)}
            for name, mean, variance in zip(self.columns, self.mean.T, self.variance.T, strict=True)
        }

    def _importances(self, class_weight: Floats) -> Floats:
        labels, deviates = typical_rows(class_weight)
        frequency = np.full(len(labels), 1 / len(labels))
        importances = np.zeros(len(self.columns))
        for position, (mean, variance) in enumerate(zip(self.mean.T, self.variance.T, strict=True)):
            numbers = mean[labels] + np.sqrt(variance[labels]) * deviates
            evidence = self._evidence(position, numbers)
            importances[position] = mean_deviation(evidence, frequency, class_weight)
        return importances

    def _evidence(self, position: int, numbers: Floats) -> Floats:
        """Return the evidence of one column, as [rows, classes]."""
        evidence = np.zeros((len(numbers), len(self.mean)))
        self._only([position]).add_numbers(numbers.reshape(-1, 1).copy(), evidence)
        return evidence

    def _only(self, positions: Sequence[int]) -> "Quadratic":
        mean, variance = self.mean[:, positions], self.variance[:, positions]
        return Quadratic(columns=range(len(positions)), mean=mean, variance=variance)

    def _add_sparse(self, cells: SparseRows, scores: Floats) -> None:
        """Score a row of zeros, then correct for each stored cell."""
        cells.check_indices()
        mean, curvature, peak = (each.rows for each in self.parabolas[:3])
        at_zero = curvature * mean**2
        # Far from zero the correction would cancel six digits or more. Such a column is dense.
        far = at_zero.min(axis=1) < -1e6
        if far.any():
            positions = np.flatnonzero(far).tolist()
            dense = np.ascontiguousarray(cells.to_scipy()[:, positions].toarray())
            self._only(positions).add_numbers(dense, scores)
        scores += (at_zero + peak)[~far].sum(axis=0)
        correct_stored(*cells[:3], far, mean, curvature, peak, scores)


def normal_density(mean: Floats, variance: Floats) -> Density | None:
    """Make a density from each class's mean and variance. A constant column has none."""
    if not (variance > LEAST_VARIANCE).all():
        return None

    def at(numbers: Floats) -> Floats:
        squares = (numbers[:, None] - mean) ** 2 / variance
        return np.exp(-squares / 2) / np.sqrt(2 * np.pi * variance)

    reach = 2.5 * np.sqrt(variance)
    return Density(at, ((mean - reach).min(), (mean + reach).max()))


def typical_rows(class_weight: Floats) -> tuple[Integers, Floats]:
    """A class and a normal deviate for each of some rows, both spread evenly instead of drawn."""
    steps = np.arange(_TYPICAL_ROWS) + 0.5
    labels = np.searchsorted(np.cumsum(class_weight) / class_weight.sum(), steps / _TYPICAL_ROWS)
    golden_ratio = (1 + np.sqrt(5)) / 2
    return labels, np.array([NormalDist().inv_cdf(share) for share in steps * golden_ratio % 1])
