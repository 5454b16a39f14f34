"""SPODE, AODE and TAN, against slow and obvious references in exact fractions."""

import tracemalloc
from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import log, prod

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import tallybayes as tb

MODELS = [tb.SPODE, tb.AODE, tb.TAN]
COLUMNS = ["d", "a", "c", "b"]


def draw(n_rows, seed, gaps=0.1):
    """Categories that depend on the class and on each other."""
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=n_rows)
    a = (labels + random.binomial(2, 0.3, n_rows)) % 4
    b = (a * labels + random.binomial(1, 0.2, n_rows)) % 3
    c = (a + random.binomial(1, 0.3, n_rows)) % 2
    d = (b + labels + random.binomial(2, 0.2, n_rows)) % 5
    rows = [
        {
            name: None if random.random() < gaps else "pqrst"[value]
            for name, value in zip(COLUMNS, cells, strict=True)
        }
        for cells in zip(d, a, c, b, strict=True)
    ]
    return rows, labels.tolist()


def questions():
    rows, _ = draw(25, seed=99, gaps=0.2)
    return [*rows, *({**rows[0], name: "new"} for name in COLUMNS), dict.fromkeys(COLUMNS)]


def joint(rows, labels, question, parents, alpha):
    """p(class, question) for each class, by counting rows."""
    seen = {name: {row[name] for row in rows} - {None} for name in COLUMNS}

    def likelihood(name, own):
        if question[name] not in seen[name]:
            return 1
        parent = parents[name]
        if parent and question[parent] in seen[parent]:
            own = [row for row in own if row[parent] == question[parent]]
        values = [row[name] for row in own if row[name] is not None]
        return (values.count(question[name]) + alpha) / (len(values) + alpha * len(seen[name]))

    by_class = [[r for r, y in zip(rows, labels, strict=True) if y == c] for c in range(3)]
    return [
        float(Fraction(len(own), len(rows)) * prod(likelihood(name, own) for name in COLUMNS))
        for own in by_class
    ]


def star(parent):
    return {name: None if name == parent else parent for name in COLUMNS}


def parents_of(model):
    return {name: own["parent"] for name, own in model.describe()["columns"].items()}


def information(rows, labels, first, second):
    cells = [(y, row[first], row[second]) for row, y in zip(rows, labels, strict=True)]
    cells = [cell for cell in cells if None not in cell]
    count = Counter(key for y, u, v in cells for key in (y, (y, u, None), (y, None, v)))
    return sum(
        n * log(n * count[y] / (count[y, u, None] * count[y, None, v]))
        for (y, u, v), n in Counter(cells).items()
    )


@pytest.mark.parametrize("alpha", [Fraction(1), Fraction(1, 4)])
@pytest.mark.parametrize("parent", COLUMNS)
def test_spode_equals_the_reference(parent, alpha):
    rows, labels = draw(60, seed=0)
    model = tb.SPODE(parent, alpha=float(alpha)).fit(rows, labels)
    expected = [joint(rows, labels, each, star(parent), alpha) for each in questions()]
    assert_allclose(np.exp(model.predict_joint_log_proba(questions())), expected)


@pytest.mark.parametrize("seed", range(3))
def test_aode_is_the_mean_of_the_reference_spodes(seed):
    rows, labels = draw(60, seed)
    members = [[joint(rows, labels, q, star(p), Fraction(1)) for q in questions()] for p in COLUMNS]
    actual = tb.AODE().fit(rows, labels).predict_joint_log_proba(questions())
    assert_allclose(np.exp(actual), np.mean(members, axis=0))


@pytest.mark.parametrize("seed", range(5))
def test_tan_has_the_best_of_all_trees_and_equals_the_reference(seed):
    rows, labels = draw(80, seed)
    model = tb.TAN().fit(rows, labels)
    trees = [
        edges
        for edges in combinations(combinations(COLUMNS, 2), 3)
        if len({name for edge in edges for name in edge}) == 4
    ]
    best = max(trees, key=lambda edges: sum(information(rows, labels, *edge) for edge in edges))
    parents = parents_of(model)
    assert parents["d"] is None
    assert {frozenset(edge) for edge in parents.items() if edge[1]} == set(map(frozenset, best))
    expected = [joint(rows, labels, each, parents, Fraction(1)) for each in questions()]
    assert_allclose(np.exp(model.predict_joint_log_proba(questions())), expected)


def test_the_default_parent_is_the_one_on_which_the_others_depend_most():
    rows, labels = draw(200, seed=0)
    best = max(
        COLUMNS, key=lambda p: sum(information(rows, labels, p, c) for c in {*COLUMNS} - {p})
    )
    assert parents_of(tb.SPODE().fit(rows, labels)) == star(best)


def test_a_parent_can_be_given_by_position():
    assert parents_of(tb.SPODE(parent=2).fit(*draw(20, seed=0))) == star("c")


@pytest.mark.parametrize("value", [None, "new"])
def test_without_its_parent_spode_is_naive_bayes(value):
    rows, labels = draw(100, seed=0)
    asked = [{**row, "a": value} for row in questions()]
    expected = tb.NaiveBayes().fit(rows, labels).predict_proba(asked)
    assert_allclose(tb.SPODE("a").fit(rows, labels).predict_proba(asked), expected)


