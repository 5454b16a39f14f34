"""Columns of categories: p(v | c) = (N(c, v) + alpha) / (N(c) + alpha S), for S values seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_CATEGORIES, check_tally_size
from tallybayes._record import require, require_array
from tallybayes._types import Floats, Integers, Name, Names, Value
from tallybayes.columns import Index, Kind, Labels, Table, ordered
from tallybayes.families.base import (
    Family,
    Likelihood,
    Tally,
    Terms,
    by_class,
    select,
    subtract_counts,
)
from tallybayes.families.lanes import ClassTable
from tallybayes.families.lookup import add_looked_up, count_codes, starts_of


@dataclass(frozen=True, eq=False)
class CategoryCounts(Tally):
    values: tuple[Sequence[Value], ...]  # of each column
    counts: Floats  # [classes, the values of all columns, end to end]

    @cached_property
    def starts(self) -> Integers:
        return starts_of(map(len, self.values))

    def by_column(self) -> list[Floats]:
        return np.split(self.counts, self.starts[1:-1], axis=1)

    def __add__(self, other: Self) -> Self:
        values, mine, theirs = self._aligned(other)
        return type(self)(values, mine + theirs)

    def __sub__(self, other: Self) -> Self:
        values, mine, theirs = self._aligned(other)
        return type(self)(values, subtract_counts(mine, theirs)).seen()

    def seen(self) -> Self:
        """Without the values that have no weight."""
        kept = self.counts.sum(axis=0) > 0
        if kept.all():
            return self
        values = tuple(
            tuple(column[at] for at in np.flatnonzero(kept[start : start + len(column)]).tolist())
            for column, start in zip(self.values, self.starts, strict=False)
        )
        return type(self)(values, self.counts.compress(kept, axis=1))

    def select_classes(self, chosen: Integers) -> Self:
        return type(self)(self.values, select(self.counts, chosen))

    def select_columns(self, chosen: Integers) -> Self:
        values, counts = (*self.values, ()), [*self.by_column(), self.counts[:, :0]]
        return type(self)(
            tuple(values[at] for at in chosen), np.hstack([counts[at] for at in chosen])
        )

    def check(self, n_classes: int, n_columns: int) -> None:
        require(len(self.values) == n_columns, "the number of columns")
        require_array(self.counts, (n_classes, self.starts[-1]))
        require(all(len(set(each)) == len(each) for each in self.values), "a list of categories")

    def _aligned(self, other: Self) -> tuple[tuple[Sequence[Value], ...], Floats, Floats]:
        """The values of both, and each side's counts of them."""
        if self.values == other.values:
            return self.values, self.counts, other.counts
        pairs = zip(self.values, other.values, strict=True)
        values, positions = zip(*(Index(own).extended(new) for own, new in pairs), strict=True)
        for column in values:
            check_category_count(column)
        starts = starts_of(map(len, values))
        check_tally_size(len(self.counts), int(starts[-1]), "categories")
        mine, theirs = np.zeros((2, len(self.counts), starts[-1]))
        shifts = np.repeat((starts - self.starts)[:-1], np.diff(self.starts))
        mine[:, np.arange(len(shifts)) + shifts] = self.counts
        placed = np.concatenate(positions) + np.repeat(starts[:-1], np.diff(other.starts))
        np.add.at(theirs.T, placed, other.counts.T)
        return values, mine, theirs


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
class Categorical(Family[CategoryCounts]):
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


def check_category_count(values: Sequence[Value]) -> None:
    if len(values) > MAX_CATEGORIES:
        raise TallybayesError(
            f"The column that holds {values[0]!r:.60} has over {MAX_CATEGORIES:,} categories, "
            "which is the limit. If it is an ID, give it the family 'ignore'."
        )
