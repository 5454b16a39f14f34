import pickle

import numpy as np
import pandas as pd
import pytest
from mixed import MODELS, mixed
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import RepeatedKFold

import tallybayes as tb


@pytest.mark.parametrize("kind", MODELS)
def test_each_mistake_is_listed_from_the_surest_down(kind):
    X, y = mixed()
    result = tb.cross_validate(MODELS[kind](), X, y, 3)
    found = result.mistakes()
    rows = found["row"].to_numpy()
    assert sorted(rows) == np.flatnonzero(result.predictions != y).tolist()
    assert_array_equal(found["label"], y[rows])
    assert_array_equal(found["prediction"], result.predictions[rows])
    assert_array_equal(found["probability"], result.proba[rows].max(axis=1))
    assert found["probability"].is_monotonic_decreasing


@pytest.mark.parametrize("folds", [5, 60, RepeatedKFold(n_splits=3, n_repeats=2, random_state=0)])
def test_wrong_labels_come_first_with_their_reasons(folds):
    random = np.random.default_rng(0)
    y = np.array(["low", "high"] * 150)
    X = pd.DataFrame({"noise": random.normal(size=300), "x": random.normal(6 * (y == "high"))})
    X.loc[[10, 20], "x"] = 6.5, 8.25
    found = tb.cross_validate(tb.NaiveBayes(), X, y, folds).mistakes()
    assert found["row"].is_unique
    assert found["row"].tolist()[:2] == [20, 10]
    assert found["reasons"][0].startswith("x = 8.25 (+")


def test_reasons_are_against_the_label_and_without_the_row():
    X, y = mixed()
    X = X[["size", "colour"]].dropna()
    y = y[X.index]
    result = tb.cross_validate(tb.NaiveBayes(), X, y, 3)
    for row, label, prediction, _, reasons in result.mistakes().itertuples(index=False):
        others = result.folds != result.folds[row]
        evidence = []
        for name in X:
            model = tb.NaiveBayes(prior="uniform").fit(X[others][[name]], y[others])
            logs = pd.Series(model.predict_log_proba(X[row : row + 1])[0], model.classes_)
            evidence.append(logs[prediction] - logs[label])
        assert (f"({max(evidence):+.2f})" in reasons.split("; ")[0]) == (max(evidence) > 0)


def test_of_very_many_the_surest_thousand_are_kept():
    random = np.random.default_rng(0)
    y = random.integers(2, size=150_000)
    result = tb.cross_validate(tb.NaiveBayes(), random.normal(y[:, None], 4, (len(y), 16)), y, 3)
    expected = np.sort(result.proba.max(axis=1)[result.predictions != y])[::-1][:1000]
    assert_allclose(pickle.loads(pickle.dumps(result)).mistakes()["probability"], expected)
