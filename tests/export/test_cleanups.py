"""An export gives the library's answers on the table of its training, however that is loaded."""

import csv
import re
import runpy
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from commands import as_csv
from engines import ENGINES
from numpy.testing import assert_allclose

import tallybayes as tb
from tallybayes.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::tallybayes.TallybayesWarning")

ROWS = range(48)
LABELS = ["ab"[n * n % 7 % 2] for n in ROWS]
NUMBERS = [10 + n * 37 % 41 for n in ROWS]
MOMENTS = [datetime(2024, 1, 13) + timedelta(days=7.3 * n, minutes=11) for n in ROWS]
TOKYO = timezone(timedelta(hours=9))
SESSION_ZONES = {
    "clickhouse": "SET session_timezone = 'America/Denver'",
    "duckdb": "SET TimeZone = 'America/Denver'",
    "mysql": "SET time_zone = '-07:00'",
    "postgres": "SET TimeZone = 'America/Denver'",
    "spark": "SET TIME ZONE 'America/Denver'",
}


def cycled(*cells):
    """Cells in turn, each filled in with its row's number or time."""
    return [cells[n % len(cells)].format(n=NUMBERS[n], at=MOMENTS[n]) for n in ROWS]


# Each column as it is written, and the type that its owner would give it, if any.
WORDS = {
    "flag": (cycled("t", "f", "f", "t", ""), "boolean"),
    "smoker": (cycled("yes", "no", "no"), "boolean"),
    "paid": (cycled("TRUE", "False", "true", "false", "TRUE"), "boolean"),
    "job": (cycled(" clerk", "pilot ", "", "Clerk", "PILOT", "São", "Sa\u0303o"), None),
    "zip": (cycled("007", "012", "120"), "integer"),
    "code": (cycled("01", "02", "NA"), None),
    "size": (cycled("1.5", "2", "10", "0.25", "10"), "numeric(10,2)"),
    "opens": (cycled("{at:%I:%M %p}", "{at:%H:%M:%S}", "{at:%H:%M}", "N/A"), None),
    "closes": (cycled("{at:%H:%M:%S}"), "time"),
}
QUANTITIES = {
    "plain": (cycled("{n}.1", "0.{n}", ""), "real"),
    "price": (cycled("${n}.96", "$1,0{n}.00", "(${n})", "-${n}", "$ -"), None),
    "share": (cycled("{n}%", "{n}.5 %", "NA"), None),
    "power": (cycled("{n} bhp", "<{n} bhp", "{n}", "{n}- bhp", "null bhp"), None),
    "valor": (cycled("R$ 1.0{n},50", "{n},5", "1.2{n}"), None),
}
DATES = {
    "iso": (cycled("{at:%Y-%m-%d %H:%M:%S}", "{at:%Y-%m-%d}", ""), "timestamp"),
    "day_first": (cycled("{at:%d/%m/%Y}"), None),
    "month_first": (cycled(*["{at.month}/{at.day}/{at:%y %I:%M %p}"] * 5, "never"), None),
    "named": (cycled("{at:%d-%b-%y %I.%M.%S %p}", "{at:%B %d, %Y at %H:%M}", "NA"), None),
    "zoned": (cycled(*["{at:%Y-%m-%dT%H:%M:%S}-05:00"] * 3, "{at:%Y-%m-%dT%H:%M:%S}Z"), None),
    "india": (cycled("{at:%Y-%m-%d %H:%M:%S}+0530", "{at:%Y-%m-%d %H:%M:%S}+00"), None),
}
FAMILIES = {"size": "categorical", **dict.fromkeys(DATES, "date")}


def written(path, columns, kind="naive"):
    """Write the table, and give the options that train on it."""
    rows = zip(*(cells for cells, _ in columns.values()), LABELS, strict=True)
    path.write_text(as_csv(rows, [*columns, "y"]), encoding="utf-8")
    return ["--model", kind, *(f"--family={n}={FAMILIES[n]}" for n in columns if n in FAMILIES)]


def scored(runtimes, model, database, types, rows, settings=()):
    database.load("data", {"n": "integer", **types}, [[n, *row] for n, row in enumerate(rows)])
    for statement in settings:
        database.run(statement)
    model.export(runtimes.path, dialect=database.dialect)
    return np.array([row[-2:] for row in runtimes.scored(database, len(rows))[1]], float)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("loading", ["text", "typed", "guessed"])
def test_sql_repeats_the_cleanups(engine, loading, runtimes, tmp_path):
    columns = WORDS | QUANTITIES | DATES
    types = {name: own for name, (_, own) in columns.items() if own}
    if engine in ("clickhouse", "mysql", "spark"):  # They load no words as booleans, or no times.
        types = {name: own for name, own in types.items() if own not in ("boolean", "time")}
    flags = written(tmp_path / "table.csv", columns)
    types = {"text": {}, "typed": types, "guessed": None}[loading]
    runtimes.check_file(tmp_path / "table.csv", engine, types, flags)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_blank_is_the_missing_level_and_a_cut_is_its_decimal(engine, runtimes, tmp_path):
    columns = {"job": WORDS["job"], "plain": QUANTITIES["plain"]}
    flags = [
        *written(tmp_path / "table.csv", columns, "tan"),
        "--family=plain=binned:bins=0.1,0.25",
    ]
    runtimes.check_file(tmp_path / "table.csv", engine, {"plain": "real"}, flags)


