"""Columns of pandas and Arrow frames."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import narwhals as nw
import numpy as np

from tallybayes._types import Array, Integers, Name, Value
from tallybayes.columns import arrow
from tallybayes.columns.coded import CodedColumn
from tallybayes.columns.column import ArrayColumn, Column
from tallybayes.columns.kinds import Field, Kind
from tallybayes.columns.levels import Factor, merge_equal
from tallybayes.columns.values import LARGEST_EXACT, plain


def column_of_pandas(native: Any) -> Column:
    """Wrap a pandas series. The usual types need no Narwhals, which takes longer than they do."""
    dtype = native.dtype
    if isinstance(dtype, np.dtype):
        return ArrayColumn(native.to_numpy())
    if hasattr(dtype, "categories") and len(dtype.categories) <= max(len(native), 100):
        codes = native.array.codes
        if codes.max(initial=-1) >= 0:
            factor = Factor(codes, list(map(plain, np.asarray(dtype.categories, object).tolist())))
            return CodedColumn(factor, Field(Kind.CATEGORY), is_whole=False)
    if hasattr(dtype, "fill_value"):
        return ArrayColumn(native.sparse.to_dense().to_numpy())
    if dtype.name in ("str", "string"):
        return PandasColumn(native.array, None)
    if str(dtype) == "string_view[pyarrow]":
        return column_of(nw.from_native(native.array.__arrow_array__(), series_only=True))
    return _by_type(nw.from_native(native, series_only=True))


def column_of(series: nw.Series[Any]) -> Column:
    """Numbers become arrays, mostly without a copy. Words stay in their library's own storage."""
    native = series.to_native()
    if series.implementation.is_polars():
        from tallybayes.columns import polars_series

        return polars_series.column_of(native)
    if series.implementation.is_pyarrow():
        return _by_type(nw.from_native(arrow.without_views(native), series_only=True))
    return column_of_pandas(native)


def _by_type(series: nw.Series[Any]) -> Column:
    dtype = series.dtype
    if dtype in (nw.String, nw.Datetime, nw.Decimal):
        return _held(series, Field(Kind.DATE) if dtype == nw.Datetime else None)
    if dtype in (nw.Categorical, nw.Enum) and series.null_count() < len(series):
        return _held(series, Field(Kind.CATEGORY))
    if dtype.is_float() or dtype.is_integer() or (dtype == nw.Boolean and not series.null_count()):
        array = series.to_numpy()
        # With a gap among them, whole numbers come as floats.
        is_rounded = dtype.is_integer() and array.dtype.kind == "f"
        if not (is_rounded and (np.abs(array) >= LARGEST_EXACT).any()):
            return ArrayColumn(array)
    return ArrayColumn.of(series.to_list(), Field(Kind.NESTED) if dtype.is_nested() else None)


def _held(series: nw.Series[Any], declared: Field | None) -> Column:
    if series.implementation.is_pyarrow():
        return ArrowColumn(series.to_native(), declared)
    return PandasColumn(series.to_native().array, declared)


class _LibraryColumn(Column):
    """Strings, categoricals, decimals or times, held without a Python object for each cell.

    The library is called directly: Narwhals has no dictionary encoding, and is slow to slice.
    """

    def __init__(self, cells: Any, declared: Field | None) -> None:
        self.cells = cells
        self.declared = declared

    @abstractmethod
    def _series(self) -> nw.Series[Any]: ...

    def __len__(self) -> int:
        return len(self.cells)

    def rows(self, chosen: slice | Integers) -> Self:
        cells = self.cells[chosen] if isinstance(chosen, slice) else self.cells.take(chosen)
        return type(self)(cells, self.declared)

    def is_missing(self) -> Array:
        return self._series().is_null().to_numpy()

    def values(self) -> list[Value]:
        codes, values = self.levels()
        return np.fromiter([*values, None], object)[codes].tolist()

    def kind(self) -> Kind | None:
        if self.declared or not self.holds_numbers():
            return super().kind()
        return Kind.EMPTY if self._chunks().null_count == len(self) else Kind.NUMBER

    def _chunks(self) -> Any:
        return self.cells.__arrow_array__() if isinstance(self, PandasColumn) else self.cells

    def holds_numbers(self) -> bool:
        dtype = self.cells.dtype if isinstance(self, PandasColumn) else self.cells.type
        return hasattr(getattr(dtype, "pyarrow_dtype", dtype), "scale")

    def numbers(self, name: Name) -> Array:
        if not self.holds_numbers():
            return super().numbers(name)
        parts = list(map(arrow.floats_of_decimals, self._chunks().chunks))
        return parts[0] if len(parts) == 1 else np.concatenate([np.empty(0), *parts])

    def holds_dates(self) -> bool:
        return self.kind() is Kind.DATE

    def may_have_zone(self) -> bool:
        return getattr(self._series().dtype, "time_zone", True) is not None

    def _dates_in_named(self, zone: str) -> Array:
        return _held(self._series().dt.convert_time_zone(zone), self.declared).dates(zone)

    def dates(self, name: object) -> Array:
        if not self.holds_dates():
            return super().dates(name)
        return self._series().dt.replace_time_zone(None).to_numpy().astype("datetime64[s]")

    def joined(self, others: Sequence[Column]) -> Column:
        parts = [each._series() for each in (self, *others) if isinstance(each, type(self))]
        if len(parts) > len(others) and all(part.dtype == nw.String for part in parts):
            frames = [part.alias("cells").to_frame() for part in parts]
            return _held(nw.concat(frames)["cells"], self.declared)
        return super().joined(others)


class PandasColumn(_LibraryColumn):
    def _factorize(self) -> Factor:
        if getattr(self.cells.dtype, "storage", None) == "pyarrow":
            return arrow.factorize(self.cells.__arrow_array__())
        codes, distinct = self.cells.factorize()
        values = np.asarray(distinct, object).tolist()
        return merge_equal(np.asarray(codes, np.int64), list(map(plain, values)))

    def _series(self) -> nw.Series[Any]:
        import pandas as pd

        return nw.from_native(pd.Series(self.cells, copy=False), series_only=True)


class ArrowColumn(_LibraryColumn):
    def _factorize(self) -> Factor:
        return arrow.factorize(self.cells)

    def _series(self) -> nw.Series[Any]:
        return nw.from_native(self.cells, series_only=True)

    def dates(self, name: Name) -> Array:
        if not self.holds_dates() or not self.may_have_zone():
            return super().dates(name)
        import pyarrow as pa

        return self.dates_in(pa.scalar(0, self.cells.type).as_py().tzinfo)

    def _dates_in_named(self, zone: str) -> Array:
        """Convert by Polars' database of zones, since on Windows Arrow has none."""
        import polars as pl

        instants = pl.Series(self.cells.to_numpy().astype("datetime64[ms]"))
        clocks = instants.dt.convert_time_zone(zone).dt.replace_time_zone(None)
        return clocks.to_numpy().astype("datetime64[s]")
