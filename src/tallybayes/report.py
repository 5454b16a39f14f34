"""Plots of a model and its evaluation. They need the extra `report`.

Each function draws on the Matplotlib axes `ax`, or on new ones, and returns them.
"""

from tallybayes.present.plots.columns import plot_column
from tallybayes.present.plots.dependence import plot_dependence
from tallybayes.present.plots.errors import plot_calibration, plot_confusion, plot_roc
from tallybayes.present.plots.evidence import plot_evidence, plot_explanation
from tallybayes.present.plots.regions import plot_regions

__all__ = [
    "plot_calibration",
    "plot_column",
    "plot_confusion",
    "plot_dependence",
    "plot_evidence",
    "plot_explanation",
    "plot_regions",
    "plot_roc",
]
