"""The arguments of `fit`, as a source of labelled rows."""

from typing import Any

from tallybayes.columns import Batch
from tallybayes.engine import Source, Stream


def as_source(X: Any, y: Any, sample_weight: Any = None) -> Source:
    return Stream.of(Batch.of(X, y, sample_weight))


def name_of(column: Any) -> str | None:
    name = getattr(column, "name", column)
    return name if isinstance(name, str) and name else None
