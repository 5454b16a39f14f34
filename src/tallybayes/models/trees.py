"""Boosted trees as a part of a plan. Their evidence is fitted once, and no tally changes it."""

from dataclasses import dataclass

import numpy as np

from tallybayes._record import Record, require, require_array
from tallybayes._types import Floats, Integers
from tallybayes.columns import compact
from tallybayes.features import Axes, Bins, Category, DatePart, Leaf
from tallybayes.kernels.lanes import ClassArray
from tallybayes.kernels.leaves import MOST_LEAVES
from tallybayes.kernels.lookup import starts_of
from tallybayes.tallies.base import select
from tallybayes.tallies.grid import Grid, as_crosstabs
from tallybayes.terms.tree_lookup import TreeLookup

DEFAULT_TREES = 32


@dataclass(frozen=True, eq=False)
class Trees(Record, tag="trees"):
    """The nodes of all the trees lie end to end. The classes are those of the plan's `bias`."""

    axes: Axes  # that the trees split. Categories are in the order in which they are cut.
    sizes: Integers  # how many nodes each tree has
    nodes: Integers  # [nodes, 4], as a `Leaf` has them
    evidence: Floats  # [nodes, classes]
    importances: Floats  # of each axis, in the rows that the trees were fitted to

    def term(self, classes: Integers) -> TreeLookup:
        """Return the term for the classes at these positions. One at -1 gets no evidence."""
        columns = compact(list(dict.fromkeys(self.axes.columns)))
        leaves = (Leaf(columns[0], self.axes.specs, nodes) for nodes in self._each_tree())
        return TreeLookup(
            columns=columns,
            axes=Axes(tuple(leaves)),
            grid=Grid.of(np.append(self.sizes, 1), as_crosstabs(np.arange(len(self.sizes)))),
            evidence=ClassArray(select(self.evidence, classes, axis=1)),
            frequency=np.zeros(0),
            input_importances=self.importances,
        )

    def check(self, n_classes: int) -> None:
        """Reject trees from a damaged file."""
        self.axes.check()
        specs = self.axes.specs
        require(all(type(axis) in (Bins, Category, DatePart) for axis in specs), "a tree's axis")
        require(len(set(specs)) == len(specs) and all(self.axes.values), "a tree's axis")
        require_array(self.importances, (len(specs),))
        require_array(self.sizes, (len(self.sizes),), np.int64)
        require(self.sizes.min() > 1 and self.sizes.max() < 2 * MOST_LEAVES, "a tree's size")
        require_array(self.nodes, (self.sizes.sum(), 4), np.int64)
        require_array(self.evidence, (len(self.nodes), n_classes), signed=True)
        for nodes in self._each_tree():
            parents = np.flatnonzero(nodes[:, 2])
            _, _, lefts, if_missing = nodes[parents].T
            children = np.sort([*lefts, *lefts + 1])
            require(np.array_equal(children, range(1, len(nodes))), "a tree")
            require((lefts > parents).all() and nodes[:, 0].max() < len(specs), "a tree")
            require(((if_missing == 0) | np.isin(if_missing - lefts, (0, 1))).all(), "a tree")

    def _each_tree(self) -> list[Integers]:
        return np.split(self.nodes, starts_of(self.sizes)[1:-1])
