"""One-dependence families, in which a column depends on the class and on one other column.

    p(v | c, u) = (N(c, u, v) + alpha) / (N(c, u) + alpha S)

for a column of S values whose parent has the value u. Where the parent is missing or was never
seen, the naive estimate p(v | c) takes its place.
"""

from dataclasses import dataclass, replace

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Floats, Integers, Names
from tallybayes.families.estimation.levels import log_shares
from tallybayes.families.structured.crossed import Crossed
from tallybayes.features import Axes
from tallybayes.kernels.conditionals import fill_conditionals
from tallybayes.kernels.lanes import ClassArray
from tallybayes.tallies.cross_counts import CrossCounts
from tallybayes.tallies.grid import NO_AXIS, Grid, as_crosstabs, check_pair_cells
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.mixture import Mixture
from tallybayes.terms.term import Term


@dataclass(frozen=True, eq=False)
class OneParent(Crossed, tag="one_parent"):
    """SPODE and TAN: each column has a fixed parent, or NO_AXIS."""

    name = "one parent"

    parents: Integers

    def crossings(self) -> Integers:
        children = np.flatnonzero(self.parents != NO_AXIS)
        return as_crosstabs(self.parents[children], children)

    def estimate(self, tally: CrossCounts, columns: Names, alpha: float) -> list[Term]:
        has_parent = self.parents != NO_AXIS
        sources = len(self.axes) - 1 + np.cumsum(has_parent)
        parents = self.parents[None]
        return [*_conditionals(columns, self.axes, tally.seen(), alpha, parents, sources[None])]

    def check_structure(self) -> None:
        require_array(self.parents, (len(self.axes),), np.int64, signed=True)
        require(((self.parents >= NO_AXIS) & (self.parents < len(self.axes))).all(), "a parent")


@dataclass(frozen=True, eq=False)
class EveryParent(Crossed, tag="every_parent"):
    """AODE: the mean likelihood of the models in which one column is the parent of the rest."""

    name = "every parent"

    def crossings(self) -> Integers:
        return as_crosstabs(*np.triu_indices(len(self.axes), 1))

    def estimate(self, tally: CrossCounts, columns: Names, alpha: float) -> list[Term]:
        width = len(self.axes)
        sources = np.zeros((width, width), np.int64)
        sources[np.triu_indices(width, 1)] = np.arange(width, len(self.crosstabs))
        parents = np.repeat(np.arange(width), width).reshape(width, width)
        np.fill_diagonal(parents, NO_AXIS)
        members = _conditionals(
            columns, self.axes, tally.seen(), alpha, parents, sources + sources.T
        )
        return [Mixture(columns=columns, members=members, class_weight=tally.single(0).sum(axis=0))]

    def check_structure(self) -> None:
        width = len(self.axes)
        check_pair_cells(width * width / 2, np.ones(1, np.int64), ())


def _conditionals(
    columns: Names,
    axes: Axes,
    tally: CrossCounts,
    alpha: float,
    parents: Integers,  # [members, axes]
    sources: Integers,  # [members, axes]: the tally's crosstab of each column with its parent
) -> list[Lookup]:
    """Estimate log p(value | class, parent's value) for each member. They share one array."""
    require({*columns} == {*axes.columns}, "the columns of the axes")
    width = len(axes)
    naive = [_naive_shares(tally.single(axis), alpha) for axis in range(width)]
    children = np.tile(np.arange(width), len(parents))
    grid = Grid.of(tally.grid.sizes, as_crosstabs(parents.ravel(), children))
    evidence = ClassArray(np.broadcast_to(0.0, (grid.starts[-1], tally.counts.shape[1])))
    shares, sources = evidence.rows, sources.ravel()
    fill_conditionals(tally.grid, tally.counts, np.concatenate(naive), alpha, grid, sources, shares)
    with np.errstate(divide="ignore"):
        np.log(shares, out=shares)
    whole = Lookup(
        columns=columns,
        axes=axes.with_values(tally.values),
        grid=grid,
        evidence=evidence,
        frequency=tally.counts[: tally.grid.starts[width]].sum(axis=1),
        is_conditional=True,
        marginals=[each[1:] for each in naive],
    )
    parts = (slice(first, first + width) for first in range(0, parents.size, width))
    return [replace(whole, grid=grid.part(part)) for part in parts]


def _naive_shares(counts: Floats, alpha: float) -> Floats:
    """p(level | class), which is 0 in every class for the missing level and for empty bins."""
    seen = counts.sum(axis=1) > 0
    seen[0] = False
    shares = np.zeros_like(counts)
    if seen.any():
        shares[seen] = np.exp(log_shares(counts[seen].T, alpha)).T
    return shares
