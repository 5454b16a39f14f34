"""Numbers cut into bins, which are then categories."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats, Integers, Name, Names, Value
from tallybayes.columns import Table
from tallybayes.families.base import Likelihood, Terms, by_class
from tallybayes.families.categorical import log_shares
from tallybayes.families.estimation.cuts import even_cuts
from tallybayes.families.estimation.histograms import HistogramFamily
from tallybayes.kernels.lanes import ClassTable
from tallybayes.kernels.lookup import add_looked_up, starts_of
from tallybayes.schema.axes import Axes
from tallybayes.tallies.histograms import Histograms


class Bins(Likelihood):
    """A bin holds the numbers above one cut, up to and including the next."""

    def __init__(self, columns: Names, cuts: list[Floats], log_probability: list[Floats]) -> None:
        self.columns = columns
        self._axes = Axes.of(columns, cuts)
        self._starts = starts_of(len(each) + 1 for each in cuts)
        self._table = ClassTable(np.hstack(log_probability).T)

    def add_evidence(self, block: Table, scores: Floats) -> None:
        add_looked_up(self._codes(block), self._starts, self._table, scores)

    def terms(self, block: Table) -> Iterator[Terms]:
        for name, codes, start in zip(
            self.columns, self._codes(block).T, self._starts, strict=False
        ):
            evidence = np.where(codes[:, None] < 0, 0, self._table.rows[start + codes])
            yield Terms.of_column(name, block.column(name).values(), evidence)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        described = {}
        for axis, name in enumerate(self.columns):
            shares = (
                by_class(classes, np.exp(row)) for row in self._table.rows[self._starts[axis] :]
            )
            by_bin = dict(zip(self._axes.bin_labels(axis), shares, strict=False))
            described[name] = {
                "cuts": np.asarray(self._axes.cuts_of(axis)).tolist(),
                "probability": by_bin,
            }
        return described

    def _codes(self, block: Table) -> Integers:
        levels, _ = self._axes.read(block)
        return np.subtract(levels[:-1].T, 1, dtype=np.int64, order="C")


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

    def estimate(self, tally: Histograms, columns: Names, alpha: float) -> Bins:
        all_cuts, tables = [], []
        for histogram in tally.columns:
            values, counts = histogram.seen()
            cuts = self._cuts(values, counts.sum(axis=0))
            binned = np.zeros((len(counts), len(cuts) + 1))
            np.add.at(binned.T, np.searchsorted(cuts, values), counts.T)
            all_cuts.append(cuts)
            tables.append(log_shares(binned, alpha))
        return Bins(columns, all_cuts, tables)

    def _cuts(self, values: Floats, weights: Floats) -> Floats:
        if isinstance(self.bins, Sequence):
            return np.array(self.bins, np.float64)
        return even_cuts(values, weights, self.bins or max(10, round(2 * np.cbrt(weights.sum()))))
