"""AutoBayes: terms of evidence from tables and text, with weights fitted on rows left out."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tallybayes._types import Floats, Name
from tallybayes.engine import Source
from tallybayes.families.structured.weighted_crosstabs import WeightedCrosstabs
from tallybayes.families.text import Text
from tallybayes.learners.automatic.group_term import plain_crosstabs, with_group_term
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.automatic.left_out import CrosstabScorer
from tallybayes.learners.automatic.preparation import Preparation, PreparingLearner
from tallybayes.learners.automatic.selection import fit_crosstabs, most_terms
from tallybayes.learners.automatic.terms import GroupTerms, ScaledTerms
from tallybayes.learners.automatic.text import TextTerms
from tallybayes.learners.automatic.trees import fit_trees
from tallybayes.learners.automatic.weighting import Weighting
from tallybayes.learners.sample import LevelSample
from tallybayes.models.model import Model
from tallybayes.models.plan import Group, Plan
from tallybayes.models.trees import DEFAULT_TREES, Trees

_EVIDENCE_BYTES = 192 * 2**20


@dataclass(frozen=True)
class AutoLearner(PreparingLearner):
    kind = "auto"

    trees: int = DEFAULT_TREES  # the most

    def fit(self, source: Source) -> Model:
        return replace(super().fit(source), seed=self.seed, most_trees=self.trees)

    def plan(self, source: Source) -> Plan:
        prepared = Preparation.of(source, self.families, self.seed, self.n_jobs)
        roles, holdout, sample = prepared.roles, prepared.holdout, prepared.levels
        others = [_terms_of(group, holdout, source) for group in roles.others]
        classes = holdout.labels.classes
        if len(classes) > 1:
            fit = _fitted(sample, holdout, others, roles.given_bins, self.trees)
        else:
            fit = _unfitted(sample, holdout, others)

        groups = [
            Group(terms.weighted(weights, fit.biases), terms.group.columns)
            for terms, weights in zip(others, fit.weights, strict=True)
        ]
        plan = roles.plan(fit.crosstabs, [*fit.discriminants, *groups])
        bias = tuple(zip(classes, fit.biases.tolist(), strict=True))
        plan = replace(plan, undecided=(), bias=bias, trees=fit.trees)
        if prepared.group is None or prepared.group.is_measurement:
            return plan
        return with_group_term(plan, prepared.group.name, holdout)


class _Fit(NamedTuple):
    crosstabs: WeightedCrosstabs | None
    discriminants: list[Group]
    weights: list[Floats]  # of each group that keeps a family of its own
    biases: Floats
    trees: Trees | None = None


def _terms_of(group: Group, holdout: Holdout, source: Source) -> GroupTerms:
    kind = TextTerms if isinstance(group.family, Text) else ScaledTerms
    return kind(group, holdout, source)


def _fitted(
    sample: LevelSample | None,
    holdout: Holdout,
    others: list[GroupTerms],
    only_binned: Container[Name],
    most_trees: int,
) -> _Fit:
    labels = holdout.labels
    n_terms = most_terms(len(sample.axes)) if sample else 0
    n_terms += sum(terms.n_terms for terms in others)
    most_rows = _EVIDENCE_BYTES // Weighting.row_bytes(len(labels.classes), n_terms)
    if others and not sample:
        most_rows = min(most_rows, max(terms.most_rows for terms in others))
    rows = holdout.at_most(max(most_rows, 1))

    weighting = Weighting(labels.class_weight(), labels.rows(rows), n_terms)
    added = [weighting.add_scores(terms.left_out_evidence(rows)) for terms in others]
    weighting.fit(roughly=sample is not None)
    if sample is None:
        return _Fit(None, [], [terms.weights for terms in added], weighting.biases)
    scorer = CrosstabScorer(replace(sample, labels=labels), holdout, rows)
    crosstabs, discriminants, ranked = fit_crosstabs(scorer, weighting, only_binned)
    trees = fit_trees(scorer, ranked, weighting.probabilities(), most_trees) if most_trees else None
    weights = [terms.weights for terms in added]
    return _Fit(crosstabs, discriminants, weights, weighting.biases, trees)


def _unfitted(sample: LevelSample | None, holdout: Holdout, others: list[GroupTerms]) -> _Fit:
    """Make a plain structure for rows of one class, since other classes may come later."""
    weights = [np.full(terms.n_terms, 1 / terms.n_terms) for terms in others]
    crosstabs = None
    if sample:
        crosstabs = plain_crosstabs(sample.axes, 1 / 32, len(sample.axes) ** -0.5, holdout.unit)
    return _Fit(crosstabs, [], weights, np.zeros(1))
