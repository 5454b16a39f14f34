"""Blocks of CSV text as cells. Polars parses regular ones, and the `csv` module the others."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_RECORD_BYTES
from tallybayes._types import Array
from tallybayes._warn import warn
from tallybayes.files.readers.header import too_many_cells
from tallybayes.files.readers.streams import too_long

_QUOTE, _LINE_FEED, _SPACE, _TAB = b'"\n \t'


def read_rows(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    """A `csv.reader` that takes cells of any permitted size, and spaces before a quotation mark."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * MAX_RECORD_BYTES))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


class BlockParser:
    """Takes a table's body piece by piece, and gives the rows that each piece completes.

    The header has `width` cells up to its last name, and `padded_width` in all.
    """

    def __init__(self, name: str, separator: str, width: int, padded_width: int) -> None:
        self._name, self._separator = name, separator
        self._width, self._padded_width = width, padded_width
        self._is_edge = np.zeros(256, np.bool_)
        self._is_edge[[_QUOTE, _LINE_FEED, ord(separator)]] = True
        self._pending, self._rows_done = b"", 0
        self._warned = False
        self.is_tidy = False

    def feed(self, piece: bytes, numbers: Mapping[int, pl.DataType]) -> pl.DataFrame:
        """The next rows. The columns at the positions `numbers` may come in the given types."""
        data = self._pending + piece
        frame, used = self._parse_regular(data, numbers) or self._parse_any(data)
        if frame.height and used > MAX_RECORD_BYTES:
            lengths = frame.select(pl.all().cast(pl.String).str.len_bytes()).sum_horizontal()
            for row in (lengths > MAX_RECORD_BYTES).arg_true():
                raise too_long(f"{self._name}, row {self._rows_done + row + 1},")
        self._pending = data[used:]
        self._rows_done += frame.height
        if len(self._pending) > MAX_RECORD_BYTES:
            raise too_long(f"{self._name}, row {self._rows_done + 1},")
        return frame

    def finish(self) -> pl.DataFrame:
        """The last row, if no line end follows it."""
        frame, used = self._parse_any(self._pending + b"\n")
        if self._pending[used:].strip():
            raise self._open_quote(self._rows_done + frame.height + 1)
        return frame

    def _parse_regular(
        self, data: bytes, numbers: Mapping[int, pl.DataType]
    ) -> tuple[pl.DataFrame, int] | None:
        """The whole rows in `data` and the bytes that they take, unless a row is irregular."""
        codes = np.frombuffer(data, np.uint8)
        quotes = _places(data, _QUOTE)
        opening, closing = quotes[0::2], quotes[1::2]
        if not (
            self._at_edge(codes, opening - 1).all() and self._at_edge(codes, closing + 1).all()
        ):
            return None
        end = data.rfind(b"\n")
        while (before := np.searchsorted(quotes, end)) % 2:
            end = data.rfind(b"\n", 0, quotes[before - 1])
        if end < 0:
            return pl.DataFrame(), 0
        frame = self._read(data[: end + 1], numbers)
        if frame is None or any(spare.count() for spare in frame.get_columns()[self._width :]):
            return None
        if frame.to_series(self._width - 1).has_nulls():  # Polars pads short rows with nulls.
            marks = np.flatnonzero(codes[:end] == ord(self._separator))
            outside = np.count_nonzero(np.searchsorted(quotes, marks) % 2 == 0)
            if self._width == 1 or outside != frame.height * (self._padded_width - 1):
                return None
        has_empty_quotes = (opening[: len(closing)] + 1 == closing).any()
        self.is_tidy = data.isascii() and not has_empty_quotes and not self._has_padding(data)
        return frame.rechunk(), end + 1  # Rows are picked from one chunk five times as fast.

    def _read(self, rows: bytes, numbers: Mapping[int, pl.DataType]) -> pl.DataFrame | None:
        schema = {str(at): numbers.get(at, pl.String()) for at in range(self._padded_width)}
        try:
            return pl.read_csv(rows, has_header=False, separator=self._separator, schema=schema)
        except (pl.exceptions.PolarsError, OSError):  # The latter if it takes the text for packed.
            return self._read(rows, {}) if numbers else None

    def _at_edge(self, codes: Array, places: Array) -> Array:
        """Whether each place lies just outside a cell's text."""
        return self._is_edge[codes.take(places, mode="clip")] | (places >= len(codes))

    def _has_padding(self, data: bytes) -> bool:
        if self._separator != "\t" and _TAB in data:
            return True
        codes, spaces = np.frombuffer(data, np.uint8), _places(data, _SPACE)
        beside = self._at_edge(codes, spaces - 1) | self._at_edge(codes, spaces + 1)
        return data.startswith(b" ") or bool(beside.any())

    def _parse_any(self, data: bytes) -> tuple[pl.DataFrame, int]:
        """The same for blocks with blank lines, ragged rows or stray quotation marks."""
        self.is_tidy = False
        lines = io.BytesIO(data[: data.rfind(b"\n") + 1]).readlines()
        while lines and lines[-1] == b"\n":  # These are empty cells only if a row follows.
            lines.pop()
        # One more line: whatever row takes it in is not complete.
        reader = read_rows([*map(bytes.decode, lines), "\n"], self._separator)
        rows: list[list[str]] = []
        lines_used = 0
        for row in reader:
            if reader.line_num > len(lines):
                break
            number = self._rows_done + len(rows) + 1
            if reader.line_num > lines_used + 1:
                self._check_quoting(lines[lines_used : reader.line_num], number)
            lines_used = reader.line_num
            if len(row) == self._width:
                rows.append(row)
            elif self._width == 1 or len(row) > 1 or "".join(row).strip():
                rows.append(self._fit(row, number))
        schema = dict.fromkeys(map(str, range(self._width)), pl.String)
        used = (
            sum(map(len, lines[:lines_used]))
            if lines or self._width == 1
            else data.rfind(b"\n") + 1
        )
        return pl.DataFrame(rows, schema=schema, orient="row"), used

    def _check_quoting(self, lines: list[bytes], number: int) -> None:
        """A stray opening mark swallows rows up to the next mark, which then closes no cell."""
        padding = re.compile(rf'" +(?=[\n{re.escape(self._separator)}])')
        try:
            list(read_rows((padding.sub('"', x.decode()) for x in lines), self._separator, True))
        except csv.Error:
            raise self._open_quote(number) from None

    def _open_quote(self, number: int) -> TallybayesError:
        return TallybayesError(
            f"{self._name}, row {number}: a quotation mark opens a cell and does not close it. "
            'Remove it, or put the cell in quotation marks and write each one inside it as "".'
        )

    def _fit(self, row: list[str], number: int) -> list[str]:
        if any(cell.strip() for cell in row[self._width :]):
            raise too_many_cells(self._name, number, len(row), self._width)
        if 0 < len(row) < self._width and not self._warned:
            self._warned = True
            warn(
                f"{self._name}, row {number}: only {len(row)} of {self._width} cells; "
                "in such rows the last columns count as missing"
            )
        return row[: self._width] + [""] * (self._width - len(row))


def _places(data: bytes, byte: int) -> Array:
    if byte not in data:
        return np.empty(0, np.intp)
    return np.flatnonzero(np.frombuffer(data, np.uint8) == byte)
