"""How well crosstabs of counts foretell the rows of a sample that were left out of them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tallybayes._types import Array, Float32s, Floats, Integers
from tallybayes.engine.threads import Result, in_threads
from tallybayes.families.estimation.cuts import class_ends, even_ends
from tallybayes.families.estimation.smoothing import Margins, fill_fits, fill_left_out
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.automatic.siblings import Siblings
from tallybayes.learners.sample import LevelSample
from tallybayes.tallies.grid import Grid, as_crosstabs

_PAIR_BINS = 16
_PIECE = 1_500_000  # of work, for a thread at a time: one for each row, and ten for each cell
_LEAST_CLASS_WEIGHT = 1e-6  # of a class whose rows are all in the fold that is left out


class ScoredCrosstabs(NamedTuple):
    """Crosstabs, each at its best width."""

    crosstabs: Array
    widths: Array
    gains: Array  # in log-likelihood, over the simpler estimate
    likelihoods: Array

    def take(self, chosen: Array) -> "ScoredCrosstabs":
        return ScoredCrosstabs(*(each[chosen] for each in self))


class _Split(NamedTuple):
    """Some rows, and how they are kept out of the counts that score them."""

    fold: LevelSample | None  # that is subtracted from the counts; or else each row is, in turn
    margins: Margins  # of the counts that remain
    class_left_out: Floats  # what a typical row of each class still takes from those
    places: slice | Integers  # of its rows among those whose evidence is wanted
    levels: Array  # of these rows
    classes: Integers
    left_out: Floats

    def counts(self, grid: Grid, total: Floats) -> tuple[Floats, Floats]:
        """Return the counts that score, and those that are scored."""
        if self.fold is None:
            return total, total
        held = grid.tallied(self.fold.levels, self.fold.labels)
        return np.maximum(total - held, 0), held


class CrosstabScorer:
    """Counts crosstabs over a sample's axes, and scores each row as if it had not been counted.

    `rows` are those whose evidence is wanted.
    """

    def __init__(self, sample: LevelSample, holdout: Holdout, rows: Integers) -> None:
        self.sample, self.holdout, self.rows = sample, holdout, rows
        self.is_numeric = sample.axes.is_binned
        self.class_weight = sample.labels.class_weight()
        grid, counts = sample.count(as_crosstabs(np.arange(len(sample.axes))))
        if holdout.is_grouped:
            folds = range(holdout.folds.max() + 1)
            self._splits = [self._without_fold(fold, grid, counts) for fold in folds]
        else:
            self._splits = [self._without_each_row(grid, counts)]

    def scored(self, crosstabs: Integers, widths: Sequence[float]) -> ScoredCrosstabs:
        def score(piece: slice) -> Floats:
            grid, total = self.sample.count(crosstabs[piece])
            has_bins = np.append(self.is_numeric, False)[grid.crosstabs].any(axis=1)
            fits = np.zeros((len(widths), len(grid.crosstabs), 2))
            fits[1:, ~has_bins] = -np.inf  # Categories are the same at any width.
            for split in self._splits:
                learnt, held = split.counts(grid, total)
                for at, width in enumerate(widths):
                    chosen = np.flatnonzero(has_bins | (at == 0))
                    found, same = np.empty((len(chosen), 2)), np.full(len(chosen), float(width))
                    part = grid.part(chosen)
                    fill_fits(split.margins, part, learnt, same, held, split.class_left_out, found)
                    fits[at, chosen] += found
            return fits

        fits = np.concatenate(list(self._in_pieces(score, crosstabs)), axis=1)
        fits = fits.round(7)  # so that the order of the rows breaks no tie
        best = fits[:, :, 0].argmax(axis=0)
        gains, likelihoods = fits[best, np.arange(len(best))].T
        return ScoredCrosstabs(crosstabs, np.array(widths, float)[best], gains, likelihoods)

    def fill_evidence(self, crosstabs: Integers, widths: Floats, evidence: Float32s) -> None:
        """Write each crosstab's evidence, as [crosstabs, other classes, rows] for a `Weighting`."""

        def fill(piece: slice) -> None:
            self._fill_evidence(crosstabs[piece], widths[piece], evidence[piece])

        list(self._in_pieces(fill, crosstabs))

    def summed_evidence(self, crosstabs: Integers, width: float) -> Float32s:
        """The evidence of all these crosstabs together, as [other classes, rows]."""
        shape = len(self.class_weight) - 1, len(self.rows)

        def total(piece: slice) -> Float32s:
            evidence = np.empty((len(crosstabs[piece]), *shape), np.float32)
            self._fill_evidence(crosstabs[piece], np.full(len(evidence), width), evidence)
            return evidence.sum(axis=0)

        return sum(self._in_pieces(total, crosstabs), np.zeros(shape, np.float32))

    def design_effects(self, crosstabs: Integers) -> Floats:
        """Return the factor by which a group's alike rows inflate each crosstab's chance gain."""
        if self.holdout.groups is None:
            return np.ones(len(crosstabs))
        siblings, likeness = self._siblings
        return siblings.design_effect(self.sample.labels.codes, likeness[crosstabs].prod(axis=1))

    def cells(self, crosstabs: Integers) -> Integers:
        return self.sample.sizes[crosstabs].prod(axis=1) * len(self.class_weight)

    def coarsen(self, axes: Integers) -> tuple[Self, Integers, Integers]:
        """A scorer that also has these axes in fewer bins; its axes for pairs; and for triples."""
        numeric = self.is_numeric[axes]
        fine = self.sample.select(axes[numeric].tolist())
        even = fine.coarsen(lambda counts: even_ends(counts.sum(axis=1), _PAIR_BINS))
        sample = self.sample.append_axes(even, fine.coarsen(class_ends))
        added = len(self.sample.axes) + np.cumsum(numeric) - 1
        for_pairs = np.where(numeric, added, axes)
        for_triples = np.where(numeric, added + numeric.sum(), axes)
        return type(self)(sample, self.holdout, self.rows), for_pairs, for_triples

    @cached_property
    def _siblings(self) -> tuple[Siblings, Floats]:
        """The siblings, and their likeness along each axis, which is 1 at NO_AXIS."""
        assert self.holdout.groups is not None
        siblings = Siblings.of(self.holdout.groups)
        likeness = map(siblings.likeness, self.sample.levels, self.is_numeric)
        return siblings, np.array([*likeness, 1.0])

    def _fill_evidence(self, crosstabs: Integers, widths: Floats, evidence: Float32s) -> None:
        grid, total = self.sample.count(crosstabs)
        for split in self._splits:
            learnt, _ = split.counts(grid, total)
            shape = *evidence.shape[:2], len(split.classes)
            own = evidence if split.fold is None else np.empty(shape, np.float32)
            rows = split.levels, split.classes, split.left_out
            fill_left_out(split.margins, grid, learnt, widths, *rows, own)
            if own is not evidence:
                evidence[:, :, split.places] = own

    def _without_each_row(self, grid: Grid, counts: Floats) -> _Split:
        labels, left_out, rows = self.sample.labels, self.holdout.left_out, self.rows
        typical = np.bincount(labels.codes, labels.weights * left_out) / self.class_weight
        levels = self.sample.levels
        if len(rows) < len(left_out):
            levels = levels.take(rows, axis=1)
        margins = Margins.of(grid, counts, self.is_numeric)
        everywhere = slice(None)
        return _Split(
            None, margins, typical, everywhere, levels, labels.codes[rows], left_out[rows]
        )

    def _without_fold(self, fold: int, grid: Grid, counts: Floats) -> _Split:
        held = self.sample.rows(np.flatnonzero(self.holdout.folds == fold))
        rest = np.maximum(counts - grid.tallied(held.levels, held.labels), 0)
        margins = Margins.of(grid, rest, self.is_numeric)
        np.maximum(margins.class_weight, _LEAST_CLASS_WEIGHT, out=margins.class_weight)
        places = np.flatnonzero(self.holdout.folds[self.rows] == fold)
        wanted = self.sample.rows(self.rows[places])
        rows = wanted.levels, wanted.labels.codes, np.zeros(len(places))
        return _Split(held, margins, np.zeros(len(self.class_weight)), places, *rows)

    def _in_pieces(self, job: Callable[[slice], Result], crosstabs: Integers) -> Iterator[Result]:
        work = np.cumsum(10 * self.cells(crosstabs) + len(self.sample.labels.codes)) // _PIECE
        ends = [*np.flatnonzero(np.diff(work)) + 1, len(crosstabs)]
        pieces = [slice(first, stop) for first, stop in zip([0, *ends], ends, strict=False)]
        return in_threads(job, pieces, self.holdout.n_jobs)
