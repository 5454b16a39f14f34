import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.naive_bayes as theirs
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import tallybayes.naive_bayes as ours

NAMES = ours.__all__
METHODS = ["predict_proba", "predict_log_proba", "predict_joint_log_proba"]


def draw_options(name, random, n_classes, n_columns):
    def one_of(*choices):
        return choices[random.integers(len(choices))]

    prior = one_of(None, random.dirichlet(np.ones(n_classes)))
    if name == "GaussianNB":
        return {"priors": prior, "var_smoothing": one_of(1e-9, 1e-3, 0.5)}
    options = {
        "alpha": one_of(1.0, 0.01, 3),
        "fit_prior": one_of(True, False),
        "class_prior": prior,
    }
    if name == "CategoricalNB":
        return options | {"min_categories": one_of(None, 7, random.integers(1, 9, n_columns))}
    if name == "BernoulliNB":
        return options | {"binarize": one_of(0.0, 1.5)}
    options["alpha"] = one_of(options["alpha"], random.uniform(0.1, 2, n_columns))
    return options | ({"norm": one_of(True, False)} if name == "ComplementNB" else {})


def draw_case(name, seed):
    random = np.random.default_rng([seed, NAMES.index(name)])
    n_classes, n_columns = random.choice([2, 3, 9, 26]), random.integers(2, 20)
    n_rows = random.integers(8 * n_classes, 300)
    codes = random.permutation(n_rows) % n_classes
    y = [codes, codes - 1.0, np.char.mod("c%d", codes), np.char.mod("%d", codes).astype(object)][
        seed % 4
    ]
    exact = random.uniform(0, 5, (n_rows, n_columns)) * (random.random((n_rows, n_columns)) < 0.7)
    X = exact.astype(random.choice(["f8", "f4", "i8", "i4", "u1", "?", ">f8"]))
    exact = X.astype(np.float64)
    layouts = [np.asarray, np.asfortranarray, lambda X: np.repeat(X, 2, axis=1)[:, ::2], list]
    if name not in ("GaussianNB", "CategoricalNB") and X.dtype.isnative:
        layouts += [sparse.csr_array, sparse.csc_matrix, sparse.coo_array, sparse.lil_array]
    weights = [None, random.uniform(0, 3, n_rows), random.integers(0, 9, n_rows)][seed % 3]
    options = draw_options(name, random, n_classes, n_columns)
    return layouts[random.integers(len(layouts))], X, exact, y, weights, options


def assert_same(mine, peer, X, exact):
    for attribute, expected in vars(peer).items():
        if attribute == "classes_":
            assert_array_equal(mine.classes_, expected, strict=True)
        elif attribute.endswith("_"):
            found = getattr(mine, attribute)
            if isinstance(expected, list):
                found, expected = np.hstack(found), np.hstack(expected)
            assert_allclose(found, expected, rtol=1e-9, atol=1e-12, err_msg=attribute)
    for method in METHODS:
        expected = getattr(peer, method)(exact)
        assert_allclose(getattr(mine, method)(X), expected, rtol=1e-7, atol=1e-9, err_msg=method)
    best = np.sort(peer.predict_proba(exact))
    clear = best[:, -1] - best[:, -2] > 1e-9
    assert_array_equal(mine.predict(X)[clear], peer.predict(exact)[clear])


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.parametrize("name", NAMES)
def test_fit_agrees(name, seed):
    layout, X, exact, y, weights, options = draw_case(name, seed)
    mine = getattr(ours, name)(**options).fit(layout(X), y, weights)
    peer = getattr(theirs, name)(**options).fit(exact, y, weights)
    assert_same(pickle.loads(pickle.dumps(mine)), peer, layout(X), exact)


@pytest.mark.parametrize("seed", range(24, 32))
@pytest.mark.parametrize("name", NAMES)
def test_partial_fit_agrees(name, seed):
    layout, X, exact, y, weights, options = draw_case(name, seed)
    if name == "CategoricalNB":
        options["min_categories"] = 5
    mine, peer = getattr(ours, name)(**options), getattr(theirs, name)(**options)
    for rows in np.array_split(np.arange(len(y)), 4):
        part = None if weights is None else weights[rows]
        mine.partial_fit(layout(X[rows]), y[rows], np.unique(y), part)
        peer.partial_fit(exact[rows], y[rows], np.unique(y), part)
    assert_same(mine, peer, layout(X), exact)


