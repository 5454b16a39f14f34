"""Which rows are held out together, and which rows their model may learn."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Integers
from tallybayes._warn import warn
from tallybayes.columns import Batch, Labels
from tallybayes.engine import Stream
from tallybayes.engine.folds import NEVER_HELD_OUT, Assignment, Ties, given_groups, holdout, k_folds
from tallybayes.engine.folds.periods import Periods
from tallybayes.kernels.codes import rows_by_group
from tallybayes.learners import Learner
from tallybayes.learners.ties import find_ties


@dataclass(frozen=True)
class FoldedBatch:
    """A batch, the fold of each of its rows, and how many rows came before it."""

    batch: Batch
    folds: Integers
    start: int

    @cached_property
    def labels(self) -> Labels:
        return self.batch.labels()


@dataclass(frozen=True)
class Folds:
    """Rows in `count` folds. Each pass assigns them again, in the same way, so nothing is stored.

    `time` is the name by which a reader knows the batches' times.
    """

    source: Stream
    count: int
    method: str  # for a reader
    assignment: Assignment
    ties: Ties | None = None  # if the folds are made of whole groups, or of rows with their copies
    time: str | None = None  # if the folds are periods, and a model learns only earlier ones
    _only_batch: list[FoldedBatch] = field(default_factory=list)  # spares reading it again

    @classmethod
    def k_fold(
        cls,
        source: Stream,
        learners: Sequence[Learner],
        count: int,
        seed: int,
        group: str | None,
        time: str | None,
    ) -> Self:
        """Make folds by time, or by group, or stratified. An extra first period is not scored."""
        if count < 2:
            raise TallybayesError(f"Cross-validation needs 2 folds or more, not {count}.")
        if time is not None:
            periods = _past_and_future(source, _even_shares(count + 1), group, time)
            count = len(periods.starts)
            which = f"each of {count} periods" if count > 1 else "the last period"
            method = f"testing on {which} of {time!r} after training on its past"
            return cls(source, count, method, partial(periods.assign, NEVER_HELD_OUT), time=time)
        ties = _ties(source, learners, seed, group)
        method = f"{count}-fold cross-validation{_held_together(ties)}"
        return cls(source, count, method, k_folds(source, count, seed, ties), ties)

    @classmethod
    def hold_out(
        cls,
        source: Stream,
        learners: Sequence[Learner],
        share: float,
        seed: int,
        group: str | None,
        time: str | None,
    ) -> Self:
        """One fold with this share: of the latest rows, or else of groups, or of each class."""
        if not 0 < share < 1:
            raise TallybayesError(f"The share held out is {share}. Give one between 0 and 1.")
        if time is not None:
            periods = _past_and_future(source, [1 - share], group, time)
            method = f"holding out about the last {100 * share:.4g}% by {time!r}"
            return cls(source, 1, method, partial(periods.assign, NEVER_HELD_OUT), time=time)
        ties = _ties(source, learners, seed, group)
        method = f"holding out {100 * share:.4g}%{_held_together(ties)}"
        return cls(source, 1, method, holdout(source, share, seed, ties), ties)

    @classmethod
    def given(cls, batch: Batch, folds: Integers) -> Self:
        """The fold of each row, numbered from 0."""
        count = int(folds.max()) + 1
        return cls(Stream.of(batch), count, "the given folds", lambda _: iter([(batch, folds)]))

    @classmethod
    def whole(cls, source: Stream, time: str | None) -> Self:
        """All rows, for a model that was trained elsewhere: in one fold, or in ten periods."""
        method = "a trained model on new data"
        if time is not None:
            periods = Periods.of(source, time, _even_shares(10))
            count = len(periods.starts) + 1
            return cls(source, count, method, partial(periods.assign, 0), time=time)

        def as_one(batches: Iterable[Batch]) -> Iterator[tuple[Batch, Integers]]:
            return ((batch, np.zeros(batch.table.n_rows, np.int64)) for batch in batches)

        return cls(source, 1, method, as_one)

    def __iter__(self) -> Iterator[FoldedBatch]:
        if self._only_batch:
            yield from self._only_batch
            return
        start = 0
        for batch, folds in self.assignment(self.source):
            folded = FoldedBatch(batch, folds, start)
            yield folded
            start += batch.table.n_rows
        if not folded.start:
            self._only_batch.append(folded)

    def learnt(self, folds: Integers) -> slice | Integers:
        """Which of some rows the whole model learns: all of them, unless there is one fold."""
        return np.flatnonzero(folds) if self.count == 1 else slice(None)

    def training_rows(self, fold: int) -> Stream:
        """The rows that a fold's model may learn."""
        may_learn = np.not_equal if self.time is None else np.less

        def batches() -> Iterator[Batch]:
            return (each.batch.rows(np.flatnonzero(may_learn(each.folds, fold))) for each in self)

        return Stream(batches)


def rows_by_fold(folds: Integers) -> dict[int, Integers]:
    """The positions of each fold's rows, in order."""
    groups = folds - NEVER_HELD_OUT
    sizes = np.bincount(groups)
    parts = np.split(rows_by_group(groups, len(sizes)), np.cumsum(sizes[:-1]))
    return {fold: part for fold, part in enumerate(parts, NEVER_HELD_OUT) if len(part)}


def _ties(source: Stream, learners: Sequence[Learner], seed: int, group: str | None) -> Ties | None:
    return find_ties(learners, source, seed) if group is None else Ties(given_groups, group)


def _held_together(ties: Ties | None) -> str:
    if ties is None:
        return ""
    return (
        ", with duplicate rows together" if ties.group is None else f", grouped by {ties.group!r}"
    )


def _even_shares(count: int) -> list[float]:
    return [at / count for at in range(1, count)]


def _past_and_future(source: Stream, shares: list[float], group: str | None, time: str) -> Periods:
    periods = Periods.of(source, time, shares)
    if not len(periods.starts):
        raise TallybayesError(
            f"The time {time!r} is the same in all rows, so there is no past to train on. "
            "Give another column."
        )
    if group is not None:
        warn(f"the rows are split by {time!r}, so a group of {group!r} may be in several periods")
    return periods
