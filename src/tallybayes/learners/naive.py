"""How a model comes to be: choose a plan, then tally the rows by it."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from tallybayes._errors import TallybayesError
from tallybayes._types import Name
from tallybayes.engine import Source
from tallybayes.models.model import Model
from tallybayes.models.plan import Plan
from tallybayes.models.settings import Settings
from tallybayes.models.spelling import fold_categories
from tallybayes.models.statistics import Statistics

_FEW_ROWS = 200
_MOST_GROWTH = 20  # times those few


@dataclass(frozen=True)
class Learner:
    """Naive Bayes. Each other kind of model is a subclass that makes another plan."""

    kind: ClassVar[str] = "naive"
    has_structure: ClassVar[bool] = False  # the plan depends on the rows, which are read again

    families: Any = None
    settings: Settings = field(default_factory=Settings)
    n_jobs: int | None = None
    seed: int = 0

    def plan(self, source: Source) -> Plan:
        return Plan.of(source.head().table, self.families)

    def group_column(self, source: Source) -> Name | None:
        """The column whose groups this learner would find by itself, and hold out whole."""
        return None

    def align_with(self, model: Model) -> Self:
        """Return a learner whose models of other rows mean the same by their scores as this one."""
        return self

    def fit(self, source: Source) -> Model:
        model = self._fit(source)
        if max(source.n_rows, model.weight_learnt) < _FEW_ROWS and self.depends_on_rows(model.plan):
            return replace(model, most_weight=_MOST_GROWTH * model.weight_learnt)
        return model

    def _fit(self, source: Source) -> Model:
        return self.model_of(Statistics.of(self.plan(source), source, self.n_jobs))

    def depends_on_rows(self, plan: Plan) -> bool:
        """Whether other rows of the same columns might have given another plan."""
        return self.has_structure

    def model_of(self, statistics: Statistics) -> Model:
        if not statistics.class_weight.any():
            raise TallybayesError("The weights of all rows are zero. Give some row a weight.")
        statistics = fold_categories(statistics.keep_classes(statistics.class_weight > 0))
        return Model(self.kind, self.settings, statistics)
