"""The density that a model has fitted to a column of numbers, in each class."""

from typing import Any, NamedTuple

import numpy as np

from tallybayes._types import Floats, Name, Value
from tallybayes.columns.column import ArrayColumn
from tallybayes.models import Model
from tallybayes.present.plots.inputs import only

_POINTS = 160


class Curves(NamedTuple):
    across: Floats
    density: Floats  # [classes, points]


def fitted_curves(
    model: Model, name: Name, described: dict[Name, Any], edges: Floats, numbers: Floats
) -> Curves | None:
    """Over the bins of a histogram of `numbers`. A multinomial column has none of its own."""
    own, across = described[name], np.linspace(edges[0], edges[-1], _POINTS)
    if "cuts" in own:
        return _of_bins(own["cuts"], by_class_and_value(own["probability"]), edges, numbers)
    if "loadings" in own:
        return _of_components(name, described, across)
    if own["family"] == "poisson":
        return _of_evidence(model, name, np.unique(np.floor(across.clip(min=0))))
    return _of_evidence(model, name, across) if own["family"] in ("gaussian", "kernel") else None


def by_class_and_value(by_value: dict[Value, dict[Value, float]]) -> Floats:
    """A part of `describe`, as [classes, values]."""
    return np.array([list(row.values()) for row in by_value.values()]).T


def _of_evidence(model: Model, name: Name, across: Floats) -> Curves | None:
    """What the scorer itself makes of each point. A constant column gives no evidence."""
    grid = only(model, {name: ArrayColumn(across)})
    [likelihood] = (each for each in model.scorer.likelihoods if name in each.columns)
    evidence = np.zeros((len(across), len(model.classes)))
    likelihood.add_evidence(grid, evidence)
    return Curves(across, np.exp(evidence.T)) if np.ptp(evidence) > 1e-9 else None


def _of_bins(cuts: list[float], shares: Floats, edges: Floats, numbers: Floats) -> Curves:
    """Steps over the histogram's bins. A bin of the model's says nothing of where in it a value
    lies, so its share is spread as the rows of all classes are.
    """
    bins = np.searchsorted(cuts, numbers)
    masses = shares[:, bins] / np.bincount(bins)[bins]
    density = np.array([np.histogram(numbers, edges, weights=m)[0] for m in masses]) / np.diff(
        edges
    )
    return Curves(np.repeat(edges, 2)[1:-1], np.repeat(density, 2, axis=1))


def _of_components(name: Name, described: dict[Name, Any], across: Floats) -> Curves | None:
    """A rotated column is a sum of independent normal components, and so is normal itself."""
    [group] = (key for key in described if isinstance(key, tuple) and name in key)
    back = np.linalg.pinv([described[each]["loadings"] for each in group])[:, group.index(name)]
    if not back.any():
        return None
    mean = described[name]["centre"] + by_class_and_value(described[group]["mean"]) @ back
    variance = np.maximum(by_class_and_value(described[group]["variance"]) @ back**2, 1e-300)
    squares = (across - mean[:, None]) ** 2 / variance[:, None]
    return Curves(across, np.exp(-squares / 2) / np.sqrt(2 * np.pi * variance[:, None]))
