"""The rows from which a structure is learnt."""

from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats, Integers, Name
from tallybayes.columns import Batch, Labels, Table
from tallybayes.columns.column import ArrayColumn
from tallybayes.columns.frame import Frame
from tallybayes.engine import Source
from tallybayes.engine.sampling import Sample, draw
from tallybayes.engine.threads import Summand
from tallybayes.families import as_family
from tallybayes.features import Axes, Bins, Levels
from tallybayes.tallies.grid import NO_AXIS, Grid

SAMPLE_ROWS = 100_000
SAMPLE_BYTES = 48 * 2**20
SPARSE_WIDTH = 1_000  # A wider sparse matrix is taken for counts of words, and stays multinomial.
_CLASS_ROWS = 200  # that a sample holds of each class, however rare


def draw_sample(source: Source, families: Any, seed: int) -> Sample:
    """A sample that is bounded in rows and bytes, has every class, and no row of weight zero."""
    given = families.items() if isinstance(families, Mapping) else ()
    ignored = {name for name, family in given if as_family(family) is None}
    head = _blanked(source.head().table, ignored)
    sample = draw(_Relevant(source, ignored), sample_size(head), seed, _CLASS_ROWS)
    if not sample.batch.table.n_rows:
        raise TallybayesError("The weights of all rows are zero. Give some row a weight.")
    return sample


def sample_size(table: Table) -> int:
    """How many rows such as this table's make a sample."""
    row_bytes = table.row_bytes(table.names)
    if len(table.names) <= SPARSE_WIDTH:  # Then even a sparse table will be made dense.
        row_bytes = max(row_bytes, 8 * len(table.names))
    return int(np.clip(SAMPLE_BYTES // max(row_bytes, 1), 100, SAMPLE_ROWS))


@dataclass
class _Relevant(Source):
    """A source without the ignored cells and weightless rows that would only fill a sample."""

    source: Source
    ignored: set[Name]

    def head(self) -> Batch:
        return _relevant(self.source.head(), self.ignored)

    def total(self, job: Callable[[int, Batch], Summand]) -> Summand:
        ignored = self.ignored  # The job may be sent to a cluster, and the source must not be.
        return self.source.total(lambda number, batch: job(number, _relevant(batch, ignored)))


def _relevant(batch: Batch, ignored: set[Name]) -> Batch:
    batch = batch._replace(table=_blanked(batch.table, ignored))
    if batch.weights is None or batch.weights.all():
        return batch
    return batch.rows(np.flatnonzero(batch.weights))


def _blanked(table: Table, ignored: set[Name]) -> Table:
    if not ignored or not isinstance(table, Frame):
        return table
    blank = ArrayColumn(np.zeros(table.n_rows, bool))
    return Frame(table.names, table.n_rows, lambda n: blank if n in ignored else table.column(n))


@dataclass(frozen=True)
class LevelSample:
    """The sample as levels."""

    axes: Axes
    levels: Levels
    sizes: Integers
    labels: Labels

    def count(self, crosstabs: Integers) -> tuple[Grid, Floats]:
        grid = Grid.of(self.sizes, crosstabs)
        grid.check_size(len(self.labels.classes), self.axes.columns)
        return grid, grid.tallied(self.levels, self.labels)

    def select(self, chosen: list[int]) -> Self:
        kept = [*chosen, NO_AXIS]
        return type(self)(
            self.axes.select(chosen), self.levels[kept], self.sizes[kept], self.labels
        )

    def rows(self, chosen: Integers) -> Self:
        levels = self.levels.take(chosen, axis=1)
        return type(self)(self.axes, levels, self.sizes, self.labels.rows(chosen))

    def append_axes(self, *others: Self) -> Self:
        """Return the sample with the axes of the others after its own."""
        parts = (self, *others)
        axes = Axes.joined([each.axes for each in parts])
        levels = np.vstack([*(each.levels[:-1] for each in parts), self.levels[-1]])
        sizes = np.hstack([*(each.sizes[:-1] for each in parts), 1])
        return type(self)(axes, levels, sizes, self.labels)

    def coarsen(self, ends_of: Callable[[Floats], Integers], spared: Container[Name] = ()) -> Self:
        """Return the sample in fewer bins. `ends_of` takes an axis's [bins, classes] weights."""
        levels, sizes = self.levels.copy(), self.sizes.copy()
        specs = list(self.axes.specs)
        for axis, fine in enumerate(specs):
            if isinstance(fine, Bins) and fine.column not in spared:
                ends = ends_of(self.count(np.array([[axis, NO_AXIS, NO_AXIS]]))[1][1:])
                moves = np.append(0, 1 + np.searchsorted(ends, np.arange(len(fine.cuts) + 1)))
                levels[axis] = moves[levels[axis]]
                sizes[axis], specs[axis] = len(ends) + 2, Bins(fine.column, fine.cuts[ends])
        return type(self)(Axes(tuple(specs)), levels, sizes, self.labels)
