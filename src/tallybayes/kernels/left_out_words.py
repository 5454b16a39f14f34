"""The evidence of training documents, each scored while its group is taken out of the tally.

The formulas are those of `WeightedText`. The classes that never met a word share its numerators,
and what all classes share changes no probability. So those are subtracted from every class, which
leaves a gain for the few classes that met the word: only they are visited.
"""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.libc.math import exp, log, logf, sqrt
from cython.cimports.libc.stdint import uint16_t, uint32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.tallybayes.kernels.arrays import (
    Float32s2,
    Float32s3,
    Floats,
    Floats2,
    Integers,
    OutFloats,
    OutFloats2,
    OutUint32s,
    Size,
    Uint32s,
)
from cython.cimports.tallybayes.kernels.vectors import prefetch

_SETS = cython.declare(cython.const[Size], 2)  # single tokens, and runs of them
_MODELS = cython.declare(cython.const[Size], 2)
_MULTINOMIAL = cython.declare(cython.const[Size], 0)
_COMPLEMENT = cython.declare(cython.const[Size], 1)
_ALPHAS = cython.declare(cython.const[Size], 4)  # as many as one vector instruction takes

# A logarithm is looked up by the leading bits of a float32, which gives it to within 0.002.
_DROPPED_BITS = cython.declare(cython.const[Size], 15)
_TINY = cython.declare(
    cython.const[cython.double], 1e-6
)  # the least count whose logarithm is looked up
_ROUNDING = cython.declare(cython.const[cython.double], 1e-9)

_RATE = cython.declare(cython.const[cython.double], 0.4)  # of AdaGrad
_DAMPING = cython.declare(cython.const[cython.double], 0.1)  # its first sum of squared slopes
_LEAST_ERROR = cython.declare(cython.const[cython.double], 0.01)  # that a step is taken for

# Words are visited in no order, so all that is known of one lies together in memory.
_Word = cython.struct(
    total=cython.double,  # its count over all classes
    frequency=cython.double,  # the documents that hold it
    weight=cython.float,
    squares=cython.float,  # the sum of its squared slopes
    start=uint32_t,  # of its counts
    n_classes=uint16_t,
    set=uint16_t,
)
_WORD_TYPES: Any = {
    "names": ["total", "frequency", "weight", "squares", "start", "n_classes", "set"],
    "formats": ["f8", "f8", "f4", "f4", "u4", "u2", "u2"],
}


