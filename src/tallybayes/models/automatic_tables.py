"""The structure of a table in AutoBayes: its bins, how far to smooth them, and its interactions.

Terms join in three rounds: columns, pairs and triples. All are judged by rows that are left out.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.engine import in_threads
from tallybayes.families.axes import CATEGORIES
from tallybayes.families.grid import NO_AXIS, as_tables
from tallybayes.families.smoothing import Margins, fill_fits, fill_left_out
from tallybayes.families.weighted import WeightedTables
from tallybayes.models import candidates
from tallybayes.models.cuts import class_ends, even_ends
from tallybayes.models.survey import LevelSample
from tallybayes.models.weighting import Weighting

_COLUMN_WIDTHS = (0, 1 / 256, 1 / 128, 1 / 64, 1 / 32, 1 / 16, 1 / 8)
_PAIR_WIDTHS = (1 / 64, 1 / 20)
_TRIPLE_WIDTHS = (0, 1 / 32)
_PAIR_BINS = 16

_MOST_COLUMNS, _MOST_PAIRS, _MOST_TRIPLES = 2_000, 150, 50  # that can have a weight
_MOST_CELLS = 2_000_000  # in the tables that one round keeps
_PIECE = 500_000  # cells and rows, in the tables that a thread judges at a time
_SCREENED_CLASSES = 3


class _Terms(NamedTuple):
    """Tables, each at its best width."""

    tables: Array
    widths: Array
    gains: Array  # in log-likelihood, over the simpler estimate
    likelihoods: Array

    def take(self, chosen: Array) -> "_Terms":
        return _Terms(*(each[chosen] for each in self))


def most_terms(n_columns: int) -> int:
    return min(n_columns, _MOST_COLUMNS) + min(n_columns**3, _MOST_PAIRS + _MOST_TRIPLES)


class TableTerms:
    """Adds terms to a weighting, which is of some of the sample's rows, and fits it."""

    def __init__(
        self, sample: LevelSample, rows: slice | Integers, weighting: Weighting, n_jobs: int | None
    ) -> None:
        self._rows, self._weighting, self._n_jobs = rows, weighting, n_jobs
        self._n_columns, self._first_weight = len(sample.axes), len(weighting.weights)
        self._use(sample)
        self._columns = self._judged(as_tables(np.arange(self._n_columns)), _COLUMN_WIDTHS)
        self._weighted = np.sort(np.argsort(-self._columns.gains, kind="stable")[:_MOST_COLUMNS])
        self._add(self._columns.take(self._weighted), _price(self._columns.gains, self._n_columns))
        self._interactions = self._add_interactions()

    def family(self, unit: float) -> WeightedTables:
        """With the weights as they now are, and without the interactions that have none."""
        fitted, later = np.split(
            self._weighting.weights[self._first_weight :], [len(self._weighted)]
        )
        kept = self._interactions.take(later > 0)
        coarse = np.setdiff1d(kept.tables, np.arange(NO_AXIS, self._n_columns))
        renumbered = self._n_columns + np.searchsorted(coarse, kept.tables)
        weights = np.zeros(self._n_columns + len(coarse))
        weights[self._weighted] = fitted
        return WeightedTables(
            self._sample.axes.select([*range(self._n_columns), *coarse]),
            np.where(kept.tables < self._n_columns, kept.tables, renumbered),
            np.concatenate([self._columns.widths, np.zeros(len(coarse)), kept.widths]),
            np.concatenate([weights, later[later > 0]]),
            unit,
        )

    def _use(self, sample: LevelSample) -> None:
        self._sample = sample
        self._is_numeric = sample.axes.n_cuts != CATEGORIES
        grid, counts = sample.count(as_tables(np.arange(len(sample.axes))))
        self._margins = Margins.of(grid, counts, self._is_numeric)

    def _add_interactions(self) -> _Terms:
        varied = self._weighted[self._varies()[self._weighted]]
        if len(varied) < 2:
            return self._columns.take(varied[:0])
        for_pairs, for_triples = self._coarsen(varied)
        strengths, alone = (
            self._columns.gains[varied],
            self._judged(as_tables(for_pairs), _PAIR_WIDTHS),
        )

        pairs = self._affordable(for_pairs, self._pairs_to_try(for_pairs, strengths), 1_000, 1)
        judged = self._judged(as_tables(*for_pairs[pairs].T), _PAIR_WIDTHS)
        simpler = alone.likelihoods[pairs].max(axis=1, initial=-np.inf)
        possible = len(varied) * (len(varied) - 1) // 2
        chosen = self._add_best(judged, simpler, possible, _MOST_PAIRS)

        # A triple has to beat each of its columns, and each of its pairs that was judged.
        best = np.maximum.outer(alone.likelihoods, alone.likelihoods)
        best[*pairs.T] = np.maximum(simpler, judged.likelihoods)
        weights = self._weighting.weights[len(self._weighting.weights) - len(chosen) :]
        worth = np.argsort(-weights * judged.gains[chosen], kind="stable")[: (weights > 0).sum()]
        triples = candidates.triples(len(varied), pairs[chosen[worth]], strengths)
        triples = self._affordable(for_triples, triples, 0, len(self._sample.labels.classes))
        simpler = best[triples[:, [0, 0, 1]], triples[:, [1, 2, 2]]].max(axis=1, initial=-np.inf)
        further = self._judged(for_triples[triples], _TRIPLE_WIDTHS)
        further = further.take(self._add_best(further, simpler, len(triples), _MOST_TRIPLES))
        return _Terms(*map(np.concatenate, zip(judged.take(chosen), further, strict=True)))

    def _varies(self) -> Array:
        filled = self._margins.counts.any(axis=1)
        return np.add.reduceat(filled, self._margins.starts[:-1], dtype=np.int64) > 1

    def _coarsen(self, columns: Integers) -> tuple[Integers, Integers]:
        """Add axes of fewer bins. Gives each column's axis for pairs, and that for triples."""
        numeric = self._is_numeric[columns]
        fine = self._sample.select(columns[numeric].tolist())
        even = fine.coarsened(lambda counts: even_ends(counts.sum(axis=1), _PAIR_BINS))
        self._use(self._sample.beside(even, fine.coarsened(class_ends)))
        added = self._n_columns + np.cumsum(numeric) - 1
        return np.where(numeric, added, columns), np.where(numeric, added + numeric.sum(), columns)

    def _pairs_to_try(self, axes: Integers, strengths: Floats) -> Integers:
        class_weight = self._margins.class_weight
        most = candidates.most_pairs(len(class_weight))
        if len(axes) * (len(axes) - 1) <= 2 * most:
            return candidates.every(len(axes), 2)
        commonest = np.argsort(-class_weight)[: min(len(class_weight) - 1, _SCREENED_CLASSES)]
        weights = self._sample.labels.weights[self._rows]
        errors = [weights * self._weighting.errors(label) for label in commonest]
        levels = self._sample.levels[axes][:, self._rows]
        return candidates.screened_pairs(levels, strengths, errors, most)

    def _affordable(self, axes: Integers, tried: Integers, anyway: int, rows: int) -> Integers:
        """Those with at most `anyway` cells, or with so many `rows` to a cell."""
        cells = (self._sample.sizes[axes[tried]] - 1).prod(axis=1, dtype=float)
        most = max(anyway, self._margins.class_weight.sum() / rows)
        return tried[cells <= min(most, _MOST_CELLS / 4 / len(self._margins.class_weight))]

    def _judged(self, tables: Integers, widths: Sequence[float]) -> _Terms:
        def judge(piece: Integers) -> Floats:
            grid, counts = self._sample.count(piece)
            fits = np.full((len(widths), len(piece), 2), -np.inf)
            smoothed = np.append(self._is_numeric, False)[piece].any(axis=1)
            for at, width in enumerate(widths):
                chosen = np.flatnonzero(smoothed | (at == 0))
                found = np.empty((len(chosen), 2))
                same = np.full(len(found), float(width))
                fill_fits(self._margins, grid.part(chosen), counts, same, found)
                fits[at, chosen] = found
            return fits

        pieces = [tables[piece] for piece in self._pieces(tables)]
        fits = np.concatenate(list(in_threads(judge, pieces, self._n_jobs)), axis=1)
        fits = fits.round(7)  # so that the order of the rows breaks no tie
        best = fits[:, :, 0].argmax(axis=0)
        return _Terms(tables, np.array(widths, float)[best], *fits[best, np.arange(len(best))].T)

    def _add_best(self, terms: _Terms, simpler: Floats, n_possible: int, most: int) -> Integers:
        """Add those that beat both naive Bayes and their own best part, by more than chance."""
        merits = np.minimum(terms.gains, terms.likelihoods - simpler)
        chosen = np.argsort(-merits, kind="stable")[: min(most, _discoveries(merits, n_possible))]
        chosen = chosen[np.cumsum(self._cells(terms.tables[chosen])) <= _MOST_CELLS]
        if len(chosen):
            self._add(terms.take(chosen), 1 + _price(merits, n_possible))
        return chosen

    def _add(self, terms: _Terms, price: float) -> None:
        labels, evidence = self._sample.labels, self._weighting.add(len(terms.tables), price, 1)
        weights = labels.weights[self._rows]
        # Whole weights stand for copies, of which one is left out. Otherwise the whole row is.
        left_out = np.array(weights) if (labels.weights % 1).any() else np.ones(len(weights))
        levels = np.ascontiguousarray(self._sample.levels[:, self._rows])
        rows = (levels, labels.codes[self._rows], left_out)

        def fill(piece: slice) -> None:
            grid, counts = self._sample.count(terms.tables[piece])
            fill_left_out(self._margins, grid, counts, terms.widths[piece], *rows, evidence[piece])
            np.log(evidence[piece], out=evidence[piece])

        list(in_threads(fill, self._pieces(terms.tables), self._n_jobs))
        self._weighting.fit()

    def _cells(self, tables: Integers) -> Integers:
        return self._sample.sizes[tables].prod(axis=1) * len(self._margins.class_weight)

    def _pieces(self, tables: Integers) -> list[slice]:
        work = np.cumsum(10 * self._cells(tables) + len(self._sample.labels.codes)) // _PIECE
        ends = [*np.flatnonzero(np.diff(work)) + 1, len(tables)]
        return [slice(first, stop) for first, stop in zip([0, *ends], ends, strict=False)]


def _discoveries(gains: Floats, n_possible: int) -> int:
    """How many of the best gains are more than chance gives, by Benjamini and Hochberg's rule.

    By chance, a left-out gain passes g about once in exp(g / 2) tries.
    """
    by_chance = 2 * np.log(n_possible / np.arange(1, len(gains) + 1))
    return int(np.flatnonzero(-np.sort(-gains) > by_chance).max(initial=-1)) + 1


def _price(gains: Floats, n_possible: int) -> float:
    """What a term pays for each unit of weight: the gain that chance alone might have given it.

    It is nothing where every term tried is useful, and high where the few that seem so were picked
    from many. This is what keeps the model from believing noise.
    """
    return float(2 * np.log(n_possible / max(_discoveries(gains, n_possible), 0.5)))
