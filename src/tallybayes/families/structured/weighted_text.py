"""The text family of AutoBayes: complement naive Bayes on idf-weighted words and word pairs."""

from dataclasses import dataclass, replace

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Floats, Names
from tallybayes.columns import Labels, Table
from tallybayes.families.estimation.counts import word_table
from tallybayes.families.estimation.events import COMPLEMENT
from tallybayes.families.text import Text, texts_to_learn, tokenizer_of
from tallybayes.scorecard.term import Term
from tallybayes.scorecard.words import Words
from tallybayes.tallies.words import WordCounts
from tallybayes.text.reading import Reading
from tallybayes.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False, kw_only=True)
class WeightedText(Text, tag="weighted_text"):
    """A document is its distinct words, each with its idf, scaled to unit length.

    Its evidence is the sum over k of `weights[k]` times the complement model's at `alphas[k]`.
    Heavy smoothing suits common words and light smoothing rare ones, so a mixture beats either.
    """

    name = "weighted text"

    repeated: Vocabulary  # the words that were in more than one document
    idf: Floats  # theirs, and last that of a word seen once, which any other word gets
    alphas: Floats
    weights: Floats

    def tally(self, block: Table, columns: Names, labels: Labels) -> WordCounts:
        texts = texts_to_learn(block, columns, labels)
        tokenizer = tokenizer_of(self)
        reading = self.weighed(Reading.of(tokenizer, texts, once=True))
        return WordCounts.of(reading, labels, tokenizer.name, once=True)

    def estimate(self, tally: WordCounts, columns: Names, alpha: float) -> list[Term]:
        def mixed_log(count: Floats, k: float) -> Floats:
            mixed = np.zeros(np.shape(count))
            for own_alpha, weight in zip(self.alphas, self.weights, strict=True):
                if weight:
                    mixed += weight * np.log(count + k * own_alpha)
            return mixed

        tally = tally.commonest(self.max_words)
        words = Words(
            columns=columns,
            tokenizer=tokenizer_of(self),
            vocabulary=tally.vocabulary,
            once=True,
            idf=self.idf_of(tally.vocabulary),
            table=word_table(COMPLEMENT, tally, mixed_log),
            counts=tally.counts,
        )
        return [words]

    def check(self, tally: WordCounts, n_columns: int) -> None:
        require(isinstance(tally, WordCounts) and tally.once is True, "a tally of text")
        require(type(self.repeated) is Vocabulary, "weighted text")
        self.repeated.check()
        require_array(self.idf, (len(self.repeated) + 1,))
        require_array(self.alphas, (len(self.alphas),))
        require_array(self.weights, self.alphas.shape)
        require(self.alphas.all(), "the smoothing of text")

    def weighed(self, reading: Reading) -> Reading:
        return replace(reading, bags=reading.bags.at_unit_length(self.idf_of(reading.vocabulary)))

    def idf_of(self, words: Vocabulary) -> Floats:
        return self.idf.take(self.repeated.find(words.spans))
