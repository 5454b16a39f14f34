"""The objects of a JSON array, or those that span lines, as JSON Lines in bounded memory."""

import json
import re
from collections.abc import Iterator

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_RECORD_BYTES
from tallybayes.files.readers import streams

REMEDY = (
    "JSON must have an object for each row, in an array or one to a line. Write it with "
    'to_json(orient="records") in pandas, or write_ndjson in Polars.'
)

# An array, or an object that its first line does not close.
_NOT_LINES = re.compile(rb"\s*+(?:\[|\{[^\n]*+(?<![}\s])\n)")
_BETWEEN = re.compile(r"[\s,\[\]]*", re.ASCII)


def has_lines(start: bytes) -> bool:
    """Tell whether JSON that begins so has an object on each line."""
    return _NOT_LINES.match(start) is None


def cut_into_lines(stream: streams.ByteStream, encoding: str | None) -> Iterator[streams.LineBlock]:
    """Give the objects in blocks, one to a line."""
    pending, line_number, n_objects, open_arrays = "", 1, 0, 0
    for chunk in stream.text(encoding, streams.BLOCK_BYTES):
        text = pending + chunk.decode("latin-1")  # A character then takes only a byte.
        objects, end, opened = _whole_objects(text)
        if objects:
            yield streams.LineBlock("\n".join(objects).encode("latin-1"), n_objects + 1)
        n_objects += len(objects)
        open_arrays += opened
        line_number += text.count("\n", 0, end)
        pending = text[end:]
        if len(pending) > MAX_RECORD_BYTES:
            break
    if pending:
        shown = pending[:40].encode("latin-1").decode(errors="ignore")
        raise TallybayesError(
            f"{stream.name}, line {line_number}: {shown!r} is not one JSON object of at most "
            f"{MAX_RECORD_BYTES >> 20} MB. {REMEDY}"
        )
    if open_arrays:
        raise TallybayesError(f"{stream.name} is cut off within its array. Copy it again.")


def _whole_objects(text: str) -> tuple[list[str], int, int]:
    """Return the objects that a text opens with, where they end, and how many arrays open."""
    decode = json.JSONDecoder().raw_decode
    objects: list[str] = []
    end = opened = 0
    while between := _BETWEEN.match(text, end):
        start = between.end()
        opened += between[0].count("[") - between[0].count("]")
        if not text.startswith("{", start):
            break
        try:
            _, end = decode(text, start)
        except (ValueError, RecursionError):  # It may end in the next chunk.
            break
        objects.append(text[start:end].replace("\n", " "))
    return objects, start, opened
