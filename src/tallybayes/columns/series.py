"""Columns of pandas and Arrow frames."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import narwhals as nw
import numpy as np

from tallybayes._types import Array, Integers, Name, Value
from tallybayes.columns.coded import CodedColumn
from tallybayes.columns.column import ArrayColumn, Column
from tallybayes.columns.kinds import Field, Kind
from tallybayes.columns.levels import Factor, merge_equal
from tallybayes.columns.values import EXACT_POWERS, LARGEST_EXACT, plain
from tallybayes.kernels.decimals import divide_decimals
from tallybayes.kernels.strings import number_strings

_BOUND_TYPES = {"string": np.int32, "large_string": np.int64}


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
        return _by_type(nw.from_native(_without_views(native), series_only=True))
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


def _without_views(chunks: Any) -> Any:
    """Few of Arrow's functions take string views, which are what Polars exports."""
    if "string_view" not in str(chunks.type) or chunks.type.num_fields:
        return chunks
    if not hasattr(chunks.type, "index_type"):
        return chunks.cast("large_string")
    import pyarrow as pa

    return chunks.cast(pa.dictionary(chunks.type.index_type, pa.large_string()))


def _factorize_arrow(chunks: Any) -> Factor:
    array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
    if len(array) and (bound_type := _BOUND_TYPES.get(str(array.type))):
        _, all_bounds, all_text = array.buffers()
        text = memoryview(all_text or b"").cast("B")
        bounds = np.frombuffer(all_bounds, bound_type, array.offset + len(array) + 1)
        bounds = bounds[array.offset :].astype(np.int64, copy=False)
        missing = np.asarray(array.is_null()) if array.null_count else b""
        if numbered := number_strings(text, bounds, missing):
            codes, firsts = numbered
            spans = zip(bounds[firsts].tolist(), bounds[firsts + 1].tolist(), strict=True)
            return Factor(codes, [str(text[start:end], "utf-8") for start, end in spans])
    encoded = array.dictionary_encode()
    codes = encoded.indices.cast("int64").fill_null(-1).to_numpy()
    return merge_equal(codes, list(map(plain, encoded.dictionary.to_pylist())))


def _floats_of_decimals(array: Any) -> Array:
    """The nearest floats. Arrow's own cast is slower, and may be off in the last digit."""
    if array.type.bit_width == 128 and 0 <= array.type.scale <= EXACT_POWERS and len(array):
        words = np.frombuffer(array.buffers()[1], np.int64, 2 * len(array), 16 * array.offset)
        numbers = np.empty(len(array))
        if divide_decimals(words, 10.0**array.type.scale, numbers):
            if array.null_count:
                numbers[np.asarray(array.is_null())] = np.nan
            return numbers
    return array.cast("string").cast("float64").to_numpy(zero_copy_only=False)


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
        parts = list(map(_floats_of_decimals, self._chunks().chunks))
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
            return _factorize_arrow(self.cells.__arrow_array__())
        codes, distinct = self.cells.factorize()
        values = np.asarray(distinct, object).tolist()
        return merge_equal(np.asarray(codes, np.int64), list(map(plain, values)))

    def _series(self) -> nw.Series[Any]:
        import pandas as pd

        return nw.from_native(pd.Series(self.cells, copy=False), series_only=True)


class ArrowColumn(_LibraryColumn):
    def _factorize(self) -> Factor:
        return _factorize_arrow(self.cells)

    def _series(self) -> nw.Series[Any]:
        return nw.from_native(self.cells, series_only=True)
