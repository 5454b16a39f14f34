"""A model of release 0.1 keeps the kinds of column that it learnt, though they differ today.

That release wrote `fixtures/strings.tb` as `NaiveBayes().fit(ROWS, LABELS)`.
"""

from pathlib import Path

import pytest
from commands import as_csv, write
from numpy.testing import assert_allclose

import tallybayes as tb

pytestmark = pytest.mark.filterwarnings("ignore::tallybayes.TallybayesWarning")
FILE = Path(__file__).parent / "fixtures" / "strings.tb"
FIRST = {"day": "2024-01-01", "price": "$1,200", "job": " Private", "note": ""}
SECOND = {"day": "2024-01-02", "price": "$90", "job": " State", "note": "x"}
ROWS, LABELS = [FIRST, FIRST, SECOND, SECOND], ["a", "a", "b", "b"]


def categories(model):
    return {name: set(each["probability"]) for name, each in model.describe()["columns"].items()}


def test_each_string_is_still_a_category(tmp_path):
    tb.load(FILE).save(tmp_path / "again.tb")
    for model in (tb.load(FILE), tb.load(tmp_path / "again.tb")):
        for name, cell in FIRST.items():
            assert_allclose(model.predict_proba([{name: cell}]), [[0.75, 0.25]])
            assert_allclose(model.predict_proba([{name: cell}] * 2), [[0.75, 0.25]] * 2)


def test_it_learns_and_forgets_them_as_categories():
    model = tb.load(FILE).partial_fit([FIRST | {"price": "$5"}], ["a"])
    assert categories(model) == categories(tb.load(FILE)) | {"price": {"$1,200", "$90", "$5"}}
    model.forget([FIRST | {"price": "$5"}], ["a"])
    assert model.describe() == tb.load(FILE).describe()


def test_its_categories_merge_with_those_of_today():
    old, new = tb.load(FILE), tb.NaiveBayes("categorical").fit(ROWS, LABELS)
    for total in (old + new, new + old):
        for name in ("day", "price", "job"):
            assert_allclose(total.predict_proba([{name: FIRST[name]}]), [[5 / 6, 1 / 6]])


def test_the_command_line_reads_them_as_categories(shell):
    write("new.csv", as_csv([["2024-01-01", "$1,200", "Private", None]], list(FIRST)))
    shares = shell.ok("predict", FILE, "new.csv").column("p_a")
    assert float(shares[0]) == pytest.approx(27 / 28)
