"""Complement scores of training documents, each as if it had not been learnt."""

import numpy as np
from numpy.typing import NDArray

from tallybayes._kernel import kernel
from tallybayes._types import Floats, Integers
from tallybayes.text.bags import Bags
from tallybayes.text.instructions import LANES, add_difference, prefetch
from tallybayes.text.scorer import Rows, WordScorer
from tallybayes.text.spans import Offsets
from tallybayes.text.vocabulary import Numbers

# One for each of the LANES of a vector, so that trying them all costs no more than trying one.
ALPHAS = np.array([0.003, 0.03, 0.3, 3.0])

# Logarithms are looked up by the leading bits of a float32, which gives them to within 0.002.
_DROPPED_BITS = 15
_AHEAD = 16

Singles = NDArray[np.float32]


def held_out_scores(
    counts: Bags, width: int, learnt: Bags, asked: Floats, labels: Integers
) -> Singles:
    """[alphas, documents, classes]: sum over j of q[j] (ln(M[c] + alpha V) - ln(M[c, j] + alpha)).

    M sums `counts` over the classes other than c, less what the document itself brought, which
    is `learnt`. q is `asked`, entry for entry. The scores are centred over the classes.
    """
    by_feature = WordScorer.of(counts, width, np.zeros(len(counts)))
    table = (by_feature.rows, by_feature.classes, by_feature.weights, counts.feature_totals(width))
    scores = np.zeros((len(learnt), len(counts), LANES), np.float32)
    documents = (learnt.offsets, learnt.numbers, learnt.amounts, asked, labels)
    _add_features(*documents, *table, _logarithms(), scores)

    in_class = counts.totals()
    own = learnt.totals()[:, None] * (labels[:, None] != np.arange(len(counts)))
    others = np.maximum(in_class.sum() - in_class - own, 0)
    length = learnt.totals(asked)[:, None]
    by_alpha = np.ascontiguousarray(scores.transpose(2, 0, 1))
    for alpha, at_alpha in zip(ALPHAS, by_alpha, strict=True):
        normaliser = np.log(others + alpha * max(width, 1))
        at_alpha += length * (normaliser - normaliser.mean(axis=1, keepdims=True))
    return by_alpha - by_alpha.mean(axis=2, keepdims=True)


def _logarithms() -> Singles:
    """ln(m + alpha) for each alpha, at the middle of each cell of finite float32 values m."""
    infinity = int(np.float32(np.inf).view(np.uint32))
    middles = np.arange(1 << _DROPPED_BITS - 1, infinity, 1 << _DROPPED_BITS, dtype=np.uint32)
    return np.log(middles.view(np.float32)[:, None] + ALPHAS.astype(np.float32))


@kernel
def _cell(mass: float) -> np.uint32:
    return np.uint32(np.float32(min(max(mass, 1e-30), 1e30)).view(np.uint32) >> _DROPPED_BITS)


@kernel
def _add_features(
    offsets: Offsets,
    numbers: Numbers,
    learnt: Floats,
    asked: Floats,
    labels: Integers,
    rows: Rows,
    classes: Numbers,
    counts: Floats,
    totals: Floats,
    logarithms: Singles,
    scores: Singles,
) -> None:
    """Visit only the classes that met a feature: the rest share one value, which is left out."""
    n_classes, last = scores.shape[1], len(numbers) - 1
    for bag in range(len(offsets) - 1):
        label = labels[bag]
        for entry in range(offsets[bag], offsets[bag + 1]):
            prefetch(rows, numbers[min(entry + 2 * _AHEAD, last)])
            prefetch(totals, numbers[min(entry + _AHEAD, last)])
            prefetch(counts, rows[numbers[min(entry + _AHEAD, last)]])
            number, amount = numbers[entry], np.float32(asked[entry])
            if amount == 0:
                continue
            total, own = totals[number], learnt[entry]
            shared = _cell(total - own)
            first, end = np.int64(rows[number]), np.int64(rows[number + 1])
            for place in range(first, end):
                other = np.int64(
                    place - first if end - first == n_classes else classes[np.uintp(place)]
                )
                cell = _cell(total - counts[np.uintp(place)] - own * (other != label))
                add_difference(scores, bag * n_classes + other, amount, logarithms, shared, cell)
