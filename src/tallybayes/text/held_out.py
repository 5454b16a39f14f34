"""Complement scores of training documents, each as if it had not been learnt."""

import numpy as np
from numpy.typing import NDArray

from tallybayes._kernel import kernel, prefetch
from tallybayes._types import Floats, Integers
from tallybayes.text.bags import Bags
from tallybayes.text.hashing import Numbers
from tallybayes.text.instructions import LANES, add_difference, signed
from tallybayes.text.scorer import Rows, WordScorer
from tallybayes.text.spans import Offsets

# One for each of the LANES of a vector, so that trying them all costs no more than trying one.
ALPHAS = np.array([0.003, 0.03, 0.3, 3.0])

# Logarithms are looked up by the leading bits of a float32, which gives them to within 0.002.
_DROPPED_BITS = 15
_AHEAD = 16

Singles = NDArray[np.float32]


class HeldOut:
    """score(c) = sum over j of q[j] (ln(M[c] + alpha V) - ln(M[c, j] + alpha)), at each alpha.

    M sums the counts of the classes other than c, less what the document itself brought to them.
    """

    def __init__(self, counts: Bags, width: int) -> None:
        self.totals = counts.feature_totals(width)
        self._by_feature = WordScorer.of(counts, width, np.zeros(len(counts)))
        self._in_class = counts.totals()
        self._logarithms = _logarithms()

    def scores(self, learnt: Bags, asked: Floats, labels: Integers) -> Singles:
        """[alphas, documents, classes], centred over classes. `asked` is q for each entry."""
        n_classes, table = len(self._in_class), self._by_feature
        sums = np.zeros((len(learnt), n_classes, LANES), np.float32)
        documents = (learnt.offsets, learnt.numbers, learnt.amounts, asked, labels)
        counts = (table.rows, table.classes, table.weights, self.totals)
        _add_features(*documents, *counts, self._logarithms, sums)

        own = learnt.totals()[:, None] * (labels[:, None] != np.arange(n_classes))
        others = np.maximum(self._in_class.sum() - self._in_class - own, 0)
        normalisers = np.log(others + ALPHAS[:, None, None] * max(len(self.totals), 1))
        scores = sums.transpose(2, 0, 1) + learnt.totals(asked)[:, None] * normalisers
        return (scores - scores.mean(axis=2, keepdims=True)).astype(np.float32, order="C")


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
    cells = np.empty(n_classes, np.uint32)
    for bag in range(len(offsets) - 1):
        label = labels[bag]
        for entry in range(offsets[bag], offsets[bag + 1]):
            prefetch(rows, numbers[min(entry + 2 * _AHEAD, last)])
            prefetch(totals, numbers[min(entry + _AHEAD, last)])
            soon = rows[numbers[min(entry + _AHEAD, last)]]
            for cache_line in range(3):
                prefetch(counts, soon + 8 * cache_line)
            prefetch(classes, soon)
            number, amount = numbers[entry], np.float32(asked[entry])
            if amount == 0:
                continue
            total, own = totals[number], learnt[entry]
            shared = _cell(total - own)
            first, size = np.uintp(rows[number]), np.uintp(rows[number + 1] - rows[number])
            for at in range(size):
                cells[at] = _cell(total - own - counts[first + at])
            for at in range(size):
                other = signed(at) if size == n_classes else signed(classes[first + at])
                # The complement of the document's own class never held it.
                cell = _cell(total - counts[first + at]) if other == label else cells[at]
                add_difference(scores, bag * n_classes + other, amount, logarithms, shared, cell)
