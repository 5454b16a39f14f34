"""The tally of counts: each column's sum in each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tallybayes._kernel import kernel, prefetch
from tallybayes._limits import MAX_MAGNITUDE, check_tally_size
from tallybayes._record import require_array
from tallybayes._types import Array, Floats, Integers, Names
from tallybayes.columns import Labels, SparseRows, Table
from tallybayes.tallies.base import Tally, select, subtract_counts


@dataclass(frozen=True, eq=False)
class Sums(Tally, tag="sums"):
    weight: Floats  # [classes]
    sums: Floats  # [classes, columns]
    missing: Floats  # the weight of missing cells: [classes, columns], or [classes, 1] of zeros

    @classmethod
    def of(cls, block: Table, columns: Names, labels: Labels, threshold: float | None) -> Self:
        """With a threshold, a cell counts as 1 when it is above it, and otherwise as 0."""
        n_classes = len(labels.classes)
        check_tally_size(n_classes, len(columns), "columns")
        numbers = readable(block.numbers(columns), threshold)
        sums, missing = np.zeros((n_classes, len(columns))), np.zeros((n_classes, 1))
        if _add_by_class(numbers, threshold, labels, sums):
            check_cells(block, columns, numbers, threshold)
            missing = np.zeros_like(sums)
            _add_by_class(gaps_of(numbers), None, labels, missing)
        return cls(labels.class_weight(), sums, missing)

    def observed(self) -> Floats:
        """The weight of the cells that were not missing."""
        return np.maximum(self.weight[:, None] - self.missing, 0)

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.weight + other.weight, self.sums + other.sums, self.missing + other.missing
        )

    def __sub__(self, other: Self) -> Self:
        subtract_counts(*np.broadcast_arrays(self.observed(), other.observed()))
        return type(self)(
            subtract_counts(self.weight, other.weight),
            subtract_counts(self.sums, other.sums),
            subtract_counts(*np.broadcast_arrays(self.missing, other.missing)),
        )

    def select_classes(self, chosen: Integers) -> Self:
        return type(self)(*(select(array, chosen) for array in self.contents().values()))

    def select_columns(self, chosen: Integers) -> Self:
        observed = select(np.broadcast_to(self.observed(), self.sums.shape), chosen, axis=1)
        sums = select(self.sums, chosen, axis=1)
        return type(self)(self.weight, sums, self.weight[:, None] - observed)

    def check(self, n_classes: int, n_columns: int) -> None:
        require_array(self.weight, (n_classes,))
        require_array(self.sums, (n_classes, n_columns))
        require_array(self.missing, (n_classes, 1 if self.missing.shape[1] == 1 else n_columns))


def readable(numbers: Array | SparseRows, threshold: float | None) -> Array | SparseRows:
    """Cells that share a place in a sparse matrix can be counted apart, but not thresholded."""
    if isinstance(numbers, SparseRows) and threshold is not None:
        return numbers.without_repeats()
    return numbers


def check_cells(
    block: Table, columns: Names, numbers: Array | SparseRows, threshold: float | None
) -> None:
    """Refuse what made a kernel report an unusual cell, unless it is only missing."""
    if isinstance(numbers, SparseRows):
        numbers.check_indices()
    block.check_numbers(columns, signed=threshold is not None)


def gaps_of(numbers: Array | SparseRows) -> Array | SparseRows:
    """1 for each missing cell, and 0 for the others."""
    if isinstance(numbers, SparseRows):
        return numbers._replace(data=np.isnan(numbers.data).astype(numbers.data.dtype))
    return np.isnan(numbers).astype(numbers.dtype)


def as_floor(threshold: float | None) -> tuple[float, bool]:
    """A threshold as kernels take it: what a cell must pass, and whether it then counts as 1."""
    return float(threshold or 0), threshold is not None


@kernel
def count_of(number: float, floor: float, binary: bool) -> float:
    """What a cell counts as. A missing one counts as 0."""
    return (1.0 if binary else number) if number > floor else 0.0


@kernel
def is_unusual(number: float, binary: bool) -> bool:
    return not ((abs(number) < MAX_MAGNITUDE) & (binary | (number >= 0)))


def _add_by_class(
    numbers: Array | SparseRows, threshold: float | None, labels: Labels, sums: Floats
) -> bool:
    arguments = (*as_floor(threshold), labels.codes, labels.weights, sums)
    if isinstance(numbers, SparseRows):
        return _sum_sparse(numbers.starts, numbers.indices, numbers.data, *arguments)
    return _sum_dense(numbers, *arguments)


@kernel
def _sum_dense(
    numbers: Array, floor: float, binary: bool, classes: Integers, weights: Floats, sums: Floats
) -> bool:
    unusual = False
    for row in range(len(numbers)):
        label, weight = classes[row], weights[row]
        for column in range(numbers.shape[1]):
            number = np.float64(numbers[row, column])
            unusual |= is_unusual(number, binary)
            sums[label, column] += weight * count_of(number, floor, binary)
    return unusual


@kernel
def _sum_sparse(
    starts: Integers,
    indices: Array,
    data: Array,
    floor: float,
    binary: bool,
    classes: Integers,
    weights: Floats,
    sums: Floats,
) -> bool:
    """The sums lie scattered beyond the cache, so each cell prefetches one of the next row's."""
    n_columns, last = sums.shape[1], np.uint64(len(indices) - 1)
    unusual = False
    for row in range(len(classes)):
        label, weight = np.uint64(classes[row]), weights[row]
        next_sums = classes[min(row + 1, len(classes) - 1)] * n_columns
        start, stop = np.uint64(starts[row]), np.uint64(starts[row + 1])
        for at in range(start, stop):
            if np.uint64(indices[at]) >= np.uint64(n_columns):
                return True
            if is_unusual(data[at], binary):
                unusual = True
            prefetch(sums, next_sums + indices[min(at + stop - start, last)])
            sums[label, np.uint64(indices[at])] += weight * count_of(data[at], floor, binary)
    return unusual
