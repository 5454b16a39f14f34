"""Honest error estimates: put the rows into folds, fit without each, and score what was left out.

Each step reads a stream, and keeps only sums.
"""

from tallybayes.evaluation.fitting import Fitted, fit_folds
from tallybayes.evaluation.folds import Folds
from tallybayes.evaluation.result import Evaluation
from tallybayes.evaluation.scoreboard import Scoreboard
from tallybayes.evaluation.scored import Scored
from tallybayes.evaluation.scoring import evaluate, held_out

__all__ = [
    "Evaluation",
    "Fitted",
    "Folds",
    "Scoreboard",
    "Scored",
    "evaluate",
    "fit_folds",
    "held_out",
]
