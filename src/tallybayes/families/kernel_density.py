"""Numbers under a smoothed histogram, for columns that are far from normal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats, Name, Names, Value
from tallybayes.columns import Table
from tallybayes.families.base import Likelihood, Terms, by_class
from tallybayes.families.estimation.histograms import HistogramFamily
from tallybayes.families.normal import typical_variance
from tallybayes.kernels.curve import Density, Knots, add_densities, draw_curves
from tallybayes.tallies.histograms import Histogram, Histograms, quantile_positions

_STEPS_PER_BANDWIDTH = 8
_MOST_STEPS = 512
_SPREAD_FLOOR = 0.1  # of the typical class's deviation


class Densities(Likelihood):
    def __init__(self, columns: Names, densities: list[tuple[Density, Knots] | None]) -> None:
        self.columns = columns
        self._densities = densities

    def add_evidence(self, block: Table, scores: Floats) -> None:
        for position, numbers in enumerate(block.floats(self.columns).T):
            self._add_column(position, numbers, scores)

    def terms(self, block: Table) -> Iterator[Terms]:
        for position, numbers in enumerate(block.floats(self.columns).T):
            if fitted := self._densities[position]:
                name, evidence = (
                    self.columns[position],
                    np.zeros((block.n_rows, len(fitted[0].shares))),
                )
                self._add_column(position, numbers, evidence)
                yield Terms.of_column(name, block.column(name).values(), evidence)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        return {
            name: {"bandwidth": by_class(classes, fitted[0].bandwidth)} if fitted else {}
            for name, fitted in zip(self.columns, self._densities, strict=True)
        }

    def _add_column(self, position: int, numbers: Floats, scores: Floats) -> None:
        if fitted := self._densities[position]:
            add_densities(numbers.copy(), *fitted, scores)


@dataclass(frozen=True, eq=False)
class Kernel(HistogramFamily, tag="kernel"):
    """A kernel density for each class: the mean of a normal bump at each value learnt.

    It is mixed with the class's own normal fit, as if that were alpha more rows, so that one
    stray value does not decide a row. A constant column gives no evidence.

    bandwidth: the bumps' deviation, in the column's unit. By default, Silverman's rule by class.

    >>> import tallybayes as tb
    >>> X, y = [[-3], [-3], [3], [3], [-1], [0], [1]], list("aaaabbb")
    >>> tb.NaiveBayes(tb.Kernel(bandwidth=0.5)).fit(X, y).predict([[0], [3]]).tolist()
    ['b', 'a']
    """

    name = "kernel"

    bandwidth: float | None = None

    def __post_init__(self) -> None:
        width = self.bandwidth
        if width is not None and not (isinstance(width, Real) and 0 < width < np.inf):
            raise TallybayesError(f"bandwidth is {width!r}. Give a number above 0.")

    def estimate(self, tally: Histograms, columns: Names, alpha: float) -> Densities:
        return Densities(columns, [self._fit(histogram, alpha) for histogram in tally.columns])

    def _fit(self, histogram: Histogram, alpha: float) -> tuple[Density, Knots] | None:
        centres, counts = histogram.seen()
        if len(centres) < 2 or centres[-1] - centres[0] < 1e-140:
            return None
        has_values = counts.sum(axis=1) > 0
        # The last row is the whole column, which also stands in for a class with no values.
        counts = np.vstack(
            [np.where(has_values[:, None], counts, counts.sum(axis=0)), counts.sum(axis=0)]
        )
        weight = counts.sum(axis=1)
        shares = counts / weight[:, None]
        low, median, high = np.array(
            [centres[quantile_positions(row, _QUARTILES)] for row in counts]
        ).T
        mean = median + (shares * (centres - median[:, None])).sum(axis=1)
        variance = (shares * (centres - mean[:, None]) ** 2).sum(axis=1)
        typical = typical_variance(variance[:-1][has_values, None], variance[-1:])
        spread = np.minimum(np.sqrt(variance), np.where(high > low, (high - low) / 1.349, np.inf))
        spread = np.where(variance > 0, spread, _SPREAD_FLOOR * np.sqrt(typical))
        bandwidth = 0.9 * spread * np.maximum(weight, 1) ** -0.2
        if self.bandwidth:
            bandwidth[:] = self.bandwidth
        broad_share = alpha / (weight + alpha)
        by_row = shares * (1 - broad_share)[:, None], bandwidth, broad_share, mean
        density = Density(
            centres, *(each[:-1] for each in (*by_row, np.sqrt(variance + bandwidth**2)))
        )
        return density, _curves(density, median[:-1])


_QUARTILES = np.array([0.25, 0.5, 0.75])


def _curves(density: Density, median: Floats) -> Knots:
    step = density.bandwidth / _STEPS_PER_BANDWIDTH
    # A few centres are quicker to sum than a curve is to draw.
    n_steps = _MOST_STEPS if len(density.centres) > 16 else 0
    curves = Knots(median - step * n_steps / 2, step, np.empty((len(step), n_steps)))
    draw_curves(density, curves)
    return curves
