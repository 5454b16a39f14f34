"""The term by which a known group, such as a customer met in training, gets its own evidence.

All other terms were chosen for new groups, which get nothing from this one.
"""

from dataclasses import replace

import numpy as np

from tallybayes._types import Name
from tallybayes.families.structured.weighted_crosstabs import WeightedCrosstabs
from tallybayes.features import Axes
from tallybayes.kernels.posterior import to_probabilities
from tallybayes.learners.automatic.holdout import N_FOLDS, Holdout
from tallybayes.learners.automatic.terms import cross_validated
from tallybayes.models.plan import Group, Plan
from tallybayes.tallies.grid import as_crosstabs

_WEIGHTS = np.linspace(0, 1.5, 16)
_SCORED_ROWS = 5_000  # plenty to fit one weight
_MOST_CELLS = 40_000  # rows times classes
_SHRINKING = 2  # times a column's, which makes it four rows


def with_group_term(plan: Plan, name: Name, holdout: Holdout) -> Plan:
    """The plan with a term for the column, weighted on rows whose siblings stay in the tallies."""
    holdout = replace(holdout, groups=None)
    rows = np.flatnonzero(holdout.folds <= N_FOLDS * _SCORED_ROWS // holdout.n_rows)
    rows = rows[:: 1 + len(rows) * len(holdout.labels.classes) // _MOST_CELLS]
    labels = holdout.labels.rows(rows)
    scores = np.log(holdout.labels.class_weight()) + [bias for _, bias in plan.bias]
    for group in plan.groups:
        scores = scores + cross_validated(group, holdout, rows).sum(axis=0)

    def term(weight: float) -> Group:
        axes, unit = Axes.of([name], [None]), _SHRINKING * holdout.unit
        return Group(plain_crosstabs(axes, 0, weight, unit), (name,))

    [evidence] = cross_validated(term(1), holdout, rows)

    def loss(weight: float) -> float:
        chances = scores + weight * evidence
        to_probabilities(chances, np.zeros(chances.shape[1]))
        own = chances[np.arange(len(rows)), labels.codes]
        return -labels.weights @ np.log(np.maximum(own, 1e-300))

    return replace(plan, groups=(*plan.groups, term(min(_WEIGHTS, key=loss))), found_group=name)


def plain_crosstabs(axes: Axes, width: float, weight: float, unit: float) -> WeightedCrosstabs:
    """A term for each axis alone, all with one width of smoothing and one weight."""
    ones, no_interactions = np.ones(len(axes)), as_crosstabs(np.zeros(0, np.int64))
    return WeightedCrosstabs(axes, no_interactions, width * ones, weight * ones, 0 * ones, unit)
