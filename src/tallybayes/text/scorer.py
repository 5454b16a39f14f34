"""A linear function of bags of features, laid out for scoring."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallybayes._types import Floats
from tallybayes.kernels.bags import add_weights, fill_weights, lay_out_weights
from tallybayes.text.bags import Bags
from tallybayes.text.hashing import Numbers
from tallybayes.text.spans import Bytes

Rows = NDArray[np.uint32]

# A feature met in this share of the classes gets a weight for each, which adds up as a vector.
_FULL_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class WordScorer:
    """score(x, c) = per_document[c] + the sum over features j of

        x[j] word_weights[j] (per_token[sets[j], c] + w[j, c])

    w is zero wherever class c never met feature j, which is nearly everywhere, so it is sparse:
    feature j has `weights[rows[j]:rows[j + 1]]`, for the `classes` in the same places.
    """

    rows: Rows
    classes: Numbers
    weights: Floats
    per_token: Floats  # [sets, classes]
    per_document: Floats
    sets: Bytes | None = None  # Without it, there is one set.
    word_weights: Floats | None = None  # Without it, each is 1.

    @staticmethod
    def of(
        by_class: Bags, width: int, per_token: Floats, per_document: Floats | None = None
    ) -> "WordScorer":
        """Turn w, given as a bag for each class, to the order of the features."""
        rows = np.zeros(width + 2, np.uint32)
        size = lay_out_weights(by_class.numbers, len(by_class), _FULL_SHARE * len(by_class), rows)
        classes, weights = np.zeros(size, np.uint32), np.zeros(size)
        entries = (by_class.offsets, by_class.numbers, by_class.amounts)
        fill_weights(*entries, rows, classes, weights)
        per_document = np.zeros(len(by_class)) if per_document is None else per_document
        return WordScorer(rows, classes, weights, per_token, per_document)

    def scores(self, bags: Bags, whole: NDArray[np.bool_]) -> Floats:
        """Score bags, as [bags, classes]. Only a whole document gets `per_document`."""
        if self.word_weights is not None:
            bags = bags.times(self.word_weights)
        scores = np.outer(whole, self.per_document)
        if self.sets is None:
            totals = bags.totals()[None]
        else:
            totals = bags.totals_by_set(self.sets, len(self.per_token))
        for amount, per_token in zip(totals, self.per_token, strict=True):
            scores += np.outer(amount, per_token)
        matrix = (self.rows, self.classes, self.weights)
        add_weights(bags.offsets, bags.numbers, bags.amounts, *matrix, scores)
        return scores
