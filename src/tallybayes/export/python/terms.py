"""Each kind of term as a function of the scorer, with the arguments that it takes."""

from collections.abc import Callable
from functools import singledispatch
from typing import Any
from zlib import crc32

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes.export.portable import Portable, bumps_of, finite, speaking_crosstabs
from tallybayes.export.python.features import level_of
from tallybayes.export.python.scorer import levels, numbers, words
from tallybayes.terms.curve import Curve
from tallybayes.terms.linear import Line, Linear
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.mixture import Mixture
from tallybayes.terms.quadratic import Quadratic
from tallybayes.terms.quadratic_form import QuadraticForm
from tallybayes.terms.term import Term
from tallybayes.terms.tree_lookup import TreeLookup
from tallybayes.terms.words import Words
from tallybayes.text import alphabet
from tallybayes.text.bags import Bags
from tallybayes.text.scorer import WordScorer

Call = tuple[Callable[..., list[float]], dict[str, Any]]


@singledispatch
def call_for(term: Term, model: Portable) -> Call:
    raise NotImplementedError(f"{type(term).__name__} has no Python")


@call_for.register
def _lookup(term: Lookup, model: Portable) -> Call:
    return levels.lookup, {**_levels([term], model), "crosstabs": _crosstabs(term)}


@call_for.register
def _trees(term: TreeLookup, model: Portable) -> Call:
    inputs = {at: level_of(axis, model) for at, axis in enumerate(term.inputs.specs)}
    leaves = _levels([term], model)["axes"]
    crosstabs = [("tree", *crosstab) for _, *crosstab in _crosstabs(term)]
    return levels.trees, {"inputs": inputs, "leaves": leaves, "crosstabs": crosstabs}


@call_for.register
def _mixture(term: Mixture, model: Portable) -> Call:
    members = list(map(_crosstabs, term.members))
    return levels.mixture, {**_levels(list(term.members), model), "members": members}


def _crosstabs(term: Lookup) -> list[tuple[Any, ...]]:
    crosstabs = []
    for crosstab in speaking_crosstabs(term):
        evidence = finite(term.evidence_of(crosstab))
        sizes = dict(zip(term.axes_of(crosstab), evidence.shape, strict=False))
        crosstabs.append((str(term.name_of(crosstab)), sizes, evidence))
    return crosstabs


def _levels(terms: list[Lookup], model: Portable) -> dict[str, Any]:
    """How to read the axes that are in use. The terms all have the same ones."""
    used = {
        axis
        for own in terms
        for crosstab in speaking_crosstabs(own)
        for axis in own.axes_of(crosstab)
    }
    axes = {axis: level_of(terms[0].axes.specs[axis], model) for axis in sorted(used)}
    return {"axes": axes, "never_seen": 0 if terms[0].is_conditional else None}


@call_for.register
def _linear(term: Linear, model: Portable) -> Call:
    def arrays(line: Line) -> dict[str, Any]:
        return {"slope": line.slope.rows, "intercept": line.intercept and line.intercept.rows}

    return numbers.linear, {
        "columns": term.columns,
        "threshold": term.threshold,
        "line": arrays(term.line),
        "zeros": term.zeros and arrays(term.zeros),
        "is_relative": term.is_relative,
    }


@call_for.register
def _quadratic(term: Quadratic, model: Portable) -> Call:
    mean, bend, peak, _ = (each.rows for each in term.parabolas)
    return numbers.quadratic, {"columns": term.columns, "mean": mean, "bend": bend, "peak": peak}


@call_for.register
def _quadratic_form(term: QuadraticForm, model: Portable) -> Call:
    matrix, means, peaks = term.whitened
    loadings = matrix.T.reshape(*term.mean.shape, len(term.columns))
    return numbers.quadratic_form, {
        "columns": term.columns,
        "standards": list(zip(term.centre, term.scale, strict=True)),
        "clip": term.clip,
        "regression": term.regression.T,
        "by_class": list(zip(peaks, means.reshape(term.mean.shape), loadings, strict=True)),
        "softness": term.softness,
        "fading": term.fading,
    }


@call_for.register
def _curve(term: Curve, model: Portable) -> Call:
    columns, curves = [], []
    for name, curve in zip(term.columns, term.curves, strict=True):
        if curve:
            bumps, knots = curve
            by_class = [bumps_of(bumps, label) for label in range(term.n_classes)]
            columns.append(name)
            curves.append(list(zip(knots.origin, knots.step, knots.values, by_class, strict=True)))
    return numbers.curve, {"columns": columns, "curves": curves}


@call_for.register
def _words(term: Words, model: Portable) -> Call:
    if term.tokenizer.split is not None:
        raise TallybayesError(
            f"Column {term.columns[0]!r} is read by your own tokenizer, whose code an export "
            "cannot hold. Train with the built-in one, or load the model with Tallybayes."
        )
    tokenizer = {
        "ngrams": term.tokenizer.ngrams,
        "min_length": term.tokenizer.min_length,
        "stop_words": set(term.tokenizer.stopped.spans.strings()),
        "version": term.tokenizer.version,
        "alphabet": {
            "normaliser": {**term.tokenizer.normaliser._asdict(), "stretch": alphabet.STRETCH},
            "without_spaces": alphabet.WITHOUT_SPACES,
            "emoji": alphabet.EMOJI,
        },
    }
    spans = term.vocabulary.spans
    spelt = map(spans.text.data.__getitem__, map(slice, spans.starts, spans.ends))
    hashes = np.fromiter(map(crc32, spelt), np.uint32, len(spans))
    order = np.argsort(hashes)
    spellings, bounds = spans.take(order).packed()
    return words.words, {
        "column": term.columns[0],
        "tokenizer": tokenizer,
        "vocabulary": (hashes[order], bounds, spellings),
        "once": term.once,
        "idf": None if term.idf is None else term.idf[order],
        "evidence": _word_weights(term.scorer, order),
        "zeros": term.zeros and _word_weights(term.zeros, order),
        "is_relative": term.is_relative,
    }


def _word_weights(scorer: WordScorer, order: Any) -> dict[str, Any]:
    """List the weights that are not 0, with the words in the given order."""
    by_word = Bags(scorer.rows.astype(np.int64), scorer.classes, scorer.weights).take(order)
    kept = by_word.keep(by_word.amounts != 0)
    return {
        "starts": kept.offsets,
        "labels": kept.numbers,
        "weights": kept.amounts,
        "word_weights": None if scorer.word_weights is None else scorer.word_weights[order],
        "sets": None if scorer.sets is None else scorer.sets[order],
        "per_token": list(scorer.per_token),
        "constant": scorer.per_document,
    }
