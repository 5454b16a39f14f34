"""`predict`."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from commands import HEADER, as_csv, customers, write

import tallybayes as tb

ROWS = customers(200)
FRAME = pl.DataFrame(ROWS, HEADER, orient="row")


def shares(shell, content, label="yes"):
    result = shell.ok("predict", "model.tb", write("new.csv", content))
    return [float(share) for share in result.column(f"p_{label}")]


@pytest.fixture
def model(shell):
    model = tb.NaiveBayes().fit(FRAME.drop("label"), FRAME["label"])
    model.save("model.tb")
    return model


def test_a_row_for_each_row_in_any_layout(shell, small_blocks, model):
    expected = pytest.approx(model.predict_proba(FRAME)[:, 1])
    assert shares(shell, FRAME.write_csv()) == expected
    shuffled = FRAME[:, ::-1].rename(str.title).with_columns(extra=1)
    assert shares(shell, shuffled.write_csv(separator=";", decimal_comma=True)) == expected


def test_columns_are_read_as_the_models_types(shell, model):
    # On their own, 7 would be a number and NA a gap.
    new = [{"city": "NA", "income": None, "ratio": 1.0, "code": "7"}]
    expected = model.predict_proba(new)[:, 1]
    assert shares(shell, "city,income,ratio,code\nNA,,1,7\n") == pytest.approx(expected)


def test_row_with_no_values_gets_the_prior(shell, model):
    prior = model.describe()["prior"]["yes"]
    assert shares(shell, "city,income,ratio,code\n,,,\n\n") == pytest.approx([prior])


def test_header_alone_gives_a_header(shell, model):
    result = shell.ok("predict", "model.tb", write("new.csv", as_csv([])))
    assert result.out == "prediction,p_no,p_yes\n"


def test_absent_column_is_named(shell, model):
    write("new.csv", FRAME.rename({"income": "incom"}).write_csv())
    assert "no column 'income'. Did you mean 'incom'?" in shell.error(
        "predict", "model.tb", "new.csv"
    )


def test_the_remedy_for_an_absent_column_depends_on_who_named_it(shell, model):
    write("less.csv", FRAME.drop("income").write_csv())
    write("whole.csv", FRAME.write_csv())
    assert "Add it, or train without it." in shell.error("predict", "model.tb", "less.csv")
    assert "The choices are" in shell.error("predict", "model.tb", "whole.csv", "--keep", "zzz")
    assert "empty" not in shell.error("update", "model.tb", "whole.csv", "--target", "zzz")


def test_a_model_of_no_columns_gives_its_prior(shell):
    tb.NaiveBayes("ignore").fit([{"x": 1}] * 4, list("aaab")).save("none.tb")
    write("new.csv", "other\n1\n2\n")
    shares = shell.ok("predict", "none.tb", "new.csv").column("p_a")
    assert list(map(float, shares)) == pytest.approx([0.75, 0.75])
    shell.ok("explain", "none.tb", "new.csv")


def test_failure_leaves_the_output_as_it_was(shell, small_blocks, model):
    write("out.csv", "earlier")
    write("new.csv", as_csv([*ROWS, ["NA", "inf", 1, "7", "no"]]))
    assert "row 201, column 'income'" in shell.error(
        "predict", "model.tb", "new.csv", "-o", "out.csv"
    )
    assert Path("out.csv").read_text() == "earlier"


@pytest.mark.parametrize("name", ["out.parquet", "OUT.XLSX", "out.csv.gz"])
def test_csv_is_not_written_under_another_formats_name(shell, model, name):
    assert "plain CSV" in shell.error("predict", "model.tb", "table.csv", "-o", name)
    assert not Path(name).exists()


def test_kept_columns_are_copied_as_typed(shell, small_blocks, model):
    write("new.csv", "id,city,income,ratio,code\n" + "0012,NA,1.50,1,7\n" * 100)
    shell.ok("predict", "model.tb", "new.csv", "--keep", "id", "--keep", "income", "-o", "out.csv")
    header, *lines = Path("out.csv").read_text().splitlines()
    assert header == "id,income,prediction,p_no,p_yes"
    assert [line[:10] for line in lines] == ["0012,1.50,"] * 100


def test_formulas_stay_text_and_numbers_stay_numbers(shell):
    notes = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "-1.5", "a=b"]
    rows = [[note, "p" if at else "q", "-1" if at else "=cmd()"] for at, note in enumerate(notes)]
    shell.train(as_csv(rows, ["=note", "x", "label"]), "--family", "=note=ignore", "--alpha", 0)
    result = shell.ok("predict", "model.tb", "table.csv", "--keep", "=note")
    assert result.column("'=note") == [*(f"'{note}" for note in notes[:5]), "-1.5", "a=b"]
    assert result.column("prediction") == ["'=cmd()"] + ["-1"] * 6


def test_saved_costs_decide(shell):
    shell.train("x,label\nu,a\nu,a\nu,b\n", "--cost", "b", "a", 3)
    assert shell.ok("predict", "model.tb", "table.csv").column("prediction") == ["b"] * 3


@pytest.mark.parametrize(
    ("values", "cell"),
    [
        ([True, False], "TRUE"),
        ([7, 8], "7"),
        ([1.5, 2.5], '"1,5"'),
        ([" Private", " State"], "Private"),
    ],
)
def test_categories_of_a_frame_are_found_in_a_file(shell, values, cell):
    tb.NaiveBayes("categorical").fit([{"x": value} for value in values], ["a", "b"]).save(
        "model.tb"
    )
    assert shares(shell, f"x\n{cell}\n", "a") == pytest.approx([2 / 3])


def test_model_of_an_array_reads_columns_named_by_position(shell):
    model = tb.NaiveBayes().fit(np.array([[0, 1], [2, 5], [4, 2], [6, 3]]), [0, 0, 1, 1])
    model.save("model.tb")
    assert shares(shell, "1,0\n3,2\n", 1) == pytest.approx(model.predict_proba([[2, 3]])[:, 1])


COLOURS = "colour,label\nred,a\nred,a\nblue,b\nblue,b\n"


@pytest.mark.parametrize("word", ["rED", "red.", "ｒｅｄ"])
def test_a_known_category_in_another_spelling_is_read_as_it(shell, word):
    shell.train(COLOURS)
    result = shell.ok("predict", "model.tb", write("new.csv", f"colour\n{word}\n"))
    assert float(result.column("p_a")[0]) == pytest.approx(0.75)
    assert f"{word!r} is read as 'red'" in result.err


def test_a_category_never_seen_is_named(shell):
    shell.train(COLOURS + "rEd,a\nBlue,b\n")
    assert "'red', 'rEd' differ only in letter case" in shell.last.err
    result = shell.ok("predict", "model.tb", write("new.csv", "colour\nRED\n"))
    assert float(result.column("p_a")[0]) == pytest.approx(0.5)
    assert "'RED' was never seen" in result.err
