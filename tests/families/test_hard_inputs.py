"""Inputs that naive Bayes libraries often get wrong, each with its right answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from scipy import sparse

import tallybayes as tb

Y = [0, 0, 1, 1]
G = np.array([[0.0], [2], [4], [6]])
P_OF_0_AT_2 = 1 / (1 + np.exp(-4))


def first_share(model, row):
    return model.predict_proba([row])[0, 0]


def test_a_category_never_seen_is_left_out():
    model = tb.NaiveBayes().fit([["a", "p"], ["a", "p"], ["b", "q"], ["b", "q"]], Y)
    assert first_share(model, ["a", "new"]) == approx(0.75)


@pytest.mark.parametrize("cell", ["z", None, np.nan])
def test_a_row_with_nothing_known_gets_the_prior(cell):
    model = tb.NaiveBayes().fit([["a"]] * 8 + [["b"]] * 2, [0] * 8 + [1] * 2)
    assert first_share(model, [cell]) == approx(0.8)


def test_a_missing_bernoulli_cell_is_not_an_absence():
    model = tb.NaiveBayes("bernoulli").fit([[1, None], [1, 0], [0, 1], [0, 1]], Y)
    assert first_share(model, [1, None]) == approx(0.75)


def test_a_mixed_table_counts_the_prior_once():
    model = tb.NaiveBayes().fit([[0, "a"], [2, "a"], [4, "b"], [6, "b"]], Y)
    assert first_share(model, [2, "a"]) == approx(0.993932, abs=1e-6)


@pytest.mark.parametrize("scale", [1e-200, 1e-10, 1, 1e12, 1e140])
def test_the_unit_of_another_column_does_not_matter(scale):
    model = tb.NaiveBayes().fit(np.column_stack([G, np.array([-1, 1, -1, 1]) * scale]), Y)
    assert first_share(model, [2, 0]) == approx(P_OF_0_AT_2)


@pytest.mark.parametrize("family", ["gaussian", "kernel", "binned", tb.Gaussian(decorrelate=True)])
@pytest.mark.parametrize(("scale", "shift"), [(1e-10, 0), (1e12, 0), (1, 1e12)])
def test_the_unit_and_origin_of_a_column_do_not_matter(family, scale, shift):
    model = tb.NaiveBayes(family).fit(G * scale + shift, Y)
    expected = first_share(tb.NaiveBayes(family).fit(G, Y), [2])
    assert first_share(model, [2 * scale + shift]) == approx(expected)


def test_a_wide_class_in_a_later_batch_equals_one_fit():
    wide = np.array([[-1e5], [1e5]])
    streamed = tb.NaiveBayes().partial_fit(G, Y).partial_fit(wide, [2, 2])
    whole = tb.NaiveBayes().fit(np.vstack([G, wide]), [*Y, 2, 2])
    assert_allclose(streamed.predict_proba(G), whole.predict_proba(G))
    assert streamed.describe()["columns"][0]["variance"] == {0: 1, 1: 1, 2: 1e10}


def test_one_row_at_a_time_equals_one_fit():
    X, streamed = [[0], [0], [4], [6]], tb.NaiveBayes()
    for row, label in zip(X, Y, strict=True):
        assert np.isfinite(streamed.partial_fit([row], [label]).predict_proba(G)).all()
    assert_allclose(streamed.predict_proba(G), tb.NaiveBayes().fit(X, Y).predict_proba(G))


@pytest.mark.parametrize("family", ["gaussian", "kernel", "binned", tb.Gaussian(decorrelate=True)])
@pytest.mark.parametrize("constant", [1, 0.1])
def test_a_constant_column_gives_the_prior(family, constant):
    model = tb.NaiveBayes(family).fit([[constant]] * 3, [0, 1, 1])
    assert first_share(model, [constant]) == approx(1 / 3)
    assert first_share(model, [50]) == approx(1 / 3)


@pytest.mark.parametrize("family", ["gaussian", tb.Gaussian(decorrelate=True)])
@pytest.mark.parametrize("seed", range(20))
def test_a_column_that_forgetting_leaves_constant_gives_the_prior(family, seed):
    random = np.random.default_rng(seed)
    others = random.normal(random.normal(0, 100), 10.0 ** random.integers(-3, 6), (40, 1))
    labels = random.integers(2, size=40)
    model = tb.NaiveBayes(family).fit(np.vstack([others, [[0.1]] * 3]), [*labels, 0, 1, 1])
    for rows in np.array_split(np.arange(40), random.choice([1, 4, 40])):
        model.forget(others[rows], labels[rows])
    assert first_share(model, [0.2]) == approx(1 / 3)


def test_a_constant_class_is_no_infinite_spike():
    model = tb.NaiveBayes().fit([[0], [0], [-1], [1]], Y)
    assert_array_equal(model.predict([[0], [0.001], [1]]), [0, 0, 1])


def test_one_class_has_probability_one():
    assert_array_equal(tb.NaiveBayes().fit(G, [7] * 4).predict_proba([[100]]), [[1]])


def test_a_sparse_gaussian_equals_the_dense_one_and_stays_sparse():
    wide = sparse.csr_array(([2.0, 4, 6], ([1, 2, 3], [0, 0, 0])), shape=(4, 100_000))
    tall = wide[np.arange(10**6) % 4]
    model = tb.NaiveBayes("gaussian").fit(tall, np.resize(Y, 10**6))
    assert model.predict_proba(tall)[1, 0] == approx(P_OF_0_AT_2)


def test_a_sparse_gaussian_keeps_its_digits_far_from_zero():
    X = sparse.csr_array(G + 1e9)
    assert tb.NaiveBayes("gaussian").fit(X, Y).predict_proba(X)[1, 0] == approx(P_OF_0_AT_2)


@pytest.mark.parametrize("family", ["multinomial", "bernoulli", "poisson"])
def test_without_smoothing_the_impossible_is_exactly_zero(family):
    model = tb.NaiveBayes(family, alpha=0).fit([[1, 0], [0, 1], [0, 1]], [0, 1, 1])
    assert_array_equal(model.predict_proba([[0, 1]]), [[0, 1]])
    with pytest.warns(tb.TallybayesWarning, match="impossible in every class"):
        assert first_share(model, [1, 1]) == approx(1 / 3)


def test_a_given_prior_is_normalised_and_a_negative_one_refused():
    model = tb.NaiveBayes(prior=dict.fromkeys("abc", 0.333)).fit(G, list("abcc"))
    assert model.describe()["prior"] == approx(dict.fromkeys("abc", 1 / 3))
    with pytest.raises(tb.TallybayesError, match="prior of 0 is -1"):
        tb.NaiveBayes(prior={0: -1, 1: 2}).fit(G, Y)


def test_a_later_class_and_category_are_added():
    model = tb.NaiveBayes().partial_fit([["m"], ["n"]], ["b", "c"]).partial_fit([["k"]], ["a"])
    assert_array_equal(model.classes_, ["a", "b", "c"])
    assert_allclose(model.predict_proba([["k"]]), [[0.5, 0.25, 0.25]])


def test_float32_is_summed_in_float64():
    y = np.arange(300_000) % 2
    X = (np.random.default_rng(0).normal(1e4, 1, (len(y), 2)) + 2 * y[:, None]).astype(np.float32)
    assert tb.NaiveBayes().fit(X, y).score(X, y) == approx(0.92, abs=0.005)


def test_the_far_tail_keeps_its_log_odds():
    ((first, second),) = tb.NaiveBayes().fit(G, Y).predict_log_proba([[20]])
    assert second - first == approx(68)


def test_a_thousand_columns_do_not_underflow():
    assert first_share(tb.NaiveBayes().fit(np.tile(G, 1000), Y), [3] * 1000) == approx(0.5)


def test_poisson_counts():
    assert first_share(tb.NaiveBayes("poisson", alpha=0).fit(G, Y), [1]) == approx(0.916105)


@pytest.mark.parametrize("family", ["kernel", "binned"])
def test_equal_means_and_variances_can_differ_in_shape(family):
    X = np.array([-1] * 4 + [1] * 4 + [0] * 6 + [-2, 2])[:, None]
    assert tb.NaiveBayes(family).fit(X, [0] * 8 + [1] * 8).predict([[0]]) == [1]


@pytest.mark.parametrize(
    "family", ["gaussian", "categorical", "multinomial", "poisson", "binned", "kernel"]
)
@pytest.mark.parametrize(("row", "label"), [([50], 0), ([2], 9)])
def test_forgetting_a_row_never_learnt_is_refused(family, row, label):
    X, y = np.vstack([G, G]), Y * 2
    model = tb.NaiveBayes(family).fit(X, y)
    with pytest.raises(tb.TallybayesError, match="not all learnt"):
        model.forget([row], [label])
    assert model.describe() == tb.NaiveBayes(family).fit(X, y).describe()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("make", [tb.NaiveBayes, tb.TAN, tb.AutoBayes])
def test_weights_that_cannot_be_added_up_are_refused(make):
    with pytest.raises(tb.TallybayesError, match="Divide all the weights"):
        make().fit([[0], [1], [2], [3]], [0, 0, 1, 1], [1e308] * 4)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("family", ["gaussian", "multinomial", tb.Gaussian(decorrelate=True)])
def test_sums_that_overflow_are_refused_and_change_nothing(family):
    X, y = np.array([[0.0, 1], [1, 3], [2, 0], [4, 2]]), [0, 0, 1, 1]
    model = tb.NaiveBayes(family).fit(X, y)
    before = model.describe()
    with pytest.raises(tb.TallybayesError, match="too large for a float"):
        model.partial_fit(X * 1e148, y, sample_weight=[1e200] * 4)
    assert model.describe() == before
    with pytest.raises(tb.TallybayesError, match="too large for a float"):
        for _ in range(1100):
            model += model
