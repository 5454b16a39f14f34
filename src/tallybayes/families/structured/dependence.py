"""One-dependence families, in which a column depends on the class and on one other column.

    p(v | c, u) = (N(c, u, v) + alpha) / (N(c, u) + alpha S)

for a column of S values whose parent has the value u. Where the parent is missing or was never
seen, the naive estimate p(v | c) takes its place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Floats, Integers, Name, Names, Value
from tallybayes.columns import Table
from tallybayes.families.base import Terms
from tallybayes.families.categorical import log_shares
from tallybayes.families.structured.crossed import Crossed, CrossLikelihood
from tallybayes.kernels.conditionals import fill_conditionals
from tallybayes.kernels.lanes import ClassTable
from tallybayes.kernels.lookup import add_looked_up
from tallybayes.schema.axes import Axes, Levels
from tallybayes.tallies.grid import NO_AXIS, Grid, as_tables, check_pair_cells
from tallybayes.tallies.tables import CrossCounts

REMAINDER = "mixture of parents"


@dataclass(frozen=True, eq=False)
class OneParent(Crossed, tag="one_parent"):
    """SPODE and TAN: each column has a fixed parent, or NO_AXIS."""

    name = "one parent"

    parents: Integers

    def crossings(self) -> Integers:
        children = np.flatnonzero(self.parents != NO_AXIS)
        return as_tables(self.parents[children], children)

    def estimate(self, tally: CrossCounts, columns: Names, alpha: float) -> "Tree":
        has_parent = self.parents != NO_AXIS
        sources = len(self.axes) - 1 + np.cumsum(has_parent)
        return Tree(columns, self.axes, tally.seen(), alpha, self.parents[None], sources[None])

    def check_structure(self) -> None:
        require_array(self.parents, (len(self.axes),), np.int64, signed=True)
        require(((self.parents >= NO_AXIS) & (self.parents < len(self.axes))).all(), "a parent")


@dataclass(frozen=True, eq=False)
class EveryParent(Crossed, tag="every_parent"):
    """AODE: the mean likelihood of the models in which one column is the parent of the rest."""

    name = "every parent"

    def crossings(self) -> Integers:
        return as_tables(*np.triu_indices(len(self.axes), 1))

    def estimate(self, tally: CrossCounts, columns: Names, alpha: float) -> "Mixture":
        width = len(self.axes)
        sources = np.zeros((width, width), np.int64)
        sources[np.triu_indices(width, 1)] = np.arange(width, len(self.tables))
        parents = np.repeat(np.arange(width), width).reshape(width, width)
        np.fill_diagonal(parents, NO_AXIS)
        return Mixture(columns, self.axes, tally.seen(), alpha, parents, sources + sources.T)

    def check_structure(self) -> None:
        width = len(self.axes)
        check_pair_cells(width * width / 2, np.ones(1, np.int64), ())


class _Conditionals(CrossLikelihood):
    """log p(value | class, parent's value), for several members with a parent for each column."""

    def __init__(
        self,
        columns: Names,
        axes: Axes,
        tally: CrossCounts,
        alpha: float,
        parents: Integers,  # [members, axes]
        sources: Integers,  # [members, axes]: the tally's table of each column with its parent
    ) -> None:
        super().__init__(columns, axes, tally)
        width = len(axes)
        self._parents = parents
        self._class_weight = tally.single(0).sum(axis=0)
        self._naive = [_naive_shares(tally.single(axis), alpha) for axis in range(width)]
        children = np.tile(np.arange(width), len(parents))
        grid = Grid.of(tally.grid.sizes, as_tables(parents.ravel(), children))
        self._members = [grid.part(slice(at, at + width)) for at in range(0, parents.size, width)]
        self._table = ClassTable(np.broadcast_to(0.0, (grid.starts[-1], len(self._class_weight))))
        shares = self._table.rows
        naive = np.concatenate(self._naive)
        fill_conditionals(tally.grid, tally.counts, naive, alpha, grid, sources.ravel(), shares)
        with np.errstate(divide="ignore"):
            np.log(shares, out=shares)

    def _known_levels(self, block: Table) -> Levels:
        """What was never seen is as good as missing."""
        return np.maximum(self._levels(block), 0)

    def _add(self, member: Grid, levels: Levels, scores: Floats) -> None:
        add_looked_up(member.cells(levels), member.starts, self._table, scores)

    def _evidence(self, member: Grid, levels: Levels) -> Floats:
        """[rows, axes, classes]."""
        return self._table.rows[member.cells(levels) + member.starts]

    def _terms(self, block: Table, evidence: Floats) -> Iterator[Terms]:
        levels = self._known_levels(block)
        for axis, name in enumerate(self._axes.columns):
            unseen = self._naive[axis].sum(axis=1)[levels[axis]] == 0
            yield Terms.of_column(name, block.column(name).values(), evidence[:, axis], unseen)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        return {
            name: self._describe_axis(axis, self._naive[axis][1:], classes)
            for axis, name in enumerate(self._axes.columns)
        }


class Tree(_Conditionals):
    def add_evidence(self, block: Table, scores: Floats) -> None:
        self._add(self._members[0], self._known_levels(block), scores)

    def terms(self, block: Table) -> Iterator[Terms]:
        return self._terms(block, self._evidence(self._members[0], self._known_levels(block)))

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        names = (*self._axes.columns, None)
        described = zip(super().describe(classes).items(), self._parents[0], strict=True)
        return {name: {"parent": names[parent], **own} for (name, own), parent in described}


class Mixture(_Conditionals):
    def add_evidence(self, block: Table, scores: Floats) -> None:
        step = 1 + 2**19 // (len(self._members) * scores.shape[1])
        levels = self._known_levels(block)
        for begin in range(0, block.n_rows, step):
            rows = slice(begin, begin + step)
            scores[rows] += _log_mean(self._by_member(levels[:, rows].copy()))

    def terms(self, block: Table) -> Iterator[Terms]:
        """Each column's mean evidence, by the posterior of the parents, and then what is left."""
        levels = self._known_levels(block)
        by_member = self._by_member(levels)
        mean = np.zeros((block.n_rows, len(self._axes), by_member.shape[2]))
        for member, share in zip(self._members, self._shares(by_member), strict=True):
            mean += share[:, None] * np.where(share[:, None], self._evidence(member, levels), 0)
        yield from self._terms(block, mean)
        total = _log_mean(by_member)
        left = np.subtract(total, mean.sum(axis=1), np.zeros_like(total), where=total > -np.inf)
        yield Terms.of_column(REMAINDER, [""] * block.n_rows, left)

    def _by_member(self, levels: Levels) -> Floats:
        """[members, rows, classes]."""
        scores = np.zeros((len(self._members), levels.shape[1], len(self._class_weight)))
        for member, own in zip(self._members, scores, strict=True):
            self._add(member, levels, own)
        return scores

    def _shares(self, by_member: Floats) -> Floats:
        """p(parent | row). In each class, it is spread over the parents that allow the class."""
        with np.errstate(divide="ignore"):
            joint = _log_mean((by_member + np.log(self._class_weight)).T).T
        possible = by_member > -np.inf
        logs = np.where(possible, np.maximum(joint, -1e300)[:, :, None], -np.inf)
        logs[:, ~possible.any(axis=0)] = 0
        shares = np.exp(logs - logs.max(axis=0))
        return shares / shares.sum(axis=0)


def _log_mean(logs: Floats) -> Floats:
    """The log of the mean of the exponentials, along the first axis."""
    best = np.maximum(logs.max(axis=0), -1e300)
    with np.errstate(divide="ignore"):
        return best + np.log(np.exp(logs - best).mean(axis=0))


def _naive_shares(counts: Floats, alpha: float) -> Floats:
    """p(level | class), which is 0 in every class for the missing level and for empty bins."""
    seen = counts.sum(axis=1) > 0
    seen[0] = False
    shares = np.zeros_like(counts)
    if seen.any():
        shares[seen] = np.exp(log_shares(counts[seen].T, alpha)).T
    return shares
