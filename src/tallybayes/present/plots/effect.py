"""How one column's value moves a model's answer."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from tallybayes._limits import IMPOSSIBLE
from tallybayes._types import Array, Floats, Name
from tallybayes._warn import warns_once
from tallybayes.columns import Kind, Table, ordered
from tallybayes.columns.column import ArrayColumn
from tallybayes.families.structured.card import Characteristic
from tallybayes.models import Model
from tallybayes.models.card import CardModel
from tallybayes.present.card import bin_lines
from tallybayes.present.explanations.text import AGAINST, FOR
from tallybayes.present.plots import style
from tallybayes.present.plots.columns import MOST_CLASSES, draw_words
from tallybayes.present.plots.inputs import check_used, model_in, only
from tallybayes.present.plots.style import MUTED, colour, label
from tallybayes.schema.index import Index
from tallybayes.terms.distributions import BinShares, CategoryShares, Density, TellingWords
from tallybayes.terms.importance import DECISIVE

_STEPS, _MOST_CATEGORIES, _MOST_COUNTED = 400, 16, 10
# Cells that show every value of a date's part, or of a number that is only absent or present.
_CELLS_OF: dict[Kind, Array] = {
    Kind.DATE: np.arange("2024", "2025", dtype="datetime64[h]").astype("datetime64[us]"),
    Kind.NUMBER: np.array([-1e30, 1e30]),
}


@warns_once
def plot_effect(model: Any, column: Any, ax: Axes | None = None) -> Axes:
    """The evidence of a column's values for each class, with the other columns missing.

    Of two classes the rarer is drawn. A scorecard shows its points, and text its telling words.

    >>> import tallybayes as tb
    >>> rows, fruit = [{"size": n} for n in (1, 2, 8, 9)], ["cherry", "cherry", "apple", "apple"]
    >>> plot_effect(tb.NaiveBayes().fit(rows, fruit), "size").get_ylabel()
    'evidence for apple, in log-odds'
    """
    fitted = model_in(model)
    check_used(fitted, column)
    if isinstance(fitted, CardModel):
        return draw_points(fitted.characteristics[fitted.family.axes.columns.index(column)], ax)
    learnt, weight = fitted.scorer.distribution(column), fitted.statistics.class_weight
    ax = style.prepared(
        ax, label(learnt.name if isinstance(learnt, CategoryShares) else column, 34)
    )
    shown = style.largest(weight, MOST_CLASSES)
    if isinstance(learnt, TellingWords):
        draw_words(ax, [learnt.by_class[at] for at in shown], [fitted.classes[at] for at in shown])
        return ax
    if len(shown) == 2:
        shown = shown[[weight[shown].argmin()]]
    names = [label(fitted.classes[at], 16) for at in shown]
    measure = f"evidence for {'each class' if names[1:] else names[0]}, in log-odds"
    if isinstance(learnt, CategoryShares):
        marks = _draw_categories(ax, fitted, column, learnt, shown)
        ax.xaxis.label.set_text(measure)
    else:
        marks = _draw_numbers(ax, fitted, column, _numbers_for(learnt), shown)
        ax.yaxis.label.set_text(measure)
    if names[1:]:
        style.add_legend(ax, marks, names, loc="center left", bbox_to_anchor=(1, 0.5))
    return ax


def draw_points(characteristic: Characteristic, ax: Axes | None) -> Axes:
    """Draw a bar for each bin of a scorecard's column."""
    ax = style.prepared(ax, label(characteristic.name, 34), "points")
    lines = list(bin_lines(characteristic))
    points = [line.points for line in lines]
    colours = [AGAINST if each < 0 else FOR for each in points]
    names = style.labels((line.bin for line in lines), 26)
    style.draw_bars(ax, names, points, colours, list(map(str, points)))
    ax.use_sticky_edges = False
    return ax


def _draw_numbers(ax: Axes, model: Model, name: Name, numbers: Floats, shown: Array) -> list[Any]:
    effects = _effects(model, name, _table_of(model, name, numbers))
    ax.axhline(0, color=MUTED, linewidth=0.8)
    lines = [ax.plot(numbers, effects[:, at], color=colour(at))[0] for at in shown]
    ax.set_ylim(*np.clip(ax.get_ylim(), -DECISIVE, DECISIVE))
    return lines


def _draw_categories(
    ax: Axes, model: Model, name: Name, learnt: CategoryShares, shown: Array
) -> list[Any]:
    holds = model.statistics.inputs()[name]
    cells = _CELLS_OF[holds] if isinstance(holds, Kind) else ArrayColumn.of(learnt.values).array
    table = _table_of(model, name, cells)
    codes, effects = learnt.read(table), _effects(model, name, table)
    frequency = learnt.shares @ model.statistics.class_weight
    most = len(frequency) if learnt.is_ordered else _MOST_CATEGORIES
    values = [learnt.values[at] for at in style.largest(frequency, most)]
    values = values if learnt.is_ordered else list(ordered(values))
    means = np.array(
        [effects[codes == at].mean(axis=0) for at in Index(learnt.values).find(values)]
    )
    ax.axvline(0, color=MUTED, linewidth=0.8)
    places = np.arange(len(values))
    style.name_rows(ax, places, style.labels(values, 20))
    ax.set_ylim(len(values) - 0.4, -0.6)
    ax.grid(axis="y", color=style.RULE, linewidth=0.5)
    if np.count_nonzero(frequency) > most:
        ax.yaxis.label.set_text(f"the commonest {most} of {len(frequency):,}")
    means = means.reshape(len(values), len(model.classes)).clip(-DECISIVE, DECISIVE)
    return [ax.plot(means[:, at], places, "o", color=colour(at))[0] for at in shown]


def _numbers_for(learnt: BinShares | Density | None) -> Floats:
    """Return numbers across the range of those learnt. What has no distribution is a count."""
    if isinstance(learnt, Density):
        numbers = np.linspace(*learnt.span, _STEPS)
        return np.unique(numbers.round()) if learnt.is_of_counts else numbers
    if learnt is None or not len(learnt.cuts):
        return np.arange(_MOST_COUNTED + 1.0)
    margin = np.ptp(learnt.cuts) / (2 * len(learnt.cuts)) or 0.5
    return np.linspace(learnt.cuts[0] - margin, learnt.cuts[-1] + margin, _STEPS)


def _table_of(model: Model, name: Name, cells: Array) -> Table:
    return model.read(only(model, {name: ArrayColumn(cells)}))


def _effects(model: Model, name: Name, table: Table) -> Floats:
    """Return how far the column's evidence moves each class's log-odds, as [rows, classes]."""
    evidence = np.zeros((table.n_rows, len(model.classes)))
    for each in model.scorer.by_column(table):
        if name in each.names:
            rows = np.arange(table.n_rows) if each.rows is None else each.rows
            own = slice(None) if each.which is None else each.which == each.names.index(name)
            evidence[rows[own]] += each.evidence[own]
    evidence = np.maximum(evidence, IMPOSSIBLE)
    odds = model.prior * np.exp(evidence - evidence.max(axis=1, keepdims=True))

    def log_odds(shares: Floats) -> Floats:
        return np.log((shares + 1e-300) / (shares.sum(axis=-1, keepdims=True) - shares + 1e-300))

    return log_odds(odds) - log_odds(model.prior)
