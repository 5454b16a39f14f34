from typing import Any

from tallybayes.estimators.base import SmoothedEstimator
from tallybayes.learners import Learner
from tallybayes.models import Model


class NaiveBayes(SmoothedEstimator):
    """Naive Bayes with a family for each column: p(c | x) is proportional to p(c) Π p(x_j | c).

    A missing cell, or a category never seen, gives no evidence.

    families: one for all columns, or a mapping from column to family. By default numbers are
        "gaussian", prose is "text", a sparse matrix "multinomial", and the rest "categorical".
    alpha: added to each count. 0 is maximum likelihood, and 1 is Laplace's rule.
    prior: "empirical", "smoothed", "uniform", or a mapping from class to share.
    costs: a mapping `{(true, predicted): loss}`, 0-1 where it is silent.
    n_jobs: the most threads to use. Results do not depend on it.

    >>> rows = [{"size": 0, "colour": "red"}, {"size": 2, "colour": "red"},
    ...         {"size": 4, "colour": "green"}, {"size": 6, "colour": "green"}]
    >>> model = NaiveBayes().fit(rows, ["cherry", "cherry", "apple", "apple"])
    >>> model.predict_proba([{"size": None, "colour": "red"}]).round(2)
    array([[0.25, 0.75]])
    """

    def _learner(self) -> Learner:
        return Learner(*self._options())

    @classmethod
    def _arguments_of(cls, model: Model) -> dict[str, Any]:
        return {"families": model.plan.families(), **super()._arguments_of(model)}
