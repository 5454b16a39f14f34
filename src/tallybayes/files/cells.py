"""From cells as typed to numbers, truths and tidy words; a cell that does not fit is reported."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes.files.kinds import Kind
from tallybayes.files.numbers import DecimalMarks, is_missing, readings
from tallybayes.files.readers.base import Block, Reader
from tallybayes.files.spellings import KnownWords


@dataclass(frozen=True)
class Column:
    """A column to read. `known` turns a tidy word into a model's own form of it."""

    name: str
    kind: Kind | None = None
    known: KnownWords | None = None


class Converter:
    """Converts the blocks of one pass over one file."""

    def __init__(self, part: Reader, columns: Mapping[str, Column], decimal: str | None) -> None:
        """`columns` maps each name in the result to a column under the file's own name."""
        self._part, self._columns = part, columns
        self._marks = DecimalMarks(decimal, part.usual_decimal)
        self._rows_done = 0
        self._is_tidy = False

    def convert(self, block: Block) -> pl.DataFrame:
        """The next block, typed."""
        frame, self._is_tidy = block
        cells = {series.name: series for series in frame}
        if self._rows_done == 0:
            for column in self._columns.values():
                if column.kind is Kind.NUMBER and cells[column.name].dtype == pl.String:
                    self._marks.look_at(cells[column.name])
        typed = {
            name: self._convert(cells[column.name], column)
            for name, column in self._columns.items()
        }
        self._rows_done += frame.height
        return pl.DataFrame(typed)

    def _convert(self, cells: pl.Series, column: Column) -> pl.Series:
        if column.kind is Kind.EMPTY:
            return pl.repeat(None, len(cells), dtype=pl.String, eager=True)
        if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
            raise TallybayesError(
                f"{self._part.name}: column {cells.name!r} holds {cells.dtype}, not single "
                "numbers or words. Export it as such, or leave it out."
            )
        if column.kind is Kind.NUMBER:
            return self._numbers(cells)
        cells = _spelt(cells)
        if column.kind is Kind.TEXT:
            return cells
        if column.kind is Kind.TRUTH:
            return self._truths(cells)
        if self._is_tidy and column.kind is Kind.WORD and not column.known:
            return cells
        return _words(cells, column)

    def _numbers(self, cells: pl.Series) -> pl.Series:
        if cells.dtype == pl.Duration:
            return cells.dt.total_microseconds() / 1e6
        if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
            numbers = cells.cast(pl.Float64)
            if cells.dtype.is_integer() or isfinite(numbers.sum()):
                return numbers
            self._refuse(cells, numbers.is_infinite(), "is not finite. Correct or empty the cell")
            return numbers.fill_nan(None)
        cells = cells.cast(pl.String)
        numbers = cells.cast(pl.Float64, strict=False)
        is_plain = numbers.is_finite()
        if self._marks.of(cells.name) != ".":
            is_plain &= ~cells.str.contains(".", literal=True)
        if is_plain.sum() + cells.null_count() == len(cells):
            return numbers
        if not is_plain.any() and cells.str.contains(r"(?i)^\s*(true|false)\s*$").any():
            return self._truths(cells).cast(pl.Float64)
        rows = (~is_plain.fill_null(False) & cells.is_not_null()).arg_true()
        return numbers.scatter(rows, self._written_numbers(cells, rows))

    def _written_numbers(self, cells: pl.Series, rows: pl.Series) -> pl.Series:
        """The values of those `rows` of a column that are not plainly numbers."""
        written = cells.gather(rows)
        read = readings(written)
        # Plain numbers such as 1.5 show the mark too.
        self._marks.look_at(cells)
        self._marks.observe(cells.name, read)
        mark = self._marks.of(cells.name)
        if mark is None:
            remedy = "Say which is the decimal mark with --decimal point or --decimal comma"
            self._refuse(
                written, read["."] != read[","], f"can be read in two ways. {remedy}", rows
            )
        numbers = read[mark or "."].fill_null(read["."]).fill_null(read[","])
        if numbers.has_nulls():
            remedy = f"Correct or empty the cell, or train with --family {cells.name}=categorical"
            stray = numbers.is_null() & ~is_missing(written)
            self._refuse(written, stray, f"is not a finite number. {remedy}", rows)
        return numbers

    def _truths(self, cells: pl.Series) -> pl.Series:
        spellings = {"true": True, "false": False, "1": True, "0": False}
        truths = cells.str.strip_chars().str.to_lowercase().replace_strict(spellings, default=None)
        if truths.null_count() > cells.null_count():
            remedy = f"Correct or empty the cell, or train with --family {cells.name}=categorical"
            stray = truths.is_null() & ~is_missing(cells)
            self._refuse(cells, stray, f"is neither true nor false. {remedy}")
        return truths

    def _refuse(
        self, cells: pl.Series, wrong: pl.Series, why: str, rows: pl.Series | None = None
    ) -> None:
        for index in wrong.arg_true().head(1):
            row = self._rows_done + (index if rows is None else rows[index]) + 1
            raise TallybayesError(
                f"{self._part.name}, row {row}, column {cells.name!r}: "
                f"{str(cells[index])[:60]!r} {why}."
            )


def _words(cells: pl.Series, column: Column) -> pl.Series:
    """`part.tidy` for a whole column, by way of its distinct values, which are mostly few."""
    distinct = cells.unique().drop_nulls()
    words = distinct.str.normalize("NFC").str.replace_all("\xa0", " ", literal=True)
    words = words.str.strip_chars()
    absent = is_missing(words) if column.kind is Kind.CODE else words == ""
    words = words.set(absent, None) if absent.any() else words
    words = pl.Series(map(column.known.read, words), dtype=pl.String) if column.known else words
    changed = words.ne_missing(distinct)
    if not changed.any():
        return cells
    return cells.replace(distinct.filter(changed), words.filter(changed))


def _spelt(cells: pl.Series) -> pl.Series:
    """A typed column as a CSV file would hold it, so that formats can be mixed."""
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == pl.Duration:
        return cells.dt.to_string()
    return cells.cast(pl.String)
