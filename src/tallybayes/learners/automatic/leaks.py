"""What lets a left-out row be foretold as no new row could be: its number, siblings or copies."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tallybayes._types import Integers, Name
from tallybayes._warn import warn
from tallybayes.columns import Kind, Table
from tallybayes.families import IGNORE, as_family
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.automatic.siblings import Siblings
from tallybayes.learners.sample import LevelSample
from tallybayes.schema.axes import CATEGORIES
from tallybayes.schema.identifiers import numbers_the_rows

_LEAST_GROUPS = 50  # Fewer values are taken for categories.
_LEAST_SHARE_WITH_SIBLINGS = 1 / 3  # as pairs of siblings for each row
_MOST_SIBLINGS = 200
_LEAST_LABEL_LIKENESS = 0.1
_LEAST_COLUMN_LIKENESS = 0.8
_MOST_SUSPECTS, _MOST_COMPARED = 20, 100  # columns


def without_row_numbers(families: Any, table: Table, n_rows: int) -> Any:
    """`families`, also ignoring each column that numbers the rows, unless no other would be left.

    The table is a sample of `n_rows` rows.
    """
    if isinstance(table.names, range) or not (families is None or isinstance(families, Mapping)):
        return families
    given = families or {}
    free = [name for name in table.names if name not in given]
    found = [name for name in free if numbers_the_rows(name, table.column(name), n_rows)]
    if not found:
        return families
    others = (name for name in free if name not in found)
    has_others = any(table.column(name).kind() is not Kind.EMPTY for name in others)
    if not has_others and not any(map(as_family, given.values())):
        return families
    for name in found:
        warn(
            f"Column {name!r} merely numbers the rows, as an ID does, and is left out. "
            "To use it, give it a family, such as 'binned'."
        )
    return {**given, **dict.fromkeys(found, IGNORE)}


def warn_of_groups(sample: LevelSample, holdout: Holdout) -> None:
    """Warn of a column with many small groups of rows, alike in their class and other columns."""
    suspects = []
    for name, groups in _possible_groups(sample, holdout.sample.table):
        siblings = Siblings.of(groups)
        if siblings.others > _MOST_SIBLINGS:
            continue
        by_chance = 4 / np.sqrt(len(siblings.first))
        if siblings.likeness(sample.labels.codes) > max(_LEAST_LABEL_LIKENESS, by_chance):
            suspects.append((name, siblings))
    for name, siblings in suspects[:_MOST_SUSPECTS]:
        if _share_other_columns(siblings, sample, name):
            warn(
                f"Column {name!r} looks like a group: rows that share its value are alike in "
                "their class and in other columns, as the rows of one customer are. AutoBayes "
                "will be overconfident on new groups. Name the column that tells the groups "
                f"apart, as in groups={name!r} or --group {name}."
            )
            return


def warn_of_copies(sample: LevelSample, holdout: Holdout) -> None:
    """Warn of whole weights on rows that are too varied to have been met several times each."""
    weights = holdout.labels.weights
    copies = np.average(weights - holdout.left_out, weights=weights)
    log_possible_rows = np.log(np.maximum(sample.sizes - 1, 1)).sum()
    has_fine_numbers = sample.axes.n_cuts.max() >= _LEAST_GROUPS
    if copies >= 1 and (has_fine_numbers or log_possible_rows > np.log(100 * weights.sum())):
        warn(
            "Whole-number weights count as copies of a row, and copies make AutoBayes "
            "overconfident. If the weights say how much each row matters, divide them by their "
            "mean, so that they are fractions."
        )


def _possible_groups(sample: LevelSample, table: Table) -> Iterator[tuple[Name, Integers]]:
    """The columns with many values, that mostly repeat; categories first. Each has its groups."""
    axes, n_rows = sample.axes, table.n_rows
    most_groups = n_rows * (1 - _LEAST_SHARE_WITH_SIBLINGS)
    varied = np.flatnonzero(sample.sizes[:-1] > _LEAST_GROUPS)
    for axis in sorted(varied, key=lambda axis: axes.n_cuts[axis] != CATEGORIES):
        name, levels = axes.columns[axis], sample.levels[axis]
        is_present = levels > 0
        is_category = axes.n_cuts[axis] == CATEGORIES
        values = (levels if is_category else table.column(name).numbers(name))[is_present]
        distinct = np.unique(values)
        if _LEAST_GROUPS <= len(distinct) <= most_groups - (n_rows - len(values)):
            groups = len(distinct) + np.arange(n_rows)  # A row with no value is a group of its own.
            groups[is_present] = np.searchsorted(distinct, values)
            yield name, groups


def _share_other_columns(siblings: Siblings, sample: LevelSample, name: Name) -> bool:
    """Whether siblings are nearly the same in a third of the other columns."""
    axes = sample.axes
    others = [a for a in range(len(axes)) if axes.columns[a] != name and sample.sizes[a] > 2]
    others = others[:: 1 + len(others) // _MOST_COMPARED]
    likeness = [siblings.likeness(sample.levels[a], axes.n_cuts[a] != CATEGORIES) for a in others]
    n_alike = np.count_nonzero(np.array(likeness) > _LEAST_COLUMN_LIKENESS)
    return bool(n_alike >= max(1, len(others) / 3))
