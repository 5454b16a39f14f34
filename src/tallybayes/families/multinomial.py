"""Columns that count draws from one urn: p(j | c) = (N(c, j) + alpha) / (N(c) + alpha d)."""

from dataclasses import dataclass

import numpy as np

from tallybayes._types import Floats, Names
from tallybayes.families.counts import CountFamily, Line, Linear, log_in_place
from tallybayes.kernels.lanes import ClassTable
from tallybayes.tallies.sums import Sums


class Draws(Linear):
    """Omits the multinomial coefficient, which is the same in every class."""

    def __init__(self, columns: Names, sums: Floats, alpha: float | Floats) -> None:
        table = ClassTable(sums.T)
        zeros = to_log_shares(table, sums.sum(axis=1), alpha)
        super().__init__(columns, Line(table), Line(zeros) if zeros else None)

    def parameters(self) -> dict[str, Floats]:
        possible = self._zeros is None or self._zeros.slope.rows == 0
        return {"probability": np.exp(self._line.slope.rows) * possible}


@dataclass(frozen=True, eq=False)
class Multinomial(CountFamily, tag="multinomial"):
    name = "multinomial"

    def estimate(self, tally: Sums, columns: Names, alpha: float) -> Draws:
        return Draws(columns, tally.sums, alpha)


def to_log_shares(table: ClassTable, totals: Floats, alpha: float | Floats) -> ClassTable | None:
    """Turn counts into smoothed log shares, as `log_in_place` does. An empty class is uniform."""
    counts = table.rows
    counts += np.reshape(alpha, (-1, 1))
    totals = totals + np.broadcast_to(alpha, len(counts)).sum()
    counts[:, totals == 0] = 1
    zeros = log_in_place(table)
    counts -= np.log(np.where(totals == 0, len(counts), totals))
    return zeros
