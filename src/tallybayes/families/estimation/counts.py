"""An event model laid out as a term: in full for columns of counts, and sparsely for words."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tallybayes._types import Floats, Names
from tallybayes.columns import Labels, Table
from tallybayes.families.base import Family
from tallybayes.families.estimation.events import (
    Counts,
    EventModel,
    Log,
    power_of_alpha,
    smoothed_log,
)
from tallybayes.scorecard.linear import Line, Linear
from tallybayes.tallies.sums import Sums
from tallybayes.tallies.words import WordCounts
from tallybayes.text.scorer import WordScorer


@dataclass(frozen=True, eq=False)
class CountFamily(Family[Sums]):
    """A family that sums each column in each class."""

    reads_sparse = True

    def tally(self, block: Table, columns: Names, labels: Labels) -> Sums:
        return Sums.of(block, columns, labels, None)


def linear_term(
    model: EventModel,
    tally: Sums,
    columns: Names,
    alpha: float | Floats,
    threshold: float | None = None,
) -> Linear:
    """`alpha` is one number, or an array that broadcasts to [classes, columns]."""
    counts = Counts(tally.sums, tally.sums.sum(axis=0), tally.observed())
    in_class = tally.sums.sum(axis=1, keepdims=True)

    def line(log_at: Callable[[float | Floats], Log]) -> Line:
        slope = model.slope(counts, log_at(alpha))
        log_of_total = log_at(np.atleast_1d(alpha).mean(axis=-1, keepdims=True))
        slope += model.normaliser(in_class, in_class.sum(), len(columns), log_of_total)
        return Line.of(slope, model.intercept(counts, log_at(alpha)) if model.intercept else None)

    return Linear(
        columns=columns,
        line=line(smoothed_log),
        zeros=None if np.all(alpha) else line(power_of_alpha),
        parameter="weight" if model.is_relative else "probability",
        threshold=threshold,
        totals=counts.in_all_classes,
    )


def word_table(model: EventModel, tally: WordCounts, log: Log) -> WordScorer:
    """Only a word that a class has met has a weight there: what its count adds to a count of 0."""
    bags, width = tally.counts, len(tally.vocabulary)
    met = Counts(bags.amounts, tally.totals()[bags.numbers], bags.spread(tally.documents))
    not_met = met._replace(own=0.0)
    weights = model.slope(met, log) - model.slope(not_met, log)

    in_class, unused = bags.totals(), Counts(0.0, 0.0, tally.documents)

    def per_token(in_class: Floats | float) -> Floats:
        in_all = bags.amounts.sum()
        return model.slope(unused, log) + model.normaliser(in_class, in_all, max(width, 1), log)

    # Relative evidence is taken against that of an empty class. That changes no probability, and
    # removes the part of a weight that depends on the word alone.
    constant = per_token(in_class) - (per_token(0.0) if model.is_relative else 0)
    per_document = None
    if model.intercept:
        changes = model.intercept(met, log) - model.intercept(not_met, log)
        per_document = bags.totals(changes) + width * model.intercept(unused, log)
    return WordScorer.of(bags.holding(weights), width, constant, per_document)
