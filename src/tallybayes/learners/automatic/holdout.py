"""The rows on which AutoBayes chooses terms and weights, and what is left out to score each."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from tallybayes._types import Floats, Integers
from tallybayes._warn import warn
from tallybayes.columns import Batch, Labels
from tallybayes.engine.folds import assign_folds

N_FOLDS = 5
_MOST_COPIES = 2**53  # Beyond this every float is whole, and one copy less is the same number.
_LEAST_CLASS_ROWS = 10  # on average. With fewer, weights that go by class may do so by chance.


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
    groups: Integers | None  # each row's, numbered from 0
    seed: int
    n_jobs: int | None

    @classmethod
    def of(cls, sample: Batch, seed: int, n_jobs: int | None) -> Self:
        labels, groups = sample.labels(), _group_numbers(sample)
        if _are_copies(labels):
            return cls(sample, labels, 1.0, np.ones(len(labels.codes)), groups, seed, n_jobs)
        unit = _effective_unit(labels.weights)
        labels = labels._replace(weights=labels.weights / unit)
        return cls(sample, labels, unit, labels.weights, groups, seed, n_jobs)

    @property
    def n_rows(self) -> int:
        return len(self.labels.codes)

    @property
    def is_grouped(self) -> bool:
        return self.groups is not None

    @cached_property
    def folds(self) -> Integers:
        """Each row's fold, numbered from 0. A group lies within one fold."""
        sample = self.sample if self.is_grouped else self.sample._replace(groups=None)
        return assign_folds(sample, N_FOLDS, self.seed)

    def at_most(self, n_rows: int) -> Integers:
        """The positions of that many random rows, in order."""
        if self.n_rows <= n_rows:
            return np.arange(self.n_rows)
        return np.sort(np.random.default_rng(self.seed).choice(self.n_rows, n_rows, replace=False))


def _group_numbers(sample: Batch) -> Integers | None:
    """None if leaving out groups is leaving out rows, or would leave nothing."""
    if sample.groups is None:
        return None
    codes, values = sample.groups.levels()
    alone = len(values) + np.arange(len(codes))  # A row with no group is a group of its own.
    distinct, numbers = np.unique(np.where(codes < 0, alone, codes), return_inverse=True)
    if len(distinct) == len(codes):
        return None
    if len(distinct) == 1:
        warn(
            "all rows are in one group, so AutoBayes leaves out single rows instead. "
            "Check that the groups are the right column."
        )
        return None
    return numbers


def _are_copies(labels: Labels) -> bool:
    """Whether the weights count rows. Fractions, and a weight for each class, only compare them."""
    weights = labels.weights
    if (weights % 1).any() or weights.sum() > _MOST_COPIES:
        return False
    if len(weights) < _LEAST_CLASS_ROWS * len(labels.classes) or (weights == weights[0]).all():
        return True
    of_class = np.empty(len(labels.classes))
    of_class[labels.codes] = weights
    return bool((of_class[labels.codes] != weights).any())


def _effective_unit(weights: Floats) -> float:
    """The unit in which the weights add up to Kish's effective sample size."""
    scaled = weights / weights.max()
    return float(weights.max() * (scaled**2).sum() / scaled.sum())
