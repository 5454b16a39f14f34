"""The tally of counts: each column's sum in each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tallybayes._limits import check_tally_size
from tallybayes._record import require_array
from tallybayes._types import Array, Floats, Integers, Names
from tallybayes.columns import Labels, SparseRows
from tallybayes.features import Features
from tallybayes.kernels.linear import add_by_class, gaps_of
from tallybayes.tallies.base import (
    NOISE_MARGIN,
    TOLERANCE,
    PrecisionLost,
    Tally,
    difference,
    is_lost,
    rounding_of,
    select,
    subtract_counts,
)


@dataclass(frozen=True, eq=False)
class Sums(Tally, tag="sums"):
    weight: Floats  # [classes]
    sums: Floats  # [classes, columns]
    missing: Floats  # the weight of missing cells: [classes, columns], or [classes, 1] of zeros
    noise: Floats | None = None  # what forgetting large values has left in `sums`, likewise

    @classmethod
    def of(
        cls, features: Features, columns: Names, labels: Labels, threshold: float | None
    ) -> Self:
        """Tally a block. With a threshold, a cell counts as 1 above it, and otherwise as 0."""
        n_classes = len(labels.classes)
        check_tally_size(n_classes, len(columns), "columns")
        numbers = readable(features.numbers(columns), threshold)
        sums, missing = np.zeros((n_classes, len(columns))), np.zeros((n_classes, 1))
        if add_by_class(numbers, threshold, labels.codes, labels.weights, sums):
            check_cells(features, columns, numbers, threshold)
            missing = np.zeros_like(sums)
            add_by_class(gaps_of(numbers), None, labels.codes, labels.weights, missing)
        return cls(labels.class_weight(), sums, missing)

    def observed(self) -> Floats:
        """The weight of the cells that were not missing."""
        return np.maximum(self.weight[:, None] - self.missing, 0)

    def __add__(self, other: Self) -> Self:
        weight, missing = self.weight + other.weight, self.missing + other.missing
        return type(self)(weight, self.sums + other.sums, missing, self._noise_with(other))

    def __sub__(self, other: Self) -> Self:
        difference(*np.broadcast_arrays(self.observed(), other.observed()))
        weight = subtract_counts(self.weight, other.weight)
        missing = subtract_counts(*np.broadcast_arrays(self.missing, other.missing))
        sums = difference(self.sums, other.sums)

        noise = rounding_of(self.sums, other.sums)
        if (earlier := self._noise_with(other)) is not None:
            noise += earlier
        emptied = np.broadcast_to(weight[:, None] <= missing, sums.shape)
        sums[emptied & (sums <= NOISE_MARGIN * noise)] = 0
        noise[emptied] = 0
        if (lost := is_lost(sums, noise)).any():
            raise PrecisionLost(int(lost.any(axis=0).argmax()))
        matters = noise.max(initial=0) > TOLERANCE / 1000
        return type(self)(weight, sums, missing, noise if matters else None)

    def select_classes(self, chosen: Integers) -> Self:
        weight, sums, missing = (select(a, chosen) for a in (self.weight, self.sums, self.missing))
        noise = None if self.noise is None else select(self.noise, chosen)
        return type(self)(weight, sums, missing, noise)

    def select_columns(self, chosen: Integers) -> Self:
        observed = select(np.broadcast_to(self.observed(), self.sums.shape), chosen, axis=1)
        sums = select(self.sums, chosen, axis=1)
        noise = None if self.noise is None else select(self.noise, chosen, axis=1)
        return type(self)(self.weight, sums, self.weight[:, None] - observed, noise)

    def check(self, n_classes: int, n_columns: int) -> None:
        require_array(self.weight, (n_classes,))
        require_array(self.sums, (n_classes, n_columns))
        require_array(self.missing, (n_classes, 1 if self.missing.shape[1] == 1 else n_columns))
        if self.noise is not None:
            require_array(self.noise, (n_classes, n_columns))

    def _noise_with(self, other: Self) -> Floats | None:
        if self.noise is None or other.noise is None:
            return other.noise if self.noise is None else self.noise
        return self.noise + other.noise


def readable(numbers: Array | SparseRows, threshold: float | None) -> Array | SparseRows:
    """Sum the sparse cells that share a place, if they are to be compared to a threshold."""
    if isinstance(numbers, SparseRows) and threshold is not None:
        return numbers.without_repeats()
    return numbers


def check_cells(
    features: Features, columns: Names, numbers: Array | SparseRows, threshold: float | None
) -> None:
    """Refuse what made a kernel report an unusual cell, unless it is only missing."""
    if isinstance(numbers, SparseRows):
        numbers.check_indices()
    features.check_numbers(columns, signed=threshold is not None)
