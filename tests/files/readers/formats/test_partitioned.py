"""A folder of parts is one table, with the columns that its subfolders name."""

import gzip
import json
from pathlib import Path
from urllib.parse import quote

import pandas as pd
import pytest
from commands import HEADER, as_csv, assert_same, customers, described, write

import tallybayes as tb

ROWS = [[*row[:3], row[4]] for row in customers(90, cities=["São Paulo", "a/b=c", "007"])]
NAMES = ["city", "income", "ratio", "label"]
FRAME = pd.DataFrame(ROWS, columns=NAMES)


def spark(spell, suffix):
    """As Spark lays out `partitionBy("label", "city")`."""
    write("out/_SUCCESS", "")
    for label, city in {(row[3], row[0]) for row in ROWS}:
        folder = f"out/label={label}/city={quote(city, safe=' ã')}"
        rows = [row[1:3] for row in ROWS if (row[3], row[0]) == (label, city)]
        write(f"{folder}/part-00000-1f.c000{suffix}", spell(rows))
        write(f"{folder}/.part-00000-1f.c000{suffix}.crc", b"crc\0")


def as_json(rows):
    pairs = (zip(NAMES[1:3], row, strict=True) for row in rows)
    return "\n".join(json.dumps({k: v for k, v in each if v is not None}) for each in pairs)


@pytest.mark.parametrize("data", ["out", "out/", "out/*", "out/*/*/part-*"])
@pytest.mark.parametrize(
    ("spell", "suffix"),
    [
        (lambda rows: as_csv(rows, NAMES[1:3]), ".csv"),
        (lambda rows: gzip.compress(as_csv(rows, NAMES[1:3]).encode()), ".csv.gz"),
        (as_json, ".json"),
    ],
)
def test_folders_of_spark(shell, spell, suffix, data):
    spark(spell, suffix)
    assert_same(shell.train(data), described(ROWS, NAMES))


@pytest.mark.parametrize("data", ["out", "out/**/*.parquet"])
@pytest.mark.parametrize("keys", [["label"], ["city"], ["city", "label"]])
def test_partition_cols_of_pandas(shell, keys, data):
    FRAME.to_parquet("out", partition_cols=keys)
    assert_same(shell.train(data), described(ROWS, NAMES))


def test_parts_without_a_header_or_rows(shell):
    rows = customers()
    write("out/part-00000.csv", "")
    write("out/part-00001.csv", as_csv(rows[1:30], rows[0]))
    write("out/part-00002.csv", as_csv(rows[31:], rows[30]))
    assert "--no-header" in shell.refusal("out")
    model = shell.train("out", "--no-header", "--target", "last")
    assert_same(model, described(rows, [str(at) for at in range(len(HEADER))]))


def test_null_partition_and_key_that_one_part_lacks(shell):
    write("out/n=1/part-0.json", '{"label": "a"}\n')
    write("out/n=__HIVE_DEFAULT_PARTITION__/part-0.json", '{"x": 2.5, "label": "b"}\n')
    expected = described([["1", None, "a"], [None, 2.5, "b"]], ["n", "x", "label"])
    assert_same(shell.train("out"), expected)


def test_prediction_reads_and_keeps_the_columns_of_folders(shell):
    FRAME.to_parquet("out", partition_cols=["city"])
    shell.train("out")
    rows = shell.ok("predict", "model.tb", "out/city=007", "--keep", "city").rows()
    expected = tb.load("model.tb").predict_proba(FRAME[FRAME["city"] == "007"][NAMES[:3]])
    assert [float(row["p_no"]) for row in rows] == pytest.approx(expected[:, 0])
    assert {row["city"] for row in rows} == {"007"}


def test_folder_that_only_lies_on_the_path_gives_no_column(shell):
    model = shell.train(write("seed=1/t.csv", as_csv(ROWS, NAMES)))
    assert set(model["columns"]) == set(NAMES[:3])


def test_documents_in_folders_named_like_partitions_stay_documents(shell):
    write("mail/x=ham/1.txt", "see you at lunch")
    write("mail/x=spam/1.txt", "win a prize")
    assert shell.train("mail")["weight"] == {"x=ham": 1, "x=spam": 1}


def test_documents_named_like_parts_stay_documents(shell):
    tb.NaiveBayes().fit(["free prize", "team lunch"], ["spam", "ham"]).save("model.tb")
    write("book/part-1.md", "a free\nprize")
    (name,) = shell.ok("predict", "model.tb", "book").column("file")
    assert Path(name) == Path("book/part-1.md")


@pytest.mark.parametrize(
    ("kind", "mark", "files"),
    [
        ("Delta", "_delta_log/0.json", "out"),
        ("Hudi", ".hoodie/hoodie.properties", "out"),
        ("Iceberg", "metadata/v1.metadata.json", "out/data"),
    ],
)
def test_a_table_with_versions_is_refused(shell, kind, mark, files):
    write(f"out/{mark}", "{}")
    FRAME.to_parquet(files, partition_cols=["label"])
    for data in ("out", f"{files}/label=no", f"{files}/*/*.parquet"):
        assert f"a table of {kind}" in shell.refusal(data)


def test_parts_with_no_suffix(shell):
    write("out/20240101_101010_00001_abcde_bucket-00000", as_csv(ROWS[:40], NAMES))
    FRAME[40:].to_parquet("out/first")
    assert_same(shell.train("out"), described(ROWS, NAMES))


def test_part_of_one_empty_line_is_skipped(shell):
    write("out/part-00000.json", "\n")
    FRAME.to_json("out/part-00001.json", orient="records", lines=True)
    assert_same(shell.train("out"), described(ROWS, NAMES))


def test_arrow_files_are_parts(shell):
    for label, rows in FRAME.groupby("label"):
        rows.drop(columns="label").to_feather(write(f"out/label={label}/part-0.arrow", ""))
    assert_same(shell.train("out"), described(ROWS, NAMES))
