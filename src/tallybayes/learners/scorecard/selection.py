"""Which columns go on a scorecard, and with what weights."""

from typing import NamedTuple

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.columns import Labels
from tallybayes.families.structured.card import UNLISTED, prior_counts
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.automatic.weighting import AddedTerms, Weighting
from tallybayes.learners.scorecard.binning import Binning

_USUAL_WIDTH = 30  # columns


class Selection(NamedTuple):
    columns: Integers
    weights: Floats
    bias: float  # added to the event's log-odds


def left_out_evidence(binning: Binning, levels: Array, labels: Labels, holdout: Holdout) -> Array:
    """Return each row's evidence against its own class, from counts that lack it or its fold."""
    counts, prior = binning.counts, prior_counts(binning.counts)
    cells = (2 * (binning.bins % len(counts))).take(levels) + labels.codes
    if holdout.is_grouped:
        cells += holdout.folds * counts.size
        held = np.bincount(cells, labels.weights, (holdout.folds.max() + 1) * counts.size)
        counts = counts - held.reshape(-1, *counts.shape)
    shrunk = counts + prior
    own = shrunk.take(cells) - (0 if holdout.is_grouped else holdout.left_out)
    rivals = shrunk[..., ::-1] * prior / prior[::-1]
    evidence = np.log(rivals.take(cells) / own, dtype=np.float32)
    if binning.counts[UNLISTED].any():
        evidence[binning.bins[levels] == UNLISTED] = 0
    return evidence


def select_columns(
    evidence: list[Array],
    labels: Labels,
    optimism: Floats,
    design_effects: Floats,
    most: int,
    width: int,
) -> Selection:
    """Choose at least one of the columns, given the evidence of each, and fit their weights.

    They are the best of `width` columns. A weight must exceed its standard error, and by more in a
    wide table, where the luckiest of n columns of noise has a Wald statistic near 2 ln n.
    """
    least_wald = max(1.0, 2 * np.log(width / _USUAL_WIDTH))
    weighting = Weighting(labels.class_weight(), labels, len(evidence))
    terms = weighting.add(evidence, optimism * design_effects)
    weighting.fit()
    used = np.flatnonzero(terms.weights)
    if len(used) == 0:
        return Selection(np.arange(1), np.zeros(1), 0.0)
    covariance = _covariance(terms, used, labels)
    chosen = used[_prune(terms.weights[used], covariance, design_effects[used], most, least_wald)]
    weighting.rule_out(terms.span.start + np.delete(np.arange(len(evidence)), chosen))
    weighting.fit()
    return Selection(chosen, terms.weights[chosen], np.diff(weighting.biases).item())


def _covariance(terms: AddedTerms, used: Integers, labels: Labels) -> Floats:
    """Return the covariance of some terms' weights: their part of the inverse of the Hessian."""
    variances = labels.weights * terms.weighting.probabilities().prod(axis=1)
    with_bias = np.vstack([terms.evidence[used, 0], 1 - 2 * labels.codes], dtype=np.float32)
    root = with_bias * np.sqrt(variances, dtype=np.float32)
    return np.linalg.inv(root @ root.T + np.eye(len(root)))[:-1, :-1]


def _prune(
    weights: Floats, covariance: Floats, design_effects: Floats, most: int, least_wald: float
) -> list[int]:
    """Drop the column of least Wald statistic, in turn, and return those that stay.

    The others are moved to where the loss's quadratic model has its least without that column,
    so of two columns that say the same, the one that stays takes over the other's weight.
    """
    kept = list(range(len(design_effects)))
    while len(kept) > 1:
        variances = covariance.diagonal()[kept] * design_effects[kept]
        wald = np.maximum(weights[kept], 0) ** 2 / variances
        if len(kept) <= most and wald.min() >= least_wald:
            break
        weakest = kept.pop(wald.argmin())
        pull = covariance[weakest] / covariance[weakest, weakest]
        weights = weights - pull * weights[weakest]
        covariance = covariance - np.outer(pull, covariance[weakest])
    return kept
