"""The evidence of training documents, each scored while its group is taken out of the tally.

The formulas are those of `WeightedText`. The classes that never met a word share its numerators,
and what all classes share changes no probability. So the numerators are subtracted from every
class, which leaves a gain for the few classes that met the word: only those are visited.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import exp, log, sqrt
from cython.cimports.libc.stdint import uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.tallybayes.kernels.arrays import (
    Bytes,
    Float32s3,
    Floats,
    Floats2,
    Integers,
    OutFloats,
    OutFloats2,
    Size,
    Uint32s,
)

_SETS = cython.declare(cython.const[Size], 2)  # single tokens, and runs of them
_MODELS = cython.declare(cython.const[Size], 2)
_MULTINOMIAL = cython.declare(cython.const[Size], 0)
_COMPLEMENT = cython.declare(cython.const[Size], 1)
_ALPHAS = cython.declare(cython.const[Size], 4)  # as many as one vector instruction takes

# A logarithm is looked up by the leading bits of a float32, which gives it to within 0.002.
_DROPPED_BITS = cython.declare(cython.const[Size], 15)
_TINY = cython.declare(cython.const[cython.double], 1e-6)  # where the table of logarithms begins
_ROUNDING = cython.declare(cython.const[cython.double], 1e-9)

_RATE = cython.declare(cython.const[cython.double], 0.4)  # of AdaGrad
_DAMPING = cython.declare(cython.const[cython.double], 0.1)  # its first sum of squared slopes
_LEAST_ERROR = cython.declare(cython.const[cython.double], 0.01)  # that a step is taken for


@cython.final
@cython.cclass
class LeftOutWords:
    """Made from `Documents` and `CountsByWord`, whose arrays it changes and then restores.

    Group g is the documents `rows[bounds[g]:bounds[g + 1]]`. The evidence of document i is
    written at `places[i]`, unless that is -1.
    """

    offsets: Integers
    words: Uint32s
    amounts: Floats
    document_totals: Floats2
    labels: Integers
    weights: Floats
    left_out: Floats

    starts: Integers
    classes: Uint32s
    counts: OutFloats
    totals: OutFloats
    frequencies: OutFloats
    sets: Bytes
    set_sizes: Floats
    class_totals: OutFloats2

    alphas: Floats
    logarithms: Floats2  # [cells, alphas]: ln(count + alpha)
    set_totals: OutFloats
    n_documents: float
    asked: OutFloats  # the amounts of the document in hand, as a new document would have them

    mixed_logarithms: Float32s3  # [sets, event models, cells]
    per_token: OutFloats2  # [sets, classes]: the normalisers, mixed
    gains: OutFloats  # of the word in hand
    word_weights: OutFloats
    squares: OutFloats  # for each word, the sum of its squared slopes

    def __init__(self, documents: Any, tally: Any, alphas: Any) -> None:
        self.offsets = documents.bags.offsets
        self.words = documents.bags.numbers
        self.amounts = documents.bags.amounts
        self.document_totals = documents.totals
        self.labels = documents.labels
        self.weights = documents.weights
        self.left_out = documents.left_out

        self.starts = tally.bags.offsets
        self.classes = tally.bags.numbers
        self.counts = tally.bags.amounts
        self.totals = tally.bags.totals()
        self.frequencies = tally.frequencies
        self.sets = tally.sets
        self.set_sizes = tally.set_sizes
        self.class_totals = tally.class_totals

        self.alphas = alphas
        cells = _leading_bits(_TINY) + np.arange(_cell(np.max(self.totals, initial=0)) + 2)
        middles = ((cells + 0.5) * 2**_DROPPED_BITS).astype(np.uint32).view(np.float32)
        self.logarithms = np.log(middles[:, None] + alphas)
        self.set_totals = tally.class_totals.sum(axis=1)
        self.n_documents = tally.n_documents
        self.asked = np.zeros(np.diff(self.offsets).max(initial=0))

    def terms(self, rows: Integers, bounds: Integers, places: Integers) -> Any:
        """Each term's evidence, as [places, sets, event models, classes, alphas]."""
        shape = (np.max(places) + 1, _SETS, _MODELS, self.class_totals.shape[1], _ALPHAS)
        evidence: cython.float[:, :, :, :, ::1] = np.zeros(shape, np.float32)
        logarithms: cython.float[:, ::1] = np.asarray(self.logarithms, np.float32)
        with cython.nogil:
            for group in range(len(bounds) - 1):
                self._count(rows, bounds[group], bounds[group + 1], -1)
                for at in range(bounds[group], bounds[group + 1]):
                    if places[rows[at]] >= 0:
                        self._ask(rows[at])
                        self._add_terms(rows[at], logarithms, evidence, places[rows[at]])
                self._count(rows, bounds[group], bounds[group + 1], 1)
        return np.asarray(evidence)

    def learn(
        self, rows: Integers, bounds: Integers, places: Integers, mixing: Any, log_prior: Floats
    ) -> tuple[Any, Any]:
        """One pass of AdaGrad over a weight for each word, which starts at 1 and stays >= 0.

        `mixing` weighs the terms, as [sets, event models, alphas]. Returns the words' weights, and
        the mixed evidence without them, as [places, classes].
        """
        n_classes = len(log_prior)
        self.mixed_logarithms = np.einsum("sma,ca->smc", mixing, self.logarithms).astype("f4", "C")
        self.per_token = np.zeros((_SETS, n_classes))
        self.gains = np.zeros(n_classes)
        self.word_weights = np.ones(len(self.totals))
        self.squares = np.full(len(self.totals), _DAMPING)
        term_weights: cython.double[:, :, ::1] = mixing
        evidence: OutFloats2 = np.zeros((np.max(places) + 2, n_classes))  # and a row to discard
        scores: OutFloats = np.zeros(n_classes)
        errors: OutFloats = np.zeros(n_classes)
        with cython.nogil:
            for group in range(len(bounds) - 1):
                self._count(rows, bounds[group], bounds[group + 1], -1)
                self._mix_normalisers(term_weights)
                for at in range(bounds[group], bounds[group + 1]):
                    row = rows[at]
                    self._ask(row)
                    scores[:] = log_prior
                    self._score(row, scores, evidence[places[row] + 1])
                    _fill_errors(scores, self.labels[row], errors)
                    if errors[self.labels[row]] >= _LEAST_ERROR:
                        self._step(row, errors)
                self._count(rows, bounds[group], bounds[group + 1], 1)
        return np.asarray(self.word_weights), np.asarray(evidence)[1:]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count(self, rows: Integers, first: Size, stop: Size, sign: float) -> cython.void:
        """Take some documents out of the tally, or put them back."""
        for at in range(first, stop):
            row = rows[at]
            label = self.labels[row]
            weight = sign * self.left_out[row]
            self.n_documents += weight
            for own in range(_SETS):
                self.class_totals[own, label] += weight * self.document_totals[row, own]
                self.set_totals[own] += weight * self.document_totals[row, own]
            for entry in range(self.offsets[row], self.offsets[row + 1]):
                word = self.words[entry]
                change = weight * self.amounts[entry]
                self.frequencies[word] += weight
                self.totals[word] += change
                self.counts[self._place(word, label)] += change

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _place(self, word: Size, label: Size) -> Size:
        """Where a word's count is, for a class that met it: by bisection."""
        place: Size = self.starts[word]
        size: Size = self.starts[word + 1] - place
        while size > 1:
            half = size >> 1
            place += half * (self.classes[place + half] <= label)
            size -= half
        return place

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _ask(self, row: Size) -> cython.void:
        """The idf at unit length, over the words that some document of the tally still holds."""
        first = self.offsets[row]
        size = self.offsets[row + 1] - first
        most = log(1 + max(self.n_documents, 1.0)) + 1
        squares: float = 0.0
        for at in range(size):
            word = self.words[first + at]
            frequency = max(self.frequencies[word], 1.0)
            self.asked[at] = (most - log(1 + frequency)) * (self.totals[word] > _ROUNDING)
            squares += self.asked[at] * self.asked[at]
        scale = 1 / sqrt(squares) if squares > 0 else 0.0
        for at in range(size):
            self.asked[at] *= scale

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _normaliser(self, own: Size, model: Size, label: Size, alpha: Size) -> float:
        """The part of a term that is the same for each word of a set."""
        smoothing = self.alphas[alpha] * self.set_sizes[own]
        if model == _MULTINOMIAL:
            return -log(abs(self.class_totals[own, label]) + smoothing)
        return log(abs(self.set_totals[own] - self.class_totals[own, label]) + smoothing)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_terms(
        self,
        row: Size,
        logarithms: cython.float[:, ::1],
        evidence: cython.float[:, :, :, :, ::1],
        place: Size,
    ) -> cython.void:
        first = self.offsets[row]
        table = cython.address(logarithms[0, 0])
        set_amounts = cython.declare(cython.double[2], [0, 0])
        for at in range(self.offsets[row + 1] - first):
            word = self.words[first + at]
            own: Size = self.sets[word]
            amount = cython.cast(cython.float, self.asked[at])
            set_amounts[own] += amount
            multinomial = cython.address(evidence[place, own, _MULTINOMIAL, 0, 0])
            complement = cython.address(evidence[place, own, _COMPLEMENT, 0, 0])
            total = self.totals[word]
            in_all = table + _ALPHAS * _cell(total)
            for entry in range(self.starts[word], self.starts[word + 1]):
                target: Size = _ALPHAS * self.classes[entry]
                inside = table + _ALPHAS * _cell(self.counts[entry])
                outside = table + _ALPHAS * _cell(total - self.counts[entry])
                _add_difference(multinomial + target, amount, inside, table)
                _add_difference(complement + target, amount, in_all, outside)
        for own in range(_SETS):
            for model in range(_MODELS):
                for label in range(evidence.shape[3]):
                    for alpha in range(_ALPHAS):
                        normaliser = self._normaliser(own, model, label, alpha)
                        evidence[place, own, model, label, alpha] += set_amounts[own] * normaliser

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _mix_normalisers(self, term_weights: cython.double[:, :, ::1]) -> cython.void:
        self.per_token[:, :] = 0
        for own in range(_SETS):
            for model in range(_MODELS):
                for alpha in range(_ALPHAS):
                    weight = term_weights[own, model, alpha]
                    if weight == 0:
                        continue
                    for label in range(self.per_token.shape[1]):
                        normaliser = self._normaliser(own, model, label, alpha)
                        self.per_token[own, label] += weight * normaliser

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _fill_gains(self, word: Size) -> Size:
        """A word's mixed gain for each class that met it. Returns how many there are."""
        multinomial = cython.address(self.mixed_logarithms[self.sets[word], _MULTINOMIAL, 0])
        complement = cython.address(self.mixed_logarithms[self.sets[word], _COMPLEMENT, 0])
        total = self.totals[word]
        shared = multinomial[0] - complement[_cell(total)]
        start = self.starts[word]
        size = self.starts[word + 1] - start
        for at in range(size):
            count = self.counts[start + at]
            self.gains[at] = multinomial[_cell(count)] - complement[_cell(total - count)] - shared
        return size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score(self, row: Size, scores: OutFloats, unweighted: OutFloats) -> cython.void:
        """Add each class's evidence: with the words' weights, and without."""
        first = self.offsets[row]
        set_amounts = cython.declare(cython.double[2], [0, 0])
        set_weighted = cython.declare(cython.double[2], [0, 0])
        for at in range(self.offsets[row + 1] - first):
            word = self.words[first + at]
            amount = self.asked[at]
            weighted = amount * self.word_weights[word]
            set_amounts[self.sets[word]] += amount
            set_weighted[self.sets[word]] += weighted
            classes = cython.address(self.classes[self.starts[word]])
            for met in range(self._fill_gains(word)):
                scores[classes[met]] += weighted * self.gains[met]
                unweighted[classes[met]] += amount * self.gains[met]
        for own in range(_SETS):
            for label in range(len(scores)):
                scores[label] += set_weighted[own] * self.per_token[own, label]
                unweighted[label] += set_amounts[own] * self.per_token[own, label]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _step(self, row: Size, errors: OutFloats) -> cython.void:
        """Move the weight of each of a document's words up the slope of its log-likelihood."""
        weight = self.weights[row]
        set_slopes = cython.declare(cython.double[2], [0, 0])
        for own in range(_SETS):
            for label in range(len(errors)):
                set_slopes[own] += errors[label] * self.per_token[own, label]
        first = self.offsets[row]
        for at in range(self.offsets[row + 1] - first):
            word = self.words[first + at]
            slope: float = set_slopes[self.sets[word]]
            classes = cython.address(self.classes[self.starts[word]])
            for met in range(self._fill_gains(word)):
                slope += errors[classes[met]] * self.gains[met]
            slope *= self.asked[at]
            self.squares[word] += weight * max(weight, 1.0) * slope * slope
            step = _RATE * weight * slope / sqrt(self.squares[word])
            self.word_weights[word] = max(0.0, self.word_weights[word] + step)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _leading_bits(number: cython.float) -> Size:
    bits: uint32_t = 0
    memcpy(cython.address(bits), cython.address(number), cython.sizeof(bits))
    return bits >> _DROPPED_BITS


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _cell(count: float) -> Size:
    """The row of the table of logarithms. Rounding may have left an emptied count negative."""
    return _leading_bits(abs(count) + _TINY) - _leading_bits(_TINY)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add_difference(
    target: cython.p_float, factor: cython.float, plus: cython.p_float, minus: cython.p_float
) -> cython.void:
    """For each alpha. All is read before any is written, so that it compiles to one vector."""
    sums = cython.declare(cython.float[4])
    for alpha in range(_ALPHAS):
        sums[alpha] = target[alpha] + factor * (plus[alpha] - minus[alpha])
    for alpha in range(_ALPHAS):
        target[alpha] = sums[alpha]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _fill_errors(scores: OutFloats, own: Size, errors: OutFloats) -> cython.void:
    """For each class: whether it is the document's own, less its probability."""
    best: float = scores[own]
    for label in range(len(errors)):
        best = max(best, scores[label])
    total: float = 0.0
    for label in range(len(errors)):
        errors[label] = exp(scores[label] - best)
        total += errors[label]
    for label in range(len(errors)):
        errors[label] = (label == own) - errors[label] / total
