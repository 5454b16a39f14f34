"""Finding a column that tells apart groups of like rows, such as the months of each customer."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from tallybayes._types import Floats, Integers, Name
from tallybayes.columns import Labels, Table
from tallybayes.families.estimation.round_cuts import ROUND_BINS
from tallybayes.learners.automatic.siblings import Siblings
from tallybayes.learners.sample import LevelSample
from tallybayes.schema.identifiers import has_id_name

_LEAST_GROUPS = 50  # Fewer values are taken for categories.
_MOST_GROUPS = 0.9  # as a share of the rows
_MOST_SIBLINGS = 200
_LEAST_LABEL_LIKENESS = 0.1
_MOST_UNLIKENESS = 0.2  # of siblings in a column, as a share of that of other rows
_MOST_SUSPECTS, _MOST_COMPARED = 20, 100  # columns
_COMPARED_PAIRS = 500
_GROUP_NAME = re.compile(
    r"(account|client|customer|employee|household|member|patient|person|student|subject|user)"
    r"[\W_]?(id|key|no|number)?$",
    re.IGNORECASE,
)


class GroupColumn(NamedTuple):
    name: Name
    is_measurement: bool  # such as an income, which tells customers apart but also has a trend


def find_group_column(
    sample: LevelSample, table: Table, counters: Sequence[Name]
) -> GroupColumn | None:
    """The first that makes many small groups of like rows: of the axes, or the dropped counters."""
    axes = sample.axes
    least_levels = np.where(~axes.is_binned, _LEAST_GROUPS, ROUND_BINS // 2)
    varied = np.flatnonzero(sample.sizes[:-1] > least_levels)
    categories = {
        axes.columns[at]: np.where(sample.levels[at] > 0, sample.levels[at], np.nan)
        for at in varied
        if not axes.is_binned[at]
    }
    numeric = [axes.columns[at] for at in varied if axes.is_binned[at]]
    names = [*categories, *counters, *sorted(numeric, key=lambda name: not _is_named_so(name))]

    def suspects() -> Iterator[tuple[Name, Floats, Integers]]:
        for name in names:
            values = categories[name] if name in categories else table.column(name).numbers(name)
            if (groups := _small_groups(values)) is not None:
                yield name, values, groups

    for name, values, groups in islice(suspects(), _MOST_SUSPECTS):
        if _looks_like_groups(name, groups, sample):
            may_measure = name in numeric and not _is_named_so(name)
            return GroupColumn(name, may_measure and _measures(values, groups, sample.labels))
    return None


def _is_named_so(name: Name) -> bool:
    return has_id_name(name) or _GROUP_NAME.search(str(name)) is not None


def _small_groups(values: Floats) -> Integers | None:
    """Each row's group, in the order of the values, if they are many and repeat, but not often."""
    present = np.flatnonzero(~np.isnan(values))
    distinct, sizes = np.unique(values[present], return_counts=True)
    n_alone = len(values) - len(present)  # A row with no value is a group of its own.
    if len(distinct) < _LEAST_GROUPS or len(distinct) + n_alone > _MOST_GROUPS * len(values):
        return None
    if np.average(sizes, weights=sizes) > _MOST_SIBLINGS:
        return None
    groups = len(distinct) + np.arange(len(values))
    groups[present[np.argsort(values[present])]] = np.arange(len(sizes)).repeat(sizes)
    return groups


def _measures(values: Floats, groups: Integers, labels: Labels) -> bool:
    """Whether the numbers have fractions, or some class lies higher among them than by chance."""
    if (values % 1 > 0).any():
        return True
    _, firsts = np.unique(groups, return_index=True)
    codes = labels.codes[firsts[~np.isnan(values[firsts])]]
    ranks = np.linspace(-np.sqrt(3), np.sqrt(3), len(codes))  # of mean 0 and variance 1
    return bool((np.bincount(codes, ranks) ** 2 > 3**2 * np.bincount(codes)).any())


def _looks_like_groups(name: Name, groups: Integers, sample: LevelSample) -> bool:
    """Whether siblings are alike in class, and also nearly the same in many other columns.

    A category may foretell the class too, but not the other columns. A measurement may foretell
    both, but then the rows of the next value are as alike as siblings are.
    """
    siblings = Siblings.of(groups)
    by_chance = 4 / np.sqrt(len(siblings.first))
    if siblings.likeness(sample.labels.codes) < max(_LEAST_LABEL_LIKENESS, by_chance):
        return False
    if _GROUP_NAME.search(str(name)):
        return True
    is_other = np.array([column != name for column in sample.axes.columns])
    others = np.flatnonzero(is_other & (sample.sizes[:-1] > 2))
    others = others[:: 1 + len(others) // _MOST_COMPARED]
    axes = sample.levels[others], sample.axes.is_binned[others]
    siblings = siblings.at_most(_COMPARED_PAIRS)
    of_siblings = siblings.unlikeness(*axes)
    of_neighbours = siblings.shifted(groups).unlikeness(*axes)
    n_alike = int(np.sum(of_siblings < _MOST_UNLIKENESS * of_neighbours))
    return n_alike >= max(2, len(others) / 2) or n_alike >= max(3, len(others) / 3)
