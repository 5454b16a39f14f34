"""AutoBayes: terms of evidence from tables and text, with weights fitted on rows left out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.engine import Source
from tallybayes.families.base import Family
from tallybayes.families.structured.weighted_tables import WeightedTables
from tallybayes.families.text import Text
from tallybayes.learners.automatic.holdout import Holdout, labels_at
from tallybayes.learners.automatic.tables import fit_tables, most_terms
from tallybayes.learners.automatic.terms import GroupTerms, ScaledTerms
from tallybayes.learners.automatic.text import TextTerms
from tallybayes.learners.automatic.weighting import Weighting
from tallybayes.learners.naive import Learner
from tallybayes.learners.survey import Survey
from tallybayes.models.model import Model
from tallybayes.models.plan import Group, Plan
from tallybayes.schema.axes import Axes
from tallybayes.tallies.grid import as_tables
from tallybayes.text.held_out import ALPHAS

_EVIDENCE_BYTES = 192 * 2**20


class _TextTerms(GroupTerms):
    n_terms = len(ALPHAS)

    @cached_property
    def _text(self) -> TextTerms:
        family, holdout = self.group.family, self.holdout
        assert isinstance(family, Text)
        name = self.group.columns[0]
        return TextTerms.of(
            family, name, self.source, holdout.sample, holdout.n_jobs, unit=holdout.unit
        )

    def left_out_evidence(self, rows: Integers) -> Array:
        return self._text.evidence[:, rows]

    def weighted(self, weights: Floats, biases: Floats) -> Family[Any]:
        return self._text.family(weights)


@dataclass(frozen=True)
class AutoLearner(Learner):
    kind = "auto"
    has_structure = True

    def fit(self, source: Source) -> Model:
        return replace(super().fit(source), seed=self.seed)

    def plan(self, source: Source) -> Plan:
        survey = Survey.of(source, self.families, self.seed)
        holdout = Holdout.of(survey.sample, self.seed, self.n_jobs)
        others = [_terms_of(group, holdout, source) for group in survey.others]
        classes = holdout.labels.classes
        fit = _fitted if len(classes) > 1 else _unfitted
        table, weights, biases = fit(survey, holdout, others)

        ends = np.cumsum([terms.n_terms for terms in others], dtype=int)
        groups = [
            Group(terms.weighted(own, biases), terms.group.columns)
            for terms, own in zip(others, np.split(weights, ends), strict=False)
        ]
        plan = survey.plan(replace(table, unit=holdout.unit) if table else None, groups)
        return replace(plan, undecided=(), bias=tuple(zip(classes, biases.tolist(), strict=True)))


def _terms_of(group: Group, holdout: Holdout, source: Source) -> GroupTerms:
    kind = _TextTerms if isinstance(group.family, Text) else ScaledTerms
    return kind(group, holdout, source)


def _fitted(
    survey: Survey, holdout: Holdout, others: list[GroupTerms]
) -> tuple[WeightedTables | None, Floats, Floats]:
    """The family of the table; the weights, of which the first are the others'; and the biases."""
    labels = holdout.labels
    n_terms = most_terms(len(survey.columns)) + sum(terms.n_terms for terms in others)
    most_rows = _EVIDENCE_BYTES // Weighting.row_bytes(len(labels.classes), n_terms)
    if others and not survey.columns:
        most_rows = min(most_rows, max(terms.most_rows for terms in others))
    rows = holdout.at_most(max(most_rows, 1))

    weighting = Weighting(labels.class_weight(), labels_at(labels, rows), n_terms)
    for terms in others:
        weighting.add_scores(terms.left_out_evidence(rows))
    weighting.fit(roughly=bool(survey.columns))
    table = None
    if survey.columns:
        sample = replace(survey.finely(survey.columns), labels=labels)
        table = fit_tables(sample, rows, weighting, holdout.n_jobs)
    return table, weighting.weights, weighting.biases


def _unfitted(
    survey: Survey, holdout: Holdout, others: list[GroupTerms]
) -> tuple[WeightedTables | None, Floats, Floats]:
    """The same for rows of one class. There is nothing to fit, but others may come later."""
    table = _plain_tables(survey.finely(survey.columns).axes) if survey.columns else None
    sizes = np.array([terms.n_terms for terms in others], int)
    return table, np.repeat(1 / sizes, sizes), np.zeros(1)


def _plain_tables(axes: Axes) -> WeightedTables:
    ones, no_interactions = np.ones(len(axes)), as_tables(np.zeros(0, np.int64))
    return WeightedTables(axes, no_interactions, ones / 32, ones / np.sqrt(len(axes)), 0 * ones)
