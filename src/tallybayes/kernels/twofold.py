"""Weights, means and centred sums of products, in twice the precision of a float64.

Each number is the sum of a high and a low float (Dekker, 1971). So a huge value can be added and
taken out again, and leave the digits of the others as they were.

A tally here is (highs, lows), and each of those is (weight, mean, products). They hold, for each of
some groups of `width` variables, 1, `width` and `width`² numbers. Empty lows stand for zeros.
"""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.libc.math import fma, isnan
from cython.cimports.tallybayes.kernels.arrays import (
    Floats,
    Floats2,
    Integers,
    OutFloats,
    OutFloats3,
    Size,
)

_Twofold = cython.struct(high=cython.double, low=cython.double)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _exact_sum(left: float, right: float) -> _Twofold:
    high: float = left + right
    from_right: float = high - left
    return _Twofold(high=high, low=(left - (high - from_right)) + (right - from_right))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _plus(left: _Twofold, right: _Twofold) -> _Twofold:
    highs = _exact_sum(left.high, right.high)
    return _exact_sum(highs.high, highs.low + (left.low + right.low))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _minus(left: _Twofold, right: _Twofold) -> _Twofold:
    return _plus(left, _Twofold(high=-right.high, low=-right.low))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _times(left: _Twofold, right: _Twofold) -> _Twofold:
    high: float = left.high * right.high
    rounding: float = fma(left.high, right.high, -high)
    return _Twofold(high=high, low=rounding + (left.high * right.low + left.low * right.high))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _over(left: _Twofold, right: _Twofold) -> _Twofold:
    rough: _Twofold = _Twofold(high=left.high / right.high, low=0)
    rest = _minus(left, _times(rough, right))
    return _exact_sum(rough.high, rest.high / right.high)


@cython.final
@cython.cclass
class _Numbers:
    """A flat array of twofold numbers."""

    highs: Floats
    lows: Floats

    def __init__(self, high: Any, low: Any) -> None:
        self.highs = high.ravel()
        self.lows = low.ravel()

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def get(self, at: Size) -> _Twofold:
        return _Twofold(high=self.highs[at], low=self.lows[at])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def set(self, at: Size, number: _Twofold) -> cython.void:
        """Only for arrays that this module has made."""
        cython.cast(cython.p_double, address(self.highs[at]))[0] = number.high
        cython.cast(cython.p_double, address(self.lows[at]))[0] = number.low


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
    signed: _Twofold = _Twofold(high=sign, low=0)
    with cython.nogil:
        for group in range(len(mine.weight.highs)):
            added = _times(signed, theirs.weight.get(group))
            weight = _plus(mine.weight.get(group), added)
            if weight.high <= 0:
                continue
            both.weight.set(group, weight)
            share = _over(added, weight)
            between = _times(mine.weight.get(group), share)
            for variable in range(width):
                at: Size = group * width + variable
                gaps.set(variable, _minus(theirs.mean.get(at), mine.mean.get(at)))
                both.mean.set(at, _plus(mine.mean.get(at), _times(gaps.get(variable), share)))
            for variable in range(width):
                scaled = _times(gaps.get(variable), between)
                for other in range(width):
                    at = (group * width + variable) * width + other
                    within = _plus(mine.products.get(at), _times(signed, theirs.products.get(at)))
                    both.products.set(at, _plus(within, _times(scaled, gaps.get(other))))
    return result


def tallied(
    numbers: Floats2, classes: Integers, weights: Floats, n_classes: Size, width: Size
) -> Any:
    """The tally of some rows, with a group for each class and each run of `width` columns.

    A group skips a row in which its first variable is missing.
    """
    n_runs: Size = numbers.shape[1] // width
    highs = (
        np.zeros((n_classes, n_runs)),
        np.zeros((n_classes, n_runs, width)),
        np.zeros((n_classes, n_runs, width, width)),
    )
    result = highs, _zeros_like(highs)
    sums: _Tally = _Tally(*result)
    shifts: OutFloats = np.zeros(n_classes * n_runs * width)
    gaps: _Numbers = _Numbers(np.empty(width), np.empty(width))
    group: Size
    at: Size
    with cython.nogil:
        for row in range(len(numbers)):
            weight: _Twofold = _Twofold(high=weights[row], low=0)
            for run in range(n_runs):
                if weight.high == 0 or isnan(numbers[row, run * width]):
                    continue
                group = classes[row] * n_runs + run
                for variable in range(width):
                    at = group * width + variable
                    number = numbers[row, run * width + variable]
                    if sums.weight.highs[group] == 0:
                        shifts[at] = number
                    gaps.set(variable, _exact_sum(number, -shifts[at]))
                sums.weight.set(group, _plus(sums.weight.get(group), weight))
                for variable in range(width):
                    at = group * width + variable
                    weighted = _times(weight, gaps.get(variable))
                    sums.mean.set(at, _plus(sums.mean.get(at), weighted))
                    for other in range(width):
                        cell: Size = at * width + other
                        product = _times(weighted, gaps.get(other))
                        sums.products.set(cell, _plus(sums.products.get(cell), product))
        for group in range(n_classes * n_runs):
            if sums.weight.highs[group] > 0:
                _centre(sums, shifts, group, width, gaps)
    return result


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _centre(sums: _Tally, shifts: Floats, group: Size, width: Size, means: _Numbers) -> cython.void:
    """Turn a group's sums of deviations from the shifts into means and centred products."""
    for variable in range(width):
        means.set(variable, _over(sums.mean.get(group * width + variable), sums.weight.get(group)))
    for variable in range(width):
        at: Size = group * width + variable
        for other in range(width):
            cell: Size = at * width + other
            surplus = _times(sums.mean.get(at), means.get(other))
            sums.products.set(cell, _minus(sums.products.get(cell), surplus))
        sums.mean.set(at, _plus(_Twofold(high=shifts[at], low=0), means.get(variable)))


def add_second_half(highs: OutFloats3, lows: OutFloats3, new: Floats, old: Floats) -> None:
    """`x[:, j] += (new[j] - old[j]) * x[:, len(new) + j]`, in place, where x is highs + lows."""
    count = len(new)
    with cython.nogil:
        for outer in range(len(highs)):
            for at in range(count):
                change = _exact_sum(new[at], -old[at])
                for inner in range(highs.shape[2]):
                    first: _Twofold = _Twofold(highs[outer, at, inner], lows[outer, at, inner])
                    second: _Twofold = _Twofold(
                        highs[outer, count + at, inner], lows[outer, count + at, inner]
                    )
                    total = _plus(first, _times(change, second))
                    highs[outer, at, inner] = total.high
                    lows[outer, at, inner] = total.low
