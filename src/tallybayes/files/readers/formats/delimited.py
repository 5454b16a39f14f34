"""CSV and its kin: the header is found under any title, and the separator with it."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

import polars as pl

from tallybayes._limits import MAX_RECORD_BYTES
from tallybayes.files.readers import streams
from tallybayes.files.readers.base import Block, Reader, ReadOptions, check_width
from tallybayes.files.readers.formats.csv_blocks import BlockParser, read_rows
from tallybayes.files.readers.header import HEAD_ROWS, find_header, name_columns, names_found

_SEPARATORS = ",;\t|"
_HEAD_BYTES = 1 << 18
_EXCEL_HINT = re.compile(r'"?sep=([\t -~])"?[,;\t]*\n?')


class CsvReader(Reader):
    """A table as text. The `expected` names help to find its header."""

    def __init__(
        self, stream: streams.ByteStream, options: ReadOptions, expected: Collection[str]
    ) -> None:
        self.name, self._stream, self._encoding = stream.name, stream, options.encoding
        lines = self._head()
        separators = options.separator or _SEPARATORS
        if hint := _EXCEL_HINT.fullmatch(lines[0]):
            separators, lines[0] = options.separator or hint[1], "\n"
        self._separator = max(separators, key=lambda mark: _fitness(lines, mark, expected))
        self.usual_decimal = "." if self._separator == "," else None

        reader = read_rows(lines, self._separator)
        rows, line_ends = [], []
        for row in islice(reader, HEAD_ROWS + (options.header_row or 0)):
            rows.append(row)
            line_ends.append(reader.line_num)
        header = options.header_row - 1 if options.header_row else find_header(rows, expected)
        self._positions = name_columns(self.name, rows, header)
        self.columns = list(self._positions)
        self._padded_width, self._lines_above = len(rows[header]), line_ends[header]

    def share_read(self) -> float | None:
        return self._stream.share_read()

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        for frame, is_tidy in self._blocks(numbers):
            if frame.height:
                cells = frame.get_columns()
                chosen = {name: cells[self._positions[name]] for name in columns}
                yield Block(pl.DataFrame(chosen), is_tidy)

    def _blocks(self, numbers: Collection[str]) -> Iterator[Block]:
        width = max(self._positions.values()) + 1
        parser = BlockParser(self.name, self._separator, width, self._padded_width)
        # Each column of a block costs a fixed time, so wide tables get longer blocks.
        size = streams.BLOCK_BYTES * min(1 + width // 200, 8)
        skip = self._lines_above
        for piece in self._stream.text(self._encoding, size):
            if skip:
                *above, piece = piece.split(b"\n", skip)
                skip -= len(above)
            if not skip:
                yield Block(parser.feed(piece, {}), parser.is_tidy)
        yield Block(parser.finish())

    def _head(self) -> list[str]:
        """The first lines, of which the last may be cut short."""
        head = b""
        for piece in self._stream.text(self._encoding, streams.BLOCK_BYTES):
            head += piece
            if len(head) >= _HEAD_BYTES and b"\n" in head:
                break
            if len(head) > MAX_RECORD_BYTES:
                raise streams.too_long(f"the first line of {self.name}")
        start, longest = io.BytesIO(head), max(head.find(b"\n") + 1, 16 * _HEAD_BYTES)
        whole = [*start.readlines(_HEAD_BYTES), start.readline()]
        lines = [line[:longest].decode(errors="ignore") for line in whole]
        check_width(self.name, max(map(lines[0].count, _SEPARATORS)) + 1)
        return lines


def _fitness(lines: list[str], separator: str, expected: Collection[str]) -> tuple[float, ...]:
    """How well a separator gives a header with the expected names, and rows as wide as it."""
    rows = list(islice(read_rows(lines, separator), 50))
    index = find_header(rows, expected)
    header, body = rows[index], [row for row in rows[index:] if row]
    alike = sum(len(row) == len(header) for row in body) / max(len(body), 1)
    return names_found(header, expected), len(header) > 1, alike, -index, len(header)
