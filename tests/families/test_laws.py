"""The laws of a tally, run over every registered family."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from runtimes import RUNTIMES

import tallybayes as tb

WITH_OPTIONS = [
    tb.Gaussian(ddof=1),
    tb.Gaussian(decorrelate=True),
    tb.Binned(bins=3),
    tb.Kernel(bandwidth=0.5),
    tb.Text(ngrams=3, stop_words=["red"], event_model="presence"),
    tb.Text(min_length=4, max_words=12, event_model="bernoulli"),
    tb.Text(ngrams=2, event_model="complement"),
]
WORDS = ["red", "green", "blue", "Tea", "coffee", "café", "免费", "领取", "milk", "x9"]


def registered_families():
    """Those that a user is offered, so that a new one is tested as soon as it is registered."""
    with pytest.raises(tb.TallybayesError, match=r"The choices are .*'ignore'") as refusal:
        tb.NaiveBayes("?").fit([[0]], [0])
    return [name for name in re.findall(r"'(\w+)'", str(refusal.value)) if name != "ignore"]


@pytest.fixture(params=[*registered_families(), *WITH_OPTIONS, None], ids=str)
def family(request):
    return request.param


def draw(family, n_rows, seed):
    """Rows that suit the family, with gaps, a rare class and rare values. None is a mixed table."""
    random = np.random.default_rng(seed)
    codes = random.choice(4, n_rows, p=[0.4, 0.3, 0.25, 0.05])
    counts = random.poisson(1 + codes[:, None] * [1.0, 0.5, 0.1])
    name = getattr(family, "name", family)
    if name in ("text", None):
        vocabulary = np.array([*WORDS, *(f"rare{number}" for number in range(30))])
        picks = (random.zipf(1.5, (n_rows, 8)) + codes[:, None]) % len(vocabulary)
        prose = [" ".join(words) for words in vocabulary[picks[: min(n_rows, 500)]]]
        table = pd.DataFrame({"prose": np.resize(np.array(prose, object), n_rows)})
        if name is None:
            table["size"] = random.normal(codes, 1.0)
            table["colour"] = vocabulary[counts[:, 0]]
    elif name == "date":
        hours = (counts @ [24, 1, 24 * 31]).astype("timedelta64[h]")
        table = pd.DataFrame({"opened": np.datetime64("1969-11-03T07:30:00") + hours})
    elif name in ("gaussian", "binned", "kernel"):
        table = pd.DataFrame(counts + random.normal(100, 1, counts.shape), columns=list("abc"))
    else:
        table = pd.DataFrame(counts.astype(float), columns=list("abc"))
    return table.mask(random.random(table.shape) < 0.1), np.array(list("wxyz"))[codes]


def fit(family, table, labels, weights=None, **settings):
    return tb.NaiveBayes(family, **settings).fit(table, labels, weights)


def assert_same_model(left, right, family):
    questions, _ = draw(family, 60, seed=99)
    assert_array_equal(left.classes_, right.classes_)
    assert_allclose(
        left.predict_joint_log_proba(questions),
        right.predict_joint_log_proba(questions),
        rtol=1e-8,
        atol=1e-8,
    )


def random_parts(n_rows, seed):
    random = np.random.default_rng(seed)
    cuts = np.sort(random.choice(np.arange(21, n_rows), 6, replace=False))
    return np.split(random.permutation(n_rows), [20, *cuts])


@pytest.mark.parametrize("seed", range(3))
def test_streaming_any_split_equals_one_fit(family, seed):
    table, labels = draw(family, 120, seed)
    streamed = tb.NaiveBayes(family)
    for rows in random_parts(120, seed):
        streamed.partial_fit(table.iloc[rows], labels[rows])
    assert_same_model(streamed, fit(family, table, labels), family)


@pytest.mark.parametrize("seed", range(3))
def test_merging_shards_with_different_classes_equals_one_fit(family, seed):
    table, labels = draw(family, 150, seed)
    shards = np.array_split(np.argsort(labels), 3)
    first, second, third = (fit(family, table.iloc[rows], labels[rows]) for rows in shards)
    assert_same_model(third + (first + second), fit(family, table, labels), family)


def test_merging_matches_columns_by_name(family):
    table, labels = draw(family, 100, seed=0)
    reversed_columns = table.iloc[50:, ::-1]
    merged = fit(family, table[:50], labels[:50]) + fit(family, reversed_columns, labels[50:])
    assert_same_model(merged, fit(family, table, labels), family)


@pytest.mark.parametrize("seed", range(3))
def test_forgetting_equals_never_learning(family, seed):
    table, labels = draw(family, 120, seed)
    weights = np.random.default_rng(seed).uniform(0.1, 3, 120)
    kept = (np.arange(120) < 60) & (labels != "z")
    model = fit(family, table, labels, weights)
    for rows in np.array_split(np.flatnonzero(~kept), 5):
        model.forget(table.iloc[rows], labels[rows], weights[rows])
    assert_same_model(model, fit(family, table[kept], labels[kept], weights[kept]), family)


def test_forgetting_too_much_is_refused_and_changes_nothing(family):
    table, labels = draw(family, 60, seed=0)
    model = fit(family, table, labels)
    with pytest.raises(tb.TallybayesError, match="below zero"):
        model.forget(table, labels, np.full(60, 2))
    assert_same_model(model, fit(family, table, labels), family)


@pytest.mark.parametrize("seed", range(3))
def test_a_weight_of_n_equals_n_copies(family, seed):
    table, labels = draw(family, 80, seed)
    weights = np.random.default_rng(seed).integers(0, 4, 80)
    copies = np.repeat(np.arange(80), weights)
    named = family or {"prose": "text"}
    assert_same_model(
        fit(named, table, labels, weights), fit(named, table.iloc[copies], labels[copies]), family
    )


@pytest.mark.filterwarnings("ignore:.*impossible in every class")
@pytest.mark.parametrize("alpha", [0, 0.01, 1])
@pytest.mark.parametrize("n_rows", [1, 5, 100])
def test_probabilities_are_finite_and_sum_to_one(family, alpha, n_rows):
    model = fit(family, *draw(family, n_rows, seed=1), alpha=alpha)
    probabilities = model.predict_proba(draw(family, 200, seed=2)[0])
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert_allclose(probabilities.sum(axis=1), 1)


def test_a_row_of_missing_cells_gets_the_prior(family):
    table, labels = draw(family, 100, seed=0)
    if getattr(family, "decorrelate", False):
        pytest.skip("a missing cell counts as its column's mean")
    nothing = [dict.fromkeys(table.columns)]
    shares = np.unique(labels, return_counts=True)[1] / 100
    assert_allclose(fit(family, table, labels).predict_proba(nothing), [shares])


def test_a_class_that_is_only_declared_changes_nothing(family):
    table, labels = draw(family, 100, seed=0)
    declared = tb.NaiveBayes(family).partial_fit(table, labels, classes=["a", *set(labels)])
    probabilities = declared.predict_proba(table)
    assert (probabilities[:, 0] == 0).all()
    assert_allclose(probabilities[:, 1:], fit(family, table, labels).predict_proba(table))


def test_the_number_of_threads_changes_no_bit(family):
    table, labels = draw(family, 2_000, seed=0)
    copies = 100 if "prose" in table else 400
    table, labels = pd.concat([table] * copies), np.tile(labels, copies)
    weights = np.random.default_rng(0).random(len(labels))
    one, three = (fit(family, table, labels, weights, n_jobs=jobs) for jobs in (1, 3))
    assert_array_equal(one.predict_proba(table[:100_000]), three.predict_proba(table[:100_000]))


def test_saving_and_pickling_keep_the_tally(family, tmp_path):
    table, labels = draw(family, 100, seed=0)
    model = fit(family, table[:50], labels[:50])
    model.save(tmp_path / "model.tb")
    for copy in (tb.load(tmp_path / "model.tb"), pickle.loads(pickle.dumps(model))):
        copy.partial_fit(table[50:], labels[50:])
        assert_same_model(copy, fit(family, table, labels), family)


def test_reestimating_equals_fitting_with_those_settings(family):
    table, labels = draw(family, 100, seed=0)
    model = fit(family, table, labels).reestimate(alpha=0.3, prior="uniform")
    assert_same_model(model, fit(family, table, labels, alpha=0.3, prior="uniform"), family)


@pytest.mark.filterwarnings("ignore:.*impossible in every class")
@pytest.mark.parametrize("alpha", [0, 1])
def test_the_terms_of_an_explanation_add_up_to_the_log_odds(family, alpha):
    model = fit(family, *draw(family, 60, seed=0), alpha=alpha)
    questions, _ = draw(family, 80, seed=1)
    second, first = np.sort(model.predict_log_proba(questions))[:, -2:].T
    sums = [sum(term.evidence for term in each.terms) for each in model.explain(questions)]
    assert_allclose(sums, first - second, atol=1e-8)


def test_cross_validation_equals_refitting(family):
    table, labels = draw(family, 120, seed=0)
    named = family or {"prose": "text"}
    result = tb.cross_validate(tb.NaiveBayes(named), table, labels, folds=3)
    for held in (result.folds == fold for fold in range(3)):
        expected = fit(named, table[~held], labels[~held]).predict_proba(table[held])
        assert_allclose(result.proba[held], expected, atol=1e-8)


@pytest.mark.filterwarnings("ignore:.*impossible in every class", "ignore:.*never seen")
@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("alpha", [0, 1])
def test_every_export_gives_the_probabilities_and_decisions(family, alpha, runtime, runtimes):
    table, labels = draw(family, 60, seed=0)
    model = fit(family, table, labels, alpha=alpha, costs={("x", "w"): 3, ("y", "y"): -0.5})
    questions, _ = draw(family, 80, seed=1)
    if "prose" in table and runtime != "python":
        with pytest.raises(tb.TallybayesError, match=r"'prose' is text.*python"):
            runtimes.run(model, questions, runtime)
    else:
        runtimes.check(model, questions, runtime)
