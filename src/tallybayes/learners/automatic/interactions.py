"""The pairs and triples of columns that earn a term in AutoBayes."""

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.learners.automatic import candidates
from tallybayes.learners.automatic.left_out import CrosstabScorer, ScoredCrosstabs
from tallybayes.learners.automatic.weighting import AddedTerms, Weighting
from tallybayes.tallies.grid import as_crosstabs

_PAIR_WIDTHS = (1 / 64, 1 / 20)
_TRIPLE_WIDTHS = (0, 1 / 32)
_PENALTY = 1.0  # on top of that of chance, since each interaction lengthens an explanation
_MOST_PAIRS, _MOST_TRIPLES = 150, 50
_MOST_CELLS = 2_000_000  # in the crosstabs that one round keeps
_SCREENED_CLASSES = 3

MOST_INTERACTIONS = _MOST_PAIRS + _MOST_TRIPLES


def add_interactions(
    scorer: CrosstabScorer,
    weighting: Weighting,
    for_pairs: Integers,
    for_triples: Integers,
    gains: Floats,
) -> tuple[ScoredCrosstabs, list[AddedTerms]]:
    """Add pairs and then triples to the weighting, given some columns' axes and gains."""
    n_columns, n_rows = len(gains), scorer.class_weight.sum()
    alone = scorer.scored(as_crosstabs(for_pairs), _PAIR_WIDTHS).likelihoods
    tried = _pairs_to_try(scorer, weighting, for_pairs, gains)
    tried = tried[_is_small(scorer, for_pairs[tried], max(n_rows, 1_000))]
    pairs = scorer.scored(as_crosstabs(*for_pairs[tried].T), _PAIR_WIDTHS)
    parts, n_possible = alone[tried].max(axis=1), n_columns * (n_columns - 1) // 2
    chosen, pair_terms = _add_best(scorer, weighting, pairs, parts, n_possible, _MOST_PAIRS)
    weights = pair_terms.weights

    best = np.maximum.outer(alone, alone)
    best[*tried.T] = np.maximum(parts, pairs.likelihoods)
    by_worth = np.argsort(-weights * pairs.gains[chosen], kind="stable")[: (weights > 0).sum()]
    tried = candidates.triples(n_columns, tried[chosen[by_worth]], gains)
    tried = tried[_is_small(scorer, for_triples[tried], n_rows / len(scorer.class_weight))]
    triples = scorer.scored(for_triples[tried], _TRIPLE_WIDTHS)
    parts = best[tried[:, [0, 0, 1]], tried[:, [1, 2, 2]]].max(axis=1)
    further, triple_terms = _add_best(scorer, weighting, triples, parts, len(tried), _MOST_TRIPLES)
    both = zip(pairs.take(chosen), triples.take(further), strict=True)
    return ScoredCrosstabs(*map(np.concatenate, both)), [pair_terms, triple_terms]


def _pairs_to_try(
    scorer: CrosstabScorer, weighting: Weighting, axes: Integers, gains: Floats
) -> Integers:
    n_classes = len(scorer.class_weight)
    most = candidates.most_pairs(n_classes)
    if len(axes) * (len(axes) - 1) <= 2 * most:
        return candidates.every(len(axes), 2)
    commonest = np.argsort(-scorer.class_weight)[: min(n_classes - 1, _SCREENED_CLASSES)]
    errors = [weighting.errors(label) for label in commonest]
    levels = scorer.sample.levels[axes][:, scorer.rows]
    return candidates.screened_pairs(levels, gains, errors, most)


def _is_small(scorer: CrosstabScorer, crosstabs: Integers, most: float) -> Array:
    """Whether each crosstab has at most so many combinations of values, and is cheap to keep."""
    combinations = (scorer.sample.sizes[crosstabs] - 1).prod(axis=1, dtype=float)
    return combinations <= min(most, _MOST_CELLS / 4 / len(scorer.class_weight))


def _add_best(
    scorer: CrosstabScorer,
    weighting: Weighting,
    terms: ScoredCrosstabs,
    parts: Floats,
    n_possible: int,
    most: int,
) -> tuple[Integers, AddedTerms]:
    """Add the terms that beat both naive Bayes and the likelihood of their own best part.

    Their positions among the candidates come first in the result.
    """
    inflation = scorer.design_effects(terms.crosstabs)
    merits = np.minimum(terms.gains, terms.likelihoods - parts) / inflation
    n_chosen = min(most, candidates.count_significant(merits, n_possible))
    chosen = np.argsort(-merits, kind="stable")[:n_chosen]
    chosen = chosen[np.cumsum(scorer.cells(terms.crosstabs[chosen])) <= _MOST_CELLS]
    if not len(chosen):
        return chosen, weighting.add_unfilled(np.zeros(0))
    penalties = inflation * (_PENALTY + candidates.l1_penalties(merits, n_possible))
    added = weighting.add_unfilled(penalties[chosen])
    scorer.fill_evidence(terms.crosstabs[chosen], terms.widths[chosen], added.evidence)
    weighting.fit(roughly=True)
    return chosen, added
