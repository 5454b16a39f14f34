"""The documents of a sample and their tally, laid out for leaving each document out."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tallybayes._types import Array, Floats, Integers
from tallybayes.families.structured.weighted_text import N_SETS, WeightedText
from tallybayes.kernels.left_out_words import LeftOutWords
from tallybayes.kernels.lookup import starts_of
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.tallies.words import WordCounts
from tallybayes.text.bags import Bags
from tallybayes.text.reading import Reading
from tallybayes.text.spans import Bytes

_ROUNDING = 1e-9


class SampleDocuments(NamedTuple):
    bags: Bags  # of the shared words
    totals: Floats  # [documents, sets], over all words
    labels: Integers
    weights: Floats  # of their steps
    left_out: Floats  # how much of each weight is taken out of the tally


class CountsByWord(NamedTuple):
    bags: Bags  # for each shared word, the classes that met it
    frequencies: Floats  # the sample's documents that hold each
    sets: Bytes
    set_sizes: Floats
    class_totals: Floats  # [sets, classes], over all words
    n_documents: float


@dataclass(frozen=True)
class LeftOutText:
    """Scores a document as a new one would be: the words that only its group holds are unknown.

    Most words occur in one document, and so are never known. The rest are called shared.
    """

    _is_shared: NDArray[np.bool_]  # for each word of the reading
    _kernel: LeftOutWords
    _groups: Integers  # of each row, numbered in a random order

    @classmethod
    def of(
        cls,
        family: WeightedText,
        reading: Reading,
        frequencies: Floats,
        tally: WordCounts,
        holdout: Holdout,
        copies: float,
    ) -> Self:
        """The sample's reading has its amounts and `frequencies`. The tally has learnt it all."""
        labels, bags = holdout.labels, reading.bags
        left_out = (labels.weights if holdout.is_grouped else holdout.left_out) * reading.present
        counts = tally.counts.with_amounts(tally.counts.amounts / holdout.unit)
        width = len(tally.vocabulary)
        if tally.vocabulary is reading.vocabulary:
            in_tally = np.arange(width, dtype=np.uint32)
        else:
            in_tally = tally.vocabulary.find(reading.vocabulary.spans)

        # Each of these has a last place for the words that `max_words` keeps out of the tally.
        totals = counts.feature_totals(width + 1)
        sets = np.append(family.sets_of(tally.vocabulary), np.uint8(N_SETS))

        removable = bags.with_amounts(bags.amounts * bags.spread(left_out)).feature_totals(
            len(in_tally)
        )
        is_shared = np.bincount(bags.numbers, minlength=len(in_tally)) > 1
        is_shared |= totals[in_tally] > removable * (1 + _ROUNDING)
        is_shared &= in_tally < width

        documents = SampleDocuments(
            bags.of_features(np.flatnonzero(is_shared), len(in_tally)),
            bags.totals_by_set(sets[in_tally], N_SETS).T.copy(),
            labels.codes,
            labels.weights / copies,
            left_out,
        )
        shared = in_tally[is_shared].astype(np.int64)
        by_word = CountsByWord(
            counts.of_features(shared, width).transpose(len(shared)),
            frequencies[is_shared],
            sets[shared],
            np.maximum(np.bincount(sets)[:N_SETS], 1.0),
            counts.totals_by_set(sets, N_SETS),
            float(labels.weights @ reading.present),
        )
        kernel = LeftOutWords(documents, by_word, family.alphas / holdout.unit)
        return cls(is_shared, kernel, _shuffled_groups(holdout))

    def terms(self, rows: Integers) -> Array:
        """The evidence of some rows, as [sets, event models, alphas, rows, classes]."""
        with_siblings = np.flatnonzero(np.isin(self._groups, self._groups[rows]))
        evidence = self._kernel.terms(*self._by_group(with_siblings), self._places(rows))
        return evidence.transpose(1, 2, 4, 0, 3)

    def learn_word_weights(
        self, mixing: Floats, log_prior: Floats, rows: Integers
    ) -> tuple[Floats, Floats]:
        """A weight for each word, from all rows; and the evidence of some rows without them."""
        every_row = self._by_group(np.arange(len(self._groups)))
        learnt, evidence = self._kernel.learn(*every_row, self._places(rows), mixing, log_prior)
        word_weights = np.ones(len(self._is_shared))
        word_weights[self._is_shared] = learnt
        return word_weights, evidence

    def _by_group(self, rows: Integers) -> tuple[Integers, Integers]:
        """The rows in the order of their groups, and where each group begins."""
        groups = self._groups[rows]
        sizes = np.bincount(groups)
        return rows[np.argsort(groups, kind="stable")], starts_of(sizes[sizes > 0])

    def _places(self, rows: Integers) -> Integers:
        places = np.full(len(self._groups), -1)
        places[rows] = np.arange(len(rows))
        return places


def _shuffled_groups(holdout: Holdout) -> Integers:
    groups = np.arange(holdout.n_rows) if holdout.groups is None else holdout.groups
    return np.random.default_rng(holdout.seed).permutation(groups.max() + 1)[groups]