def test_the_python_file_repeats_the_cleanups(tmp_path):
    table, saved = tmp_path / "table.csv", tmp_path / "model.tb"
    odd = {"posted": (cycled("{at:%a %b %d %H:%M:%S} CET 2024"), None)}
    flags = written(table, WORDS | QUANTITIES | DATES | odd)
    main(["train", str(table), "--target=y", f"-o{saved}", "--family=posted=date", *flags])
    model = tb.load(saved)
    model.export(tmp_path / "model.py", "python")
    predict_proba = runpy.run_path(str(tmp_path / "model.py"))["predict_proba"]
    rows = list(csv.DictReader(table.read_text("utf-8").splitlines()))
    expected = model.predict_proba(pd.DataFrame(rows))
    assert_allclose([list(predict_proba(row).values()) for row in rows], expected, atol=1e-9)
    for row in rows:  # as a database's driver gives them
        row |= {"size": Decimal(row["size"]) + Decimal("0.00"), "smoker": row["smoker"] == "yes"}
        row["zoned"] = datetime.fromisoformat(row["zoned"]).astimezone(TOKYO)
    assert_allclose([list(predict_proba(row).values()) for row in rows], expected, atol=1e-9)


def test_the_python_file_finds_a_column_in_another_case_or_with_spaces(tmp_path):
    table = pd.DataFrame({"job": WORDS["smoker"][0], "size": NUMBERS})
    model = tb.NaiveBayes().fit(table, LABELS)
    model.export(tmp_path / "model.py", "python")
    predict_proba = runpy.run_path(str(tmp_path / "model.py"))["predict_proba"]
    rows = table.set_axis([" job", "SIZE"], axis=1).to_dict("records")
    assert_allclose([list(predict_proba(row).values()) for row in rows], model.predict_proba(table))


def test_the_python_file_takes_decimals_for_fractions(runtimes):
    model = tb.NaiveBayes("categorical").fit(pd.DataFrame({"x": [0.1, 0.1, 2.2]}), [*"aab"])
    _, shares = runtimes.run(model, pd.DataFrame({"x": [Decimal("2.20")]}), "python")
    assert_allclose(shares, model.predict_proba([{"x": 2.2}]))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("zone", [TOKYO, ZoneInfo("Europe/Paris")], ids=str)
def test_an_instant_is_the_same_on_any_connection(engine, zone, runtimes, engines):
    zoned = [moment.replace(tzinfo=zone) for moment in MOMENTS]
    model = tb.NaiveBayes("date").fit(pd.DataFrame({"at": zoned}), LABELS)
    expected = model.predict_proba(pd.DataFrame({"at": MOMENTS}))
    utc = [str(each.astimezone(timezone(timedelta()))) for each in zoned]
    own_types = {"clickhouse": "=DateTime('UTC')", "mysql": "=TIMESTAMP", "sqlite": "text"}
    database = engines(engine)
    if engine == "mysql":
        database.run("SET time_zone = '+00:00'")
    if engine in ("clickhouse", "mysql"):
        utc = [each.removesuffix("+00:00") for each in utc]
    types, rows = {"at": own_types.get(engine, "timestamptz")}, [[each] for each in utc]
    settings = [SESSION_ZONES[engine]] if engine in SESSION_ZONES else []
    assert_allclose(scored(runtimes, model, database, types, rows, settings), expected)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("family", [tb.Binned(bins=[0.1, 0.3]), "categorical"], ids=str)
def test_a_model_of_single_precision(engine, family, runtimes, engines):
    table = pd.DataFrame({"x": np.array([0.05, 0.1, 0.3, 0.7] * 12, np.float32)})
    model = tb.NaiveBayes(family).fit(table, LABELS)
    actual = scored(runtimes, model, engines(engine), {"x": "real"}, table.to_numpy(float).tolist())
    assert_allclose(actual, model.predict_proba(table))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("trained", "family", "type_", "cell"),
    [
        (cycled("${n}"), None, "text", "€12"),
        (cycled("１{n}"), None, "text", "１12"),
        (cycled("{at:%d/%m/%Y}"), "date", "text", "Wed Jan 31 10:00:00 UTC 2024"),
        (cycled("{at:%H:%M %d/%m/%Y}"), "date", "text", "10:05 11/01/2024"),
        (cycled("007", "7"), None, "integer", 7),
        (cycled("1,2{n}", "{n}.5"), None, "text", "1,5"),
        (cycled("$1,2{n}.50"), None, "text", "-$0,500"),
        (cycled("1,2{n}", "{n}.5"), None, "text", "1.234,567"),
        (cycled("1.2{n},50"), None, "text", "1.5"),
    ],
)
def test_what_sql_cannot_read_fails(engine, trained, family, type_, cell, runtimes, engines):
    model = tb.NaiveBayes(family).fit(pd.DataFrame({"x": trained}), LABELS)
    database = engines(engine)
    message = f"column x |{re.escape(str(cell))}|JAN|timestamp"
    with pytest.raises(Exception, match=message) as caught:
        scored(runtimes, model, database, {"x": type_}, [[cell]])
    assert "syntax error" not in str(caught.value).lower()


def test_sqlite_joins_the_scores_back_by_an_index(runtimes, engines):
    table = pd.DataFrame({"at": DATES["named"][0] * 50})
    tb.NaiveBayes("date").fit(table, LABELS * 50).export(runtimes.path, dialect="sqlite")
    sqlite = engines("sqlite")
    sqlite.load_frame("data", table)
    sqlite.run("ANALYZE")
    _, plan = sqlite.run(f"EXPLAIN QUERY PLAN {runtimes.path.read_text('utf-8')}")
    assert "INDEX" in plan[-1][-1]


def test_an_engine_that_cannot_tell_text_from_numbers_is_refused(tmp_path):
    model = tb.NaiveBayes().fit(pd.DataFrame({"x": cycled("1.0{n},50")}), LABELS)
    with pytest.raises(tb.TallybayesError, match="'x' had numbers in a form that SQL cannot read"):
        model.export(tmp_path / "model.sql", dialect="bigquery")
