"""Which rows are held out together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Integers
from tallybayes.columns import Batch
from tallybayes.engine import Stream
from tallybayes.engine.folds import NEVER_HELD_OUT, holdout, k_folds
from tallybayes.kernels.folds import sort_by_group


class Dealt(NamedTuple):
    """A batch, the fold of each of its rows, and how many rows came before it."""

    batch: Batch
    folds: Integers
    start: int


@dataclass(frozen=True)
class Folds:
    """Rows in `count` folds. Each pass deals them again, in the same way, so nothing is stored."""

    source: Stream
    count: int
    method: str  # for a reader
    deal: Callable[[Stream], Iterator[tuple[Batch, Integers]]]
    _only_batch: list[Dealt] = field(default_factory=list)  # spares reading it again

    @classmethod
    def stratified(cls, source: Stream, count: int, seed: int) -> Self:
        """Each class is shared out evenly, to within one row."""
        if count < 2:
            raise TallybayesError(f"Cross-validation needs 2 folds or more, not {count}.")
        return cls(source, count, f"{count}-fold cross-validation", k_folds(source, count, seed))

    @classmethod
    def holding_out(cls, source: Stream, share: float, seed: int) -> Self:
        """One fold, with this share of each class."""
        if not 0 < share < 1:
            raise TallybayesError(f"The share held out is {share}. Give one between 0 and 1.")
        return cls(source, 1, f"holding out {100 * share:.4g}%", holdout(source, share, seed))

    @classmethod
    def given(cls, batch: Batch, folds: Integers) -> Self:
        """The fold of each row, numbered from 0."""
        count = int(folds.max()) + 1
        return cls(Stream.of(batch), count, "the given folds", lambda _: iter([(batch, folds)]))

    @classmethod
    def whole(cls, source: Stream) -> Self:
        """All rows in one fold, for a model that was trained elsewhere."""

        def as_one(batches: Stream) -> Iterator[tuple[Batch, Integers]]:
            return ((batch, np.zeros(batch.table.n_rows, np.int64)) for batch in batches)

        return cls(source, 1, "a trained model on new data", as_one)

    def __iter__(self) -> Iterator[Dealt]:
        if self._only_batch:
            yield from self._only_batch
            return
        start = 0
        for batch, folds in self.deal(self.source):
            dealt = Dealt(batch, folds, start)
            yield dealt
            start += batch.table.n_rows
        if not dealt.start:
            self._only_batch.append(dealt)

    def learnt(self, folds: Integers) -> slice | Integers:
        """Which of some rows the whole model learns: all of them, unless there is one fold."""
        return np.flatnonzero(folds) if self.count == 1 else slice(None)

    def without(self, fold: int) -> Stream:
        """The rows that a fold's model may learn."""
        return Stream(lambda: (b.rows(np.flatnonzero(folds != fold)) for b, folds, _ in self))


def rows_by_fold(folds: Integers) -> dict[int, Integers]:
    """The positions of each fold's rows, in order."""
    groups = folds - NEVER_HELD_OUT
    sizes = np.bincount(groups)
    ends = np.cumsum(sizes)
    order = np.empty(len(folds), np.int64)
    sort_by_group(groups, ends - sizes, order)
    parts = np.split(order, ends[:-1])
    return {fold: part for fold, part in enumerate(parts, NEVER_HELD_OUT) if len(part)}
