"""The held-out rows that were most confidently wrong, whose labels deserve a second look."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tallybayes._types import Integers, Value
from tallybayes.columns import Table
from tallybayes.evaluation.scored import Scored
from tallybayes.evaluation.top_rows import KeptRows, TopRows
from tallybayes.models import Model
from tallybayes.models.reasons import runners_up, strongest_reasons
from tallybayes.schema.index import Index

MOST_MISTAKES = 1000
_REASONS = 3
_MOST_MODELS = 20


class Mistake(NamedTuple):
    row: int  # its position in the data, from 0
    label: Value
    prediction: Value
    probability: float
    reasons: str  # for the prediction, against the label


def offer_mistakes(kept: TopRows, scored: Scored, truth: Integers) -> None:
    """Offer the wrong rows, with a priority that rises with the confidence.

    `truth` goes by the model's classes, and lies past them or below 0 for any other.
    """
    n_known = scored.probabilities.shape[1]
    of_decided = scored.probabilities.take(np.arange(len(truth)) * n_known + scored.decided)
    is_wrong = (truth != scored.decided) & (scored.labels.weights > 0)
    wrong = np.flatnonzero(is_wrong & (of_decided >= min(kept.least, 1)))
    confidence = of_decided[wrong]
    # A probability rounds to 1 long before that of the true class rounds to 0.
    sure = np.flatnonzero(confidence >= 1)
    labels = truth[wrong[sure]]
    is_known = (labels >= 0) & (labels < n_known)
    of_truth = scored.probabilities[wrong[sure], labels % n_known] * is_known
    confidence[sure] -= np.log(np.maximum(of_truth, 1e-300))
    kept.offer(scored, wrong, confidence)


class Mistakes:
    """The worst mistakes, whose reasons are found on request or when too many models wait."""

    def __init__(self, classes: tuple[Value, ...]) -> None:
        self._classes = classes
        self._waiting = TopRows(MOST_MISTAKES)
        self._explained: list[tuple[float, Mistake]] = []

    def add(self, scored: Scored, truth: Integers) -> None:
        offer_mistakes(self._waiting, scored, truth)
        if len(self._waiting.models) > _MOST_MODELS:
            self._explain()

    def worst(self) -> list[Mistake]:
        """List the mistakes, from the most confident down."""
        self._explain()
        return [mistake for _, mistake in self._explained]

    def __getstate__(self) -> dict[str, Any]:
        self._explain()  # A pickle needs neither the rows nor the models.
        return self.__dict__

    def _explain(self) -> None:
        found = self._explained
        for model, rows in self._waiting.by_fold():
            found += zip(rows.priority.tolist(), self._of_fold(model, rows), strict=True)
        self._waiting.clear()
        found.sort(key=lambda each: (-each[0], each[1].row))
        by_row: dict[int, tuple[float, Mistake]] = {}
        for confidence, mistake in found:  # Some splitters hold a row out several times.
            by_row.setdefault(mistake.row, (confidence, mistake))
        self._explained = list(by_row.values())[:MOST_MISTAKES]

    def _of_fold(self, model: Model, rows: KeptRows) -> Iterator[Mistake]:
        given = rows.batch.target.values()
        known = Index(self._classes).find(given).tolist()
        labels = [
            own if at < 0 else self._classes[at] for own, at in zip(given, known, strict=True)
        ]
        predictions = [self._classes[at] for at in rows.decided.tolist()]
        reasons = _reasons(model, rows.batch.table, predictions, labels)
        positions, probabilities = rows.positions.tolist(), rows.probability.tolist()
        return map(Mistake, positions, labels, predictions, probabilities, reasons)


def _reasons(
    model: Model, table: Table, predictions: list[Value], labels: list[Value]
) -> list[str]:
    """Word each mistake's reasons. The runner-up stands in for a label never learnt."""
    classes = Index(model.classes)
    first, second = classes.find(predictions), classes.find(labels)
    if (second < 0).any():
        others = runners_up(model, first, model.log_probabilities(table))
        second = np.where(second < 0, others, second)
    by_rank = strongest_reasons(model, table, first, second, _REASONS)
    return ["; ".join(filter(None, reasons)) for reasons in by_rank.T]
