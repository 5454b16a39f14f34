"""AutoBayes's family for numbers that vary together: a linear and a quadratic discriminant.

Each is a multivariate normal density for each class, over the standardised columns. With n(c) and
S(c) a class's weight and scatter matrix, and n and S their sums, the covariance is

    (a S(c) + λ S / n) / (a n(c) + λ) + 0.02 I

The linear one has a = 0, so that all classes share it. The quadratic one has a = 1, and borrows λ
rows of the shared covariance, as many as there are columns.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Floats, Names
from tallybayes.columns import Labels
from tallybayes.families.base import BLOCK_BYTES, Family
from tallybayes.families.estimation.normal import regression_on_others
from tallybayes.features import Features
from tallybayes.kernels.quadratic import standardise
from tallybayes.tallies.products import ProductSums
from tallybayes.terms.quadratic_form import QuadraticForm
from tallybayes.terms.term import Term

TITLES = ("linear discriminant", "quadratic discriminant")
CLIP = 6.0  # standard deviations
SOFTNESS = 5.0  # Evidence against a class grows only as a logarithm beyond this.

_RIDGE = 0.02


class Normals(NamedTuple):
    """A normal distribution for each class. A first axis of length 1 is shared by all classes."""

    mean: Floats  # [classes, columns]
    rotation: Floats  # [classes or 1, columns, components]
    variance: Floats  # [classes or 1, components]
    own_share: float  # a
    pooled_share: float  # λ / n

    @classmethod
    def of(cls, tally: ProductSums, unit: float, is_quadratic: bool) -> Self:
        """Estimate the distributions from a tally in which the weight `unit` counts as one row."""
        scatter, width = tally.scatter, tally.sums.shape[1]
        pooled, total = scatter.sum(axis=0, keepdims=True), tally.weight.sum()
        if is_quadratic:
            pooled_share = width * unit / total
            weight = tally.weight + pooled_share * total
            covariance = (scatter + pooled_share * pooled) / weight[:, None, None]
        else:
            pooled_share, covariance = 1.0, pooled / total
        variance, rotation = np.linalg.eigh(covariance)
        variance = np.maximum(variance, 0) + _RIDGE
        return cls(tally.mean, rotation, variance, float(is_quadratic), pooled_share)


@dataclass(frozen=True, eq=False)
class Discriminants(Family[ProductSums], tag="discriminants"):
    """The two discriminants, over columns that are also binned and counted.

    A missing number is tallied as the centre, and scored as its mean given the other columns.
    That is still a guess, so the evidence fades as a row lacks more of them.
    """

    name = "discriminant"

    centre: Floats  # [columns]
    scale: Floats
    weights: Floats  # of the linear and the quadratic term
    unit: float = 1.0  # the weight that counts as one row

    @property
    def fading(self) -> Floats:
        """Each gap takes an equal share."""
        return np.eye(len(self.centre)) / len(self.centre)

    def standardised(self, numbers: Floats) -> Floats:
        return standardise(numbers, self.centre, self.scale, CLIP)

    def tally(self, features: Features, columns: Names, labels: Labels) -> ProductSums:
        return ProductSums.of(self.standardised(features.floats(columns)), labels)

    def estimate(self, tally: ProductSums, columns: Names, alpha: float) -> list[Term]:
        weighted = np.flatnonzero(self.weights).tolist()
        return [self._term(tally, columns, which) for which in weighted]

    def _term(self, tally: ProductSums, columns: Names, which: int) -> QuadraticForm:
        """The linear term at 0, and the quadratic one at 1."""
        normals = Normals.of(tally, self.unit, is_quadratic=bool(which))
        mean = (normals.mean[:, None, :] @ normals.rotation)[:, 0]
        variance = np.broadcast_to(normals.variance, mean.shape)
        # Evidence is measured from the best class's, so an empty class must not become the best.
        stand_in = np.where(tally.weight > 0, np.arange(len(mean)), tally.weight.argmax())
        return QuadraticForm(
            columns=columns,
            weight=float(self.weights[which]),
            centre=self.centre,
            scale=self.scale,
            clip=CLIP,
            regression=regression_on_others(tally.products.sum(0) / tally.weight.sum(), _RIDGE),
            rotation=normals.rotation[stand_in] if which else normals.rotation[0],
            mean=mean[stand_in],
            variance=variance[stand_in],
            softness=SOFTNESS,
            fading=self.fading,
            title=TITLES[which],
        )

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        return max(BLOCK_BYTES, 8 * n_classes * n_columns**2)

    def check(self, tally: ProductSums, n_columns: int) -> None:
        require(type(tally) is ProductSums, "a tally of products")
        require_array(self.centre, (n_columns,), signed=True)
        require_array(self.scale, (n_columns,))
        require_array(self.weights, (len(TITLES),))
        require(0 < self.unit < np.inf, "the weight of a row")
