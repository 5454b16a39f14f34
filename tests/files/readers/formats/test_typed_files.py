"""What Parquet, Arrow and workbooks record of their cells is not lost."""

import zipfile
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from commands import HEADER, assert_same, customers, described, write

ROWS = customers()


def with_sheet_edited(path, old, new):
    with zipfile.ZipFile(path) as book:
        members = {name: book.read(name) for name in book.namelist()}
    assert old in members["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(path, "w") as book:
        for name, content in members.items():
            book.writestr(name, content.replace(old, new))
    return path


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
@pytest.mark.parametrize("piped", [False, True])
def test_categorical_of_integers(shell, save, piped):
    frame = pd.DataFrame(
        {"zone": pd.Categorical([10, 20, 10]), "n": [1, 2, 4], "label": list("aba")}
    )
    save(frame, "t")
    columns = shell.train("-" if piped else "t", stdin=Path("t").read_bytes())["columns"]
    assert (columns["zone"]["family"], columns["n"]["family"]) == ("categorical", "gaussian")


def test_periods_and_intervals_are_not_read_as_their_storage(shell):
    months = pd.period_range("2024-01", periods=3, freq="M")
    frame = pd.DataFrame({"month": months, "span": pd.interval_range(0, 3), "n": [1, 2, 4]})
    frame.assign(label=list("aba")).to_parquet("t.parquet")
    assert list(shell.train("t.parquet")["columns"]) == ["n"]
    assert "leaving out 'month', 'span'" in shell.last.err
    assert "'span'" in shell.refusal("t.parquet", "--family", "span=categorical")


def test_feather(shell):
    pd.DataFrame(ROWS, columns=HEADER).to_feather("t.feather")
    assert_same(shell.train("t.feather"), described(ROWS))
    pl.DataFrame(ROWS, HEADER, orient="row").write_ipc("t.arrow")
    assert_same(shell.train("-", stdin=Path("t.arrow").read_bytes()), described(ROWS))


def test_json_by_column_is_refused_with_the_way_to_write_rows(shell):
    assert "lines=True" in shell.refusal(
        write("t.json", pd.DataFrame(ROWS, columns=HEADER).to_json())
    )


@pytest.mark.parametrize(
    ("code", "numbers", "shown"),
    [
        ("00000", [2134, 10115], ["02134", "10115"]),
        ("00000", [20095, 10115], ["20095", "10115"]),
        ("00000\\-0000", [21340001, 101150002], ["021340001", "101150002"]),
    ],
)
def test_postcodes_are_categories(shell, code, numbers, shown):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("C2", ["size", "zip", "label"])
        sheet.write_column("C3", [1, 2], book.add_format({"num_format": "0.00"}))
        sheet.write_column("D3", numbers, book.add_format({"num_format": code}))
        sheet.write_column("E3", ["a", "b"])
    rows = [[1, shown[0], "a"], [2, shown[1], "b"]]
    assert_same(shell.train("t.xlsx"), described(rows, ["size", "zip", "label"]))


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#GETTING_DATA", "#DIV/0!", "#NAME?"])
def test_error_values_are_missing(shell, error):
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["x", "tag", "label"], [1, "#A", "a"], [3, "#B", "a"]]):
            sheet.write_row(at, 0, row)
        sheet.write_formula("A4", "=A2:A3", None, "#REF!")
        sheet.write_formula("B4", "=B2:B3", None, "#REF!")
        sheet.write("C4", "a")
    model = shell.train(with_sheet_edited("t.xlsx", b"#REF!", error.encode()))
    rows = [[1, "#A", "a"], [3, "#B", "a"], [None, None, "a"]]
    assert_same(model, described(rows, ["x", "tag", "label"]))


def test_sheet_without_a_header_and_with_notes_beside_it(shell):
    pd.DataFrame(ROWS).to_excel("bare.xlsx", header=False, index=False, engine="xlsxwriter")
    model = shell.train("bare.xlsx", "--no-header", "--target", "last")
    assert_same(model, described(ROWS, list("01234")))
    frame = pd.DataFrame(ROWS, columns=HEADER).assign(**{" ": ["a note"] + [None] * 59})
    frame.to_excel("notes.xlsx", index=False, engine="xlsxwriter")
    assert_same(shell.train("notes.xlsx"), described(ROWS))
    assert "column 6 of notes.xlsx has no name" in shell.last.err
