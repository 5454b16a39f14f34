"""How well tables of counts foretell the rows of a sample, each row being left out in turn."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tallybayes._types import Array, Float32s, Floats, Integers
from tallybayes.engine import in_threads
from tallybayes.families.estimation.cuts import class_ends, even_ends
from tallybayes.families.estimation.smoothing import Margins, fill_fits, fill_left_out
from tallybayes.learners.sample import LevelSample
from tallybayes.schema.axes import CATEGORIES
from tallybayes.tallies.grid import as_tables

_PAIR_BINS = 16
_WORTH_THREADS = 8  # pieces
_PIECE = 2_000_000  # of work, for a thread at a time: one for each row, and ten for each cell


class ScoredTables(NamedTuple):
    """Tables, each at its best width."""

    tables: Array
    widths: Array
    gains: Array  # in log-likelihood, over the simpler estimate
    likelihoods: Array

    def take(self, chosen: Array) -> "ScoredTables":
        return ScoredTables(*(each[chosen] for each in self))


class TableScorer:
    """Counts tables over a sample's axes, and scores each row as if it had not been counted."""

    def __init__(self, sample: LevelSample, rows: slice | Integers, n_jobs: int | None) -> None:
        self.sample, self.rows, self._n_jobs = sample, rows, n_jobs
        self.is_numeric = sample.axes.n_cuts != CATEGORIES
        grid, counts = sample.count(as_tables(np.arange(len(sample.axes))))
        self._margins = Margins.of(grid, counts, self.is_numeric)
        self.class_weight = self._margins.class_weight

    def scored(self, tables: Integers, widths: Sequence[float]) -> ScoredTables:
        def score(piece: slice) -> Floats:
            grid, counts = self.sample.count(tables[piece])
            fits = np.full((len(widths), len(grid.tables), 2), -np.inf)
            has_bins = np.append(self.is_numeric, False)[grid.tables].any(axis=1)
            for at, width in enumerate(widths):
                chosen = np.flatnonzero(has_bins | (at == 0))
                found, same = np.empty((len(chosen), 2)), np.full(len(chosen), float(width))
                fill_fits(self._margins, grid.part(chosen), counts, same, found)
                fits[at, chosen] = found
            return fits

        fits = np.concatenate(list(self._in_pieces(score, tables)), axis=1)
        fits = fits.round(7)  # so that the order of the rows breaks no tie
        best = fits[:, :, 0].argmax(axis=0)
        return ScoredTables(
            tables, np.array(widths, float)[best], *fits[best, np.arange(len(best))].T
        )

    def evidence(self, tables: Integers, widths: Floats) -> Iterator[Float32s]:
        """For each table, as a `Weighting` holds it."""
        labels = self.sample.labels
        classes, weights = labels.codes[self.rows], labels.weights[self.rows]
        # Whole weights stand for copies, of which one is left out. Otherwise the whole row is.
        left_out = np.array(weights) if (labels.weights % 1).any() else np.ones(len(weights))
        levels = np.ascontiguousarray(self.sample.levels[:, self.rows])

        def of_piece(piece: slice) -> Float32s:
            grid, counts = self.sample.count(tables[piece])
            odds = np.empty((len(grid.tables), counts.shape[1] - 1, len(classes)), np.float32)
            fill_left_out(
                self._margins, grid, counts, widths[piece], levels, classes, left_out, odds
            )
            return np.log(odds, out=odds)

        for evidence in self._in_pieces(of_piece, tables):
            yield from evidence

    def cells(self, tables: Integers) -> Integers:
        return self.sample.sizes[tables].prod(axis=1) * len(self.class_weight)

    def coarsened(self, columns: Integers) -> tuple["TableScorer", Integers, Integers]:
        """With axes of fewer bins too; then each column's axis for pairs, and that for triples."""
        numeric = self.is_numeric[columns]
        fine = self.sample.select(columns[numeric].tolist())
        even = fine.coarsened(lambda counts: even_ends(counts.sum(axis=1), _PAIR_BINS))
        scorer = TableScorer(
            self.sample.beside(even, fine.coarsened(class_ends)), self.rows, self._n_jobs
        )
        added = len(self.sample.axes) + np.cumsum(numeric) - 1
        for_triples = np.where(numeric, added + numeric.sum(), columns)
        return scorer, np.where(numeric, added, columns), for_triples

    def _in_pieces(self, job: Callable[[slice], Array], tables: Integers) -> Iterator[Array]:
        work = np.cumsum(10 * self.cells(tables) + len(self.sample.labels.codes)) // _PIECE
        ends = [*np.flatnonzero(np.diff(work)) + 1, len(tables)]
        pieces = [slice(first, stop) for first, stop in zip([0, *ends], ends, strict=False)]
        return in_threads(job, pieces, self._n_jobs if len(pieces) >= _WORTH_THREADS else 1)
