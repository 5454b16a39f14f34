"""Documents as bags of numbered words, with the vocabulary that they brought."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tallybayes.text.bags import ONES, Bags
from tallybayes.text.tokenizer import Tokenizer
from tallybayes.text.vocabulary import GrowingVocabulary, Vocabulary


@dataclass(frozen=True, eq=False)
class Reading:
    """Documents as bags of words. With `once`, a bag lists a word once, however often it comes.

    >>> reading = Reading.of(Tokenizer(), ["to be or not to be", None, "be"], once=True)
    >>> reading.vocabulary.spans.strings(), reading.bags.numbers.tolist()
    (['to', 'be', 'or', 'not'], [0, 1, 2, 3, 1])
    """

    vocabulary: Vocabulary
    bags: Bags
    present: NDArray[np.bool_]

    @staticmethod
    def of(tokenizer: Tokenizer, texts: Sequence[str | None], once: bool) -> "Reading":
        growing, parts = GrowingVocabulary(), []
        for rows in tokenizer.pieces(texts):
            features = tokenizer.features(texts[rows])
            part = Bags(features.offsets, growing.number(features.spans), ONES)
            parts.append(part.known(len(growing), once) if once else part)
        return Reading(growing.finished(), Bags.joined(parts), present_of(texts))

    def __add__(self, other: "Reading") -> "Reading":
        """Return these documents followed by the other's."""
        vocabulary, numbers = self.vocabulary.union(other.vocabulary)
        bags = Bags.joined([self.bags, other.bags.renumber(numbers)])
        return Reading(vocabulary, bags, np.concatenate([self.present, other.present]))


def present_of(texts: Sequence[str | None]) -> NDArray[np.bool_]:
    return np.array([text is not None for text in texts], np.bool_)
