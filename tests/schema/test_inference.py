"""What the columns of a frame are taken for, and what Python says about them."""

import pickle
import re
import subprocess
import sys
import warnings
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from commands import as_csv, assert_same, write
from numpy.testing import assert_allclose

import tallybayes as tb

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]


def warnings_of(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call()
    return result, [str(each.message) for each in caught]


def learnt(cells, frame=pd.DataFrame, families=None):
    """The description of a column, in a model of one class, and what else was said of it."""
    model = tb.NaiveBayes(families)
    _, said = warnings_of(lambda: model.fit(frame({"x": cells}), ["a"] * len(cells)))
    return model.describe()["columns"]["x"], [each for each in said if "one class" not in each]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("copies", [1, 150])
@pytest.mark.parametrize(
    ("cells", "mean"),
    [
        (["1.5", " ", "2.5"], 2),
        (["1.5", "NA", "2.5", None], 2),
        (["$1,234.50", "($34.50)"], 600),
        (["1.234,5 €", "1.000", "-0,5 €"], 2234 / 3),
        (["5%", "15 %"], 0.1),
        (["−3", "１２"], 4.5),
    ],
)
def test_written_numbers_are_numbers(frame, copies, cells, mean):
    column, said = learnt(cells * copies, frame)
    assert (column["mean"], said) == ({"a": pytest.approx(mean)}, [])


@pytest.mark.parametrize("frame", FRAMES)
def test_strings_that_are_all_plain_numbers_stay_categories(frame):
    assert set(learnt(["10115", "20095", None], frame)[0]["probability"]) == {"10115", "20095"}


def test_a_categorical_dtype_stays_categories():
    cells = ["$1", "2024-01-01", "NA"]
    assert set(learnt(pd.Categorical(cells))[0]["probability"]) == set(cells)


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("row", [3, 29_000])
def test_a_word_among_many_numbers_is_missing_and_named_once(frame, row):
    cells = [f"{number % 7000}.5" for number in range(30_000)]
    mean = np.delete(np.array(cells, float), row).mean()
    cells[row] = "Missing"
    column, said = learnt(cells, frame)
    assert column["mean"] == {"a": pytest.approx(mean)}
    assert len(said) == 1
    assert "'Missing'" in said[0]


def test_a_word_in_most_cells_is_named_too():
    column, said = learnt([f"{n}.5" if n % 3 == 0 else "Missing" for n in range(300)])
    assert column["family"] == "categorical"
    assert "'Missing'" in said[0]


def test_a_cell_that_does_not_fit_at_prediction_gives_no_evidence():
    model = tb.NaiveBayes().fit([{"x": f"${n}"} for n in (0, 2, 4, 6)], [0, 0, 1, 1])
    shares, said = warnings_of(lambda: model.predict_proba([{"x": "tbd"}, {"x": "$2"}]))
    assert_allclose(shares[:, 0], [0.5, 0.982014], atol=1e-6)
    assert "'tbd'" in said[0]


def test_the_decimal_mark_is_saved(tmp_path):
    model = tb.NaiveBayes().fit(
        [{"x": cell} for cell in ("0,5", "2,0", "4,0", "6,5")], [0, 0, 1, 1]
    )
    model.save(tmp_path / "model.tb")
    for copy in (tb.load(tmp_path / "model.tb"), pickle.loads(pickle.dumps(model))):
        assert_allclose(copy.predict_proba([{"x": "1,250"}]), model.predict_proba([{"x": 1.25}]))


def test_errors_of_a_spreadsheet_do_not_make_numbers_words(shell):
    model = shell.train("x,label\n1.5,a\n#DIV/0!,a\n#DIV/0!,b\n#VALUE!,b\n2.5,b\n")
    assert model["columns"]["x"]["mean"] == {"a": 1.5, "b": 2.5}
    assert "row 2, column 'x': '#DIV/0!'" in shell.last.err


DAYS = [date(2024, 1, 2), date(2024, 2, 20), date(2024, 7, 3), date(2024, 8, 25)]


def shares_by_date(trained, asked):
    model = tb.NaiveBayes("date").fit([{"on": cell} for cell in trained * 9], [0, 0, 1, 1] * 9)
    return pickle.loads(pickle.dumps(model)).predict_proba([{"on": cell} for cell in asked])


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%m/%d/%y 12:00 AM",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%d-%b-%y",
        "%A, %B %d, %Y",
        "%Y年%m月%d日",
        "%Y-%m-%dT00:00:00+09:00",
    ],
)
def test_dates_are_read_in_the_order_of_training(spelling):
    # Field by field, since Windows' strftime takes only the letters of its locale.
    cells = [re.sub("%.", lambda field, day=day: day.strftime(field[0]), spelling) for day in DAYS]
    # On their own, the first and third could be read in either order.
    assert_allclose(shares_by_date(cells, cells[::2]), shares_by_date(DAYS, DAYS[::2]))
    column, said = learnt(cells)
    assert column["family"] == "ignore"
    assert "family 'date'" in said[0]


