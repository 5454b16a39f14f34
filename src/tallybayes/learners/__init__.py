"""The kinds of model. A learner chooses a structure, and then tallies the rows by it."""

from tallybayes.learners.automatic.learner import AutoLearner
from tallybayes.learners.dependence import AodeLearner, SpodeLearner, TanLearner
from tallybayes.learners.naive import Learner

LEARNERS: dict[str, type[Learner]] = {
    learner.kind: learner
    for learner in (Learner, SpodeLearner, AodeLearner, TanLearner, AutoLearner)
}

__all__ = ["LEARNERS", "Learner"]