@pytest.mark.parametrize("make", MODELS)
@pytest.mark.parametrize("bits", [(0, 1), ("no", "yes"), (False, True)])
def test_exclusive_or_is_learnt(make, bits):
    rows, labels = list(map(list, product(bits, bits))), [0, 1, 1, 0]
    assert_allclose(tb.NaiveBayes().fit(rows, labels).predict_proba(rows), 0.5)
    assert make().fit(rows, labels).predict(rows).tolist() == labels


@pytest.mark.parametrize("make", MODELS)
def test_numbers_that_say_nothing_alone_still_get_bins(make):
    points = np.random.default_rng(0).normal(size=(4000, 2))
    labels = points.prod(axis=1) > 0
    assert make().fit(points[:2000], labels[:2000]).score(points[2000:], labels[2000:]) > 0.93


def test_a_cut_falls_where_the_class_changes():
    numbers = np.arange(200.0)[:, None]
    assert 12.5 in tb.TAN().fit(numbers, numbers[:, 0] > 12).describe()["columns"][0]["cuts"]


@pytest.mark.parametrize("make", [lambda: tb.SPODE("a"), tb.AODE])
def test_shards_with_other_categories_classes_and_column_order_merge(make):
    rows, labels = draw(150, seed=0)
    table, labels = pd.DataFrame(rows), np.array(labels)
    first = (table["b"] != "q").to_numpy() & (labels != 1)
    merged = make().fit(table[first], labels[first])
    merged += make().fit(table.loc[~first, COLUMNS[::-1]], labels[~first])
    expected = make().fit(table, labels).predict_proba(questions())
    assert_allclose(merged.predict_proba(questions()), expected)


def test_shards_of_numbers_merge_if_the_cuts_are_given():
    random = np.random.default_rng(0)
    points, labels = random.normal(size=(100, 3)), random.integers(2, size=100)
    cuts = [-1.0, -0.5, 0.0, 0.25, 0.5, 1.0]
    first, second = (tb.AODE(tb.Binned(cuts)).fit(points[n::2], labels[n::2]) for n in (0, 1))
    bins = np.searchsorted(cuts, points)
    expected = tb.AODE("categorical").fit(bins, labels).predict_proba(bins)
    assert_allclose((first + second).predict_proba(points), expected)


def test_other_parents_do_not_merge():
    rows, labels = draw(50, seed=0)
    with pytest.raises(tb.TallybayesError, match="structure"):
        tb.SPODE("a").fit(rows, labels) + tb.SPODE("b").fit(rows, labels)


@pytest.mark.parametrize("make", MODELS)
def test_text_and_given_families_stay_naive(make):
    rows, labels = draw(90, seed=0)
    paired = pd.DataFrame(rows)
    random = np.random.default_rng(0)
    notes = [f"it was word{y + random.integers(2)} on day n{at}" for at, y in enumerate(labels)]
    naive = pd.DataFrame({"note": notes, "visits": random.poisson(np.add(labels, 1))})
    both, families = pd.concat([paired, naive], axis=1), {"visits": "poisson"}
    expected = (
        make().fit(paired, labels).predict_joint_log_proba(paired)
        + tb.NaiveBayes(families).fit(naive, labels).predict_joint_log_proba(naive)
        - np.log(np.bincount(labels) / 90)
    )
    actual = make(families=families).fit(both, labels).predict_joint_log_proba(both)
    assert_allclose(actual, expected)


@pytest.mark.parametrize(
    ("parent", "message"),
    [("A", "Did you mean 'a'"), (7, "no column"), (["a"], "no column"), ("b", "left out")],
)
def test_an_unusable_parent_is_refused(parent, message):
    with pytest.raises(tb.TallybayesError, match=message):
        tb.SPODE(parent, families={"b": "ignore"}).fit(*draw(20, seed=0))


@pytest.mark.parametrize("model", [tb.SPODE("order"), tb.AODE(), tb.TAN()])
def test_huge_pair_tables_are_refused_before_they_are_allocated(model):
    numbers = np.arange(20_000)
    table = pd.DataFrame({"order": numbers, "customer": numbers // 2}).astype("category")
    tracemalloc.start()
    with pytest.raises(tb.TallybayesError, match=r"400 MB.*'order' has 20,000 values.*'ignore'"):
        model.fit(table, numbers % 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6


def test_a_later_batch_cannot_pass_the_limit_either():
    model = tb.AODE("categorical").fit(np.c_[np.arange(9000), np.zeros(9000)], np.arange(9000) % 2)
    with pytest.raises(tb.TallybayesError, match="limit is 400 MB"):
        model.partial_fit(np.c_[np.zeros(9000), np.arange(9000)], np.arange(9000) % 2)
    assert model.describe()["weight"] == {0: 4500, 1: 4500}


@pytest.mark.parametrize("make", MODELS)
def test_very_wide_input_is_refused_with_a_remedy(make):
    with pytest.raises(tb.TallybayesError, match=r"6,000 columns.*AutoBayes"):
        make().fit(np.eye(4, 6000), [0, 1, 0, 1])
    with pytest.raises(tb.TallybayesError, match=r"50,000 columns.*AutoBayes"):
        make().fit(sparse.eye_array(4, 50_000), [0, 1, 0, 1])


@pytest.mark.filterwarnings("ignore:.*impossible in every class")
@pytest.mark.parametrize("make", MODELS)
def test_without_smoothing_probabilities_are_still_proper(make):
    probabilities = make(alpha=0).fit(*draw(15, seed=0)).predict_proba(questions())
    assert (probabilities == 0).any()
    assert_allclose(probabilities.sum(axis=1), 1)
