"""Normal densities along the principal components of the standardised columns."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tallybayes._types import Floats, Name, Names, Value
from tallybayes.columns import Table
from tallybayes.families.base import Likelihood, Terms, by_class
from tallybayes.families.normal import Normal
from tallybayes.tallies.comoments import CoMoments
from tallybayes.tallies.moments import Moments

_NO_SPREAD = 1e-11  # a variance that is only rounding, where each column's is 1


class RotatedNormal(Likelihood):
    """A constant column, and the component that a duplicated one adds, are left out."""

    def __init__(self, columns: Names, tally: CoMoments, ddof: int) -> None:
        self.columns = columns
        pooled, count = tally.moments.pooled(), len(columns)
        self._centre = pooled.mean[0]
        filled = tally.with_stand_in(self._centre)
        weight, products = filled.weight[:, None], filled.products[:, :count, :count]
        means = (filled.mean[:, :count] - self._centre) * (weight > 0)
        varies = pooled.squares[0] > np.maximum(pooled.noise[0], 1e-290)
        scale = varies / np.sqrt(np.where(varies, pooled.squares[0], 1) / weight.sum())
        covariance = (products.sum(axis=0) + (weight * means).T @ means) / weight.sum()
        variances, directions = np.linalg.eigh(scale[:, None] * covariance * scale)
        self._rotation = (scale[:, None] * directions)[:, variances > count * _NO_SPREAD][
            :, ::-1
        ].copy()

        squares = ((products @ self._rotation) * self._rotation).sum(axis=1)
        squares[squares < _NO_SPREAD * 1e-3 * weight] = 0
        along = Moments(weight + 0 * squares, means @ self._rotation, squares, 0 * squares)
        self._normal = Normal.estimate(range(squares.shape[1]), along, ddof)

    def add_evidence(self, block: Table, scores: Floats) -> None:
        centred = np.nan_to_num(block.floats(self.columns) - self._centre, copy=False)
        self._normal.add_dense(centred @ self._rotation, scores)

    def terms(self, block: Table) -> Iterator[Terms]:
        evidence = np.zeros((block.n_rows, len(self._normal.mean)))
        self.add_evidence(block, evidence)
        cells = zip(*(block.column(name).values() for name in self.columns), strict=True)
        yield Terms.of_column(tuple(self.columns), list(cells), evidence)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        described: dict[Name, dict[str, Any]] = {
            name: {"centre": centre, "loadings": loadings}
            for name, centre, loadings in zip(
                self.columns, self._centre.tolist(), self._rotation.tolist(), strict=True
            )
        }
        described[tuple(self.columns)] = {
            title: {f"component {at}": by_class(classes, row) for at, row in enumerate(table.T, 1)}
            for title, table in (("mean", self._normal.mean), ("variance", self._normal.variance))
        }
        return described
