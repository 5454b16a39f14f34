"""A driver's Arrow batches as blocks of columns."""

from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from tallybayes.columns.arrow import factor_of_strings
from tallybayes.engine.threads import one_ahead
from tallybayes.files.databases.base import Cells


def blocks_of(batches: Iterable[Any]) -> Iterator[list[Cells]]:
    """Give each batch's columns, while the driver fetches the next."""
    for batch in one_ahead(iter(batches), n_jobs=2):
        yield [_cells_of(getattr(array, "storage", array)) for array in batch.columns]


def _cells_of(array: Any) -> Cells:
    """Strings that repeat become a factor, so that the digest and the tally read each only once."""
    factor = factor_of_strings(array)
    return pl.Series(array) if factor is None else factor
