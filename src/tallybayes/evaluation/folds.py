"""Which rows are held out together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._kernel import kernel
from tallybayes._types import Floats, Integers, Value
from tallybayes.columns import Batch
from tallybayes.engine import Stream

NEVER_HELD_OUT = -1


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
    new_dealer: Callable[[], Callable[[Batch, int], Integers]]
    _only_batch: list[Dealt] = field(default_factory=list)  # spares reading it again

    @classmethod
    def stratified(cls, source: Stream, count: int, seed: int) -> Self:
        """Each class is shared out evenly, to within one row."""
        if count < 2:
            raise TallybayesError(f"Cross-validation needs 2 folds or more, not {count}.")
        method = f"{count}-fold cross-validation"
        return cls(source, count, method, lambda: _Dealer(seed, lambda turns: turns % count))

    @classmethod
    def holding_out(cls, source: Stream, share: float, seed: int) -> Self:
        """One fold, with this share of each class."""
        if not 0 < share < 1:
            raise TallybayesError(f"The share held out is {share}. Give one between 0 and 1.")

        def fold_at(turns: Integers) -> Integers:
            due = np.floor((turns + 1) * share + 0.5) > np.floor(turns * share + 0.5)
            return np.where(due, 0, NEVER_HELD_OUT)

        return cls(source, 1, f"holding out {100 * share:.4g}%", lambda: _Dealer(seed, fold_at))

    @classmethod
    def given(cls, source: Stream, folds: Integers) -> Self:
        """The fold of each row, numbered from 0."""

        def look_up(batch: Batch, start: int) -> Integers:
            return folds[start : start + batch.table.n_rows]

        return cls(source, int(folds.max()) + 1, "the given folds", lambda: look_up)

    @classmethod
    def whole(cls, source: Stream) -> Self:
        """All rows in one fold, for a model that was trained elsewhere."""

        def first(batch: Batch, start: int) -> Integers:
            return np.zeros(batch.table.n_rows, np.int64)

        return cls(source, 1, "a trained model on new data", lambda: first)

    def __iter__(self) -> Iterator[Dealt]:
        if self._only_batch:
            yield from self._only_batch
            return
        deal, start = self.new_dealer(), 0
        for batch in self.source:
            dealt = Dealt(batch, deal(batch, start), start)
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


class _Dealer:
    """Gives each class's rows successive turns, in a random order, as cards are dealt.

    A class goes on from the turn that it reached in the last batch. A new class starts where the
    others end, so that small classes do not all fall in the first folds.
    """

    def __init__(self, seed: int, fold_at: Callable[[Integers], Integers]) -> None:
        self._random, self._fold_at = np.random.default_rng(seed), fold_at
        self._next_turn: dict[Value, int] = {}

    def __call__(self, batch: Batch, start: int) -> Integers:
        codes, classes, _ = batch.labels()
        counts = np.bincount(codes, minlength=len(classes))
        # In order of appearance, which does not depend on whether labels are numbers or strings.
        for at in np.argsort(_first_rows(codes, len(classes))).tolist():
            self._next_turn.setdefault(classes[at], start)
            start += int(counts[at])
        next_turn = np.array([self._next_turn[label] for label in classes], np.int64)
        self._next_turn.update(zip(classes, (next_turn + counts).tolist(), strict=True))
        # Each class has its stretch of one deck, and its rows draw from that stretch in turn.
        tops = np.cumsum(counts) - counts
        deck = self._fold_at(np.arange(len(codes)) + np.repeat(next_turn - tops, counts))
        return _drawn(deck, codes, tops, counts, self._random.random(len(codes)))


def rows_by_fold(folds: Integers) -> dict[int, Integers]:
    """The positions of each fold's rows, in order."""
    ends = np.cumsum(np.bincount(folds - NEVER_HELD_OUT))
    parts = np.split(_grouped(folds, ends.copy()), ends[:-1])
    return {fold: part for fold, part in enumerate(parts, NEVER_HELD_OUT) if len(part)}


def _first_rows(codes: Integers, n_classes: int) -> Integers:
    first = np.full(n_classes, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return first


@kernel
def _drawn(
    deck: Integers, codes: Integers, tops: Integers, left: Integers, chances: Floats
) -> Integers:
    """Each row takes one of the cards that its class has left (Fisher and Yates)."""
    drawn = np.empty(len(codes), np.int64)
    for row, label in enumerate(codes):
        card = tops[label] + int(chances[row] * left[label])
        left[label] -= 1
        drawn[row], deck[card] = deck[card], deck[tops[label] + left[label]]
    return drawn


@kernel
def _grouped(folds: Integers, ends: Integers) -> Integers:
    """A counting sort."""
    order = np.empty(len(folds), np.int64)
    for row in range(len(folds) - 1, -1, -1):
        ends[folds[row] - NEVER_HELD_OUT] -= 1
        order[ends[folds[row] - NEVER_HELD_OUT]] = row
    return order
