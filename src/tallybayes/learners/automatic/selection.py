"""The structure of a table in AutoBayes: its bins, how far to smooth them, and its interactions.

Terms join in rounds: columns, pairs, triples and the discriminants. All are scored on rows that
are left out.
"""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from tallybayes._types import Floats, Integers, Name
from tallybayes.columns import compact
from tallybayes.families.structured.discriminants import TITLES, Discriminants
from tallybayes.families.structured.weighted_crosstabs import SHARED_WIDTH, WeightedCrosstabs
from tallybayes.learners.automatic import candidates, discriminants
from tallybayes.learners.automatic.interactions import MOST_INTERACTIONS, add_interactions
from tallybayes.learners.automatic.left_out import CrosstabScorer, ScoredCrosstabs
from tallybayes.learners.automatic.weighting import AddedTerms, Weighting
from tallybayes.learners.sample import LevelSample
from tallybayes.models.plan import Group
from tallybayes.tallies.grid import NO_AXIS, as_crosstabs

_COLUMN_WIDTHS = (0, 1 / 256, 1 / 128, 1 / 64, 1 / 32, 1 / 16, 1 / 8)
_MOST_COLUMNS = 2_000  # that can have a weight of their own
_DISCRIMINANT_PENALTY = 1.0


def most_terms(n_axes: int) -> int:
    return 1 + min(n_axes, _MOST_COLUMNS) + min(n_axes**3, MOST_INTERACTIONS) + len(TITLES)


def fit_crosstabs(
    scorer: CrosstabScorer, weighting: Weighting, only_binned: Container[Name]
) -> tuple[WeightedCrosstabs, list[Group], Integers]:
    """Add the table's terms to a weighting of the scorer's rows, and fit it.

    Gives the family of the crosstabs; the discriminants' group if they earn a weight, without the
    columns that are `only_binned`; and the axes of the columns, from the most promising down.
    """
    n_axes = len(scorer.sample.axes)
    singles = scorer.scored(as_crosstabs(np.arange(n_axes)), _COLUMN_WIDTHS)
    distinct = _distinct(scorer.sample)
    shared = _add_shared_term(scorer, weighting, distinct)
    chosen, columns = _add_columns(scorer, weighting, singles.take(distinct))
    weighting.fit(roughly=True)

    scorer, for_pairs, for_triples = scorer.coarsen(chosen)
    gains = singles.gains[chosen]
    found, rounds = add_interactions(scorer, weighting, for_pairs, for_triples, gains)
    groups = _add_discriminants(scorer, weighting, singles.take(chosen), only_binned)
    weighting.fit()

    of_found = np.concatenate([terms.weights for terms in rounds])
    kept = found.take(of_found > 0)
    coarse = np.setdiff1d(kept.crosstabs, np.arange(NO_AXIS, n_axes))
    of_axes = np.zeros(n_axes + len(coarse))
    of_axes[chosen] = columns.weights
    renumbered = n_axes + np.searchsorted(coarse, kept.crosstabs)
    family = WeightedCrosstabs(
        axes=scorer.sample.axes.select([*range(n_axes), *coarse]),
        interactions=np.where(kept.crosstabs < n_axes, kept.crosstabs, renumbered),
        widths=np.concatenate([singles.widths, np.zeros(len(coarse)), kept.widths]),
        weights=np.concatenate([of_axes, of_found[of_found > 0]]),
        shared=shared.weights * np.isin(np.arange(n_axes), distinct),
        unit=scorer.holdout.unit,
    )
    paired = {family.axes.name(axis) for axis in family.interactions[:, :2].ravel().tolist()}
    is_alone = np.array([family.axes.name(axis) not in paired for axis in chosen], bool)
    ranked = chosen[np.lexsort((-gains, is_alone))]
    earned = [_weighted(group, terms.weights) for group, terms in groups if terms.weights.any()]
    return family, earned, ranked


def _weighted(group: Group, weights: Floats) -> Group:
    assert isinstance(group.family, Discriminants)
    return Group(replace(group.family, weights=weights), group.columns)


def _distinct(sample: LevelSample) -> Integers:
    """The axes that vary, and that are not copies of an earlier one."""
    firsts: dict[bytes, int] = {}
    for axis, levels in enumerate(sample.levels[:-1]):
        if (levels != levels[0]).any():
            firsts.setdefault(levels.tobytes(), axis)
    return np.array(list(firsts.values()), np.int64)


def _add_shared_term(scorer: CrosstabScorer, weighting: Weighting, axes: Integers) -> AddedTerms:
    """Add the sum of all columns' evidence, broadly smoothed."""
    evidence = scorer.summed_evidence(as_crosstabs(axes), SHARED_WIDTH)
    # A negative penalty pulls toward that weight, so that a handful of rows gives naive Bayes.
    return weighting.add([evidence], -1 / np.sqrt([max(len(axes), 1)]))


def _add_columns(
    scorer: CrosstabScorer, weighting: Weighting, singles: ScoredCrosstabs
) -> tuple[Integers, AddedTerms]:
    """Add a term for each of the strongest columns, whose axes come first in the result."""
    best = np.sort(np.argsort(-singles.gains, kind="stable")[:_MOST_COLUMNS])
    inflation = scorer.design_effects(singles.crosstabs)
    penalties = inflation * candidates.l1_penalties(singles.gains / inflation, len(singles.gains))
    added = weighting.add_unfilled(penalties[best])
    scorer.fill_evidence(singles.crosstabs[best], singles.widths[best], added.evidence)
    return singles.crosstabs[best, 0], added


def _add_discriminants(
    scorer: CrosstabScorer,
    weighting: Weighting,
    singles: ScoredCrosstabs,
    only_binned: Container[Name],
) -> list[tuple[Group, AddedTerms]]:
    """Add the two discriminants over the strongest columns of numbers, if there are enough."""
    axes, holdout = scorer.sample.axes, scorer.holdout
    by_gain: Floats = singles.crosstabs[np.argsort(-singles.gains, kind="stable"), 0]
    is_cut = axes.is_binned & (scorer.sample.sizes[:-1] > 2)  # The levels include missing.
    numeric = [a for a in by_gain if is_cut[a] and axes.columns[a] not in only_binned]
    strongest = sorted(numeric[: discriminants.most_columns(len(holdout.labels.classes))])
    columns = compact([axes.columns[axis] for axis in strongest])
    group = discriminants.unweighted_discriminants(holdout, columns)
    if group is None:
        return []
    evidence = discriminants.left_out_evidence(group, holdout, scorer.rows)
    inflation = scorer.design_effects(as_crosstabs(np.array(strongest))).mean()
    penalties = np.full(len(evidence), _DISCRIMINANT_PENALTY * inflation)
    return [(group, weighting.add(map(weighting.against_own_class, evidence), penalties))]
