"""Strings in Arrow's buffers are numbered as a dict would number them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tallybayes.columns import as_column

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
def test_codes_are_in_order_of_first_appearance(holder, values):
    picks = np.random.default_rng(0).integers(len(values), size=5 + 2 * len(values))
    cells = [values[at] for at in picks]
    codes, found = as_column(HOLDERS[holder](cells)).levels()
    assert list(found) == [value for value in dict.fromkeys(cells) if value is not None]
    assert [[*found, None][code] for code in codes[:500]] == cells[:500]
    assert (codes < 0).sum() == cells.count(None)
