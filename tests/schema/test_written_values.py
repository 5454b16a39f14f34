"""Numbers with units, stray words, times of day and zones, from a file and from frames alike."""

import warnings
import zipfile
from datetime import UTC, datetime, time, timedelta, timezone
from statistics import fmean
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from commands import as_csv, assert_same, write
from numpy.testing import assert_allclose

import tallybayes as tb

FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]
NUMBERS = [10 + n * 37 % 47 for n in range(60)]
MOMENTS = [datetime(2024, 1 + n % 12, 1 + n % 28, n % 24, 11) for n in range(60)]


def said_by(call):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = call()
    return result, [str(each.message) for each in caught]


def fitted(cells, frame=pd.DataFrame, family=None):
    return tb.NaiveBayes(family).fit(frame({"x": cells}), ["a", "b"] * (len(cells) // 2))


@pytest.fixture
def learn(shell):
    """The description of a column and its warnings, once a file and each frame have agreed."""

    def learn(cells, family=None):
        content = as_csv(zip(cells, "ab" * len(cells), strict=False), ["x", "label"])
        flags = ["--family", f"x={family}"] if family else []
        column = shell.train(content, "--model", "naive", *flags)["columns"]["x"]
        for frame in FRAMES:
            model, said = said_by(lambda frame=frame: fitted(cells, frame, family))
            assert_same(model.describe()["columns"]["x"], column)
            assert len(said) == shell.last.err.count("warning:")
        return column, said

    return learn


@pytest.mark.parametrize(
    ("spelling", "factor", "shift"),
    [
        ("{} bhp", 1, 0),
        ("{}.5kg", 1, 0.5),
        ("{} km/h", 1, 0),
        ("{} m²", 1, 0),
        ("{} m2", 1, 0),
        ("{} °C", 1, 0),
        ("R$ 1.0{},50", 1, 1000.5),
        ("EUR {}", 1, 0),
        ("{},25 zł", 1, 0.25),
        ("CHF {}.-", 1, 0),
        ("{}.50-", -1, -0.5),
        ("(US$ {})", -1, 0),
        ("{} %", 0.01, 0),
        ("{}元", 1, 0),
    ],
)
def test_numbers_in_one_unit_are_numbers(learn, spelling, factor, shift):
    column, said = learn([spelling.format(number) for number in NUMBERS])
    assert column["mean"]["a"] == pytest.approx(fmean(NUMBERS[::2]) * factor + shift)
    assert not said


@pytest.mark.parametrize("spelling", ["A{}", "Room {}", "{}-{}", "1.{}.{}"])
def test_names_with_digits_stay_categories(learn, spelling):
    column, _ = learn([spelling.format(n % 20, n % 20) for n in NUMBERS])
    assert column["family"] == "categorical"


@pytest.mark.filterwarnings("ignore:only the prior")
def test_a_number_in_another_unit_is_missing():
    model = fitted([f"{number} years" for number in NUMBERS])
    assert_allclose(*model.predict_proba([{"x": "1 year"}, {"x": 1}]))
    with pytest.warns(tb.TallybayesWarning, match="'9 months' is not a number in year"):
        assert_allclose(model.predict_proba([{"x": "9 months"}]), 0.5)


def test_models_in_two_units_do_not_add():
    kilos, pounds = (fitted([f"{n} {unit}" for n in NUMBERS]) for unit in ("kg", "lb"))
    with pytest.raises(tb.TallybayesError, match="the unit 'kg' in one, and 'lb' in the other"):
        kilos + pounds


@pytest.mark.parametrize("word", [".", "-", "$ -", "#DIV/0!", "unknown", "12a"])
def test_a_word_among_many_numbers_is_a_gap(learn, word):
    column, said = learn([f"{number}.5" for number in NUMBERS] + [word] * 20)
    assert column["mean"]["a"] == fmean(NUMBERS[::2]) + 0.5
    assert [repr(word) in each for each in said] == [True]


def test_a_bound_is_its_number(learn):
    column, said = learn([*map(str, NUMBERS), "<1", "≥ 80"])
    assert column["mean"] == pytest.approx(
        {"a": fmean([*NUMBERS[::2], 1]), "b": fmean([*NUMBERS[1::2], 80])}
    )
    assert not said


@pytest.mark.parametrize("words", [["1", "2", "3", "many"], ["<30", ">30"], ["3G", "4G"]])
def test_few_values_stay_categories(learn, words):
    assert set(learn(words * 12)[0]["probability"]) == set(words)


def test_a_column_that_is_mostly_wrong_is_refused(shell, learn):
    learn([f"${number}" for number in NUMBERS])
    wrong = ["red", "blue", "3.5", "green"]
    write("new.csv", "\n".join(["x", *wrong]))
    assert "row 1, column 'x': 'red'" in shell.error("predict", "model.tb", "new.csv")
    with pytest.raises(tb.TallybayesError, match="'red'"):
        tb.load("model.tb").predict(pd.DataFrame({"x": wrong}))


@pytest.mark.parametrize("estimator", [tb.NaiveBayes, tb.AutoBayes, tb.TAN])
def test_a_stray_word_draws_one_warning(estimator):
    X = pd.DataFrame({"x": [n * 7 % 31 / 2 for n in range(59)] + ["tbd"]})
    _, said = said_by(lambda: estimator().fit(X, [0, 1] * 30))
    assert ["'tbd'" in each for each in said] == [True]


def test_a_bare_number_among_percentages_draws_a_warning(shell, learn):
    learn([f"{number}%" for number in NUMBERS])
    model = tb.load("model.tb")
    write("new.csv", "x\n5\n")
    message = (
        f"5 has no % sign, so it is read as 500%, where the model learnt 10% to {max(NUMBERS)}%"
    )
    assert message in shell.ok("predict", "model.tb", "new.csv").err
    for X in [{"x": 5}], [{"x": "5"}], pl.DataFrame({"x": [0.2, 5]}):
        with pytest.warns(tb.TallybayesWarning, match=message):
            model.predict(X)
    assert not said_by(lambda: model.predict([{"x": 0.05}, {"x": "500%"}]))[1]


@pytest.mark.parametrize("spelling", ["%H:%M", "%H:%M:%S", "%I:%M %p"])
def test_a_time_of_day_is_its_hour(learn, spelling):
    times = [time(n % 24, n) for n in range(60)]
    column, _ = learn([each.strftime(spelling) for each in times])
    hours = fitted([each.hour for each in times], family="categorical")
    assert_same(column, hours.describe()["columns"]["x"])
    assert_same(fitted(times, pl.DataFrame).describe()["columns"]["x"], column)


@pytest.mark.parametrize(
    "spelling",
    [
        "%B %d, %Y at %I:%M %p",
        "%d-%b-%y %I.%M.%S %p",
        "%d-%b-%y %I.%M.%S.000000 %p",
        "%d/%b/%y %I:%M %p",
        "%d/%b/%Y:%H:%M:%S +0000",
        "%H:%M %d/%m/%Y",
    ],
)
def test_dates_as_business_tools_write_them(learn, spelling):
    column, said = learn([moment.strftime(spelling) for moment in MOMENTS], "date")
    assert_same(column, fitted(MOMENTS, family="date").describe()["columns"]["x"])
    assert not said


def test_dates_of_arff_are_in_their_declared_order(shell):
    days = [datetime(2011 + n % 2, 1 + n % 3, 1 + n % 4) for n in range(12)]
    head = "@relation r\n@attribute x date yy/MM/dd\n@attribute label {a,b}\n@data\n"
    rows = (f"{day:%y/%m/%d},{label}\n" for day, label in zip(days, "ab" * 6, strict=True))
    path = write("days.arff", head + "".join(rows))
    model = shell.train(path, "--model", "naive", "--family", "x=date")
    assert_same(model["columns"], fitted(days, family="date").describe()["columns"])


def test_one_column_of_times_is_not_split_at_its_spaces(shell):
    model = fitted(MOMENTS, family="date")
    model.save("model.tb")
    write("new.csv", "x\n" + "".join(f"{moment}\n" for moment in MOMENTS))
    predicted = shell.ok("predict", "model.tb", "new.csv").column("prediction")
    assert predicted == list(model.predict(pd.DataFrame({"x": MOMENTS})))


@pytest.mark.parametrize("zone", [timezone(timedelta(hours=-5)), ZoneInfo("America/New_York")])
@pytest.mark.parametrize("as_text", [False, True])
def test_a_time_with_a_zone_is_an_instant(shell, zone, as_text):
    clocks = [datetime(2024, 1, 1 + n % 28, 9 + n % 2 * 5) for n in range(60)]
    zoned = [clock.replace(tzinfo=zone) for clock in clocks]
    model = fitted(list(map(str, zoned)) if as_text else zoned, family="date")
    model.save("model.tb")
    expected = fitted(clocks, family="date").predict_proba([{"x": each} for each in clocks])
    for other in zone, UTC, ZoneInfo("Asia/Tokyo"):
        moved = [each.astimezone(other) for each in zoned]
        for cells in moved, [each.isoformat() for each in moved]:
            for frame in FRAMES:
                assert_allclose(model.predict_proba(frame({"x": cells})), expected)
            assert_allclose(model.predict_proba([{"x": cells[0]}]), expected[:1])
        write("new.csv", "\n".join(["x", *map(str, moved)]))
        assert shell.ok("predict", "model.tb", "new.csv").column("prediction") == ["a", "b"] * 30


def test_a_named_zone_follows_summer_time():
    zone = ZoneInfo("Europe/Paris")
    model = fitted([datetime(2024, 1, 1, 9 + n % 2, tzinfo=zone) for n in range(20)], family="date")
    asked = [{"x": "2024-07-01T07:30Z"}, {"x": "2024-07-01T08:30Z"}]
    assert model.predict(asked).tolist() == ["a", "b"]


def test_a_forgotten_category_leaves_no_other_spelling_in_the_file(tmp_path):
    def saved(model):
        model.save(tmp_path / "model.tb")
        return zipfile.ZipFile(tmp_path / "model.tb").read("model.json")

    gone = [{"who": "Jane\xa0Doe"}]
    model = tb.NaiveBayes().fit([*gone, {"who": "Ann\xa0Lee"}, {"who": "Bob"}], [*"aab"])
    assert saved(model).count(b"Jane") == saved(model).count(b"Ann") == 2
    model.forget(gone, ["a"])
    assert (saved(model).count(b"Jane"), saved(model).count(b"Ann")) == (0, 2)
