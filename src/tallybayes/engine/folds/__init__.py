"""The assignment of rows to folds, for cross-validation and for learners that hold rows out.

An assignment is made anew in each pass, in the same way, so nothing is stored for a row.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from tallybayes._types import Integers
from tallybayes.columns import Batch
from tallybayes.engine.folds.grouped import Groups
from tallybayes.engine.folds.stratified import WINDOW, stratify
from tallybayes.engine.source import Stream

NEVER_HELD_OUT = -1

Assignment = Callable[[Iterable[Batch]], Iterator[tuple[Batch, Integers]]]


def assign_folds(batch: Batch, count: int, seed: int) -> Integers:
    """Each row's fold, from 0. With fewer rows or groups than `count`, the last are empty."""
    [(_, folds)] = k_folds(Stream.of(batch), count, seed)([batch])
    return folds


def k_folds(source: Stream, count: int, seed: int) -> Assignment:
    """Each group stays whole. Without groups, each class is shared out to within one row."""
    if source.head().groups is None:
        window = max(WINDOW, count)
        return partial(stratify, seed=seed, fold_at=lambda turns: turns % count, window=window)
    groups = Groups.of(source)
    return partial(groups.assign, groups.balanced(count, seed))


def holdout(source: Stream, share: float, seed: int) -> Assignment:
    """Fold 0 has this share of each class, or whole groups with about this share of the rows."""
    if source.head().groups is not None:
        groups = Groups.of(source)
        return partial(groups.assign, np.where(groups.drawn(share, seed), 0, NEVER_HELD_OUT))

    def fold_at(turns: Integers) -> Integers:
        is_due = np.floor((turns + 1) * share + 0.5) > np.floor(turns * share + 0.5)
        return np.where(is_due, 0, NEVER_HELD_OUT)

    return partial(stratify, seed=seed, fold_at=fold_at, window=WINDOW)
