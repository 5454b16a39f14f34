"""A table as text: the header is found under any title, and the separator with it."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import polars as pl

from tallybayes._limits import MAX_RECORD_BYTES
from tallybayes.files.readers import streams
from tallybayes.files.readers.base import Block, ReadOptions, StreamReader, check_width
from tallybayes.files.readers.formats.delimited.blocks import BlockParser
from tallybayes.files.readers.formats.delimited.dialect import SEPARATORS, find_dialect
from tallybayes.files.readers.header import count_head_rows, find_layout

_HEAD_BYTES = 1 << 18
_EXCEL_HINT = re.compile(rb'"?sep=([\t -~])"?[,;\t]*$', re.MULTILINE)
# 1.234 may be a thousand and more, but 1.5 and 1.2345 may not.
_DECIMAL_POINT = r"\.([0-9]{1,2}|[0-9]{4,})$"


class CsvReader(StreamReader):
    """CSV, TSV, or cells between spaces. The `expected` names help to find the header."""

    def __init__(
        self, stream: streams.ByteStream, options: ReadOptions, expected: Collection[str]
    ) -> None:
        super().__init__(stream)
        self._options = options
        head, separators = self._head(), SEPARATORS
        if hint := _EXCEL_HINT.match(head):
            head, separators = head[hint.end() :], hint[1].decode()
        dialect = find_dialect(head, options.separator or separators, options, expected)
        rows, line_ends = dialect.first_rows(head, count_head_rows(options))
        # Backslashes change what cells say, so that is the user's choice. The parser asks for it.
        self._dialect = replace(dialect, quote=options.quote)
        self._layout = find_layout(self.name, rows, options, expected)
        self._lines_above = [0, *line_ends][self._layout.first_row]
        self.columns = list(self._layout.positions)
        self.declared = self._layout.declared
        self.may_lack_header = self._layout.may_lack_header
        self.usual_decimal = "." if self._dialect.separator in ", " else None

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        positions = self._layout.positions
        for frame, is_tidy in self._all_columns([positions[name] for name in numbers]):
            if frame.height:
                cells = frame.get_columns()
                # From a dict, a frame of many columns takes ten times as long to make.
                chosen = pl.DataFrame([cells[positions[name]] for name in columns])
                chosen.columns = list(columns)
                yield Block(chosen, is_tidy)

    def _all_columns(self, numbers: Sequence[int]) -> Iterator[Block]:
        """Read each column. One of `numbers` is parsed as such while all its cells are plain."""
        parser = BlockParser(self.name, self._dialect, self._layout)
        types: dict[int, pl.DataType] = dict.fromkeys(numbers, pl.String())
        latest = pl.DataFrame()
        for piece in self._body():
            if latest.height:
                cells = latest.get_columns()
                found = {at: self._plain_type(cells[at]) for at in types}
                types = {at: dtype for at, dtype in found.items() if dtype is not None}
            block = parser.feed(piece, types)
            latest = block.cells
            yield block
        yield parser.finish()

    def _plain_type(self, cells: pl.Series) -> pl.DataType | None:
        """The type of number that reads all the cells rightly, if there is one."""
        if cells.dtype != pl.String:
            return cells.dtype
        n_filled = (cells != "").sum()
        if cells.cast(pl.Int64, strict=False).count() == n_filled:
            return pl.Int64()
        if cells.cast(pl.Float64, strict=False).count() < n_filled:
            return None
        mark = self._options.decimal or self.usual_decimal
        if mark == "." or (mark is None and cells.str.contains(_DECIMAL_POINT).any()):
            return pl.Float64()
        return None

    def _body(self) -> Iterator[bytes]:
        # A block costs a fixed time, and so does each of its columns: wide tables get longer ones.
        size = streams.BLOCK_BYTES * min(2 + self._layout.width // 200, 8)
        skip = self._lines_above
        for piece in self._stream.text(self._options.encoding, size):
            if skip:
                *above, piece = piece.split(b"\n", skip)
                skip -= len(above)
            if not skip:
                yield piece

    def _head(self) -> bytes:
        """The first lines, of which the last may be cut short."""
        head = b""
        for piece in self._stream.text(self._options.encoding, streams.BLOCK_BYTES):
            head += piece
            if len(head) > (_HEAD_BYTES if b"\n" in head else MAX_RECORD_BYTES):
                break
        start = io.BytesIO(head)
        first = start.readline()
        if len(first) > MAX_RECORD_BYTES:
            raise streams.too_long(f"the first line of {self.name}")
        check_width(self.name, max(map(first.count, SEPARATORS.strip().encode())) + 1)
        rest = start.read(max(_HEAD_BYTES - len(first), 0))
        return first + rest + start.readline(max(len(first), 16 * _HEAD_BYTES))
