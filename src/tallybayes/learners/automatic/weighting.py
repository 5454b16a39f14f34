"""Weights for terms of evidence, and a bias for each class, that give the least log-loss.

The loss is convex, and the terms are few, so Newton's method needs about ten passes over them.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from tallybayes._types import Array, Float32s, Floats, Integers
from tallybayes.columns import Labels
from tallybayes.kernels.weighting import add_scores, add_slopes, fill_root, least_of_quadratic

_LEAST_RIDGE = 0.01
_SCALED_RIDGE = 0.1  # times the mean square of a term
_MOST_BIASES = 50  # More classes share one bias, in proportion to their log prior.
_MOST_STEPS = 40
_PROHIBITIVE = 1e100  # a penalty; infinity times a weight of 0 would be no number
_MOST_NEW_TERMS = 64  # in one step, which keeps the Hessian small where few terms matter
_NEGLIGIBLE = 0.03  # a probability, as a share of the mean probability of error
_CELLS_AT_A_TIME = 2048
_LEAST_DRAWN, _DRAWN = 2_000, 20  # rows for a Hessian: the first, and the second for each term
_TOLERANCE, _ROUGH_TOLERANCE = 3e-4, 0.1  # a last step gains this share of the loss


class AddedTerms(NamedTuple):
    """Some terms that were added to a weighting together."""

    weighting: "Weighting"
    span: slice

    @property
    def weights(self) -> Floats:
        """The terms' weights, as they are now fitted."""
        return self.weighting.weights[self.span].copy()

    @property
    def evidence(self) -> Float32s:
        """The room in which the terms' evidence is held, and can be written."""
        return self.weighting.evidence[self.span]


