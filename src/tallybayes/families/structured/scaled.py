"""Any family, with its evidence multiplied by a fitted weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isfinite
from typing import Any

from tallybayes._record import require
from tallybayes._types import Name, Names, Value
from tallybayes.columns import Kind, Labels
from tallybayes.families.base import Family
from tallybayes.features import Features, Spec
from tallybayes.tallies.base import Tally
from tallybayes.terms.term import Term


@dataclass(frozen=True, eq=False)
class Scaled(Family[Tally], tag="scaled"):
    """How AutoBayes keeps a family that its user chose."""

    name = "scaled"

    family: Family[Any]
    weight: float

    def __post_init__(self) -> None:
        vars(self)["reads_sparse"] = self.family.reads_sparse

    def spec(self, columns: Names) -> Spec:
        return self.family.spec(columns)

    def tally(self, features: Features, columns: Names, labels: Labels) -> Tally:
        return self.family.tally(features, columns, labels)

    def estimate(self, tally: Tally, columns: Names, alpha: float) -> list[Term]:
        terms = self.family.estimate(tally, columns, alpha)
        return [replace(term, weight=self.weight) for term in terms]

    def name_of(self, term: Name) -> str:
        return self.family.name_of(term)

    def inputs(self, tally: Tally, columns: Names) -> dict[Name, Kind | Sequence[Value]]:
        return self.family.inputs(tally, columns)

    def select_columns(self, tally: Tally, columns: Names, wanted: Names) -> Tally:
        return self.family.select_columns(tally, columns, wanted)

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        return self.family.block_bytes(n_classes, n_columns)

    def check(self, tally: Tally, n_columns: int) -> None:
        require(isinstance(self.family, Family) and isfinite(self.weight), "a weighted family")
        self.family.check(tally, n_columns)
