"""Random tables give one model, whichever way they come in."""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from commands import as_csv, assert_same, write
from numpy.testing import assert_allclose

import tallybayes as tb

pytestmark = pytest.mark.filterwarnings("ignore::tallybayes.TallybayesWarning")
WORDS = [
    "late",
    "cold",
    "kind",
    "quick",
    "broken",
    "cheap",
    "warm",
    "again",
    "never",
    "order",
    "fresh",
    "rude",
]


def measure(draw, label):
    return round(draw.gauss(3000 * label, 2000), 2)


def day(draw, label):
    return date(2024, 1 + 5 * label, 13) + timedelta(draw.randrange(16))


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


def accounting(number):
    return f"${number:,.2f}" if number >= 0 else f"(${-number:,.2f})"


def prose(draw, label):
    return " ".join(draw.choices(WORDS[3 * label :], k=7))


def one_of(*values):
    return lambda draw, label: draw.choice(values[label:])


# For each style of column: how to draw a value, how it is typed, and how a gap may be.
NUMBER_GAPS, BLANKS = ["", " ", "NA", "?", "null"], ["", " "]
STYLES = {
    "plain": (measure, str, NUMBER_GAPS),
    "whole": (one_of(1, 2, 30, 400, 5000), str, NUMBER_GAPS),
    "money": (measure, accounting, NUMBER_GAPS),
    "german": (measure, german, NUMBER_GAPS),
    "share": (one_of(0.05, 0.25, 0.5, 0.75), lambda share: f"{share:.0%}", NUMBER_GAPS),
    "word": (one_of("red", "São Paulo", "a, b", "Blue"), str, BLANKS),
    "padded": (one_of("x", "y", "z"), " {} ".format, BLANKS),
    "code": (one_of("007", "0420", "012"), str, ["", "?"]),
    "truth": (one_of(True, False, True), lambda truth: str(truth).upper(), ["", "NA"]),
    "iso": (day, str, ["", "NA"]),
    "british": (day, "{:%d/%m/%Y}".format, BLANKS),
    "american": (day, "{:%b %d, %Y}".format, BLANKS),
    "note": (prose, str, [""]),
}


def random_table(seed):
    """The values, the same as typed, and the labels."""
    draw = random.Random(seed)
    labels = [row % 2 for row in range(draw.choice([40, 90, 260]))]
    values, typed = {}, {}
    for name in ["word", *draw.sample(sorted(STYLES.keys() - {"word"}), 6)]:
        make, spell, gaps = STYLES[name]
        share_of_gaps, gap = draw.choice([0, 0.15]), draw.choice(gaps)
        values[name] = [None if draw.random() < share_of_gaps else make(draw, y) for y in labels]
        typed[name] = [gap if value is None else spell(value) for value in values[name]]
    return values, typed, [("no", "yes")[label] for label in labels]


def frames_of_the_files():
    """Each library is told only that a code is text, since it would drop the leading zeros."""
    header = pl.read_csv("t.csv", n_rows=0).columns
    codes = {"code": str} if "code" in header else {}
    return {
        "pandas, CSV": pd.read_csv("t.csv", dtype=codes),
        "Polars, CSV": pl.read_csv("t.csv", schema_overrides=codes, infer_schema_length=None),
        **{f"pandas, {name}": pd.read_parquet(name) for name in ("t.parquet", "values.parquet")},
        **{f"Polars, {name}": pl.read_parquet(name) for name in ("t.parquet", "values.parquet")},
    }


def write_files(values, typed, labels):
    rows = list(zip(*typed.values(), labels, strict=True))
    write("t.csv", as_csv(rows, [*typed, "label"]))
    frames = pl.DataFrame({**values, "label": labels}), pl.DataFrame({**typed, "label": labels})
    frames[0].write_parquet("values.parquet")
    # Plain numbers with no gap would be text by choice, which makes them categories.
    plain = [frames[0][name] for name in ("plain", "whole") if name in values]
    frames[1].with_columns(plain).write_parquet("t.parquet")


def in_use(described):
    columns = {name: c for name, c in described["columns"].items() if c["family"] != "ignore"}
    return described | {"columns": columns}


@pytest.mark.parametrize("seed", range(20))
def test_one_model_from_the_command_line_pandas_and_polars(shell, seed):
    values, typed, labels = random_table(seed)
    write_files(values, typed, labels)
    dates = [name for name in ("iso", "british", "american") if name in values and seed % 2]
    families = dict.fromkeys(dates, "date")
    flags = [f"--family={name}=date" for name in dates]

    # The reference has nothing to infer or parse: its values are typed, and its families given.
    given = {"note": "text", "iso": "ignore", "british": "ignore", "american": "ignore"}
    given |= dict.fromkeys(["word", "padded", "code"], "categorical") | families
    records = pl.DataFrame(values).to_dicts()
    reference = tb.NaiveBayes({n: f for n, f in given.items() if n in values}).fit(records, labels)
    expected, shares = in_use(reference.describe()), reference.predict_proba(records)

    frames = frames_of_the_files()
    for path in ("values.parquet", "t.parquet", "t.csv"):
        assert_same(shell.train(path, *flags), expected)
        answers = shell.ok("predict", "model.tb", path).column("p_yes")
        assert_allclose(list(map(float, answers)), shares[:, 1], atol=1e-9, err_msg=path)
    for way, frame in frames.items():
        model = tb.NaiveBayes(families).fit(frame, "label")
        assert_same(in_use(model.describe()), expected)
        assert_allclose(model.predict_proba(frame), shares, atol=1e-9, err_msg=way)
        assert_allclose(tb.load("model.tb").predict_proba(frame), shares, atol=1e-9, err_msg=way)
    rows = list(csv.DictReader(Path("t.csv").read_text("utf-8").splitlines()))
    one_by_one = [tb.load("model.tb").predict_proba([row]) for row in rows[:8]]
    assert_allclose([each[0] for each in one_by_one], shares[:8], atol=1e-9)


@pytest.mark.parametrize(("kind", "estimator"), [("tan", tb.TAN), ("auto", tb.AutoBayes)])
@pytest.mark.parametrize("seed", range(2))
def test_so_do_the_models_with_a_structure(shell, kind, estimator, seed):
    values, typed, labels = random_table(seed)
    write_files(values, typed, labels)
    shell.train("t.csv", "--model", kind)
    expected = list(map(float, shell.ok("predict", "model.tb", "t.csv").column("p_yes")))
    for way, frame in frames_of_the_files().items():
        shares = estimator().fit(frame, "label").predict_proba(frame)
        assert_allclose(shares[:, 1], expected, atol=1e-3, err_msg=way)
