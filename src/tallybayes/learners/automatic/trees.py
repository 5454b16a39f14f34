"""Boosted trees on what AutoBayes's weighted terms still get wrong.

They start from each row's left-out probabilities. Some rows are set aside to say how many trees to
keep, if any, and the evidence of those trees is then fitted again on all the rows.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.columns import Labels
from tallybayes.features import Axes, Levels
from tallybayes.kernels.boosting import MOST_GRADIENTS, Grower, multiply_odds, sum_by_node
from tallybayes.kernels.leaves import MOST_LEAVES, share_evidence
from tallybayes.kernels.lookup import starts_of
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.automatic.left_out import CrosstabScorer
from tallybayes.models.trees import Trees
from tallybayes.tallies.grid import as_crosstabs
from tallybayes.terms.importance import mean_deviation

_MOST_AXES, _MOST_BINS = 64, 1_000  # so that a level of any axis has a number of 16 bits
_MOST_CATEGORIES = 64  # With more, their order is mostly chance, and the trees learn it by heart.
_LEAST_ROWS = 1_000  # A fifth of fewer could seldom tell a gain from luck.
_MOST_WEIGHT = 2**22  # of all rows together: sums in float32 still tell one row
_ROWS_FOR_A_LEAF = 64  # on average, which keeps the trees of a small table small
_LEAST_WEIGHT = 20.0  # on each side of a split, and of a category that the trees know
_SPLIT_RIDGE, _VALUE_RIDGE = 50.0, 5.0  # added to a sum of Hessians
_LEARNING_RATE = 0.3
_LONGEST_STEP = 4.0  # Newton's step overshoots where the Hessian is all but zero.
_SHARE_ASIDE, _MOST_ASIDE = 0.2, 4_000
_LEAST_GAIN, _LEAST_SHARE_GAINED = 0.001, 0.002  # of the mean log-loss
_ROWS_FOR_IMPORTANCE = 500


class _Rows(NamedTuple):
    """The rows that grow the trees, and then those that are set aside."""

    places: Integers  # among the scorer's rows. One that counts as several may be in both parts.
    labels: Labels
    n_growing: int
    groups: Integers  # of those set aside, numbered from 0
    copies: Floats  # how many like rows each of those stands for

    @classmethod
    def of(cls, holdout: Holdout, rows: Integers, unit: float) -> Self:
        """Set aside a share of what the holdout leaves out whole: single rows, or groups.

        The weights are divided by `unit`, the weight that tells as much as one independent row.
        """
        labels = holdout.labels.rows(rows)
        random = np.random.default_rng([holdout.seed, 1])  # a stream apart from that of the folds
        if holdout.groups is None:
            groups = rows
            copies = np.round(labels.weights / holdout.left_out[rows]).clip(1, _MOST_WEIGHT)
            share = min(_SHARE_ASIDE, _MOST_ASIDE / len(rows))
            aside = random.binomial(copies.astype(np.int64), share)
        else:
            groups, copies = holdout.groups[rows], np.ones(len(rows))
            aside = random.binomial(1, _SHARE_ASIDE, groups.max() + 1)[groups]
        growing, held = np.flatnonzero(aside < copies), np.flatnonzero(aside)
        places = np.concatenate([growing, held])
        shares = np.concatenate([(copies - aside)[growing], aside[held]]) / copies[places]
        weights = labels.weights[places] * shares / max(unit, labels.weights.sum() / _MOST_WEIGHT)
        labels = Labels(labels.codes[places], labels.classes, weights)
        numbers = np.unique(groups[held], return_inverse=True)[1]
        return cls(places, labels, len(growing), numbers, aside[held].astype(float))

    @property
    def growing_labels(self) -> Labels:
        return self.labels.rows(slice(self.n_growing))

    def losses(self, probabilities: Floats) -> Floats:
        """Return the log-loss of each row that is set aside."""
        held = np.arange(self.n_growing, len(self.places))
        return -np.log(np.maximum(probabilities[held, self.labels.codes[held]], 1e-15))

    def mean(self, of_held: Floats) -> float:
        weights = self.labels.weights[self.n_growing :]
        return float((weights * of_held).sum() / weights.sum())

    def luck(self, of_held: Floats) -> float:
        """Return how high the mean may be by chance, with each group as one observation.

        That is a standard error, and more where observations are few: 1.7 of them for 200.
        """
        weights = self.labels.weights[self.n_growing :]
        deviations = weights * (of_held - self.mean(of_held)) / np.sqrt(self.copies)
        squares = (np.bincount(self.groups, deviations) ** 2).sum()
        count = self.groups.max() + 1 + (self.copies - 1).sum()
        return float((1 + 10 / np.sqrt(count)) * np.sqrt(squares) / weights.sum())


class _Tree(NamedTuple):
    nodes: Integers
    ends: Array  # each row's node

    def boost(self, probabilities: Floats, labels: Labels) -> Floats:
        """Fit each node's evidence to the labelled rows, and move all the rows' probabilities.

        A node above the leaves is fitted to all the rows that pass through it, which makes it a
        weighted mean of its leaves. That is what a row gets if its value is unknown there.
        """
        ends = self.ends[: len(labels.codes)]
        gradients, hessians = sum_by_node(
            self.nodes, ends, probabilities, labels.codes, labels.weights
        )
        steps = np.clip(gradients / (hessians + _VALUE_RIDGE), -_LONGEST_STEP, _LONGEST_STEP)
        steps -= steps.mean(axis=1, keepdims=True)  # so that 0 is neutral for a later class
        steps[0] = 0
        n_classes = len(labels.classes)
        evidence = _LEARNING_RATE * (n_classes - 1) / n_classes * steps
        multiply_odds(self.ends, np.exp(evidence), probabilities)
        return evidence


def fit_trees(scorer: CrosstabScorer, ranked: Integers, start: Floats, most: int) -> Trees | None:
    """Return at most so many trees over the first of the `ranked` axes, if they gain anything.

    `start` is the left-out probabilities of the scorer's rows, as [rows, classes].
    """
    sample, holdout = scorer.sample, scorer.holdout
    is_usable = sample.sizes[:-1] - 1 <= np.where(scorer.is_numeric, _MOST_BINS, _MOST_CATEGORIES)
    axes = np.sort(ranked[is_usable[ranked]][:_MOST_AXES])
    if len(axes) < 2 or holdout.labels.weights[scorer.rows].sum() < _LEAST_ROWS:
        return None
    rows = _Rows.of(holdout, scorer.rows, scorer.design_effects(as_crosstabs(axes)).mean())
    if not rows.n_growing or not rows.groups.any():
        return None

    levels = sample.levels[axes].take(scorer.rows[rows.places], axis=1)
    sizes, orders = sample.sizes[axes], {}
    for at in np.flatnonzero(~scorer.is_numeric[axes]).tolist():
        order = _order_categories(levels[at, : rows.n_growing], sizes[at], rows.growing_labels)
        ranks = np.append(0, np.full(sizes[at] - 1, -1))
        ranks[order] = 1 + np.arange(len(order))
        levels[at], sizes[at], orders[axes[at]] = ranks[levels[at]], 1 + len(order), order

    probabilities = start.take(rows.places, axis=0)
    growth = _grow(levels, sizes, probabilities, rows.growing_labels, holdout.seed)
    trees = _keep_helpful(growth, rows, probabilities, most)
    if not trees:
        return None
    probabilities = start.take(rows.places, axis=0)
    evidence = np.concatenate([tree.boost(probabilities, rows.labels) for tree in trees])
    nodes = np.concatenate([tree.nodes for tree in trees])
    is_split = nodes[:, 2] > 0
    used, nodes[is_split, 0] = np.unique(nodes[is_split, 0], return_inverse=True)
    return Trees(
        axes=_ordered_axes(scorer, axes[used].tolist(), orders),
        sizes=np.array([len(tree.nodes) for tree in trees], np.int64),
        nodes=nodes,
        evidence=evidence,
        importances=_importances(trees, nodes, evidence, rows.labels),
    )


def _order_categories(levels: Array, size: int, labels: Labels) -> Integers:
    """Return the levels that are not rare, in order along the main axis of their class shares."""
    n_classes = len(labels.classes)
    counts = np.bincount(levels * n_classes + labels.codes, labels.weights, size * n_classes)
    counts = counts.reshape(size, n_classes)
    prior, weights = counts.sum(axis=0) / counts.sum(), counts.sum(axis=1, keepdims=True)
    deviations = (counts - weights * prior) / (weights + _LEAST_WEIGHT)
    direction = np.linalg.svd(deviations * np.sqrt(weights), full_matrices=False)[2][0]
    common = 1 + np.flatnonzero(weights[1:] >= _LEAST_WEIGHT)
    return common[np.argsort(deviations[common] @ direction, kind="stable")]


def _grow(
    levels: Levels, sizes: Integers, probabilities: Floats, growing: Labels, seed: int
) -> Iterator[_Tree]:
    """Yield tree after tree, each when it has moved the probabilities."""
    starts, n_classes = starts_of(sizes + 1), len(growing.classes)
    slots = np.ascontiguousarray((levels + 1 + starts[:-1, None].astype(np.int32)).T, np.uint16)
    n_leaves = int(np.clip(growing.weights.sum() / _ROWS_FOR_A_LEAF, 2, MOST_LEAVES))
    n_growing = len(growing.codes)
    grower = Grower(slots, starts, n_growing, n_classes, n_leaves, _LEAST_WEIGHT, _SPLIT_RIDGE)
    random = np.random.default_rng(seed)
    while True:
        # Many classes are pooled, anew for each tree, while its splits are chosen.
        pools = random.permutation(n_classes) % MOST_GRADIENTS
        grower.set_gradients(probabilities, growing.codes, growing.weights, pools)
        tree = _Tree(*grower.grow())
        if len(tree.nodes) == 1:
            return
        tree.boost(probabilities, growing)
        yield tree


def _keep_helpful(
    growth: Iterator[_Tree], rows: _Rows, probabilities: Floats, most: int
) -> list[_Tree]:
    """Return the trees that lower the loss of the rows set aside, if they lower it enough."""
    before = rows.losses(probabilities)
    if rows.mean(before) <= _LEAST_GAIN:
        return []
    trees, n_best, best_gains = [], 0, np.zeros(len(before))
    for tree in growth:
        trees.append(tree)
        gains = before - rows.losses(probabilities)
        if rows.mean(gains) > rows.mean(best_gains):
            n_best, best_gains = len(trees), gains
        # Patience grows with success, so where trees cannot help, only two are grown.
        if len(trees) in (most, n_best + 2 + (n_best + 2) // 3):
            break
    least_gain = max(_LEAST_GAIN, _LEAST_SHARE_GAINED * rows.mean(before), rows.luck(best_gains))
    # All the rows, to which the trees are then fitted, bear a few more than the growing ones.
    return trees[: n_best + n_best // 2] if rows.mean(best_gains) > least_gain else []


def _ordered_axes(scorer: CrosstabScorer, chosen: list[int], orders: dict[int, Integers]) -> Axes:
    """Return these axes of the sample. One of categories knows only those of its order."""
    specs = {axis: scorer.sample.axes.specs[axis] for axis in chosen}
    categorical = [axis for axis in chosen if axis in orders]
    _, values = scorer.sample.axes.select(categorical).read(scorer.holdout.sample.table)
    for axis, own in zip(categorical, values, strict=True):
        specs[axis] = replace(specs[axis], values=tuple(own[at - 1] for at in orders[axis]))
    return Axes(tuple(specs.values()))


def _importances(trees: list[_Tree], nodes: Integers, evidence: Floats, labels: Labels) -> Floats:
    """Return the mean size of each axis's share of the evidence, in some of the rows."""
    some = slice(None, None, 1 + len(labels.codes) // _ROWS_FOR_IMPORTANCE)
    ends = np.array([tree.ends[some] for tree in trees], np.int32)
    starts, axes = starts_of([len(tree.nodes) for tree in trees]), nodes[:, 0].copy()
    shares = np.zeros((axes.max() + 1, ends.shape[1], len(labels.classes)))
    share_evidence(nodes, starts, axes, evidence, ends, shares)
    frequency = labels.weights[some] / labels.weights[some].sum()
    class_weight = labels.class_weight()
    return np.array([mean_deviation(share, frequency, class_weight) for share in shares])
