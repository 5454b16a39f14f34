"""Which terms AutoBayes tries, and which it believes.

A pair or a triple is a row of the positions of its columns, in order.
"""

from itertools import combinations

import numpy as np

from tallybayes._types import Array, Floats, Integers

_MOST_PAIRS = 2_100
_MOST_TRIPLES = 300
_USUAL_CLASSES = 30  # With more classes, each crosstab costs more, and fewer are tried.
_SCREENED_ROWS = 5_000
_LUCK = 5  # The best of a few terms strays further from its usual gain than the hundredth does.


def most_pairs(n_classes: int) -> int:
    return max(1, _MOST_PAIRS * _USUAL_CLASSES // max(n_classes, _USUAL_CLASSES))


def every(n_columns: int, size: int) -> Integers:
    return np.array(list(combinations(range(n_columns), size)), np.int64).reshape(-1, size)


def screened_pairs(levels: Array, strengths: Floats, errors: list[Floats], most: int) -> Integers:
    """Choose the pairs of the strongest columns, and those whose product best foretells errors.

    The second half finds columns that say nothing alone, at the cost of one matrix product for
    each class in `errors`. `levels` is [columns, rows].
    """
    strongest = np.sort(np.argsort(-strengths, kind="stable")[: int(np.sqrt(most))])
    rows = slice(None, None, 1 + levels.shape[1] // _SCREENED_ROWS)
    ranks = levels[:, rows].astype(np.float32)
    ranks -= ranks.mean(axis=1, keepdims=True)
    ranks /= np.maximum(ranks.std(axis=1, keepdims=True), 1e-6)
    promise = np.zeros((len(ranks), len(ranks)), np.float32)
    for each in errors:
        weighted = ranks * each[rows].astype(np.float32)
        # Over its variance by chance, which is large where the two columns go together.
        promise += (weighted @ ranks.T) ** 2 / (weighted**2 @ (ranks**2).T + 1)
    pairs = np.transpose(np.triu_indices(len(ranks), 1))
    promising = np.argpartition(-promise[pairs[:, 0], pairs[:, 1]], most // 2)[: most // 2]
    return np.unique(np.vstack([strongest[every(len(strongest), 2)], pairs[promising]]), axis=0)


def triples(n_columns: int, pairs: Integers, strengths: Floats) -> Integers:
    """All, if they are few. Else the first of the given pairs, each with each strong column."""
    if n_columns * (n_columns - 1) * (n_columns - 2) <= 6 * _MOST_TRIPLES:
        return every(n_columns, 3)
    thirds = np.argsort(-strengths, kind="stable")[: _MOST_TRIPLES // 8].tolist()
    found = {
        tuple(sorted((*pair, third)))
        for pair in pairs[: _MOST_TRIPLES // len(thirds)].tolist()
        for third in thirds
        if third not in pair
    }
    return np.array(sorted(found), np.int64).reshape(-1, 3)


def count_significant(gains: Floats, n_possible: int) -> int:
    """How many of the best gains are more than chance gives, by Benjamini and Hochberg's rule."""
    bars = _by_chance(np.arange(1, len(gains) + 1), n_possible)
    return int(np.flatnonzero(-np.sort(-gains) > bars).max(initial=-1)) + 1


def l1_penalties(gains: Floats, n_possible: int) -> Floats:
    """What each term pays for a unit of weight. This is what keeps the model from believing noise.

    A doubtful term pays what chance alone might have gained it. That is much where few of many
    terms are real, and little where most are. The penalty fades as a term's gain passes it.
    """
    bar = _by_chance(np.array(max(count_significant(gains, n_possible), 1)), n_possible)
    return bar * bar / np.maximum(gains, bar)


def _by_chance(ranks: Integers, n_possible: int) -> Floats:
    """The left-out gain that a useless term reaches at each rank: g, once in exp(g / 2) tries."""
    return 2 * np.log(max(n_possible, 1) / ranks) + _LUCK / ranks
