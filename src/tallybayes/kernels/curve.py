"""Kernel densities, summed exactly or interpolated."""

from typing import NamedTuple

import numpy as np

from tallybayes._kernel import kernel
from tallybayes._types import Floats


class Bumps(NamedTuple):
    """One column's densities: bumps at `centres`, and one broad bump for the tails."""

    centres: Floats
    shares: Floats  # [classes, centres]
    bandwidth: Floats  # this and the next three: [classes]
    broad_share: Floats
    broad_mean: Floats
    broad_width: Floats


class Knots(NamedTuple):
    """Log densities at even steps over the bulk of each class, to interpolate between."""

    origin: Floats  # [classes]
    step: Floats
    values: Floats  # [classes, steps]


@kernel
def _log_density(number: float, density: Bumps, label: int) -> float:
    """Sums outwards from the number, until the bumps are too far to matter."""
    centres, shares, width = density.centres, density.shares, density.bandwidth[label]
    broad = (number - density.broad_mean[label]) / density.broad_width[label]
    largest = np.log(density.broad_share[label] / density.broad_width[label]) - 0.5 * broad * broad
    total, log_width, right = 1.0, np.log(width), np.searchsorted(centres, number)
    for at, direction in ((right, 1), (right - 1, -1)):
        while 0 <= at < len(centres):
            height = -0.5 * ((number - centres[at]) / width) ** 2 - log_width
            if height < largest - 30 or height == -np.inf:
                break
            share = shares[label, at]
            if share > 0 and height > largest:
                total, largest = total * np.exp(largest - height) + share, height
            elif share > 0:
                total += share * np.exp(height - largest)
            at += direction
    return largest + np.log(total) - 0.5 * np.log(2 * np.pi)


@kernel
def draw_curves(density: Bumps, curves: Knots) -> None:
    for label in range(len(curves.values)):
        for at in range(curves.values.shape[1]):
            number = curves.origin[label] + at * curves.step[label]
            curves.values[label, at] = _log_density(number, density, label)


@kernel
def add_densities(numbers: Floats, density: Bumps, curves: Knots, scores: Floats) -> None:
    origin, step, values = curves
    for row in range(len(numbers)):
        if np.isnan(numbers[row]):
            continue
        for label in range(scores.shape[1]):
            steps = (numbers[row] - origin[label]) / step[label]
            if 0 <= steps < values.shape[1] - 1:
                at = int(steps)
                rise = values[label, at + 1] - values[label, at]
                scores[row, label] += values[label, at] + (steps - at) * rise
            else:
                scores[row, label] += _log_density(numbers[row], density, label)
