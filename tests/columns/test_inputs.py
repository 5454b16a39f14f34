from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB

import tallybayes as tb

ROWS = [
    {"size": 1.5, "legs": 6, "colour": "red", "flies": True},
    {"size": None, "legs": 8, "colour": "red", "flies": False},
    {"size": 2.5, "legs": None, "colour": None, "flies": True},
    {"size": 7.0, "legs": 4, "colour": "grey", "flies": None},
    {"size": 9.0, "legs": 2, "colour": "red", "flies": False},
    {"size": 8.5, "legs": 4, "colour": "brown", "flies": False},
]
Y = ["bug"] * 3 + ["beast"] * 3
CONTAINERS = {
    "pandas": pd.DataFrame,
    "pandas objects": lambda rows: pd.DataFrame(rows, dtype=object),
    "pandas nullable": lambda rows: pd.DataFrame(rows).convert_dtypes(),
    "pandas on arrow": lambda rows: pd.DataFrame(rows).convert_dtypes(dtype_backend="pyarrow"),
    "pandas categorical": lambda rows: pd.DataFrame(rows).astype({"colour": "category"}),
    "polars": pl.DataFrame,
    "polars categorical": lambda rows: pl.DataFrame(rows).cast({"colour": pl.Categorical}),
    "polars enum": lambda rows: pl.DataFrame(rows).cast(
        {"colour": pl.Enum(["unused", "grey", "red", "brown"])}
    ),
    "arrow": pa.Table.from_pylist,
    "arrow dictionary": lambda rows: pa.table(pd.DataFrame(rows).astype({"colour": "category"})),
    "dicts without gaps": lambda rows: [
        {k: v for k, v in r.items() if v is not None} for r in rows
    ],
    "reordered, with another column": lambda rows: pd.DataFrame(rows).iloc[:, ::-1].assign(same=1),
}


def families_of(model):
    return {name: column["family"] for name, column in model.describe()["columns"].items()}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_gives_the_same_model(container):
    X, reference = CONTAINERS[container](ROWS), tb.NaiveBayes().fit(ROWS, Y)
    expected = reference.predict_proba(ROWS)
    assert_allclose(reference.predict_proba(X), expected)
    assert_allclose(tb.NaiveBayes().fit(X, Y).predict_proba(X), expected)


def test_families_go_by_type_unless_given():
    by_type = {
        "size": "gaussian",
        "legs": "gaussian",
        "colour": "categorical",
        "flies": "categorical",
    }
    assert families_of(tb.NaiveBayes().fit(ROWS, Y)) == by_type
    given = {"legs": "poisson", "colour": "ignore", "flies": "bernoulli"}
    assert families_of(tb.NaiveBayes(given).fit(ROWS, Y)) == by_type | given
    assert families_of(tb.NaiveBayes().fit(sparse.eye(6, 1), Y)) == {0: "multinomial"}
    codes = pd.DataFrame({"code": pd.Categorical([1, 1, 2, 2, 3, 3])})
    assert families_of(tb.NaiveBayes().fit(codes, Y)) == {"code": "categorical"}


@pytest.mark.parametrize(
    "labels",
    [
        [False, True],
        [-1, 10**15],
        [1.0, 2.0],
        ["", "é"],
        [b"a", b"b"],
        [date(2020, 1, 1), date(2021, 1, 1)],
        [datetime(2020, 1, 1, 5), datetime(2020, 1, 1, 6)],
        [Decimal(1), Decimal(2)],
        [1, "other"],
    ],
    ids=repr,
)
@pytest.mark.parametrize("holder", [list, pd.Series])
def test_labels_keep_their_type(labels, holder, tmp_path):
    y = [labels[1]] * 3 + [labels[0]] * 3
    tb.NaiveBayes().fit(ROWS, holder(y)).save(tmp_path / "model.tb")
    predicted = tb.load(tmp_path / "model.tb").predict(ROWS).tolist()
    assert [(type(each), each) for each in predicted] == [(type(each), each) for each in y]


def test_categories_match_by_value_across_types():
    model = tb.NaiveBayes("categorical").fit([[1], [1], [2], [7]], [0, 0, 1, 1])
    for spelling in (np.array([[7.0]]), np.array([[7]], np.uint8), [["7"]], [["7.0"]]):
        assert_allclose(model.predict_proba(spelling), [[1 / 3, 2 / 3]])
    assert_allclose(model.predict_proba([["007"]]), [[0.5, 0.5]])


def test_a_wholly_empty_column_waits_for_values():
    early = [row | {"colour": None, "size": None} for row in ROWS]
    model = tb.NaiveBayes().fit(pd.DataFrame(early), Y)
    assert families_of(model)["colour"] == "undecided"
    expected = tb.NaiveBayes().fit(early + ROWS, Y * 2).predict_proba(ROWS)
    assert_allclose((model + tb.NaiveBayes().fit(ROWS, Y)).predict_proba(ROWS), expected)
    assert_allclose(model.partial_fit(pd.DataFrame(ROWS), Y).predict_proba(ROWS), expected)


def test_a_key_that_first_comes_later_is_a_new_column():
    later = [row | {"tail": label} for row, label in zip(ROWS, Y, strict=True)]
    streamed = tb.NaiveBayes().fit(ROWS, Y).partial_fit(later, Y)
    whole = tb.NaiveBayes().fit(ROWS + later, Y * 2)
    assert_allclose(streamed.predict_proba(later), whole.predict_proba(later))


