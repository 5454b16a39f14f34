"""Strings in Arrow's buffers give the model that Python's own strings give."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import tallybayes as tb

pytestmark = pytest.mark.filterwarnings("ignore::tallybayes.TallybayesWarning")

HOLDERS = {
    "string": lambda cells: pa.chunked_array([cells], pa.string()),
    "large": lambda cells: pa.chunked_array([cells], pa.large_string()),
    "sliced": lambda cells: pa.chunked_array([["before", None, *cells]], pa.string())[2:],
    "chunks": lambda cells: pa.chunked_array([cells[:3], cells[3:]], pa.string()),
    "pandas": lambda cells: pd.Series(cells, dtype="string[pyarrow]"),
}
# Alike up to any length, or but for a zero byte.
ALIKE = [start * size + end for size in range(52) for start, end in ("ab", "a\0", "éa")]


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(
    "values",
    [["a"], [""], [None], ["", None, "b"], ALIKE, [*map(str, range(30_000)), None]],
    ids=len,
)
def test_each_string_is_counted_as_itself(holder, values):
    picks = np.random.default_rng(0).integers(len(values), size=5 + 2 * len(values))
    cells, labels = [values[at] for at in picks], picks % 3
    column = HOLDERS[holder](cells)
    table = column.to_frame("s") if holder == "pandas" else pa.table({"s": column})
    rows = [{"s": cell} for cell in cells]
    found, expected = (tb.NaiveBayes("categorical").fit(X, labels) for X in (table, rows))
    shares = found.describe()["columns"]["s"]["probability"]
    assert set(shares) == set(filter(None, cells))
    assert found.describe() == expected.describe()
    assert_array_equal(found.predict_proba(table), expected.predict_proba(rows))
