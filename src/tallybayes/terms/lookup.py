"""Evidence that is a cell of a crosstab: categories, bins, parents and interactions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from tallybayes._types import Floats, Name, Value
from tallybayes.columns import ordered
from tallybayes.features import (
    MISSING,
    NEVER_SEEN,
    Axes,
    Category,
    Codes,
    Features,
    Levels,
    Spec,
    Values,
)
from tallybayes.features.bins import bin_labels
from tallybayes.kernels.grid import EvidenceAdder
from tallybayes.kernels.lanes import ClassArray
from tallybayes.kernels.lookup import add_looked_up, starts_of
from tallybayes.tallies.grid import NO_AXIS, Grid
from tallybayes.terms.distributions import BinShares, CategoryShares, Distribution
from tallybayes.terms.importance import mean_deviation
from tallybayes.terms.term import Contributions, Description, Term, by_class

_SHOWN_BINS = 24


@dataclass(frozen=True, eq=False, kw_only=True)
class Lookup(Term):
    """Crosstabs over any number of axes, each of which adds the evidence in a row's cell.

    An axis's level 0 is a missing cell. A category that was never seen silences its crosstabs,
    unless they are conditional: then it is as good as missing.
    """

    axes: Axes
    grid: Grid
    evidence: ClassArray  # [cells, classes]
    frequency: Floats  # the weight of the rows in each cell; if conditional, in each level
    is_conditional: bool = False  # A crosstab over (parent, child) is log p(child | parent, class).
    crosstab_weights: Floats | None = None  # if fitted; the evidence includes them
    marginals: Sequence[Floats] | None = None  # p(value | class), if that is not the evidence
    _latest: list[Any] = field(default_factory=lambda: [None], init=False, repr=False)

    @property
    def spec(self) -> Spec:
        return self.axes

    @property
    def spec_for_matrix(self) -> Spec:
        """A matrix's own codes, if the columns are categories that each count alone."""
        are_categories = all(type(axis) is Category for axis in self.axes.specs)
        is_plain = self.marginals is None and len(self.axes) == len(self.grid.crosstabs)
        return Codes(self.columns) if is_plain and are_categories else self.axes

    @property
    def values(self) -> Values:
        return self.axes.values

    @property
    def weighs_gaps(self) -> bool:
        return bool(self.evidence.rows[self.grid.starts[: len(self.grid.crosstabs)]].any())

    def axes_of(self, crosstab: int) -> list[int]:
        return [axis for axis in self.grid.crosstabs[crosstab].tolist() if axis != NO_AXIS]

    def name_of(self, crosstab: int) -> Name:
        names = tuple(map(self.axes.name, self._named_axes(crosstab)))
        return names if len(names) > 1 else names[0]

    def evidence_of(self, crosstab: int) -> Floats:
        """Return a crosstab's evidence, with a dimension for each axis and one for the classes."""
        return self._in_crosstab(self.evidence.rows, crosstab)

    def add_at(self, levels: Levels, scores: Floats) -> None:
        self._adder.add(self._usable(levels), scores)

    def split_at(self, levels: Levels, by_column: bool) -> Iterator[Floats]:
        """Yield the evidence of each crosstab, or of each column, as [rows, classes]."""
        if by_column:
            for share in self.of_columns:
                evidence = np.zeros((levels.shape[1], self.evidence.shape[1]))
                share.add_at(levels, evidence)
                yield evidence
            return
        for cells, start in zip(
            self.grid.cells(self._usable(levels)).T, self.grid.starts, strict=False
        ):
            yield np.where(cells[:, None] < 0, 0, self.evidence.rows[start + cells])

    def named(
        self, features: Features, levels: Levels, split: Iterator[Floats], by_column: bool
    ) -> Iterator[Contributions]:
        """What `split_at` gave, with its names and values."""
        for at, evidence in enumerate(split):
            if by_column:
                name = self.columns[at]
                never_seen = levels[self._axes_of_column[name]].max(axis=0) == NEVER_SEEN
                yield Contributions.of_column(features, name, evidence, never_seen=never_seen)
            else:
                axes = self._named_axes(at)
                values = partial(self._cells_of, features, axes)
                never_seen = levels[axes].min(axis=0) == NEVER_SEEN
                yield Contributions((self.name_of(at),), evidence, values, never_seen=never_seen)

    def distribution(self, column: Name, class_weight: Floats) -> Distribution:
        """Return a column's shares by class. Those of a date are of the part that tells most."""
        alone = (crosstab for crosstab, axis in self._subjects if self.axes.columns[axis] == column)
        crosstab = max(alone, key=lambda crosstab: self._deviation(crosstab, class_weight))
        [axis] = self._named_axes(crosstab)
        if self.axes.cuts_of(axis) is not None:
            return self._bins(crosstab, axis)
        return CategoryShares(
            self.axes.specs[axis], self.values[axis], self._shares(crosstab, axis)
        )

    def _add(self, features: Features, scores: Floats) -> None:
        if not features.has_codes(self.columns):
            self.add_at(features.levels(self.axes), scores)
            return
        # Codes are used where they lie: the crosstab is put in their order instead.
        codes, values = features.codes(self.columns)
        latest = self._latest[0]  # Blocks mostly have the same values, and so the same crosstab.
        if latest is None or latest[0] != values:
            starts = starts_of([len(own) for own in values])
            latest = self._latest[0] = values, starts, self._in_order(values)
        add_looked_up(codes, latest[1], latest[2], scores)

    def _contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]:
        levels = features.levels(self.axes)
        return self.named(features, levels, self.split_at(levels, by_column), by_column)

    def _describe(self, classes: Sequence[Value]) -> Description:
        described: Description = {}
        for crosstab in range(len(self.grid.crosstabs)):
            own = described[self.name_of(crosstab)] = {}
            if self.crosstab_weights is not None:
                own["weight"] = float(self.crosstab_weights[crosstab])
            if self.is_conditional:
                *parents, _ = self.axes_of(crosstab)
                own["parent"] = self.axes.name(parents[0]) if parents else None
        for crosstab, axis in self._subjects:
            described[self.name_of(crosstab)].update(self._describe_axis(crosstab, axis, classes))
        return described

    def _importances(self, class_weight: Floats) -> Floats:
        position = {name: at for at, name in enumerate(self.columns)}
        importances = np.zeros(len(self.columns))
        for crosstab in range(len(self.grid.crosstabs)):
            frequency = self._frequency(crosstab, class_weight)
            for axis, share in self._shared_out(crosstab):
                at = position[self.axes.columns[axis]]
                importances[at] += mean_deviation(share, frequency, class_weight)
        return importances

    @cached_property
    def _adder(self) -> EvidenceAdder:
        grid = (
            self.grid
            if self.crosstab_weights is None
            else self.grid.part(self.crosstab_weights > 0)
        )
        return EvidenceAdder(grid, self.evidence)

    @cached_property
    def _subjects(self) -> list[tuple[int, int]]:
        """The crosstabs that are about one axis, each with that axis."""
        named = enumerate(map(self._named_axes, range(len(self.grid.crosstabs))))
        return [(crosstab, axes[0]) for crosstab, axes in named if len(axes) == 1]

    @cached_property
    def _axes_of_column(self) -> dict[Name, list[int]]:
        axes: dict[Name, list[int]] = {}
        for axis, name in enumerate(self.axes.columns):
            axes.setdefault(name, []).append(axis)
        return axes

    @cached_property
    def of_columns(self) -> list["Lookup"]:
        """A lookup for each column, with its share of the crosstabs that it is in."""
        crosstabs: dict[Name, list[int]] = {name: [] for name in self.columns}
        shares: dict[Name, list[Floats]] = {name: [] for name in self.columns}
        for crosstab in range(len(self.grid.crosstabs)):
            for axis, share in self._shared_out(crosstab):
                crosstabs[self.axes.columns[axis]].append(crosstab)
                shares[self.axes.columns[axis]].append(share)
        return [
            replace(
                self,
                grid=Grid.of(self.grid.sizes, self.grid.crosstabs[crosstabs[name]]),
                evidence=ClassArray(np.concatenate(shares[name])),
                crosstab_weights=None,
            )
            for name in self.columns
        ]

    def _shared_out(self, crosstab: int) -> list[tuple[int, Floats]]:
        """Each axis of a crosstab, with its share of the evidence as [cells, classes].

        An interaction is shared evenly. In a conditional crosstab, that is what the parent changes.
        """
        axes, evidence = self.axes_of(crosstab), self.evidence_of(crosstab)
        flat = (-1, evidence.shape[-1])
        if not self.is_conditional or len(axes) == 1:
            return [(axis, evidence.reshape(flat) / len(axes)) for axis in axes]
        with np.errstate(invalid="ignore"):
            half = np.nan_to_num((evidence - evidence[0]) / 2, neginf=0, posinf=0)
        return [(axes[0], half.reshape(flat)), (axes[1], (evidence - half).reshape(flat))]

    def _frequency(self, crosstab: int, class_weight: Floats) -> Floats:
        """Each cell's share of the rows."""
        if not self.is_conditional:
            return self._in_crosstab(self.frequency, crosstab).ravel() / class_weight.sum()
        assert self.marginals is not None
        *parents, child = self.axes_of(crosstab)
        first = self.grid.sizes[:child].sum()
        alone = self.frequency[first : first + self.grid.sizes[child]] / class_weight.sum()
        if not parents:
            return alone
        of_parent = np.vstack([0 * class_weight, self.marginals[parents[0]]]) * class_weight
        joint = np.einsum("uc,uvc->uv", of_parent, np.exp(self.evidence_of(crosstab))) * (alone > 0)
        joint[:, 0] = 0
        return joint.ravel() * alone[1:].sum() / class_weight.sum()

    def _deviation(self, crosstab: int, class_weight: Floats) -> float:
        evidence = self.evidence_of(crosstab).reshape(-1, len(class_weight))
        return mean_deviation(evidence, self._frequency(crosstab, class_weight), class_weight)

    def _named_axes(self, crosstab: int) -> list[int]:
        return self.axes_of(crosstab)[-1:] if self.is_conditional else self.axes_of(crosstab)

    def _in_crosstab(self, by_cell: Floats, crosstab: int) -> Floats:
        shape, start = self.grid.sizes[self.axes_of(crosstab)], self.grid.starts[crosstab]
        return by_cell[start : start + shape.prod()].reshape(*shape, *by_cell.shape[1:])

    def _usable(self, levels: Levels) -> Levels:
        return np.maximum(levels, MISSING) if self.is_conditional else levels

    def _cells_of(self, features: Features, axes: list[int]) -> Sequence[Value]:
        cells = [features.cells_on(self.axes.specs[axis]) for axis in axes]
        return cells[0] if len(axes) == 1 else list(zip(*cells, strict=True))

    def _in_order(self, values: Values) -> ClassArray:
        """The evidence of these values of each column. An unknown one reads the missing level."""
        rows = [
            self.grid.starts[axis] + 1 + self.axes.specs[axis].index.find(own)
            for axis, own in enumerate(values)
        ]
        return ClassArray(self.evidence.rows[np.concatenate(rows)])

    def _shares(self, crosstab: int, axis: int) -> Floats:
        """p(value | class), as [values, classes]."""
        if self.marginals is None:
            return np.exp(self.evidence_of(crosstab)[1:])
        return self.marginals[axis]

    def _bins(self, crosstab: int, axis: int) -> BinShares:
        """Return an axis's shares by bin. A learner's many fine bins are shown as fewer."""
        cuts, shares = np.asarray(self.axes.cuts_of(axis)), self._shares(crosstab, axis)
        if self.marginals is None or len(shares) <= _SHOWN_BINS:
            return BinShares(cuts, shares)
        firsts = np.ceil(np.arange(_SHOWN_BINS) * len(shares) / _SHOWN_BINS).astype(np.int64)
        return BinShares(cuts[firsts[1:] - 1], np.add.reduceat(shares, firsts))

    def _describe_axis(self, crosstab: int, axis: int, classes: Sequence[Value]) -> dict[str, Any]:
        described: dict[str, Any] = {}
        labels: Sequence[Value] = self.values[axis]
        if self.axes.cuts_of(axis) is None:
            labels = ordered(labels) if type(self.axes.specs[axis]) is Category else labels
            shares = self._shares(crosstab, axis)[self.axes.specs[axis].index.find(labels)]
        else:
            cuts, shares = self._bins(crosstab, axis)
            described = {"bins": len(labels), "cuts": cuts.tolist()}
            labels = bin_labels(cuts)
        rows = zip(labels, shares, strict=True)
        return {**described, "probability": {value: by_class(classes, row) for value, row in rows}}
