"""Counts scored by how badly the other classes explain them (Rennie and others, 2003).

The evidence of a count x is -x log p(j | not c), which rests on many rows even when c is rare.
"""

from dataclasses import dataclass

import numpy as np

from tallybayes._types import Array, Floats, Names
from tallybayes.families.counts import CountFamily, Line, Linear
from tallybayes.families.multinomial import to_log_shares
from tallybayes.kernels.lanes import ClassTable
from tallybayes.tallies.sums import Sums


class OthersDraws(Linear):
    def __init__(
        self, columns: Names, sums: Floats, alpha: float | Floats, normalise: bool = False
    ) -> None:
        table = ClassTable(sums.T)
        rows, totals = table.rows, sums.sum(axis=1)
        np.subtract(sums.sum(axis=0)[:, None], rows, out=rows)
        zeros = to_log_shares(table, totals.sum() - totals, alpha)
        lengths = rows.sum(axis=0) if normalise else -1
        rows /= np.where(lengths == 0, 1, lengths)
        super().__init__(columns, Line(table), Line(zeros) if zeros else None)

    def parameters(self) -> dict[str, Floats]:
        nowhere_else = self._zeros is not None and self._zeros.slope.rows > 0
        return {"weight": np.where(nowhere_else, np.inf, self._line.slope.rows)}

    def _ruled_out(self, zeros: Floats) -> Array:
        # Here a zero speaks for its class, so the classes with the most of them remain.
        return zeros < zeros.max(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Complement(CountFamily, tag="complement"):
    name = "complement"

    def estimate(self, tally: Sums, columns: Names, alpha: float) -> OthersDraws:
        return OthersDraws(columns, tally.sums, alpha)
