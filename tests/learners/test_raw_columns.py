"""Which columns AutoBayes drops, which it keeps, and which it names as a leak."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

import tallybayes as tb
from tallybayes import report

ROWS = np.arange(600)
DAYS = pd.date_range("2023-01-01", periods=600)


def sorted_by_class():
    labels = (ROWS >= 300).astype(int)
    return pd.DataFrame({"size": np.random.default_rng(0).normal(labels)}), labels


def fitted_in_silence(table, labels, *weights):
    with warnings.catch_warnings():
        warnings.simplefilter("error", tb.TallybayesWarning)
        return tb.AutoBayes().fit(table, labels, *weights)


COUNTERS = {
    "a gap": ROWS + 50 * (ROWS > 100),
    "a repeat": ROWS - (ROWS > 100),
    "a restart": ROWS % 400,
    "falling": 10 * ROWS[::-1],
    "with deleted rows": np.sort(np.random.default_rng(0).choice(3000, 600, replace=False)),
    "Unix times": 1_700_000_000 + np.random.default_rng(0).integers(1, 120, 600).cumsum(),
    "date serials": 44_927 + ROWS // 3,
    "dates as numbers": DAYS.strftime("%Y%m%d").astype(int),
}


@pytest.mark.parametrize("counter", COUNTERS)
def test_a_number_that_climbs_with_the_rows_is_dropped(counter):
    table, labels = sorted_by_class()
    with pytest.warns(tb.TallybayesWarning, match="'entry'.*left out"):
        model = tb.AutoBayes().fit(table.assign(entry=COUNTERS[counter]), labels)
    expected = tb.AutoBayes().fit(table, labels).predict_proba(table)
    assert_allclose(model.predict_proba(table), expected)


@pytest.mark.parametrize(
    "measure",
    [
        lambda random: random.normal(170, 10, 600),
        lambda random: random.integers(18, 90, 600),
        lambda random: random.lognormal(10, 0.5, 600).round(),
        lambda random: random.random(600),
    ],
    ids=["heights", "ages", "incomes", "shares"],
)
def test_a_measurement_by_which_the_file_is_sorted_stays(measure):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"measure": np.sort(measure(random)), "other": random.random(600)})
    model = fitted_in_silence(table, random.random(600) < ROWS / 600)
    assert model.feature_importances_[0] > 0.8


def test_a_file_that_is_sorted_by_date_keeps_the_parts_of_the_date():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"day": DAYS, "other": random.random(600)})
    labels = (DAYS.day_of_week >= 5) ^ (random.random(600) < 0.1)
    assert fitted_in_silence(table, labels).score(table, labels) > 0.85


def test_the_ages_of_a_frequency_table_stay():
    ages = np.arange(20, 80)
    table = pd.DataFrame({"age": ages.repeat(2), "sex": "f"})
    counts = np.column_stack([100 - ages, ages]).ravel()
    model = fitted_in_silence(table, np.tile([0, 1], 60), counts)
    assert_allclose(model.predict_proba(table)[::2, 1], ages / 100, atol=0.06)


def test_addresses_are_not_in_the_model_unless_they_are_given_a_family(tmp_path):
    table, labels = sorted_by_class()
    table["email"] = [f"person{at % 580}@example.org" for at in ROWS]
    with pytest.warns(tb.TallybayesWarning, match="'email'.*left out"):
        tb.AutoBayes().fit(table, labels).export(tmp_path / "dropped.sql")
    assert "person" not in (tmp_path / "dropped.sql").read_text("utf-8")
    assert "email" in tb.AutoBayes({"email": "categorical"}).fit(table, labels).feature_names_in_


LEAKS = {
    "a copy": lambda labels, random: np.array(["kept", "moved", "lost"])[labels],
    "a score": lambda labels, random: labels + random.random(600),
    "filled afterwards": lambda labels, random: np.where(labels == 2, random.random(600), np.nan),
    "mostly filled": lambda labels, random: np.where((labels == 2) & (ROWS % 5 > 0), "late", None),
    "prose": lambda labels, random: np.where(
        labels == 2, [f"left us after {at} long and weary days" for at in ROWS], None
    ),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_column_that_gives_the_class_away_is_named(leak):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=600)
    table = pd.DataFrame({"size": random.normal(labels), "note": LEAKS[leak](labels, random)})
    for call in (tb.AutoBayes().fit, lambda *rows: tb.cross_validate(tb.AutoBayes(), *rows, 2)):
        with pytest.warns(tb.TallybayesWarning) as caught:
            call(table, labels)
        [message] = [str(each.message) for each in caught if "away" in str(each.message)]
        assert message.startswith("column 'note' gives the class away")


@pytest.mark.filterwarnings("ignore::tallybayes.TallybayesWarning")
def test_the_report_names_it_too(tmp_path):
    table, labels = sorted_by_class()
    report.write(tmp_path / "page.html", tb.AutoBayes(), table.assign(paid=labels), labels, folds=2)
    assert "“paid” gives the class away" in (tmp_path / "page.html").read_text("utf-8")


def test_a_strong_measurement_is_no_leak():
    fitted = fitted_in_silence(*load_iris(return_X_y=True, as_frame=True))
    assert fitted.feature_importances_[2:].sum() > 0.7


@pytest.mark.parametrize("spelling", ["{:,}", "${}.00"])
def test_a_counter_that_is_written_as_text_is_dropped(spelling):
    table, labels = sorted_by_class()
    written = table.assign(line=[spelling.format(900 + row) for row in ROWS])
    with pytest.warns(tb.TallybayesWarning, match="'line' looks like an ID"):
        model = tb.AutoBayes().fit(written, labels)
    assert_allclose(
        model.predict_proba(written), tb.AutoBayes().fit(table, labels).predict_proba(table)
    )
