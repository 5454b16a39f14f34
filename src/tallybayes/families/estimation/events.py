"""The event models of text. Each is linear in a document's words, with sparse weights.

N(c, j) is the count of word j in class c, N(c) their sum over the V words, N(j) their sum over
the classes, and D(c) the documents of class c.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tallybayes._types import Floats
from tallybayes.tallies.words import WordCounts
from tallybayes.text.scorer import WordScorer

Log = Callable[[Any, float], Floats]
"""(count, k) -> ln(count + k alpha)."""


def multinomial(tally: WordCounts, log: Log) -> WordScorer:
    """A word adds ln (N(c, j) + alpha) / (N(c) + alpha V)."""
    counts, width = tally.counts, len(tally.vocabulary)
    weights = log(counts.amounts, 1) - log(0, 1)
    per_token = log(0, 1) - log(counts.totals(), max(width, 1))
    return WordScorer.of(counts.holding(weights), width, per_token)


def bernoulli(tally: WordCounts, log: Log) -> WordScorer:
    """With p = (N(c, j) + alpha) / (D(c) + 2 alpha), a word adds ln p, or ln(1 - p) if absent."""
    counts, width, documents = tally.counts, len(tally.vocabulary), tally.documents
    without = _less(counts.spread(documents), counts.amounts)
    absence = log(without, 1) - counts.spread(log(documents, 1))
    weights = log(counts.amounts, 1) - log(0, 1) - absence
    all_absent = counts.totals(absence) + width * (log(documents, 1) - log(documents, 2))
    return WordScorer.of(counts.holding(weights), width, log(0, 1) - log(documents, 1), all_absent)


def complement(tally: WordCounts, log: Log) -> WordScorer:
    """A word adds -ln (N(j) - N(c, j) + alpha) / (N - N(c) + alpha V) (Rennie and others, 2003).

    It also adds ln (N(j) + alpha) / (N + alpha V) to every class alike, which changes no
    probability and leaves the weight zero where N(c, j) is.
    """
    counts, width = tally.counts, len(tally.vocabulary)
    in_all, in_class = tally.totals()[counts.numbers], counts.totals()
    weights = log(in_all, 1) - log(_less(in_all, counts.amounts), 1)
    everything, size = in_class.sum(), max(width, 1)
    per_token = log(_less(everything, in_class), size) - log(everything, size)
    return WordScorer.of(counts.holding(weights), width, per_token)


def smoothed_log(alpha: float) -> Log:
    """At alpha 0 this is the finite part of the limit, and `power_of_alpha` gives the rest."""
    if alpha > 0:
        return lambda count, k: np.log(count + k * alpha)
    return lambda count, k: np.log(np.where(count > 0, count, k))


def power_of_alpha(count: Any, k: float) -> Floats:
    """How many times ln(alpha) is in ln(count + k alpha), as alpha goes to 0."""
    return np.where(count > 0, 0.0, 1.0)


def _less(whole: Floats, part: Floats) -> Floats:
    """The difference, without what rounding leaves when the part is the whole."""
    rest = whole - part
    return rest * (rest > 1e-12 * whole)
