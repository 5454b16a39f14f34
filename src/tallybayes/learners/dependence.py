"""SPODE, AODE and TAN: cut the numbers into a few bins, and give each column a parent."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from tallybayes._errors import TallybayesError, suggest
from tallybayes._limits import MAX_PAIRED_COLUMNS
from tallybayes._types import Floats, Integers, Name
from tallybayes.columns import ordered
from tallybayes.engine import Source, in_threads
from tallybayes.families.estimation.cuts import class_ends
from tallybayes.families.structured.crossed import Crossed
from tallybayes.families.structured.dependence import EveryParent, OneParent
from tallybayes.kernels.conditionals import sum_information
from tallybayes.learners.column_roles import ColumnRoles
from tallybayes.learners.naive import Learner
from tallybayes.learners.sample import LevelSample, draw_sample
from tallybayes.models.plan import Plan
from tallybayes.tallies.grid import NO_AXIS, as_crosstabs, check_pair_cells


@dataclass(frozen=True)
class _OneDependence(Learner):
    has_structure = True

    def plan(self, source: Source) -> Plan:
        sample = draw_sample(source, self.families, self.seed)
        roles = ColumnRoles.of(sample.reweighted(), self.families)
        self._check(roles)
        if not roles.columns:
            return roles.naive
        # In the order of their names, so that shards merge whatever the order of their columns.
        given = {name for name in roles.numeric if roles.bins(name) is not None}
        levels = roles.cut_finely(ordered(roles.columns)).coarsen(class_ends, given)
        return roles.plan(self._family(levels, roles), roles.others)

    def _check(self, roles: ColumnRoles) -> None:
        """Refuse early what cannot be done."""
        if roles.sample.table.is_sparse and self.families is None and not roles.columns:
            raise TallybayesError(
                f"The sparse matrix has {len(roles.naive.names):,} columns, too many to pair. "
                "Use NaiveBayes or AutoBayes, or choose fewer columns."
            )
        if len(roles.columns) > MAX_PAIRED_COLUMNS:
            raise TallybayesError(
                f"{self.kind.upper()} looks at every pair of the {len(roles.columns):,} columns, "
                f"and its limit is {MAX_PAIRED_COLUMNS:,}. Leave some out, or use AutoBayes "
                "(--model auto), which screens the pairs."
            )

    def _family(self, sample: LevelSample, roles: ColumnRoles) -> Crossed:
        raise NotImplementedError


@dataclass(frozen=True)
class SpodeLearner(_OneDependence):
    kind = "spode"

    parent: Name | None = None

    def _check(self, roles: ColumnRoles) -> None:
        if self.parent is None:
            super()._check(roles)
        elif self._parent_in(roles) not in roles.columns:
            raise TallybayesError(
                f"The parent {self.parent!r} is empty, left out, text, or has a family of its own. "
                "Choose a column of categories or of numbers, or give dates the family 'date'."
            )

    def _family(self, sample: LevelSample, roles: ColumnRoles) -> Crossed:
        axes, candidates = sample.axes, np.arange(len(sample.axes))
        if self.parent is not None:  # A date still has several parts to choose from.
            given = self._parent_in(roles)
            candidates = candidates[[name == given for name in axes.columns]]
        parent = candidates[0]
        if len(candidates) > 1:
            information = conditional_information(sample, self.n_jobs).sum(axis=1)
            parent = candidates[information[candidates].argmax()]
        return OneParent(axes, np.where(np.arange(len(axes)) == parent, NO_AXIS, parent))

    def depends_on_rows(self, plan: Plan) -> bool:
        return self.parent is None or _has_cuts(plan)

    def _parent_in(self, roles: ColumnRoles) -> Name:
        """The parent's name. It may be given by position."""
        names = roles.naive.names
        if isinstance(self.parent, str | Integral | tuple) and self.parent in names:
            return self.parent
        if isinstance(self.parent, Integral) and 0 <= int(self.parent) < len(names):
            return names[int(self.parent)]
        raise TallybayesError(
            f"The parent {self.parent!r} is no column. {suggest(self.parent, names)}"
        )


@dataclass(frozen=True)
class AodeLearner(_OneDependence):
    kind = "aode"

    def _family(self, sample: LevelSample, roles: ColumnRoles) -> Crossed:
        # Each block of rows checks its own crosstabs, but the sample shows the categories of all.
        axes, sizes = sample.axes, sample.sizes
        total, squares = sizes[:-1].sum(dtype=float), (sizes[:-1].astype(float) ** 2).sum()
        check_pair_cells(len(roles.labels.classes) * (total**2 - squares) / 2, sizes, axes.columns)
        return EveryParent(axes)

    def depends_on_rows(self, plan: Plan) -> bool:
        return _has_cuts(plan)


@dataclass(frozen=True)
class TanLearner(_OneDependence):
    kind = "tan"

    def _family(self, sample: LevelSample, roles: ColumnRoles) -> Crossed:
        axes, information = sample.axes, conditional_information(sample, self.n_jobs)
        return OneParent(axes, spanning_tree(information, axes.columns.index(roles.columns[0])))


def _has_cuts(plan: Plan) -> bool:
    families = (group.family for group in plan.groups)
    return any(isinstance(each, Crossed) and each.axes.is_binned.any() for each in families)


def parent_of(plan: Plan) -> Name | None:
    """The column that a SPODE's other columns depend on."""
    for group in plan.groups:
        if isinstance(group.family, OneParent):
            return group.family.axes.columns[group.family.parents.argmin()]
    return None


def conditional_information(sample: LevelSample, n_jobs: int | None) -> Floats:
    """Return I(X; Y | class) as [axes, axes]. A row that lacks X or Y adds nothing to it."""
    width = len(sample.axes)

    def with_later_axes(axis: int) -> Floats:
        later, sums = np.arange(axis + 1, width), np.zeros(width)
        grid, counts = sample.count(as_crosstabs(np.full_like(later, axis), later))
        sum_information(grid, counts, sums[axis + 1 :])
        return sums

    threads = n_jobs if sample.levels.size * width > 10**7 else 1
    upper = np.array(list(in_threads(with_later_axes, range(width), threads)))
    # Rounded, so that ties are broken by name, and not by the order of the rows.
    return np.round((upper + upper.T) / sample.labels.weights.sum(), 12)


def spanning_tree(strengths: Floats, root: int) -> Integers:
    """Each node's parent in the tree of greatest total strength, by Prim's method."""
    parents, best = np.full(len(strengths), NO_AXIS), np.full(len(strengths), -np.inf)
    outside, newest = np.ones(len(strengths), bool), root
    for _ in range(len(strengths) - 1):
        outside[newest] = False
        nearer = outside & (strengths[newest] > best)
        parents[nearer], best[nearer] = newest, strengths[newest, nearer]
        newest = int(np.where(outside, best, -np.inf).argmax())
    return parents
