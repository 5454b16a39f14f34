"""JSON Lines: one object a line, whose keys are the columns."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes.files.readers import streams
from tallybayes.files.readers.base import Block, Reader, ReadOptions, check_width
from tallybayes.schema.names import match_names
from tallybayes.schema.spellings import fold

_START = re.compile(rb'\s*(\[\s*)?\{\s*["}]')
# Unless told otherwise, pandas writes an object for each column, in which rows are numbered.
_BY_COLUMN = re.compile(rb'\{"[^"]*":\{"[0-9]+":[^\n]*\}\}\s*\Z')
_REMEDY = (
    "JSON Lines has a whole object on each line, and no brackets or commas between. Write it with "
    'to_json(orient="records", lines=True) in pandas, or write_ndjson in Polars.'
)


def is_json(name: str, start: bytes) -> bool:
    """Whether a text opens with an object, or is named as if it did."""
    return _START.match(start) is not None or ".jsonl" in name.lower()[-10:]


class JsonLinesReader(Reader):
    """A key may first appear on any line, so keys are sought until all `needed` are found.

    With `needed` None, every key counts, and the search takes a pass of its own.
    """

    def __init__(
        self, stream: streams.ByteStream, options: ReadOptions, needed: Collection[str] | None
    ) -> None:
        self.name, self._stream, self._encoding = stream.name, stream, options.encoding
        keys: dict[str, None] = {}
        for block in self._stream.line_blocks(self._encoding):
            if block.first_number == 1 and _BY_COLUMN.match(block.text):
                raise TallybayesError(f"{self.name} holds columns, not rows. {_REMEDY}")
            keys |= dict.fromkeys(self._keys(block))
            check_width(self.name, len(keys))
            if needed is not None and len(match_names(needed, keys)) == len(needed):
                break
        self.columns = list(keys)

    def share_read(self) -> float | None:
        return self._stream.share_read()

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        schema = dict.fromkeys(columns, pl.String)
        for block in self._stream.line_blocks(self._encoding):
            try:
                yield Block(pl.read_ndjson(block.text, schema=schema))
            except pl.exceptions.PolarsError:
                records = self._records(block)
                rows = [[_as_typed(record.get(name)) for name in columns] for record in records]
                yield Block(pl.DataFrame(rows, schema=schema, orient="row"))

    def _keys(self, block: streams.LineBlock) -> list[str]:
        try:
            return pl.scan_ndjson(block.text, infer_schema_length=None).collect_schema().names()
        except pl.exceptions.PolarsError:
            return [key for record in self._records(block) for key in record]

    def _records(self, block: streams.LineBlock) -> Iterator[dict[str, Any]]:
        """Line by line, which accepts Python's NaN, and finds the line of a fault."""
        for number, line in enumerate(block.text.split(b"\n"), block.first_number):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise TallybayesError(
                    f"{self.name}, line {number}: {line.decode()[:40]!r} is not one JSON object. "
                    + _REMEDY
                )
            yield record


def share_keys(readers: Sequence[Reader]) -> None:
    """A writer may leave out the key of a null, so one file may lack a key that others have."""
    files = [reader for reader in readers if isinstance(reader, JsonLinesReader)]
    keys = list(dict.fromkeys(key for file in files for key in file.columns))
    for file in files:
        known = set(map(fold, file.columns))
        for key in keys:
            if fold(key) not in known:
                file.columns.append(key)
                known.add(fold(key))


def _as_typed(value: object) -> str | None:
    if isinstance(value, str):  # A lone surrogate is valid JSON, but is not text.
        return value.encode(errors="replace").decode()
    if value is None or value != value:
        return None
    return json.dumps(value).removesuffix(".0")
