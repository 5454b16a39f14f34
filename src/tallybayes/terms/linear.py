"""Evidence that is linear in each column's count: multinomial, complement, Bernoulli, Poisson."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from tallybayes._slabs import slabs
from tallybayes._types import Array, Floats, Name, Value
from tallybayes.columns import SparseRows
from tallybayes.features import Bins, Features
from tallybayes.kernels.lanes import ClassArray
from tallybayes.kernels.linear import add_product, take_back_missing
from tallybayes.tallies.sums import check_cells, readable
from tallybayes.terms.distributions import CategoryShares, Density, Distribution
from tallybayes.terms.importance import DECISIVE
from tallybayes.terms.term import Contributions, Description, Term, by_class, ruled_out

OTHER_COLUMNS = "the other columns"

LISTED_COLUMNS = 100


@dataclass(frozen=True, eq=False)
class Line:
    """A cell that counts as x adds `intercept + x * slope`, and a missing one nothing.

    Both are [columns, classes].
    """

    slope: ClassArray
    intercept: ClassArray | None = None

    @classmethod
    def of(cls, slope: Array, intercept: Array | None = None) -> "Line":
        """Make a line from arrays of [classes, columns]."""
        return cls(ClassArray(slope.T), None if intercept is None else ClassArray(intercept.T))

    @classmethod
    def by_slabs(
        cls, shape: tuple[int, ...], of_columns: Callable[[slice], Sequence[Array]]
    ) -> "Line":
        """Make a line from a function that gives the slope and any intercept of some columns."""
        arrays: list[ClassArray] = []
        for at in slabs(*shape):
            parts = of_columns(at)
            arrays = arrays or [ClassArray.empty(shape[::-1]) for _ in parts]
            for array, part in zip(arrays, parts, strict=True):
                array.rows[at] = part.T
        return cls(*arrays)

    @cached_property
    def all_intercepts(self) -> Floats:
        if self.intercept is None:
            return np.zeros(self.slope.shape[1])
        return np.einsum("jc->c", self.intercept.rows)  # thrice as fast as `sum`, for few classes

    def at_one(self) -> Floats:
        return self.slope.rows + (0 if self.intercept is None else self.intercept.rows)

    def add(self, numbers: Array | SparseRows, threshold: float | None, scores: Floats) -> bool:
        """Add the evidence to `scores`, and say whether any cell was missing or is no count."""
        unusual = add_product(numbers, threshold, self.slope, scores)
        if self.intercept is not None:
            scores += self.all_intercepts
            if unusual:
                take_back_missing(numbers, self.intercept, scores)
        return unusual

    def split(self, cells: SparseRows, threshold: float | None) -> tuple[Floats, Floats]:
        """The evidence of each stored cell, and that of each row's other cells."""
        rows = cells.row_of_each_cell()
        evidence = np.zeros((len(rows), self.slope.shape[1]))
        apart = cells._replace(starts=np.arange(len(rows) + 1, dtype=cells.starts.dtype))
        add_product(apart, threshold, self.slope, evidence)
        of_others = np.tile(self.all_intercepts, (len(cells.starts) - 1, 1))
        if self.intercept is not None:
            intercepts = self.intercept.rows[cells.indices]
            evidence += intercepts * ~np.isnan(cells.data)[:, None]
            np.subtract.at(of_others, rows, intercepts)
        return evidence, of_others


