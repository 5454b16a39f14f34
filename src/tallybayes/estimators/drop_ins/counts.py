"""The three drop-ins that sum each column by class."""

from typing import Any, ClassVar

import numpy as np

from tallybayes._types import Floats
from tallybayes.columns import Batch
from tallybayes.estimators.drop_ins.base import derived
from tallybayes.estimators.drop_ins.discrete import NOT_NEGATIVE, Discrete
from tallybayes.families.bernoulli import Bernoulli, Coins
from tallybayes.families.complement import Complement, OthersDraws
from tallybayes.families.multinomial import Draws, Multinomial
from tallybayes.models import Ledger


class _Summing(Discrete):
    @derived
    def feature_count_(self) -> Floats:
        return self._tally.sums

    @derived
    def feature_log_prob_(self) -> Floats:
        return np.log(self._scorer.likelihoods[0].parameters()["probability"].T)


class MultinomialNB(_Summing):
    """Counts as draws from one urn for each class, as in `sklearn.naive_bayes.MultinomialNB`.

    Fitted: `classes_`, `class_count_`, `class_log_prior_`, `feature_count_`, `feature_log_prob_`.
    """

    def _family(self) -> Multinomial:
        return Multinomial()

    def _estimate(self) -> tuple[Floats, Draws]:
        return self.class_log_prior_, Draws(self._ledger.plan.names, self._tally.sums, self._alpha)


class ComplementNB(_Summing):
    """Counts scored against all other classes, as in `sklearn.naive_bayes.ComplementNB`.

    The prior is not used. Fitted: the attributes of `MultinomialNB`, and `feature_all_`.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **Discrete._parameter_constraints,
        "norm": ["boolean"],
    }

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
        norm: bool = False,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.norm = norm

    @derived
    def feature_all_(self) -> Floats:
        return self.feature_count_.sum(axis=0)

    @derived
    def feature_log_prob_(self) -> Floats:
        return self._scorer.likelihoods[0].parameters()["weight"].T

    def _family(self) -> Complement:
        return Complement()

    def _settle(self, batch: Batch, learnt: Ledger, first: bool) -> None:
        super()._settle(batch, learnt, first)
        self._norm = self.norm

    def _estimate(self) -> tuple[Floats, OthersDraws]:
        log_prior = (
            self.class_log_prior_ if len(self.classes_) == 1 else np.zeros(len(self.classes_))
        )
        columns = self._ledger.plan.names
        return log_prior, OthersDraws(columns, self._tally.sums, self._alpha, self._norm)


class BernoulliNB(_Summing):
    """Columns that are present when above `binarize`, as in `sklearn.naive_bayes.BernoulliNB`.

    Fitted: the attributes of `MultinomialNB`.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **Discrete._parameter_constraints,
        "binarize": [NOT_NEGATIVE, None],
    }

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        force_alpha: bool = True,
        binarize: float | None = 0.0,
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.binarize = binarize

    def _family(self) -> Bernoulli:
        return Bernoulli(self.binarize)

    def _estimate(self) -> tuple[Floats, Coins]:
        (group,) = self._ledger.plan.groups
        assert isinstance(group.family, Bernoulli)
        return self.class_log_prior_, group.family.estimate(self._tally, group.columns, self._alpha)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = False
        return tags
