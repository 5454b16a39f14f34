"""The profiles of columns whose tally is a count of each value: bins and categories."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tallybayes._layout import figure, spelt
from tallybayes._types import Floats, Integers, Value
from tallybayes.families.estimation.cuts import even_ends
from tallybayes.features import NEVER_SEEN, Axes, Axis, Bins, Features
from tallybayes.features.bins import bin_labels
from tallybayes.profiles.base import Bar, Change, Evidence, Profile, went
from tallybayes.profiles.stability import has_drifted, shares_of, stability_index, weight_by

_POOLS = 10  # The index is customarily of deciles.
_COMMON_SHARE, _COMMON_ROWS = 0.03, 10  # of a category that is compared alone
_WIDEST_TAIL = 0.4


@dataclass(frozen=True)
class Counts:
    """The weight of missing cells, of each value, and last of those never seen."""

    cells: Floats
    example: tuple[float, Value] = (0, None)  # a common one of those never seen, with its weight

    def __add__(self, other: "Counts") -> "Counts":
        example = max(self.example, other.example, key=lambda each: each[0])
        return Counts(self.cells + other.cells, example)


class Counted(Profile):
    """One column. `then` has the cells of `Counts`; its last is an estimate."""

    then: Floats
    unseen_title = "never-seen values"

    @abstractmethod
    def _pools(self) -> tuple[Integers, Sequence[str]]:
        """Return the pool in which each value is compared, and the label of each pool."""

    def _largest_move(self, then: Floats, now: Floats) -> Bar | None:
        """Given the values' shares of all the rows, name what has moved the most among them."""
        return None

    def _rare_values(self) -> Floats:
        """Return the weight of each value at whose cost never-seen values are expected."""
        return self.then[1:-1]

    def missing(self) -> Floats:
        return shares_of(self.then)[:1]

    def changes(self, measured: Counts, evidence: Evidence) -> Iterator[Change]:
        pools, labels = self._pools()
        cells = np.concatenate([[0], pools + 1, [len(labels) + 1]])
        then = weight_by(cells, self.then, len(labels) + 2) / evidence.unit_then
        now = weight_by(cells, measured.cells, len(labels) + 2) / evidence.unit_now
        bars = list(map(Bar, ["(missing)", *labels, "(never seen)"], *map(shares_of, (then, now))))
        missing, unseen = bars[0], bars[-1]
        expected = weight_by(cells, self._expected(measured), len(now)) / evidence.unit_then
        yield Change(
            self.columns[0],
            has_drifted(expected, now, evidence.level),
            stability_index(expected, now),
            missing[1:],
            unseen[1:],
            self._move(measured, missing, unseen),
            [bar for bar in bars if bar.then or bar.now],
        )

    def _expected(self, measured: Counts) -> Floats:
        """Return `then`, with no more never-seen values than were found: fewer are no drift."""
        surplus = self.then[-1] - shares_of(measured.cells[1:])[-1] * self.then[1:].sum()
        if surplus <= 0:
            return self.then
        return self.then + surplus * np.concatenate([[0], shares_of(self._rare_values()), [-1]])

    def _move(self, measured: Counts, missing: Bar, unseen: Bar) -> str:
        title = self.unseen_title
        if measured.example[0]:
            title += f", such as '{spelt(measured.example[1])}',"
        moves = [missing._replace(label="missing values"), unseen._replace(label=title)]
        # Shares of the known values alone, so that gaps and new values do not move them too.
        then, now = shares_of(self.then[1:-1]), shares_of(measured.cells[1:-1])
        sizes = [abs(move.now - move.then) for move in moves]
        if then.any() and now.any() and (move := self._largest_move(then, now)):
            moves.append(move)
            sizes.append(abs(move.now - move.then) * (1 - missing.now - unseen.now))
        return went(*moves[np.argmax(sizes)]) if max(sizes) > 1e-9 else "nothing"


