"""Dates, by the parts that recur."""

from dataclasses import dataclass

import numpy as np

from tallybayes._types import Names
from tallybayes.columns import Kind, Labels
from tallybayes.families.base import Family
from tallybayes.families.estimation.levels import naive_lookup
from tallybayes.features import Axes, Features
from tallybayes.tallies.cross_counts import CrossCounts
from tallybayes.tallies.grid import as_crosstabs
from tallybayes.terms.term import Term


@dataclass(frozen=True, eq=False)
class Date(Family[CrossCounts], tag="date"):
    """The weekday, the hour and the month, each as a column of categories.

    The date itself has no term, since what it learnt would not carry over to later dates.

    >>> import tallybayes as tb
    >>> from datetime import date
    >>> days = [{"day": date(2024, 5, day)} for day in (4, 11, 6, 13)]
    >>> model = tb.NaiveBayes("date").fit(days, ["rest", "rest", "work", "work"])
    >>> model.explain([{"day": date(2025, 5, 3)}])[0].terms[1][:2]
    ('day (weekday)', 'Saturday')
    """

    name = "date"
    reads = Kind.DATE
    solitary = True

    def spec(self, columns: Names) -> Axes:
        return Axes.of_date(columns[0])

    def tally(self, features: Features, columns: Names, labels: Labels) -> CrossCounts:
        axes = self.spec(columns)
        return CrossCounts.of(features, axes, as_crosstabs(np.arange(len(axes))), labels)

    def estimate(self, tally: CrossCounts, columns: Names, alpha: float) -> list[Term]:
        seen = tally.seen()
        axes = self.spec(columns).with_values(seen.values)
        return [naive_lookup(columns, axes, seen.by_value(), alpha)]
