"""The naive estimate from counts of levels: p(v | c) = (N(c, v) + alpha) / (N(c) + alpha S)."""

from collections.abc import Sequence

import numpy as np

from tallybayes._types import Floats, Names
from tallybayes.features import Axes
from tallybayes.kernels.lanes import ClassArray
from tallybayes.tallies.grid import Grid, as_crosstabs, sizes_of
from tallybayes.terms.lookup import Lookup


def naive_lookup(
    columns: Names, axes: Axes, counts: Sequence[Floats], alpha: float | Floats
) -> Lookup:
    """The term for each axis's counts, as [classes, values]. A missing cell gives no evidence."""
    grid = Grid.of(sizes_of(axes.values), as_crosstabs(np.arange(len(axes))))
    evidence = ClassArray(np.broadcast_to(0.0, (grid.starts[-1], len(counts[0]))))
    frequency = np.zeros(grid.starts[-1])
    for axis, own in enumerate(counts):
        evidence.rows[grid.span(axis)][1:] = log_shares(own, alpha).T
        frequency[grid.span(axis)][1:] = own.sum(axis=0)
    return Lookup(columns=columns, axes=axes, grid=grid, evidence=evidence, frequency=frequency)


def log_shares(counts: Floats, alpha: float | Floats) -> Floats:
    """The log of each smoothed count's share of its row. A row with nothing in it is uniform."""
    shares = counts + alpha
    shares[~shares.any(axis=-1)] = 1
    shares /= shares.sum(axis=-1, keepdims=True)
    with np.errstate(divide="ignore"):
        return np.log(shares, out=shares)
