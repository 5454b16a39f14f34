"""The rows on which AutoBayes chooses terms and weights, and what is left out to score each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tallybayes._types import Floats, Integers
from tallybayes.columns import Batch, Labels

N_FOLDS = 5


@dataclass(frozen=True)
class Holdout:
    """A sample in which each row is scored by a tally that has not learnt it.

    Without groups, that tally lacks only the row's `left_out` weight. With groups, it lacks the
    row's whole fold, since the row's siblings would give its class away.
    """

    sample: Batch
    labels: Labels  # of the sample, with the weights divided by `unit`
    unit: float  # the sample weight that counts as one row
    left_out: Floats  # for each row, how much of its weight in `labels` is taken away to score it
    seed: int
    n_jobs: int | None

    @classmethod
    def of(cls, sample: Batch, seed: int, n_jobs: int | None) -> Self:
        labels = sample.labels()
        if not (labels.weights % 1).any():  # Whole weights stand for copies. One is left out.
            return cls(sample, labels, 1.0, np.ones(len(labels.codes)), seed, n_jobs)
        unit = _effective_unit(labels.weights)
        labels = labels._replace(weights=labels.weights / unit)
        return cls(sample, labels, unit, labels.weights, seed, n_jobs)

    @property
    def n_rows(self) -> int:
        return len(self.labels.codes)

    @property
    def is_grouped(self) -> bool:
        return False

    @cached_property
    def folds(self) -> Integers:
        """Each row's fold, numbered from 0. A group lies within one fold."""
        return np.random.default_rng([self.seed, 1]).permutation(self.n_rows) % N_FOLDS

    def at_most(self, n_rows: int) -> Integers:
        """The positions of that many random rows, in order."""
        if self.n_rows <= n_rows:
            return np.arange(self.n_rows)
        return np.sort(np.random.default_rng(self.seed).choice(self.n_rows, n_rows, replace=False))


def labels_at(labels: Labels, rows: slice | Integers) -> Labels:
    return Labels(labels.codes[rows], labels.classes, labels.weights[rows])


def _effective_unit(weights: Floats) -> float:
    """The unit in which the weights add up to Kish's effective sample size."""
    scaled = weights / weights.max()
    return float(weights.max() * (scaled**2).sum() / scaled.sum())
