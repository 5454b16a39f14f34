"""An event model laid out as a term: in full for columns of counts, and sparsely for words."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tallybayes._types import Floats, Names
from tallybayes.columns import Labels
from tallybayes.families.base import BLOCK_BYTES, Family
from tallybayes.families.estimation.events import (
    Counts,
    EventModel,
    Log,
    power_of_alpha,
    smoothed_log,
)
from tallybayes.features import Features
from tallybayes.tallies.sums import Sums
from tallybayes.tallies.words import WordCounts
from tallybayes.terms.linear import Line, Linear
from tallybayes.text.scorer import WordScorer


@dataclass(frozen=True, eq=False)
class CountFamily(Family[Sums]):
    """A family that sums each column in each class."""

    reads_sparse = True

    def tally(self, features: Features, columns: Names, labels: Labels) -> Sums:
        return Sums.of(features, columns, labels, None)

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        """Summing is so quick that a smaller block would cost as much to set up and to add."""
        return max(4 * BLOCK_BYTES, super().block_bytes(n_classes, n_columns))


def linear_term(
    model: EventModel,
    tally: Sums,
    columns: Names,
    alpha: float | Floats,
    threshold: float | None = None,
) -> Linear:
    """Estimate the term of an event model. `alpha` broadcasts to [classes, columns]."""
    in_all_classes, observed = tally.sums.sum(axis=0), tally.observed()
    in_class = tally.sums.sum(axis=1, keepdims=True)
    alphas = np.atleast_1d(alpha)

    def counts(at: slice) -> Counts:
        return Counts(tally.sums[:, at], in_all_classes[at], _columns_of(observed, at))

    def line(log_at: Callable[[float | Floats], Log]) -> Line:
        log_of_total = log_at(alphas.mean(axis=-1, keepdims=True))
        normaliser = model.normaliser(in_class, in_class.sum(), len(columns), log_of_total)

        def of_columns(at: slice) -> list[Floats]:
            slope, *intercept = model.line(counts(at), log_at(_columns_of(alphas, at)))
            slope += normaliser
            return [slope, *intercept]

        return Line.by_slabs(tally.sums.shape, of_columns)

    return Linear(
        columns=columns,
        line=line(smoothed_log),
        zeros=None if np.all(alpha) else line(power_of_alpha),
        parameter="weight" if model.is_relative else "probability",
        threshold=threshold,
        totals=in_all_classes,
    )


def _columns_of(array: Floats, at: slice) -> Floats:
    """An array of one column stands for them all."""
    return array if array.shape[-1] == 1 else array[..., at]


def word_scorer(model: EventModel, tally: WordCounts, log: Log) -> WordScorer:
    bags, width = tally.counts, len(tally.vocabulary)
    met = Counts(bags.amounts, tally.totals()[bags.numbers], bags.spread(tally.documents))
    slopes, per_token = word_slopes(model, met, bags.totals(), width, log, tally.documents)
    per_document = None
    if model.intercept:
        changes = model.intercept(met, log) - model.intercept(met._replace(own=0.0), log)
        unused = Counts(0.0, 0.0, tally.documents)
        per_document = bags.totals(changes) + width * model.intercept(unused, log)
    return WordScorer.of(bags.with_amounts(slopes), width, per_token[None], per_document)


def word_slopes(
    model: EventModel,
    met: Counts,
    in_class: Floats,
    width: int,
    log: Log,
    documents: Floats | None = None,
) -> tuple[Floats, Floats]:
    """What each count in `met` adds to a count of 0; and by class, the slope at a count of 0."""
    slopes = model.slope(met, log) - model.slope(met._replace(own=0.0), log)

    def per_token(own: Floats | float) -> Floats:
        normaliser = model.normaliser(own, in_class.sum(), max(width, 1), log)
        return model.slope(Counts(0.0, 0.0, documents), log) + normaliser

    # Relative evidence is taken against that of an empty class. That changes no probability, and
    # removes the part of a slope that depends on the word alone.
    return slopes, per_token(in_class) - (per_token(0.0) if model.is_relative else 0)
