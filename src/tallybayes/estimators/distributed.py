"""Dask frames and arrays, as partitions to learn from and as lazy predictions."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import dask
import dask.array as da
import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array
from tallybayes.columns import Batch
from tallybayes.engine.cluster import Partitions, Reader


def as_partitions(as_batch: Callable[..., Batch], X: Any, *columns: Any) -> Partitions:
    def reader(*arguments: Any) -> Reader:
        return lambda: [as_batch(*arguments)]

    tables = _parts(X)
    beside = [_cut_like(X, tables, each) for each in columns]
    return Partitions([dask.delayed(reader)(*parts) for parts in zip(tables, *beside, strict=True)])


def lazily(score: Callable[[Any], Array], X: Any, like: Array) -> Any:
    """A Dask array of each partition's scores, which are typed and shaped `like` one row's."""
    shared = dask.delayed(score, traverse=False)
    parts = [
        da.from_delayed(shared(table), (length, *like.shape), like.dtype)
        for table, length in zip(_parts(X), _known_lengths(X), strict=True)
    ]
    return da.concatenate(parts)


def _parts(data: Any) -> list[Any]:
    """A task for each block of whole rows."""
    if isinstance(data, da.Array):
        return list(data.rechunk(dict.fromkeys(range(1, data.ndim), -1)).to_delayed().ravel())
    return data.to_delayed()


def _known_lengths(data: Any) -> Sequence[float]:
    return data.chunks[0] if isinstance(data, da.Array) else [np.nan] * data.npartitions


def _cut_like(X: Any, tables: Sequence[Any], column: Any) -> Sequence[Any]:
    """Labels or weights, with a part for each partition of X."""
    if column is None or np.isscalar(column):
        return [column] * len(tables)
    mine = _known_lengths(X)
    if dask.is_dask_collection(column):
        theirs = _known_lengths(column)
        if len(mine) == len(theirs) and not (np.abs(np.subtract(mine, theirs)) > 0).any():
            return _parts(column)
        if isinstance(column, da.Array):
            column = column.compute_chunk_sizes() if np.isnan(theirs).any() else column
        else:
            column = column.to_dask_array(lengths=True)
    lengths = dask.compute(*map(dask.delayed(len), tables)) if np.isnan(mine).any() else mine
    if len(column) != sum(lengths):
        raise TallybayesError(
            f"X has {sum(lengths):,} rows, but there are {len(column):,} labels or weights. "
            "Give one for each row."
        )
    if isinstance(column, da.Array):
        return _parts(column.rechunk({0: tuple(lengths)}))
    cells = np.asarray(column)
    return [cells[start:stop] for start, stop in pairwise(np.cumsum([0, *lengths]))]
