"""The tally of categories: the weight of each value in each class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_CATEGORIES, check_tally_size
from tallybayes._record import require, require_array
from tallybayes._types import Floats, Integers, Names, Value
from tallybayes.kernels.lookup import starts_of
from tallybayes.schema.index import Index
from tallybayes.tallies.base import Respell, Tally, select, subtract_counts


@dataclass(frozen=True, eq=False)
class CategoryCounts(Tally, tag="category_counts"):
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

    def respelt(self, columns: Names, respell: Respell) -> Self:
        return replace(self, values=tuple(map(respell, columns, self.values)))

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


def check_category_count(values: Sequence[Value]) -> None:
    if len(values) > MAX_CATEGORIES:
        raise TallybayesError(
            f"The column that holds {values[0]!r:.60} has over {MAX_CATEGORIES:,} categories, "
            "which is the limit. If it is an ID, give it the family 'ignore'."
        )
