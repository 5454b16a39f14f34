"""Columns of categories: p(v | c) = (N(c, v) + alpha) / (N(c) + alpha S), for S values seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tallybayes._types import Floats, Integers, Name, Names, Value
from tallybayes.columns import Index, Kind, Labels, Table, ordered
from tallybayes.families.base import Family, Likelihood, Terms, by_class
from tallybayes.kernels.lanes import ClassTable
from tallybayes.kernels.lookup import add_looked_up, count_codes, starts_of
from tallybayes.tallies.categories import CategoryCounts, check_category_count


class CategoryTables(Likelihood):
    """log p(value | class) for each known value. Any other value gives no evidence."""

    unseen = 0.0

    def __init__(
        self, columns: Names, values: Sequence[Sequence[Value]], log_probability: Floats
    ) -> None:
        self.columns = columns
        self._indexes = [Index(column) for column in values]
        self.starts = starts_of(map(len, values))
        self._table = np.vstack([log_probability.T, np.full(len(log_probability), self.unseen)])
        self._latest: tuple[object, Integers, ClassTable] | None = None

    def add_evidence(self, block: Table, scores: Floats) -> None:
        codes, values = block.codes(self.columns)
        latest = self._latest  # Blocks mostly have the same values, and so the same table.
        if latest is None or latest[0] != values:
            rows = np.concatenate([self._rows(at, column) for at, column in enumerate(values)])
            latest = self._latest = (
                values,
                starts_of(map(len, values)),
                ClassTable(self._table[rows]),
            )
        add_looked_up(codes, latest[1], latest[2], scores)

    def terms(self, block: Table) -> Iterator[Terms]:
        for position, name in enumerate(self.columns):
            column = block.column(name)
            codes, values = column.levels()
            rows = np.append(self._rows(position, values), -1)[codes]
            yield Terms.of_column(name, column.values(), self._table[rows], unseen=rows < 0)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        described = {}
        for position, name in enumerate(self.columns):
            values = ordered(self._indexes[position].values)
            shares = np.exp(self._table[self._rows(position, values)])
            by_value = {v: by_class(classes, row) for v, row in zip(values, shares, strict=True)}
            described[name] = {"probability": by_value}
        return described

    def _rows(self, position: int, values: Sequence[Value]) -> Integers:
        """Where a column's values lie in the table. Row -1 is for those never seen."""
        found = self._indexes[position].find(values)
        return np.where(found < 0, -1, found + self.starts[position])


@dataclass(frozen=True, eq=False)
class Categorical(Family[CategoryCounts], tag="categorical"):
    name = "categorical"
    reads = Kind.CATEGORY

    def tally(self, block: Table, columns: Names, labels: Labels) -> CategoryCounts:
        codes, values = block.codes(columns)
        check_category_count(max(values, key=len))
        return CategoryCounts(values, count_codes(codes, starts_of(map(len, values)), labels))

    def estimate(self, tally: CategoryCounts, columns: Names, alpha: float) -> CategoryTables:
        seen = tally.seen()
        tables = [log_shares(counts, alpha) for counts in seen.by_column()]
        return CategoryTables(columns, seen.values, np.hstack(tables))

    def inputs(self, tally: CategoryCounts, columns: Names) -> dict[Name, Kind | Sequence[Value]]:
        return dict(zip(columns, tally.values, strict=True))


def log_shares(counts: Floats, alpha: float | Floats) -> Floats:
    """The log of each smoothed count's share of its row. A row with nothing in it is uniform."""
    shares = counts + alpha
    shares[~shares.any(axis=-1)] = 1
    shares /= shares.sum(axis=-1, keepdims=True)
    with np.errstate(divide="ignore"):
        return np.log(shares, out=shares)
