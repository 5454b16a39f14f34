"""`tallybayes.cross_validate`: the ways in which callers give folds, and each row's result."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Floats, Integers
from tallybayes.columns import Batch, Index, as_column, ordered
from tallybayes.engine import Stream
from tallybayes.engine.folds import NEVER_HELD_OUT
from tallybayes.estimators.base import Estimator
from tallybayes.estimators.sources import as_source
from tallybayes.evaluation import Evaluation, Fitted, Folds, Scoreboard, Scored, fit_folds, held_out
from tallybayes.evaluation.scoring import widened
from tallybayes.learners import Learner
from tallybayes.models import Model
from tallybayes.tallies.base import select

Split = tuple[Integers, Integers]  # the rows to train on, and those to score


def cross_validate(
    model: Estimator,
    X: Any,
    y: Any,
    folds: Any = 10,
    random_state: int | None = 0,
    sample_weight: Any = None,
) -> Evaluation:
    """Score each row with a model like this one that has not seen it. `model` is not changed.

    `NaiveBayes` tallies each fold once, and a fold's model is the sum of the others. The other
    models are fitted anew for each fold.

    folds
        A number of stratified folds, drawn with the seed `random_state`; a fold label for each
        row; a scikit-learn splitter, or its splits; a share between 0 and 1 to hold out once; or
        "prefit", to score all rows with `model` as it is.

    >>> import tallybayes as tb
    >>> sizes, fruit = [[1], [2], [3], [7], [8], [9]], ["cherry"] * 3 + ["apple"] * 3
    >>> result = tb.cross_validate(tb.NaiveBayes(), sizes, fruit, folds=3)
    >>> result.accuracy, result.baseline, result.confusion.tolist()
    (1.0, 0.5, [[3, 0], [0, 3]])
    """
    if not isinstance(model, Estimator):
        raise TallybayesError(
            f"The model is {model!r:.80}. Give one such as tallybayes.NaiveBayes(); for pipelines "
            "and the drop-ins, use sklearn.model_selection.cross_validate."
        )
    batch = as_source(X, y, sample_weight).sample(sys.maxsize, seed=0)
    learner, source = model._learner(), Stream.of(batch)
    if isinstance(folds, str) and folds == "prefit":
        dealt, fitted = Folds.whole(source), Fitted.elsewhere(model._model)
    elif isinstance(given := _read_folds(folds, batch, random_state), Folds):
        dealt, fitted = given, fit_folds(learner, given)
    else:
        whole = learner.fit(source)
        return _collected(
            whole, batch, _of_splits(learner, whole, batch, given), "the given splits"
        )
    return _collected(fitted.model, batch, held_out(fitted, dealt, model.n_jobs), dealt.method)


def _read_folds(folds: Any, batch: Batch, seed: int | None) -> Folds | Sequence[Split]:
    source, n_rows = Stream.of(batch), batch.table.n_rows
    if isinstance(folds, Integral):
        return Folds.stratified(source, int(folds), _as_seed(seed))
    if isinstance(folds, Real):
        return Folds.holding_out(source, float(folds), _as_seed(seed))
    if hasattr(folds, "get_n_splits"):
        folds = folds.split(np.empty((n_rows, 1)), batch.labels().codes)
    elif isinstance(folds, str) or not isinstance(folds, Iterable):
        raise TallybayesError(
            f"folds is {folds!r:.60}. Give a number, a label for each row, a splitter, "
            "a share to hold out, or 'prefit'."
        )
    folds = list(folds) if isinstance(folds, Iterator) else folds
    if isinstance(folds, list | tuple) and folds and _is_split(folds[0]):
        rows = np.arange(n_rows)
        splits = [(rows[train], rows[test]) for train, test in folds]
        numbers = _as_partition(splits, n_rows)
        return splits if numbers is None else Folds.given(batch, numbers)
    return Folds.given(batch, _numbered(folds, n_rows))


def _as_seed(seed: object) -> int:
    if seed is None:
        return int(np.random.default_rng().integers(2**63))
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise TallybayesError(f"random_state is {seed!r}. Give a whole number from 0, or None.")
    return int(seed)


def _is_split(item: object) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2 and np.ndim(item[0]) == 1


def _as_partition(splits: Sequence[Split], n_rows: int) -> Integers | None:
    """Each row's fold, if no row is held out twice and each split trains on all the others."""
    folds = np.full(n_rows, NEVER_HELD_OUT)
    for fold, (train, test) in enumerate(splits):
        uses = np.bincount(np.append(train, test), minlength=n_rows)
        if (uses != 1).any() or (folds[test] != NEVER_HELD_OUT).any() or not len(test):
            return None
        folds[test] = fold
    return folds


def _numbered(labels: Any, n_rows: int) -> Integers:
    codes, values = as_column(labels).levels()
    if len(codes) != n_rows or (codes < 0).any() or codes.min() == codes.max():
        raise TallybayesError(
            f"folds has {(codes >= 0).sum():,} labels, {len(values):,} of them distinct. "
            f"Give one for each of the {n_rows:,} rows, in two folds or more."
        )
    used = [values[code] for code in np.flatnonzero(np.bincount(codes)).tolist()]
    return Index(ordered(used)).find(values)[codes]


def _of_splits(
    learner: Learner, whole: Model, batch: Batch, splits: Sequence[Split]
) -> Iterator[Scored]:
    """Splits that overlap or leave rows out are fitted one by one, each as a hold-out."""
    for fold, (train, test) in enumerate(splits):
        rows = np.append(train, test)
        roles = np.repeat([NEVER_HELD_OUT, 0], [len(train), len(test)])
        dealt = Folds.given(batch.rows(rows), roles)
        fitted = fit_folds(learner, dealt)
        for scored in held_out(fitted, dealt, learner.n_jobs):
            shares, decided = widened(scored.probabilities, scored.decided, fitted.model, whole)
            scored = scored._replace(start=0, rows=rows[scored.start + scored.rows])
            yield scored._replace(folds=scored.folds + fold, probabilities=shares, decided=decided)


def _collected(model: Model, batch: Batch, blocks: Iterable[Scored], method: str) -> Evaluation:
    """A row that is held out several times counts each time, and keeps its last result."""
    n_rows, board = batch.table.n_rows, Scoreboard(model, exact_scores=inf)
    proba = np.empty((n_rows, len(model.classes)))
    decided, folds = np.zeros(n_rows, np.int64), np.full(n_rows, NEVER_HELD_OUT)
    for scored in blocks:
        board.add(scored)
        rows = scored.start + scored.rows
        _whole_rows(proba)[rows] = _whole_rows(scored.probabilities)
        decided[rows], folds[rows] = scored.decided, scored.folds
    is_held = folds != NEVER_HELD_OUT
    result = Evaluation(board, method, board.rows / int(is_held.sum()))
    if (classes := ordered(board.classes)) != model.classes:
        proba = select(proba, Index(model.classes).find(classes), axis=1)
    proba[np.flatnonzero(~is_held)] = np.nan
    labels = model.class_array[decided]
    result.proba, result.folds = proba, folds
    result.predictions = labels if is_held.all() else np.where(is_held, labels, np.array(None))
    return result


def _whole_rows(table: Floats) -> Array:
    """Each row as one element, which NumPy moves several times faster."""
    return table.view(f"V{table.itemsize * table.shape[1]}")[:, 0]
