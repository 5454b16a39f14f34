"""A model for each fold, which has seen nothing of that fold."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Integers
from tallybayes._warn import silence
from tallybayes.columns import Labels, as_column
from tallybayes.engine import Stream, add_up, blocks, in_threads
from tallybayes.engine.folds import NEVER_HELD_OUT
from tallybayes.evaluation.folds import FoldedBatch, Folds, rows_by_fold
from tallybayes.families.base import BLOCK_BYTES
from tallybayes.learners import Learner
from tallybayes.models import Model, Plan, Statistics
from tallybayes.schema.categories import UNFAMILIAR
from tallybayes.schema.index import Index

_MOST_CELLS = 256  # folds times classes, in one tally


class Fitted(NamedTuple):
    """The model of all the training rows, and those of the folds, each made when asked for."""

    model: Model
    by_fold: Iterable[tuple[int, Model]]
    is_trained_here: bool = True

    @classmethod
    def elsewhere(cls, model: Model, folds: Folds) -> Self:
        """A model whose training rows are not at hand, for `Folds.whole`."""
        return cls(model, [(fold, model) for fold in range(folds.count)], is_trained_here=False)


def fit_folds(learner: Learner, folds: Folds) -> Fitted:
    """Fit a model for each fold: in one pass for a mere tally, but anew for a structure."""
    _check_size(folds)
    silence(UNFAMILIAR)  # Held-out rows are bound to hold categories that are new to their model.
    if folds.count == 1:
        model = learner.fit(folds.training_rows(0))
        return Fitted(model, [(0, model)])
    if learner.has_structure:
        model = learner.fit(folds.source)
        fit = learner.align_with(model).fit
        return Fitted(model, ((at, fit(folds.training_rows(at))) for at in range(folds.count)))
    parts = _tally_folds(learner, folds)
    whole = learner.model_of(add_up(parts.values()))
    always = parts.pop(NEVER_HELD_OUT, None)
    sums_of = _sums_of_others if folds.time is None else _sums_of_earlier
    sums = sums_of(sorted(parts.items()), always)
    return Fitted(whole, ((fold, learner.model_of(each)) for fold, each in sums))


def _check_size(folds: Folds) -> None:
    """Refuse too few rows, reading only as far as needed: nearly always the first batch."""
    if folds.time is not None:  # Periods are made from the rows that there are.
        return
    if folds.ties is None and 1 < folds.count <= folds.source.head().table.n_rows:
        return
    rows, found = 0, set[int]()
    for folded in folds:
        rows += len(folded.folds)
        found.update(np.unique(folded.folds).tolist())
        if len(found) >= max(2, folds.count):
            return
    if folds.ties and folds.ties.group is not None:
        remedy = f"Use {len(found)} folds" if len(found) > 1 else "Group by another column"
        raise TallybayesError(
            f"The data has too few groups ({len(found):,}) for {folds.method}. {remedy}."
        )
    remedy = "Use fewer folds" if folds.count > 1 else "Hold out another share"
    raise TallybayesError(
        f"The data has too few rows ({rows:,}) for {folds.method}. {remedy}, or give more rows."
    )


class _ByFold(dict[int, Statistics]):
    def __add__(self, other: Self) -> "_ByFold":
        shared = {fold: self[fold] + other[fold] for fold in self.keys() & other.keys()}
        return _ByFold(self | other | shared)


def _tally_folds(learner: Learner, folds: Folds) -> _ByFold:
    plan = learner.plan(folds.source)

    def tally(folded: FoldedBatch) -> _ByFold:
        nonlocal plan
        plan = plan.decide_families(plan.matched(folded.batch.table))
        labels = folded.labels
        is_coupled = any(group.family.couples_classes for group in plan.groups)
        if is_coupled or folds.count * len(labels.classes) > _MOST_CELLS:
            return _apart(plan, folded, learner.n_jobs)
        return _together(plan, folded, labels, learner.n_jobs)

    return add_up(map(tally, folds))


def _together(plan: Plan, folded: FoldedBatch, labels: Labels, n_jobs: int | None) -> _ByFold:
    """Each class of each fold is tallied as a class of its own, so that no row is copied."""
    size = len(labels.classes)
    batch = folded.batch._replace(target=as_column(folded.folds * size + labels.codes))
    statistics = Statistics.of(plan, Stream.of(batch), n_jobs)
    cells = Index(statistics.classes)
    by_fold = _ByFold()
    for fold in sorted({cell // size for cell in statistics.classes}):
        own = cells.find(range(fold * size, (fold + 1) * size))
        by_fold[fold] = statistics.select_classes(labels.classes, own)
    return by_fold


def _apart(plan: Plan, folded: FoldedBatch, n_jobs: int | None) -> _ByFold:
    def tally(piece: tuple[int, Integers]) -> _ByFold:
        fold, rows = piece
        return _ByFold({fold: Statistics.of(plan, Stream.of(folded.batch.rows(rows)), n_jobs=1)})

    row_bytes = plan.row_bytes(plan.matched(folded.batch.table))
    pieces = [
        (fold, rows[part])
        for fold, rows in rows_by_fold(folded.folds).items()
        for part in blocks(len(rows), row_bytes, BLOCK_BYTES)
    ]
    return add_up(in_threads(tally, pieces, n_jobs))


def _sums_of_earlier(
    parts: Sequence[tuple[int, Statistics]], past: Statistics | None
) -> Iterator[tuple[int, Statistics]]:
    assert past
    for fold, statistics in parts:
        yield fold, past
        past += statistics


def _sums_of_others(
    parts: Sequence[tuple[int, Statistics]], outside: Statistics | None
) -> Iterator[tuple[int, Statistics]]:
    """Yield the sum of the other parts for each part, by halving, in k log k additions.

    Subtracting would leave a fold's rounding behind.
    """
    if len(parts) == 1:
        assert outside
        yield parts[0][0], outside
        return
    left, right = parts[: len(parts) // 2], parts[len(parts) // 2 :]
    for half, other in ((left, right), (right, left)):
        others = add_up(filter(None, [outside, *(statistics for _, statistics in other)]))
        yield from _sums_of_others(half, others)