class Weighting:
    """Minimises the summed log-loss + Σ (ridge w² / 2 + penalty w), over weights w >= 0.

    Evidence is held as [terms, other classes, rows]: for each class but the row's own, less that
    for the row's own.
    """

    def __init__(self, class_weight: Floats, labels: Labels, most_terms: int) -> None:
        n_classes, classes = len(class_weight), labels.codes
        others = np.arange(n_classes - 1)[:, None]
        self._classes, self._others = classes, others + (others >= classes)
        self._row_weights = labels.weights
        log_shares = np.log(class_weight) - np.log(class_weight).mean()
        self._offsets = log_shares[self._others] - log_shares[classes]
        self._basis = np.eye(n_classes) if n_classes <= _MOST_BIASES else log_shares[None]
        self.evidence = np.empty((len(self._basis) + most_terms, *self._others.shape), np.float32)
        self.weights, self._penalties, self._ridges = np.zeros((3, 0))
        self._log_loss, self._rivals = self._evaluate(self.weights)  # at the present weights
        evidence = (bias[self._others] - bias[classes] for bias in self._basis)
        self._biases = self.add(evidence, np.zeros(len(self._basis)), _LEAST_RIDGE).span

    @staticmethod
    def row_bytes(n_classes: int, most_terms: int) -> int:
        return 4 * n_classes * (most_terms + 12 + (n_classes if n_classes <= _MOST_BIASES else 1))

    @property
    def biases(self) -> Floats:
        return self.weights[self._biases] @ self._basis

    def add(self, evidence: Iterable[Any], penalties: Floats, ridges: Any = 1.0) -> AddedTerms:
        """Add terms of weight 0."""
        added = self.add_unfilled(penalties, ridges)
        for room, own in zip(added.evidence, evidence, strict=True):
            room[...] = own
        return added

    def add_unfilled(self, penalties: Floats, ridges: Any = 1.0) -> AddedTerms:
        """Add terms of weight 0, whose evidence the caller then writes."""
        first = len(self.weights)
        self.weights = np.append(self.weights, np.zeros(len(penalties)))
        self._penalties = np.append(self._penalties, penalties)
        self._ridges = np.append(self._ridges, np.full(len(penalties), ridges))
        return AddedTerms(self, slice(first, len(self.weights)))

    def add_scores(self, scores: Array) -> AddedTerms:
        """Add terms of any scale, as [terms, rows, classes], each with a ridge to suit its own."""
        squares = [np.mean(self.against_own_class(own) ** 2, axis=0, dtype=float) for own in scores]
        sizes = np.average(squares, axis=1, weights=self._row_weights)
        # The negative penalty leaves a term some weight where the rows say nothing.
        penalties = np.full(len(scores), -_LEAST_RIDGE / len(scores) ** 2)
        evidence = map(self.against_own_class, scores)
        return self.add(evidence, penalties, _LEAST_RIDGE + _SCALED_RIDGE * sizes)

    def rule_out(self, terms: Integers) -> None:
        """Hold the terms at these positions at a weight of 0 from now on."""
        self.weights[terms], self._penalties[terms] = 0, _PROHIBITIVE
        self._log_loss, self._rivals = self._evaluate(self.weights)

    def against_own_class(self, scores: Array) -> Array:
        """Scores of [rows, classes], as evidence is held."""
        rows = np.arange(len(self._classes))
        return scores[rows, self._others] - scores[rows, self._classes]

    def probabilities(self) -> Floats:
        """Return the probabilities at the present weights, as [rows, classes]."""
        rows = np.arange(len(self._classes))
        probabilities = np.empty((len(rows), len(self._others) + 1))
        probabilities[rows, self._others] = self._rivals
        probabilities[rows, self._classes] = np.maximum(1 - self._rivals.sum(axis=0), 1e-15)
        return probabilities

    def errors(self, label: int) -> Floats:
        """Return whether each row is of this class, less its probability, times its weight."""
        given = (self._rivals * (self._others == label)).sum(axis=0)
        return self._row_weights * np.where(self._classes == label, self._rivals.sum(0), -given)

    def fit(self, roughly: bool = False) -> None:
        """Improve on the present weights. Roughly is enough if more terms are to come."""
        is_bias = np.arange(len(self.weights)) < self._biases.stop
        loss = self._log_loss + self._penalty(self.weights)
        for _ in range(_MOST_STEPS):
            slopes = self._penalties + self._ridges * self.weights
            add_slopes(self.evidence, self._rivals * self._row_weights, slopes)
            free = self._free_terms(slopes, is_bias)
            curvature = self._curvature(free) + np.diag(self._ridges[free])
            step = np.zeros(len(slopes))
            floors = np.where(is_bias, -np.inf, -self.weights)[free]
            step[free] = least_of_quadratic(curvature, slopes[free], floors)
            promised = -slopes @ step
            for share in 0.5 ** np.arange(20):
                tried = self.weights + share * step
                log_loss, rivals = self._evaluate(tried)
                tried_loss = log_loss + self._penalty(tried)
                if tried_loss <= loss - 0.1 * share * promised:
                    self.weights, self._log_loss, self._rivals = tried, log_loss, rivals
                    loss = tried_loss
                    break
            if promised <= (_ROUGH_TOLERANCE if roughly else _TOLERANCE) * abs(loss):
                break

    def _penalty(self, weights: Floats) -> float:
        return float((self._penalties + self._ridges * weights / 2) @ weights)

    def _evaluate(self, weights: Floats) -> tuple[float, Floats]:
        """The summed log-loss, and p(class) as [other classes, rows]."""
        scores = self._offsets.copy()
        add_scores(self.evidence, weights, scores)
        best = scores.max(axis=0, initial=0)
        scores -= best
        odds = np.exp(np.maximum(scores, -40, out=scores), out=scores)
        totals = odds.sum(axis=0) + np.exp(-best)
        odds /= totals
        return ((best + np.log(totals)) * self._row_weights).sum(), odds

    def _free_terms(self, slopes: Floats, is_bias: Array) -> Integers:
        """The terms that have a weight, and those along which the loss falls most steeply."""
        free = is_bias | (self.weights > 0)
        descents = np.where(free, 0, np.minimum(slopes, 0))
        if (descents < 0).sum() > _MOST_NEW_TERMS:
            least_steep = np.partition(descents, _MOST_NEW_TERMS)[_MOST_NEW_TERMS]
            descents[descents > least_steep * (1 - 1e-9)] = 0  # Ties stay together.
        return np.flatnonzero(free | (descents < 0))

    def _curvature(self, free: Integers) -> Floats:
        """The Hessian of the log-loss, from its square root, a few rows at a time.

        A class that a row all but rules out adds next to nothing, and most classes are such.
        Without them, and on a sample of the rows, the steps are a little less exact, but lead to
        the same minimum.
        """
        doubts = self._rivals.sum(axis=0)
        least = _NEGLIGIBLE * np.average(doubts, weights=self._row_weights)
        drawn, row_weights = _drawn(doubts, self._row_weights, _LEAST_DRAWN + _DRAWN * len(free))
        rivals = self._rivals.take(drawn, axis=1)
        matters = rivals > least
        damping = 1 / (1 + np.sqrt(np.maximum(1 - doubts[drawn], 0)))
        curvature = np.zeros((len(free), len(free)))
        step = 1 + _CELLS_AT_A_TIME * len(drawn) // (1 + np.count_nonzero(matters))
        for first in range(0, len(drawn), step):
            others, places = np.nonzero(matters[:, first : first + step])
            rows = first + places
            shares = rivals[others, rows]
            pulls, scales = shares * damping[rows], np.sqrt(shares * row_weights[rows])
            cells = others * len(doubts) + drawn[rows]
            root = np.empty((len(free), len(cells)), np.float32)
            fill_root(self.evidence, free, cells, rows - first, pulls, scales, root)
            curvature += root @ root.T
        return curvature


def _drawn(doubts: Floats, weights: Floats, size: int) -> tuple[Integers, Floats]:
    """About so many rows, with weights that stand for all. Rows that curve more are likelier."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    importance = weights * np.sqrt(np.maximum(doubts * (1 - doubts / 2), 1e-12))
    chances = np.minimum(importance * (size / importance.sum()), 1)
    passed = np.cumsum(chances).astype(np.int32)
    rows = np.flatnonzero(np.diff(passed, prepend=np.int32(0)))
    return rows, weights[rows] / chances[rows]
