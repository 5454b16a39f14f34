"""Scoring and explaining documents, for every family of text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tallybayes._types import Array, Floats, Name, Names, Value
from tallybayes.columns import Table
from tallybayes.families.base import MISSING, NEVER_SEEN, Likelihood, Terms
from tallybayes.tallies.words import WordCounts
from tallybayes.text.bags import ONES, Bags
from tallybayes.text.reading import present_of
from tallybayes.text.scorer import WordScorer
from tallybayes.text.tokenizer import Tokenizer
from tallybayes.text.vocabulary import Vocabulary

ABSENT_WORDS = "(the absent words)"

_TELLING_WORDS = 15
_LEAST_LOG_RATIO = 0.2


@dataclass(eq=False)
class WordEvidence(Likelihood):
    """A word that is not in the tally gives no evidence, and neither does a missing document."""

    columns: Names
    tokenizer: Tokenizer
    tally: WordCounts
    scorer: WordScorer
    weigh: Callable[[Bags], Bags] = lambda bags: bags
    # At alpha 0, how many factors of zero a score has. `relative` lets the fewest stand.
    zeros: WordScorer | None = None
    relative: bool = False

    def __post_init__(self) -> None:
        self.tally.vocabulary.prepare()

    def add_evidence(self, block: Table, scores: Floats) -> None:
        texts = block.column(self.columns[0]).strings()
        for rows in self.tokenizer.pieces(texts):
            features = self.tokenizer.features(texts[rows])
            numbers = self.tally.vocabulary.find(features.spans)
            bags, present = self._bags(features.offsets, numbers), present_of(texts[rows])
            scores[rows] += self.scorer.scores(bags, present)
            if self.zeros:
                scores[rows][self._ruled_out(self.zeros.scores(bags, present))] = -np.inf

    def terms(self, block: Table) -> Iterator[Terms]:
        """A term for each distinct word of a document, with all its occurrences."""
        texts = block.column(self.columns[0]).strings()
        features, present = self.tokenizer.features(texts), present_of(texts)
        words, numbers = Vocabulary.of(features.spans)
        in_tally = self.tally.vocabulary.find(words.spans)
        known = _merged(self._bags(features.offsets, in_tally[numbers]), len(self.tally.vocabulary))
        evidence, of_rest = self._split_evidence(known, present)
        yield self._terms(known.owners(), self._spelt(known.numbers), evidence, "")

        every = Bags(features.offsets, numbers, ONES).known(len(words), once=True)
        new = in_tally[every.numbers] == len(self.tally.vocabulary)
        spelt = words.spans.take(every.numbers[new]).strings()
        nothing = np.zeros((len(spelt), evidence.shape[1]))
        yield self._terms(every.owners()[new], spelt, nothing, NEVER_SEEN)

        rows = np.flatnonzero(of_rest.any(axis=1))
        yield self._terms(rows, [ABSENT_WORDS] * len(rows), of_rest[rows], "")
        rows = np.flatnonzero(~present)
        yield self._terms(rows, [None] * len(rows), of_rest[rows], MISSING)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        """Each class's most telling words, with ln p(word | class) / p(word | other classes).

        They are ranked by that ratio times the log of their count, to pass over rare accidents.
        """
        counts, width = self.tally.counts, len(self.tally.vocabulary)
        if width:  # Weighted words come in amounts below 1, which smoothing by 1 would drown.
            counts = counts.holding(counts.amounts / min(1, np.median(counts.amounts)))
        in_all, in_class = counts.feature_totals(width), counts.totals()
        telling = {}
        for at, label in enumerate(classes):
            entries = slice(*counts.offsets[at : at + 2])
            numbers, inside = counts.numbers[entries], counts.amounts[entries]
            share = (inside + 1) / (in_class[at] + width)
            elsewhere = (in_all[numbers] - inside + 1) / (in_class.sum() - in_class[at] + width)
            telling[label] = self._best(numbers, np.log(share / elsewhere), np.log1p(inside))
        return {self.columns[0]: {"vocabulary": width, "telling words": telling}}

    def _best(self, numbers: Array, ratios: Floats, support: Floats) -> dict[str, float]:
        # In single precision, so that rounding does not reorder ties.
        merit = (ratios * support * (ratios > _LEAST_LOG_RATIO)).astype(np.float32)
        least = np.sort(merit)[-_TELLING_WORDS:].min(initial=np.inf)
        best = np.flatnonzero((merit >= least) & (merit > 0))
        ranked = zip(-merit[best], self._spelt(numbers[best]), ratios[best].tolist(), strict=True)
        return {word: ratio for _, word, ratio in sorted(ranked)[:_TELLING_WORDS]}

    def _bags(self, offsets: Array, numbers: Array) -> Bags:
        width = len(self.tally.vocabulary)
        return self.weigh(Bags(offsets, numbers, ONES).known(width, self.tally.once))

    def _split_evidence(self, bags: Bags, present: Array) -> tuple[Floats, Floats]:
        """The evidence of each entry, and of each document apart from its entries."""
        apart = Bags(np.arange(len(bags.numbers) + 1), bags.numbers, bags.amounts)
        evidence = self.scorer.scores(apart, np.zeros(len(apart), np.bool_))
        of_rest = np.outer(present, self.scorer.per_document)
        if self.zeros:
            ruled_out = self._ruled_out(self.zeros.scores(bags, present))
            zeros = self.zeros.scores(apart, np.zeros(len(apart), np.bool_))
            entries, labels = np.nonzero(self._ruled_out(zeros) & ruled_out[bags.owners()])
            evidence[entries, labels] = -np.inf
            ruled_out[bags.owners()[entries], labels] = False
            of_rest[ruled_out] = -np.inf
        return evidence, of_rest

    def _ruled_out(self, zeros: Floats) -> Array:
        return zeros > (zeros.min(axis=1, keepdims=True) if self.relative else 0)

    def _spelt(self, numbers: Array) -> list[str]:
        return self.tally.vocabulary.spans.take(numbers).strings()

    def _terms(self, rows: Array, values: Sequence[Value], evidence: Floats, note: str) -> Terms:
        return Terms(rows, [self.columns[0]] * len(rows), values, evidence, [note] * len(rows))


def _merged(bags: Bags, width: int) -> Bags:
    """With each word of a document listed once."""
    return bags.summed(np.arange(len(bags)), np.ones(len(bags)), len(bags), width)