@pytest.mark.parametrize("frame", FRAMES)
def test_times_with_a_zone_are_wall_clock_times(frame):
    naive = [datetime(2024, 1 + n % 2, 1 + n, 20 * (n % 2)) for n in range(20)]
    zone = UTC if frame is pl.DataFrame else timezone(timedelta(hours=9))
    zoned = [each.replace(tzinfo=zone) for each in naive]
    assert_same(learnt(zoned, frame, "date")[0], learnt(naive, frame, "date")[0])


@pytest.mark.parametrize("families", [None, {"x": "date"}])
def test_dates_whose_day_and_month_could_be_swapped_are_left_out(families):
    column, said = learnt(["03/04/2024", "05/06/2024"], families=families)
    assert column["family"] == "ignore"
    assert "day and month could be swapped" in said[0]


def test_a_late_date_settles_the_order(shell, small_blocks):
    cells = ["03/04/2024"] * 7000 + ["13/04/2024"]
    expected = learnt([date(2024, 4, 3)] * 7000 + [date(2024, 4, 13)], families="date")[0]
    assert_same(learnt(cells, families="date")[0], expected)
    table = as_csv([[cell, "a"] for cell in cells], ["x", "label"])
    assert_same(shell.train(table, "--family", "x=date")["columns"]["x"], expected)


def test_a_date_in_the_other_order_is_missing_and_named():
    cells = [f"{day:%d/%m/%Y}" for day in DAYS]
    shares, said = warnings_of(lambda: shares_by_date(cells, ["08/25/2024"]))
    assert_allclose(shares, [[0.5, 0.5]])
    assert "'08/25/2024' does not have the day first" in said[0]


def test_an_absent_column_of_dates_is_refused(shell):
    X = pd.DataFrame({"x": [0, 2, 4, 6], "on": DAYS})
    model = tb.NaiveBayes({"on": "date"}).fit(X, [0, 0, 1, 1])
    model.save("model.tb")
    with pytest.raises(tb.TallybayesError, match="needs the column 'on'"):
        model.predict(pd.DataFrame({"x": [2]}))
    assert "no column 'on'" in shell.error("predict", "model.tb", write("new.csv", "x\n2\n"))


def test_durations_are_seconds(shell):
    spans = [timedelta(seconds=count) for count in (0, 2, 4, 6)]
    pl.DataFrame({"x": spans, "label": [0, 0, 1, 1]}).write_parquet("t.parquet")
    assert shell.train("t.parquet")["columns"]["x"]["mean"] == {0: 1, 1: 5}
    read = pd.read_parquet("t.parquet"), pl.read_parquet("t.parquet")
    for frame in (*read, read[1].to_arrow(), read[1].to_dicts()):
        for model in (tb.load("model.tb"), tb.NaiveBayes().fit(frame, "label")):
            assert model.predict_proba(frame)[1, 0] == pytest.approx(0.982014, abs=1e-6)


