"""AutoBayes on adult, exported: python benchmarks/export.py DATA [--postgres CONNECTION]

The million rows are all distinct, since exported SQL scores equal rows only once.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import onnxruntime
import polars as pl
from measure import duration, machine, print_header, print_row, race

import tallybayes as tb

SUMMARY = 'SELECT count(DISTINCT prediction), sum("p_{}") FROM ({}) AS scored'


def million_rows(table):
    rows = np.arange(1_000_000)
    return table[rows % len(table)].with_columns(pl.col("fnlwgt") + pl.Series(rows // len(table)))


def in_database(model, cursor, dialect, path):
    model.export(path, "sql", dialect)
    query = SUMMARY.format(model.classes_[0], path.read_text())
    return lambda: cursor.execute(query).fetchone()[1]


def in_duckdb(model, rows, path):
    database = duckdb.connect()
    database.from_arrow(rows.to_arrow()).to_table("data")
    return in_database(model, database, "duckdb", path)


def in_postgres(model, rows, path, connection):
    import psycopg

    cursor = psycopg.connect(connection).cursor()
    types = {name: "text" if own == pl.String else "float8" for name, own in rows.schema.items()}
    cursor.execute(f"""CREATE TEMP TABLE data ({", ".join(f'"{n}" {types[n]}' for n in types)})""")
    with cursor.copy("COPY data FROM STDIN (FORMAT csv)") as copy:
        copy.write(rows.write_csv(include_header=False))
    cursor.execute("ANALYZE data; SET jit = off")
    return in_database(model, cursor, "postgres", path)


def in_onnxruntime(model, rows, path):
    model.export(path, "onnx")
    session = onnxruntime.InferenceSession(path)
    typed = rows.with_columns(pl.col(pl.String).fill_null(""), pl.col(pl.Int64).cast(pl.Float64))
    feed = {each.name: typed[each.name].to_numpy()[:, None] for each in session.get_inputs()}

    def score():
        starts = range(0, len(rows), 10_000)
        batches = ({name: cells[at : at + 10_000] for name, cells in feed.items()} for at in starts)
        return sum(session.run(None, batch)[1][:, 0].sum() for batch in batches)

    return score


def size(path):
    return f"{path.stat().st_size / 1e3:,.0f} kB"


def compare_runtimes(model, rows, folder, connection):
    runtimes = {"DuckDB": in_duckdb, "onnxruntime": in_onnxruntime}
    if connection:
        runtimes["PostgreSQL"] = lambda *arguments: in_postgres(*arguments, connection)
    expected = model.predict_proba(rows)[:, 0].sum()
    print_header("A million rows in", "Time", "Tallybayes", "Ratio", "File")
    for name, prepare in runtimes.items():
        score, sums = prepare(model, rows, folder / name), []
        theirs, ours = race(
            lambda score=score, sums=sums: sums.append(score()),
            lambda: model.predict_proba(rows),
            rounds=1 if name == "PostgreSQL" else 3,
        )
        np.testing.assert_allclose(sums, expected, rtol=1e-9)
        ratio = f"{theirs / ours:.1f} times"
        print_row([name, duration(theirs), duration(ours), ratio, size(folder / name)])


def compare_starts(model, row, folder):
    """With -B, the file is compiled anew at each start."""
    model.export(folder / "adult.py", "python")

    def start(script):
        return lambda: subprocess.run([sys.executable, "-B", "-c", script], cwd=folder, check=True)

    ours, bare = race(start(f"import adult; adult.predict({row!r})"), start("pass"), rounds=15)
    print_header("Start and score one row", "Time", "Bare Python", "Ratio", "File")
    ratio = f"{ours / bare:.1f} times"
    print_row(["Python file", duration(ours), duration(bare), ratio, size(folder / "adult.py")])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--postgres", metavar="CONNECTION", help="of a server to measure too")
    options = parser.parse_args()
    adult = pl.read_csv(options.data / "tables" / "adult.csv.gz")
    features = adult.drop("fold", "target")
    fitted = tb.AutoBayes().fit(features, adult["target"])
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        compare_runtimes(fitted, million_rows(features), Path(scratch), options.postgres)
        compare_starts(fitted, features.row(0, named=True), Path(scratch))
