"""Any family, with its evidence multiplied by a fitted weight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isfinite
from typing import Any

import numpy as np

from tallybayes._record import require
from tallybayes._types import Floats, Name, Names, Value
from tallybayes.columns import Kind, Labels, Table
from tallybayes.families.base import Family, Likelihood, Terms
from tallybayes.tallies.base import Tally


@dataclass(frozen=True, eq=False)
class Scaled(Family[Tally], tag="scaled"):
    """How AutoBayes keeps a family that its user chose."""

    name = "scaled"

    family: Family[Any]
    weight: float

    def __post_init__(self) -> None:
        vars(self)["reads_sparse"] = self.family.reads_sparse

    def tally(self, block: Table, columns: Names, labels: Labels) -> Tally:
        return self.family.tally(block, columns, labels)

    def estimate(self, tally: Tally, columns: Names, alpha: float) -> Likelihood:
        return _ScaledLikelihood(self, self.family.estimate(tally, columns, alpha))

    def inputs(self, tally: Tally, columns: Names) -> dict[Name, Kind | Sequence[Value]]:
        return self.family.inputs(tally, columns)

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        return self.family.block_bytes(n_classes, n_columns)

    def check(self, tally: Tally, n_columns: int) -> None:
        require(isinstance(self.family, Family) and isfinite(self.weight), "a weighted family")
        self.family.check(tally, n_columns)


class _ScaledLikelihood(Likelihood):
    def __init__(self, scaled: Scaled, likelihood: Likelihood) -> None:
        self.columns = likelihood.columns
        self._scaled = scaled
        self._likelihood = likelihood

    def add_evidence(self, block: Table, scores: Floats) -> None:
        evidence = np.zeros_like(scores)
        self._likelihood.add_evidence(block, evidence)
        scores += self._times_weight(evidence)

    def terms(self, block: Table) -> Iterator[Terms]:
        for terms in self._likelihood.terms(block):
            yield terms._replace(evidence=self._times_weight(terms.evidence))

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        own = {"family": self._scaled.family.name, "weight": self._scaled.weight}
        return {name: own | each for name, each in self._likelihood.describe(classes).items()}

    def _times_weight(self, evidence: Floats) -> Floats:
        weight = self._scaled.weight
        return weight * evidence if weight else np.zeros_like(evidence)  # 0 times -inf is 0 here.
