"""Columns of categories: p(v | c) = (N(c, v) + alpha) / (N(c) + alpha S), for S values seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from tallybayes._record import require
from tallybayes._types import Name, Names, Value
from tallybayes.columns import Kind, Labels
from tallybayes.families.base import Family
from tallybayes.families.estimation.levels import naive_lookup
from tallybayes.features import Axes, Codes, Features, Spec
from tallybayes.tallies.cross_counts import CrossCounts
from tallybayes.terms.term import Term


@dataclass(frozen=True, eq=False)
class Categorical(Family[CrossCounts], tag="categorical"):
    name = "categorical"
    reads = Kind.CATEGORY

    def spec(self, columns: Names) -> Spec:
        return Codes(columns)

    def tally(self, features: Features, columns: Names, labels: Labels) -> CrossCounts:
        return CrossCounts.of_codes(features, columns, labels)

    def estimate(self, tally: CrossCounts, columns: Names, alpha: float) -> list[Term]:
        seen = tally.seen()
        axes = Axes.of_categories(columns, seen.values)
        return [naive_lookup(columns, axes, seen.by_value(), alpha)]

    def inputs(self, tally: CrossCounts, columns: Names) -> dict[Name, Kind | Sequence[Value]]:
        return dict(zip(columns, tally.values, strict=True))

    def select_columns(self, tally: CrossCounts, columns: Names, wanted: Names) -> CrossCounts:
        return tally.select_singles(wanted)

    def check(self, tally: CrossCounts, n_columns: int) -> None:
        require(len(tally.crosstabs) == len(tally.values) == n_columns, "a tally of categories")
