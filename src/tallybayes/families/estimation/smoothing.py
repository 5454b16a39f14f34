"""The evidence in a crosstab, smoothed along its axes and shrunk toward a simpler estimate.

With M a crosstab's smoothed counts and q the simpler estimate,

    p(c | cell) = (M(cell, c) + m q(c)) / (M(cell) + m),    evidence = log(p / q).

For one column, q is the class shares. For several, it is what naive Bayes makes of them. So a
crosstab says only what the simpler estimate does not, and an empty one says nothing.

That ratio is (M(cell, c) + m q) / (M(cell) q + m q): the rows met over those expected. A rare class
is absent from most small cells by chance, so where it falls short, m q is at least one row.

Bins at a distance d in rank lend each other (1 + d / h) exp(-d / h) of their counts, for a width h.
A bin's own rows count in full, so a row is left out by taking its weight from the sums.
"""

from typing import NamedTuple, Self

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.kernels.smoothing import fill_fits, fill_left_out, fill_ratios
from tallybayes.tallies.grid import Grid

__all__ = ["Margins", "fill_fits", "fill_left_out", "fill_ratios"]

_RARE = 1 / 256  # A class with a smaller share of the rows could not fill a bin.
_RARE_RANKS = 0.3  # What such classes add to the ranks, together and at most.


class Margins(NamedTuple):
    """Each axis's own counts, end to end."""

    counts: Floats  # [levels, classes]
    starts: Integers
    gaps: Floats  # from the bin before, as a share of the rows; -1 if there is none
    class_weight: Floats  # all above 0
    doubt: float  # the least that m q can be, where a class has fewer rows than expected

    @classmethod
    def of(cls, grid: Grid, counts: Floats, is_numeric: Array, minds_rare: bool = True) -> Self:
        """Take the margins from a grid that begins with the counts of each axis alone."""
        starts = grid.starts[: len(is_numeric) + 1]
        counts = counts[: starts[-1]]
        class_weight = counts[: starts[1]].sum(axis=0)
        weights = counts @ _rank_weights(class_weight) if minds_rare else counts.sum(axis=1)
        weights[starts[:-1]] = 0
        totals = np.repeat(np.add.reduceat(weights, starts[:-1]), np.diff(starts))
        gaps = (weights + np.roll(weights, 1)) / np.where(totals > 0, 2 * totals, 1)
        position = np.arange(len(gaps)) - np.repeat(starts[:-1], np.diff(starts))
        gaps[(position < 2) | ~np.repeat(is_numeric, np.diff(starts))] = -1
        return cls(counts, starts, gaps, class_weight, float(minds_rare))


def _rank_weights(class_weight: Floats) -> Floats:
    """What a row of each class adds to the ranks.

    A very rare class counts for more, or the bins of its own would drown in their neighbours.
    """
    shares = class_weight / max(class_weight.sum(), 1e-300)
    rarity = np.maximum(1 - shares / _RARE, 0) * (shares > 0)
    return 1 + _RARE_RANKS * rarity / max(rarity.sum(), 1) / np.maximum(shares, 1e-300)
