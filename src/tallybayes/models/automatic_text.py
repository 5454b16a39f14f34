"""The structure of a text column in AutoBayes: its idf, and the evidence to weigh it by."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tallybayes._types import Floats, Name
from tallybayes.columns import Batch, Index, Labels, Table, compact
from tallybayes.engine import Source, add_up, blocks, in_threads
from tallybayes.families.text import Text, tokenizer_of
from tallybayes.families.text_counts import WordCounts
from tallybayes.families.text_weighted import WeightedText
from tallybayes.models.ledger import Ledger
from tallybayes.models.plan import Group, Plan
from tallybayes.text.held_out import ALPHAS, HeldOut, Singles
from tallybayes.text.reading import Reading

_READ_BYTES = 6 * 2**20
_SCORED_WORDS = 2**16


@dataclass(frozen=True)
class TextTerms:
    """The sample's rows are scored against the tally of all rows, each without its own counts."""

    unweighted: WeightedText
    ledger: Ledger  # of this column alone. The weights do not change its tally.
    evidence: Singles  # [alphas, sample rows, sample classes]

    @classmethod
    def of(cls, text: Text, name: Name, source: Source, sample: Batch, n_jobs: int | None) -> Self:
        options = (max(2, text.ngrams), text.min_length, text.stop_words, text.max_words)
        text = Text(*options, text.tokenizer, event_model="presence")
        reading, labels = _read(text, sample.table, name, n_jobs), sample.labels()
        # Reading is most of the work, so a sample that holds every row is not read again.
        is_whole = source.total(_rows_with_weight) == sample.table.n_rows

        def ledger_by(family: Text) -> Ledger:
            plan = Plan(sample.table.names, (Group(family, compact([name])),))
            if not is_whole:
                return Ledger.of(plan, source, n_jobs)
            if isinstance(family, WeightedText):
                tally = family.count(reading, labels)
            else:
                tally = WordCounts.of(reading, labels, tokenizer_of(family).name, once=True)
            return Ledger(plan, labels.classes, labels.class_weight(), (tally,))

        family, frequencies = _with_idf(text, _words_of(ledger_by(text)))
        ledger = ledger_by(family)
        in_ledger = Index(ledger.classes).find(labels.classes)
        labels = Labels(in_ledger[labels.codes], ledger.classes, labels.weights)
        evidence = _evidence(family, frequencies, _words_of(ledger), reading, labels, n_jobs)
        return cls(family, ledger, evidence.take(in_ledger, axis=2))

    def family(self, weights: Floats) -> WeightedText:
        return replace(self.unweighted, weights=np.array(weights, np.float64))


def _read(text: Text, table: Table, name: Name, n_jobs: int | None) -> Reading:
    texts, tokenizer = table.column(name).strings(), tokenizer_of(text)
    parts = blocks(len(texts), table.row_bytes([name]), _READ_BYTES)
    return add_up(in_threads(lambda rows: Reading.of(tokenizer, texts[rows], True), parts, n_jobs))


def _rows_with_weight(_: int, batch: Batch) -> int:
    return batch.table.n_rows if batch.weights is None else int(np.count_nonzero(batch.weights))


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
    reading: Reading,
    labels: Labels,
    n_jobs: int | None,
) -> Singles:
    """A row is scored as a new one would be: words that only it holds are unknown."""
    tally, every = tally.commonest(family.max_words), reading.bags
    width, held_out = len(tally.vocabulary), HeldOut(tally.counts, len(tally.vocabulary))
    places = family.repeated.find(tally.vocabulary.spans)
    idf, frequencies = family.idf.take(places), frequencies.take(places)
    # Whole weights stand for copies, of which one is left out. Otherwise the whole row is.
    left_out = labels.weights if (labels.weights % 1).any() else np.ones(len(every))
    if tally.vocabulary is not reading.vocabulary:
        every = every.renumbered(tally.vocabulary.find(reading.vocabulary.spans))
        every = every.known(width, once=False)

    def score(rows: slice) -> Singles:
        bags = every.rows(rows).at_unit_length(idf)
        weight = bags.spread(left_out[rows])
        learnt = bags.holding(bags.amounts * weight)
        elsewhere = np.maximum(frequencies.take(bags.numbers) - weight, 0)
        asked = _idf(tally.documents.sum() - weight, elsewhere)
        asked *= held_out.totals.take(bags.numbers) > learnt.amounts * (1 + 1e-9)
        asked /= bags.spread(np.sqrt(bags.totals(asked * asked)).clip(1))
        return held_out.scores(learnt, asked, labels.codes[rows])

    parts = blocks(len(every), len(every.numbers) / len(every), _SCORED_WORDS)
    return np.concatenate(list(in_threads(score, parts, n_jobs)), axis=1)
