"""AutoBayes: terms of evidence from tables and text, with weights fitted on rows left out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.columns import Labels
from tallybayes.engine import Source, add_up
from tallybayes.families.base import Family
from tallybayes.families.grid import as_tables
from tallybayes.families.scaled import Scaled
from tallybayes.families.text import Text
from tallybayes.families.weighted import WeightedTables
from tallybayes.models.automatic_tables import fit_tables, most_terms
from tallybayes.models.automatic_text import TextTerms
from tallybayes.models.learner import Learner
from tallybayes.models.ledger import Ledger
from tallybayes.models.model import Model
from tallybayes.models.plan import Group, Plan
from tallybayes.models.survey import Survey
from tallybayes.models.weighting import Weighting

_EVIDENCE_BYTES = 256 * 2**20
_GROUP_RIDGE = 0.01  # A whole group has few weights, which need little holding back.
_FOLDS = 5
_MOST_EVIDENCE = 1e4  # stands in for the infinite evidence of an impossible value


@dataclass(frozen=True)
class _GroupTerms:
    """Of a text column, or of the columns that were given some family."""

    evidence: Array  # [terms, sample rows, classes]
    family: Callable[[Floats], Family[Any]]
    ledger: Ledger | None = None  # over all rows, if it had to be made already


@dataclass(frozen=True)
class AutoLearner(Learner):
    kind = "auto"
    has_structure = True

    def plan(self, source: Source) -> Plan:
        return self._structure(source)[0]

    def fit(self, source: Source) -> Model:
        """Tallying text is most of the work, so what the structure needed is not done again."""
        plan, ledgers = self._structure(source)
        untallied = tuple(g for g, own in zip(plan.groups, ledgers, strict=True) if own is None)
        known = [own.keeping(own.class_weight > 0) for own in ledgers if own]
        if untallied or not known:
            rest = Ledger.of(replace(plan, groups=untallied), source, self.n_jobs)
            known.append(rest.keeping(rest.class_weight > 0))
        tallies = {
            g.columns: t for own in known for g, t in zip(own.plan.groups, own.tallies, strict=True)
        }
        in_order = tuple(tallies[group.columns] for group in plan.groups)
        model = self.model_of(replace(known[-1], plan=plan, tallies=in_order))
        return replace(model, seed=self.seed)

    def _structure(self, source: Source) -> tuple[Plan, list[Ledger | None]]:
        survey = Survey.of(source, self.families, self.seed)
        others = [self._terms_of(group, source, survey) for group in survey.others]
        sizes = [len(terms.evidence) for terms in others]
        if len(survey.labels.classes) > 1:
            table, weights, biases = self._fitted(survey, others)
        else:
            table, biases = _unfitted(survey), np.zeros(1)
            weights = np.repeat(1 / np.array(sizes), sizes)
        groups = [
            Group(terms.family(own), group.columns)
            for group, terms, own in zip(
                survey.others, others, np.split(weights, np.cumsum(sizes, dtype=int)), strict=False
            )
        ]
        bias = tuple(zip(survey.labels.classes, biases.tolist(), strict=True))
        plan = replace(survey.plan(table, groups), undecided=(), bias=bias)
        return plan, [None] * (table is not None) + [terms.ledger for terms in others]

    def _fitted(
        self, survey: Survey, others: list[_GroupTerms]
    ) -> tuple[WeightedTables | None, Floats, Floats]:
        """The table's family, the weights of the other terms, and the biases."""
        unit = _unit(survey.labels.weights)
        labels = survey.labels._replace(weights=survey.labels.weights / unit)
        n_terms = most_terms(len(survey.columns)) + sum(len(terms.evidence) for terms in others)
        rows = self._rows(len(labels.codes), Weighting.row_bytes(len(labels.classes), n_terms))
        weighting = Weighting(labels.class_weight(), _some(labels, rows), n_terms)
        for terms in others:
            weighting.add_scores(terms.evidence[:, rows], _GROUP_RIDGE)
        if not survey.columns:
            weighting.fit()
            return None, weighting.weights, weighting.biases
        sample = replace(survey.finely(survey.columns), labels=labels)
        table = replace(fit_tables(sample, rows, weighting, self.n_jobs), unit=unit)
        return table, weighting.weights, weighting.biases

    def _rows(self, n_rows: int, row_bytes: int) -> slice | Integers:
        """As many of the sample's rows as there is memory for the evidence of."""
        most = max(1, _EVIDENCE_BYTES // row_bytes)
        if n_rows <= most:
            return slice(None)
        return np.sort(np.random.default_rng(self.seed).choice(n_rows, most, replace=False))

    def _terms_of(self, group: Group, source: Source, survey: Survey) -> _GroupTerms:
        if isinstance(group.family, Text):
            text = TextTerms.of(group.family, group.columns[0], source, survey.sample, self.n_jobs)
            return _GroupTerms(text.evidence, text.family, text.ledger)
        evidence = self._cross_validated(group, survey)
        return _GroupTerms(evidence[None], lambda weights: Scaled(group.family, float(weights[0])))

    def _cross_validated(self, group: Group, survey: Survey) -> Floats:
        """A family has no formula for leaving one row out, but the tallies of folds add."""
        table, labels, family = survey.sample.table, survey.labels, group.family
        evidence = np.zeros((table.n_rows, len(labels.classes)))
        if len(labels.classes) == 1:
            return evidence
        shuffled = np.random.default_rng(self.seed).permutation(table.n_rows)
        folds = [np.sort(rows) for rows in np.array_split(shuffled, min(_FOLDS, table.n_rows))]
        blocks = [table.rows(rows) for rows in folds]
        tallies = [
            family.tally(block, group.columns, _some(labels, rows))
            for block, rows in zip(blocks, folds, strict=True)
        ]
        for fold, rows in enumerate(folds):
            rest, scores = add_up(tallies[:fold] + tallies[fold + 1 :]), evidence[rows]
            family.estimate(rest, group.columns, self.settings.alpha).add_evidence(
                blocks[fold], scores
            )
            scores = np.maximum(scores, -1e300)
            evidence[rows] = np.maximum(scores - scores.max(axis=1, keepdims=True), -_MOST_EVIDENCE)
        return evidence


def _some(labels: Labels, rows: slice | Integers) -> Labels:
    return Labels(labels.codes[rows], labels.classes, labels.weights[rows])


def _unit(weights: Floats) -> float:
    """The weight that counts as one row. Fractions only compare rows, so their scale is ours."""
    if not (weights % 1).any():
        return 1.0
    scaled = weights / weights.max()
    return float(weights.max() * (scaled**2).sum() / scaled.sum())


def _unfitted(survey: Survey) -> WeightedTables | None:
    """With one class there is nothing to fit, but other classes may be learnt later."""
    if not survey.columns:
        return None
    axes, ones = survey.finely(survey.columns).axes, np.ones(len(survey.columns))
    none, unit = as_tables(np.zeros(0, np.int64)), _unit(survey.labels.weights)
    return WeightedTables(axes, none, ones / 32, ones / np.sqrt(len(ones)), 0 * ones, unit)
