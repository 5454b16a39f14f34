"""Bags of numbered features, and their scores.

Bag i holds `amounts[k]` of feature `numbers[k]`, for `offsets[i] <= k < offsets[i + 1]`. Empty
`amounts` stand for ones. In a matrix of weights, feature j has `weights[rows[j] : rows[j + 1]]`,
for the `classes` in the same places; where it has a weight for every class, they are in order.
"""

import cython
import numpy as np
from cython import address
from cython.cimports.libc.math import NAN, isnan, sqrt
from cython.cimports.tallybayes.kernels.arrays import (
    Bytes,
    Floats,
    Integers,
    OutBytes,
    OutFloats,
    OutFloats2,
    OutIntegers,
    OutUint32s,
    Size,
    Uint32s,
)
from cython.cimports.tallybayes.kernels.vectors import prefetch

_AHEAD = cython.declare(cython.const[Size], 24)


def drop_unknown(
    offsets: Integers,
    numbers: Uint32s,
    unknown: Size,
    once: cython.bint,
    new_offsets: OutIntegers,
    new_numbers: OutUint32s,
) -> None:
    """Copy the bags without the feature `unknown`, and with `once` without repeats.

    `new_numbers` needs room for one more than is kept.
    """
    met: OutBytes = np.zeros(unknown + 1, np.uint8)
    count: Size = 0
    entry: Size
    with cython.nogil:
        for bag in range(len(offsets) - 1):
            for entry in range(offsets[bag], offsets[bag + 1]):
                number = numbers[entry]
                new_numbers[count] = number
                if once:
                    count += (number != unknown) & (met[number] == 0)
                    met[number] = True
                else:
                    count += number != unknown
            new_offsets[bag + 1] = count
            if once:
                for entry in range(new_offsets[bag], count):
                    met[new_numbers[entry]] = False


def scale_to_unit_length(
    offsets: Integers, numbers: Uint32s, per_feature: Floats, amounts: OutFloats
) -> None:
    """Amounts in the given proportions, whose squares sum to 1 in each bag, or are all 0."""
    entry: Size
    with cython.nogil:
        for bag in range(len(offsets) - 1):
            squares: float = 0.0
            for entry in range(offsets[bag], offsets[bag + 1]):
                amount = per_feature[numbers[entry]]
                amounts[entry] = amount
                squares += amount * amount
            scale: float = 1 / sqrt(squares) if squares > 0 else 0.0
            for entry in range(offsets[bag], offsets[bag + 1]):
                amounts[entry] *= scale


def sum_sets(
    offsets: Integers, numbers: Uint32s, amounts: Floats, sets: Bytes, totals: OutFloats2
) -> None:
    """Add each amount to `totals[set of its feature, bag]`, if there is such a set."""
    entry: Size
    with cython.nogil:
        for bag in range(len(offsets) - 1):
            for entry in range(offsets[bag], offsets[bag + 1]):
                own: Size = sets[numbers[entry]]
                if own < len(totals):
                    totals[own, bag] += amounts[entry]


def sum_groups(
    offsets: Integers,
    numbers: Uint32s,
    amounts: Floats,
    weights: Floats,
    order: Integers,
    bounds: Integers,
    width: Size,
    new_offsets: OutIntegers,
    new_numbers: OutUint32s,
    new_amounts: OutFloats,
) -> None:
    """Sum the weighted bags `order[bounds[g] : bounds[g + 1]]` for each group g.

    `new_numbers` needs room for one more than is kept.
    """
    sums: OutFloats = np.full(width, np.nan)  # NaN until the group has met the feature
    count: Size = 0
    entry: Size
    with cython.nogil:
        for group in range(len(bounds) - 1):
            for member in range(bounds[group], bounds[group + 1]):
                bag = order[member]
                weight = weights[bag]
                for entry in range(offsets[bag], offsets[bag + 1]):
                    number = numbers[entry]
                    amount: float = weight * amounts[entry] if len(amounts) else weight
                    so_far: float = sums[number]
                    is_new: cython.bint = isnan(so_far) != 0
                    new_numbers[count] = number
                    count += is_new
                    sums[number] = amount + (0.0 if is_new else so_far)
            for entry in range(new_offsets[group], count):
                new_amounts[entry] = sums[new_numbers[entry]]
                sums[new_numbers[entry]] = NAN
            new_offsets[group + 1] = count


def lay_out_weights(numbers: Uint32s, n_classes: Size, full_from: float, rows: OutUint32s) -> Size:
    """Fill `rows` for the classes' bags, and return how many weights there are in all.

    A feature that is in `full_from` bags or more gets a weight for every class.
    """
    total: Size = 0
    with cython.nogil:
        for entry in range(len(numbers)):
            rows[numbers[entry]] += 1
        for row in range(len(rows)):
            size: Size = n_classes if rows[row] >= full_from else rows[row]
            rows[row] = total
            total += size
    return total


def fill_weights(
    offsets: Integers,
    numbers: Uint32s,
    amounts: Floats,
    rows: Uint32s,
    classes: OutUint32s,
    weights: OutFloats,
) -> None:
    """Turn the classes' bags into a matrix of weights."""
    filled: OutUint32s = np.zeros(len(rows), np.uint32)
    n_classes = len(offsets) - 1
    with cython.nogil:
        for label in range(n_classes):
            for entry in range(offsets[label], offsets[label + 1]):
                number = numbers[entry]
                is_full: cython.bint = rows[number + 1] - rows[number] == n_classes
                place: Size = rows[number] + (label if is_full else filled[number])
                filled[number] += 1
                classes[place] = label
                weights[place] = amounts[entry]


def add_weights(
    offsets: Integers,
    numbers: Uint32s,
    amounts: Floats,
    rows: Uint32s,
    classes: Uint32s,
    weights: Floats,
    scores: OutFloats2,
) -> None:
    """`scores += bags @ weights`, as [bags, classes]."""
    if len(weights) == 0:
        return
    n_classes, last = scores.shape[1], len(numbers) - 1
    entry: Size
    with cython.nogil:
        for bag in range(len(offsets) - 1):
            for entry in range(offsets[bag], offsets[bag + 1]):
                prefetch(address(rows[numbers[min(entry + 2 * _AHEAD, last)]]))
                soon: Size = rows[numbers[min(entry + _AHEAD, last)]]
                prefetch(address(weights[0]) + soon)
                prefetch(address(weights[0]) + soon + 8)
                prefetch(address(weights[0]) + soon + 16)
                prefetch(address(classes[0]) + soon)

                amount: float = amounts[entry] if len(amounts) else 1.0
                first: Size = rows[numbers[entry]]
                stop: Size = rows[numbers[entry] + 1]
                if stop - first == n_classes:
                    for label in range(n_classes):
                        scores[bag, label] += amount * weights[first + label]
                else:
                    for place in range(first, stop):
                        scores[bag, classes[place]] += amount * weights[place]
