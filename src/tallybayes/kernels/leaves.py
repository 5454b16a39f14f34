"""The node at which a row ends in each of many trees, found without walking down them.

Each leaf of a tree has a bit. Each level of each axis has a mask of the leaves that it allows, so
the AND of a row's masks leaves the bit of its leaf. A level that a split cannot place allows both
sides, and the row then ends at the lowest node that has all the remaining leaves under it.
"""

import cython
import numpy as np
from cython import address
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.tallybayes.kernels.arrays import (
    Floats2,
    Int32s2,
    Integers,
    Integers2,
    OutFloats3,
    OutInt32s2,
    OutIntegers,
    OutUint64s,
    Size,
)

from tallybayes._types import Array

MOST_LEAVES = 64  # the bits of a mask

# A de Bruijn sequence: times each of the 64 powers of two, it has another number in its top 6 bits.
_DE_BRUIJN = cython.declare(uint64_t, 0x03F79D71B4CB0A89)


@cython.final
@cython.cclass
class LeafFinder:
    """Each tree is the nodes of a `Leaf`, and axis a has the levels -1 to `sizes[a] - 1`.

    Trees are taken in eights, whose masks fill a cache line.
    """

    nodes: Integers2
    starts: Integers  # of each tree's nodes
    origins: Integers  # the slot of each axis's level 0
    masks: uint64_t[:, :, ::1]  # [eights, slots, 8]
    under: OutUint64s  # the leaves under each node
    leaf_of_bit: uint8_t[:, ::1]  # [trees, the top bits of the product]

    def __init__(self, trees: list[Array], sizes: Array) -> None:
        self.nodes = np.concatenate(trees)
        self.starts = np.cumsum([0, *map(len, trees)], dtype=np.int64)
        self.origins = np.cumsum([1, *(sizes + 1)], dtype=np.int64)
        n_slots = self.origins[len(sizes)] - 1
        self.masks = np.zeros(((len(trees) + 7) // 8, n_slots, 8), np.uint64)
        self.under = np.empty(len(self.nodes), np.uint64)
        self.leaf_of_bit = np.empty((len(trees), MOST_LEAVES), np.uint8)
        for tree in range(len(trees)):
            self._number_leaves(tree)
            self._fill_masks(tree)

    @cython.cfunc
    def _number_leaves(self, tree: Size) -> cython.void:
        under, bit = address(self.under[self.starts[tree]]), cython.cast(uint64_t, 1)
        node: Size
        for node in range(self.starts[tree + 1] - self.starts[tree] - 1, -1, -1):
            left = self.nodes[self.starts[tree] + node, 2]
            if left:
                under[node] = under[left] | under[left + 1]
            else:
                under[node] = bit
                self.leaf_of_bit[tree, bit * _DE_BRUIJN >> 58] = node
                bit <<= 1

    @cython.cfunc
    def _fill_masks(self, tree: Size) -> cython.void:
        under = address(self.under[self.starts[tree]])
        masks = address(self.masks[tree // 8, 0, tree % 8])
        n_slots: Size = self.masks.shape[1]
        # A split bars one side's leaves from a run of levels. Each run is marked at its inner
        # end, and two sweeps along the axis then spread the marks.
        barred: uint64_t[:, ::1] = np.zeros((2, n_slots + 1), np.uint64)
        from_here, up_to_here = address(barred[0, 0]), address(barred[1, 0])
        for slot in range(n_slots):
            masks[8 * slot] = under[0]
        for node in range(self.starts[tree], self.starts[tree + 1]):
            axis, left, of_missing = self.nodes[node, 0], self.nodes[node, 2], self.nodes[node, 3]
            if not left:
                continue
            origin, top = self.origins[axis], self.origins[axis + 1] - 2
            last_left: Size = min(origin + self.nodes[node, 1], top)
            up_to_here[last_left] |= under[left + 1]
            from_here[last_left + 1] |= under[left]
            if of_missing:
                masks[8 * origin] &= ~under[2 * left + 1 - of_missing]
        for axis in range(len(self.origins) - 1):
            lowest, highest = self.origins[axis] + 1, self.origins[axis + 1] - 2
            rising, falling = cython.cast(uint64_t, 0), cython.cast(uint64_t, 0)
            for step in range(highest - lowest + 1):
                rising |= from_here[lowest + step]
                falling |= up_to_here[highest - step]
                masks[8 * (lowest + step)] &= ~rising
                masks[8 * (highest - step)] &= ~falling

    def fill(self, levels: Int32s2, found: OutInt32s2) -> None:
        """Write each row's node, as [trees, rows], given its levels, as [axes, rows]."""
        n_trees, n_rows = len(self.starts) - 1, levels.shape[1]
        allowed = cython.declare(uint64_t[8])
        first: Size
        with cython.nogil:
            for first in range(0, n_trees, 8):
                masks = address(self.masks[first // 8, 0, 0])
                for row in range(n_rows):
                    for lane in range(8):
                        allowed[lane] = ~cython.cast(uint64_t, 0)
                    for axis in range(len(self.origins) - 1):
                        own = masks + 8 * (self.origins[axis] + levels[axis, row])
                        for lane in range(8):
                            allowed[lane] &= own[lane]
                    for tree in range(first, min(first + 8, n_trees)):
                        found[tree, row] = self._node(tree, allowed[tree - first])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _node(self, tree: Size, leaves: uint64_t) -> Size:
        if leaves & (leaves - 1) == 0:
            return self.leaf_of_bit[tree, leaves * _DE_BRUIJN >> 58]
        under = address(self.under[self.starts[tree]])
        node: Size = 0
        while True:
            left = self.nodes[self.starts[tree] + node, 2]
            if leaves & under[left] and leaves & under[left + 1]:
                return node
            node = left if leaves & under[left] else left + 1


def share_evidence(
    nodes: Integers2,
    starts: Integers,
    owners: Integers,
    evidence: Floats2,
    ends: Int32s2,
    shares: OutFloats3,
) -> None:
    """Add what each split on a row's path changes to `shares[owner of the split's node, row]`.

    Tree t's nodes begin at `starts[t]`, and `ends` is [trees, rows].
    """
    parents: OutIntegers = np.empty(len(nodes), np.int64)
    with cython.nogil:
        for tree in range(len(ends)):
            root = starts[tree]
            for node in range(root, starts[tree + 1]):
                if nodes[node, 2]:
                    parents[root + nodes[node, 2]] = parents[root + nodes[node, 2] + 1] = node
            for row in range(ends.shape[1]):
                child: Size = root + ends[tree, row]
                while child != root:
                    parent = parents[child]
                    own = address(shares[owners[parent], row, 0])
                    for label in range(evidence.shape[1]):
                        own[label] += evidence[child, label] - evidence[parent, label]
                    child = parent
