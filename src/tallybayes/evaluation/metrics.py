"""The metrics of an evaluation."""

from functools import cached_property
from math import nan, sqrt
from numbers import Integral
from typing import NamedTuple

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats, Value
from tallybayes._warn import warn
from tallybayes.columns import ordered
from tallybayes.columns.values import as_array
from tallybayes.evaluation.curves import ThresholdCurve
from tallybayes.evaluation.periods import Period, mean
from tallybayes.evaluation.scoreboard import Scoreboard
from tallybayes.schema.index import Index
from tallybayes.terms.term import by_class

REVIEWED_SHARES = np.append([0.001, 0.002, 0.005], np.arange(1, 101) / 100)
SURE = 0.9

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations.
_CLEAR_GAP = 0.03  # between the error that probabilities promise and the least that was shown


class Review(NamedTuple):
    """What comes of flagging the rows whose probability of a class is `threshold` or more."""

    share: float
    threshold: float
    precision: float
    recall: float
    lift: float


class Overconfidence(NamedTuple):
    """The record of the decisions that had a probability of `SURE` or more."""

    share: float
    mean_probability: float
    accuracy: float


class Metrics:
    """The numbers that follow from a scoreboard. `Evaluation` says what each one means."""

    def __init__(self, board: Scoreboard, method: str, repeats: float = 1) -> None:
        """Compute the metrics. A row held out `repeats` times on average narrows no interval."""
        total = float(board.confusion.sum())
        if not total:
            raise TallybayesError("No held-out row has any weight. Hold out more rows.")
        labels = ordered(board.classes)
        wrong, learnt = board.training.tolist()
        if learnt:
            board.model.settings.check_labels(labels)
        if unknown := board.classes[len(board.model.classes) :]:
            more = f" and {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
            warn(
                f"the model never learnt the class {unknown[0]!r}{more}, so it is wrong on all "
                "such rows. Check their spelling, or train on some."
            )
        order = Index(board.classes).find(labels)
        confusion = board.confusion[np.ix_(order, order)]
        right, true, decided = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
        log_loss, squared_error, squared_weight = (board.sums / total).tolist()
        self._board, self._name = board, board.model.kind  # The name heads its column in a table.
        self.model, self.method, self.rows = board.model.kind, method, board.rows
        self.classes = as_array(labels)
        self.confusion = confusion if (confusion % 1).any() else confusion.astype(np.int64)
        self.accuracy = min(1.0, float(right.sum()) / total)
        self._independent_rows = total / squared_weight / repeats
        self.accuracy_interval = _wilson(self.accuracy, self._independent_rows)
        self.error, self.training_error = 1 - self.accuracy, wrong / learnt if learnt else None
        self.baseline = float(true.max()) / total
        self.log_loss = log_loss
        self.brier = max(0.0, squared_error) / (1 + (len(labels) == 2))
        loss = board.model.settings.loss(labels)
        self.mean_cost = loss.total(confusion) / total
        self.baseline_cost = float(loss.expected(true).min()) / total
        with np.errstate(invalid="ignore"):
            self.precision = by_class(labels, right / decided)
            self.recall = by_class(labels, right / true)

    # Sorting the scores costs more than all the rest, so what needs it waits until it is wanted.

    @cached_property
    def auc(self) -> float:
        return mean(curve.auc() for curve in self._telling_curves.values())

    @property
    def gini(self) -> float:
        return 2 * self.auc - 1 if len(self.classes) == 2 else nan

    @cached_property
    def ks(self) -> float:
        curves = self._telling_curves.values() if len(self.classes) == 2 else ()
        return mean(curve.ks() for curve in curves)

    @cached_property
    def average_precision(self) -> float:
        return mean(curve.average_precision() for curve in self._telling_curves.values())

    @cached_property
    def periods(self) -> list[Period]:
        if self._board.periods is None:
            return []
        positive = self._board.classes.index(self._rarest) if len(self.classes) == 2 else None
        return self._board.periods.periods(positive)

    def top_accuracy(self, k: int) -> float:
        """The share of the rows whose true class is among the `k` likeliest.

        >>> import tallybayes as tb
        >>> model = tb.NaiveBayes().fit([[0], [1], [4], [5], [8], [9]], [*"aabbcc"])
        >>> result = tb.cross_validate(model, [[0], [4], [8], [9]], [*"abba"], "prefit")
        >>> [result.top_accuracy(k) for k in (1, 2, 3)]
        [0.5, 0.75, 1.0]
        """
        if not isinstance(k, Integral) or k < 1:
            raise TallybayesError(f"k is {k!r}. Give a whole number of 1 or more.")
        return min(1.0, float(self._board.ranking.places()[:k].sum() / self.confusion.sum()))

    @cached_property
    def _curves(self) -> dict[Value, ThresholdCurve]:
        return {self._board.classes[at]: each for at, each in self._board.ranking.curves().items()}

    @property
    def _telling_curves(self) -> dict[Value, ThresholdCurve]:
        """The curves worth showing. Of two classes, the commoner one's says nothing new."""
        if len(self.classes) != 2:
            return self._curves
        return {label: curve for label, curve in self._curves.items() if label == self._rarest}

    @cached_property
    def _rarest(self) -> Value:
        """The rarest held-out class, with a curve if any has one; of equals, the last."""
        weights = dict(zip(self.recall, self.confusion.sum(axis=1).tolist(), strict=True))
        candidates = [label for label in weights if label in self._curves] or list(weights)
        return min(reversed(candidates), key=weights.__getitem__)

    @cached_property
    def _confidence(self) -> ThresholdCurve:
        return self._board.ranking.confidence_curve()

    def _reviews(self, label: Value, shares: Floats) -> list[Review]:
        curve = self._curves[label]
        precision = curve.precision
        lift = precision / precision[-1]
        table = np.array([curve.share_flagged, curve.thresholds, precision, curve.recall, lift])
        return [Review(*row) for row in table[:, curve.positions_at(shares)].T.tolist()]

    @cached_property
    def _overconfidence(self) -> Overconfidence | None:
        """Report sure decisions that were wrong over twice as often as promised, beyond chance."""
        curve = self._confidence
        count = int(np.count_nonzero(curve.thresholds >= SURE))
        if not count:
            return None
        weights = np.diff(curve.flagged[:count], prepend=0)
        promised = float(np.average(curve.thresholds[:count], weights=weights))
        share, accuracy = float(curve.share_flagged[count - 1]), float(curve.precision[count - 1])
        least_error = 1 - _wilson(accuracy, share * self._independent_rows)[1]
        is_clear = least_error > max(2 * (1 - promised), 1 - promised + _CLEAR_GAP)
        return Overconfidence(share, promised, accuracy) if is_clear else None


def _wilson(share: float, rows: float) -> tuple[float, float]:
    """Return Wilson's interval. Unequal weights make `rows` fewer: (Σ w)² / Σ w²."""
    centre = share + _Z**2 / (2 * rows)
    reach = _Z * sqrt(share * (1 - share) / rows + _Z**2 / (4 * rows**2))
    low, high = (float((centre + side * reach) / (1 + _Z**2 / rows)) for side in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))
