"""Running sums over held-out rows, from which every metric follows."""

from typing import NamedTuple

import numpy as np

from tallybayes._kernel import kernel
from tallybayes._types import Floats, Integers
from tallybayes.columns import Batch, Index, Labels
from tallybayes.columns.batch import check_classes
from tallybayes.evaluation.ranking import EXACT_SCORES, Ranking
from tallybayes.models import Model

CALIBRATION_BINS = 10
_LEAST_PROBABILITY = np.finfo(np.float64).eps  # So that one impossible row costs 36, not infinity.


class Scored(NamedTuple):
    """The held-out `rows` of a block, and what the models of their `folds` made of them."""

    models: dict[int, Model]
    block: Batch
    start: int  # how many rows came before the block
    rows: Integers
    folds: Integers
    labels: Labels
    probabilities: Floats
    decided: Integers
    training: Floats  # the weight of the block's training rows: those decided wrongly, and all


class Scoreboard:
    """`classes` are the model's, followed by any that only the held-out rows have."""

    def __init__(self, model: Model, exact_scores: float = EXACT_SCORES) -> None:
        self.model = model
        self.classes = model.classes
        self.confusion = np.zeros((len(self.classes),) * 2)  # [true, decided]
        self.ranking = Ranking(len(self.classes), exact_scores)
        self.calibration = np.zeros((3, CALIBRATION_BINS))  # weight, forecasts, outcomes
        self.sums = np.zeros(3)  # log-loss, squared error, squared weight
        self.training = np.zeros(2)
        self.rows = 0

    def add(self, scored: Scored) -> None:
        truth, weights = self._truth(scored.labels), scored.labels.weights
        arrays = scored.probabilities, scored.decided, truth, weights
        self.sums += _add_rows(*arrays, self.confusion, self.calibration)
        self.ranking.add(scored.probabilities, truth, weights)
        self.training += scored.training
        self.rows += len(truth)

    def _truth(self, labels: Labels) -> Integers:
        if labels.classes == self.classes:
            return labels.codes
        self.classes, positions = Index(self.classes).extended(labels.classes)
        if new := len(self.classes) - len(self.confusion):
            check_classes(self.classes)
            self.confusion = np.pad(self.confusion, (0, new))
        return positions[labels.codes]


@kernel
def _add_rows(
    probabilities: Floats,
    decided: Integers,
    truth: Integers,
    weights: Floats,
    confusion: Floats,
    calibration: Floats,
) -> tuple[float, float, float]:
    n_known = probabilities.shape[1]
    log_loss = squared_error = squared_weight = 0.0
    for row in range(len(truth)):
        weight, true = weights[row], truth[row]
        of_truth = probabilities[row, true] if true < n_known else 0.0
        squares = 1 - 2 * of_truth
        for label in range(n_known):
            squares += probabilities[row, label] ** 2
        log_loss -= weight * np.log(max(of_truth, _LEAST_PROBABILITY))
        squared_error += weight * squares
        squared_weight += weight * weight
        confusion[true, decided[row]] += weight
        # Of two classes the second is forecast, and of more the one that was decided.
        forecast = 1 if n_known == 2 else decided[row]
        share = probabilities[row, forecast]
        at = max(0, min(int(share * CALIBRATION_BINS), CALIBRATION_BINS - 1))
        calibration[0, at] += weight
        calibration[1, at] += weight * share
        calibration[2, at] += weight * (true == forecast)
    return log_loss, squared_error, squared_weight
