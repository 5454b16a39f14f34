import multiprocessing
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import tallybayes as tb

X, Y = load_wine(return_X_y=True, as_frame=True)


@parametrize_with_checks([tb.NaiveBayes()])
def test_the_estimator_checks_pass(estimator, check):
    check(estimator)


def test_it_works_in_a_pipeline_and_a_search():
    grid = {"naivebayes__families": ["ignore", tb.Gaussian(ddof=1)], "naivebayes__alpha": [0.5, 1]}
    search = GridSearchCV(make_pipeline(StandardScaler(), tb.NaiveBayes()), grid).fit(X, Y)
    assert search.best_params_["naivebayes__families"] == tb.Gaussian(ddof=1)
    assert search.best_score_ > 0.95


def test_a_clone_has_the_parameters_and_no_tally():
    model = tb.NaiveBayes({"hue": tb.Gaussian(ddof=1)}, alpha=2).fit(X, Y)
    assert clone(model).get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        clone(model).predict(X)


def test_adding_changes_neither_model():
    left, right = tb.NaiveBayes().fit(X[::2], Y[::2]), tb.NaiveBayes().fit(X[1::2], Y[1::2])
    before = left.describe(), right.describe()
    (left + right).partial_fit(X, Y)
    assert (left.describe(), right.describe()) == before


@pytest.mark.parametrize(
    ("families", "table", "difference"),
    [
        ({"hue": "binned"}, X, "'hue' is gaussian in one, and binned in the other"),
        ({"hue": "ignore"}, X, "'hue' is gaussian in one, and left out in the other"),
        ({"hue": tb.Gaussian(ddof=1)}, X, "ddof of column 'hue' is 0 in one, and 1 in the other"),
        (None, X.drop(columns="hue"), "'hue' is gaussian in one, and absent in the other"),
    ],
)
def test_models_that_cannot_be_added_say_why(families, table, difference):
    with pytest.raises(tb.TallybayesError, match=difference):
        tb.NaiveBayes().fit(X, Y) + tb.NaiveBayes(families).fit(table, Y)


@pytest.mark.parametrize(
    ("parameters", "y", "weights", "message"),
    [
        ({"families": "gausian"}, Y, None, "Did you mean 'gaussian'"),
        ({"families": {"heu": "binned"}}, Y, None, "Did you mean 'hue'"),
        ({"alpha": -1}, Y, None, "alpha is -1"),
        ({"prior": "flat"}, Y, None, "prior is 'flat'"),
        ({"prior": {0: 1, 1: 1}}, Y, None, "no share for the class 2"),
        ({"costs": {(0, 5): 2}}, Y, None, "names 5, which is no class"),
        ({"n_jobs": 0}, Y, None, "n_jobs is 0"),
        ({}, Y + 0.5, None, "continuous"),
        ({}, Y.where(Y > 0), None, "missing label"),
        ({}, Y[1:], None, "178 rows and 177 labels"),
        ({}, Y, Y - 1, "weight -1"),
        ({}, Y, Y * 0, "weights of all rows are zero"),
    ],
)
def test_a_failed_fit_is_explained_and_keeps_the_model(parameters, y, weights, message):
    model = tb.NaiveBayes().fit(X, Y)
    before = model.describe()
    with pytest.raises(tb.TallybayesError, match=message):
        model.set_params(**parameters).fit(X, y, weights)
    assert model.describe() == before


def test_a_failed_reestimate_keeps_the_parameters():
    model = tb.NaiveBayes().fit(X, Y)
    with pytest.raises(tb.TallybayesError):
        model.reestimate(alpha=5, prior={0: 1})
    assert model.alpha == 1


def test_a_model_that_forgot_everything_says_so_and_can_learn_again():
    model = tb.NaiveBayes().fit(X, Y).forget(X, Y)
    with pytest.raises(tb.TallybayesError, match="learnt no row"):
        model.predict(X)
    expected = tb.NaiveBayes().fit(X, Y).predict_proba(X)
    assert_allclose(model.partial_fit(X, Y).predict_proba(X), expected)


def test_input_past_a_limit_is_refused():
    with pytest.raises(tb.TallybayesError, match="over 10,000 classes"):
        tb.NaiveBayes().fit(np.zeros((10_001, 1)), np.arange(10_001))
    with pytest.raises(tb.TallybayesError, match="over 1,000,000 categories"):
        tb.NaiveBayes("categorical").fit(np.arange(1_000_001)[:, None], np.zeros(1_000_001))
    with pytest.raises(tb.TallybayesError, match="100,001 columns"):
        tb.NaiveBayes().fit([dict.fromkeys(range(1, 100_002), 1)], [0])


def fit_in_threads(_):
    rows = np.tile(X, (1_000, 1))
    return tb.NaiveBayes(n_jobs=2).fit(rows, np.tile(Y, 1_000)).predict(rows[:5])


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_forked_child_can_use_threads():
    assert_array_equal(fit_in_threads(None), Y[:5])
    child = multiprocessing.get_context("fork").Process(target=fit_in_threads, args=[None])
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, tallybayes; sys.exit(bool({'numpy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
