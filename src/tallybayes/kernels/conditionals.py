"""Crosstabs of two axes: one value's probability given another, and their mutual information.

A grid is (sizes, crosstabs, starts). Counts are [cells, classes]. Level 0 of an axis is missing.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import log
from cython.cimports.tallybayes.kernels.arrays import (
    Bytes,
    Floats2,
    Integers,
    Integers2,
    OutFloats,
    OutFloats2,
    Size,
)


def fill_conditionals(
    tallied: Any,
    counts: Floats2,
    naive: Floats2,
    alpha: float,
    grid: Any,
    sources: Integers,
    shares: OutFloats2,
) -> None:
    """Fill each [parent, child] crosstab of `grid` with p(child's level | class, parent's level).

    Table t is counted in crosstab `sources[t]` of `tallied`, either way round. `naive` is p(level |
    class), which stands in where the parent is unknown. A level that says nothing gets 1.
    """
    sizes: Integers = grid.sizes
    crosstabs: Integers2 = grid.crosstabs
    starts: Integers = grid.starts
    tallied_tables: Integers2 = tallied.crosstabs
    tallied_starts: Integers = tallied.starts
    seen: Bytes = (np.asarray(naive) > 0).any(axis=1)
    with cython.nogil:
        for crosstab in range(len(sources)):
            parent, child, source = (
                crosstabs[crosstab, 0],
                crosstabs[crosstab, 1],
                sources[crosstab],
            )
            n_parent_levels: Size = sizes[parent] if parent >= 0 else 1
            size: Size = sizes[child]
            first: Size = tallied_starts[child]
            child_is_last: cython.bint = tallied_tables[source, 1] == child
            parent_step: Size = size if child_is_last else 1
            child_step: Size = 1 if child_is_last else n_parent_levels

            strength: float = 0.0
            for level in range(size):
                strength += alpha * seen[first + level]
            for given in range(n_parent_levels):
                start = tallied_starts[source] + given * parent_step
                is_known: cython.bint = given > 0 and seen[tallied_starts[parent] + given]
                for label in range(counts.shape[1]):
                    total: float = strength
                    if is_known:
                        for level in range(1, size):
                            total += counts[start + level * child_step, label]
                    for level in range(size):
                        share: float = naive[first + level, label]
                        if not seen[first + level]:
                            share = 1.0
                        elif is_known and total > 0:
                            share = (counts[start + level * child_step, label] + alpha) / total
                        shares[starts[crosstab] + given * size + level, label] = share


def sum_information(grid: Any, counts: Floats2, sums: OutFloats) -> None:
    """Sum N(c, u, v) log(N(c, u, v) N(c) / (N(c, u) N(c, v))) over each pair's cells."""
    sizes: Integers = grid.sizes
    crosstabs: Integers2 = grid.crosstabs
    starts: Integers = grid.starts
    by_row: OutFloats = np.empty(grid.sizes.max())
    by_column: OutFloats = np.empty(grid.sizes.max())
    with cython.nogil:
        for crosstab in range(len(sums)):
            height: Size = sizes[crosstabs[crosstab, 0]]
            width: Size = sizes[crosstabs[crosstab, 1]]
            for label in range(counts.shape[1]):
                total: float = 0.0
                for column in range(width):
                    by_column[column] = 0
                for row in range(1, height):
                    by_row[row] = 0
                    for column in range(1, width):
                        count = counts[starts[crosstab] + row * width + column, label]
                        by_row[row] += count
                        by_column[column] += count
                    total += by_row[row]
                for row in range(1, height):
                    for column in range(1, width):
                        count = counts[starts[crosstab] + row * width + column, label]
                        if count > 0:
                            ratio = count / by_row[row] * (total / by_column[column])
                            sums[crosstab] += count * log(ratio)
