"""The text family of AutoBayes: a mixture of naive Bayes models, and a weight for each word."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from math import fsum
from typing import Any, Self

import numpy as np

from tallybayes._record import Tree, require, require_array
from tallybayes._types import Floats, Names
from tallybayes.columns import Labels
from tallybayes.families.estimation.counts import word_slopes
from tallybayes.families.estimation.events import COMPLEMENT, MULTINOMIAL, Counts, mixed_log
from tallybayes.families.text import Text, texts_to_learn
from tallybayes.features import Features
from tallybayes.tallies.words import WordCounts
from tallybayes.terms.term import Term
from tallybayes.terms.words import Words
from tallybayes.text.reading import Reading
from tallybayes.text.scorer import WordScorer
from tallybayes.text.spans import Bytes, Spans
from tallybayes.text.tokenizer import VERSIONS, Tokenizer
from tallybayes.text.vocabulary import Vocabulary

ALPHAS = np.array([0.005, 0.07, 1.0, 14.0])
EVENT_MODELS = (MULTINOMIAL, COMPLEMENT)
N_SETS = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class WeightedText(Text, tag="weighted_text"):
    """A document x is its distinct words, each with its idf, scaled to unit length.

    The words fall into two sets: single tokens, and runs of them. Let V be the size of word j's
    set, N(c, j) the sum of x[j] over class c, and N(c) that sum over the set; and let M be the same
    sums over the other classes. The word adds x[j] times its own weight times a mixture of

        multinomial: ln(N(c, j) + alpha) - ln(N(c) + alpha V)
        complement:  ln(M(c) + alpha V) - ln(M(c, j) + alpha)

    Heavy smoothing suits common words and light smoothing rare ones, so several alphas are mixed.
    """

    name = "weighted text"

    tokenizer_version: int
    repeated: Vocabulary  # the words that were in more than one document
    idf: Floats  # theirs, and last that of a word seen once, which any other word gets
    word_weights: Floats  # likewise
    alphas: Floats
    weights: Floats  # of the mixture: [sets, event models, alphas]. One set would hold all words.
    lifts_late: bool = False  # whether a class that comes after the fit gets a bias

    @classmethod
    def unfitted(cls, text: Text) -> Self:
        """Make the family with the user's options, and with all weights alike."""
        options = {**options_of(text), "ngrams": max(2, text.ngrams), "event_model": "presence"}
        n_terms = len(EVENT_MODELS) * len(ALPHAS)
        return cls(
            **options,
            tokenizer_version=VERSIONS[-1],
            repeated=Vocabulary.of(Spans.of([]))[0],
            idf=np.ones(1),
            word_weights=np.ones(1),
            alphas=ALPHAS,
            weights=np.full((N_SETS, len(EVENT_MODELS), len(ALPHAS)), 1 / n_terms),
            lifts_late=True,
        )

    def make_tokenizer(self) -> Tokenizer:
        return replace(super().make_tokenizer(), version=self.tokenizer_version)

    def tally(self, features: Features, columns: Names, labels: Labels) -> WordCounts:
        tokenizer = self.make_tokenizer()
        reading = Reading.of(tokenizer, texts_to_learn(features, columns, labels), once=True)
        idf = self.idf.take(self.repeated.find(reading.vocabulary.spans))
        reading = replace(reading, bags=reading.bags.at_unit_length(idf))
        return WordCounts.of(reading, labels, tokenizer.name, once=True)

    def estimate(self, tally: WordCounts, columns: Names, alpha: float) -> list[Term]:
        tally = tally.commonest(self.max_words)
        places = self.repeated.find(tally.vocabulary.spans)
        words = Words(
            columns=columns,
            tokenizer=self.make_tokenizer(),
            vocabulary=tally.vocabulary,
            once=True,
            idf=self.idf.take(places),
            scorer=replace(self._mixture(tally), word_weights=self.word_weights.take(places)),
            counts=tally.counts,
        )
        return [words]

    def check(self, tally: WordCounts, n_columns: int) -> None:
        require(isinstance(tally, WordCounts) and tally.once is True, "a tally of text")
        require(self.tokenizer_version in VERSIONS, "the version of the tokenizer")
        require(type(self.repeated) is Vocabulary, "weighted text")
        self.repeated.check()
        require_array(self.idf, (len(self.repeated) + 1,))
        require_array(self.word_weights, self.idf.shape)
        require_array(self.alphas, (len(self.alphas),))
        require(self.alphas.all(), "the smoothing of text")
        require(len(self.weights) in (1, N_SETS), "weighted text")
        require_array(self.weights, (len(self.weights), len(EVENT_MODELS), len(self.alphas)))

    def as_tree(self) -> Tree:
        """The record with its words in an order that tells nothing, like those of its tally."""
        return Text.as_tree(self._in_neutral_order)

    def contents(self) -> dict[str, Any]:
        """The fields as they are saved, so that a loaded copy is equal and can be merged."""
        return Text.contents(self._in_neutral_order)

    @cached_property
    def _in_neutral_order(self) -> Self:
        order = self.repeated.neutral_order(np.ones(len(self.repeated)))
        places = np.append(order, len(order))
        idf, word_weights = self.idf[places], self.word_weights[places]
        repeated = self.repeated.take(order)
        return replace(self, repeated=repeated, idf=idf, word_weights=word_weights)

    def sets_of(self, words: Vocabulary) -> Bytes:
        if len(self.weights) == 1:
            return np.zeros(len(words), np.uint8)
        return self.make_tokenizer().are_runs(words.spans).view(np.uint8)

    def _mixture(self, tally: WordCounts) -> WordScorer:
        bags, totals, sets = tally.counts, tally.totals(), self.sets_of(tally.vocabulary)
        slopes = np.zeros(len(bags.numbers))
        per_token = np.zeros((len(self.weights), len(bags)))
        for own, set_weights in enumerate(self.weights):
            is_member = sets == own
            inside = is_member[bags.numbers]
            part = bags.keep(inside)
            met = Counts(part.amounts, totals[part.numbers], rows=None)
            # Summed exactly, so that saving, which reorders the words, changes no bit of a score.
            by_class = np.split(part.amounts, part.offsets[1:-1])
            in_class = np.array([fsum(amounts.tolist()) for amounts in by_class])
            for model, weights in zip(EVENT_MODELS, set_weights, strict=True):
                log = mixed_log(self.alphas, weights)
                of_words, constant = word_slopes(model, met, in_class, is_member.sum(), log)
                slopes[inside] += of_words
                per_token[own] += constant
        return replace(WordScorer.of(bags.with_amounts(slopes), len(sets), per_token), sets=sets)


def options_of(text: Text) -> dict[str, Any]:
    """What a user can give, without any fitted structure."""
    return {option.name: getattr(text, option.name) for option in fields(Text)}
