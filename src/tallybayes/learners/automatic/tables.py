"""The structure of a table in AutoBayes: its bins, how far to smooth them, and its interactions.

Terms join in three rounds: columns, pairs and triples. All are judged by rows that are left out.
"""

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.families.structured.weighted_tables import SHARED_WIDTH, WeightedTables
from tallybayes.learners.automatic import candidates
from tallybayes.learners.automatic.left_out import ScoredTables, TableScorer
from tallybayes.learners.automatic.weighting import Weighting
from tallybayes.learners.sample import LevelSample
from tallybayes.tallies.grid import NO_AXIS, as_tables

_COLUMN_WIDTHS = (0, 1 / 256, 1 / 128, 1 / 64, 1 / 32, 1 / 16, 1 / 8)
_PAIR_WIDTHS = (1 / 64, 1 / 20)
_TRIPLE_WIDTHS = (0, 1 / 32)
_INTERACTION_PENALTY = 1.0  # on top of that of chance, since each one lengthens an explanation

_MOST_COLUMNS, _MOST_PAIRS, _MOST_TRIPLES = 2_000, 150, 50  # that can have a weight of their own
_MOST_CELLS = 2_000_000  # in the tables that one round keeps
_SCREENED_CLASSES = 3


def most_terms(n_columns: int) -> int:
    return 1 + min(n_columns, _MOST_COLUMNS) + min(n_columns**3, _MOST_PAIRS + _MOST_TRIPLES)


def fit_tables(
    sample: LevelSample, rows: slice | Integers, weighting: Weighting, n_jobs: int | None
) -> WeightedTables:
    """Adds its terms to a weighting, which is of the given rows of the sample, and fits it."""
    scorer, n_columns = TableScorer(sample, rows, n_jobs), len(sample.axes)
    columns = scorer.scored(as_tables(np.arange(n_columns)), _COLUMN_WIDTHS)
    distinct, first = _distinct(sample), len(weighting.weights)
    broad = scorer.evidence(as_tables(distinct), np.full(len(distinct), SHARED_WIDTH))
    # A negative penalty pulls toward that weight, so that a handful of rows gives naive Bayes.
    weighting.add([sum(broad, np.float32(0))], -1 / np.sqrt([max(len(distinct), 1)]))

    best = np.sort(np.argsort(-columns.gains[distinct], kind="stable")[:_MOST_COLUMNS])
    chosen, penalties = (
        distinct[best],
        candidates.l1_penalties(columns.gains[distinct], len(distinct)),
    )
    weighting.add(scorer.evidence(columns.tables[chosen], columns.widths[chosen]), penalties[best])
    weighting.fit(roughly=True)

    scorer, for_pairs, for_triples = scorer.coarsened(chosen)
    found = _add_interactions(scorer, weighting, for_pairs, for_triples, columns.gains[chosen])
    weighting.fit()
    shared, own, later = np.split(weighting.weights[first:], [1, 1 + len(chosen)])
    kept = found.take(later > 0)
    coarse = np.setdiff1d(kept.tables, np.arange(NO_AXIS, n_columns))
    weights = np.zeros(n_columns + len(coarse))
    weights[chosen] = own
    renumbered = n_columns + np.searchsorted(coarse, kept.tables)
    return WeightedTables(
        axes=scorer.sample.axes.select([*range(n_columns), *coarse]),
        interactions=np.where(kept.tables < n_columns, kept.tables, renumbered),
        widths=np.concatenate([columns.widths, np.zeros(len(coarse)), kept.widths]),
        weights=np.concatenate([weights, later[later > 0]]),
        shared=shared * np.isin(np.arange(n_columns), distinct),
    )


def _distinct(sample: LevelSample) -> Integers:
    """The columns that vary, and that are not copies of an earlier one."""
    firsts: dict[bytes, int] = {}
    for column, levels in enumerate(sample.levels[:-1]):
        if (levels != levels[0]).any():
            firsts.setdefault(levels.tobytes(), column)
    return np.array(list(firsts.values()), np.int64)


