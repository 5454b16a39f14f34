"""Weights for terms of evidence, and a bias for each class, that give the least log-loss.

The loss is convex, and the terms are few, so Newton's method needs about ten passes over them.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.columns import Labels
from tallybayes.kernels.weighting import add_scores, add_slopes, fill_root, least_of_quadratic

_LEAST_RIDGE = 0.01
_SCALED_RIDGE = 0.1  # times the mean square of a term
_MOST_BIASES = 50  # More classes share one bias, in proportion to their log prior.
_MOST_STEPS = 40
_MOST_NEW_TERMS = 64  # in one step, which keeps the Hessian small where few terms matter
_NEGLIGIBLE = 0.03  # a probability, as a share of the mean probability of error
_CELLS_AT_A_TIME = 2048
_TOLERANCE, _ROUGH_TOLERANCE = 3e-4, 0.1  # a last step gains this share of the loss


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
        self._n_biases = len(self._basis)
        self._evidence = np.empty((self._n_biases + most_terms, *self._others.shape), np.float32)
        self._weights, self._penalties, self._ridges = np.zeros((3, 0))
        evidence = (bias[self._others] - bias[classes] for bias in self._basis)
        self.add(evidence, np.zeros(self._n_biases), _LEAST_RIDGE)

    @staticmethod
    def row_bytes(n_classes: int, most_terms: int) -> int:
        return 4 * n_classes * (most_terms + 12 + (n_classes if n_classes <= _MOST_BIASES else 1))

    @property
    def weights(self) -> Floats:
        """The weight of each term, in the order in which they were added."""
        return self._weights[self._n_biases :]

    @property
    def biases(self) -> Floats:
        return self._weights[: self._n_biases] @ self._basis

    def add(self, evidence: Iterable[Any], penalties: Floats, ridge: float = 1.0) -> None:
        """New terms, of weight 0."""
        for at, own in enumerate(evidence, len(self._weights)):
            self._evidence[at] = own
        self._weights = np.append(self._weights, np.zeros(len(penalties)))
        self._penalties = np.append(self._penalties, penalties)
        self._ridges = np.append(self._ridges, np.full(len(penalties), ridge))

    def add_scores(self, scores: Array) -> None:
        """New terms of any scale, as [terms, rows, classes], each with a ridge to suit its own."""
        for evidence in map(self.against_own_class, scores):
            size = np.average(np.mean(evidence**2, axis=0, dtype=float), weights=self._row_weights)
            # The negative penalty leaves the term some weight where the rows say nothing.
            self.add(
                [evidence],
                np.full(1, -_LEAST_RIDGE / len(scores) ** 2),
                _LEAST_RIDGE + _SCALED_RIDGE * size,
            )

    def against_own_class(self, scores: Array) -> Array:
        """Scores of [rows, classes], as evidence is held."""
        rows = np.arange(len(self._classes))
        return scores[rows, self._others] - scores[rows, self._classes]

    def errors(self, label: int) -> Floats:
        """For each row: whether it is of this class, less its probability, times its weight."""
        rivals = self._loss(self._weights)[1]
        given = (rivals * (self._others == label)).sum(axis=0)
        return self._row_weights * np.where(self._classes == label, rivals.sum(axis=0), -given)

    def fit(self, roughly: bool = False) -> None:
        """Improve on the present weights. Roughly is enough if more terms are to come."""
        is_bias = np.arange(len(self._weights)) < self._n_biases
        loss, rivals = self._loss(self._weights)
        for _ in range(_MOST_STEPS):
            slopes = self._penalties + self._ridges * self._weights
            add_slopes(self._evidence, rivals * self._row_weights, slopes)
            free = self._free_terms(slopes, is_bias)
            curvature = self._curvature(free, rivals) + np.diag(self._ridges[free])
            step = np.zeros(len(slopes))
            floors = np.where(is_bias, -np.inf, -self._weights)[free]
            step[free] = least_of_quadratic(curvature, slopes[free], floors)
            promised = -slopes @ step
            for share in 0.5 ** np.arange(20):
                tried = self._weights + share * step
                tried_loss, tried_rivals = self._loss(tried)
                if tried_loss <= loss - 0.1 * share * promised:
                    self._weights, loss, rivals = tried, tried_loss, tried_rivals
                    break
            if promised <= (_ROUGH_TOLERANCE if roughly else _TOLERANCE) * abs(loss):
                break

    def _loss(self, weights: Floats) -> tuple[float, Floats]:
        """The penalised log-loss, and p(class) as [other classes, rows]."""
        scores = self._offsets.copy()
        add_scores(self._evidence, weights, scores)
        best = scores.max(axis=0, initial=0)
        scores -= best
        odds = np.exp(np.maximum(scores, -40, out=scores), out=scores)
        totals = odds.sum(axis=0) + np.exp(-best)
        penalty = (self._penalties + self._ridges * weights / 2) @ weights
        odds /= totals
        return ((best + np.log(totals)) * self._row_weights).sum() + penalty, odds

    def _free_terms(self, slopes: Floats, is_bias: Array) -> Integers:
        """The terms that have a weight, and those along which the loss falls most steeply."""
        free = is_bias | (self._weights > 0)
        descents = np.where(free, 0, np.minimum(slopes, 0))
        if (descents < 0).sum() > _MOST_NEW_TERMS:
            least_steep = np.partition(descents, _MOST_NEW_TERMS)[_MOST_NEW_TERMS]
            descents[descents > least_steep * (1 - 1e-9)] = 0  # Ties stay together.
        return np.flatnonzero(free | (descents < 0))

    def _curvature(self, free: Integers, rivals: Floats) -> Floats:
        """The Hessian of the log-loss, from its square root, a few rows at a time.

        A class that a row all but rules out adds next to nothing, and most classes are such.
        Without them the steps are a little less exact, but lead to the same minimum.
        """
        n_rows = rivals.shape[1]
        doubts = rivals.sum(axis=0)
        matters = rivals > _NEGLIGIBLE * np.average(doubts, weights=self._row_weights)
        damping = 1 / (1 + np.sqrt(np.maximum(1 - doubts, 0)))
        curvature = np.zeros((len(free), len(free)))
        step = 1 + _CELLS_AT_A_TIME * n_rows // (1 + np.count_nonzero(matters))
        for first in range(0, n_rows, step):
            others, places = np.nonzero(matters[:, first : first + step])
            rows = first + places
            cells = others * n_rows + rows
            shares = rivals.take(cells)
            pulls, scales = shares * damping[rows], np.sqrt(shares * self._row_weights[rows])
            root = np.empty((len(free), len(cells)), np.float32)
            fill_root(self._evidence, free, cells, rows - first, pulls, scales, root)
            curvature += root @ root.T
        return curvature
