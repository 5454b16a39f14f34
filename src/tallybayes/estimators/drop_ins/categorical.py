"""The drop-in for category codes."""

from dataclasses import fields, replace
from typing import Any, ClassVar, Self

import numpy as np

from tallybayes._limits import check_tally_size
from tallybayes._types import Floats, Integers
from tallybayes.columns import Batch, Table
from tallybayes.estimators.drop_ins.discrete import Discrete
from tallybayes.estimators.drop_ins.fitted import DropInState, derived
from tallybayes.estimators.drop_ins.matrices import table_of_codes
from tallybayes.estimators.drop_ins.options import (
    ARRAY,
    NONE,
    NOT_NEGATIVE,
    POSITIVE_INTEGER,
    Options,
)
from tallybayes.families.categorical import Categorical
from tallybayes.families.estimation.levels import log_shares, naive_lookup
from tallybayes.features import Axes, Features
from tallybayes.models import Statistics
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.term import Term


class _KnownCodes(Lookup):
    """A lookup that raises for an unknown code, as scikit-learn does."""

    @classmethod
    def of(cls, lookup: Lookup) -> Self:
        lookup.evidence.rows[lookup.grid.starts[:-1]] = np.nan  # What is unknown reads these cells.
        return cls(
            **{each.name: getattr(lookup, each.name) for each in fields(lookup) if each.init}
        )

    def add_evidence(self, features: Features, scores: Floats) -> None:
        super().add_evidence(features, scores)
        if np.isnan(scores[:, 0]).any():
            codes, seen = features.codes(self.columns)
            largest = np.array(list(map(np.take, seen, codes.T))).max(axis=1)
            sizes = [len(values) for values in self.values]
            column = np.argmax(largest >= sizes)
            raise IndexError(
                f"index {largest[column]} is out of bounds for axis 1 with size {sizes[column]}: "
                f"column {column} has a category past those learnt. Raise `min_categories`."
            )


class CategoricalNB(Discrete):
    """Naive Bayes for category codes 0, 1, 2..., as in `sklearn.naive_bayes.CategoricalNB`.

    Fitted: `classes_`, `class_count_`, `class_log_prior_`, `n_categories_` and, as lists with an
    array for each column, `category_count_` and `feature_log_prob_`.
    """

    _options: ClassVar[Options] = {
        **Discrete._options,
        "alpha": [NOT_NEGATIVE],
        "min_categories": [POSITIVE_INTEGER, ARRAY, NONE],
    }

    def __init__(
        self,
        *,
        alpha: float = 1.0,
        force_alpha: bool = True,
        fit_prior: bool = True,
        class_prior: Any = None,
        min_categories: Any = None,
    ) -> None:
        super().__init__(
            alpha=alpha, force_alpha=force_alpha, fit_prior=fit_prior, class_prior=class_prior
        )
        self.min_categories = min_categories

    @derived
    def n_categories_(self) -> Integers:
        codes = np.array([code for own in self._tally.values for code in (0, *own)])
        weighed = codes * self._tally.counts.any(axis=1)
        largest = np.maximum.reduceat(weighed, self._tally.grid.starts[:-1])
        return np.maximum(np.asarray(self._fitted.min_categories), largest + 1)

    @derived
    def category_count_(self) -> list[Floats]:
        check_tally_size(len(self.classes_), int(self.n_categories_.sum()), "categories")
        tables = []
        tally, sizes = self._tally, self.n_categories_
        for codes, counts, size in zip(tally.values, tally.by_value(), sizes, strict=True):
            codes = np.asarray(codes)
            tables.append(np.zeros((len(counts), size)))
            tables[-1][:, codes[codes < size]] = counts[:, codes < size]
        return tables

    @derived
    def feature_log_prob_(self) -> list[Floats]:
        return [log_shares(counts, self._alpha) for counts in self.category_count_]

    @property
    def _alpha(self) -> float:
        return float(self._fitted.alpha)

    def _table(self, X: Any, is_learning: bool) -> Table:
        return table_of_codes(X)

    def _check_X(self, X: Any) -> Any:
        return super()._check_X(X).astype(np.int64, copy=False)

    def _family(self) -> Categorical:
        return Categorical()

    def _keep_options(self, fitted: DropInState, batch: Batch, learnt: Statistics) -> DropInState:
        least = self._checked_min_categories()
        if batch.weights is not None and not batch.weights.all():
            # scikit-learn makes room for the categories of weightless rows too.
            weightless = batch.table.rows(np.flatnonzero(batch.weights == 0))
            least = np.maximum(
                least, weightless.dense(weightless.names).max(axis=0).astype(int) + 1
            )
        if fitted.min_categories is not None:
            least = np.maximum(least, fitted.min_categories)
        return replace(super()._keep_options(fitted, batch, learnt), min_categories=least)

    def _checked_min_categories(self) -> Integers:
        least = np.array(1 if self.min_categories is None else self.min_categories)
        if least.dtype.kind != "i":
            raise ValueError(
                f"'min_categories' should have integral type. Got {least.dtype} instead."
            )
        if least.shape not in ((), (1,), (self.n_features_in_,)):
            raise ValueError(
                f"'min_categories' should have shape ({self.n_features_in_},) when an array-like "
                f"is provided. Got {least.shape} instead."
            )
        return least

    def _terms(self) -> list[Term]:
        """Every code up to the largest is a category, whether or not it was seen."""
        codes = tuple(range(size) for size in self.n_categories_)
        axes = Axes.of_categories(self._columns, codes)
        lookup = naive_lookup(self._columns, axes, self.category_count_, self._alpha)
        return [_KnownCodes.of(lookup)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.sparse = False
        return tags
