"""`tallybayes.cross_validate`: the ways in which callers give folds, and each row's result."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from math import inf
from numbers import Integral, Real
from typing import Any

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Floats, Integers
from tallybayes._warn import warns_once
from tallybayes.columns import Batch, as_column, ordered
from tallybayes.columns.inputs import library_of
from tallybayes.engine import Stream
from tallybayes.engine.folds import NEVER_HELD_OUT
from tallybayes.engine.sampling import draw
from tallybayes.estimators.base import Estimator
from tallybayes.estimators.sources import as_source, name_of
from tallybayes.evaluation import Evaluation, Fitted, Folds, Scoreboard, Scored, fit_folds, held_out
from tallybayes.evaluation.scoring import widen
from tallybayes.learners import Learner
from tallybayes.models import Model
from tallybayes.models.review import review_training
from tallybayes.schema.index import Index
from tallybayes.tallies.base import select

Split = tuple[Integers, Integers]  # the rows to train on, and those to score


@warns_once
def cross_validate(
    model: Estimator,
    X: Any,
    y: Any,
    folds: Any = 10,
    random_state: int | None = 0,
    sample_weight: Any = None,
    groups: Any = None,
    time: Any = None,
) -> Evaluation:
    """Score each row with a model like this one that has not seen it. `model` is not changed.

    `NaiveBayes` tallies each fold once, and a fold's model is the sum of the others. The other
    models are fitted anew for each fold.

    folds
        A number of stratified folds, drawn with the seed `random_state`; a fold label for each
        row; a scikit-learn splitter, or its splits; a share between 0 and 1 to hold out once; or
        "prefit", to score all rows with `model` as it is.
    groups
        A value for each row, or a column's name, which is then no feature. Each group's rows stay
        in one fold. A splitter is given the groups, and so is `AutoBayes`.
    time
        Dates or numbers, given likewise. Each of `folds` successive periods, or the last share, is
        scored by a model of the rows before it. Only a column of dates remains a feature.

    >>> import tallybayes as tb
    >>> sizes, fruit = [[1], [2], [3], [7], [8], [9]], ["cherry"] * 3 + ["apple"] * 3
    >>> result = tb.cross_validate(tb.NaiveBayes(), sizes, fruit, folds=3)
    >>> result.accuracy, result.baseline, result.confusion.tolist()
    (1.0, 0.5, [[3, 0], [0, 3]])
    """
    batch, splits = read_rows(model, X, y, folds, random_state, sample_weight, groups, time)
    if isinstance(splits, Folds):
        fitted = fitted_to(model, splits, folds)
        board = Scoreboard(fitted.model, splits, exact_scores=inf)
        result = _collected(board, batch, held_out(fitted, splits, model.n_jobs), splits.method)
    else:
        learner = model._learner()
        whole = learner.fit(Stream.of(batch))
        review_training(whole)
        board = Scoreboard(whole, None, exact_scores=inf)
        blocks = _of_splits(learner.align_with(whole), whole, batch, splits)
        result = _collected(board, batch, blocks, "the given splits")
    result._library = library_of(X)
    return result


def read_rows(
    model: Estimator,
    X: Any,
    y: Any,
    folds: Any,
    seed: int | None,
    sample_weight: Any,
    groups: Any,
    time: Any,
) -> tuple[Batch, Folds | Sequence[Split]]:
    """Return the rows and their folds, from the arguments of `cross_validate`."""
    if not isinstance(model, Estimator):
        raise TallybayesError(
            f"The model is {model!r:.80}. Give one such as tallybayes.NaiveBayes(); for pipelines "
            "and the drop-ins, use sklearn.model_selection.cross_validate."
        )
    batch = draw(as_source(X, y, sample_weight, groups, time), sys.maxsize, seed=0).batch
    if _is_prefit(folds):
        batch = model._model.with_known_labels(batch)
    group_name = None if groups is None else name_of(groups) or "groups"
    time_name = None if time is None else name_of(time) or "time"
    return batch, _read_folds(folds, batch, model._learner(), seed, group_name, time_name)


def fitted_to(model: Estimator, folds: Folds, asked: Any) -> Fitted:
    """Return a model for each fold: this very one if "prefit" was `asked`, or else one like it."""
    if _is_prefit(asked):
        return Fitted.elsewhere(model._model, folds)
    fitted = fit_folds(model._learner(), folds)
    review_training(fitted.model)
    return fitted


def _is_prefit(folds: Any) -> bool:
    return isinstance(folds, str) and folds == "prefit"


def _read_folds(
    folds: Any,
    batch: Batch,
    learner: Learner,
    seed: int | None,
    group: str | None,
    time: str | None,
) -> Folds | Sequence[Split]:
    source, n_rows = Stream.of(batch), batch.table.n_rows
    if _is_prefit(folds):
        return Folds.whole(source, time)
    if isinstance(folds, Integral):
        return Folds.k_fold(source, [learner], int(folds), _as_seed(seed), group, time)
    if isinstance(folds, Real):
        return Folds.hold_out(source, [learner], float(folds), _as_seed(seed), group, time)
    if time is not None:
        raise TallybayesError(
            "The time decides the folds. Give `folds` a number of periods, a share to hold out, "
            "or 'prefit'; or leave out `time`."
        )
    if hasattr(folds, "get_n_splits"):
        folds = folds.split(np.empty((n_rows, 1)), batch.labels().codes, *_group_numbers(batch))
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


def _group_numbers(batch: Batch) -> list[Integers]:
    """A splitter's last argument, if there are groups. A row with none is a group of its own."""
    if batch.groups is None:
        return []
    codes, values = batch.groups.levels()
    numbers = np.append(Index(ordered(values)).find(values), -1)[codes]
    return [np.where(codes < 0, len(values) + np.arange(len(codes)), numbers)]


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
    """Evaluate given splits. Those that overlap or leave rows out are each a hold-out."""
    for fold, (train, test) in enumerate(splits):
        rows = np.append(train, test)
        roles = np.repeat([NEVER_HELD_OUT, 0], [len(train), len(test)])
        holdout = Folds.given(batch.rows(rows), roles)
        fitted = fit_folds(learner, holdout)
        for scored in held_out(fitted, holdout, learner.n_jobs):
            shares, decided = widen(scored.probabilities, scored.decided, fitted.model, whole)
            yield scored._replace(
                models={fold: fitted.model},
                positions=rows[scored.positions],
                folds=scored.folds + fold,
                probabilities=shares,
                decided=decided,
            )


def _collected(
    board: Scoreboard, batch: Batch, blocks: Iterable[Scored], method: str
) -> Evaluation:
    """A row that is held out several times counts each time, and keeps its last result."""
    n_rows, model = batch.table.n_rows, board.model
    proba = np.empty((n_rows, len(model.classes)))
    decided, folds = np.zeros(n_rows, np.int64), np.full(n_rows, NEVER_HELD_OUT)
    for scored in blocks:
        board.add(scored)
        rows = scored.positions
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
