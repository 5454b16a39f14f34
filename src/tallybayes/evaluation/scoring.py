"""Scoring each fold with the model that has not seen it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from tallybayes._types import Floats, Integers
from tallybayes.columns import Labels, Table
from tallybayes.engine import blocks, in_threads
from tallybayes.evaluation.fitting import Fitted
from tallybayes.evaluation.folds import FoldedBatch, Folds, rows_by_fold
from tallybayes.evaluation.result import Evaluation
from tallybayes.evaluation.scoreboard import Scoreboard
from tallybayes.evaluation.scored import Scored
from tallybayes.models import Model
from tallybayes.schema.index import Index
from tallybayes.tallies.base import select

MODELS_PER_PASS = 20  # More folds take more passes, and no more memory.

_BLOCK_BYTES = 8 * 2**20  # A block stays in the cache while each fold's rows are picked from it.


def evaluate(
    fitted: Fitted,
    folds: Folds,
    n_jobs: int | None,
    watchers: Sequence[Callable[[Scored], None]] = (),
) -> Evaluation:
    """The metrics of the held-out rows. The `watchers` are shown each block of them."""
    board = Scoreboard(fitted.model, folds)
    for scored in held_out(fitted, folds, n_jobs):
        board.add(scored)
        for watch in watchers:
            watch(scored)
    return Evaluation(board, folds.method)


def held_out(fitted: Fitted, folds: Folds, n_jobs: int | None) -> Iterator[Scored]:
    """The blocks' held-out rows, with a probability for each class of `fitted.model`.

    The same pass finds the training error.
    """
    coming, whole, is_trained = iter(fitted.by_fold), fitted.model, fitted.is_trained_here
    while models := dict(islice(coming, MODELS_PER_PASS)):
        _estimate([whole, *models.values()])
        for folded in folds:
            table = whole.plan.matched(folded.batch.table)
            row_bytes = whole.scorer.row_bytes(table) + 8 * len(whole.classes)
            _ = folded.labels  # Made here, before the threads start.
            job = partial(_score, whole, models, folded, folds.learnt if is_trained else None)
            yield from in_threads(job, blocks(table.n_rows, row_bytes, _BLOCK_BYTES), n_jobs)
        is_trained = False


def _estimate(models: Iterable[Model]) -> None:
    """Estimate the models before the threads start, so that no two threads both do it."""
    for model in models:
        _ = model.scorer


def _score(
    whole: Model,
    models: dict[int, Model],
    folded: FoldedBatch,
    learnt: Callable[[Integers], slice | Integers] | None,
    rows: slice,
) -> Scored:
    block, folds = folded.batch.rows(rows), folded.folds[rows]
    table, labels = block.table, folded.labels.rows(rows)
    training = np.zeros(2)
    if learnt:
        own = learnt(folds)
        training = _wrong_and_all(whole, table.rows(own), labels.rows(own))
    by_fold = {fold: part for fold, part in rows_by_fold(folds).items() if fold in models}
    held = np.concatenate([np.empty(0, np.int64), *by_fold.values()])
    results = [_decide(whole, models[fold], table.rows(part)) for fold, part in by_fold.items()]
    nothing = np.empty((0, len(whole.classes))), held[:0]
    probabilities, decided = map(np.concatenate, zip(nothing, *results, strict=True))
    return Scored(
        models,
        block,
        held,
        held + (folded.start + rows.start),
        folds[held],
        labels.rows(held),
        probabilities,
        decided,
        training,
    )


def _decide(whole: Model, model: Model, table: Table) -> tuple[Floats, Integers]:
    probabilities = model.probabilities(table, n_jobs=1)
    return widen(probabilities, model.decide(probabilities), model, whole)


def widen(
    probabilities: Floats, decided: Integers, model: Model, whole: Model
) -> tuple[Floats, Integers]:
    """A fold's results by the classes of the whole. A class of that fold alone gets 0."""
    if model.classes == whole.classes:
        return probabilities, decided
    probabilities = select(probabilities, Index(model.classes).find(whole.classes), axis=1)
    return probabilities, Index(whole.classes).find(model.classes)[decided]


def _wrong_and_all(model: Model, table: Table, labels: Labels) -> Floats:
    truth = Index(model.classes).find(labels.classes)[labels.codes]
    wrong = model.decisions(table, n_jobs=1) != truth
    return np.array([(labels.weights * wrong).sum(), labels.weights.sum()])
