"""Numbers cut into bins, which are then categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats, Names
from tallybayes.families.estimation.cuts import even_cuts
from tallybayes.families.estimation.histograms import HistogramFamily
from tallybayes.families.estimation.levels import naive_lookup
from tallybayes.features import Axes
from tallybayes.tallies.histograms import Histograms
from tallybayes.terms.term import Term


@dataclass(frozen=True, eq=False)
class Binned(HistogramFamily, tag="binned"):
    """p(bin | c) = (N(c, bin) + alpha) / (N(c) + alpha B), for B bins of about equal weight.

    bins: how many, or the cuts between them. By default it is twice the cube root of the number
        of rows, and at least 10. With no more distinct values than that, each is a bin.

    >>> import tallybayes as tb
    >>> model = tb.NaiveBayes(tb.Binned(bins=2)).fit([[0], [2], [4], [6]], list("aabb"))
    >>> model.describe()["columns"][0]["cuts"]
    [3.0]
    """

    name = "binned"

    bins: int | Sequence[float] | None = None

    def __post_init__(self) -> None:
        if self.bins is None or (isinstance(self.bins, Integral) and int(self.bins) > 0):
            return
        cuts = np.asarray(self.bins)
        usable = cuts.ndim == 1 and cuts.dtype.kind in "fiu" and np.isfinite(cuts).all()
        if not usable or (cuts[1:] <= cuts[:-1]).any():
            raise TallybayesError(f"bins is {self.bins!r}. Give a count, or cuts that ascend.")
        object.__setattr__(self, "bins", tuple(map(float, cuts)))

    def estimate(self, tally: Histograms, columns: Names, alpha: float) -> list[Term]:
        all_cuts, all_counts = [], []
        for histogram in tally.columns:
            values, counts = histogram.seen()
            cuts = self._cuts(values, counts.sum(axis=0))
            binned = np.zeros((len(counts), len(cuts) + 1))
            np.add.at(binned.T, np.searchsorted(cuts, values), counts.T)
            all_cuts.append(cuts)
            all_counts.append(binned)
        return [naive_lookup(columns, Axes.of(columns, all_cuts), all_counts, alpha)]

    def _cuts(self, values: Floats, weights: Floats) -> Floats:
        if isinstance(self.bins, Sequence):
            return np.array(self.bins, np.float64)
        return even_cuts(values, weights, self.bins or max(10, round(2 * np.cbrt(weights.sum()))))
