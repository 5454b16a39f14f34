"""Records as JSON, with their arrays set aside. Only known record types can be built from it."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from math import isfinite
from typing import Any

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._record import Record
from tallybayes._types import Array

# Tag: the type, how to write it, how to read it. A datetime is also a date, so it comes first.
_SCALARS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (float, str, float),
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "decimal": (Decimal, str, Decimal),
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "time": (time, time.isoformat, time.fromisoformat),
    "microseconds": (
        timedelta,
        lambda span: span // timedelta(microseconds=1),
        lambda count: timedelta(microseconds=count),
    ),
    "range": (range, len, range),
}


def encode(value: Any, store: Callable[[Array], str]) -> Any:
    """`store` keeps an array, and returns its name."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int | None) or (isinstance(value, float) and isfinite(value)):
        return value
    if isinstance(value, tuple | list):
        return [encode(each, store) for each in value]
    if isinstance(value, np.ndarray):
        return {"array": store(value)}
    if isinstance(value, Record):
        fields = {name: encode(each, store) for name, each in value.contents().items()}
        return {"record": type(value).__name__, "fields": fields}
    for tag, (kind, write, _) in _SCALARS.items():
        if isinstance(value, kind):
            return {tag: write(value)}
    raise TallybayesError(f"A model file cannot hold {value!r:.60}. Use strings or numbers.")


def decode(value: Any, fetch: Callable[[str], Array]) -> Any:
    if isinstance(value, list):
        return tuple(decode(each, fetch) for each in value)
    if not isinstance(value, dict):
        return value
    if "record" in value:
        fields = {name: decode(each, fetch) for name, each in value["fields"].items()}
        return Record.types[value["record"]](**fields)
    ((tag, written),) = value.items()
    return fetch(written) if tag == "array" else _SCALARS[tag][2](written)
