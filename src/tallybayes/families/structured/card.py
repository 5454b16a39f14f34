"""A scorecard's family: a few bins for each column, and whole points for each bin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Floats, Integers, Name, Names, Value
from tallybayes.columns import ordered
from tallybayes.families.structured.crossed import Crossed
from tallybayes.kernels.lanes import ClassArray
from tallybayes.schema.index import Index
from tallybayes.tallies.cross_counts import CrossCounts
from tallybayes.tallies.grid import as_crosstabs
from tallybayes.terms.points import Points, Scale
from tallybayes.terms.term import Term

DIRECTIONS = {"increasing": 1, "decreasing": -1, "free": 0}  # of the event's rate
UNLISTED = -1  # the last bin, of the categories that the card does not name

_LEAST_BIN_SHARE, _LEAST_BIN_ROWS = 0.02, 20

Pools = tuple[tuple[Value, ...], ...]
"""The categories in each bin of a column."""


class Characteristic(NamedTuple):
    """A column of the card. Its first bin is of the missing cells, and its last is `UNLISTED`."""

    name: Name
    cuts: Floats | None
    pools: Pools
    bins: Integers  # of each level
    counts: Floats  # [bins, 2]: the other class, and then the event
    woe: Floats  # ln p(bin | other class) / p(bin | event)
    points: Integers

    @property
    def information_value(self) -> float:
        return information_value(self.counts, self.woe)


@dataclass(frozen=True, eq=False)
class Card(Crossed, tag="card"):
    """A bin's points are its weight of evidence times its column's weight, scaled and rounded.

    Each category is counted apart, and is put into its bin only when the points are estimated.
    """

    name = "card"

    pools: tuple[Pools, ...]  # of each axis; none for numbers
    directions: Integers
    weights: Floats
    scale: Scale
    unit: float  # the weight that counts as one row
    passed_over: Names  # the columns that could have been on the card

    def crossings(self) -> Integers:
        return as_crosstabs(np.zeros(0, np.int64))

    def characteristics(self, tally: CrossCounts, event: int) -> list[Characteristic]:
        """Estimate the card's columns. `event` is that class's position in the tally."""
        return [self._characteristic(tally, axis, event) for axis in range(len(self.axes))]

    def estimate(
        self, tally: CrossCounts, columns: Names, alpha: float, event: int = 1
    ) -> list[Term]:
        require(tuple(columns) == self.axes.columns, "the columns of the axes")
        tally = tally.seen()
        points = [each.points[each.bins] for each in self.characteristics(tally, event)]
        present = (tally.single(axis)[1:] for axis in range(len(self.axes)))
        term = Points(
            columns=columns,
            weight=self.scale.step,
            axes=self.axes.with_values(tally.values),
            grid=tally.grid,
            evidence=ClassArray(np.outer(np.concatenate(points), np.eye(2)[1 - event])),
            frequency=tally.counts.sum(axis=1),
            marginals=[each / np.where(each.any(axis=0), each.sum(axis=0), 1) for each in present],
        )
        return [term]

    def check_structure(self) -> None:
        require(type(self.scale) is Scale and 0 < self.unit < np.inf, "the scale")
        require(len(self.pools) == len(self.directions) == len(self.axes), "the number of axes")
        require_array(self.weights, (len(self.axes),))

    def _characteristic(self, tally: CrossCounts, axis: int, event: int) -> Characteristic:
        by_level = tally.single(axis)[:, [1 - event, event]]
        cuts, pools, values = self.axes.cuts_of(axis), self.pools[axis], tally.values[axis]
        if cuts is None:
            pools += _new_pools(pools, values, by_level / self.unit)
            bins, n_bins = bins_of_levels(pools, values), len(pools)
        else:
            bins, n_bins = np.arange(len(by_level)), len(values)
        counts = binned(by_level, bins, n_bins)
        woe = weights_of_evidence(counts / self.unit, self.directions[axis])
        points = np.rint(self.weights[axis] * woe / self.scale.step).astype(np.int64)
        return Characteristic(self.axes.name(axis), cuts, pools, bins, counts, woe, points)


def least_bin_weight(counts: Floats) -> float:
    """Return what a bin must hold of these rows for its rate to be relied on."""
    return max(_LEAST_BIN_SHARE * counts.sum(), _LEAST_BIN_ROWS)


def bins_of_levels(pools: Pools, values: Sequence[Value]) -> Integers:
    """Return the bin of a missing cell, and then that of each category."""
    listed = Index([value for pool in pools for value in pool])
    owners = [at for at, pool in enumerate(pools, 1) for _ in pool]
    return np.append(0, np.array([*owners, UNLISTED])[listed.find(values)])


def binned(by_level: Floats, bins: Integers, n_bins: int) -> Floats:
    """Sum the counts of levels into the missing bin, `n_bins` others, and the unlisted one."""
    counts = np.zeros((n_bins + 2, 2))
    np.add.at(counts, bins, by_level)
    return counts


def prior_counts(counts: Floats) -> Floats:
    """Return what is added to each bin: one row of the rarer class, and the other in proportion."""
    class_weight = counts.sum(axis=0)
    return class_weight / class_weight.min()


def weights_of_evidence(counts: Floats, direction: int = 0) -> Floats:
    """Return each bin's shrunk log-odds against the event, less those of all the rows.

    Neighbours whose rates go against the direction share one rate. Unlisted categories get 0.
    """
    prior = prior_counts(counts)
    shrunk = counts + prior
    if direction:
        shrunk[1:UNLISTED] = _pool_adjacent_violators(shrunk[1:UNLISTED], direction)
    shrunk[UNLISTED] = prior
    lifts = shrunk / prior
    return np.log(lifts[:, 0] / lifts[:, 1])


def information_value(counts: Floats, woe: Floats) -> float:
    shares = counts / counts.sum(axis=0)
    return float((shares[:, 0] - shares[:, 1]) @ woe)


def _new_pools(pools: Pools, values: Sequence[Value], by_level: Floats) -> Pools:
    """Return a bin for each category that came after training, once it has the rows for one."""
    is_unlisted = bins_of_levels(pools, values) == UNLISTED
    is_common = by_level.sum(axis=1) >= least_bin_weight(by_level)
    new = np.flatnonzero((is_unlisted & is_common)[1:]).tolist()
    return tuple((value,) for value in ordered(values[at] for at in new))


def _pool_adjacent_violators(counts: Floats, direction: int) -> Floats:
    """Give each bin the counts of its run, joining runs until their rates keep the direction."""
    runs: list[Floats] = []  # the two classes' weights, and the number of bins
    for run in np.column_stack([counts, np.ones(len(counts))]):
        runs.append(run)
        while runs[1:] and direction * (runs[-1][1] / runs[-1][0] - runs[-2][1] / runs[-2][0]) < 0:
            runs.append(runs.pop() + runs.pop())
    joined = np.array(runs)
    return joined[:, :2].repeat(joined[:, 2].astype(int), axis=0)
