"""The metrics of an evaluation."""

from functools import cached_property
from math import nan, sqrt

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Floats, Integers, Value
from tallybayes.columns import Index, ordered
from tallybayes.columns.values import as_array
from tallybayes.evaluation.ranking import Curve
from tallybayes.evaluation.scoreboard import Scoreboard
from tallybayes.scorecard.term import by_class

_Z = 1.959963984540054  # 95% of a normal distribution lies within this many deviations.


class Evaluation:
    """How a model did on rows that it had not seen, pooled over the folds. Print it for a table.

    accuracy, error
        The shares of the rows that were decided rightly and wrongly.
    accuracy_interval
        Wilson's 95% interval.
    training_error
        The error on the very rows that were learnt; None for a model trained elsewhere.
    baseline
        The accuracy of always deciding the commonest class.
    log_loss
        The mean of -ln p(true class), with p at least 2.2e-16.
    brier
        The mean of Σ (p(c) - [c is true])², halved for two classes.
    auc
        The area under the ROC curve; with more than two classes, the mean of each against the rest.
    mean_cost
        The mean loss of a decision. Without costs it is the error.
    baseline_cost
        The mean loss of always deciding the one class that costs least.
    precision, recall
        By class. The precision of a class that was never decided is NaN.
    confusion
        [true, decided], in the order of `classes`.
    proba, predictions, folds
        For each row: its held-out probabilities, its decision and its fold. A row that was never
        held out has NaN, None and -1.
    """

    proba: Floats
    predictions: Array
    folds: Integers

    def __init__(self, board: Scoreboard, method: str, repeats: float = 1) -> None:
        """`repeats` is how often a row was held out, on average. That narrows no interval."""
        total = float(board.confusion.sum())
        if not total:
            raise TallybayesError("No held-out row has any weight. Hold out more rows.")
        labels = ordered(board.classes)
        wrong, learnt = board.training.tolist()
        if learnt:
            board.model.settings.check_labels(labels)
        order = Index(board.classes).find(labels)
        confusion = board.confusion[np.ix_(order, order)]
        right, true, decided = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
        log_loss, squared_error, squared_weight = (board.sums / total).tolist()
        self._board = board
        self.model, self.method, self.rows = board.model.kind, method, board.rows
        self.classes = as_array(labels)
        self.confusion = confusion if (confusion % 1).any() else confusion.astype(np.int64)
        self.accuracy = min(1.0, float(right.sum()) / total)
        self.accuracy_interval = _wilson(self.accuracy, total / squared_weight / repeats)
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

    @cached_property
    def auc(self) -> float:
        """Sorting the scores costs more than all the rest, so it waits until it is wanted."""
        areas = [curve.area() for curve in self._curves.values()]
        return sum(areas) / len(areas) if areas else nan

    @cached_property
    def _curves(self) -> dict[Value, Curve]:
        curves = self._board.ranking.curves()
        if len(self._board.model.classes) == 2 and 1 in curves:  # The other is its mirror image.
            curves = {1: curves[1]}
        return {self._board.classes[at]: curve for at, curve in curves.items()}

    def __repr__(self) -> str:
        from tallybayes.evaluation.summary import as_text

        return as_text([self])


def _wilson(share: float, rows: float) -> tuple[float, float]:
    """Unequal weights make `rows` fewer than were counted: (Σ w)² / Σ w²."""
    centre = share + _Z**2 / (2 * rows)
    reach = _Z * sqrt(share * (1 - share) / rows + _Z**2 / (4 * rows**2))
    low, high = (float((centre + side * reach) / (1 + _Z**2 / rows)) for side in (-1, 1))
    return max(0.0, min(low, share)), min(1.0, max(high, share))
