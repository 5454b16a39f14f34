"""The columns of AutoBayes's two discriminants, and their evidence on rows that are left out."""

from math import isqrt

import numpy as np

from tallybayes._types import Floats, Integers, Names
from tallybayes.columns import Labels, compact
from tallybayes.families.structured.discriminants import (
    CLIP,
    SOFTNESS,
    TITLES,
    Discriminants,
    Normals,
)
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.automatic.terms import cross_validated
from tallybayes.models.plan import Group
from tallybayes.tallies.products import ProductSums
from tallybayes.terms.quadratic_form import trust_in

_MOST_PRODUCTS = 2**16  # classes times columns squared: the tally's size, and the work for a row
_CELLS_AT_A_TIME = 2**15
_ROWS_FOR_MEDIAN = 500
_LEAST_ROWS = 20  # With fewer, a covariance fits the rows by luck too often.
# Where nearly all rows have one value, the few others lie beyond the clip, and would sway a normal
# density far more than their number warrants. That is so below one row in CLIP² = 36.
_LEAST_UNUSUAL = 1 / CLIP**2


def most_columns(n_classes: int) -> int:
    return isqrt(_MOST_PRODUCTS // n_classes)


def unweighted_discriminants(holdout: Holdout, columns: Names) -> Group | None:
    """The group of those columns that vary in enough rows, if at least two do."""
    if len(columns) < 2 or holdout.labels.weights.sum() < _LEAST_ROWS:
        return None
    numbers, weights = holdout.sample.table.floats(columns), holdout.labels.weights
    is_present = ~np.isnan(numbers)
    weight = np.einsum("r,rj->j", weights, is_present)
    centre = np.einsum("r,rj->j", weights, np.where(is_present, numbers, 0)) / weight
    gaps = np.where(is_present, numbers - centre, 0)
    spread = np.sqrt(np.einsum("r,rj,rj->j", weights, gaps, gaps) / weight)
    usual = np.median(gaps[:: 1 + len(gaps) // _ROWS_FOR_MEDIAN], axis=0)
    unusual = np.einsum("r,rj->j", weights, is_present & (gaps != usual))
    kept = np.flatnonzero((spread > 0) & (unusual > _LEAST_UNUSUAL * weight)).tolist()
    if len(kept) < 2:
        return None
    family = Discriminants(centre[kept], 1 / spread[kept], np.ones(len(TITLES)), holdout.unit)
    return Group(family, compact([columns[at] for at in kept]))


def left_out_evidence(group: Group, holdout: Holdout, rows: Integers) -> Floats:
    """Return the linear and the quadratic term's left-out evidence, as [2, rows, classes]."""
    family = group.family
    assert isinstance(family, Discriminants)
    if holdout.is_grouped:
        return cross_validated(group, holdout, rows)

    cells = holdout.sample.table.floats(group.columns)
    numbers = family.standardised(cells)
    tally = ProductSums.of(numbers, holdout.labels)
    left_out = holdout.labels._replace(weights=holdout.left_out).rows(rows)
    evidence = np.empty((len(TITLES), len(rows), len(tally.weight)))
    step = 1 + _CELLS_AT_A_TIME // len(group.columns)
    for which in range(len(TITLES)):
        normals = Normals.of(tally, 1.0, is_quadratic=bool(which))
        for begin in range(0, len(rows), step):
            some = slice(begin, begin + step)
            evidence[which, some] = _without_each_row(
                normals, tally.weight, numbers[rows[some]], left_out.rows(some)
            )
    return evidence * trust_in(cells, family.fading)[rows]


def _without_each_row(
    normals: Normals, class_weight: Floats, numbers: Floats, left_out: Labels
) -> Floats:
    """Score each row without it, as [rows, classes].

    A row takes a matrix of rank one from each covariance (Sherman-Morrison).

    Without a weight w of it, a row's gap u from its class's mean grows by f = n / (n - w), and its
    class's scatter loses w f u u'. The ridge and the pooled share stay as they are.
    """
    classes, weights = left_out.codes, left_out.weights
    remaining = class_weight[classes] - weights
    is_alone = remaining <= 1e-9 * weights  # Nothing is left of its class to score it by.
    growth = class_weight[classes] / np.where(is_alone, np.inf, remaining)
    by_column = numbers.T.copy()  # NumPy is slow along a short axis.
    own_gaps = by_column - normals.mean.T.take(classes, axis=1)
    covariance_weight = normals.own_share * class_weight + normals.pooled_share * class_weight.sum()

    densities = np.empty((len(class_weight), len(numbers)))
    for label, weight in enumerate(covariance_weight):
        if label < len(normals.variance):  # Otherwise it shares the last one's covariance.
            whitening = normals.rotation[label] / np.sqrt(normals.variance[label])
            log_determinant = np.log(normals.variance[label]).sum()
            u, whitened = whitening.T @ own_gaps, whitening.T @ by_column
            uu = np.einsum("jr,jr->r", u, u)
        is_own = classes == label
        v = whitened - (normals.mean[label] @ whitening)[:, None]  # the gap from this class's mean
        stretch = 1 + is_own * (growth - 1)
        uv = stretch * np.einsum("jr,jr->r", u, v)
        vv = stretch**2 * np.einsum("jr,jr->r", v, v)

        own_share = normals.own_share * is_own
        lost = weights * growth * (own_share + normals.pooled_share) / weight
        determinant_ratio = np.maximum(1 - lost * uu, 1e-12)
        weight_ratio = 1 - own_share * weights / weight
        distance = weight_ratio * (vv + lost * uv**2 / determinant_ratio)
        volume = log_determinant + np.log(determinant_ratio) - len(u) * np.log(weight_ratio)
        densities[label] = -(volume + distance) / 2

    evidence = -SOFTNESS * np.log1p((densities.max(axis=0) - densities) / SOFTNESS)
    evidence[:, is_alone] = 0
    return evidence.T