def test_dates_are_left_out_with_a_warning():
    frame = pd.DataFrame(ROWS).assign(seen=pd.date_range("2024-01-01", periods=6))
    with pytest.warns(tb.TallybayesWarning, match="'seen' holds dates"):
        assert families_of(tb.NaiveBayes().fit(frame, Y))["seen"] == "ignore"


def test_a_word_among_numbers_draws_a_warning():
    with pytest.warns(tb.TallybayesWarning, match="'size' holds numbers among words"):
        tb.NaiveBayes().fit([*ROWS, {"size": "?"}], [*Y, "bug"])


def test_ranges_are_categories():
    ranges = pd.DataFrame({"size": pd.cut([1, 2, 3, 7, 8, 9], [0, 5, 10])})
    assert_allclose(tb.NaiveBayes().fit(ranges, Y).predict_proba(ranges[:1]), [[0.2, 0.8]])


def test_a_column_of_lists_is_named():
    with pytest.raises(tb.TallybayesError, match=r"column 'tags', \[1\] has the type list"):
        tb.NaiveBayes().fit([{"tags": [1]}], [0])


def test_a_masked_cell_is_missing():
    X = np.ma.masked_equal([[0, 1], [2, -9], [4, 1], [6, 3], [1, 0], [5, 2]], -9)
    expected = tb.NaiveBayes().fit(X.astype(float).filled(np.nan), Y).describe()
    assert tb.NaiveBayes().fit(X, Y).describe() == expected


def test_unnamed_columns_are_taken_in_order_with_a_warning():
    model = tb.NaiveBayes().fit(ROWS, Y)
    with pytest.warns(tb.TallybayesWarning, match="no column names"):
        assert_array_equal(model.predict([list(row.values()) for row in ROWS]), Y)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.DataFrame(ROWS).rename(columns={"colour": "color"}), "'colour'.*Did you mean 'color'"),
        ([{"size": 1, "Colour": "red"}], "'colour'.*Did you mean 'Colour'"),
        ([{"unrelated": 1}], "needs the column 'size'"),
        ([{"size": "big"}], "'size' is used as numbers, but holds 'big'"),
        ([{"legs": np.inf}], "column 'legs' holds inf"),
        (ROWS[0], r"pass \[X\]"),
        (np.zeros((1, 3)), "3 features"),
        ([[1, 2, 3, 4], [1]], "differ in length"),
        (pd.DataFrame([[1, 2]], columns=["size", "size"]), "2 columns are named 'size'"),
    ],
)
def test_a_bad_table_is_named(X, message):
    with pytest.raises(tb.TallybayesError, match=message):
        tb.NaiveBayes().fit(ROWS, Y).predict(X)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("family", ["multinomial", "complement", "poisson"])
def test_a_negative_count_is_named(family, layout):
    bad = layout(np.array([[1.0, 2], [3, -4]]))
    with pytest.raises(tb.TallybayesError, match="column 1 holds -4"):
        tb.NaiveBayes(family).fit(bad, [0, 1])
    with pytest.raises(tb.TallybayesError, match="column 1 holds -4"):
        tb.NaiveBayes(family).fit(abs(bad), [0, 1]).predict(bad)


@pytest.mark.parametrize("family", ["multinomial", "bernoulli", "gaussian", "categorical"])
@pytest.mark.parametrize("index", [-1, 10**9])
def test_a_sparse_matrix_with_a_cell_outside_it_is_refused(family, index):
    X = sparse.csr_array(np.eye(2))
    model = tb.NaiveBayes(family).fit(X, [0, 1])
    X.indices[1] = index
    for call in (lambda: model.predict(X), lambda: model.partial_fit(X, [0, 1])):
        with pytest.raises(tb.TallybayesError, match="outside its shape"):
            call()


@pytest.mark.parametrize("names", [pd.interval_range(0, 2), [True, False]])
def test_names_that_get_dummies_gives(names):
    numbers, labels = np.array([[0, 1], [1, 3], [5, 2], [7, 6]]), list("aabb")
    frame = pd.DataFrame(numbers, columns=names)
    expected = tb.NaiveBayes().fit(numbers, labels).predict_proba(numbers)
    assert_allclose(tb.NaiveBayes().fit(frame, labels).predict_proba(frame), expected)


def test_warning_points_at_the_callers_line():
    model = tb.NaiveBayes().fit([{"colour": "red"}, {"colour": "grey"}], ["a", "b"])
    with pytest.warns(tb.TallybayesWarning, match="never seen") as caught:
        model.predict([{"colour": "green"}])
    assert caught[0].filename == __file__


def test_code_that_looks_like_a_huge_number_is_a_category():
    rows = [{"part": part} for part in ["12e305", "7", "12e305", "8"]]
    with pytest.warns(tb.TallybayesWarning, match="12e305"):
        model = tb.NaiveBayes().fit([*rows, {"part": "9"}], list("ababb"))
    assert model.predict(rows).tolist() == list("abab")


def test_a_sparse_frame_is_a_sparse_matrix_whose_columns_are_matched_by_name():
    counts = np.random.default_rng(0).poisson([[1, 0.2, 0.5], [0.2, 1, 0.5]] * 20)
    frame = pd.DataFrame(counts, columns=["a", "b", "c"]).astype(pd.SparseDtype(int, 0))
    labels = [0, 1] * 20
    expected = MultinomialNB().fit(counts, labels).predict_proba(counts)
    later = frame[["c", "a", "b"]].rename(columns=str.upper)
    assert_allclose(tb.NaiveBayes().fit(frame, labels).predict_proba(later), expected)
