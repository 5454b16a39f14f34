"""The structure of a text column in AutoBayes: an idf, a mixture of terms, and the words' weights.

All are fitted to the column alone, which then offers AutoBayes a single term. That term's evidence
is without the words' weights: they have seen every row's label, and would flatter it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tallybayes._types import Array, Floats, Integers
from tallybayes.engine import add_up, blocks, in_threads
from tallybayes.families.structured.weighted_text import WeightedText
from tallybayes.families.text import Text
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.automatic.left_out_text import LeftOutText
from tallybayes.learners.automatic.terms import GroupTerms
from tallybayes.learners.automatic.weighting import Weighting
from tallybayes.models.plan import Group, Plan
from tallybayes.models.statistics import Statistics
from tallybayes.schema.index import Index
from tallybayes.tallies.words import WordCounts
from tallybayes.text.reading import Reading
from tallybayes.text.tokenizer import Tokenizer

_MIXING_CELLS = 100_000  # rows times classes: enough to fit the weights of the mixture
_LEAST_MIXING_ROWS = 200
_READ_BYTES = 6 * 2**20
_ROUNDING = 1e-9


class _Sample(NamedTuple):
    """The column in the rows of the holdout."""

    reading: Reading  # with each document's idf at unit length
    frequencies: Floats  # for each word of the reading, the documents that hold it
    idf: Floats  # likewise, and last that of a word seen once
    copies: float

    @property
    def is_repeated(self) -> Array:
        return self.frequencies > 1 + _ROUNDING

    def structure(self, family: WeightedText, kept: Array, word_weights: Floats) -> WeightedText:
        """The family with the idf of the words that a mask marks, and these weights for them."""
        return replace(
            family,
            repeated=self.reading.vocabulary.take(kept),
            idf=self.idf[np.append(kept, True)],
            word_weights=np.append(word_weights[kept], 1),
        )


class TextTerms(GroupTerms):
    n_terms = 1
    _fitted: WeightedText | None = None

    @property
    def most_rows(self) -> int:
        return 3 * _mixing_rows(self.holdout)

    def left_out_evidence(self, rows: Integers) -> Floats:
        family, sample = self._with_idf()
        tally = self._tally(family, sample.reading).commonest(family.max_words)
        left_out = LeftOutText.of(
            family, sample.reading, sample.frequencies, tally, self.holdout, sample.copies
        )

        mixing, log_prior = _fit_mixture(left_out, self.holdout)
        word_weights, evidence = left_out.learn_word_weights(mixing, log_prior, rows)
        kept = sample.is_repeated | (word_weights != 1)
        self._fitted = sample.structure(replace(family, weights=mixing), kept, word_weights)
        return evidence[None]

    def weighted(self, weights: Floats, biases: Floats) -> WeightedText:
        family = self._fitted or self._with_idf()[0]
        return replace(family, weights=weights[0] * family.weights)

    def _with_idf(self) -> tuple[WeightedText, _Sample]:
        """The family before any weight is fitted, and the sample that gave it its idf."""
        assert isinstance(self.group.family, Text)
        family = WeightedText.unfitted(self.group.family)
        reading = self._read(family.make_tokenizer())
        copies = _copies_in_groups(reading, self.holdout)
        family = replace(family, alphas=family.alphas * self.holdout.unit * copies)
        bags, row_weights = reading.bags, self.holdout.labels.weights
        frequencies = bags.with_amounts(bags.spread(row_weights)).feature_totals(
            len(reading.vocabulary)
        )
        n_documents = max(float(row_weights @ reading.present), 1)
        idf = np.log((1 + n_documents) / (1 + np.append(frequencies, 1).clip(1))) + 1
        sample = _Sample(replace(reading, bags=bags.at_unit_length(idf)), frequencies, idf, copies)
        return sample.structure(family, sample.is_repeated, np.ones(len(frequencies))), sample

    def _read(self, tokenizer: Tokenizer) -> Reading:
        table, columns = self.holdout.sample.table, self.group.columns
        texts = table.column(columns[0]).strings()

        def read(rows: slice) -> Reading:
            return Reading.of(tokenizer, texts[rows], once=True)

        parts = blocks(len(texts), table.row_bytes(columns), _READ_BYTES)
        return add_up(in_threads(read, parts, self.holdout.n_jobs))

    def _tally(self, family: WeightedText, reading: Reading) -> WordCounts:
        """What the sample is scored against: all rows, since the weights must suit their counts.

        It is the sample alone if a copy or sibling may lie outside it, and so not be left out.
        """
        sample = self.holdout.sample
        labels = sample.labels()
        if not self.holdout.has_strangers:
            return WordCounts.of(reading, labels, family.make_tokenizer().name, once=True)
        plan = Plan(sample.table.names, (Group(family, self.group.columns),))
        statistics = Statistics.of(plan, self.source, self.holdout.n_jobs)
        (tally,) = statistics.tallies
        assert isinstance(tally, WordCounts)
        return tally.select_classes(Index(statistics.classes).find(labels.classes))


def _copies_in_groups(reading: Reading, holdout: Holdout) -> float:
    """How often a group uses each of its words. That many of its rows count as one."""
    if holdout.groups is None or len(reading.bags.numbers) == 0:
        return 1.0
    n_groups, width = holdout.groups.max() + 1, len(reading.vocabulary)
    by_group = reading.bags.summed(holdout.groups, holdout.labels.weights, n_groups, width)
    return float(by_group.amounts.mean())


def _mixing_rows(holdout: Holdout) -> int:
    return max(_MIXING_CELLS // len(holdout.labels.classes), _LEAST_MIXING_ROWS)


def _fit_mixture(left_out: LeftOutText, holdout: Holdout) -> tuple[Floats, Floats]:
    """The weights, as [sets, event models, alphas], and each class's log prior with its bias."""
    class_weight = holdout.labels.class_weight()
    n_classes = len(class_weight)
    rows = holdout.at_most(_mixing_rows(holdout))
    terms = left_out.terms(rows)
    n_models = 1 if n_classes == 2 else 2  # With two classes, the event models coincide.
    distinct = terms[:, :n_models].reshape(-1, len(rows), n_classes)

    weighting = Weighting(class_weight, holdout.labels.rows(rows), len(distinct))
    added = weighting.add_scores(distinct)
    weighting.fit()
    mixing = np.zeros(terms.shape[:3])
    mixing[:, :n_models] = added.weights.reshape(len(mixing), n_models, -1)
    return mixing, np.log(class_weight) + weighting.biases
