"""How a model comes to be: choose a plan, then tally the rows by it."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

from tallybayes._errors import TallybayesError
from tallybayes.engine import Source
from tallybayes.models.ledger import Ledger
from tallybayes.models.model import Model
from tallybayes.models.plan import Plan
from tallybayes.models.settings import Settings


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

    def fit(self, source: Source) -> Model:
        return self.model_of(Ledger.of(self.plan(source), source, self.n_jobs))

    def model_of(self, ledger: Ledger) -> Model:
        if not ledger.class_weight.any():
            raise TallybayesError("The weights of all rows are zero. Give some row a weight.")
        return Model(self.kind, self.settings, ledger.keeping(ledger.class_weight > 0))
