"""The tally of a text column: its vocabulary, and how much of each word each class has."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._record import Tree, require, require_array
from tallybayes._types import Array, Floats, Integers
from tallybayes.columns import Labels
from tallybayes.tallies.base import NeverLearnt, Tally, select, subtract_counts
from tallybayes.text.bags import Bags
from tallybayes.text.hashing import hashes_of
from tallybayes.text.reading import Reading
from tallybayes.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class WordCounts(Tally, tag="word_counts"):
    """Counts of words, which are tokens or n-grams. Each word has a count in some class."""

    tokenizer: str
    once: bool  # a document adds at most its own weight to a word
    vocabulary: Vocabulary
    counts: Bags  # one for each class
    documents: Floats  # [classes]: the weight of those that were not missing

    @classmethod
    def of(cls, reading: Reading, labels: Labels, tokenizer: str, once: bool) -> Self:
        n_classes, width = len(labels.classes), len(reading.vocabulary)
        counts = reading.bags.summed(labels.codes, labels.weights, n_classes, width)
        documents = labels._replace(weights=labels.weights * reading.present).class_weight()
        return cls(tokenizer, once, reading.vocabulary, counts, documents)

    def __add__(self, other: Self) -> Self:
        vocabulary, both = self._join_vocabularies(other)
        counts = self._combined(both, len(vocabulary), 1, 1)
        documents = self.documents + other.documents
        return replace(self, vocabulary=vocabulary, counts=counts, documents=documents)

    def __sub__(self, other: Self) -> Self:
        vocabulary, both = self._join_vocabularies(other)
        mine, theirs = (self._combined(both, len(vocabulary), *side) for side in ((1, 0), (0, 1)))
        left = subtract_counts(mine.amounts, theirs.amounts)
        counts = mine.with_amounts(left).keep(left > 0)
        documents = subtract_counts(self.documents, other.documents)
        most = documents if self.once else np.where(documents > 0, np.inf, 0)
        if (counts.amounts > counts.spread(most + 1e-9 * self.documents)).any():
            raise NeverLearnt  # The documents that remain could not hold these words.
        return replace(self, vocabulary=vocabulary, counts=counts, documents=documents)._in_use()

    def select_classes(self, chosen: Integers) -> Self:
        counts, documents = self.counts.take(chosen), select(self.documents, chosen)
        selected = replace(self, counts=counts, documents=documents)
        return selected if len(counts.numbers) == len(self.counts.numbers) else selected._in_use()

    def check(self, n_classes: int, n_columns: int) -> None:
        require(n_columns == 1 and str.isprintable(self.tokenizer), "a tally of text")
        require(type(self.vocabulary) is Vocabulary and type(self.counts) is Bags, "a text tally")
        self.vocabulary.check()
        self.counts.check(n_classes, len(self.vocabulary))
        require_array(self.documents, (n_classes,))

    def as_tree(self) -> Tree:
        """Save the words reordered: in the order of training, they would spell out documents."""
        order = self.vocabulary.neutral_order(self.totals())
        by_word = self.counts.transpose(len(order)).take(order)
        counts = by_word.transpose(len(self.counts))
        return Tally.as_tree(replace(self, vocabulary=self.vocabulary.take(order), counts=counts))

    def totals(self) -> Floats:
        """Each word's count over all classes."""
        return self.counts.feature_totals(len(self.vocabulary))

    def commonest(self, size: int | None) -> Self:
        """Return the tally of at most this many of the commonest words."""
        if size is None or size >= len(self.vocabulary):
            return self
        # Neither rounding nor the order of learning may break a tie, so the spelling's hash does.
        ranks = self.totals().astype(np.float32).view(np.uint32).astype(np.uint64) << 32
        ranks |= hashes_of(self.vocabulary.spans, seed=0)
        kept = np.zeros(len(ranks), np.bool_)
        kept[np.argpartition(ranks, -size)[-size:]] = True
        return self._keep_words(kept)

    def _in_use(self) -> Self:
        return self._keep_words(self.totals() > 0)

    def _keep_words(self, words: Array) -> Self:
        counts = self.counts.keep(words[self.counts.numbers]).renumber(np.cumsum(words) - 1)
        return replace(self, vocabulary=self.vocabulary.take(words), counts=counts)

    def _join_vocabularies(self, other: Self) -> tuple[Vocabulary, Bags]:
        """The words of both, and by their numbers this tally's bags and then the other's."""
        if self.tokenizer != other.tokenizer:
            raise TallybayesError(
                f"The tallies cannot be added: one was made by {self.tokenizer}, and the other by "
                f"{other.tokenizer}. Train both with the same one."
            )
        vocabulary, numbers = self.vocabulary.union(other.vocabulary)
        return vocabulary, Bags.joined([self.counts, other.counts.renumber(numbers)])

    def _combined(self, both: Bags, width: int, mine: float, theirs: float) -> Bags:
        """Sum the two tallies' bags with these factors, in an order that they do not affect."""
        n_classes = len(self.counts)
        labels, factors = np.tile(np.arange(n_classes), 2), np.repeat([mine, theirs], n_classes)
        return both.summed(labels, factors, n_classes, width)
