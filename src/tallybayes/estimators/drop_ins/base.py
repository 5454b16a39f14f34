"""scikit-learn's contract for fitting and predicting, over a ledger and a scorecard."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, column_or_1d, get_tags
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Floats, Names
from tallybayes.columns import Batch, SparseRows, Table
from tallybayes.columns.matrix import Matrix, SparseMatrix
from tallybayes.columns.values import values_of
from tallybayes.engine import Stream
from tallybayes.families.base import Family
from tallybayes.models import Group, Ledger, Plan
from tallybayes.scorecard.scorecard import Scorecard
from tallybayes.scorecard.term import Term


def derived(compute: Callable[[Any], Any]) -> Any:
    """An attribute that is worked out from the tally when first read, and cannot be changed."""
    name = compute.__name__

    def read(self: "DropIn") -> Any:
        if "_derived" not in self.__dict__:
            check_is_fitted(self)
        if name not in self._derived:
            with np.errstate(divide="ignore"):
                self._derived[name] = _read_only(compute(self))
        return self._derived[name]

    return property(read, doc=compute.__doc__)


def _read_only(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_read_only, value))
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


class DropIn(ClassifierMixin, BaseEstimator, ABC):
    _matrix: ClassVar[type[Matrix]] = Matrix
    _ledger: Ledger
    _derived: dict[str, Any]

    @abstractmethod
    def _family(self) -> Family[Any]: ...

    @abstractmethod
    def _settle(self, batch: Batch, learnt: Ledger, first: bool) -> None:
        """Once a batch is in the ledger, check and keep what the estimates will need."""

    @abstractmethod
    def _log_prior(self) -> Floats: ...

    @abstractmethod
    def _terms(self) -> list[Term]:
        """The family's estimate, under scikit-learn's options."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from these rows alone."""
        return self._learn(X, y, sample_weight, classes=None, first=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn these rows too. The first call must list every class."""
        first = not self.__sklearn_is_fitted__()
        if first and classes is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        if classes is None or (not first and np.array_equal(classes, self.classes_)):
            return self._learn(X, y, sample_weight, self.classes_, first)
        if not first and not np.array_equal(self._listed(classes), self.classes_):
            raise ValueError(
                f"`classes={classes!r}` is not the same as on last call to partial_fit, "
                f"was: {self.classes_!r}"
            )
        return self._learn(X, y, sample_weight, unique_labels(classes), first)

    def predict(self, X: Any) -> Array:
        """The likeliest class of each row."""
        positions = self._scored(Scorecard.likeliest, X)
        return self.classes_[positions]

    def predict_proba(self, X: Any) -> Floats:
        """p(class | row), as [rows, classes]."""
        return self._scored(Scorecard.probabilities, X)

    def predict_log_proba(self, X: Any) -> Floats:
        """log p(class | row)."""
        return self._scored(Scorecard.log_probabilities, X)

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """log p(class) + log p(row | class)."""
        return self._scored(Scorecard.joint, X)

    @derived
    def class_count_(self) -> Floats:
        return self._ledger.class_weight

    @derived
    def _scorecard(self) -> Scorecard:
        log_prior = np.array(self._log_prior())
        return Scorecard(self._columns, log_prior, self._terms(), self._ledger.class_weight)

    @property
    def _columns(self) -> Names:
        return self._ledger.plan.names

    @property
    def _tally(self) -> Any:
        return self._ledger.tallies[0]

    def _learn(self, X: Any, y: Any, weights: Any, classes: Array | None, first: bool) -> Self:
        self._validate_params()
        before = self.__dict__.copy()
        try:
            labels = self._labels(y)
            batch = Batch.of(self._table(X, reset=first), labels, weights)
            if batch.weights is not None and not batch.weights.any():
                raise ValueError("Sample weights must contain at least one non-zero number.")
            names = batch.table.names
            plan = Plan(names, (Group(self._family(), names),)) if first else self._ledger.plan
            learnt = Ledger.of(plan, Stream.of(batch))
            if classes is None:
                classes = np.array(learnt.classes, None if labels.dtype == object else labels.dtype)
            self.classes_ = classes
            learnt = self._under_known_classes(learnt)
            self._ledger = learnt if first else self._ledger + learnt
            self._derived = {}
            self._settle(batch, learnt, first)
        except BaseException as error:
            self.__dict__ = before
            if isinstance(error, TallybayesError):
                self._raise_in_familiar_words(X)
            raise
        return self

    def _listed(self, classes: Any) -> Array:
        return unique_labels(classes)

    def _under_known_classes(self, learnt: Ledger) -> Ledger:
        known = tuple(values_of(self.classes_))
        if learnt.classes == known:
            return learnt
        if strangers := [label for label in learnt.classes if label not in known]:
            raise ValueError(
                f"The target label(s) {np.array(strangers)} in y do not exist in the initial "
                f"classes {self.classes_}"
            )
        return learnt.including(known)

    def _scored(self, method: Callable[[Scorecard, Table], Array], X: Any) -> Array:
        try:
            return method(self._scorecard, self._table(X, reset=False))
        except TallybayesError:
            self._raise_in_familiar_words(X)
            raise

    def _labels(self, y: Any) -> Array:
        if y is None:
            raise ValueError(
                f"This {type(self).__name__} estimator requires y to be passed, "
                "but the target y is None."
            )
        return y if type(y) is np.ndarray and y.ndim == 1 else column_or_1d(y, warn=True)

    def _table(self, X: Any, reset: bool) -> Table:
        """The cells are not read here: the kernels check them as they go."""
        if self._is_plain_array(X) and (reset or X.shape[1] == self.n_features_in_):
            self.n_features_in_: int = X.shape[1]
        else:
            sparse = get_tags(self).input_tags.sparse and "csr"
            X = validate_data(self, X, reset=reset, accept_sparse=sparse, ensure_all_finite=False)
        if isinstance(X, np.ndarray):
            return self._matrix(X, range(X.shape[1]), refuses_missing=True)
        return SparseMatrix(SparseRows.of(X), range(X.shape[1]), refuses_missing=True)

    def _is_plain_array(self, X: Any) -> bool:
        plain = type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind in "fiub"
        return plain and "feature_names_in_" not in self.__dict__

    def _raise_in_familiar_words(self, X: Any) -> None:
        """Have scikit-learn word the error for a cell that a kernel has refused."""
        X = check_array(X, accept_sparse="csr", input_name="X", estimator=self)
        if get_tags(self).input_tags.positive_only:
            check_non_negative(X, f"{type(self).__name__} (input X)")

    def __sklearn_is_fitted__(self) -> bool:
        return "_ledger" in self.__dict__
