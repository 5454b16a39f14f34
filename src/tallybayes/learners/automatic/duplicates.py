"""Rows that are one observation met several times, by being repeated or by a whole weight.

Such a row foretells its copies as it could foretell no new row, so they are held out together.
In a table of few values, equal rows are separate observations that coincide.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tallybayes._types import Array, Floats, Integers, Name, Names
from tallybayes.columns import Batch, Kind, Labels, Table
from tallybayes.engine.folds.hashes import ALONE, cell_hashes, mixed, row_hashes, value_hashes
from tallybayes.kernels.codes import number_rows

_MOST_COPIES = 2**53  # Beyond this every float is whole, and one copy less is the same number.
_LEAST_CLASS_ROWS = 10  # on average. With fewer, weights that go by class may do so by chance.
_ROOM = 100  # possible rows for each row, at which one row in a hundred meets a twin by chance
_LEAST_DISTINCT = 20  # Fewer rows than this, however they vary, are a list of the usual cases.
_MOST_SINGLE = 0.01  # of the distinct rows, where chance is not what repeats them
_FINE = 50  # distinct numbers in a column
_MOST_DISAGREEING = 0.1  # Copies share their label; rows that coincide often do not.
_COMMON = 20  # A row met this many times as often as is usual, such as one of all zeros, recurs.
_NEGLIGIBLE = 0.02  # copies for each row


@dataclass(frozen=True)
class Duplicates:
    """The duplicate rows of a table that is too varied for its rows to be equal by chance."""

    originals: Integers  # for each row, the first that has its values
    is_common: Array  # for each row, whether its values recur so often that it is no copy
    has_counts: bool  # whether some rows have whole weights above 1

    @classmethod
    def of(cls, sample: Batch, columns: Names) -> Self | None:
        """None if no row stands for several, or if the rows may be equal by chance."""
        originals = _first_equal_rows(sample, columns) if columns else None
        if originals is None and sample.weights is None:
            return None
        labels, rows = sample.labels(), np.arange(sample.table.n_rows)
        originals = rows if originals is None else originals
        firsts = np.flatnonzero(originals == rows)
        counts = labels.weights if _are_counts(labels) else np.ones(len(rows))
        times_met = np.bincount(originals, counts)[firsts]
        is_repeated = times_met > 1
        disagrees = np.bincount(originals, labels.codes != labels.codes[originals])[firsts] > 0
        if not is_repeated.any() or disagrees.sum() > _MOST_DISAGREEING * is_repeated.sum():
            return None
        if not _is_too_varied(sample.table, columns, times_met):
            return None
        sizes = np.bincount(originals)
        usual = _medians(sizes[firsts], labels.codes[firsts], len(labels.classes))
        is_common = sizes[originals] > _COMMON * usual[labels.codes[originals]]
        return cls(np.where(is_common, rows, originals), is_common, bool(counts.max() > 1))

    @property
    def n_copies(self) -> int:
        return int((self.originals != np.arange(len(self.originals))).sum())

    def matter(self, share: float) -> bool:
        """Whether the copies are many enough to flatter a model, in a sample of this share."""
        return self._siblings() > _NEGLIGIBLE * share

    def merged(self, sample: Batch, share: float) -> Batch:
        """One row for the copies of each label, with their whole weight.

        A sample holds only `share` of a row's other copies, so the weights are raised to match.
        """
        labels = sample.labels()
        codes, firsts = number_rows(np.column_stack([self.originals, labels.codes]).view(np.uint64))
        unseen = (1 + self._siblings() / share) / (1 + self._siblings())
        weights: Array = unseen * np.bincount(codes, labels.weights)
        return sample.rows(firsts)._replace(weights=weights)

    def _siblings(self) -> float:
        """How many other copies a row has, on average."""
        return float(np.bincount(self.originals)[self.originals].mean()) - 1


def observed_weights(labels: Labels, duplicates: Duplicates | None) -> Floats:
    """How much of each row's weight is one observation: 1 in a frequency table, or else all."""
    if duplicates is None and _are_counts(labels):
        return np.ones(len(labels.codes))
    return labels.weights


