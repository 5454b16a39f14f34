import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mixed import MODELS, mixed
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import binomtest
from sklearn import metrics
from sklearn import model_selection as splitters
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

import tallybayes as tb


def refitted(model, X, y, folds, weights=None):
    """Held-out probabilities, the slow and obvious way."""
    classes = np.unique(y)
    proba = np.full((len(y), len(classes)), np.nan)
    for fold in set(folds) - {-1}:
        train, test = folds != fold, folds == fold
        fitted = clone(model).fit(X[train], y[train], None if weights is None else weights[train])
        proba[test] = 0
        proba[np.ix_(test, np.isin(classes, fitted.classes_))] = fitted.predict_proba(X[test])
    return proba


def with_rarities():
    """A class, a category, a word and a whole column that only one fold can have."""
    X, y = mixed(90)
    y[0], X.loc[1, "colour"], X.loc[2, "note"] = "elk", "mauve", "unheard of words, these"
    X["lone"] = [None] * 89 + [3.5]
    return X, y


@pytest.mark.parametrize("kind", MODELS)
def test_each_model_equals_refitting(kind):
    X, y = with_rarities()
    weights = np.random.default_rng(0).integers(1, 4, len(y))
    result = tb.cross_validate(MODELS[kind](), X, y, folds=3, sample_weight=weights)
    assert_allclose(result.proba, refitted(MODELS[kind](), X, y, result.folds, weights), atol=1e-9)
    whole = MODELS[kind]().fit(X, y, weights)
    assert result.training_error == pytest.approx(1 - whole.score(X, y, weights))


@pytest.mark.parametrize("folds", [2, 25, 90, 0.3])
def test_any_number_of_folds_equals_refitting(folds):
    X, y = with_rarities()
    model = tb.NaiveBayes({"note": "text"}, prior="smoothed")
    result = tb.cross_validate(model, X, y, folds)
    assert_allclose(result.proba, refitted(model, X, y, result.folds), atol=1e-9)


@pytest.mark.parametrize("family", ["gaussian", "binned", "kernel"])
def test_many_blocks_and_a_far_outlier_equal_refitting(family):
    random = np.random.default_rng(0)
    y = random.integers(2, size=150_000)
    X = random.normal(y[:, None], 1, (len(y), 16 if family == "gaussian" else 2))
    X[0] = 1e12
    result = tb.cross_validate(tb.NaiveBayes(family), X, y, folds=3)
    assert_allclose(result.proba, refitted(tb.NaiveBayes(family), X, y, result.folds), atol=1e-7)


def test_sparse_counts_equal_refitting():
    X = sparse.csr_array(np.random.default_rng(0).poisson(0.2, (60, 300)))
    y = np.arange(60) % 3
    result = tb.cross_validate(tb.NaiveBayes(), X, y, folds=4)
    assert_allclose(result.proba, refitted(tb.NaiveBayes(), X, y, result.folds))


@pytest.mark.parametrize("kind", MODELS)
def test_the_labels_of_a_fold_do_not_reach_its_model(kind):
    (X, y), folds = mixed(90), np.arange(90) % 3
    scrambled = np.where(folds == 0, np.roll(y, 1), y)
    before, after = (tb.cross_validate(MODELS[kind](), X, each, folds) for each in (y, scrambled))
    assert_allclose(before.proba[folds == 0], after.proba[folds == 0], atol=1e-12)
    assert not np.allclose(before.proba[folds == 1], after.proba[folds == 1])


@pytest.mark.parametrize("classes", [("no", "yes"), ("ant", "bee", "cat")])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_metrics_equal_those_of_scikit_learn(classes, is_weighted):
    X, y = mixed(200, classes=classes)
    weights = np.random.default_rng(0).random(200) if is_weighted else np.ones(200)
    model = tb.NaiveBayes(costs={classes[:2]: 4})
    result = tb.cross_validate(model, X, y, sample_weight=weights)
    decided, weighted = result.predictions, {"sample_weight": weights}
    scores = result.proba[:, 1] if len(classes) == 2 else result.proba
    precision, recall, _, sizes = metrics.precision_recall_fscore_support(y, decided, **weighted)
    losses = np.where((y == classes[0]) & (decided == classes[1]), 4, y != decided)
    assert_allclose(result.confusion, metrics.confusion_matrix(y, decided, **weighted))
    assert_allclose(result.accuracy, metrics.accuracy_score(y, decided, **weighted))
    assert_allclose(result.log_loss, metrics.log_loss(y, result.proba, **weighted))
    assert_allclose(result.auc, metrics.roc_auc_score(y, scores, multi_class="ovr", **weighted))
    squares = ((result.proba - (y[:, None] == result.classes)) ** 2).sum(axis=1)
    assert_allclose(result.brier, np.average(squares, weights=weights) / (1 + (len(classes) == 2)))
    assert_allclose([*result.precision.values(), *result.recall.values()], [*precision, *recall])
    assert_allclose(result.mean_cost, np.average(losses, weights=weights))
    assert_allclose(result.baseline, sizes.max() / sizes.sum())


