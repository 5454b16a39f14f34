"""scikit-learn's contract for fitting and predicting, over statistics and a scorer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array, csr_matrix
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, column_or_1d, get_tags
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Floats, Names
from tallybayes.columns import Batch, Table
from tallybayes.columns.values import values_of
from tallybayes.engine import Stream
from tallybayes.estimators.drop_ins.fitted import DropInState, derived
from tallybayes.estimators.drop_ins.matrices import table_of_numbers
from tallybayes.estimators.drop_ins.options import Options, check_options
from tallybayes.estimators.locking import lock_of
from tallybayes.estimators.pickling import PickledByPublicName
from tallybayes.families.base import Family
from tallybayes.models import Group, Plan, Statistics
from tallybayes.terms.scorer import Scorer
from tallybayes.terms.term import Term

# scikit-learn's private steps of learning. A tally has no such steps for a subclass to replace.
_STEPS_OF_LEARNING = {
    "_check_X_y",
    "_check_alpha",
    "_count",
    "_init_counters",
    "_partial_fit",
    "_update_class_log_prior",
    "_update_feature_log_prob",
    "_update_mean_variance",
}
_STEPS_OF_PREDICTING = {"_check_X", "_joint_log_likelihood", "predict_log_proba"}
_CSR_TYPES = (csr_array, csr_matrix)
_LIBRARIES = ("tallybayes.", "sklearn.")


class DropIn(PickledByPublicName, ClassifierMixin, BaseEstimator, ABC):
    """The base of the five classifiers, each of which gives a family, a prior and its options."""

    _public_module = "tallybayes.naive_bayes"
    _predicts_by_steps: ClassVar[bool] = False  # as a subclass that replaces one of them needs
    _reads_sparse: ClassVar[bool] = False
    _options: ClassVar[Options]
    _fitted: DropInState

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        users = [base for base in cls.__mro__ if not base.__module__.startswith(_LIBRARIES)]
        overridden = {name for base in users for name in vars(base)}
        cls._predicts_by_steps = bool(_STEPS_OF_PREDICTING & overridden)
        if ignored := sorted(_STEPS_OF_LEARNING & overridden):
            raise TypeError(
                f"{cls.__name__} overrides {', '.join(ignored)}, which the drop-ins never call. "
                "Derive it from the class in sklearn.naive_bayes."
            )

    @abstractmethod
    def _family(self) -> Family[Any]: ...

    @abstractmethod
    def _keep_options(self, fitted: DropInState, batch: Batch, learnt: Statistics) -> DropInState:
        """Return the state with the checked options, once `learnt` has been added to it."""

    @abstractmethod
    def _log_prior(self) -> Floats: ...

    @abstractmethod
    def _terms(self) -> list[Term]:
        """Estimate the family's terms under scikit-learn's options."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from these rows alone."""
        with lock_of(self):
            return self._learn(X, y, sample_weight, classes=None, first=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn these rows too. The first call must list every class."""
        with lock_of(self):
            first = not self.__sklearn_is_fitted__()
            return self._learn(X, y, sample_weight, self._check_classes(classes, first), first)

    def predict(self, X: Any) -> Array:
        """Return the likeliest class of each row, as [rows]."""
        if self._predicts_by_steps:
            positions = self._joint_by_steps(X).argmax(axis=1)
        else:
            positions = self._apply_scorer(Scorer.decisions, X)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> Floats:
        """Return p(class | row), as [rows, classes]."""
        if self._predicts_by_steps:
            return np.exp(self.predict_log_proba(X))
        return self._apply_scorer(Scorer.probabilities, X)

    def predict_log_proba(self, X: Any) -> Floats:
        """Return log p(class | row), as [rows, classes]."""
        if self._predicts_by_steps:
            return log_softmax(self._joint_by_steps(X), axis=1)
        return self._apply_scorer(Scorer.log_probabilities, X)

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """Return log p(class) + log p(row | class), as [rows, classes]."""
        if self._predicts_by_steps:
            return self._joint_by_steps(X)
        return self._apply_scorer(Scorer.joint, X)

    def _joint_by_steps(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._joint_log_likelihood(self._check_X(X))

    def _check_X(self, X: Any) -> Any:
        """Check the rows and return them as an array. A subclass may override this step."""
        X = self._array(X, reset=False)
        self._check_cells(X, is_learning=False)
        return X

    def _joint_log_likelihood(self, X: Any) -> Floats:
        """Score the array from `_check_X`, as [rows, classes]. A subclass may override this too."""
        X = check_array(X, accept_sparse="csr", ensure_all_finite=False)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"Expected {self.n_features_in_} features, got {X.shape[1]}.")
        return self._scorer_after_check.joint(self._table(X, is_learning=False))

    @derived
    def class_count_(self) -> Floats:
        return self._statistics.class_weight

    @derived
    def _scorer(self) -> Scorer:
        log_prior = np.array(self._log_prior())
        return Scorer(self._columns, log_prior, self._terms(), self._statistics.class_weight)

    @property
    def _scorer_after_check(self) -> Scorer:
        """The scorer for cells that `_check_X` has already prepared."""
        return self._scorer

    @property
    def _statistics(self) -> Statistics:
        return self._fitted.statistics

    @property
    def _prior(self) -> Floats:
        given = self._fitted.prior
        return self.class_count_ / self.class_count_.sum() if given is None else given

    @property
    def _columns(self) -> Names:
        return self._statistics.plan.names

    @property
    def _tally(self) -> Any:
        return self._statistics.tallies[0]

    def _learn(self, X: Any, y: Any, weights: Any, classes: Array | None, first: bool) -> Self:
        check_options(self, self._options)
        before = self.__dict__.copy()
        try:
            labels = self._labels(y)
            table = self._table(self._array(X, reset=first), is_learning=True)
            batch = Batch.of(table, labels, weights)
            if batch.weights is not None and not batch.weights.any():
                raise ValueError("Sample weights must contain at least one non-zero number.")
            names = table.names
            plan = Plan(names, (Group(self._family(), names),)) if first else self._statistics.plan
            learnt = Statistics.of(plan, Stream.of(batch))
            if classes is None:
                dtype = None if labels.dtype == object else labels.dtype
                classes = np.array(sorted(learnt.classes), dtype)  # Mixed types are a TypeError.
            self.classes_ = classes
            learnt = self._align_classes(learnt)
            statistics = learnt if first else self._statistics + learnt
            fitted = (
                DropInState(statistics) if first else replace(self._fitted, statistics=statistics)
            )
            self._fitted = self._keep_options(fitted, batch, learnt)
        except BaseException as error:
            self.__dict__ = before
            if isinstance(error, TallybayesError):
                self._check_cells(X, is_learning=True)
            raise
        return self

    def _check_classes(self, classes: Any, first: bool) -> Array:
        if first and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        if classes is None or (not first and np.array_equal(classes, self.classes_)):
            return self.classes_
        if not first and not np.array_equal(self._sort_classes(classes), self.classes_):
            raise ValueError(
                f"`classes={classes!r}` is not the same as on last call to partial_fit, "
                f"was: {self.classes_!r}"
            )
        if type(classes) is np.ndarray and classes.ndim == 1 and classes.dtype.kind in "iubU":
            return np.unique(classes)  # scikit-learn's checks take longer than a small batch.
        return unique_labels(classes)

    def _sort_classes(self, classes: Any) -> Array:
        return unique_labels(classes)

    def _align_classes(self, learnt: Statistics) -> Statistics:
        known = tuple(values_of(self.classes_))
        if learnt.classes == known:
            return learnt
        if strangers := [label for label in learnt.classes if label not in known]:
            raise ValueError(
                f"The target label(s) {np.array(strangers)} in y do not exist in the initial "
                f"classes {self.classes_}"
            )
        return learnt.add_classes(known)

    def _apply_scorer(self, method: Callable[[Scorer, Table], Array], X: Any) -> Array:
        scorer = self._scorer
        try:
            return method(scorer, self._table(self._array(X, reset=False), is_learning=False))
        except TallybayesError:
            self._check_cells(X, is_learning=False)
            raise

    def _labels(self, y: Any) -> Array:
        if y is None:
            raise ValueError(
                f"This {type(self).__name__} estimator requires y to be passed, "
                "but the target y is None."
            )
        return y if type(y) is np.ndarray and y.ndim == 1 else column_or_1d(y, warn=True)

    def _array(self, X: Any, reset: bool) -> Any:
        """Return X as a NumPy array or a CSR matrix. Its cells are not checked yet."""
        if self._is_plain_array(X) and (reset or X.shape[1] == self.n_features_in_):
            self.n_features_in_: int = X.shape[1]
            return X
        tags = get_tags(self).input_tags
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse=tags.sparse and "csr",
            dtype="int" if tags.categorical else "numeric",
            ensure_all_finite=False,
        )

    def _table(self, X: Any, is_learning: bool) -> Table:
        return table_of_numbers(X, signed=not is_learning)

    def _is_plain_array(self, X: Any) -> bool:
        is_readable = type(X) is np.ndarray or (type(X) in _CSR_TYPES and self._reads_sparse)
        plain = is_readable and X.ndim == 2 and 0 not in X.shape and X.dtype.kind in "fiub"
        return plain and "feature_names_in_" not in self.__dict__

    def _check_cells(self, X: Any, is_learning: bool) -> None:
        """Raise scikit-learn's own error for a cell that it refuses. It takes a pass of its own."""
        X = check_array(X, accept_sparse="csr", input_name="X", estimator=self)
        tags = get_tags(self).input_tags
        if tags.positive_only and (is_learning or tags.categorical):
            check_non_negative(X, f"{type(self).__name__} (input X)")

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in self.__dict__
