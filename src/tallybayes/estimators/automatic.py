"""The classifier that has no settings to tune."""

from dataclasses import replace
from numbers import Integral
from typing import Any, Self

from sklearn.utils import check_random_state

from tallybayes._errors import TallybayesError
from tallybayes._warn import warns_once
from tallybayes.estimators.base import Estimator
from tallybayes.learners import Learner
from tallybayes.learners.automatic.learner import AutoLearner
from tallybayes.learners.column_roles import families_of
from tallybayes.models import Model, Settings
from tallybayes.models.trees import DEFAULT_TREES


class WeightedEstimator(Estimator):
    """What the models share that take raw data, and fit weights on rows that are left out."""

    random_state: Any

    @warns_once
    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from these rows alone.

        Give `groups` if several rows are of one customer, patient or the like, and the model is
        for new ones. Whole groups are then left out when the terms and weights are chosen.

        `y`, `sample_weight` and `groups` have a value for each row, or name a column of X, which
        is then no feature.
        """
        return self._fit(X, y, sample_weight, groups)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Count these rows too. The first call fixes the structure, so give it plenty."""
        return super().partial_fit(X, y, classes, sample_weight)

    def reestimate(self, **settings: Any) -> Self:
        """Change `prior` or `costs`, in place. The prior holds until the next `fit`."""
        for name in settings.keys() - {"prior", "costs"}:
            raise TallybayesError(
                f"{type(self).__name__} has no {name} to change: it chooses its own smoothing. "
                "Give `prior` or `costs`."
            )
        return super().reestimate(**settings)

    def _settings_for_update(self) -> Settings:
        return replace(self._model.settings, costs=self._learner().settings.costs)

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral) and int(self.random_state) >= 0:
            return int(self.random_state)
        try:
            return int(check_random_state(self.random_state).randint(2**31 - 1))
        except ValueError:
            raise TallybayesError(
                f"random_state is {self.random_state!r}. Give a whole number, 0 or more, or None."
            ) from None

    @classmethod
    def _arguments_of(cls, model: Model) -> dict[str, Any]:
        costs = model.settings.arguments()["costs"]
        return {"families": families_of(model.plan), "costs": costs, "random_state": model.seed}


class AutoBayes(WeightedEstimator):
    """Crosstabs of counts, weighted so that the probabilities can be believed.

        p(c | x) is proportional to p(c) exp(b_c + Σ w_t e_t(c, x))

    There is a term t for each column, for the pairs and triples of columns that earn one, and for
    a linear and a quadratic discriminant of the numbers. The weights w >= 0 and biases b give the
    least log-loss on rows that are left out of the counts. With a weight of 1 for each column and
    no other term it is naive Bayes; on noise, it gives the prior. Boosted trees then add
    what those terms miss, where rows that were set aside show a gain.

    A missing cell is evidence like any value. A category never seen gives none. A date counts by
    its weekday, hour and month. A column that merely numbers the rows is left out.

    families: "categorical", "binned", "date", "text" and "ignore" say how a column is read.
        Columns given any other family keep it, and its evidence gets a weight.
    costs: a mapping `{(true, predicted): loss}`, 0-1 where it is silent.
    n_jobs: the most threads to use. Results do not depend on it.
    random_state: draws the sample of a large input from which the structure is learnt.
    trees: the most boosted trees; 0 for none.

    >>> bits, parity = [[0, 0], [0, 1], [1, 0], [1, 1]], ["even", "odd", "odd", "even"]
    >>> model = AutoBayes().fit(bits * 25, parity * 25)
    >>> model.predict(bits).tolist()
    ['even', 'odd', 'odd', 'even']
    """

    trees = DEFAULT_TREES  # for a pickle that holds none

    def __init__(
        self,
        families: Any = None,
        costs: Any = None,
        n_jobs: int | None = None,
        random_state: Any = 0,
        trees: int = DEFAULT_TREES,
    ) -> None:
        self.families = families
        self.costs = costs
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.trees = trees

    def _learner(self) -> Learner:
        if isinstance(self.trees, bool) or not isinstance(self.trees, Integral) or self.trees < 0:
            raise TallybayesError(
                f"trees is {self.trees!r}. Give the most trees as a whole number, or 0 for none."
            )
        settings = Settings.of(costs=self.costs)
        return AutoLearner(self.families, settings, self.n_jobs, self._seed(), int(self.trees))

    @classmethod
    def _arguments_of(cls, model: Model) -> dict[str, Any]:
        return {**super()._arguments_of(model), "trees": model.most_trees}