class BinCounts(Counted):
    """Numbers, by the weight in each bin. `counts` begin with that of the missing cells."""

    def __init__(self, bins: Bins, counts: Floats) -> None:
        self.columns, self._cuts, self.then = (bins.column,), bins.cuts, np.append(counts, 0)
        self.spec = self._axes = Axes((bins,))

    def measure(self, features: Features, weights: Floats) -> Counts:
        return Counts(weight_by(features.levels(self._axes)[0], weights, len(self.then)))

    def limits(self) -> Floats:
        """They lie well beyond the outer cuts, unless a large share of the rows did too."""
        limits = np.array([[-np.inf], [np.inf]])
        if not len(self._cuts):
            return limits
        shares, lowest, highest = shares_of(self.then[1:-1]), self._cuts[0], self._cuts[-1]
        margin = 2 * (highest - lowest or abs(highest))
        if shares[0] <= _WIDEST_TAIL:
            is_positive = lowest > 0 and lowest != 0.5  # That cut lies between 0 and 1.
            limits[0] = max(lowest - margin, lowest / 3 if is_positive else -np.inf)
        if shares[-1] <= _WIDEST_TAIL:
            limits[1] = highest + margin
        return limits

    def _pools(self) -> tuple[Integers, Sequence[str]]:
        ends = even_ends(self.then[1:-1], _POOLS)
        return np.searchsorted(ends, np.arange(len(self._cuts) + 1)), bin_labels(self._cuts[ends])

    def _largest_move(self, then: Floats, now: Floats) -> Bar | None:
        if not len(self._cuts):
            return None
        below_then, below_now = np.cumsum(then)[:-1], np.cumsum(now)[:-1]
        at = np.abs(below_now - below_then).argmax()
        if below_now[at] > below_then[at]:
            return Bar(f"values up to {figure(self._cuts[at])}", below_then[at], below_now[at])
        above = (max(0, 1 - below[at]) for below in (below_then, below_now))
        return Bar(f"values above {figure(self._cuts[at])}", *above)


class CategoryCounts(Counted):
    """Categories. `counts` begin with the missing cells, and `unit` is the weight of one row.

    New rows hold never-seen values about as often as training held values that were seen just once
    (Good and Turing), so that share is expected, at the cost of the rare categories.
    """

    def __init__(
        self,
        axis: Axis,
        values: Sequence[Value],
        counts: Floats,
        level_of: Callable[[Value], int],
        unit: float,
    ) -> None:
        self.columns, self._values, self._level_of = (axis.column,), values, level_of
        self.spec = self._axes = Axes((axis,))
        known = counts[1:]
        self._is_rare = known < max(_COMMON_SHARE * known.sum(), _COMMON_ROWS * unit)
        self._rare = known * self._is_rare
        once = known[known <= unit].sum()
        kept = 1 - once / self._rare.sum() if once else 1
        self.then = np.concatenate([counts[:1], np.where(self._is_rare, kept, 1) * known, [once]])

    def measure(self, features: Features, weights: Floats) -> Counts:
        [values] = features.values(self._axes)
        found = weight_by(features.levels(self._axes)[0], weights, len(values) + 1)
        levels = np.array([0, *map(self._level_of, values)])
        cells = weight_by(levels % len(self.then), found, len(self.then))
        unseen = found * (levels == NEVER_SEEN)
        at = int(unseen.argmax())
        return Counts(cells, (unseen[at], values[at - 1] if at else None))

    def _rare_values(self) -> Floats:
        return self._rare

    def _pools(self) -> tuple[Integers, Sequence[str]]:
        """Rare categories are dealt out in turn. Pooled by their counts, they would regress."""
        order = np.argsort(np.array(list(map(str, self._values)), object))
        common, rare = order[~self._is_rare[order]], order[self._is_rare[order]]
        n_rare = min(len(rare), 1 + int(_POOLS * shares_of(self.then)[1 + rare].sum()))
        pools = np.empty(len(self._values), np.int64)
        pools[common] = np.arange(len(common))
        pools[rare] = len(common) + np.arange(len(rare)) % max(1, n_rare)
        members = [*common[:, None], *(rare[first::n_rare] for first in range(n_rare))]
        more = (f" and {len(own) - 1:,} more" if len(own) > 1 else "" for own in members)
        return pools, [spelt(self._values[own[0]]) + next(more) for own in members]

    def _largest_move(self, then: Floats, now: Floats) -> Bar:
        at = int(np.abs(now - then + 1e-9).argmax())  # Of two that trade places, the one that rose.
        return Bar(f"'{spelt(self._values[at])}'", then[at], now[at])
