"""Models without scikit-learn: what the command line and the estimators both stand on."""

from tallybayes.models.automatic.learner import AutoLearner
from tallybayes.models.dependence import AodeLearner, SpodeLearner, TanLearner
from tallybayes.models.learner import Learner
from tallybayes.models.ledger import Ledger
from tallybayes.models.model import Model
from tallybayes.models.plan import Group, Plan
from tallybayes.models.settings import Settings

LEARNERS: dict[str, type[Learner]] = {
    learner.kind: learner
    for learner in (Learner, SpodeLearner, AodeLearner, TanLearner, AutoLearner)
}

__all__ = ["LEARNERS", "Group", "Learner", "Ledger", "Model", "Plan", "Settings"]
