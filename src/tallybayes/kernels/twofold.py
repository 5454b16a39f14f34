"""Weights, means and centred sums of products, in twice the precision of a float64.

Each number is the sum of a high and a low float. So a huge value can be added and taken out again,
and leave the digits of the others as they were.

A tally here is (highs, lows), and each of those is (weight, mean, products). They hold, for each of
some groups of `width` variables, 1, `width` and `width`² numbers. Empty lows stand for zeros.
"""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.tallybayes.kernels.arrays import Floats, Floats2, Integers, OutFloats3, Size
from cython.cimports.tallybayes.kernels.twofold import Twofold, exact_sum, minus, over, plus, times
from cython.cimports.tallybayes.kernels.vectors import TwofoldSums, cells_of, loops


@cython.final
@cython.cclass
class _Numbers:
    """A flat array of twofold numbers."""

    arrays: Any
    highs: cython.p_double
    lows: cython.p_double

    def __init__(self, high: Any, low: Any) -> None:
        self.arrays = np.ascontiguousarray(high, np.float64), np.ascontiguousarray(low, np.float64)
        self.highs = cells_of(self.arrays[0])
        self.lows = cells_of(self.arrays[1])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def get(self, at: Size) -> Twofold:
        return Twofold(high=self.highs[at], low=self.lows[at])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def set(self, at: Size, number: Twofold) -> cython.void:
        """Write a number, into arrays that this module has made."""
        self.highs[at] = number.high
        self.lows[at] = number.low


@cython.final
@cython.cclass
class _Tally:
    weight: _Numbers
    mean: _Numbers
    products: _Numbers

    def __init__(self, highs: Any, lows: Any) -> None:
        self.weight, self.mean, self.products = map(_Numbers, highs, lows or _zeros_like(highs))


def _zeros_like(arrays: Any) -> Any:
    return tuple([np.zeros(array.shape) for array in arrays])


def combined(left: Any, right: Any, sign: float, width: Size) -> Any:
    """The tally of both sides' rows, or at a sign of -1 of the left's without the right's.

    This is the update of Chan, Golub and LeVeque. A group with no weight left is all zeros.
    """
    result = _zeros_like(left[0]), _zeros_like(left[0])
    mine: _Tally = _Tally(*left)
    theirs: _Tally = _Tally(*right)
    both: _Tally = _Tally(*result)
    gaps: _Numbers = _Numbers(np.empty(width), np.empty(width))
    signed: Twofold = Twofold(high=sign, low=0)
    n_groups: Size = left[0][0].size
    with cython.nogil:
        for group in range(n_groups):
            added = times(signed, theirs.weight.get(group))
            weight = plus(mine.weight.get(group), added)
            if weight.high <= 0:
                continue
            both.weight.set(group, weight)
            share = over(added, weight)
            between = times(mine.weight.get(group), share)
            for variable in range(width):
                at: Size = group * width + variable
                gaps.set(variable, minus(theirs.mean.get(at), mine.mean.get(at)))
                both.mean.set(at, plus(mine.mean.get(at), times(gaps.get(variable), share)))
            for variable in range(width):
                scaled = times(gaps.get(variable), between)
                for other in range(width):
                    at = (group * width + variable) * width + other
                    within = plus(mine.products.get(at), times(signed, theirs.products.get(at)))
                    both.products.set(at, plus(within, times(scaled, gaps.get(other))))
    return result


def tally_columns(numbers: Floats2, classes: Integers, weights: Floats, n_classes: Size) -> Any:
    """The tally of some rows, with a group for each class and column. NaN is left out."""
    n_columns = numbers.shape[1]
    planes = list(np.zeros((7, n_classes, n_columns)))
    result = tuple(planes[:3]), tuple(planes[3:6])
    sums: _Tally = _Tally(*result)
    shifts = cells_of(planes[6])
    means: _Numbers = _Numbers(np.empty(1), np.empty(1))
    cells: TwofoldSums = TwofoldSums(
        shift=shifts,
        weight=sums.weight.highs,
        sum=sums.mean.highs,
        squares=sums.products.highs,
        weight_low=sums.weight.lows,
        sum_low=sums.mean.lows,
        squares_low=sums.products.lows,
    )
    with cython.nogil:
        for row in range(len(numbers)):
            if weights[row] and n_columns:
                own = address(numbers[row, 0])
                loops.add_twofold_row(own, n_columns, classes[row], weights[row], address(cells))
        for group in range(n_classes * n_columns):
            if sums.weight.highs[group] > 0:
                _centre(sums, shifts, group, 1, means)
    return result


def tally_jointly(numbers: Floats2, classes: Integers, weights: Floats, n_classes: Size) -> Any:
    """The tally of some complete rows, with one group of all the columns for each class."""
    width = numbers.shape[1]
    highs = np.zeros(n_classes), np.zeros((n_classes, width)), np.zeros((n_classes, width, width))
    result = highs, _zeros_like(highs)
    sums: _Tally = _Tally(*result)
    first_rows = np.zeros((n_classes, width))
    shifts = cells_of(first_rows)
    gaps: _Numbers = _Numbers(np.empty(width), np.empty(width))
    group: Size
    at: Size
    with cython.nogil:
        for row in range(len(numbers)):
            weight: Twofold = Twofold(high=weights[row], low=0)
            if weight.high == 0:
                continue
            group = classes[row]
            for variable in range(width):
                at = group * width + variable
                if sums.weight.highs[group] == 0:
                    shifts[at] = numbers[row, variable]
                gaps.set(variable, exact_sum(numbers[row, variable], -shifts[at]))
            sums.weight.set(group, plus(sums.weight.get(group), weight))
            for variable in range(width):
                at = group * width + variable
                weighted = times(weight, gaps.get(variable))
                sums.mean.set(at, plus(sums.mean.get(at), weighted))
                for other in range(width):
                    cell: Size = at * width + other
                    product = times(weighted, gaps.get(other))
                    sums.products.set(cell, plus(sums.products.get(cell), product))
        for group in range(n_classes):
            if sums.weight.highs[group] > 0:
                _centre(sums, shifts, group, width, gaps)
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _centre(
    sums: _Tally, shifts: cython.p_double, group: Size, width: Size, means: _Numbers
) -> cython.void:
    """Turn a group's sums of deviations from the shifts into means and centred products."""
    for variable in range(width):
        means.set(variable, over(sums.mean.get(group * width + variable), sums.weight.get(group)))
    for variable in range(width):
        at: Size = group * width + variable
        for other in range(width):
            cell: Size = at * width + other
            surplus = times(sums.mean.get(at), means.get(other))
            sums.products.set(cell, minus(sums.products.get(cell), surplus))
        sums.mean.set(at, plus(Twofold(high=shifts[at], low=0), means.get(variable)))


def add_second_half(highs: OutFloats3, lows: OutFloats3, new: Floats, old: Floats) -> None:
    """`x[:, j] += (new[j] - old[j]) * x[:, len(new) + j]`, in place, where x is highs + lows."""
    count = len(new)
    with cython.nogil:
        for outer in range(len(highs)):
            for at in range(count):
                change = exact_sum(new[at], -old[at])
                for inner in range(highs.shape[2]):
                    first: Twofold = Twofold(highs[outer, at, inner], lows[outer, at, inner])
                    second: Twofold = Twofold(
                        highs[outer, count + at, inner], lows[outer, count + at, inner]
                    )
                    total = plus(first, times(change, second))
                    highs[outer, at, inner] = total.high
                    lows[outer, at, inner] = total.low
