"""The pairs of columns that most break naive Bayes's assumption."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tallybayes._types import Integers, Name
from tallybayes._warn import warns_once
from tallybayes.columns import Batch, Labels, Table
from tallybayes.kernels.conditionals import sum_information
from tallybayes.models import Model
from tallybayes.present.plots import style
from tallybayes.present.plots.columns import holds_numbers
from tallybayes.present.plots.evidence import is_of_words, mean_evidence, rows_to_explain
from tallybayes.present.plots.inputs import model_in, rows_for
from tallybayes.tallies.grid import Grid

MOST_SEARCHED = 64  # columns or words, of which every pair is tried
_MOST_SCREENED = 2000  # columns, of which the most correlated pairs are tried too
_PAIRS = 12
_MOST_LEVELS = 10

Pair = tuple[Name, Name]


@warns_once
def plot_dependence(model: Any, X: Any, y: Any, ax: Axes | None = None) -> Axes:
    """Pairs of columns by I(a; b | class), which is 0 where naive Bayes's assumption holds.

    Numbers are cut at quantiles. What chance would give is taken off, and a pair that chance could
    explain is left out. All pairs of the 64 columns of most evidence are tried, and of the others
    the most correlated. For a model of one text column, the pairs are of words.

    >>> import tallybayes as tb
    >>> rows = [{"cm": n % 7, "mm": n % 7 * 10, "shop": n % 3} for n in range(210)]
    >>> labels = [n % 2 for n in range(210)]
    >>> ax = plot_dependence(tb.NaiveBayes().fit(rows, labels), rows, labels)
    >>> [sorted(name.get_text().split(" & ")) for name in ax.get_yticklabels()]
    [['cm', 'mm']]
    """
    fitted = model_in(model)
    sample = rows_for(fitted, X, y)
    return draw_pairs(dependent_pairs(fitted, sample, mean_evidence(fitted, sample.table)), ax)


def dependent_pairs(model: Model, sample: Batch, ranked: dict[Name, float]) -> dict[Pair, float]:
    """The strongest few, in nats. `ranked` is the ranking by evidence."""
    if is_of_words(model):
        most = rows_to_explain(model, sample.table)
        sample = sample.rows(np.arange(0, sample.table.n_rows, ceil(sample.table.n_rows / most)))
        levels = _presence(model, sample.table, list(ranked)[:MOST_SEARCHED])
    else:
        levels = _columns(model, sample, ranked)
    labels = sample.labels()
    pairs = {*combinations(list(levels)[:MOST_SEARCHED], 2), *_correlated(levels, labels.codes)}
    excess = _beyond_chance(levels, sorted(pairs, key=str), labels)
    return dict(Counter(excess).most_common(_PAIRS))


def draw_pairs(pairs: dict[Pair, float], ax: Axes | None) -> Axes:
    ax = style.prepared(ax, "Dependent pairs", "information shared, in nats")
    style.draw_bars(ax, list(map(style.label, pairs)), list(pairs.values()), style.colour(4))
    if not pairs:
        style.say(ax, "No pair shares more than chance would give.")
    return ax


def _beyond_chance(
    levels: dict[Name, Integers], pairs: Sequence[Pair], labels: Labels
) -> dict[Pair, float]:
    classes, _, weights = labels
    # Shuffling within each class keeps all that naive Bayes models, and nothing else.
    shuffled = np.empty_like(classes)
    keys = np.random.default_rng(0).random(len(classes))
    shuffled[np.argsort(classes, kind="stable")] = np.lexsort((keys, classes))
    # The luckiest of n pairs is about sqrt(2 ln n) deviations out, and 2 rows I is chi-squared.
    luck, rows = 1.5 + np.sqrt(2 * np.log(1 + len(pairs))), weights.sum() ** 2 / (weights**2).sum()
    excess = {}
    for first, second in pairs:
        by_chance = _information(levels[first], levels[second][shuffled], labels)
        found = _information(levels[first], levels[second], labels) - by_chance
        if found > luck * np.sqrt(2 * rows * by_chance + 2) / rows:
            excess[first, second] = found
    return excess


def _correlated(levels: dict[Name, Integers], classes: Integers) -> list[Pair]:
    """The pairs whose levels go together most within a class, from one matrix product."""
    if len(levels) <= MOST_SEARCHED:
        return []
    names, cells = list(levels), np.array(list(levels.values()), np.float32).T
    for label in np.unique(classes):
        cells[classes == label] -= cells[classes == label].mean(axis=0)
    cells /= np.maximum(np.linalg.norm(cells, axis=0), 1e-6)
    best = style.largest(np.triu(np.abs(cells.T @ cells), 1).ravel(), 4 * _PAIRS)
    return [(names[at // len(names)], names[at % len(names)]) for at in best]


def _columns(model: Model, sample: Batch, ranked: dict[Name, float]) -> dict[Name, Integers]:
    """Return the levels of the columns to pair, from the strongest column down."""
    plain = [name for name in model.plan.used if name not in model.scorer.text_columns]
    plain.sort(key=lambda name: -ranked.get(name, 0))
    # A table of two columns should have a few rows in each cell of each class.
    rows_per_class = sample.table.n_rows / len(model.classes)
    count = int(np.clip(np.sqrt(rows_per_class / 5), 2, _MOST_LEVELS))
    return {name: _levels(sample.table, name, count) for name in plain[:_MOST_SCREENED]}


def _levels(table: Table, name: Name, n_ranges: int) -> Integers:
    """Ranges of numbers, or the commonest categories and a level for the rest. Missing is 0."""
    column = table.column(name)
    if holds_numbers(column):
        numbers = column.numbers(name)
        cuts = np.nanquantile(numbers, np.arange(1, n_ranges) / n_ranges)
        # A value on a cut may fill most of the column, so it is a level of its own.
        ties = [cut for cut in np.unique(cuts) if np.mean(numbers == cut) > 1 / n_ranges]
        edges = np.unique([*cuts, *np.nextafter(ties, -np.inf)])
        return np.where(np.isnan(numbers), 0, 1 + np.searchsorted(edges, numbers))
    codes, values = column.levels()
    ranks = np.argsort(np.argsort(-np.bincount(codes[codes >= 0], minlength=len(values))))
    return np.append(1 + np.minimum(ranks, 2 * _MOST_LEVELS), 0)[codes]


def _presence(model: Model, table: Table, words: Sequence[str]) -> dict[Name, Integers]:
    present = {word: np.zeros(table.n_rows, np.int64) for word in words}
    for each in model.scorer.by_term(table):
        assert each.rows is not None
        for row, word in zip(each.rows.tolist(), each.values(), strict=True):
            if word in present:
                present[word][row] = 1
    return present


def _information(a: Integers, b: Integers, labels: Labels) -> float:
    """Return I(a; b | class). Levels move up by one, since the kernel leaves out level 0."""
    levels = np.array([a, b], np.int32) + 1
    grid = Grid.of(levels.max(axis=1) + np.ones(2, np.int64), np.array([[0, 1]]))
    total = np.zeros(1)
    sum_information(grid, grid.tallied(levels, labels), total)
    return float(total[0] / labels.weights.sum())
