"""AutoBayes: terms of evidence from tables and text, with weights fitted on rows left out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tallybayes._types import Array, Floats, Integers, Names
from tallybayes.columns import Labels
from tallybayes.engine import Source, add_up
from tallybayes.families.base import Family
from tallybayes.families.structured.scaled import Scaled
from tallybayes.families.structured.weighted_tables import WeightedTables
from tallybayes.families.text import Text
from tallybayes.learners.automatic.tables import fit_tables, most_terms
from tallybayes.learners.automatic.text import TextTerms
from tallybayes.learners.automatic.weighting import Weighting
from tallybayes.learners.naive import Learner
from tallybayes.learners.survey import Survey
from tallybayes.models.ledger import Ledger
from tallybayes.models.model import Model
from tallybayes.models.plan import Group, Plan
from tallybayes.schema.axes import Axes
from tallybayes.tallies.grid import as_tables
from tallybayes.text.held_out import ALPHAS

_EVIDENCE_BYTES = 192 * 2**20
_FOLDS = 5
_MOST_EVIDENCE = 1e3  # stands in for the infinite evidence of an impossible value


@dataclass(frozen=True)
class _GroupTerms:
    """Of a text column, or of the columns that were given some family."""

    columns: Names
    evidence: Array  # [terms, rows, classes]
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
        """And for each group of the plan, its ledger if that is known."""
        survey = Survey.of(source, self.families, self.seed)
        unit = _unit(survey.labels.weights)
        labels = survey.labels._replace(weights=survey.labels.weights / unit)
        sizes = [len(ALPHAS) if isinstance(g.family, Text) else 1 for g in survey.others]
        n_terms = most_terms(len(survey.columns)) + sum(sizes)
        rows = self._rows(len(labels.codes), Weighting.row_bytes(len(labels.classes), n_terms))
        others = [self._terms_of(group, source, survey, rows, unit) for group in survey.others]
        sample = replace(survey.finely(survey.columns), labels=labels) if survey.columns else None

        if len(labels.classes) == 1:  # There is nothing to fit, but other classes may come later.
            table = _unfitted(sample.axes) if sample else None
            weights, biases = np.repeat(1 / np.array(sizes), sizes), np.zeros(1)
        else:
            weighting = Weighting(labels.class_weight(), _some(labels, rows), n_terms)
            for terms in others:
                weighting.add_scores(terms.evidence)
            weighting.fit(roughly=sample is not None)
            table = fit_tables(sample, rows, weighting, self.n_jobs) if sample else None
            weights, biases = weighting.weights, weighting.biases

        by_group = zip(others, np.split(weights, np.cumsum(sizes, dtype=int)), strict=False)
        groups = [Group(terms.family(own), terms.columns) for terms, own in by_group]
        plan = survey.plan(replace(table, unit=unit) if table else None, groups)
        bias = tuple(zip(labels.classes, biases.tolist(), strict=True))
        ledgers = [None] * bool(table) + [terms.ledger for terms in others]
        return replace(plan, undecided=(), bias=bias), ledgers

    def _rows(self, n_rows: int, row_bytes: int) -> slice | Integers:
        """As many of the sample's rows as there is memory for the evidence of."""
        most = max(1, _EVIDENCE_BYTES // row_bytes)
        if n_rows <= most:
            return slice(None)
        return np.sort(np.random.default_rng(self.seed).choice(n_rows, most, replace=False))

    def _terms_of(
        self, group: Group, source: Source, survey: Survey, rows: slice | Integers, unit: float
    ) -> _GroupTerms:
        family, columns = group.family, group.columns
        if isinstance(family, Text):
            text = TextTerms.of(family, columns[0], source, survey.sample, self.n_jobs, rows, unit)
            return _GroupTerms(columns, text.evidence, text.family, text.ledger)
        evidence = self._cross_validated(group, survey, rows)[None]
        return _GroupTerms(columns, evidence, lambda weights: Scaled(family, float(weights[0])))

    def _cross_validated(self, group: Group, survey: Survey, rows: slice | Integers) -> Floats:
        """A family has no formula for leaving one row out, but the tallies of folds add."""
        table, labels, family = survey.sample.table, survey.labels, group.family
        chosen = np.arange(table.n_rows)[rows]
        evidence = np.zeros((len(chosen), len(labels.classes)))
        if len(labels.classes) == 1:
            return evidence
        folds = np.random.default_rng([self.seed, 1]).permutation(table.n_rows) % _FOLDS
        tallies = [
            family.tally(table.rows(own), group.columns, _some(labels, own))
            for own in (np.flatnonzero(folds == fold) for fold in np.unique(folds))
        ]
        for fold in np.unique(folds[chosen]):
            held, rest = folds[chosen] == fold, add_up(tallies[:fold] + tallies[fold + 1 :])
            likelihood, scores = (
                family.estimate(rest, group.columns, self.settings.alpha),
                evidence[held],
            )
            likelihood.add_evidence(table.rows(chosen[held]), scores)
            evidence[held] = np.maximum(scores, -1e300)
        return np.maximum(evidence - evidence.max(axis=1, keepdims=True), -_MOST_EVIDENCE)


def _some(labels: Labels, rows: slice | Integers) -> Labels:
    return Labels(labels.codes[rows], labels.classes, labels.weights[rows])


def _unit(weights: Floats) -> float:
    """The weight that counts as one row. Fractions only compare rows, so their scale is ours."""
    if not (weights % 1).any():
        return 1.0
    scaled = weights / weights.max()
    return float(weights.max() * (scaled**2).sum() / scaled.sum())


def _unfitted(axes: Axes) -> WeightedTables:
    ones, no_interactions = np.ones(len(axes)), as_tables(np.zeros(0, np.int64))
    return WeightedTables(axes, no_interactions, ones / 32, ones / np.sqrt(len(axes)), 0 * ones)
