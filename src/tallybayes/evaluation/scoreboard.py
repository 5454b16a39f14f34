"""Running sums over held-out rows, from which every metric follows."""

from typing import NamedTuple

import numpy as np

from tallybayes._types import Floats, Integers
from tallybayes.columns import Batch, Index, Labels
from tallybayes.columns.batch import check_classes
from tallybayes.evaluation.ranking import EXACT_SCORES, Ranking
from tallybayes.kernels.metrics import add_rows
from tallybayes.models import Model

CALIBRATION_BINS = 10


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
        self.sums += add_rows(*arrays, self.confusion, self.calibration)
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