@pytest.mark.parametrize("name", NAMES)
def test_the_signature_is_the_same_and_the_code_is_not(name):
    mine, peer = getattr(ours, name), getattr(theirs, name)
    assert mine().get_params() == peer().get_params()
    assert list(inspect.signature(mine).parameters) == list(inspect.signature(peer).parameters)
    assert not any(base.__module__ == theirs.__name__ for base in mine.__mro__)


BAD_CELLS = {"nan": np.nan, "infinity": np.inf, "negative": -1.0}


@pytest.mark.parametrize("cell", BAD_CELLS)
@pytest.mark.parametrize("name", NAMES)
def test_a_bad_cell_gets_the_same_error_and_changes_nothing(name, cell):
    X, y = np.array([[0.0, 1], [1, 0], [2, 1], [1, 2]]), [0, 0, 1, 1]
    spoilt = X.copy()
    spoilt[2, 1] = BAD_CELLS[cell]
    mine = getattr(ours, name)().fit(X, y)
    before = mine.predict_proba(X)
    if cell == "negative" and name in ("GaussianNB", "BernoulliNB"):
        assert_allclose(
            mine.predict_proba(spoilt), getattr(theirs, name)().fit(X, y).predict_proba(spoilt)
        )
        return
    with pytest.raises(ValueError) as expected:
        getattr(theirs, name)().fit(spoilt, y)
    calls = [lambda: mine.fit(spoilt, y), lambda: mine.partial_fit(spoilt, y)]
    if cell != "negative" or name == "CategoricalNB":
        calls.append(lambda: mine.predict(spoilt))
    for call in calls:
        with pytest.raises(ValueError) as found:
            call()
        assert str(found.value)[:45] == str(expected.value)[:45]
    assert_array_equal(mine.predict_proba(X), before)


def test_a_category_past_those_learnt_is_an_index_error():
    model = ours.CategoricalNB().fit([[0, 0], [1, 2]], [0, 1])
    with pytest.raises(IndexError, match=r"index 3 .* size 3: column 1"):
        model.predict([[0, 3]])


@pytest.mark.parametrize("name", NAMES)
def test_column_names_are_kept_and_checked(name):
    frame = pd.DataFrame({"a": [0, 1, 2], "b": [2, 1, 1]})
    model = getattr(ours, name)().fit(frame, [0, 1, 1])
    assert list(model.feature_names_in_) == ["a", "b"]
    with pytest.raises(ValueError, match="feature names should match"):
        model.predict(frame[["b", "a"]])


@pytest.mark.parametrize("name", ["MultinomialNB", "BernoulliNB", "ComplementNB", "CategoricalNB"])
def test_no_smoothing_gives_exact_answers_and_no_nan(name):
    model = getattr(ours, name)(alpha=0).fit([[1, 0], [0, 1]], [0, 1])
    assert_array_equal(model.predict_proba([[0, 1]]), [[0, 1]])


def test_variances_of_zero_give_no_nan():
    model = ours.GaussianNB().fit([[1], [1], [1]], [0, 1, 1])
    assert_allclose(model.predict_proba([[1], [5]]), [[1 / 3, 2 / 3]] * 2)
    model = ours.GaussianNB()
    for number, label in zip([0, 0, 4, 6], [0, 0, 1, 1], strict=True):
        model.partial_fit([[number]], [label], classes=[0, 1])
    assert_array_equal(model.predict([[0], [5]]), [0, 1])


def test_float32_is_summed_in_float64():
    random = np.random.default_rng(0)
    y = np.arange(300_000) % 2
    X = (random.normal(1e4, 1, (len(y), 2)) + 2 * y[:, None]).astype(np.float32)
    assert ours.GaussianNB().fit(X, y).score(X, y) == pytest.approx(0.92, abs=0.005)


def test_cells_that_share_a_place_in_a_sparse_matrix_are_one_presence():
    X = sparse.csr_array(([1, 1, 1], [0, 0, 1], [0, 2, 3]), shape=(2, 2))
    expected = theirs.BernoulliNB().fit(X.toarray(), [0, 1]).predict_proba(X.toarray())
    assert_allclose(ours.BernoulliNB().fit(X, [0, 1]).predict_proba(X), expected)
    assert X.nnz == 3
