"""Every format, and every way to name several files, gives the model of the rows."""

import bz2
import datetime
import gzip
import json
import lzma
import os
import re
import shlex
import threading
import zipfile
from pathlib import Path

import pandas as pd
import polars as pl
import pyarrow
import pytest
import xlsxwriter
from commands import HEADER, as_csv, assert_same, customers, described, write

ROWS = customers(300)
CLEAN = as_csv(ROWS).encode()
FRAME = pl.DataFrame(ROWS, HEADER, orient="row")
PACKERS = {
    "gz": gzip.compress,
    "zst": lambda data: pyarrow.compress(data, "zstd", asbytes=True),
    "bz2": bz2.compress,
    "xz": lzma.compress,
}


@pytest.fixture(scope="module")
def expected():
    return described(ROWS)


def workbook(**sheets):
    with xlsxwriter.Workbook("book.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return "book.xlsx"


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed(shell, small_blocks, expected, suffix):
    packed = PACKERS[suffix](CLEAN)
    assert_same(shell.train(write(f"t.csv.{suffix}", packed)), expected)
    assert_same(shell.train("-", stdin=packed), expected)
    assert "cut off or damaged" in shell.refusal(write(f"t.csv.{suffix}", packed[:-20]))


def zipped(**members):
    with zipfile.ZipFile("t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return Path("t.zip").read_bytes()


@pytest.mark.parametrize("name", ["export/t.csv", "t.csv.gz", "t.parquet", "t.json", "book.xlsx"])
def test_the_one_table_in_a_zip(shell, small_blocks, expected, name):
    write("export/t.csv", CLEAN), write("t.csv.gz", gzip.compress(CLEAN))
    FRAME.write_parquet("t.parquet"), FRAME.write_json("t.json"), workbook(data=[HEADER, *ROWS])
    clutter = {"export/": "", "__MACOSX/._t.csv": "\0", "README.txt": "Customers"}
    content = zipped(**clutter, **{name: Path(name).read_bytes()})
    assert_same(shell.train("t.zip"), expected)
    assert len(shell.ok("predict", "model.tb", "-", stdin=content).rows()) == len(ROWS)


def test_a_zip_that_is_not_one_table(shell):
    assert "'a.csv', 'b.csv', and not one table" in shell.refusal(
        zipped(**{"a.csv": CLEAN, "b.csv": CLEAN})
    )
    content = zipped(**{"a.csv": CLEAN})
    for damaged in (content[:-30], content[:200] + b"x" * 9 + content[209:]):
        assert "Copy" in shell.refusal(damaged)


@pytest.mark.parametrize(
    ("start", "named"),
    [
        (b"$FL2@(#) IBM SPSS STATISTICS", "SPSS"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14\x11\xcf", "SAS"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
    ],
)
def test_a_statistics_packages_format_is_named(shell, start, named):
    assert f"in the format of {named}" in shell.refusal(start + bytes(99))


@pytest.mark.parametrize("version", [114, 118])
def test_the_line_that_converts_a_stata_file(shell, monkeypatch, version):
    frame = pd.DataFrame({"x": [1.5, 2.5], "label": ["a", "b"]})
    frame.to_stata("my survey.dta", write_index=False, version=version)
    line = re.search("run: (.*) and read", shell.refusal("my survey.dta"))[1]
    _, _, code, *arguments = shlex.split(line)
    monkeypatch.setattr("sys.argv", ["-c", *arguments])
    exec(code)
    assert shell.train("table.parquet")["columns"]["x"]["mean"] == {"a": 1.5, "b": 2.5}


def test_parquet(shell, expected):
    extra = {"day": datetime.date(2024, 1, 2), "tags": pl.lit([1, 2])}
    FRAME.cast({"city": pl.Categorical}).with_columns(**extra).write_parquet("t [1].parquet")
    content = Path("t [1].parquet").read_bytes()
    assert_same(shell.train("t [1].parquet"), expected)
    assert "'day', holding dates" in shell.last.err
    assert "'tags', holding lists" in shell.last.err
    assert_same(shell.train("-", stdin=content), expected)
    assert "cannot be read as Parquet" in shell.refusal(write("cut.parquet", content[:-30]))


def test_parquet_strings_of_digits_are_categories(shell):
    pl.DataFrame({"zip": ["10115", "20095"], "label": [1.0, 2.0]}).write_parquet("t.parquet")
    model = shell.train("t.parquet")
    assert set(model["columns"]["zip"]["probability"]) == {"10115", "20095"}
    assert model["weight"] == {1: 1, 2: 1}


@pytest.mark.parametrize("gap", ["absent", None, float("nan")])
def test_json_lines(shell, small_blocks, expected, gap):
    records = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    records = [{k: gap if v is None else v for k, v in each.items()} for each in records]
    lines = [json.dumps({k: v for k, v in each.items() if v != "absent"}) for each in records]
    assert_same(shell.train(write("t.jsonl", "\r\n".join(lines))), expected)


def test_json_key_that_first_appears_late(shell, small_blocks):
    write("t.jsonl", '{"a": 1, "label": "x"}\n' * 6000 + '{"b": 2.5, "label": "x"}\n')
    assert shell.train("t.jsonl")["columns"]["b"]["mean"] == {"x": 2.5}


def test_broken_json_line_is_named(shell, small_blocks):
    write("t.jsonl", '{"a": 1, "label": "x"}\n' * 99 + '{"a": 1,\n')
    assert "t.jsonl, line 100:" in shell.refusal("t.jsonl")


def test_workbook(shell, expected):
    path = workbook(notes=[["Read me"]], data=[["Customers"], [], HEADER, *ROWS])
    assert_same(shell.train(path), expected)


def test_workbook_numbers_keep_every_digit(shell):
    path = workbook(data=[["tiny", "x", "label"], [1.5e-12, 1.234, 1], ["?", "NA", 1]])
    columns = shell.train(path)["columns"]
    assert (columns["tiny"]["mean"], columns["x"]["mean"]) == ({1: 1.5e-12}, {1: 1.234})


def test_two_sheets_that_fit_need_a_choice(shell, expected):
    path = workbook(old=[HEADER, *ROWS[:5]], new=[HEADER, *ROWS])
    assert "--sheet" in shell.refusal(path)
    assert "Did you mean 'new'?" in shell.refusal(path, "--sheet", "nwe")
    assert_same(shell.train(path, "--sheet", "new"), expected)


def test_glob_of_mixed_formats_orders_and_cases(shell, expected):
    write("part/1.csv", as_csv(ROWS[:100]))
    write("part/2.tsv", FRAME[100:200, ::-1].rename(str.upper).write_csv(separator="\t"))
    FRAME[200:].write_parquet("part/3.parquet")
    write("part/4.csv", as_csv([]))
    assert_same(shell.train("part/*"), expected)
    write("part/5.csv", FRAME.drop("ratio").write_csv())
    assert "5.csv has no column 'ratio'" in shell.refusal("part/*")


def test_standard_input_is_read_again_for_a_model_with_a_structure(shell, small_blocks):
    from_file = shell.train(CLEAN, "--model", "tan")
    assert shell.train("-", "--model", "tan", stdin=CLEAN) == from_file


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_named_pipe(shell, small_blocks, expected):
    os.mkfifo("pipe")
    writer = threading.Thread(target=write, args=("pipe", CLEAN), daemon=True)
    writer.start()
    assert_same(shell.train("pipe"), expected)


def test_mistyped_path_gets_a_suggestion(shell):
    write("customers.csv", CLEAN)
    assert "Did you mean 'customers.csv'?" in shell.refusal("custmers.csv")
