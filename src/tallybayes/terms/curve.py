"""Evidence that is a curve for each class: kernel densities."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tallybayes._types import Floats, Name, Value
from tallybayes.features import Features
from tallybayes.kernels.curve import Bumps, Knots, add_densities
from tallybayes.terms.distributions import Density
from tallybayes.terms.importance import mean_deviation
from tallybayes.terms.term import DensityTerm, Description, by_class


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve(DensityTerm):
    """Log densities that are interpolated between knots, and summed from bumps beyond them."""

    n_classes: int
    curves: Sequence[tuple[Bumps, Knots] | None]  # None where a column gives no evidence

    def distribution(self, column: Name, class_weight: Floats) -> Density | None:
        position = self.columns.index(column)
        if (curve := self.curves[position]) is None:
            return None
        span = curve[0].centres.min(), curve[0].centres.max()
        return Density(lambda numbers: np.exp(self._evidence(position, numbers)), span)

    def _add(self, features: Features, scores: Floats) -> None:
        for curve, numbers in zip(self.curves, features.floats(self.columns).T, strict=True):
            if curve:
                add_densities(numbers.copy(), *curve, scores)

    def _describe(self, classes: Sequence[Value]) -> Description:
        return {
            name: {"bandwidth": by_class(classes, curve[0].bandwidth)} if curve else {}
            for name, curve in zip(self.columns, self.curves, strict=True)
        }

    def _importances(self, class_weight: Floats) -> Floats:
        importances = np.zeros(len(self.columns))
        for position, curve in enumerate(self.curves):
            if curve:
                frequency = class_weight @ curve[0].shares / class_weight.sum()
                evidence = self._evidence(position, curve[0].centres)
                importances[position] = mean_deviation(evidence, frequency, class_weight)
        return importances

    def _evidence(self, position: int, numbers: Floats) -> Floats:
        evidence = np.zeros((len(numbers), self.n_classes))
        if curve := self.curves[position]:
            add_densities(numbers.copy(), *curve, evidence)
        return evidence
