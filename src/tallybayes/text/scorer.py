"""A linear function of bags of features, laid out for scoring."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallybayes._kernel import kernel
from tallybayes.text.bags import Amounts, Bags
from tallybayes.text.spans import Offsets, prefetch
from tallybayes.text.vocabulary import Numbers

Rows = NDArray[np.uint32]

# A feature met in this share of the classes gets a weight for each, which adds up as a vector.
_FULL_SHARE = 0.25
_AHEAD = 12


@dataclass(frozen=True, eq=False)
class Scorer:
    """score(x, c) = per_document[c] + sum over features j of x[j] (per_token[c] + w[j, c]).

    w is zero wherever class c never met feature j, which is nearly everywhere, so it is sparse:
    feature j has `weights[rows[j]:rows[j + 1]]`, for the `classes` in the same places.
    """

    rows: Rows
    classes: Numbers
    weights: Amounts
    per_token: Amounts
    per_document: Amounts

    @staticmethod
    def of(by_class: Bags, width: int, per_token: Amounts, per_document: Amounts) -> "Scorer":
        """Turn w, given as a bag for each class, to the order of the features."""
        rows = np.zeros(width + 2, np.uint32)
        size = _lay_out(by_class.numbers, len(by_class), rows)
        classes, weights = np.zeros(size, np.uint32), np.zeros(size)
        _fill(by_class.offsets, by_class.numbers, by_class.amounts, rows, classes, weights)
        return Scorer(rows, classes, weights, per_token, per_document)

    def token_scores(self, bags: Bags) -> Amounts:
        """[bags, classes]: the score without `per_document`."""
        scores = np.outer(bags.totals(), self.per_token)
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
    amounts: Amounts,
    rows: Rows,
    classes: Numbers,
    weights: Amounts,
) -> None:
    n_classes = len(offsets) - 1
    filled = np.zeros(len(rows), np.uint32)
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
    amounts: Amounts,
    rows: Rows,
    classes: Numbers,
    weights: Amounts,
    scores: Amounts,
) -> None:
    n_classes, last = np.uintp(scores.shape[1]), len(numbers) - 1
    for bag in range(len(offsets) - 1):
        for entry in range(offsets[bag], offsets[bag + 1]):
            prefetch(rows, numbers[min(entry + 2 * _AHEAD, last)])
            soon = rows[numbers[min(entry + _AHEAD, last)]]
            prefetch(weights, soon)
            prefetch(classes, soon)
            amount = amounts[entry] if len(amounts) else 1.0
            first, end = np.uintp(rows[numbers[entry]]), np.uintp(rows[numbers[entry] + 1])
            if end - first == n_classes:
                for label in range(n_classes):
                    scores[bag, label] += amount * weights[first + label]
            else:
                for place in range(first, end):
                    scores[bag, classes[place]] += amount * weights[place]
