"""Dask frames and arrays, as partitions to learn from and as lazy predictions.

Dask optimises each collection alone. It would shuffle X and y once each, into different orders,
and fuse their partitions differently. So collections that must line up keep their common graph.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array
from tallybayes._warn import warn
from tallybayes.columns import Batch
from tallybayes.engine.cluster import Partitions, ReadPartition

# The steps whose output comes in no fixed order, by the start of their keys.
_SHUFFLES = ("diskshuffle", "p2pshuffle", "hashjoinp2p")


class _Parts(NamedTuple):
    """A task for each block of a collection's rows, and what its graph does to them."""

    tasks: list[Any]
    lengths: Sequence[float]  # NaN where Dask does not know
    origins: set[str]  # the keys of the steps that read a frame
    shuffles: set[str]  # and of those that leave its rows in no fixed order

    def counted(self) -> Sequence[int]:
        if np.isnan(self.lengths).any():
            return dask.compute(*map(dask.delayed(len), self.tasks))
        return [int(length) for length in self.lengths]


def as_partitions(as_batch: Callable[..., Batch], X: Any, *columns: Any) -> Partitions:
    """`columns` are the arguments of `as_batch` after X, such as the labels and the weights."""

    def reader(*arguments: Any) -> ReadPartition:
        return lambda: [as_batch(*arguments)]

    must_line_up = not all(map(_is_name_or_constant, columns))
    tables = _parts(X, must_line_up)
    beside = [_cut_like(tables, each) for each in columns]
    arguments = zip(tables.tasks, *beside, strict=True)
    return Partitions([dask.delayed(reader)(*each) for each in arguments])


def lazily(score: Callable[[Any], Array], X: Any, like: Array) -> Any:
    """A Dask array with a block of scores for each partition, shaped `like` one row's."""
    shared = dask.delayed(score, traverse=False)
    tables = _parts(X, must_line_up=True)
    parts = [
        da.from_delayed(shared(table), (length, *like.shape), like.dtype)
        for table, length in zip(tables.tasks, tables.lengths, strict=True)
    ]
    return da.concatenate(parts)


def _parts(data: Any, must_line_up: bool) -> _Parts:
    if isinstance(data, da.Array):
        whole_rows = data.rechunk(dict.fromkeys(range(1, data.ndim), -1))
        tasks = whole_rows.to_delayed(optimize_graph=not must_line_up).ravel()
        names = {key[0] for key in data.__dask_graph__() if isinstance(key, tuple)}
        return _Parts(list(tasks), data.chunks[0], set(), set(filter(_is_shuffle, names)))
    steps = list(data.expr.lower_completely().walk())
    origins = [step for step in steps if not step.dependencies()]
    shuffles = set(filter(_is_shuffle, _keys(steps)))
    if not shuffles and all("ReadParquet" in type(step).__name__ for step in origins):
        data = data.simplify()  # Only the columns in use are read, and the order is the file's.
    tasks = data.to_delayed(optimize_graph=not must_line_up)
    return _Parts(tasks, [np.nan] * len(tasks), _keys(origins), shuffles)


def _keys(steps: Sequence[Any]) -> set[str]:
    return {step._name for step in steps}


def _is_shuffle(key: object) -> bool:
    return isinstance(key, str) and key.startswith(_SHUFFLES)


def _is_name_or_constant(column: Any) -> bool:
    return column is None or np.isscalar(column)


def _cut_like(tables: _Parts, column: Any) -> Sequence[Any]:
    """Labels or weights, with a part for each partition of X."""
    if _is_name_or_constant(column):
        return [column] * len(tables.tasks)
    if not dask.is_dask_collection(column):
        _warn_of_shuffles(tables.shuffles)
        cells = np.asarray(column)
        return [cells[start:stop] for start, stop in _bounds(tables.counted(), len(cells))]
    parts = _parts(column, must_line_up=True)
    _warn_of_shuffles(tables.shuffles ^ parts.shuffles)
    is_same_frame = tables.origins & parts.origins and len(parts.tasks) == len(tables.tasks)
    if is_same_frame or np.array_equal(tables.lengths, parts.lengths):
        return parts.tasks
    starts = np.cumsum([0, *parts.counted()])
    bounds = _bounds(tables.counted(), starts[-1])
    return [_rows_between(parts.tasks, starts, start, stop) for start, stop in bounds]


def _bounds(lengths: Sequence[int], n_cells: int) -> list[tuple[int, int]]:
    """The first row of each partition of X, and the one after its last."""
    if n_cells != sum(lengths):
        raise TallybayesError(
            f"X has {sum(lengths):,} rows, but there are {n_cells:,} labels or weights. "
            "Give one for each row."
        )
    return list(pairwise(np.cumsum([0, *lengths]).tolist()))


def _rows_between(tasks: Sequence[Any], starts: Array, start: int, stop: int) -> Any:
    """A task for these rows of a column, whose parts begin at the rows `starts`."""
    if start == stop:
        return np.empty(0)
    first, last = np.searchsorted(starts, [start, stop - 1], side="right") - 1
    rows = slice(start - starts[first], stop - starts[first])
    return dask.delayed(_joined)(tasks[first : last + 1], rows)


def _joined(parts: Sequence[Any], rows: slice) -> Array:
    return np.concatenate([np.asarray(part) for part in parts if len(part)])[rows]


def _warn_of_shuffles(unshared: set[str]) -> None:
    if unshared:
        warn(
            "X and its labels or weights did not go through the same shuffle, merge or sort. Dask "
            "may order rows differently each time, so they may get other rows' labels. Keep these "
            "in the frame, and pass their names, as in fit(frame, 'target')."
        )
