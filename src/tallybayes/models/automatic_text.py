"""The structure of a text column in AutoBayes: its idf, and the evidence to weigh it by."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tallybayes._types import Floats, Name
from tallybayes.columns import Batch, Index, Labels, compact
from tallybayes.engine import Source, in_threads
from tallybayes.families.text import Text, tokenizer_of
from tallybayes.families.text_counts import WordCounts
from tallybayes.families.text_weighted import WeightedText
from tallybayes.models.ledger import Ledger
from tallybayes.models.plan import Group, Plan
from tallybayes.text.bags import ONES, Bags
from tallybayes.text.held_out import ALPHAS, HeldOut, Singles


@dataclass(frozen=True)
class TextTerms:
    """The sample's rows are scored against the tally of all rows, each without its own counts."""

    unweighted: WeightedText
    ledger: Ledger  # of this column alone. The weights do not change its tally.
    evidence: Singles  # [alphas, sample rows, sample classes]

    @classmethod
    def of(cls, text: Text, name: Name, source: Source, sample: Batch, n_jobs: int | None) -> Self:
        """Reads the source twice: to count the documents of each word, and to tally by idf."""

        def ledger_by(family: Text) -> Ledger:
            plan = Plan(sample.table.names, (Group(family, compact([name])),))
            return Ledger.of(plan, source, n_jobs)

        options = (max(2, text.ngrams), text.min_length, text.stop_words, text.max_words)
        counting = Text(*options, text.tokenizer, event_model="presence")
        family, frequencies = _with_idf(counting, _words_of(ledger_by(counting)))
        ledger, labels = ledger_by(family), sample.labels()
        in_ledger = Index(ledger.classes).find(labels.classes)
        labels = Labels(in_ledger[labels.codes], ledger.classes, labels.weights)
        texts = sample.table.column(name).strings()
        evidence = _evidence(family, frequencies, _words_of(ledger), texts, labels, n_jobs)
        return cls(family, ledger, evidence.take(in_ledger, axis=2))

    def family(self, weights: Floats) -> WeightedText:
        return replace(self.unweighted, weights=np.array(weights, np.float64))


def _words_of(ledger: Ledger) -> WordCounts:
    (tally,) = ledger.tallies
    assert isinstance(tally, WordCounts)
    return tally


def _with_idf(text: Text, presence: WordCounts) -> tuple[WeightedText, Floats]:
    """The family, and the documents that hold each word for which it has an idf."""
    frequencies = presence.totals()
    repeated = frequencies > 1
    frequencies = np.append(frequencies[repeated], 1)
    family = WeightedText(
        **{**vars(text), "event_model": "complement"},
        repeated=presence.vocabulary.take(repeated),
        idf=_idf(max(1, presence.documents.sum()), frequencies),
        alphas=ALPHAS,
        weights=np.ones(len(ALPHAS)),
    )
    return family, frequencies


def _idf(documents: Floats | float, frequencies: Floats) -> Floats:
    return np.log((1 + np.maximum(documents, frequencies)) / (1 + frequencies)) + 1


def _evidence(
    family: WeightedText,
    frequencies: Floats,
    tally: WordCounts,
    texts: list[str | None],
    labels: Labels,
    n_jobs: int | None,
) -> Singles:
    """A row is scored as a new one would be: words that only it holds are unknown."""
    tally, tokenizer = tally.commonest(family.max_words), tokenizer_of(family)
    width, held_out = len(tally.vocabulary), HeldOut(tally.counts, len(tally.vocabulary))
    places = family.repeated.find(tally.vocabulary.spans)
    idf, frequencies = family.idf.take(places), frequencies.take(places)
    # Whole weights stand for copies, of which one is left out. Otherwise the whole row is.
    left_out = labels.weights if (labels.weights % 1).any() else np.ones(len(texts))
    tally.vocabulary.prepare()

    def score(rows: slice) -> Singles:
        features = tokenizer.features(texts[rows])
        numbers = tally.vocabulary.find(features.spans)
        bags = Bags(features.offsets, numbers, ONES).known(width, once=True).at_unit_length(idf)
        weight = bags.spread(left_out[rows])
        learnt = bags.holding(bags.amounts * weight)
        elsewhere = np.maximum(frequencies.take(bags.numbers) - weight, 0)
        asked = _idf(tally.documents.sum() - weight, elsewhere)
        asked *= held_out.totals.take(bags.numbers) > learnt.amounts * (1 + 1e-9)
        asked /= bags.spread(np.sqrt(bags.totals(asked * asked)).clip(1))
        return held_out.scores(learnt, asked, labels.codes[rows])

    return np.concatenate(list(in_threads(score, list(tokenizer.pieces(texts)), n_jobs)), axis=1)
