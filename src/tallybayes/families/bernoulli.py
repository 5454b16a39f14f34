"""Columns that are present or absent: p(j | c) = (N(c, j) + alpha) / (N(c) + 2 alpha)."""

from dataclasses import dataclass

import numpy as np

from tallybayes._types import Floats, Names
from tallybayes.columns import Labels, Table
from tallybayes.families.counts import CountFamily, Line, Linear, log_in_place
from tallybayes.kernels.lanes import ClassTable
from tallybayes.tallies.sums import Sums


class Coins(Linear):
    def __init__(
        self, columns: Names, tally: Sums, alpha: float | Floats, threshold: float | None
    ) -> None:
        self.threshold = threshold
        self._tally, self._alpha = tally, np.reshape(alpha, (-1, 1))
        present = self._probability()
        absent = ClassTable(present.rows)
        np.subtract(1, absent.rows, out=absent.rows)
        never, always = log_in_place(present), log_in_place(absent)
        np.subtract(present.rows, absent.rows, out=present.rows)
        zeros = None
        if never or always:
            never, always = (
                each or ClassTable(np.zeros(present.shape)) for each in (never, always)
            )
            zeros = Line(ClassTable(never.rows - always.rows), always)
        super().__init__(columns, Line(present, absent), zeros)

    def parameters(self) -> dict[str, Floats]:
        return {"probability": self._probability().rows}

    def _probability(self) -> ClassTable:
        """One half, where a class has no cell to go by."""
        observed = self._tally.observed().T
        alpha = self._alpha if self._alpha.all() else self._alpha + (observed + self._alpha == 0)
        table = ClassTable(self._tally.sums.T)
        shares = table.rows
        shares += alpha
        shares /= observed + 2 * alpha
        return table


@dataclass(frozen=True, eq=False)
class Bernoulli(CountFamily, tag="bernoulli"):
    """A cell is present when it is above the threshold. With None, it is a share of a presence."""

    name = "bernoulli"

    threshold: float | None = 0.0

    def tally(self, block: Table, columns: Names, labels: Labels) -> Sums:
        return Sums.of(block, columns, labels, self.threshold)

    def estimate(self, tally: Sums, columns: Names, alpha: float) -> Coins:
        return Coins(columns, tally, alpha, self.threshold)
