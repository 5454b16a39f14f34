"""A linear function of bags of features, laid out for scoring."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallybayes._kernel import kernel, prefetch
from tallybayes._types import Floats
from tallybayes.text.bags import Bags
from tallybayes.text.hashing import Numbers
from tallybayes.text.spans import Offsets

Rows = NDArray[np.uint32]

# A feature met in this share of the classes gets a weight for each, which adds up as a vector.
_FULL_SHARE = 0.25
_AHEAD = 24


@dataclass(frozen=True, eq=False)
class WordScorer:
    """score(x, c) = per_document[c] + sum over features j of x[j] (per_token[c] + w[j, c]).

    w is zero wherever class c never met feature j, which is nearly everywhere, so it is sparse:
    feature j has `weights[rows[j]:rows[j + 1]]`, for the `classes` in the same places.
    """

    rows: Rows
    classes: Numbers
    weights: Floats
    per_token: Floats
    per_document: Floats

    @staticmethod
    def of(
        by_class: Bags, width: int, per_token: Floats, per_document: Floats | None = None
    ) -> "WordScorer":
        """Turn w, given as a bag for each class, to the order of the features."""
        rows = np.zeros(width + 2, np.uint32)
        size = _lay_out(by_class.numbers, len(by_class), rows)
        classes, weights = np.zeros(size, np.uint32), np.zeros(size)
        entries = (by_class.offsets, by_class.numbers, by_class.amounts)
        _fill(*entries, rows, classes, weights, np.zeros_like(rows))
        per_document = np.zeros_like(per_token) if per_document is None else per_document
        return WordScorer(rows, classes, weights, per_token, per_document)

    def scores(self, bags: Bags, whole: NDArray[np.bool_]) -> Floats:
        """[bags, classes]. Only a bag that is a whole document gets `per_document`."""
        scores = np.outer(bags.totals(), self.per_token) + np.outer(whole, self.per_document)
        table = (self.rows, self.classes, self.weights)
        _add(bags.offsets, bags.numbers, bags.amounts, *table, scores)
        return scores


@kernel
def _lay_out(numbers: Numbers, n_classes: int, rows: Rows) -> int:
    """Find where each feature's weights begin, and return how many there are in all."""
    for number in numbers:
        rows[number] += 1
    total = 0
    for row in range(len(rows)):
        size = n_classes if rows[row] >= _FULL_SHARE * n_classes else rows[row]
        rows[row] = total
        total += size
    return total


@kernel
def _fill(
    offsets: Offsets,
    numbers: Numbers,
    amounts: Floats,
    rows: Rows,
    classes: Numbers,
    weights: Floats,
    filled: Rows,
) -> None:
    n_classes = len(offsets) - 1
    for label in range(n_classes):
        for entry in range(offsets[label], offsets[label + 1]):
            number = numbers[entry]
            full = rows[number + 1] - rows[number] == n_classes
            place = rows[number] + (label if full else filled[number])
            filled[number] += 1
            classes[place], weights[place] = label, amounts[entry]


@kernel
def _add(
    offsets: Offsets,
    numbers: Numbers,
    amounts: Floats,
    rows: Rows,
    classes: Numbers,
    weights: Floats,
    scores: Floats,
) -> None:
    n_classes, last = np.uintp(scores.shape[1]), len(numbers) - 1
    for bag in range(len(offsets) - 1):
        for entry in range(offsets[bag], offsets[bag + 1]):
            prefetch(rows, numbers[min(entry + 2 * _AHEAD, last)])
            soon = rows[numbers[min(entry + _AHEAD, last)]]
            for cache_line in range(3):
                prefetch(weights, soon + 8 * cache_line)
            prefetch(classes, soon)
            amount = amounts[entry] if len(amounts) else 1.0
            first, end = np.uintp(rows[numbers[entry]]), np.uintp(rows[numbers[entry] + 1])
            if end - first == n_classes:
                for label in range(n_classes):
                    scores[bag, label] += amount * weights[first + label]
            else:
                for place in range(first, end):
                    scores[bag, classes[place]] += amount * weights[place]
