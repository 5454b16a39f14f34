"""The profile of a column of text: the share of its words that the model does not know."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from tallybayes._types import Floats, Integers, Name
from tallybayes.families.structured.weighted_text import WeightedText
from tallybayes.families.text import Text
from tallybayes.features import Documents, Features
from tallybayes.profiles.counted import Counted, Counts
from tallybayes.profiles.stability import shares_of, weight_by
from tallybayes.tallies.words import WordCounts
from tallybayes.text.reading import Reading, present_of

_MOST_DOCUMENTS = 1_000  # that are read of one block


class WordShares(Counted):
    """A document counts as one draw of a word, since its words are far from independent.

    Training's share of unknown words is that of the words which it held only once.
    """

    unseen_title = "unknown words"

    def __init__(self, column: Name, family: Text, tally: WordCounts, total: float) -> None:
        self.columns, self.spec = (column,), Documents(column)
        self._family, self._tally, self._total = family, tally, total
        self._tokenizer = replace(family.make_tokenizer(), ngrams=1)

    def missing(self) -> Floats:
        return np.array([max(0, 1 - self._tally.documents.sum() / self._total)])

    @cached_property
    def then(self) -> Floats:  # type: ignore[override]
        words, amounts = self._tally.vocabulary.spans, self._tally.totals()
        is_single = amounts <= 1
        if isinstance(self._family, WeightedText):  # It has scaled each word by its idf.
            places = self._family.repeated.find(words)
            amounts = amounts / self._family.idf.take(places)
            is_single = places == len(self._family.repeated)
        shares = shares_of(weight_by(is_single, amounts * ~self._tokenizer.are_runs(words), 2))
        return np.append(self.missing() * self._total, self._tally.documents.sum() * shares)

    def measure(self, features: Features, weights: Floats) -> Counts:
        texts = features.texts(self.columns[0])
        some = texts[:: 1 + len(texts) // _MOST_DOCUMENTS]
        reading = Reading.of(self._tokenizer, some, self._tally.once)
        words = reading.vocabulary.spans
        amounts = weight_by(reading.bags.numbers, np.ones(len(reading.bags.numbers)), len(words))
        is_unknown = self._tally.vocabulary.find(words) == len(self._tally.vocabulary)
        shares = shares_of(weight_by(is_unknown, amounts * ~self._tokenizer.are_runs(words), 2))
        present = weights @ present_of(texts) if shares.any() else 0
        return Counts(np.append(weights.sum() - present, present * shares))

    def _rare_values(self) -> Floats:
        return np.ones(1)

    def _pools(self) -> tuple[Integers, Sequence[str]]:
        return np.zeros(1, np.int64), ["known words"]
