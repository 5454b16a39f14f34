"""AutoBayes's family for tables: a weighted term for each column, and some pairs and triples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Floats, Integers, Name, Names, Value
from tallybayes.columns import Table
from tallybayes.families.base import MISSING, NEVER_SEEN, Terms
from tallybayes.families.estimation.smoothing import Margins, fill_ratios
from tallybayes.families.structured.crossed import Crossed, CrossLikelihood
from tallybayes.kernels.lanes import ClassTable
from tallybayes.kernels.lookup import add_looked_up
from tallybayes.schema.axes import CATEGORIES
from tallybayes.tallies.grid import NO_AXIS
from tallybayes.tallies.tables import CrossCounts, check_tables

SHARED_WIDTH = 1 / 4


@dataclass(frozen=True, eq=False)
class WeightedTables(Crossed, tag="weighted_tables"):
    """The evidence is the sum of each table's, as `smoothing` gives it, times the table's weight.

    The first axes are the columns, in fine bins. Those that follow are coarse, for interactions.
    Each column also counts broadly smoothed, with a weight that all share. That keeps what many
    weak columns say together, when there are too few rows to vouch for any one of them.
    """

    name = "weighted"

    interactions: Integers
    widths: Floats  # of each table
    weights: Floats
    shared: Floats  # of each column
    unit: float = 1.0  # the weight that counts as one row

    def crossings(self) -> Integers:
        return self.interactions

    def estimate(self, tally: CrossCounts, columns: Names, alpha: float) -> "WeightedEvidence":
        return WeightedEvidence(columns, self, tally.seen())

    def check_structure(self) -> None:
        check_tables(self.interactions, len(self.axes))
        require((self.interactions[:, :2] != NO_AXIS).all(), "an interaction")
        require_array(self.widths, (len(self.tables),))
        require_array(self.weights, (len(self.tables),))
        require_array(self.shared, (len(set(self.axes.columns)),))
        require(0 < self.unit < np.inf, "the weight of a row")


class WeightedEvidence(CrossLikelihood):
    def __init__(self, columns: Names, family: WeightedTables, tally: CrossCounts) -> None:
        super().__init__(columns, family.axes, tally)
        self._tally = tally
        self._weights = family.weights.copy()
        self._weights[: len(columns)] += family.shared
        self._shown = np.r_[: len(columns), len(family.axes) : len(family.tables)]
        self._scored = tally.grid.part(self._weights > 0)
        self._logs, broad = _evidence(family, tally)
        lengths = np.diff(tally.grid.starts)
        self._table = ClassTable(self._logs * family.weights.repeat(lengths)[:, None])
        shared = family.shared.repeat(lengths[: len(columns)])
        self._table.rows[: len(shared)] += broad * shared[:, None]

    def add_evidence(self, block: Table, scores: Floats) -> None:
        cells = self._scored.cells(self._levels(block))
        add_looked_up(cells, self._scored.starts, self._table, scores)

    def terms(self, block: Table) -> Iterator[Terms]:
        levels, grid = self._levels(block), self._tally.grid
        values = {name: block.column(name).values() for name in self.columns}
        for table, cells in zip(self._shown, grid.part(self._shown).cells(levels).T, strict=True):
            evidence = np.where(cells[:, None] < 0, 0, self._table.rows[grid.span(table)][cells])
            name = self._name(table)
            if table < len(self.columns):
                yield Terms.of_column(name, values[name], evidence, unseen=cells < 0)
                continue
            rows = list(zip(*(values[each] for each in name), strict=True))
            notes = [
                NEVER_SEEN if cell < 0 else MISSING if None in row else ""
                for cell, row in zip(cells, rows, strict=True)
            ]
            yield Terms(np.arange(len(rows)), [name] * len(rows), rows, evidence, notes)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        described: dict[Name, dict[str, Any]] = {}
        for table in self._shown:
            own = described[self._name(table)] = {"weight": float(self._weights[table])}
            if table < len(self.columns):
                own.update(self._describe_axis(table, self._likelihoods(table), classes))
            else:
                own.update(family="interaction")
        return described

    def _likelihoods(self, axis: int) -> Floats:
        """p(value | class), from the smoothed p(class | value) by Bayes' theorem."""
        weights = self._tally.single(axis)[1:].sum(axis=1, keepdims=True)
        joint = weights * np.exp(self._logs[self._tally.grid.span(axis)][1:])
        return joint / np.where(joint.any(axis=0), joint.sum(axis=0), 1)

    def _name(self, table: int) -> Name:
        names = tuple(self._axes.columns[a] for a in self._tally.tables[table] if a != NO_AXIS)
        return names if len(names) > 1 else names[0]


def _evidence(family: WeightedTables, tally: CrossCounts) -> Iterator[Floats]:
    """Of each cell, unweighted; and then of the columns' cells alone, at the shared width."""
    learnt = tally.single(0).sum(axis=0) > 0
    counts = tally.counts.compress(learnt, axis=1) / family.unit
    margins = Margins.of(tally.grid, counts, family.axes.n_cuts != CATEGORIES)
    for widths in (family.widths, np.full(len(family.shared), SHARED_WIDTH)):
        ratios = np.empty((tally.grid.starts[len(widths)], counts.shape[1]))
        fill_ratios(margins, tally.grid, counts, widths, ratios)
        evidence = np.zeros((len(ratios), len(learnt)))
        evidence[:, learnt] = np.log(ratios, out=ratios)
        yield evidence
