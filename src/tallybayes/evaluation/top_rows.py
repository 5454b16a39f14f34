"""Keeping a few of the held-out rows that stream by, with the models that scored them."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.columns import Batch
from tallybayes.evaluation.folds import rows_by_fold
from tallybayes.evaluation.scored import Scored
from tallybayes.models import Model


class KeptRows(NamedTuple):
    """Copies of some rows of `Scored` blocks."""

    batch: Batch
    priority: Floats
    positions: Integers
    folds: Integers
    decided: Integers
    probability: Floats  # of the decided class

    def rows(self, chosen: Integers) -> Self:
        arrays: list[Array] = [array[chosen] for array in self[1:]]
        return type(self)(self.batch.rows(chosen), *arrays)

    def joined(self, others: list[Self]) -> Self:
        batch = self.batch.joined([other.batch for other in others]) if others else self.batch
        arrays = zip(*(each[1:] for each in (self, *others)), strict=True)
        return type(self)(batch, *map(np.concatenate, arrays))


class TopRows:
    """The `size` rows of highest priority. Of equals, those that came first stay."""

    def __init__(self, size: int) -> None:
        self.models: dict[int, Model] = {}
        self.least = -np.inf  # A row needs a higher priority to be kept.
        self._size = size
        self._parts: list[KeptRows] = []

    def offer(self, scored: Scored, chosen: Integers, priority: Floats) -> None:
        """Consider the scored rows at the `chosen` positions, each with its priority."""
        best = np.flatnonzero(priority > self.least)
        if not len(best):
            return
        best = best[self._highest(priority[best])]
        rows = chosen[best]
        decided, folds = scored.decided[rows], scored.folds[rows]
        batch = scored.block.rows(scored.rows[rows])
        probability = scored.probabilities[rows, decided]
        part = KeptRows(batch, priority[best], scored.positions[rows], folds, decided, probability)
        self._parts.append(part)
        self.models |= {fold: scored.models[fold] for fold in np.unique(folds).tolist()}
        if sum(len(part.folds) for part in self._parts) >= 2 * self._size:
            self._trim()

    def by_fold(self) -> Iterator[tuple[Model, KeptRows]]:
        """The kept rows, with the model that had not seen them."""
        if self._parts:
            kept = self._trim()
            for fold, rows in rows_by_fold(kept.folds).items():
                yield self.models[fold], kept.rows(rows)

    def clear(self) -> None:
        """Let go of the rows and models. Later rows must still beat them."""
        self._parts, self.models = [], {}

    def _trim(self) -> KeptRows:
        first, *others = self._parts
        together = first.joined(others)
        kept = together.rows(self._highest(together.priority))
        self._parts = [kept]
        self.models = {fold: self.models[fold] for fold in np.unique(kept.folds).tolist()}
        if len(kept.priority) == self._size:
            self.least = kept.priority.min()
        return kept

    def _highest(self, priority: Floats) -> Integers:
        if len(priority) <= self._size:
            return np.arange(len(priority))
        contenders = np.flatnonzero(priority >= np.partition(priority, -self._size)[-self._size])
        return contenders[np.argsort(-priority[contenders], kind="stable")[: self._size]]