def _are_counts(labels: Labels) -> bool:
    """Whether the weights count rows. Fractions, and a weight for each class, only compare them."""
    weights = labels.weights
    if (weights != np.floor(weights)).any() or weights.sum() > _MOST_COPIES:
        return False
    if len(weights) < _LEAST_CLASS_ROWS * len(labels.classes) or (weights == weights[0]).all():
        return True
    of_class = np.empty(len(labels.classes))
    of_class[labels.codes] = weights
    return bool((of_class[labels.codes] != weights).any())


def _first_equal_rows(sample: Batch, columns: Names) -> Integers | None:
    """For each row, the first of its group that has its values. None if all rows differ.

    Most tables tell their rows apart within a few columns, so only tied rows read the next ones.
    """
    table = sample.table
    tied = np.arange(table.n_rows)
    hashes = np.full(len(tied), ALONE) if sample.groups is None else value_hashes(sample.groups)
    stages = [columns] if table.is_sparse else _doubling_stages(columns)
    for names in stages:
        if table.is_sparse:
            hashes = mixed(hashes, row_hashes(table, names))
        for name in () if table.is_sparse else names:
            column = table.column(name)
            cells = column if len(tied) == len(column) else column.rows(tied)
            hashes = mixed(hashes, cell_hashes(name, cells))
        in_order = np.sort(hashes)
        repeated = in_order[1:][in_order[1:] == in_order[:-1]]
        if not len(repeated):
            return None
        if len(repeated) < len(hashes) / 4:
            is_tied = _is_among(hashes, repeated)
            tied, hashes = tied[is_tied], hashes[is_tied]
    codes, firsts = number_rows(hashes[:, None])
    originals = np.arange(table.n_rows)
    originals[tied] = tied[firsts[codes]]
    return originals


def _doubling_stages(columns: Names) -> list[Names]:
    """The first column, the next two, the next four, and so on."""
    return [columns[2**at - 1 : 2 ** (at + 1) - 1] for at in range(len(columns).bit_length())]


def _is_among(hashes: Array, wanted: Array) -> Array:
    """Marks at least the wanted hashes, by a table of their top bits."""
    shift = np.uint64(64 - (8 * len(wanted)).bit_length())
    marks = np.zeros(1 << (64 - int(shift)), bool)
    marks[wanted >> shift] = True
    return marks[hashes >> shift]


def _is_too_varied(table: Table, columns: Sequence[Name], times_met: Array) -> bool:
    """Whether the columns' values combine into too many possible rows for these to coincide.

    Chance leaves some rows single until it has met every possible one. So where none is single,
    it is enough that some are still unmet.
    """
    if len(times_met) < _LEAST_DISTINCT:
        return False
    has_singles = np.mean(times_met == 1) > _MOST_SINGLE
    room = _ROOM * times_met.sum() if has_singles else (1 + _MOST_SINGLE) * len(times_met)
    log_possible = 0.0
    for name in columns:
        column = table.column(name)
        if column.kind() is Kind.PROSE:
            return True
        if column.holds_numbers():
            n_values = _possible_numbers(column.numbers(name))
        else:
            n_values = len(column.levels().values)
        log_possible += np.log(max(n_values, 1))
        if log_possible > np.log(room):
            return True
    return False


def _possible_numbers(numbers: Array) -> float:
    """The distinct numbers if they are few, and otherwise the range over the finest step."""
    distinct = np.unique(numbers[np.isfinite(numbers)].astype(np.float64))  # Floats sort faster.
    if len(distinct) < _FINE:
        return len(distinct)
    return float(1 + np.ptp(distinct) / max(np.diff(distinct).min(), 1e-17 * np.ptp(distinct)))


def _medians(sizes: Integers, classes: Integers, n_classes: int) -> Integers:
    """The median of the sizes in each class."""
    counts = np.bincount(classes, minlength=n_classes)
    middles = np.cumsum(counts) - (counts + 1) // 2
    return sizes[np.lexsort((sizes, classes))][np.minimum(middles, len(sizes) - 1)]
