"""Bags of numbered features: a sparse matrix with a row for each document, or for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallybayes._record import Record, require, require_array
from tallybayes._types import Floats, Integers
from tallybayes.kernels.bags import drop_unknown, scale_to_unit_length, sum_groups, sum_sets
from tallybayes.kernels.codes import rows_by_group
from tallybayes.kernels.lookup import starts_of
from tallybayes.text.hashing import Numbers
from tallybayes.text.spans import Bytes, Offsets

# In place of amounts that are all 1.
ONES: Floats = np.empty(0)


@dataclass(frozen=True, eq=False)
class Bags(Record, tag="bags"):
    """Bag i holds `amounts[k]` of feature `numbers[k]`, for `offsets[i] <= k < offsets[i + 1]`.

    >>> documents = Bags(np.array([0, 3, 4, 5]), np.array([0, 1, 0, 1, 1], np.uint32), ONES)
    >>> classes = documents.summed(np.array([0, 1, 0]), np.ones(3), groups=2, width=2)
    >>> classes.owners().tolist(), classes.numbers.tolist(), classes.amounts.tolist()
    ([0, 0, 1], [0, 1, 1], [2.0, 2.0, 1.0])
    """

    offsets: Offsets
    numbers: Numbers
    amounts: Floats

    @staticmethod
    def joined(parts: Sequence["Bags"]) -> "Bags":
        return Bags(
            starts_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.numbers for part in parts]),
            np.concatenate([part.amounts for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def owners(self) -> NDArray[np.intp]:
        """The bag that each entry is in."""
        return self.spread(np.arange(len(self)))

    def spread(self, per_bag: NDArray[Any]) -> NDArray[Any]:
        """Each bag's value, repeated for each of its entries."""
        return np.repeat(per_bag, np.diff(self.offsets))

    def totals(self, per_entry: Floats | None = None) -> Floats:
        """The sum over each bag of `per_entry`, which defaults to the amounts."""
        values = self.amounts if per_entry is None else per_entry
        totals = np.diff(self.offsets).astype(np.float64)
        if len(values):
            filled = totals > 0
            totals[filled] = np.add.reduceat(values, self.offsets[:-1][filled])
        return totals

    def totals_by_set(self, sets: Bytes, n_sets: int) -> Floats:
        """Sum each bag's amounts by the set `sets[j]` of each feature j, as [sets, bags]."""
        totals = np.zeros((n_sets, len(self)))
        sum_sets(self.offsets, self.numbers, self.amounts, sets, totals)
        return totals

    def feature_totals(self, width: int) -> Floats:
        return np.bincount(self.numbers, self.amounts, width).astype(np.float64, copy=False)

    def with_amounts(self, amounts: Floats) -> "Bags":
        return Bags(self.offsets, self.numbers, amounts)

    def times(self, per_feature: Floats) -> "Bags":
        return self.with_amounts(self.amounts * per_feature.take(self.numbers))

    def at_unit_length(self, per_feature: Floats) -> "Bags":
        """Return bags with amounts in these proportions, whose squares sum to 1 or are all 0."""
        amounts = np.empty(len(self.numbers))
        scale_to_unit_length(self.offsets, self.numbers, per_feature, amounts)
        return self.with_amounts(amounts)

    def renumber(self, new_numbers: NDArray[Any]) -> "Bags":
        return Bags(self.offsets, np.asarray(new_numbers, np.uint32)[self.numbers], self.amounts)

    def keep(self, kept: NDArray[np.bool_]) -> "Bags":
        return Bags(starts_of(kept)[self.offsets], self.numbers[kept], self.amounts[kept])

    def take(self, chosen: Integers) -> "Bags":
        """The bags at these positions. At -1 stands an empty one."""
        sizes = np.append(np.diff(self.offsets), 0)[chosen]
        offsets = starts_of(sizes)
        entries = np.arange(offsets[-1]) + np.repeat(self.offsets[chosen] - offsets[:-1], sizes)
        amounts = self.amounts[entries] if len(self.amounts) else ONES
        return Bags(offsets, self.numbers[entries], amounts)

    def of_features(self, chosen: Integers, width: int) -> "Bags":
        """Keep the chosen of `width` features, numbered by their places among those."""
        new_numbers = np.full(width, len(chosen), np.uint32)
        new_numbers[chosen] = np.arange(len(chosen))
        renumbered = self.renumber(new_numbers)
        return renumbered.keep(renumbered.numbers < len(chosen))

    def transpose(self, width: int) -> "Bags":
        """A bag for each feature, of the bags that hold it, in their order."""
        offsets = starts_of(np.bincount(self.numbers, minlength=width))
        order = rows_by_group(self.numbers.astype(np.int64), width)
        return Bags(offsets, self.owners().astype(np.uint32)[order], self.amounts[order])

    def known(self, width: int, once: bool) -> "Bags":
        """Drop the features numbered `width`, and with `once` each document's repeats too."""
        offsets, numbers = np.zeros_like(self.offsets), np.empty(len(self.numbers) + 1, np.uint32)
        drop_unknown(self.offsets, self.numbers, width, once, offsets, numbers)
        return Bags(offsets, numbers[: offsets[-1]], ONES)

    def summed(self, labels: NDArray[Any], weights: Floats, groups: int, width: int) -> "Bags":
        """Sum the weighted bags of each label, listing each feature once."""
        order = np.argsort(labels, kind="stable")
        bounds = starts_of(np.bincount(labels, minlength=groups))
        room = min(len(self.numbers), groups * width) + 1
        offsets = np.zeros(groups + 1, np.int64)
        numbers, amounts = np.empty(room, np.uint32), np.empty(room)
        bags = (self.offsets, self.numbers, self.amounts, np.array(weights, np.float64))
        sum_groups(*bags, order, bounds, width, offsets, numbers, amounts)
        return Bags(offsets, numbers[: offsets[-1]].copy(), amounts[: offsets[-1]].copy())

    def check(self, n_bags: int, width: int) -> None:
        """Reject arrays from a damaged file, before a kernel reads past them."""
        require_array(self.offsets, (n_bags + 1,), np.int64)
        require_array(self.numbers, (int(self.offsets[-1]),), np.uint32)
        require_array(self.amounts, self.numbers.shape)
        require(self.offsets[0] == 0 and (np.diff(self.offsets) >= 0).all(), "a matrix of words")
        cells = np.sort(self.owners() * width + self.numbers)
        require((self.numbers < width).all() and np.diff(cells).all(), "a matrix of words")
