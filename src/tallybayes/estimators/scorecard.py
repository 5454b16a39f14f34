"""The classifier that is a printed page."""

from dataclasses import replace
from typing import Any

import numpy as np

from tallybayes._types import Integers
from tallybayes.columns.inputs import library_of
from tallybayes.engine import Source
from tallybayes.estimators.automatic import WeightedEstimator
from tallybayes.families import IGNORE
from tallybayes.learners import Learner
from tallybayes.learners.scorecard.learner import ScorecardLearner
from tallybayes.models import Model, Settings
from tallybayes.models.card import CardModel
from tallybayes.present import card


class Scorecard(WeightedEstimator):
    """A points scorecard of two classes: a few bins for each column, and whole points for each bin.

        p(event | row) = 1 / (1 + odds * 2 ** ((total - points) / pdo))

    The total is the base plus the points of the row's bins, so the printed card is the whole
    model. Missing cells have a bin of their own. What training never had scores 0.

    families: "categorical", "binned", "date" and "ignore" say how a column is read.
        `Binned(bins=[...])` fixes its cuts. Prose is left out.
    monotone: maps a column of numbers to "increasing" or "decreasing", for the chance of the event
        as the value rises, or to "free". Otherwise the data chooses between the first two.
    max_columns: the most columns on the card.
    event: the class that is to be rare at high totals. By default it is the rarer one.
    points, odds, pdo: at a total of `points` the odds against the event are `odds` to 1, and
        every `pdo` points double them.
    costs, n_jobs, random_state: as for `AutoBayes`.

    >>> debts, outcomes = [[0]] * 100 + [[9]] * 100, ["good"] * 140 + ["bad"] * 60
    >>> Scorecard().fit(debts, outcomes).predict_points([[0], [9]]).tolist()
    [640, 476]
    """

    _model: CardModel

    def __init__(
        self,
        families: Any = None,
        monotone: Any = None,
        max_columns: int = 15,
        event: Any = None,
        points: float = 600,
        odds: float = 50,
        pdo: float = 20,
        costs: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.families = families
        self.monotone = monotone
        self.max_columns = max_columns
        self.event = event
        self.points = points
        self.odds = odds
        self.pdo = pdo
        self.costs = costs
        self.n_jobs = n_jobs
        self.random_state = random_state

    def card(self) -> Any:
        """Return a frame of column, bin, rows, event_rate, woe and points. The base comes first.

        It is a pandas frame if the card was fitted on one, and else a Polars frame.
        """
        return card.as_frame(self._model)

    def predict_points(self, X: Any) -> Integers:
        """Return each row's total: the base, plus the points of its bins."""
        return self._scored(CardModel.totals, X, np.array(0))

    def __str__(self) -> str:
        return card.as_text(self._model) if self._has_card() else repr(self)

    def _repr_html_(self) -> str:
        return card.as_html(self._model) if self._has_card() else super()._repr_html_()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": self._repr_html_()}

    def _has_card(self) -> bool:
        return self.__sklearn_is_fitted__() and sum(self._model.statistics.class_weight > 0) == 2

    def _learner(self) -> Learner:
        options = self.families, Settings.of(costs=self.costs), self.n_jobs, self._seed()
        scale = self.points, self.odds, self.pdo
        return ScorecardLearner(*options, self.monotone, self.max_columns, self.event, *scale)

    def _trained(self, source: Source, X: Any, y: Any, sample_weight: Any) -> Model:
        model = super()._trained(source, X, y, sample_weight)
        assert isinstance(model, CardModel)
        return replace(model, library=library_of(X))

    @classmethod
    def _arguments_of(cls, model: Model) -> dict[str, Any]:
        assert isinstance(model, CardModel)
        arguments = super()._arguments_of(model)
        families = (arguments["families"] or {}).items()
        tried = set(model.family.passed_over)
        given = {name: own for name, own in families if own != IGNORE or name not in tried}
        arguments["families"] = given or None
        asked = {"monotone": dict(model.monotone) or None, "max_columns": model.max_columns}
        return {**arguments, **asked, "event": model.plan.bias[-1][0], **model.scale.contents()}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
