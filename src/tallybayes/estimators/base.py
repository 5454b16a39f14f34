"""The scikit-learn face of a model. It holds a `Model`, and passes each call on to it."""

import os
import sys
import warnings
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import DataConversionWarning, NotFittedError

from tallybayes._types import Array, Floats
from tallybayes._warn import warns_once
from tallybayes.columns import Table, as_column, as_table
from tallybayes.columns.inputs import library_of
from tallybayes.engine import Source
from tallybayes.engine.sampling import draw
from tallybayes.estimators.locking import lock_of
from tallybayes.estimators.pickling import PickledByPublicName
from tallybayes.estimators.sources import as_source, as_unlabelled, is_dask, name_of
from tallybayes.files import model_file
from tallybayes.learners import Learner
from tallybayes.learners.early_rows import EarlyRows
from tallybayes.models import Model, Settings
from tallybayes.models.checking import check_batch, is_check_due
from tallybayes.models.review import review_learning, review_training
from tallybayes.present.explanations.rows import Explanations, explain

if TYPE_CHECKING:
    from tallybayes.present.drift.result import Drift


class Estimator(PickledByPublicName, ClassifierMixin, BaseEstimator):
    """A subclass has its parameters, and a `_learner` that is made of them."""

    n_jobs: int | None
    _n_updates = 0  # by `partial_fit`, since `fit`
    _early_rows: EarlyRows | None = None

    def _learner(self) -> Learner:
        raise NotImplementedError

    def _settings_for_update(self) -> Settings:
        """The settings that a fitted model has after `partial_fit`."""
        return self._learner().settings

    @classmethod
    def _arguments_of(cls, model: Model) -> dict[str, Any]:
        """The parameters with which a loaded model would be trained again."""
        return model.settings.arguments()

    @warns_once
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from these rows alone. A row of weight n counts as n rows.

        `y` and `sample_weight` may each be the name of a column of X.
        """
        return self._fit(X, y, sample_weight)

    def _fit(self, X: Any, y: Any, sample_weight: Any, groups: Any = None) -> Self:
        if getattr(y, "ndim", 1) == 2 and y.shape[1] == 1:
            warnings.warn(
                "A column-vector y was passed when a 1d array was expected.",
                DataConversionWarning,
                stacklevel=3,
            )
        source = as_source(X, y, sample_weight, groups)
        if self._is_empty_copy():
            model = self._model.learn(source, self.n_jobs)
        else:
            model = self._trained(source, X, y, sample_weight)
        model.check_settings()
        review_training(model)
        self._n_updates = 0
        return self._set_model(model)

    @warns_once
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn these rows too. New classes may come at any time; `classes` lists some early.

        A model with a structure that is begun by this method keeps its early rows in memory, and
        chooses the structure again each time that they double.
        """
        declared = () if classes is None else as_column(classes).levels().values
        source = as_source(X, y, sample_weight)
        with lock_of(self):
            if self.__sklearn_is_fitted__():
                before, early_rows = self._model, self._early_rows
                model = replace(before.add_classes(declared), settings=self._settings_for_update())
                first = None if is_dask(X) else source.head().table
                model = model.learn(source, self.n_jobs)
                if first is not None and is_check_due(self._n_updates, first):
                    check_batch(before, first, model)
                self._n_updates += 1
                if early_rows:
                    model, early_rows = early_rows.after(model, self._learner(), source)
            else:
                before = None
                model = self._trained(source, X, y, sample_weight).add_classes(declared)
                early_rows = EarlyRows.of(model, self._learner(), source)
            review_learning(model, before)
            return self._set_model(model, early_rows)

    @warns_once
    def forget(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Undo the learning of these rows. It is refused if a count would go below zero."""
        with lock_of(self):
            return self._set_model(self._model.forget(as_source(X, y, sample_weight), self.n_jobs))

    def empty_copy(self) -> Self:
        """Return a model with this structure and these settings, which has learnt no rows.

        `partial_fit`, or a first `fit`, counts rows under that structure and never chooses it
        again. So copies that learn different shards add up to the one that learns them all.
        """
        return copy(self)._set_model(self._model.empty_copy())

    def _is_empty_copy(self) -> bool:
        is_shard = self.__sklearn_is_fitted__() and self._model.is_shard
        return is_shard and not self._model.statistics.class_weight.any()

    def __add__(self, other: Self) -> Self:
        """A new model that has learnt the rows of both, with the parameters of the left one."""
        if not isinstance(other, Estimator):
            return NotImplemented
        return copy(self)._set_model(self._model + other._model)

    def reestimate(self, **settings: Any) -> Self:
        """Change `alpha`, `prior` or `costs`, in place, without reading the data again."""
        with lock_of(self):
            changed = Settings.of(**{**self._model.settings.arguments(), **settings})
            model = replace(self._model, settings=changed)
            model.check_settings()
            parameters = self.get_params(deep=False)
            self.set_params(**{name: settings[name] for name in settings if name in parameters})
            return self._set_model(model, self._early_rows)

    def predict(self, X: Any) -> Array:
        """The class of least risk, which without costs is the likeliest one."""
        return self._scored(Model.predictions, X, np.zeros((), self.classes_.dtype))

    def predict_proba(self, X: Any) -> Floats:
        """p(class | row), as [rows, classes], in the order of `classes_`."""
        return self._scored(Model.probabilities, X)

    def predict_log_proba(self, X: Any) -> Floats:
        """log p(class | row), which keeps its digits where the probability underflows."""
        return self._scored(Model.log_probabilities, X)

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """log p(class) + log p(row | class), before it is normalised."""
        return self._scored(Model.joint, X)

    def predict_risk(self, X: Any) -> Floats:
        """The expected loss of deciding each class, as [rows, classes]."""
        return self._scored(_risks, X)

    @warns_once
    def explain(self, X: Any, by: str = "term", toward: Any = None) -> Explanations:
        """Give the evidence for each row's decision against the runner-up, in log-odds.

        `by="column"` shares each interaction among its columns, and sums a text's words.
        With `toward`, a class, the evidence is for that class, whatever was decided.
        """
        return explain(
            self._model,
            as_table(X.compute() if is_dask(X) else X),
            library_of(X),
            by,
            toward,
        )

    @warns_once
    def drift(self, X: Any, time: Any = None) -> "Drift":
        """Compare each column of new rows with what the model has learnt. No labels are needed.

        With `time`, dates or numbers for each row or a column's name, each period is compared too.

        >>> import tallybayes as tb
        >>> rows = [{"metres": 1.5 + at % 5 / 10, "age": 20 + at % 7} for at in range(70)]
        >>> model = tb.NaiveBayes().fit(rows, [row["metres"] > 1.65 for row in rows])
        >>> model.drift([row | {"metres": 100 * row["metres"]} for row in rows]).drifted
        ['metres']
        """
        from tallybayes.evaluation.drift import find_drift
        from tallybayes.present.drift.result import Drift

        model = self._model
        time_name = None if time is None else name_of(time) or "time"
        batches = as_unlabelled(X, model.weight, time)
        findings = find_drift(model, batches, time_name, self.n_jobs)
        return Drift(model, findings, library_of(X))

    @warns_once
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on these rows. A label is read as the class that it loosely spells.

        `y` and `sample_weight` may each be the name of a column of X.
        """
        if isinstance(y, str) or isinstance(sample_weight, str):
            batch = draw(as_source(X, y, sample_weight), sys.maxsize, seed=0).batch
            X, y, sample_weight = batch.table, batch.target.values(), batch.weights
        if any(isinstance(label, str) for label in self._model.classes) and not is_dask(y):
            y = self._model.known_labels(as_column(y)).values()
        return super().score(X, y, sample_weight)

    def describe(self) -> dict[str, Any]:
        """The class weights, the priors and each column's parameters, under your own names."""
        return self._model.describe()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tallies to a file for `tallybayes.load` and the command line, atomically."""
        model_file.save(self._model, path)

    def export(
        self,
        path: str | os.PathLike[str],
        to: str = "sql",
        dialect: str = "duckdb",
        table: str = "data",
        reasons: int = 0,
        toward: Any = None,
    ) -> None:
        """Write the model so that it scores without Tallybayes.

        to: "sql", one SELECT from `table` in SQLGlot's `dialect`; "onnx"; or "python", one file
            that needs only the standard library, and the only one that reads text.
        reasons: how many reasons SQL gives for each decision, or else for the class `toward`.
        """
        from tallybayes.export import export

        export(self._model, path, to, dialect, table, reasons, toward)

    @property
    def classes_(self) -> Array:
        return self._model.class_array

    @property
    def n_features_in_(self) -> int:
        return len(self._model.plan.names)

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the evidence, with its part of the interactions. They sum to 1."""
        return self._model.feature_importances()

    @property
    def feature_names_in_(self) -> Array:
        names = self._model.plan.names
        if not all(isinstance(name, str) for name in names):
            raise AttributeError("feature_names_in_")
        return np.array(names, object)

    @property
    def _model(self) -> Model:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call `fit` first.")
        return self._fitted

    @warns_once
    def _scored(
        self, method: Callable[[Any, Table, int | None], Array], X: Any, like: Array | None = None
    ) -> Array:
        """Apply a method of the model. One row's result is `like` this, or else like the prior."""
        model, n_jobs = self._model, self.n_jobs
        if type(X) is list or not is_dask(X):
            table = as_table(X)
            result = method(model, table, n_jobs)
            check_batch(model, table)
            return result
        from tallybayes.estimators.distributed import lazily

        row = model.prior if like is None else like
        return lazily(lambda part: warns_once(method)(model, as_table(part), n_jobs), X, row)

    def _trained(self, source: Source, X: Any, y: Any, sample_weight: Any) -> Model:
        model = self._learner().fit(source)
        return replace(model, target=name_of(y), weight=name_of(sample_weight))

    def _set_model(self, model: Model, early_rows: EarlyRows | None = None) -> Self:
        with lock_of(self):
            self._fitted, self._early_rows = model, early_rows
        return self

    def __getstate__(self) -> dict[str, Any]:
        """The state for a pickle or a copy, which never holds the user's rows."""
        state = super().__getstate__()
        return {name: value for name, value in state.items() if name != "_early_rows"}

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


class SmoothedEstimator(Estimator):
    """The parameters of the models whose smoothing the user sets, with `alpha`."""

    def __init__(
        self,
        families: Any = None,
        alpha: float = 1.0,
        prior: Any = "empirical",
        costs: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.families = families
        self.alpha = alpha
        self.prior = prior
        self.costs = costs
        self.n_jobs = n_jobs

    def _options(self) -> tuple[Any, Settings, int | None]:
        return self.families, Settings.of(self.alpha, self.prior, self.costs), self.n_jobs


def _risks(model: Model, table: Table, n_jobs: int | None) -> Floats:
    return model.risks(model.probabilities(table, n_jobs))
