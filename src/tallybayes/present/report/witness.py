"""Watches the held-out rows go by, and keeps a few with the models that scored them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tallybayes._types import Floats, Integers, Value
from tallybayes.columns import Batch, Index
from tallybayes.evaluation import Scored
from tallybayes.evaluation.folds import rows_by_fold
from tallybayes.models import Model
from tallybayes.present.explanations.rows import Explanation, each_explanation

_MISTAKES = 6
_MOST_FOLDS = 100  # whose models are kept for the sample


class Mistake(NamedTuple):
    row: int  # its position in the data
    truth: Value
    batch: Batch
    explanation: Explanation  # against the true class


class _Best:
    """The rows of highest priority so far."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._priority = np.empty(0)
        self.positions: Integers = np.empty(0, np.int64)
        self.folds: Integers = np.empty(0, np.int64)
        self.batch: Batch | None = None
        self.models: dict[int, Model] = {}

    def offer(self, scored: Scored, priority: Floats) -> None:
        """A row of priority -inf is never kept."""
        least = self._priority[-1] if len(self._priority) == self._size else -np.inf
        new = np.flatnonzero(priority > least)
        if not len(new):
            return
        new = new[np.argsort(-priority[new], kind="stable")[: self._size]]
        batch, priority = (
            scored.block.rows(scored.rows[new]),
            np.append(self._priority, priority[new]),
        )
        kept = np.argsort(-priority, kind="stable")[: self._size]
        self._priority = priority[kept]
        self.positions = np.append(self.positions, scored.positions[new])[kept]
        self.folds = np.append(self.folds, scored.folds[new])[kept]
        self.batch = (self.batch.joined([batch]) if self.batch else batch).rows(kept)
        models = self.models | scored.models
        self.models = {fold: models[fold] for fold in set(self.folds.tolist())}


class Witness:
    """Keeps the most confident mistakes, and an even sample of `sample_size` rows."""

    def __init__(self, whole: Model, sample_size: int) -> None:
        self._classes = Index(whole.classes)
        self._random = np.random.default_rng(0)
        self._sample, self._mistakes = _Best(sample_size), _Best(_MISTAKES)

    def __call__(self, scored: Scored) -> None:
        codes, classes, weights = scored.labels
        truth, rows = self._classes.find(classes)[codes], np.arange(len(codes))
        drawn = (weights > 0) & (scored.folds < _MOST_FOLDS)
        self._sample.offer(scored, np.where(drawn, self._random.random(len(rows)), -np.inf))
        # Probabilities round to 1 long before those of the true class round to 0.
        of_truth = scored.probabilities[rows, truth] * (truth >= 0)
        doubt = 1 - scored.probabilities[rows, scored.decided]
        confidence = -np.log(np.maximum(np.maximum(doubt, of_truth), 1e-300))
        is_wrong = (weights > 0) & (truth != scored.decided)
        self._mistakes.offer(scored, np.where(is_wrong, confidence, -np.inf))

    def explanations(self) -> Iterator[Explanation]:
        """Of the sample, each by the model that had not seen it."""
        sample = self._sample
        for fold, rows in rows_by_fold(sample.folds).items():
            assert sample.batch
            yield from each_explanation(sample.models[fold], sample.batch.table.rows(rows))

    def mistakes(self) -> Iterator[Mistake]:
        kept = self._mistakes
        for at, (position, fold) in enumerate(zip(kept.positions, kept.folds, strict=True)):
            assert kept.batch
            model, row = kept.models[fold], kept.batch.rows(slice(at, at + 1))
            [truth] = row.target.values()
            [explanation] = each_explanation(
                model, row.table, Index(model.classes).find([truth])[0]
            )
            yield Mistake(int(position), truth, row, explanation)
