"""Drift is found where a column was broken, by every kind of model, and nowhere else."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import tallybayes as tb

WORDS = np.array([f"w{at}" for at in range(3000)])
MODELS = {
    "auto": tb.AutoBayes,
    "scorecard": tb.Scorecard,
    "naive": tb.NaiveBayes,
    "tan": tb.TAN,
    "aode": tb.AODE,
    "binned": lambda: tb.NaiveBayes({"income": "binned", "visits": "kernel"}),
    "counts": lambda: tb.NaiveBayes({"income": "poisson", "visits": "poisson"}),
    "rotated": lambda: tb.NaiveBayes(dict.fromkeys(["income", "visits"], tb.Gaussian(0, True))),
    "scaled": lambda: tb.AutoBayes({"income": "gaussian"}),
}


def customers(n_rows, seed):
    random = np.random.default_rng(seed)
    y = random.integers(2, size=n_rows)
    columns = {
        "income": random.lognormal(10 + 0.5 * y, 0.5),
        "visits": random.poisson(3 + 2 * y).astype(float),
        "plan": np.array(["basic", "plus", "max"])[random.binomial(2, 0.3 + 0.3 * y)],
    }
    return pd.DataFrame(columns), y


def documents(n_rows, seed, prefix=""):
    random = np.random.default_rng(seed)
    y = random.integers(2, size=n_rows)
    words = WORDS[(random.zipf(1.4, (n_rows, 12)) + y[:, None]) % len(WORDS)]
    return [" ".join(prefix + word for word in row) for row in words], y


def row_of(drift, column):
    return drift.to_frame().set_index("column").loc[column]


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return MODELS[request.param]().fit(*customers(2000, 0))


@pytest.mark.parametrize("n_rows", [1, 40, 300, 30_000])
def test_rows_like_those_learnt_have_not_drifted(model, n_rows):
    drift = model.drift(customers(n_rows, 1)[0])
    assert drift.drifted == []
    assert set(drift.to_frame()["column"]) == {"income", "visits", "plan"}


@pytest.mark.parametrize(
    ("column", "spoil", "words"),
    [
        ("income", lambda cells: cells * 100, "above|mean"),
        ("income", lambda cells: cells / 1000, "up to|mean"),
        ("visits", lambda cells: np.nan, "missing values went from 0.0% to 100.0%"),
        ("plan", lambda cells: None, "missing values"),
        ("plan", lambda cells: "tier " + cells, "never-seen values, such as 'tier plus'"),
        ("plan", lambda cells: "max", "'max' went from 2.* to 100.0%"),
    ],
)
def test_only_the_broken_column_is_named(model, column, spoil, words):
    X, _ = customers(300, 1)
    drift = model.drift(X.assign(**{column: spoil(X[column])}))
    assert drift.drifted == [column]
    assert drift.to_frame()["moved"].str.contains(words)[0]


def test_model_with_trees():
    random = np.random.default_rng(0)
    X = random.normal(size=(4300, 5))
    y = (X[:, 0] > 0) & (X[:, 1] > -1) ^ (X[:, 2] > 0) ^ (X[:, 3] > 0.5)
    model = tb.AutoBayes().fit(X[300:], y[300:])
    treeless = tb.AutoBayes(trees=0).fit(X[300:], y[300:])
    assert (model.predict_proba(X) != treeless.predict_proba(X)).any()
    assert model.drift(X[:300]).drifted == []
    assert model.drift(X[:300] * [1, 1, 10, 1, 1]).drifted == [2]


def test_small_change_is_no_drift_however_sure(model):
    X, _ = customers(50_000, 1)
    X = X.assign(income=X["income"] * 1.05, plan=X["plan"].mask(X.index % 50 == 0))
    assert model.drift(X).drifted == []


def test_figures_are_those_of_the_definitions():
    then = pd.DataFrame({"plan": ["a"] * 60 + ["b"] * 30 + [None] * 10})
    now = pd.DataFrame({"plan": ["a"] * 10 + ["b"] * 50 + [None] * 30 + ["c"] * 10})
    model = tb.NaiveBayes().fit(then, [0] * 70 + [1] * 30)
    drift = model.drift(now)
    cells = (0.6, 0.1), (0.3, 0.5), (0.1, 0.3), (0.001, 0.1)
    found = row_of(drift, "plan")
    assert found["psi"] == pytest.approx(sum((q - p) * np.log(q / p) for p, q in cells))
    assert list(found["importance":"unseen_now"]) == pytest.approx([1, 0.1, 0.3, 0, 0.1])
    with pytest.warns(tb.TallybayesWarning):
        assert drift.classes[1] == pytest.approx((0.3, model.predict_proba(now)[:, 1].mean()))


@pytest.mark.parametrize(
    ("family", "draw"),
    [
        ("gaussian", lambda random, n: random.lognormal(0, 3, n)),
        ("gaussian", lambda random, n: random.standard_cauchy(n)),
        ("gaussian", lambda random, n: np.where(random.random(n) < 0.003, 1e6, random.random(n))),
        ("gaussian", lambda random, n: (random.random(n) < 0.03) * 1.0),
        ("poisson", lambda random, n: random.negative_binomial(0.05, 0.001, n)),
        ("poisson", lambda random, n: random.lognormal(0, 2, n).round()),
    ],
)
def test_moments_assume_no_shape(draw, family):
    random = np.random.default_rng(0)
    for n_then, n_now in [(200, 5000), (5000, 40), (5000, 300)]:
        then, now = (draw(random, (n, 60)) for n in (n_then, n_now))
        assert tb.NaiveBayes(family).fit(then, np.arange(n_then) % 2).drift(now).drifted == []


@pytest.mark.parametrize("kind", [tb.NaiveBayes, tb.AutoBayes])
def test_unit_of_a_centred_or_mostly_zero_column(kind):
    random = np.random.default_rng(0)
    y = random.integers(2, size=5000)
    gain = (random.random(5000) < 0.03 + 0.08 * y) * random.lognormal(7, 1, 5000)
    X = pd.DataFrame({"centred": random.normal(y - 0.5), "gain": gain})
    drift = kind().fit(X[300:], y[300:]).drift(X[:300] * [2.54, 100])
    assert sorted(drift.drifted) == ["centred", "gain"]


def test_column_of_many_rare_values_expects_new_ones():
    codes = pd.DataFrame({"code": np.random.default_rng(0).integers(1000, size=6000)}).map(hex)
    model = tb.NaiveBayes("categorical").fit(codes[:1000], np.arange(1000) % 2)
    drift = model.drift(codes[1000:])
    assert drift.drifted == []
    assert row_of(drift, "code")["unseen_then"] == pytest.approx(1 / np.e, abs=0.04)
    assert model.drift(codes[:1].loc[[0] * 300]).drifted == ["code"]


@pytest.mark.parametrize("kind", ["naive", "auto"])
def test_text_is_judged_by_its_unknown_words(kind):
    texts, y = documents(500, 0)
    model = MODELS[kind]("text").fit(texts, y)
    new = documents(200, 1)[0]
    known = {word for text in texts for word in text.split()}
    counted = set if kind == "auto" else list  # It counts a word once in a document.
    share = np.mean([word not in known for text in new for word in counted(text.split())])
    drift = model.drift(new)
    assert drift.drifted == []
    assert drift.to_frame()["unseen_now"][0] == pytest.approx(share, rel=0.3 * (kind == "auto"))
    assert model.drift(texts).drifted == []
    assert model.drift(documents(200, 1, prefix="x")[0]).drifted == [0]
    assert model.drift([None] * 50 + new[:5]).drifted == [0]


def test_fewer_never_seen_categories_than_expected_are_no_drift():
    rows = [{"shop": f"s{at if at % 3 else at % 4}"} for at in range(600)]
    model = tb.NaiveBayes().fit(rows, [0, 1] * 300)
    assert model.drift(rows).drifted == []
    assert model.drift([{"shop": "s0"}] * 600).drifted == ["shop"]


@pytest.mark.parametrize("family", ["multinomial", "bernoulli", "gaussian"])
def test_sparse_matrix(family):
    counts = np.random.default_rng(0).poisson(0.5, (1500, 30))
    model = tb.NaiveBayes(family).fit(sparse.csr_array(counts[:1000]), np.arange(1000) % 2)
    counts[:, 7] += 3
    assert model.drift(sparse.csr_array(counts[1000:])).drifted == [7]


@pytest.mark.parametrize("kind", [tb.NaiveBayes, tb.AutoBayes, tb.TAN])
def test_turn_of_the_calendar_is_no_drift(kind):
    def rows(days):
        parts = {"Month": days.month_name(), "DayOfWeek": days.day_of_week, "order_year": days.year}
        frame = pd.DataFrame({"day": days, **parts, "hours_per_week": 30.0 + days.hour % 9})
        return frame.assign(period=days.strftime("%Y-%m"))

    days = pd.date_range("2023-10-01", "2024-03-01", periods=1500)
    model = kind({"day": "date"}).fit(rows(days), np.random.default_rng(0).integers(2, size=1500))
    night = rows(pd.date_range("2025-07-05", periods=200, freq="7min"))
    assert model.drift(night).drifted == []
    broken = night.assign(day=pd.NaT, Month="M7", order_year=25, hours_per_week=8.0)
    assert set(model.drift(broken).drifted) == {"day", "Month", "order_year", "hours_per_week"}


@pytest.mark.parametrize(
    ("time", "last"),
    [
        (lambda days: np.datetime64("2024-01-01") + days // 5, "2024-01-20"),
        (lambda days: np.datetime64("2024-01-01") + days // 5 * 31 + days % 5, "2025-08"),
        (lambda days: days // 5, 19),
        (lambda days: 300 + days // 2, 340),
    ],
)
def test_one_broken_period_among_many_is_found(time, last):
    model = tb.NaiveBayes().fit(*customers(2000, 0))
    X, _ = customers(5000, 1)
    days = np.arange(5000) // 50
    X = X.assign(plan=X["plan"].mask(days >= 96), when=time(days))
    assert model.drift(X).drifted == []
    drift = model.drift(pl.from_pandas(X).lazy(), time="when")
    assert drift.drifted == ["plan"]
    assert drift.to_frame().filter("drifted").select("period", "column").rows() == [(last, "plan")]


def test_weight_column_counts_in_the_new_rows_too():
    cells = pd.DataFrame({"plan": list("ab") * 50, "n": [900, 100] * 50, "y": [0, 0, 1, 1] * 25})
    model = tb.NaiveBayes().fit(cells, "y", "n")
    assert model.drift(cells).drifted == []
    assert model.drift(cells.assign(n=1000 - cells["n"])).drifted == ["plan"]


def test_no_rows_are_refused(model):
    with pytest.raises(tb.TallybayesError, match="no rows"):
        model.drift(customers(5, 0)[0][:0])