def _add_interactions(
    scorer: TableScorer,
    weighting: Weighting,
    for_pairs: Integers,
    for_triples: Integers,
    gains: Floats,
) -> ScoredTables:
    """Among some columns, of which these are the axes and the gains."""
    n_columns, n_rows = len(gains), scorer.class_weight.sum()
    alone = scorer.scored(as_tables(for_pairs), _PAIR_WIDTHS).likelihoods
    tried = _pairs_to_try(scorer, weighting, for_pairs, gains)
    tried = tried[_is_small(scorer, for_pairs[tried], max(n_rows, 1_000))]
    pairs = scorer.scored(as_tables(*for_pairs[tried].T), _PAIR_WIDTHS)
    parts, n_possible = alone[tried].max(axis=1), n_columns * (n_columns - 1) // 2
    chosen, weights = _add_best(scorer, weighting, pairs, parts, n_possible, _MOST_PAIRS)

    best = np.maximum.outer(alone, alone)
    best[*tried.T] = np.maximum(parts, pairs.likelihoods)
    by_worth = np.argsort(-weights * pairs.gains[chosen], kind="stable")[: (weights > 0).sum()]
    tried = candidates.triples(n_columns, tried[chosen[by_worth]], gains)
    tried = tried[_is_small(scorer, for_triples[tried], n_rows / len(scorer.class_weight))]
    triples = scorer.scored(for_triples[tried], _TRIPLE_WIDTHS)
    parts = best[tried[:, [0, 0, 1]], tried[:, [1, 2, 2]]].max(axis=1)
    further, _ = _add_best(scorer, weighting, triples, parts, len(tried), _MOST_TRIPLES)
    both = zip(pairs.take(chosen), triples.take(further), strict=True)
    return ScoredTables(*map(np.concatenate, both))


def _pairs_to_try(
    scorer: TableScorer, weighting: Weighting, axes: Integers, gains: Floats
) -> Integers:
    n_classes = len(scorer.class_weight)
    most = candidates.most_pairs(n_classes)
    if len(axes) * (len(axes) - 1) <= 2 * most:
        return candidates.every(len(axes), 2)
    commonest = np.argsort(-scorer.class_weight)[: min(n_classes - 1, _SCREENED_CLASSES)]
    errors = [weighting.errors(label) for label in commonest]
    return candidates.screened_pairs(
        scorer.sample.levels[axes][:, scorer.rows], gains, errors, most
    )


def _is_small(scorer: TableScorer, tables: Integers, most: float) -> Array:
    """Whether each table has at most so many combinations of values, and is cheap to keep."""
    combinations = (scorer.sample.sizes[tables] - 1).prod(axis=1, dtype=float)
    return combinations <= min(most, _MOST_CELLS / 4 / len(scorer.class_weight))


def _add_best(
    scorer: TableScorer,
    weighting: Weighting,
    terms: ScoredTables,
    parts: Floats,
    n_possible: int,
    most: int,
) -> tuple[Integers, Floats]:
    """Add the terms that beat both naive Bayes and the likelihood of their own best part.

    Gives their positions and their weights.
    """
    merits = np.minimum(terms.gains, terms.likelihoods - parts)
    chosen = np.argsort(-merits, kind="stable")[
        : min(most, candidates.count_significant(merits, n_possible))
    ]
    chosen = chosen[np.cumsum(scorer.cells(terms.tables[chosen])) <= _MOST_CELLS]
    if not len(chosen):
        return chosen, np.zeros(0)
    penalties = _INTERACTION_PENALTY + candidates.l1_penalties(merits, n_possible)[chosen]
    weighting.add(scorer.evidence(terms.tables[chosen], terms.widths[chosen]), penalties)
    weighting.fit(roughly=True)
    return chosen, weighting.weights[-len(chosen) :]
