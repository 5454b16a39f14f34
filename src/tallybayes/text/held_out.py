"""Complement scores of training documents, each as if it had not been learnt."""

import numpy as np

from tallybayes._types import Float32s, Floats, Integers
from tallybayes.kernels.held_out import DROPPED_BITS, add_features
from tallybayes.text.bags import Bags
from tallybayes.text.scorer import WordScorer

# Four fill a vector, so that trying them all costs no more than trying one.
ALPHAS = np.array([0.003, 0.03, 0.3, 3.0])


class HeldOut:
    """score(c) = sum over j of q[j] (ln(M[c] + alpha V) - ln(M[c, j] + alpha)), at each alpha.

    M sums the counts of the classes other than c, less what the document itself brought to them.
    """

    def __init__(self, counts: Bags, width: int) -> None:
        self.totals = counts.feature_totals(width)
        self._by_feature = WordScorer.of(counts, width, np.zeros(len(counts)))
        self._in_class = counts.totals()
        self._logarithms = _logarithms()

    def scores(self, learnt: Bags, asked: Floats, labels: Integers) -> Float32s:
        """[alphas, documents, classes], centred over classes. `asked` is q for each entry."""
        n_classes, table = len(self._in_class), self._by_feature
        sums = np.zeros((len(learnt), n_classes, len(ALPHAS)), np.float32)
        documents = (learnt.offsets, learnt.numbers, learnt.amounts, asked, labels)
        counts = (table.rows, table.classes, table.weights, self.totals)
        add_features(*documents, *counts, self._logarithms, sums)

        own = learnt.totals()[:, None] * (labels[:, None] != np.arange(n_classes))
        others = np.maximum(self._in_class.sum() - self._in_class - own, 0)
        normalisers = np.log(others + ALPHAS[:, None, None] * max(len(self.totals), 1))
        scores = sums.transpose(2, 0, 1) + learnt.totals(asked)[:, None] * normalisers
        return (scores - scores.mean(axis=2, keepdims=True)).astype(np.float32, order="C")


def _logarithms() -> Float32s:
    """ln(m + alpha) for each alpha, at the middle of each cell of finite float32 values m."""
    infinity = int(np.float32(np.inf).view(np.uint32))
    middles = np.arange(1 << DROPPED_BITS - 1, infinity, 1 << DROPPED_BITS, dtype=np.uint32)
    return np.log(middles.view(np.float32)[:, None] + ALPHAS.astype(np.float32))
