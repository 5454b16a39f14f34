"""Columns of Polars frames, which are also what files are read into."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import polars as pl

from tallybayes._types import Array, Floats, Integers, Name, Value
from tallybayes.columns.column import ArrayColumn, Column
from tallybayes.columns.kinds import Field, Kind
from tallybayes.columns.levels import Factor, merge_equal
from tallybayes.columns.values import EXACT_POWERS, LARGEST_EXACT
from tallybayes.kernels.codes import number_rows

# Each call to Polars has a fixed cost, for which Python handles about this many cells.
_FEW_CELLS = 200


def column_of(series: pl.Series, declared: Field | None = None) -> Column:
    """Wrap a series. Numbers and dates become arrays, mostly uncopied, and words stay in place."""
    dtype = type(series.dtype)
    if dtype in (pl.Categorical, pl.Enum) and series.null_count() < len(series):
        declared = declared or Field(Kind.CATEGORY)
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        if len(series) <= _FEW_CELLS:
            return ArrayColumn.of(series.to_list(), declared)
        return PolarsColumn(series.alias("cells"), declared)  # A name like ^x$ is a pattern.
    if _fits_an_array(series):
        return ArrayColumn(series.to_numpy(), declared)
    if dtype is pl.Datetime:
        return PolarsColumn(series.alias("cells"), declared or Field(Kind.DATE))
    if dtype is pl.Decimal:
        return PolarsColumn(series.alias("cells"), declared)
    if dtype.is_nested():
        declared = declared or Field(Kind.NESTED)
    return ArrayColumn.of(series.to_list(), declared)


def _fits_an_array(series: pl.Series) -> bool:
    dtype = series.dtype
    if dtype.is_float():
        return True
    if isinstance(dtype, pl.Int128):
        return False
    if dtype.is_integer():
        # With a gap among them, whole numbers come as floats.
        return not series.has_nulls() or not (np.abs(series.to_numpy()) >= LARGEST_EXACT).any()
    if isinstance(dtype, pl.Datetime):
        return dtype.time_zone is None
    return isinstance(dtype, pl.Date | pl.Duration) or (
        isinstance(dtype, pl.Boolean) and not series.has_nulls()
    )


class PolarsColumn(Column):
    """Strings, categoricals, decimals or zoned times, with no Python object for each cell."""

    def __init__(self, series: pl.Series, declared: Field | None) -> None:
        self.series = series
        self.declared = declared

    def __len__(self) -> int:
        return len(self.series)

    def rows(self, chosen: slice | Integers) -> Self:
        if not isinstance(chosen, slice) and len(chosen) > len(self) // 16:
            # Rows are picked from one chunk five times as fast, which repays the copy.
            self.series = self.series.rechunk()
        return type(self)(self.series[chosen], self.declared)

    def kind(self) -> Kind | None:
        if not self.declared and self.series.null_count() == len(self):
            return Kind.EMPTY
        return super().kind() or (Kind.NUMBER if self.holds_numbers() else None)

    def is_missing(self) -> Array:
        return self.series.is_null().to_numpy()

    def _factorize(self) -> Factor:
        # Several times quicker than a cast to Enum. Among the most categories that a column may
        # have, the chance that any two share their 64 bits is 3e-8.
        codes, firsts = number_rows(self.series.hash().to_numpy().reshape(-1, 1))
        return merge_equal(codes, self.series[firsts].to_list())

    def values(self) -> list[Value]:
        return self.series.to_list()

    def holds_numbers(self) -> bool:
        return isinstance(self.series.dtype, pl.Decimal)

    def numbers(self, name: Name) -> Array:
        if not self.holds_numbers():
            return super().numbers(name)
        # Dividing exact floats is as right as Polars' own cast, and several times as quick.
        dtype: Any = self.series.dtype
        units, scale = self.series.to_physical(), dtype.scale
        fits = 10 ** (dtype.precision or 38) < LARGEST_EXACT
        ends: list[Any] = [0] if fits else [units.min() or 0, units.max() or 0]
        if max(map(abs, ends)) >= LARGEST_EXACT or scale > EXACT_POWERS:
            return self.series.cast(pl.Float64).to_numpy()
        return units.cast(pl.Int64, wrap_numerical=True).to_numpy() / 10.0**scale

    def plain_numbers(self, decimal: str | None) -> tuple[Floats, Integers] | None:
        if self.series.dtype != pl.String:
            return None
        texts = self.series
        if decimal != ".":  # A point may then group thousands, so such cells are left over.
            texts = texts.str.replace(".", "?", literal=True)
        if decimal == ",":
            texts = texts.str.replace(",", ".", literal=True)
        numbers = texts.cast(pl.Float64, strict=False).to_numpy(writable=True)
        return numbers, np.flatnonzero(~np.isfinite(numbers) & ~self.is_missing())

    def holds_dates(self) -> bool:
        return isinstance(self.series.dtype, pl.Datetime)

    def dates(self, name: object) -> Array:
        if not self.holds_dates():
            return super().dates(name)
        return self.series.dt.replace_time_zone(None).to_numpy().astype("datetime64[s]")

    def _dates_in_named(self, zone: str) -> Array:
        return type(self)(self.series.dt.convert_time_zone(zone), self.declared).dates(zone)

    def joined(self, others: Sequence[Column]) -> Column:
        parts = [each.series for each in (self, *others) if isinstance(each, PolarsColumn)]
        is_one_type = all(part.dtype == self.series.dtype for part in parts)
        if len(parts) > len(others) and self.series.dtype != pl.Categorical and is_one_type:
            return PolarsColumn(pl.concat(parts, rechunk=True), self.declared)
        return super().joined(others)
