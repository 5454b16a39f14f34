"""Where to cut numbers into bins.

Ends are the positions, among things in order (numbers or finer bins), after which a bin ends.
"""

import numpy as np

from tallybayes._types import Floats, Integers
from tallybayes.kernels.bins import best_split

FINE_BINS = 256
_LEAST_BINS = 4


def fine_cuts(numbers: Floats, weights: Floats | None, n_bins: int) -> Floats:
    """Cuts midway between neighbouring numbers, into bins of about equal weight."""
    return even_cuts(*distinct_numbers(numbers, weights), n_bins)


def distinct_numbers(numbers: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Return the numbers that are not missing, once each and in order, and the weight of each."""
    if weights is None:
        numbers, cumulative = np.sort(numbers), np.arange(1.0, len(numbers) + 1)
    else:
        order = np.argsort(numbers)
        numbers, cumulative = numbers[order], np.cumsum(weights[order])
    last = ~np.isnan(numbers)
    last[:-1] &= numbers[:-1] != numbers[1:]
    return numbers[last], np.diff(cumulative[last], prepend=0)


def even_cuts(distinct: Floats, weights: Floats, n_bins: int) -> Floats:
    """Cuts into bins of about equal weight, for numbers that ascend. Few of them get a bin each."""
    ends = even_ends(weights, n_bins)
    below, above = distinct[ends], distinct[ends + 1]
    return np.minimum((below + above) / 2, np.nextafter(above, below))


def even_ends(weights: Floats, n_bins: int) -> Integers:
    """Find the ends of at most `n_bins` bins of about equal weight."""
    if np.count_nonzero(weights) <= n_bins:
        return np.flatnonzero(weights)[:-1]
    # A number that fills many bins alone, as 0 often does, leaves the spare ones to the rest.
    capped = np.cumsum(np.minimum(weights, _bin_weight(weights, n_bins)))
    # Each share is a hair short, so that rounding cannot move an end that falls exactly on it.
    ends = np.searchsorted(capped, capped[-1] * (np.arange(1, n_bins) / n_bins - 1e-9))
    return np.unique(np.minimum(ends, len(weights) - 2))


def class_ends(counts: Floats) -> Integers:
    """Find the ends of few bins that keep the classes apart, from [fine bins, classes] weights.

    Bins are split for as long as that shortens the description of the labels (Fayyad and Irani,
    1993). A column that says nothing alone may say much beside another, so it still gets a few.
    """
    if len(counts) <= _LEAST_BINS:
        return np.arange(len(counts) - 1)
    below = np.vstack([np.zeros(counts.shape[1]), np.cumsum(counts, axis=0)])
    bounds, waiting = [0, len(counts)], [(0, len(counts))]
    while waiting:
        first, stop = waiting.pop()
        if split := best_split(below, first, stop):
            bounds.append(split)
            waiting += [(first, split), (split, stop)]
    weight = below.sum(axis=1)
    while len(bounds) <= _LEAST_BINS:
        bounds.append(_next_bound(weight, np.sort(bounds)))
    return np.unique(bounds)[1:-1] - 1


def _next_bound(weight: Floats, bounds: Integers) -> int:
    """The new bound whose lighter side is heaviest."""
    lengths, inner = np.diff(bounds), weight[:-1]
    before, after = weight[bounds[:-1]].repeat(lengths), weight[bounds[1:]].repeat(lengths)
    return int(np.minimum(inner - before, after - inner).argmax())


def _bin_weight(weights: Floats, n_bins: int) -> float:
    """The weight of a bin, once each number that is heavier has a bin to itself."""
    if weights.max() * n_bins <= weights.sum():
        return float(weights.max())
    heaviest = np.sort(weights)[::-1][:n_bins]
    shares = (weights.sum() - np.cumsum(heaviest) + heaviest) / np.arange(n_bins, 0, -1)
    return float(shares[np.argmax(heaviest <= shares)])
