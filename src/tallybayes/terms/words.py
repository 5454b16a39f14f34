"""Evidence that is linear in a document's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tallybayes._types import Array, Floats, Name, Value
from tallybayes.features import Documents, Features, Spec
from tallybayes.terms.distributions import TellingWords
from tallybayes.terms.importance import mean_deviation
from tallybayes.terms.term import Contributions, Description, Term, ruled_out
from tallybayes.text.bags import ONES, Bags
from tallybayes.text.prefixes import folded_into_words, without_echoes
from tallybayes.text.reading import present_of
from tallybayes.text.scorer import WordScorer
from tallybayes.text.tokenizer import Tokenizer
from tallybayes.text.vocabulary import Vocabulary

ABSENT_WORDS = "(the absent words)"

_TELLING_WORDS = 15
_LEAST_LOG_RATIO = 0.2


@dataclass(frozen=True, eq=False, kw_only=True)
class Words(Term):
    """The evidence of one text column. A new word gives none, nor does a missing document."""

    reads_words = True

    tokenizer: Tokenizer
    vocabulary: Vocabulary
    once: bool  # A word counts once, however often a document has it.
    idf: Floats | None = None  # With it, a document holds these amounts, scaled to unit length.
    scorer: WordScorer
    zeros: WordScorer | None = None  # At alpha 0, how many factors of zero a score has.
    is_relative: bool = False
    counts: Bags  # what each class has learnt; scoring does not need it

    def __post_init__(self) -> None:
        self.vocabulary.prepare()

    @property
    def spec(self) -> Spec:
        return Documents(self.columns[0])

    def distribution(self, column: Name, class_weight: Floats) -> TellingWords:
        return TellingWords(self._telling_words())

    def _add(self, features: Features, scores: Floats) -> None:
        texts = features.texts(self.columns[0])
        for rows in self.tokenizer.pieces(texts):
            words = self.tokenizer.features(texts[rows])
            bags = self._bags(words.offsets, self.vocabulary.find(words.spans))
            present = present_of(texts[rows])
            scores[rows] += self.scorer.scores(bags, present)
            if self.zeros:
                zeros = self.zeros.scores(bags, present)
                scores[rows][ruled_out(zeros, self.is_relative)] = -np.inf

    def _contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]:
        if not by_column:
            yield from self._of_words(features.texts(self.columns[0]))
            return
        evidence = np.zeros((features.n_rows, len(self.counts)))
        self._add(features, evidence)
        yield Contributions.of_column(features, self.columns[0], evidence)

    def _describe(self, classes: Sequence[Value]) -> Description:
        telling = dict(zip(classes, self._telling_words(), strict=True))
        return {self.columns[0]: {"vocabulary": len(self.vocabulary), "telling words": telling}}

    def of_mean_documents(self, class_weight: Floats) -> Floats:
        """The evidence of each class's mean document, as [documents, classes]."""
        rows = self.counts.spread(np.where(class_weight > 0, class_weight, 1))
        documents = self.counts.with_amounts(self.counts.amounts / rows)
        return self.scorer.scores(documents, np.ones(len(documents), np.bool_))

    def _importances(self, class_weight: Floats) -> Floats:
        evidence = self.of_mean_documents(class_weight)
        return np.array([mean_deviation(evidence, class_weight / class_weight.sum(), class_weight)])

    def _bags(self, offsets: Array, numbers: Array) -> Bags:
        bags = Bags(offsets, numbers, ONES).known(len(self.vocabulary), self.once)
        return bags if self.idf is None else bags.at_unit_length(self.idf)

    def _of_words(self, texts: Sequence[str | None]) -> Iterator[Contributions]:
        """An entry for each distinct word of a document, with all its occurrences."""
        names, width = self.columns, len(self.vocabulary)
        features, present = self.tokenizer.features(texts), present_of(texts)
        words, numbers = Vocabulary.of(features.spans)
        found = self.vocabulary.find(words.spans)

        bags = self._bags(features.offsets, found[numbers])
        known = bags.summed(np.arange(len(bags)), np.ones(len(bags)), len(bags), width)
        evidence, of_rest = self._split(known, present)
        if self.tokenizer.version > 1:
            known, evidence = folded_into_words(known, evidence, self.vocabulary, self.tokenizer)
        yield Contributions(names, evidence, lambda: self._spelt(known.numbers), known.owners())

        every = Bags(features.offsets, numbers, ONES).known(len(words), once=True)
        is_new = found[every.numbers] == width
        new, rows = words.spans.take(every.numbers[is_new]), every.owners()[is_new]
        nothing = np.zeros((len(rows), evidence.shape[1]))
        yield Contributions(names, nothing, new.strings, rows, never_seen=is_new[is_new])

        lacking = np.flatnonzero(of_rest.any(axis=1))
        yield Contributions(names, of_rest[lacking], lambda: [ABSENT_WORDS] * len(lacking), lacking)
        missing = np.flatnonzero(~present)
        yield Contributions(names, of_rest[missing], lambda: [None] * len(missing), missing)

    def _split(self, bags: Bags, present: Array) -> tuple[Floats, Floats]:
        """The evidence of each entry, and of each document apart from its entries."""
        apart = Bags(np.arange(len(bags.numbers) + 1), bags.numbers, bags.amounts)
        none_whole = np.zeros(len(apart), np.bool_)
        evidence = self.scorer.scores(apart, none_whole)
        of_rest = np.outer(present, self.scorer.per_document)
        if self.zeros:
            by_document = ruled_out(self.zeros.scores(bags, present), self.is_relative)
            by_entry = ruled_out(self.zeros.scores(apart, none_whole), self.is_relative)
            entries, labels = np.nonzero(by_entry & by_document[bags.owners()])
            evidence[entries, labels] = -np.inf
            by_document[bags.owners()[entries], labels] = False
            of_rest[by_document] = -np.inf
        return evidence, of_rest

    def _telling_words(self) -> list[dict[str, float]]:
        """Find each class's telling words, with ln p(word | class) / p(word | other classes).

        They are ranked by that ratio times the log of their count, to pass over rare accidents.
        """
        counts, width = self.counts, len(self.vocabulary)
        if width:  # Weighted words come in amounts below 1, which smoothing by 1 would drown.
            counts = counts.with_amounts(counts.amounts / min(1, np.median(counts.amounts)))
        in_all, in_class = counts.feature_totals(width), counts.totals()
        telling = []
        for label in range(len(counts)):
            entries = slice(*counts.offsets[label : label + 2])
            numbers, inside = counts.numbers[entries], counts.amounts[entries]
            share = (inside + 1) / (in_class[label] + width)
            elsewhere = (in_all[numbers] - inside + 1) / (in_class.sum() - in_class[label] + width)
            telling.append(self._best(numbers, np.log(share / elsewhere), np.log1p(inside)))
        return telling

    def _best(self, numbers: Array, ratios: Floats, support: Floats) -> dict[str, float]:
        # With fewer digits, so that the order of the words changes no figure and breaks no tie.
        ratios = ratios.round(10)
        merit = (ratios * support * (ratios > _LEAST_LOG_RATIO)).astype(np.float32)
        least = np.sort(merit)[-2 * _TELLING_WORDS :].min(initial=np.inf)
        best = np.flatnonzero((merit >= least) & (merit > 0))
        ranked = zip(-merit[best], self._spelt(numbers[best]), ratios[best].tolist(), strict=True)
        telling = {word: ratio for _, word, ratio in sorted(ranked)}
        if self.tokenizer.version > 1:
            telling = without_echoes(telling)
        return dict(islice(telling.items(), _TELLING_WORDS))

    def _spelt(self, numbers: Array) -> list[str]:
        return self.vocabulary.spans.take(numbers).strings()
