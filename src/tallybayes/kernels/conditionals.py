"""The probability of a value, given the class and a parent's value."""

import numpy as np

from tallybayes._kernel import kernel
from tallybayes._types import Floats, Integers
from tallybayes.tallies.grid import Grid


@kernel
def fill_conditionals(
    tallied: Grid,
    counts: Floats,
    naive: Floats,
    alpha: float,
    grid: Grid,
    sources: Integers,
    shares: Floats,
) -> None:
    """Fill each [parent, child] table of `grid`. A level that says nothing gets 1."""
    n_classes = counts.shape[1]
    seen = np.zeros(len(naive), np.int64)
    for level in range(len(naive)):
        for label in range(n_classes):
            seen[level] |= naive[level, label] > 0
    for table in range(len(sources)):
        parent, child, source = grid.tables[table, 0], grid.tables[table, 1], sources[table]
        size, first = grid.sizes[child], tallied.starts[child]
        across, along = (size, 1) if tallied.tables[source, 1] == child else (1, grid.sizes[parent])
        strength = 0.0
        for v in range(size):
            strength += alpha * seen[first + v]
        for u in range(grid.sizes[parent]):
            start = tallied.starts[source] + u * across
            is_known = u > 0 and seen[tallied.starts[parent] + u] > 0
            for label in range(n_classes):
                total = 0.0
                for v in range(1, size if is_known else 0):
                    total += counts[start + v * along, label]
                for v in range(size):
                    share = naive[first + v, label] if seen[first + v] else 1.0
                    if seen[first + v] and is_known and total + strength > 0:
                        share = (counts[start + v * along, label] + alpha) / (total + strength)
                    shares[grid.starts[table] + u * size + v, label] = share
