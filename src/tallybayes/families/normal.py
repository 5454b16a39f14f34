"""Scoring under a normal density for each class and column."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from tallybayes._types import Array, Floats, Name, Names, Value
from tallybayes.columns import SparseRows, Table
from tallybayes.families.base import Likelihood, Terms, by_class
from tallybayes.kernels import lanes
from tallybayes.kernels.linear import take_back_missing
from tallybayes.kernels.quadratic import add_quadratic, correct_stored
from tallybayes.tallies.moments import Moments

VARIANCE_FLOOR = 1e-3
_LEAST_VARIANCE = 1e-300  # Below this, the reciprocal overflows.


class Normal(Likelihood):
    """`mean` and `variance` are [classes, columns]. A variance of 0 gives no evidence."""

    def __init__(self, columns: Names, mean: Floats, variance: Floats) -> None:
        self.columns = columns
        self.mean = mean
        self.variance = variance
        speaks = variance.T > _LEAST_VARIANCE
        usable = np.where(speaks, variance.T, 1)
        self._mean = lanes.ClassTable(mean.T)
        self._curvature = lanes.ClassTable(speaks * -0.5 / usable)
        self._peak = lanes.ClassTable(speaks * -0.5 * np.log(2 * np.pi * usable))
        self._all_peaks = lanes.ClassTable(self._peak.rows.sum(axis=0))

    @classmethod
    def estimate(cls, columns: Names, moments: Moments, ddof: int) -> Self:
        """A class with no value in a column takes the density of the whole column."""
        pooled = moments.pooled()
        overall = np.where(pooled.squares > pooled.noise, pooled.variance(), 0)
        variance = moments.variance(ddof)
        floored = np.maximum(variance, VARIANCE_FLOOR * typical_variance(variance, overall[0]))
        seen = moments.weight > 0
        mean = np.where(seen, moments.mean, pooled.mean)
        return cls(
            columns, mean, np.where(seen, floored, overall) * (overall > 1e4 * _LEAST_VARIANCE)
        )

    def add_evidence(self, block: Table, scores: Floats) -> None:
        numbers = block.numbers(self.columns)
        if isinstance(numbers, SparseRows):
            block.check_numbers(self.columns, signed=True)
            self._add_sparse(numbers.without_repeats(), scores)
        elif self.add_dense(numbers, scores):
            block.check_numbers(self.columns, signed=True)

    def add_dense(self, numbers: Array, scores: Floats) -> bool:
        """Says whether any cell was missing, infinite or huge."""
        tables = self._mean.flat, self._curvature.flat, self._all_peaks.flat
        unusual = add_quadratic(numbers, *tables, scores)
        if unusual:
            take_back_missing(numbers, self._peak, scores)
        return unusual

    def terms(self, block: Table) -> Iterator[Terms]:
        for position, name in enumerate(self.columns):
            evidence = np.zeros((block.n_rows, len(self.mean)))
            self._only([position]).add_dense(block.dense((name,)), evidence)
            yield Terms.of_column(name, block.column(name).values(), evidence)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        return {
            name: {"mean": by_class(classes, mean), "variance": by_class(classes, variance)}
            for name, mean, variance in zip(self.columns, self.mean.T, self.variance.T, strict=True)
        }

    def _only(self, positions: Sequence[int]) -> "Normal":
        columns = tuple(self.columns[at] for at in positions)
        return Normal(columns, self.mean[:, positions], self.variance[:, positions])

    def _add_sparse(self, cells: SparseRows, scores: Floats) -> None:
        """Score a row of zeros, then correct for each stored cell."""
        cells.check_indices()
        at_zero = self._curvature.rows * self._mean.rows**2
        # Far from zero the correction would cancel all digits. Such a column is dense anyway.
        far = at_zero.min(axis=1) < -1e6
        if far.any():
            positions = np.flatnonzero(far).tolist()
            dense = np.ascontiguousarray(cells.to_scipy()[:, positions].toarray())
            self._only(positions).add_dense(dense, scores)
        scores += (at_zero + self._peak.rows)[~far].sum(axis=0)
        tables = self._mean.rows, self._curvature.rows, self._peak.rows
        correct_stored(*cells[:3], far, *tables, scores)


def typical_variance(variance: Floats, otherwise: Floats) -> Floats:
    """Each column's median positive class variance: of two middle ones, the smaller."""
    positive = variance > _LEAST_VARIANCE
    ranked = np.sort(np.where(positive, variance, np.inf), axis=0)
    middle = np.maximum(positive.sum(axis=0, keepdims=True) - 1, 0) // 2
    return np.where(positive.any(axis=0), np.take_along_axis(ranked, middle, axis=0)[0], otherwise)
