"""Plots for choosing what to do: how many rows to review, and how many to leave unanswered."""

from math import ceil

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from tallybayes._types import Integers, Value
from tallybayes.evaluation.curves import ThresholdCurve
from tallybayes.evaluation.periods import Period
from tallybayes.present.plots import style
from tallybayes.present.plots.style import FONT_SIZE, INK, colour, label

_POINTS = 400


def draw_gain(curve: ThresholdCurve, positive: Value, marked_share: float, ax: Axes) -> Axes:
    """The share of a class's rows that is caught, against the share of all rows reviewed."""
    ax = style.unit_square(ax, "Gain", "rows reviewed", f"“{label(positive)}” caught")
    style.draw_guide(ax, [0, 1], [0, 1])
    kept, reviewed, caught = _some_points(curve), curve.share_flagged, curve.recall
    ax.plot(np.append(0, reviewed[kept]), np.append(0, caught[kept]), color=colour(0))
    [at] = curve.positions_at(np.array([marked_share]))
    _mark(ax, reviewed[at], caught[at], f"{reviewed[at]:.0%} catches {caught[at]:.0%}")
    return ax


def draw_precision_recall(curve: ThresholdCurve, positive: Value, ax: Axes) -> Axes:
    name = f"“{label(positive, 16)}”"
    ax = style.unit_square(
        ax, "Precision and recall", f"recall: {name} caught", "precision: right when flagged"
    )
    kept, precision = _some_points(curve), curve.precision
    style.draw_guide(ax, [0, 1], [precision[-1]] * 2)
    recall = np.append(0, curve.recall[kept])
    ax.step(recall, precision[[kept[0], *kept]], where="pre", color=colour(0))
    return ax


def draw_coverage(curve: ThresholdCurve, ax: Axes) -> Axes:
    """Accuracy against the share of the rows that is answered, the surest first."""
    ax = style.unit_square(ax, "Answering fewer rows", "rows answered", "accuracy on those")
    # The first few rows would swing between 0 and 1.
    kept = curve.positions_at(np.linspace(0.02, 1, _POINTS))
    answered, accuracy = curve.share_flagged[kept], curve.precision[kept]
    ax.plot(answered, accuracy, color=colour(0), marker="o", markevery=[-1], markersize=4)
    span = max(0.05, 1 - accuracy.min())
    ax.set_ylim(max(-0.02, 1 - 1.25 * span), 1 + 0.04 * span)
    ax.locator_params(axis="y", steps=[1, 2, 5, 10], nbins=5)
    ax.yaxis.set_major_formatter(PercentFormatter(1, 0))
    return ax


def draw_periods(periods: list[Period], ax: Axes) -> Axes:
    ax = style.prepared(ax, "Period by period", "start of the period")
    series = {
        "accuracy": [period.accuracy for period in periods],
        "AUC": [period.auc for period in periods],
        "average precision": [period.average_precision for period in periods],
    }
    lines = [
        ax.plot(values, color=colour(at), marker="o", markersize=4, clip_on=False)[0]
        for at, values in enumerate(series.values())
    ]
    ticks = range(0, len(periods), ceil(len(periods) / 10))
    style.name_columns(ax, ticks, [label(periods[at].first) for at in ticks])
    ax.set_ylim(0, 1)
    style.add_legend(ax, lines, list(series), loc="best")
    return ax


def _some_points(curve: ThresholdCurve) -> Integers:
    """Choose points evenly along the curve, however rare the class."""
    along = curve.recall + curve.share_flagged
    steps = np.searchsorted(along, np.linspace(0, 2, _POINTS))
    return np.unique(np.minimum(steps, len(along) - 1))


def _mark(ax: Axes, across: float, up: float, text: str) -> None:
    ax.plot(across, up, "o", color=INK, markersize=4)
    side, offset = ("left", (7, -11)) if across < 0.5 else ("right", (-7, -11))
    note = ax.annotate(text, (across, up), offset, textcoords="offset points", ha=side)
    note.set(color=INK, size=FONT_SIZE, bbox={"color": "white", "pad": 1})
