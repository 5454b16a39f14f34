"""A trained model of any kind: statistics, and the settings that turn it into a scorer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import LEAST_CHECKED_ROWS, MOST_CHECKED_COLUMNS
from tallybayes._record import Record
from tallybayes._types import Array, Floats, Integers, Name, Value
from tallybayes.columns import Batch, Table
from tallybayes.columns.column import Column
from tallybayes.columns.values import as_array
from tallybayes.engine import Source
from tallybayes.families import IGNORE
from tallybayes.kernels.posterior import first_largest
from tallybayes.models.biases import class_biases
from tallybayes.models.history import History
from tallybayes.models.loss import Loss
from tallybayes.models.plan import Plan
from tallybayes.models.settings import Settings
from tallybayes.models.spelling import fold_categories
from tallybayes.models.statistics import Statistics
from tallybayes.models.trees import DEFAULT_TREES
from tallybayes.schema.categories import Known
from tallybayes.schema.index import Index
from tallybayes.terms.scorer import Scorer
from tallybayes.terms.term import Term, by_class

if TYPE_CHECKING:
    from tallybayes.profiles.base import Profile
    from tallybayes.profiles.watch import Watch


@dataclass(frozen=True, eq=False)
class Model(Record, tag="model"):
    """A trained model. Learning returns a new one, so a call that fails leaves the old whole."""

    kind: str  # of the learner that made its plan
    settings: Settings
    statistics: Statistics
    target: str | None = None  # the columns of a file that gave the labels and the weights
    weight: str | None = None
    seed: int = 0  # of the sample from which its structure was learnt
    first_index: int | None = None  # which column 0 has in the LIBSVM files of its training
    history: History = field(default_factory=History)
    is_shard: bool = False  # it began as an `empty_copy`, so its structure is never chosen again
    most_weight: float | None = None  # that it may learn, if few rows chose its structure
    most_trees: int = DEFAULT_TREES  # that AutoBayes was allowed

    @property
    def plan(self) -> Plan:
        return self.statistics.plan

    @property
    def classes(self) -> tuple[Value, ...]:
        return self.statistics.classes

    @property
    def weight_learnt(self) -> float:
        return float(self.statistics.class_weight.sum())

    @cached_property
    def class_array(self) -> Array:
        return as_array(self.classes)

    def learn(self, source: Source, n_jobs: int | None = None) -> Self:
        learnt = self._statistics_of(source, n_jobs)
        total = self.statistics + learnt.keep_classes(learnt.class_weight > 0)
        return replace(self, statistics=fold_categories(total, self.statistics))

    def forget(self, source: Source, n_jobs: int | None = None) -> Self:
        left = self.statistics - self._statistics_of(source, n_jobs)
        history = self.history if left.class_weight.any() else replace(self.history, learnt=())
        return replace(self, statistics=left, history=history)

    def empty_copy(self) -> Self:
        """Return a model with this structure, these settings and classes, and no rows."""
        zeros = self.statistics.select_classes(self.classes, np.full(len(self.classes), -1))
        # Subtraction drops the categories and cells that have no count, and so were in the rows.
        return replace(self, statistics=zeros - zeros, history=History(), is_shard=True)

    def add_classes(self, classes: Sequence[Value]) -> Self:
        """Return the model with these classes too. The new ones have learnt nothing."""
        return (
            replace(self, statistics=self.statistics.add_classes(classes)) if len(classes) else self
        )

    def _statistics_of(self, source: Source, n_jobs: int | None) -> Statistics:
        return Statistics.of(self.plan, source, n_jobs, self.statistics.known(learning=True))

    def __add__(self, other: Self) -> Self:
        """Add two models' tallies, keeping the settings of the left one."""
        if self.kind != other.kind:
            raise TallybayesError(
                f"The models cannot be added: one is {self.kind!r} and the other {other.kind!r}. "
                "Train both as the same kind."
            )
        if {self.first_index, other.first_index} == {0, 1}:
            raise TallybayesError(
                "The models cannot be added: the features count from 0 in one, and from 1 in the "
                "other. Train one model on all the files."
            )
        statistics = self.statistics + other.statistics.respell_like(self.statistics)
        statistics = fold_categories(statistics, self.statistics, other.statistics)
        return replace(self, statistics=statistics, history=self.history + other.history)

    def check_settings(self) -> None:
        """Refuse a prior or costs that do not fit the classes. For once all rows are learnt."""
        self.settings.class_prior(self.classes, self.statistics.class_weight)
        self.settings.check_labels(self.classes)

    def check_growth(self) -> None:
        """Refuse to have learnt far more rows than the few on which the structure was chosen."""
        if self.most_weight and not self.is_shard and self.weight_learnt > self.most_weight:
            raise TallybayesError(
                f"The model's structure was chosen on a few rows, and suits {self.most_weight:,g} "
                f"at most, not {self.weight_learnt:,g}. Train it again, on all the rows."
            )

    @cached_property
    def prior(self) -> Floats:
        if not self.statistics.class_weight.any():
            raise TallybayesError("The model has learnt no row of weight above zero. Give it some.")
        return self.settings.class_prior(self.classes, self.statistics.class_weight)

    @cached_property
    def scorer(self) -> Scorer:
        """Estimated when first needed, so that learning many small batches does not repeat it."""
        with np.errstate(divide="ignore"):
            log_prior = biased = np.log(self.prior)
        terms = [term for of_group in self._estimates for term in of_group] + self._trees
        if self.plan.bias:
            biased = log_prior + class_biases(self.statistics, terms)
        # Gaps that each say a little would add up to a verdict on a row that holds nothing. But the
        # gap of a lone column was learnt from such rows.
        is_lone = len(self.plan.used) == 1 and bool(self.plan.bias)
        has_learnt_gap = is_lone and any(term.weighs_gaps for term in terms)
        if_empty = None if has_learnt_gap else log_prior
        return Scorer(self.plan.used, biased, terms, self.statistics.class_weight, if_empty)

    @cached_property
    def _estimates(self) -> list[list[Term]]:
        return [
            group.family.checked_estimate(tally, group.columns, self.settings.alpha)
            for group, tally in zip(self.plan.groups, self.statistics.tallies, strict=True)
        ]

    @cached_property
    def _trees(self) -> list[Term]:
        return [self.plan.trees.term(self._fitted_classes)] if self.plan.trees else []

    @cached_property
    def _fitted_classes(self) -> Integers:
        """Each class's position among those that the plan was fitted to; -1 for a later one."""
        return Index([label for label, _ in self.plan.bias]).find(self.classes)

    def read(self, table: Table) -> Table:
        """A table as the scorer takes it, with its categories matched to those learnt."""
        return self.plan.matched(table, self._known)

    @property
    def row_weight(self) -> float:
        """The weight that counts as one row, which only some structures keep."""
        return max((getattr(group.family, "unit", 0) for group in self.plan.groups), default=0) or 1

    def profiles(self, columns: Iterable[Name]) -> list["Profile"]:
        """Return what the tallies hold of these columns, to compare new rows with."""
        from tallybayes.profiles.of_tallies import profiles_of

        pairs = zip(self.plan.groups, self.statistics.tallies, strict=True)
        groups = ((group.family, group.columns, tally) for group, tally in pairs)
        total = self.statistics.class_weight.sum()
        return profiles_of(groups, columns, total, self.row_weight, self.plan.found_group)

    @cached_property
    def watch(self) -> "Watch | None":
        """What a batch is lightly checked against, unless too few rows have been learnt."""
        from tallybayes.profiles.watch import Watch

        if self.statistics.class_weight.sum() < LEAST_CHECKED_ROWS * self.row_weight:
            return None
        columns = self.plan.used
        if len(columns) > MOST_CHECKED_COLUMNS:
            columns = tuple(sorted(columns, key=self.scorer.importances.__getitem__, reverse=True))
        return Watch(self.profiles(columns[:MOST_CHECKED_COLUMNS]))

    def known_labels(self, labels: Column) -> Column:
        """Labels to evaluate by, each spelt as the class that it stands for."""
        return self._known.labels(labels)

    def with_known_labels(self, batch: Batch) -> Batch:
        return batch._replace(target=self.known_labels(batch.target))

    @cached_property
    def _known(self) -> Known:
        return self.statistics.known(learning=False)

    def joint(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self.scorer.joint(self.read(table), n_jobs)

    def probabilities(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self.scorer.probabilities(self.read(table), n_jobs)

    def log_probabilities(self, table: Table, n_jobs: int | None = None) -> Floats:
        return self.scorer.log_probabilities(self.read(table), n_jobs)

    def risks(self, probabilities: Floats) -> Floats:
        """The expected loss of deciding each class."""
        if not self.settings.costs:
            return 1 - probabilities
        return self._loss.expected(probabilities)

    @cached_property
    def _loss(self) -> Loss:
        return self.settings.loss(self.classes)

    def decide(self, probabilities: Floats) -> Integers:
        """The position of each row's class of least risk."""
        merits = self._loss.merits(probabilities.copy()) if self.settings.costs else probabilities
        return first_largest(merits)

    def decisions(self, table: Table, n_jobs: int | None = None) -> Integers:
        merits = self._loss.merits if self.settings.costs else None
        return self.scorer.decisions(self.read(table), n_jobs, merits)

    def predictions(self, table: Table, n_jobs: int | None = None) -> Array:
        return self.class_array[self.decisions(table, n_jobs)]

    def family_names(self) -> dict[Name, str]:
        """The name of each column's family. Reading it does not estimate the model."""
        names = dict.fromkeys(self.plan.names, IGNORE)
        names.update(dict.fromkeys(self.plan.undecided, "undecided"))
        for group in reversed(self.plan.groups):
            names.update({name: group.family.name_of(name) for name in group.columns})
        return names

    def feature_importances(self) -> Floats:
        """Each column's share of the evidence. If there is none, those in use share evenly."""
        by_name = self.scorer.importances
        if not any(by_name.values()):
            by_name = dict.fromkeys(self.plan.used or self.plan.names, 1.0)
        importances = np.array([by_name.get(name, 0.0) for name in self.plan.names])
        return importances / importances.sum()

    def describe(self) -> dict[str, Any]:
        """The priors, and under "columns" the parameters of each column, and then of each pair."""
        prior = by_class(self.classes, self.prior)
        columns: dict[Name, Any] = {
            name: {"family": own} for name, own in self.family_names().items()
        }
        for group, terms in zip(self.plan.groups, self._estimates, strict=True):
            for term in terms:
                for name, parameters in term.describe(self.classes).items():
                    columns[name] = {"family": group.family.name_of(name), **parameters}
        for term in self._trees:
            columns |= term.describe(self.classes)
        return {
            "model": self.kind,
            "weight": by_class(self.classes, self.statistics.class_weight),
            "prior": prior,
            "columns": columns,
        }
