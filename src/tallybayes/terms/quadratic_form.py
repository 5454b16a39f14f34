"""Evidence that is quadratic in several numbers together: a normal density along rotated axes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tallybayes._types import Floats, Name, Value
from tallybayes.columns import SparseRows
from tallybayes.features import Features
from tallybayes.kernels.quadratic import standardise
from tallybayes.kernels.quadratic_form import FormScorer
from tallybayes.terms.distributions import Density, NormalPair
from tallybayes.terms.importance import mean_deviation
from tallybayes.terms.quadratic import Quadratic, normal_density, typical_rows
from tallybayes.terms.term import Contributions, Description, Term, by_class


@dataclass(frozen=True, eq=False, kw_only=True)
class QuadraticForm(Term):
    """The log density s(c) of the components `z @ rotation`, each of them normal in class c.

        z = (x - centre) * scale, clipped to ±clip

    A missing number is filled with its mean given the others, `z @ regression`, in which it and
    any other missing one count as 0.

    With a rotation for each class, that is any covariance. With a `softness` t, the evidence is
    -t log(1 + (max s - s(c)) / t), so that a row far from a class is not too sure of that.

    A filled number is only a guess. So with g a row's gaps, as ones and zeros, the evidence is
    multiplied by the square of 1 - g @ fading @ g, or by 0 if that is negative.
    """

    centre: Floats  # [columns]
    scale: Floats
    clip: float = np.inf
    regression: Floats  # [columns given, column filled]
    rotation: Floats  # [columns, components], or [classes, columns, components]
    mean: Floats  # [classes, components]
    variance: Floats
    softness: float | None = None
    fading: Floats  # [columns, columns]
    title: str = ""  # With one, explanations always share the evidence among the columns.

    @cached_property
    def components(self) -> Quadratic:
        names = range(self.mean.shape[1])
        return Quadratic(columns=names, mean=self.mean, variance=self.variance)

    @cached_property
    def whitened(self) -> tuple[Floats, Floats, Floats]:
        """W, m and the peaks, for s = peaks - |z @ W - m|² / 2, class by class.

        W is [columns, classes * components].
        """
        _, curvature, _, peaks = self.components.parabolas
        stretch = np.sqrt(-2 * curvature.rows.T)
        by_class = self.rotation * stretch[:, None, :]
        matrix = by_class.transpose(1, 0, 2).reshape(len(self.columns), stretch.size)
        return matrix, (self.mean * stretch).ravel(), peaks.rows

    @property
    def weighs_gaps(self) -> bool:
        return not self.fading.diagonal().any()

    def distribution(self, column: Name, class_weight: Floats) -> Density | None:
        mean, variance = self._marginals
        position = self.columns.index(column)
        return normal_density(mean[:, position], variance[:, position])

    def pair(self, ranked: Sequence[Name]) -> NormalPair | None:
        scales = dict(zip(self.columns, self.scale, strict=True))
        names = [name for name in ranked if scales.get(name, 0) > 0][:2]
        if len(names) < 2:
            return None
        positions = list(map(self.columns.index, names))
        back = self._inverse[:, :, positions] / self.scale[positions]
        covariance = np.einsum("ck,cki,ckj->cij", self.variance, back, back)
        mean = self._marginals[0][:, positions]
        return NormalPair(self.title or "components", (names[0], names[1]), mean, covariance)

    def add_evidence(self, features: Features, scores: Floats) -> None:
        if self.weight != 0:
            self._add(features, scores, 1.0 if self.weight is None else self.weight)

    def _add(self, features: Features, scores: Floats, weight: float = 1.0) -> None:
        numbers = features.numbers(self.columns)
        if isinstance(numbers, SparseRows):
            numbers = features.floats(self.columns)
        if self._scorer.add(numbers, weight, scores):
            features.check_numbers(self.columns, signed=True)

    @cached_property
    def _scorer(self) -> FormScorer:
        return FormScorer(self)

    def _contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]:
        if by_column or self.title:
            numbers = features.floats(self.columns)
            shares = self._shared_out(self._standardised(numbers))
            shares *= trust_in(numbers, self.fading)
            note = "" if by_column else self.title
            for name, evidence in zip(self.columns, shares, strict=True):
                yield Contributions.of_column(features, name, evidence, note=note)
            return

        def values() -> list[Value]:
            return list(zip(*map(features.cells, self.columns), strict=True))

        evidence = np.zeros((features.n_rows, len(self.mean)))
        self._add(features, evidence)
        yield Contributions((tuple(self.columns),), evidence, values)

    def _describe(self, classes: Sequence[Value]) -> Description:
        def parameters(names: Sequence[Name], mean: Floats, variance: Floats) -> Description:
            return {
                title: {n: by_class(classes, row) for n, row in zip(names, values.T, strict=True)}
                for title, values in (("mean", mean), ("variance", variance))
            }

        if self.title:
            return {self.title: parameters(self.columns, *self._marginals)}
        loadings = self.scale[:, None] * self.rotation
        described: Description = {
            name: {"centre": float(self.centre[at]), "loadings": loadings[..., at, :].tolist()}
            for at, name in enumerate(self.columns)
        }
        components = [f"component {at + 1}" for at in range(self.mean.shape[1])]
        described[tuple(self.columns)] = parameters(components, self.mean, self.variance)
        return described

    def _importances(self, class_weight: Floats) -> Floats:
        labels, _ = typical_rows(class_weight)
        deviates = np.random.default_rng(0).standard_normal((len(labels), self.mean.shape[1]))
        components = self.mean[labels] + np.sqrt(self.variance[labels]) * deviates
        rows = np.empty((len(labels), len(self.columns)))
        for label in np.unique(labels):
            rows[labels == label] = components[labels == label] @ self._inverse[label]
        frequency = np.full(len(labels), 1 / len(labels))
        shares = self._shared_out(rows)
        return np.array([mean_deviation(share, frequency, class_weight) for share in shares])

    @cached_property
    def _inverse(self) -> Floats:
        """The maps from the components back to z, as [classes, components, columns]."""
        shape = (*self.mean.shape, len(self.columns))
        return np.broadcast_to(np.linalg.pinv(self.rotation), shape)

    @cached_property
    def _marginals(self) -> tuple[Floats, Floats]:
        """The mean and variance of each column alone, as [classes, columns], in its own unit."""
        unit = 1 / np.where(self.scale > 0, self.scale, np.inf)
        mean = np.einsum("ck,ckj->cj", self.mean, self._inverse)
        variance = np.einsum("ck,ckj,ckj->cj", self.variance, self._inverse, self._inverse)
        return self.centre + mean * unit, variance * unit**2

    def _standardised(self, numbers: Floats) -> Floats:
        standardised = standardise(numbers, self.centre, self.scale, self.clip)
        is_gap = np.isnan(numbers)
        if is_gap.any():
            rows = np.flatnonzero(is_gap.any(axis=1))
            standardised[rows] += is_gap[rows] * (standardised[rows] @ self.regression)
        return standardised

    def _shared_out(self, standardised: Floats) -> Floats:
        """Split the evidence into [columns, rows, classes], which add up to it.

        Of a form v'Av, column j takes v[j] times row j of Av. All take equal parts of the peak.
        """
        _, curvature, _, peaks = self.components.parabolas
        gaps = standardised @ self.rotation - self.mean[:, None, :]
        pulls = (gaps * curvature.rows.T[:, None, :]) @ self.rotation.swapaxes(-1, -2)
        shares = ((gaps @ self._inverse) * pulls).T + peaks.rows / len(self.columns)
        if self.softness is None:
            return shares
        rows = np.arange(len(standardised))
        shares -= shares[:, rows, shares.sum(axis=0).argmax(axis=1), None]
        distance = np.maximum(shares.sum(axis=0) / -self.softness, 1e-300)
        return shares * (np.log1p(distance) / distance)


def trust_in(numbers: Floats, fading: Floats) -> Floats:
    """Return the factor by which each row's gaps fade its evidence, as [rows, 1]."""
    trust, is_gap = np.ones((len(numbers), 1)), np.isnan(numbers)
    rows = np.flatnonzero(is_gap.any(axis=1))
    trust[rows, 0] -= np.vecdot(is_gap[rows] @ fading, is_gap[rows])
    return np.maximum(trust, 0) ** 2
