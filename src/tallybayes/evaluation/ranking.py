"""How well each class's probability ranks its rows above the rest, in bounded memory."""

from typing import NamedTuple

import numpy as np

from tallybayes._types import Floats, Integers

EXACT_SCORES = 2**20  # rows times classes
_LEAST_CELLS = 256


class Curve(NamedTuple):
    """An ROC curve, from (0, 0) to (1, 1)."""

    false_positive_rate: Floats
    true_positive_rate: Floats

    def area(self) -> float:
        return float(np.trapezoid(self.true_positive_rate, self.false_positive_rate))


class _Cells(NamedTuple):
    """The weight of a class's own rows, and of the others, at each score in rising order."""

    keys: Integers
    inside: Floats
    outside: Floats
    dropped_bits: int


class Ranking:
    """Exact up to `limit` distinct scores. Past that, neighbouring scores share a cell.

    A score's key is the bits of its odds, which tell probabilities near 1 apart as finely as those
    near 0. Cells are joined by dropping the keys' low bits.
    """

    def __init__(self, n_classes: int, limit: float) -> None:
        self._limit = limit
        self._cells = [_Cells(np.empty(0, np.int64), np.empty(0), np.empty(0), 0)] * n_classes
        self._waiting: list[tuple[Floats, Integers, Floats]] = []
        self._n_waiting = 0

    def add(self, probabilities: Floats, truth: Integers, weights: Floats) -> None:
        self._waiting.append((probabilities, truth, weights))
        self._n_waiting += probabilities.size
        if self._n_waiting > self._limit:
            self._sort_in()

    def curves(self) -> dict[int, Curve]:
        """For each class that has both rows and rivals, by its position."""
        self._sort_in()
        return {
            label: Curve(_rising(cells.outside), _rising(cells.inside))
            for label, cells in enumerate(self._cells)
            if cells.inside.any() and cells.outside.any()
        }

    def _sort_in(self) -> None:
        if not self._n_waiting:
            return
        probabilities, truth, weights = map(np.concatenate, zip(*self._waiting, strict=True))
        self._waiting, self._n_waiting = [], 0
        for label, old in enumerate(self._cells):
            shares = np.minimum(probabilities[:, label], 1)
            with np.errstate(divide="ignore"):
                keys = (shares / (1 - shares)).view(np.int64) >> old.dropped_bits
            inside = weights * (truth == label)
            cells = _Cells(
                np.append(old.keys, keys),
                np.append(old.inside, inside),
                np.append(old.outside, weights - inside),
                old.dropped_bits,
            )
            self._cells[label] = self._joined(*cells)

    def _joined(self, keys: Integers, inside: Floats, outside: Floats, dropped_bits: int) -> _Cells:
        order = np.argsort(keys)
        keys, most = keys[order], max(_LEAST_CELLS, self._limit / len(self._cells))
        while np.count_nonzero(is_first := np.diff(keys, prepend=-1)) > most:
            keys, dropped_bits = keys >> 2, dropped_bits + 2
        starts = np.flatnonzero(is_first)
        inside, outside = (np.add.reduceat(each[order], starts) for each in (inside, outside))
        return _Cells(keys[starts], inside, outside, dropped_bits)


def _rising(weights: Floats) -> Floats:
    """The share of the weight at or above each score, from the top down."""
    sums = np.append(0, np.cumsum(weights[::-1]))
    return sums / sums[-1]
