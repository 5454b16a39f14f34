"""The evidence of boosted trees, which is told by column and never by leaf."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import cast

import numpy as np

from tallybayes._types import Floats, Integers, Name, Value
from tallybayes.features import Axes, Features, Leaf
from tallybayes.kernels.lanes import ClassArray
from tallybayes.kernels.leaves import share_evidence
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.term import Contributions, Description


def name_in_trees(column: Name) -> str:
    """Return the name of the term that is a column's share of the trees."""
    return f"{column} (trees)"


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeLookup(Lookup):
    """A crosstab for each tree, over its `Leaf`.

    Each split on a row's path changes the evidence from that of a node to that of its child. The
    change is the share of the split's column, so the shares add up to the leaf's evidence.
    """

    input_importances: Floats

    @cached_property
    def inputs(self) -> Axes:
        """The axes that the trees split."""
        return Axes(self.axes.specs[0].inputs)

    @cached_property
    def of_columns(self) -> list[Lookup]:
        """A lookup for each column, with its share of each node's evidence."""
        shares = np.zeros((len(self.columns), *self.evidence.shape))
        owners = self._column_of_input[self._nodes[:, 0]]
        for root, stop in pairwise(self.grid.starts):
            tree, ends = np.array([root, stop]), np.arange(stop - root, dtype=np.int32)[None]
            own = np.zeros_like(shares[:, root:stop])
            share_evidence(self._nodes, tree, owners, self.evidence.rows, ends, own)
            shares[:, root:stop] = own
        return [replace(self, evidence=ClassArray(share)) for share in shares]

    def _contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]:
        ends = features.levels(self.axes)[:-1]
        shares = np.zeros((len(self.columns), features.n_rows, self.evidence.shape[1]))
        owners = self._column_of_input[self._nodes[:, 0]]
        share_evidence(self._nodes, self.grid.starts, owners, self.evidence.rows, ends, shares)
        for column, share in zip(self.columns, shares, strict=True):
            own = Contributions.of_column(features, column, share)
            yield own if by_column else own._replace(names=(name_in_trees(column),))

    def _describe(self, classes: Sequence[Value]) -> Description:
        is_split = self._nodes[:, 2] > 0
        splits = np.bincount(self._column_of_input[self._nodes[is_split, 0]]).tolist()
        n_trees = len(self.axes)
        facts: list[tuple[Name, dict[str, int]]]
        facts = [("all columns", {"trees": n_trees, "leaves": sum(splits) + n_trees})]
        facts += [(name, {"splits": n}) for name, n in zip(self.columns, splits, strict=False)]
        return {name_in_trees(name): {"family": "trees", **own} for name, own in facts}

    def _importances(self, class_weight: Floats) -> Floats:
        return np.bincount(self._column_of_input, self.input_importances).astype(float)

    @cached_property
    def _nodes(self) -> Integers:
        return np.concatenate([cast(Leaf, axis).nodes for axis in self.axes.specs])

    @cached_property
    def _column_of_input(self) -> Integers:
        return np.array([self.columns.index(name) for name in self.inputs.columns])
