"""AutoBayes's family for tables: a weighted term for each column, and some pairs and triples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Floats, Integers, Names
from tallybayes.families.estimation.smoothing import Margins, fill_ratios
from tallybayes.families.structured.crossed import Crossed
from tallybayes.kernels.lanes import ClassArray
from tallybayes.tallies.cross_counts import CrossCounts, check_crosstabs
from tallybayes.tallies.grid import NO_AXIS
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.term import Term

SHARED_WIDTH = 1 / 4


@dataclass(frozen=True, eq=False)
class WeightedCrosstabs(Crossed, tag="weighted_crosstabs"):
    """A family whose evidence sums each crosstab's, as `smoothing` gives it, times its weight.

    The first axes are the columns, in fine bins. Those that follow are coarse, for interactions.
    Each column also counts broadly smoothed, with a weight that all share. That keeps what many
    weak columns say together, when there are too few rows to vouch for any one of them.
    """

    name = "weighted"

    interactions: Integers
    widths: Floats  # of each crosstab
    weights: Floats
    shared: Floats  # of each column
    unit: float = 1.0  # the weight that counts as one row
    minds_rare: bool = True  # whether rare classes get the care that `smoothing` describes

    def crossings(self) -> Integers:
        return self.interactions

    def estimate(self, tally: CrossCounts, columns: Names, alpha: float) -> list[Term]:
        require({*columns} == {*self.axes.columns}, "the columns of the axes")
        tally, n_fine = tally.seen(), len(self.shared)
        logs, broad = _evidence(self, tally)
        lengths = np.diff(tally.grid.starts)
        evidence = ClassArray(logs * self.weights.repeat(lengths)[:, None])
        evidence.rows[: len(broad)] += broad * self.shared.repeat(lengths[:n_fine])[:, None]
        weights = self.weights.copy()
        weights[:n_fine] += self.shared
        marginals = [_marginal(tally.single(at), logs[tally.grid.span(at)]) for at in range(n_fine)]
        # A coarse axis counts only in interactions.
        scored = np.r_[:n_fine, len(self.axes) : len(self.crosstabs)]
        lookup = Lookup(
            columns=columns,
            axes=self.axes.with_values(tally.values),
            grid=tally.grid.part(scored),
            evidence=evidence,
            frequency=tally.counts.sum(axis=1),
            crosstab_weights=weights[scored],
            marginals=marginals,
        )
        return [lookup]

    def check_structure(self) -> None:
        check_crosstabs(self.interactions, len(self.axes))
        require((self.interactions[:, :2] != NO_AXIS).all(), "an interaction")
        require_array(self.widths, (len(self.crosstabs),))
        require_array(self.weights, (len(self.crosstabs),))
        require_array(self.shared, (len(set(map(self.axes.name, range(len(self.axes))))),))
        require(0 < self.unit < np.inf, "the weight of a row")


def _marginal(counts: Floats, logs: Floats) -> Floats:
    """p(value | class), from the smoothed p(class | value) by Bayes' theorem."""
    joint = counts[1:].sum(axis=1, keepdims=True) * np.exp(logs[1:])
    return joint / np.where(joint.any(axis=0), joint.sum(axis=0), 1)


def _evidence(family: WeightedCrosstabs, tally: CrossCounts) -> Iterator[Floats]:
    """Yield each cell's unweighted evidence, and then each column's at the shared width."""
    learnt = tally.single(0).sum(axis=0) > 0
    counts = tally.counts.compress(learnt, axis=1) / family.unit
    is_numeric = family.axes.is_binned
    margins = Margins.of(tally.grid, counts, is_numeric, family.minds_rare)
    for widths in (family.widths, np.full(len(family.shared), SHARED_WIDTH)):
        ratios = np.empty((tally.grid.starts[len(widths)], counts.shape[1]))
        fill_ratios(margins, tally.grid, counts, widths, ratios)
        evidence = np.zeros((len(ratios), len(learnt)))
        evidence[:, learnt] = np.log(ratios, out=ratios)
        yield evidence