def test_the_interval_is_wilsons():
    result = tb.cross_validate(tb.NaiveBayes(), *mixed(200))
    expected = binomtest(int(result.confusion.trace()), 200).proportion_ci(method="wilson")
    assert_allclose(result.accuracy_interval, expected)
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


def test_folds_are_stratified_even_and_seeded():
    y = np.repeat([10, 2, 33], [53, 27, 4])
    X = np.arange(84.0)[:, None]
    first, again, other = (tb.cross_validate(tb.NaiveBayes(), X, y, 5, s).folds for s in (1, 1, 2))
    assert np.ptp(pd.crosstab(y, first).to_numpy(), axis=1).max() == np.ptp(np.bincount(first)) == 1
    assert_array_equal(first, again)
    assert_array_equal(first, tb.cross_validate(tb.NaiveBayes(), X, y.astype(str), 5, 1).folds)
    assert (first != other).mean() > 0.5


def test_a_hold_out_takes_its_share_of_each_class():
    X, y = np.random.default_rng(0).normal(size=(100, 3)), np.repeat(["a", "b"], [80, 20])
    result = tb.cross_validate(tb.NaiveBayes(), X, y, folds=0.25)
    kept = result.folds == -1
    assert result.confusion.sum(axis=1).tolist() == [20, 5]
    assert set(result.predictions[kept]) == {None}
    trained = tb.NaiveBayes().fit(X[kept], y[kept])
    assert result.training_error == pytest.approx(1 - trained.score(X[kept], y[kept]))


@pytest.mark.parametrize(
    "splitter",
    [
        splitters.StratifiedKFold(4, shuffle=True, random_state=0),
        splitters.TimeSeriesSplit(3),
        splitters.ShuffleSplit(3, test_size=0.3, random_state=0),
        splitters.RepeatedKFold(n_splits=3, n_repeats=2, random_state=0),
        splitters.PredefinedSplit(np.arange(120) % 3 - 1),
    ],
)
def test_a_splitter_is_followed(splitter):
    random = np.random.default_rng(0)
    y = random.integers(3, size=120)
    X = random.normal(y[:, None], 1.5, (120, 2))
    scores = splitters.cross_val_score(GaussianNB(var_smoothing=0), X, y, cv=splitter)
    for given in (splitter, splitter.split(X, y)):
        assert tb.cross_validate(tb.NaiveBayes(), X, y, given).accuracy == pytest.approx(
            scores.mean()
        )


def test_a_fitted_model_meets_a_class_that_it_never_learnt():
    model = tb.NaiveBayes().fit([[0], [2], [4], [6]], list("bbcc"))
    result = tb.cross_validate(model, [[1], [5], [5]], list("bca"), folds="prefit")
    assert result.classes.tolist() == ["a", "b", "c"]
    assert result.confusion.tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 1]]
    assert_array_equal(result.proba[:, 1:], model.predict_proba([[1], [5], [5]]))
    assert result.training_error is None


def test_a_lazy_frame_equals_an_eager_one():
    X, y = mixed()
    lazy = pl.from_pandas(X.assign(label=y)).lazy()
    expected = tb.cross_validate(tb.NaiveBayes(), X, y)
    assert_allclose(tb.cross_validate(tb.NaiveBayes(), lazy, "label").proba, expected.proba)


@pytest.mark.parametrize(
    ("folds", "message"),
    [
        (1, "2 folds or more"),
        (7, r"too few rows \(6\)"),
        (1.5, "between 0 and 1"),
        (0.01, "another share"),
        ([0, 1], "each of the 6 rows"),
        ([0] * 6, "two folds or more"),
        ("ten", "Give a number"),
    ],
)
def test_unusable_folds_are_refused(folds, message):
    with pytest.raises(tb.TallybayesError, match=message):
        tb.cross_validate(tb.NaiveBayes(), np.arange(6.0)[:, None], list("aaabbb"), folds)
