"""JSON Lines: one object a line, whose keys are the columns."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_RECORD_BYTES
from tallybayes.files.readers import streams
from tallybayes.files.readers.base import Block, Reader, ReadOptions, check_width
from tallybayes.files.readers.names import match_names


class JsonLinesReader(Reader):
    """A key may first appear on any line, so keys are sought until all `needed` are found.

    With `needed` None, every key counts, and the search takes a pass of its own.
    """

    def __init__(
        self, stream: streams.ByteStream, options: ReadOptions, needed: Collection[str] | None
    ) -> None:
        self.name, self._stream, self._encoding = stream.name, stream, options.encoding
        keys: dict[str, None] = {}
        for block, lines_done in self._blocks():
            keys |= dict.fromkeys(self._keys(block, lines_done))
            check_width(self.name, len(keys))
            if needed is not None and len(match_names(needed, keys)) == len(needed):
                break
        self.columns = list(keys)

    def share_read(self) -> float | None:
        return self._stream.share_read()

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        schema = dict.fromkeys(columns, pl.String)
        for block, lines_done in self._blocks():
            try:
                yield Block(pl.read_ndjson(block, schema=schema))
            except pl.exceptions.PolarsError:
                records = self._records(block, lines_done)
                rows = [[_as_typed(record.get(name)) for name in columns] for record in records]
                yield Block(pl.DataFrame(rows, schema=schema, orient="row"))

    def _blocks(self) -> Iterator[tuple[bytes, int]]:
        """Runs of whole lines, each with the number of lines before it."""
        pending, lines_done = b"", 0
        for chunk in self._stream.text(self._encoding, streams.BLOCK_BYTES):
            if len(pending) + len(chunk.partition(b"\n")[0]) > MAX_RECORD_BYTES:
                raise streams.too_long(f"{self.name}, line {lines_done + 1},")
            block, line_end, pending = (pending + chunk).rpartition(b"\n")
            if block.strip():
                yield block, lines_done
            lines_done += block.count(b"\n") + len(line_end)
        if pending.strip():
            yield pending, lines_done

    def _keys(self, block: bytes, lines_done: int) -> list[str]:
        try:
            return pl.scan_ndjson(block, infer_schema_length=None).collect_schema().names()
        except pl.exceptions.PolarsError:
            return [key for record in self._records(block, lines_done) for key in record]

    def _records(self, block: bytes, lines_done: int) -> Iterator[dict[str, Any]]:
        """Line by line, which accepts Python's NaN, and finds the line of a fault."""
        for number, line in enumerate(block.split(b"\n"), lines_done + 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise TallybayesError(
                    f"{self.name}, line {number}: {line.decode()[:40]!r} is not one JSON object. "
                    "JSON Lines has a whole object on each line, and no brackets or commas between."
                )
            yield record


def _as_typed(value: object) -> str | None:
    if isinstance(value, str):  # A lone surrogate is valid JSON, but is not text.
        return value.encode(errors="replace").decode()
    if value is None or value != value:
        return None
    return json.dumps(value).removesuffix(".0")
