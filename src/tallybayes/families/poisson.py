"""Columns that count events: p(x | c) = rate^x exp(-rate) / x!.

A class's rate is its mean count, as if it had alpha more rows at the mean of the whole column.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tallybayes._types import Array, Floats, Names
from tallybayes.columns import SparseRows, Table
from tallybayes.families.base import Terms
from tallybayes.families.counts import CountFamily, Line, Linear, log_in_place
from tallybayes.kernels.lanes import ClassTable
from tallybayes.tallies.sums import Sums


class Rates(Linear):
    def __init__(self, columns: Names, rate: Floats) -> None:
        self._rate = rate.T
        # A column in which nothing ever happened cannot tell the classes apart.
        log_rate = ClassTable(np.where(rate.any(axis=0), rate, 1).T)
        zeros = log_in_place(log_rate)
        super().__init__(
            columns, Line(log_rate, ClassTable(-rate.T)), Line(zeros) if zeros else None
        )

    def parameters(self) -> dict[str, Floats]:
        return {"rate": self._rate}

    def add_evidence(self, block: Table, scores: Floats) -> None:
        super().add_evidence(block, scores)
        numbers = block.numbers(self.columns)
        if isinstance(numbers, SparseRows):
            cells = numbers.without_repeats()
            logs = np.bincount(cells.row_of_each_cell(), _log_factorial(cells.data), len(scores))
        else:
            logs = _log_factorial(numbers).sum(axis=1)
        scores -= logs[:, None]

    def terms(self, block: Table) -> Iterator[Terms]:
        for terms in super().terms(block):
            logs = _log_factorial(np.array(terms.values, np.float64))
            yield terms._replace(evidence=terms.evidence - logs[:, None])


@dataclass(frozen=True, eq=False)
class Poisson(CountFamily, tag="poisson"):
    name = "poisson"

    def estimate(self, tally: Sums, columns: Names, alpha: float) -> Rates:
        observed = tally.observed()
        rows = observed.sum(axis=0)
        overall = tally.sums.sum(axis=0) / np.where(rows > 0, rows, 1)
        extra = alpha + (observed + alpha == 0)
        return Rates(columns, (tally.sums + extra * overall) / (observed + extra))


def _log_factorial(counts: Array) -> Floats:
    from scipy.special import gammaln

    return gammaln(np.nan_to_num(counts.astype(np.float64)) + 1)
