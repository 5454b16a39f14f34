"""Columns of pandas, Polars and Arrow frames."""

from collections.abc import Sequence
from typing import Any, Self

import narwhals as nw
import numpy as np

from tallybayes._types import Integers, Value
from tallybayes.columns.column import ArrayColumn, Column
from tallybayes.columns.kinds import Kind
from tallybayes.columns.levels import Levels, merge_equal
from tallybayes.columns.values import plain
from tallybayes.kernels.codes import number_rows


def column_of(series: nw.Series[Any]) -> Column:
    """Numbers become arrays, mostly without a copy. Words stay in their library's own storage."""
    if series.implementation.is_pandas_like() and isinstance(series.to_native().dtype, np.dtype):
        return ArrayColumn(series.to_native().to_numpy())
    dtype = series.dtype
    if dtype in (nw.String, nw.Categorical, nw.Enum):
        return SeriesColumn(series)
    if dtype.is_float() or dtype.is_integer() or (dtype == nw.Boolean and not series.null_count()):
        return ArrayColumn(series.to_numpy())
    return ArrayColumn.of(series.to_list())


class SeriesColumn(Column):
    """Strings or categoricals, which are counted without a Python object for each cell."""

    def __init__(self, series: nw.Series[Any]) -> None:
        self.series = series

    def __len__(self) -> int:
        return len(self.series)

    def rows(self, chosen: slice | Integers) -> Self:
        if isinstance(chosen, slice):  # Older releases of Narwhals refuse one with no ends.
            chosen = slice(*chosen.indices(len(self))[:2])
        return type(self)(self.series[chosen])

    def kind(self) -> Kind:
        if self.series.null_count() == len(self):
            return Kind.EMPTY
        return super().kind() if self.series.dtype == nw.String else Kind.CATEGORY

    def levels(self) -> Levels:
        # Narwhals has no dictionary encoding, and each library has a quick one.
        native = self.series.to_native()
        if self.series.implementation.is_polars():
            codes, values = _encode_polars(native)
        elif self.series.implementation.is_pyarrow():
            codes, values = _encode_arrow(native)
        else:
            codes, values = native.array.factorize()
        return merge_equal(np.asarray(codes, np.int64), [plain(value) for value in _listed(values)])

    def values(self) -> list[Value]:
        return [value if type(value) is str else plain(value) for value in self.series.to_list()]

    def joined(self, others: Sequence[Column]) -> Column:
        parts = [each.series for each in (self, *others) if isinstance(each, SeriesColumn)]
        if len(parts) > len(others) and all(part.dtype == nw.String for part in parts):
            frames = [part.alias("cells").to_frame() for part in parts]
            return SeriesColumn(nw.concat(frames)["cells"])
        column = super().joined(others)
        declared = None if self.series.dtype == nw.String else Kind.CATEGORY
        return ArrayColumn.of(column.values(), declared)


def _listed(values: Any) -> list[Any]:
    return values if isinstance(values, list) else np.asarray(values, object).tolist()


def _encode_polars(series: Any) -> tuple[Any, list[str]]:
    # Several times quicker than a cast to Enum. Among the most categories that a column may
    # have, the chance that any two share their 64 bits is 3e-8.
    codes, firsts = number_rows(series.hash().to_numpy(writable=True).reshape(-1, 1))
    return codes, series[firsts].to_list()


def _encode_arrow(chunks: Any) -> tuple[Any, list[Any]]:
    encoded = chunks.combine_chunks().dictionary_encode()
    return encoded.indices.cast("int64").fill_null(-1).to_numpy(), encoded.dictionary.to_pylist()