def test_what_no_family_reads_is_left_out():
    column, said = learnt([[1], [2]], pl.DataFrame)
    assert column["family"] == "ignore"
    assert "leaving out 'x', holding lists" in said[0]


@pytest.mark.parametrize("estimator", [tb.NaiveBayes, tb.TAN])
@pytest.mark.parametrize("name", ["Unnamed: 0", ""])
def test_ids_are_named_and_unnamed_columns_left_out(estimator, name):
    rows = np.arange(60)
    X = pd.DataFrame(
        {name: rows, "row": rows[::-1], "user": [f"u{n}" for n in rows], "x": rows % 7}
    )
    model, said = warnings_of(lambda: estimator().fit(X, rows % 2))
    assert model.describe()["columns"][name] == {"family": "ignore"}
    assert [each.split(",")[0] for each in said] == [
        f"column {name!r} has no name",
        "column 'row' looks like an ID",
        "column 'user' looks like an ID",
    ]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["hAd", "had"], "'hAd', 'had' differ only in letter case"),
        (list(range(150)), "very many classes (150)"),
        (["a", "a"], "only one class"),
        (["EU", "US", "NA"], "'NA' counts as a class"),
        (["a", "b", "Total"], "'Total' counts as a class"),
    ],
)
def test_doubtful_labels_are_named_in_both_faces(shell, labels, cause):
    _, said = warnings_of(lambda: tb.NaiveBayes().fit([{"x": 1.5}] * len(labels), labels))
    assert len(said) == 1
    assert cause in said[0]
    shell.train(as_csv([[1.5, label] for label in labels], ["x", "label"]))
    assert cause in shell.last.err


def test_each_warning_is_given_once_for_a_call():
    cells = [f"{n % 50}.5" if n % 997 else f"lost{n % 2}" for n in range(4000)]
    X = pl.DataFrame({"x": cells, "word": ["Yes", "yes.", "no", "rare"] * 1000})
    y = np.arange(4000) % 3
    for call in [
        lambda: tb.NaiveBayes().fit(X, y),
        lambda: tb.AODE().fit(X, y),
        lambda: tb.cross_validate(tb.NaiveBayes(), X, y),
        lambda: tb.cross_validate(tb.TAN(), X, y, folds=3),
    ]:
        _, said = warnings_of(call)
        assert ["lost" in said[0], "'Yes', 'yes.'" in said[1], len(said)] == [True, True, 2]


def test_plain_numbers_and_words_need_no_polars():
    program = (
        "import sys, pandas, tallybayes\n"
        "X = pandas.DataFrame({'x': [1.5, 2.5], 'word': ['red', 'B2']})\n"
        "tallybayes.NaiveBayes().fit(X, ['a', 'b']).predict(X)\n"
        "assert 'polars' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%d %H:%M:%S CEST",
        "%Y-%b-%d %H:%M",
        "%d%b%Y:%H:%M:%S",
        "%d/%b/%Y:%H:%M:%S +0100",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%a %b %d %H:%M:%S %Y -0700",
    ],
)
def test_dates_as_other_programs_write_them(spelling):
    moments = [datetime(2024, 1 + n % 12, 1 + n % 28, n % 24) for n in range(40)]
    written = [moment.strftime(spelling) for moment in moments]
    assert learnt(written, families="date") == learnt(moments, families="date")
    assert learnt(written)[0]["family"] == "ignore"


@pytest.mark.parametrize(
    ("spellings", "remedy"),
    [(["{} kg", "{} lb"], "several units"), (["0 days 01:{}:00"], "seconds")],
)
def test_quantities_that_become_categories_draw_a_warning(spellings, remedy):
    _, said = learnt([each.format(10 + n % 30) for n in range(90) for each in spellings])
    assert [remedy in each for each in said] == [True]


def test_a_reader_of_arrow_batches_is_a_table():
    column, _ = learnt([1.0, 2.0], lambda cells: pa.table(cells).to_reader())
    assert column["mean"] == {"a": 1.5}