@cython.final
@cython.cclass
class LeftOutWords:
    """A scorer of documents left out of `CountsByWord`, whose arrays it changes and restores.

    Group g is the documents `rows[bounds[g]:bounds[g + 1]]`. The evidence of document i is
    written at `places[i]`, unless that is -1.
    """

    offsets: Integers
    numbers: Uint32s
    amounts: Floats
    document_totals: Floats2
    labels: Integers
    weights: Floats
    left_out: Floats
    cells: OutUint32s  # for each entry of a document that is out, its place in `counts`

    words = cython.declare(_Word[::1])
    classes: Uint32s
    counts: OutFloats
    class_totals: OutFloats2
    set_totals: OutFloats
    set_sizes: Floats
    n_documents: float

    alphas: Floats
    logarithms: Float32s2  # [places, alphas]: ln(count + alpha)
    log_frequencies: Floats  # [places]: ln(1 + count), for a count of at least 1
    mixed_logarithms: Float32s3  # [sets, event models, places]
    per_token: OutFloats2  # [sets, classes]: the normalisers, mixed

    # Of the document in hand: its amounts, as a new one would have them, and its words' gains.
    asked: OutFloats
    gains: cython.float[::1]

    def __init__(self, documents: Any, tally: Any, alphas: Any) -> None:
        self.offsets = documents.bags.offsets
        self.numbers = documents.bags.numbers
        self.amounts = documents.bags.amounts
        self.document_totals = documents.totals
        self.labels = documents.labels
        self.weights = documents.weights
        self.left_out = documents.left_out
        self.cells = np.empty(len(self.numbers), np.uint32)

        totals, starts = tally.bags.totals(), tally.bags.offsets[: len(tally.bags)]
        sizes = np.diff(tally.bags.offsets)
        fields = np.broadcast_arrays(
            totals, tally.frequencies, 1, _DAMPING, starts, sizes, tally.sets
        )
        self.words = np.rec.fromarrays(fields, **_WORD_TYPES)
        self.classes = tally.bags.numbers
        self.counts = tally.bags.amounts
        self.class_totals = tally.class_totals
        self.set_totals = tally.class_totals.sum(axis=1)
        self.set_sizes = tally.set_sizes
        self.n_documents = tally.n_documents

        self.alphas = alphas
        n_rows = _log_place(2 * totals.max(initial=self.n_documents)) + 1
        bits = (_leading_bits(_TINY) + np.arange(n_rows) + 0.5) * 2**_DROPPED_BITS
        middles = bits.astype(np.uint32).view(np.float32).astype(np.float64)
        self.logarithms = np.log(middles[:, None] + alphas).astype(np.float32)
        self.log_frequencies = np.log1p(middles.clip(1))
        self.asked = np.empty(np.diff(self.offsets).max(initial=0))
        self.gains = np.empty(len(self.counts) + 1, np.float32)

    def terms(self, rows: Integers, bounds: Integers, places: Integers) -> Any:
        """Each term's evidence, as [places, sets, event models, classes, alphas]."""
        shape = (np.max(places) + 1, _SETS, _MODELS, self.class_totals.shape[1], _ALPHAS)
        evidence: cython.float[:, :, :, :, ::1] = np.zeros(shape, np.float32)
        with cython.nogil:
            for group in range(len(bounds) - 1):
                for at in range(bounds[group], bounds[group + 1]):
                    self._take_out(rows[at])
                for at in range(bounds[group], bounds[group + 1]):
                    if places[rows[at]] >= 0:
                        self._ask(rows[at])
                        self._add_terms(rows[at], evidence, places[rows[at]])
                for at in range(bounds[group], bounds[group + 1]):
                    self._count(rows[at], self.left_out[rows[at]])
        return np.asarray(evidence)

    def learn(
        self, rows: Integers, bounds: Integers, places: Integers, mixing: Any, log_prior: Floats
    ) -> tuple[Any, Any]:
        """One pass of AdaGrad over a weight for each word, which starts at 1 and stays >= 0.

        `mixing` weighs the terms, as [sets, event models, alphas]. Returns the words' weights, and
        the mixed evidence without them, as [places, classes].
        """
        n_classes = len(log_prior)
        mixed = np.einsum("sma,ra->smr", mixing, self.logarithms)
        self.mixed_logarithms = np.ascontiguousarray(mixed, np.float32)
        self.per_token = np.zeros((_SETS, n_classes))
        term_weights: cython.double[:, :, ::1] = mixing
        evidence: OutFloats2 = np.zeros((np.max(places) + 2, n_classes))  # Row 0 is discarded.
        scores: OutFloats = np.zeros(n_classes)
        errors: OutFloats = np.zeros(n_classes)
        with cython.nogil:
            for group in range(len(bounds) - 1):
                for at in range(bounds[group], bounds[group + 1]):
                    self._take_out(rows[at])
                self._mix_normalisers(term_weights)
                for at in range(bounds[group], bounds[group + 1]):
                    row = rows[at]
                    self._ask(row)
                    for label in range(n_classes):
                        scores[label] = log_prior[label]
                    self._score(row, address(scores[0]), address(evidence[places[row] + 1, 0]))
                    _fill_errors(scores, self.labels[row], errors)
                    if errors[self.labels[row]] >= _LEAST_ERROR:
                        self._step(row, errors)
                for at in range(bounds[group], bounds[group + 1]):
                    self._count(rows[at], self.left_out[rows[at]])
        return np.asarray(self.words)["weight"].copy(), np.asarray(evidence)[1:]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _take_out(self, row: Size) -> cython.void:
        """The first loops only fetch memory, which all the later ones then find in the cache."""
        first: Size = self.offsets[row]
        stop: Size = self.offsets[row + 1]
        label = self.labels[row]
        for entry in range(first, stop):
            prefetch(address(self.words[self.numbers[entry]]))
        for entry in range(first, stop):
            start: Size = self.words[self.numbers[entry]].start
            prefetch(address(self.classes[start]))
            prefetch(address(self.counts[start]))
        for entry in range(first, stop):
            self.cells[entry] = self._cell(address(self.words[self.numbers[entry]]), label)
        self._count(row, -self.left_out[row])

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _cell(self, word: cython.pointer[_Word], label: Size) -> Size:
        """Find by bisection where a word's count is, for a class that met it."""
        cell: Size = word.start
        size: Size = word.n_classes
        if size == self.class_totals.shape[1]:
            return cell + label
        while size > 1:
            half = size >> 1
            cell += half * (self.classes[cell + half] <= label)
            size -= half
        return cell

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count(self, row: Size, weight: float) -> cython.void:
        """Add a document to the tally, with a weight of either sign."""
        self.n_documents += weight
        for own in range(_SETS):
            self.class_totals[own, self.labels[row]] += weight * self.document_totals[row, own]
            self.set_totals[own] += weight * self.document_totals[row, own]
        for entry in range(self.offsets[row], self.offsets[row + 1]):
            word = address(self.words[self.numbers[entry]])
            change = weight * self.amounts[entry]
            word.frequency += weight
            word.total += change
            self.counts[self.cells[entry]] += change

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
            word = address(self.words[self.numbers[first + at]])
            idf: float = most - self.log_frequencies[_log_place(word.frequency)]
            idf *= word.total > _ROUNDING
            self.asked[at] = idf
            squares += idf * idf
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
            return -logf(abs(self.class_totals[own, label]) + smoothing)
        return logf(abs(self.set_totals[own] - self.class_totals[own, label]) + smoothing)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_terms(
        self, row: Size, evidence: cython.float[:, :, :, :, ::1], place: Size
    ) -> cython.void:
        first = self.offsets[row]
        logs = address(self.logarithms[0, 0])
        set_amounts = cython.declare(cython.double[2], [0, 0])
        for at in range(self.offsets[row + 1] - first):
            word = self.words[self.numbers[first + at]]
            amount = cython.cast(cython.float, self.asked[at])
            set_amounts[word.set] += amount
            multinomial = address(evidence[place, word.set, _MULTINOMIAL, 0, 0])
            complement = address(evidence[place, word.set, _COMPLEMENT, 0, 0])
            classes, counts = address(self.classes[word.start]), address(self.counts[word.start])
            in_all = logs + _ALPHAS * _log_place(word.total)
            for met in range(word.n_classes):
                target: Size = _ALPHAS * classes[met]
                inside = logs + _ALPHAS * _log_place(counts[met])
                outside = logs + _ALPHAS * _log_place(word.total - counts[met])
                _add_difference(multinomial + target, amount, inside, logs)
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
    @cython.nogil
    @cython.exceptval(check=False)
    def _score(
        self, row: Size, scores: cython.p_double, unweighted: cython.p_double
    ) -> cython.void:
        """Add each class's evidence, with the words' weights and without, and keep the gains."""
        first = self.offsets[row]
        set_amounts = cython.declare(cython.double[2], [0, 0])
        set_weighted = cython.declare(cython.double[2], [0, 0])
        gains = address(self.gains[0])
        for at in range(self.offsets[row + 1] - first):
            word = self.words[self.numbers[first + at]]
            amount = self.asked[at]
            weighted = amount * word.weight
            set_amounts[word.set] += amount
            set_weighted[word.set] += weighted
            multinomial = address(self.mixed_logarithms[word.set, _MULTINOMIAL, 0])
            complement = address(self.mixed_logarithms[word.set, _COMPLEMENT, 0])
            classes, counts = address(self.classes[word.start]), address(self.counts[word.start])
            shared = multinomial[0] - complement[_log_place(word.total)]
            for met in range(word.n_classes):
                inside = multinomial[_log_place(counts[met])]
                outside = complement[_log_place(word.total - counts[met])]
                gain = inside - outside - shared
                gains[met] = gain
                scores[classes[met]] += weighted * gain
                unweighted[classes[met]] += amount * gain
            gains += word.n_classes
        for own in range(_SETS):
            for label in range(self.per_token.shape[1]):
                scores[label] += set_weighted[own] * self.per_token[own, label]
                unweighted[label] += set_amounts[own] * self.per_token[own, label]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _step(self, row: Size, errors: OutFloats) -> cython.void:
        """Move the weight of each of a document's words up the slope of its log-likelihood."""
        set_slopes = cython.declare(cython.double[2], [0, 0])
        for own in range(_SETS):
            for label in range(len(errors)):
                set_slopes[own] += errors[label] * self.per_token[own, label]
        first = self.offsets[row]
        weight = self.weights[row]
        # Light documents add up to a whole one. A heavy one steps no further than the rate.
        weight_of_square = weight * max(weight, 1.0)
        gains = address(self.gains[0])
        for at in range(self.offsets[row + 1] - first):
            word = address(self.words[self.numbers[first + at]])
            classes = address(self.classes[word.start])
            slope: float = set_slopes[word.set]
            for met in range(word.n_classes):
                slope += errors[classes[met]] * gains[met]
            gains += word.n_classes
            slope *= self.asked[at]
            word.squares += weight_of_square * slope * slope
            word.weight = max(0.0, word.weight + _RATE * weight * slope / sqrt(word.squares))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _leading_bits(number: cython.float) -> Size:
    bits: uint32_t = 0
    memcpy(address(bits), address(number), cython.sizeof(bits))
    return bits >> _DROPPED_BITS


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _log_place(count: float) -> Size:
    """Find a count's row of logarithms. Rounding may have left an emptied one negative."""
    return _leading_bits(abs(count) + _TINY) - _leading_bits(_TINY)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add_difference(
    target: cython.p_float,
    factor: cython.float,
    plus: cython.pointer[cython.const[cython.float]],
    minus: cython.pointer[cython.const[cython.float]],
) -> cython.void:
    """Add a difference for each alpha. All is read first, so that it compiles to one vector."""
    sums = cython.declare(cython.float[4])
    for alpha in range(_ALPHAS):
        sums[alpha] = target[alpha] + factor * (plus[alpha] - minus[alpha])
    for alpha in range(_ALPHAS):
        target[alpha] = sums[alpha]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _fill_errors(scores: OutFloats, own: Size, errors: OutFloats) -> cython.void:
    """Write whether each class is the document's own, less its probability."""
    best: float = scores[own]
    for label in range(len(errors)):
        best = max(best, scores[label])
    total: float = 0.0
    for label in range(len(errors)):
        errors[label] = exp(scores[label] - best)
        total += errors[label]
    for label in range(len(errors)):
        errors[label] = (label == own) - errors[label] / total
