"""JSON: an object for each row, whose keys are the columns. A key within a key is `user.plan`."""

import io
import json
import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._wording import listed
from tallybayes.columns import Kind
from tallybayes.files.readers import streams
from tallybayes.files.readers.base import (
    Block,
    Reader,
    ReadOptions,
    StreamReader,
    Wanted,
    check_width,
)
from tallybayes.files.readers.formats.json_objects import REMEDY, cut_into_lines, has_lines
from tallybayes.schema.names import match_names
from tallybayes.schema.spellings import fold

Keys = tuple[str, ...]  # the way to a value, from the outermost key

_START = re.compile(rb'\s*(\[\s*)?\{\s*["}]')
# Unless told otherwise, pandas writes an object for each column, in which rows are numbered.
_BY_COLUMN = re.compile(rb'\{\s*"[^"]*":\s*\{\s*"[0-9]+":[^\n]*\}\s*\}\s*\Z')
_MAX_DEPTH = 32  # A deeper object is left out, as a list is.


def is_json(name: str, start: bytes) -> bool:
    """Whether a text opens with an object, or is named as if it did."""
    return _START.match(start) is not None or ".json" in name.lower()[-10:]


class JsonReader(StreamReader):
    """A key may first appear in any row, so keys are sought until all that are wanted are found.

    If every column is wanted, the search takes a pass of its own.
    """

    def __init__(self, stream: streams.ByteStream, options: ReadOptions, wanted: Wanted) -> None:
        super().__init__(stream)
        is_cut = has_lines(stream.start(options.encoding))
        read = streams.ByteStream.line_blocks if is_cut else cut_into_lines
        self._line_blocks = partial(read, stream, options.encoding)
        self._keys: dict[str, set[Keys]] = {}  # of each column
        objects, lists, is_one_row = set(), set(), False
        for block in self._line_blocks():
            is_one_row = block.first_number == 1 and b"\n" not in block.text.strip()
            if is_one_row and _BY_COLUMN.match(block.text):
                raise TallybayesError(f"{self.name} holds columns, not rows. {REMEDY}")
            for keys, value in self._examples(block):
                self._keys.setdefault(name := ".".join(keys), set()).add(keys)
                if isinstance(value, dict) and len(keys) < _MAX_DEPTH:
                    objects.add(name)
                elif isinstance(value, dict | list):
                    lists.add(name)
            check_width(self.name, len(self._keys))
            found = match_names(wanted.names, self._keys)
            if not wanted.every_column and len(found) == len(wanted.names):
                break
        if is_one_row and objects | lists and not found:
            raise TallybayesError(
                f"{self.name} holds one object, with the keys {listed(list(self._keys))}. {REMEDY}"
            )
        self.columns = sorted(self._keys, key=lambda name: name not in objects)
        # A model that names an object or a list reads it as JSON text.
        self.on_request, self.declared = objects, dict.fromkeys(lists, Kind.NESTED)

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        schema = _schema_for([keys for name in columns for keys in self._keys.get(name, [(name,)])])
        for block in self._line_blocks():
            try:
                frame = pl.read_ndjson(block.text, schema=schema)
                while objects := [
                    name for name, dtype in frame.schema.items() if dtype == pl.Struct
                ]:
                    frame = frame.unnest(pl.selectors.by_name(objects), separator=".")
                yield Block(frame[list(columns)])
            except pl.exceptions.PolarsError:
                records = map(_flatten, self._records(block))
                rows = [[_as_typed(record.get(name)) for name in columns] for record in records]
                yield Block(pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row"))

    def _examples(self, block: streams.LineBlock) -> Iterator[tuple[Keys, object]]:
        """Give each key of a block at least once, with a value of its type."""
        try:
            schema = pl.scan_ndjson(block.text, infer_schema_length=None).collect_schema()
            # Polars loses the order of an object's keys if they are many.
            records = chain(islice(self._records(block), 1), [_example_of(pl.Struct(schema))])
        except (pl.exceptions.PolarsError, RecursionError):
            records = chain(self._records(block))
        return chain.from_iterable(map(_walk, records))

    def _records(self, block: streams.LineBlock) -> Iterator[dict[str, Any]]:
        """Parse line by line, which accepts Python's NaN, and finds the line of a fault."""
        for number, line in enumerate(io.BytesIO(block.text), block.first_number):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise TallybayesError(
                    f"{self.name}, line {number}: {line.decode().strip()[:40]!r} is not one "
                    f"JSON object. {REMEDY}"
                )
            yield record


def share_keys(readers: Sequence[Reader]) -> None:
    """A writer may leave out the key of a null, so one file may lack a key that others have."""
    files = [reader for reader in readers if isinstance(reader, JsonReader)]
    keys = list(dict.fromkeys(key for file in files for key in file.columns))
    objects = {key for file in files for key in file.on_request}
    declared = {key: kind for file in files for key, kind in file.declared.items()}
    for file in files:
        file.on_request, file.declared = objects, declared
        known = set(map(fold, file.columns))
        for key in keys:
            if fold(key) not in known:
                file.columns.append(key)
                known.add(fold(key))


def _walk(record: dict[str, Any], above: Keys = ()) -> Iterator[tuple[Keys, object]]:
    """Give every value of an object, and of the objects within it."""
    for key, value in record.items():
        keys = (*above, _as_text(key))
        yield keys, value
        if isinstance(value, dict) and len(keys) < _MAX_DEPTH:
            yield from _walk(value, keys)


def _flatten(record: dict[str, Any]) -> dict[str, object]:
    return {".".join(keys): value for keys, value in _walk(record) if value is not None}


def _example_of(dtype: Any) -> Any:
    if isinstance(dtype, pl.Struct):
        return {field.name: _example_of(field.dtype) for field in dtype.fields}
    return [] if dtype.is_nested() else None


def _schema_for(wanted: Sequence[Keys]) -> dict[str, Any]:
    """Return the schema in which Polars reads these values as strings."""
    within: dict[str, list[Keys]] = {}
    for first, *rest in wanted:
        within.setdefault(first, []).append(tuple(rest))
    return {
        key: pl.Struct(_schema_for(inner)) if all(inner) else pl.String
        for key, inner in within.items()
    }


def _as_typed(value: object) -> str | None:
    if isinstance(value, str):
        return _as_text(value)
    if value is None or value != value:
        return None
    return json.dumps(value).removesuffix(".0")


def _as_text(string: str) -> str:
    """Replace each lone surrogate, which is valid JSON but is not text."""
    return string.encode(errors="replace").decode()
