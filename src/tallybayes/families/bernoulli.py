"""Columns that are present or absent: p(j | c) = (N(c, j) + alpha) / (N(c) + 2 alpha)."""

from dataclasses import dataclass

from tallybayes._types import Floats, Names
from tallybayes.columns import Labels
from tallybayes.families.estimation.counts import CountFamily, linear_term
from tallybayes.families.estimation.events import BERNOULLI
from tallybayes.features import Features
from tallybayes.tallies.sums import Sums
from tallybayes.terms.term import Term


@dataclass(frozen=True, eq=False)
class Bernoulli(CountFamily, tag="bernoulli"):
    """Cells that are present above the threshold. With None, a cell is a share of a presence."""

    name = "bernoulli"

    threshold: float | None = 0.0

    def tally(self, features: Features, columns: Names, labels: Labels) -> Sums:
        return Sums.of(features, columns, labels, self.threshold)

    def estimate(self, tally: Sums, columns: Names, alpha: float | Floats) -> list[Term]:
        return [linear_term(BERNOULLI, tally, columns, alpha, self.threshold)]