@dataclass(frozen=True, eq=False, kw_only=True)
class Linear(Term):
    """Evidence along a line. Where probabilities are 0, a second line counts those factors.

    Counting them apart keeps 0 * log(0) and infinity - infinity out of the sums.
    """

    line: Line
    zeros: Line | None = None
    # What the line stands for: exp(evidence) of a count of 1; a Poisson rate, whose evidence also
    # has -log(x!); or a weight, which means something only beside those of the other classes.
    parameter: Literal["probability", "rate", "weight"]
    threshold: float | None = None  # With one, a cell counts as 1 above it, and else as 0.
    totals: Floats  # [columns]: the sum of what was learnt

    @property
    def reads_sparse(self) -> bool:
        return True

    @property
    def is_relative(self) -> bool:
        return self.parameter == "weight"

    def at_one(self) -> Floats:
        """Return the evidence of a count of 1, as [columns, classes]. It may be infinite."""
        evidence = self.line.at_one()
        if self.zeros:
            zeros = self.zeros.at_one()
            evidence[zeros > 0] = -np.inf
            evidence[zeros < 0] = np.inf
        return evidence

    def distribution(self, column: Name, class_weight: Floats) -> Distribution | None:
        """Return a column's distribution. Columns drawn from one urn have none of their own."""
        parameter = self._parameters()[self.columns.index(column)]
        if self.parameter == "rate":
            span = 0, 1 + parameter.max() + 3 * np.sqrt(parameter.max())
            return Density(lambda counts: _poisson(counts[:, None], parameter), span, True)
        if self.threshold is None:
            return None
        shares = np.array([1 - parameter, parameter])
        axis = Bins(column, np.array([self.threshold], np.float64))
        return CategoryShares(axis, ("absent", "present"), shares)

    def _add(self, features: Features, scores: Floats) -> None:
        numbers = readable(features.numbers(self.columns), self.threshold)
        if self.line.add(numbers, self.threshold, scores):
            check_cells(features, self.columns, numbers, self.threshold)
        if self.zeros:
            zeros = np.zeros_like(scores)
            self.zeros.add(numbers, self.threshold, zeros)
            scores[ruled_out(zeros, self.is_relative)] = -np.inf
        if self.parameter == "rate":
            scores -= _log_factorials_by_row(numbers)[:, None]

    def _contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]:
        """Split the evidence by column. In a wide table, the cells that are 0 make one entry."""
        cells = _listed(features.numbers(self.columns))
        evidence, of_others = self.line.split(cells, self.threshold)
        if self.zeros:
            zeros, zeros_of_others = self.zeros.split(cells, self.threshold)
            evidence[ruled_out(zeros, self.is_relative)] = -np.inf
            of_others[zeros_of_others > 0] = -np.inf
        if self.parameter == "rate":
            evidence -= _log_factorial(cells.data)[:, None]

        def values() -> list[Value]:
            return np.where(np.isnan(cells.data), np.array(None), cells.data).tolist()

        yield Contributions(self.columns, evidence, values, cells.row_of_each_cell(), cells.indices)
        if self.line.intercept is not None:
            rows = np.flatnonzero(np.diff(cells.starts) < cells.n_columns)
            yield Contributions((OTHER_COLUMNS,), of_others[rows], lambda: [0] * len(rows), rows)

    def _describe(self, classes: Sequence[Value]) -> Description:
        rows = zip(self.columns, self._parameters(), strict=True)
        return {name: {self.parameter: by_class(classes, row)} for name, row in rows}

    def _importances(self, class_weight: Floats) -> Floats:
        """The deviation of a column's slope over the classes, times that of its count."""
        prior = class_weight / class_weight.sum()
        slope = self.line.slope.rows
        if self.zeros:
            slope = slope - DECISIVE * self.zeros.slope.rows
        of_slope = np.abs(slope - (slope @ prior)[:, None]) @ prior
        mean = self.totals / class_weight.sum()
        if self.threshold is not None:
            return of_slope * 2 * mean * (1 - mean)
        return of_slope * np.minimum(2 * mean, np.sqrt(2 * mean / np.pi))  # as of a Poisson count

    def _parameters(self) -> Floats:
        """Return the rates, probabilities or weights, as [columns, classes]."""
        if self.parameter == "rate":
            assert self.line.intercept is not None
            return -self.line.intercept.rows
        return self.at_one() if self.is_relative else np.exp(self.at_one())


def _listed(numbers: Array | SparseRows) -> SparseRows:
    """The cells to explain one by one: all of a narrow table's, else those that are not 0."""
    if isinstance(numbers, SparseRows):
        return numbers.without_repeats()
    listed = (numbers != 0) | (numbers.shape[1] <= LISTED_COLUMNS)
    starts = np.append(0, listed.sum(axis=1).cumsum())
    columns = np.ascontiguousarray(listed.nonzero()[1])
    return SparseRows(starts, columns, numbers[listed], numbers.shape[1])


def _poisson(counts: Floats, rate: Floats) -> Floats:
    from scipy.special import xlogy

    return np.exp(xlogy(counts, rate) - rate - _log_factorial(counts))


def _log_factorials_by_row(numbers: Array | SparseRows) -> Floats:
    if not isinstance(numbers, SparseRows):
        return _log_factorial(numbers).sum(axis=1)
    cells = numbers.without_repeats()
    logs = _log_factorial(cells.data)
    return np.bincount(cells.row_of_each_cell(), logs, len(cells.starts) - 1).astype(float)


def _log_factorial(counts: Array) -> Floats:
    from scipy.special import gammaln

    return gammaln(np.nan_to_num(counts.astype(np.float64)) + 1)
