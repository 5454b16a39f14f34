"""The structure of a text column in AutoBayes: its idf, and the evidence to weigh it by."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from tallybayes._types import Float32s, Floats, Integers, Name
from tallybayes.columns import Batch, Index, Labels, Table, compact
from tallybayes.engine import Source, add_up, blocks, in_threads
from tallybayes.families.structured.weighted_text import WeightedText
from tallybayes.families.text import Text, tokenizer_of
from tallybayes.models.ledger import Ledger
from tallybayes.models.plan import Group, Plan
from tallybayes.tallies.words import WordCounts
from tallybayes.text.bags import Bags
from tallybayes.text.held_out import ALPHAS, HeldOut
from tallybayes.text.reading import Reading
from tallybayes.text.vocabulary import Vocabulary

_ALL = slice(None)
_ROUNDING = 1e-9
_READ_BYTES = 6 * 2**20
_SCORED_CELLS = 2**16


@dataclass(frozen=True)
class TextTerms:
    """Rows of the sample, scored against the tally of all rows, each without its own counts."""

    unweighted: WeightedText
    ledger: Ledger  # of this column alone. The weights do not change its tally.
    evidence: Float32s  # [alphas, chosen rows of the sample, classes of the sample]

    @classmethod
    def of(
        cls,
        text: Text,
        name: Name,
        source: Source,
        sample: Batch,
        n_jobs: int | None,
        rows: slice | Integers = _ALL,
        unit: float = 1.0,
    ) -> Self:
        """`unit` is the sample weight that counts as one document."""
        options = (max(2, text.ngrams), text.min_length, text.stop_words, text.max_words)
        text = Text(*options, text.tokenizer, event_model="presence")
        column = _Column(name, source, sample, _read(text, sample.table, name, n_jobs), n_jobs)
        family, frequencies = _with_idf(text, _words_of(column.ledger(text)), unit)
        ledger, labels = column.ledger(family), sample.labels()
        in_ledger = Index(ledger.classes).find(labels.classes)

        # Whole weights stand for copies, of which one is left out. Otherwise the whole row is.
        left_out = labels.weights if (labels.weights % 1).any() else np.ones(len(labels.weights))
        chosen = Labels(in_ledger[labels.codes[rows]], ledger.classes, left_out[rows] / unit)
        tally = _words_of(ledger).commonest(family.max_words)
        bags = column.bags(rows, tally.vocabulary)
        evidence = _evidence(family, frequencies, tally, unit, bags, chosen, n_jobs)
        return cls(family, ledger, evidence.take(in_ledger, axis=2))

    def family(self, weights: Floats) -> WeightedText:
        return replace(self.unweighted, weights=np.array(weights, np.float64))


@dataclass(frozen=True)
class _Column:
    """Reading is most of the work, so a sample that holds every row is read only once."""

    name: Name
    source: Source
    sample: Batch
    reading: Reading  # of the sample
    n_jobs: int | None

    @cached_property
    def is_whole(self) -> bool:
        return self.source.total(_rows_with_weight) == self.sample.table.n_rows

    def ledger(self, family: Text) -> Ledger:
        plan = Plan(self.sample.table.names, (Group(family, compact([self.name])),))
        if not self.is_whole:
            return Ledger.of(plan, self.source, self.n_jobs)
        labels = self.sample.labels()
        reading = family.weighed(self.reading) if isinstance(family, WeightedText) else self.reading
        tally = WordCounts.of(reading, labels, tokenizer_of(family).name, once=True)
        return Ledger(plan, labels.classes, labels.class_weight(), (tally,))

    def bags(self, rows: slice | Integers, vocabulary: Vocabulary) -> Bags:
        """Rows of the sample, by the numbers of another vocabulary."""
        bags = self.reading.bags
        bags = bags.rows(rows) if isinstance(rows, slice) else bags.take(rows)
        if vocabulary is self.reading.vocabulary:
            return bags
        numbers = vocabulary.find(self.reading.vocabulary.spans)
        return bags.renumbered(numbers).known(len(vocabulary), once=False)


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


def _with_idf(text: Text, presence: WordCounts, unit: float) -> tuple[WeightedText, Floats]:
    """The family, and the documents that hold each word for which it has an idf."""
    frequencies = presence.totals() / unit
    repeated = frequencies > 1 + _ROUNDING
    frequencies = np.append(frequencies[repeated], 1)
    family = WeightedText(
        **{**vars(text), "event_model": "complement"},
        repeated=presence.vocabulary.take(repeated),
        idf=_idf(presence.documents.sum() / unit, frequencies),
        alphas=ALPHAS * unit,
        weights=np.ones(len(ALPHAS)),
    )
    return family, frequencies


def _idf(documents: Floats | float, frequencies: Floats) -> Floats:
    return np.log((1 + np.maximum(documents, frequencies)) / (1 + frequencies)) + 1


def _evidence(
    family: WeightedText,
    frequencies: Floats,
    tally: WordCounts,
    unit: float,
    documents: Bags,
    left_out: Labels,
    n_jobs: int | None,
) -> Float32s:
    """A row is scored as a new one would be: words that only it holds are unknown."""
    held_out = HeldOut(tally.counts.holding(tally.counts.amounts / unit), len(tally.vocabulary))
    places = family.repeated.find(tally.vocabulary.spans)
    idf, frequencies = family.idf.take(places), frequencies.take(places)

    def score(rows: slice) -> Float32s:
        bags = documents.rows(rows).at_unit_length(idf)
        weight = bags.spread(left_out.weights[rows])
        learnt = bags.holding(bags.amounts * weight)
        elsewhere = np.maximum(frequencies.take(bags.numbers) - weight, 0)
        asked = _idf(tally.documents.sum() / unit - weight, elsewhere)
        asked *= held_out.totals.take(bags.numbers) > learnt.amounts * (1 + _ROUNDING)
        asked /= bags.spread(np.sqrt(bags.totals(asked * asked)).clip(1))
        return held_out.scores(learnt, asked, left_out.codes[rows])

    row_cells = len(documents.numbers) / len(documents) + len(left_out.classes)
    parts = blocks(len(documents), row_cells, _SCORED_CELLS)
    return np.concatenate(list(in_threads(score, parts, n_jobs)), axis=1)
