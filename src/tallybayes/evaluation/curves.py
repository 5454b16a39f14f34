"""How well a score ranks positive rows above the others, at each threshold, in bounded memory."""

from typing import NamedTuple

import numpy as np

from tallybayes._types import Array, Floats, Integers

_ROUNDING = 1e-12  # of a running sum


class ThresholdCurve(NamedTuple):
    """The weight of the rows that score each threshold or more, from the highest one down."""

    thresholds: Floats
    positives: Floats
    negatives: Floats

    @property
    def flagged(self) -> Floats:
        return self.positives + self.negatives

    @property
    def share_flagged(self) -> Floats:
        flagged = self.flagged
        return flagged / flagged[-1]

    @property
    def precision(self) -> Floats:
        return self.positives / self.flagged

    @property
    def recall(self) -> Floats:
        return self.positives / self.positives[-1]

    def has_both_kinds(self) -> bool:
        return len(self.thresholds) > 0 and self.positives[-1] > 0 and self.negatives[-1] > 0

    def roc(self) -> tuple[Floats, Floats]:
        """The false and the true positive rate, from (0, 0) to (1, 1)."""
        return np.append(0, self.negatives / self.negatives[-1]), np.append(0, self.recall)

    def auc(self) -> float:
        false_rate, true_rate = self.roc()
        return float(np.trapezoid(true_rate, false_rate))

    def ks(self) -> float:
        """Return the widest gap between the two kinds' cumulative distributions of the score."""
        false_rate, true_rate = self.roc()
        return float(np.abs(true_rate - false_rate).max())

    def average_precision(self) -> float:
        """Σ (R_n - R_n-1) P_n over the thresholds, with no interpolation."""
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    def positions_at(self, shares: Floats) -> Integers:
        """The positions of the highest thresholds that flag these shares of the rows, each once."""
        return np.unique(np.searchsorted(self.share_flagged, shares - _ROUNDING))


class ScoreCounts:
    """The weight of positive and of negative rows at each score, which is a probability.

    It is exact up to `limit` distinct scores. Past that, neighbouring scores share a cell.
    """

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._dropped_bits = 0
        self._lowest = self._positives = self._negatives = np.empty(0)  # of each cell, rising

    def add(self, scores: Floats, is_positive: Array, weights: Floats) -> None:
        positives = weights * is_positive
        negatives = np.append(self._negatives, weights - positives)
        positives = np.append(self._positives, positives)
        scores = np.append(self._lowest, scores)
        order = np.argsort(scores)
        scores = scores[order]
        starts = self._starts_of_cells(scores)
        self._lowest = scores[starts]
        self._positives = np.add.reduceat(positives[order], starts)
        self._negatives = np.add.reduceat(negatives[order], starts)

    def curve(self) -> ThresholdCurve:
        falling = np.flatnonzero(self._positives + self._negatives)[::-1]
        positives, negatives = self._positives[falling], self._negatives[falling]
        return ThresholdCurve(self._lowest[falling], np.cumsum(positives), np.cumsum(negatives))

    def _starts_of_cells(self, scores: Floats) -> Integers:
        """Find where cells start, once they are joined by dropping the low bits of their odds.

        Odds tell probabilities near 1 apart as finely as those near 0.
        """
        starts = np.flatnonzero(np.diff(scores, prepend=-1))
        if not self._dropped_bits and len(starts) <= self._limit:
            return starts
        with np.errstate(divide="ignore"):
            keys = (scores / np.maximum(1 - scores, 0)).view(np.int64) >> self._dropped_bits
        while np.count_nonzero(is_first := np.diff(keys, prepend=-1)) > self._limit:
            keys >>= 2
            self._dropped_bits += 2
        return np.flatnonzero(is_first)
