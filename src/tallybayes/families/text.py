"""Columns of documents, as bags of words."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any, Self

from tallybayes._errors import TallybayesError, suggest
from tallybayes._limits import MAX_NGRAMS
from tallybayes._record import require
from tallybayes._types import Names
from tallybayes.columns import Kind, Labels
from tallybayes.families.base import Family
from tallybayes.families.estimation import events
from tallybayes.families.estimation.counts import word_scorer
from tallybayes.features import Documents, Features, Spec
from tallybayes.tallies.words import WordCounts
from tallybayes.terms.term import Term
from tallybayes.terms.words import Words
from tallybayes.text.alphabet import LATEST_NORMALISER, NORMALISERS
from tallybayes.text.reading import Reading
from tallybayes.text.tokenizer import Tokenizer

# Each event model, and whether it counts a word once in a document.
_EVENT_MODELS = {
    "multinomial": (events.MULTINOMIAL, False),
    "presence": (events.MULTINOMIAL, True),
    "bernoulli": (events.BERNOULLI, True),
    "complement": (events.COMPLEMENT, False),
}


@dataclass(frozen=True, eq=False)
class Text(Family[WordCounts], tag="text"):
    """Documents in any script: by default, p(word | c) = (N(c, word) + alpha) / (N(c) + alpha V).

    V is the number of words learnt. Any other word gives no evidence, so a document of nothing
    else gets the prior. Where a script has no spaces, characters and their pairs serve as words.

    ngrams
        Runs of up to this many tokens count as words too.
    min_length
        Tokens of fewer characters are dropped, except in scripts without spaces.
    stop_words
        Words to drop, as a collection or as one string with spaces between them.
    max_words
        Estimate from only this many of the commonest words. The tally keeps them all.
    tokenizer
        A function from a document to its tokens, which are then used as they are.
        It is not saved: hand it back with `load(path, tokenizer=...)`.
    event_model
        "multinomial" counts each occurrence of a word, and "presence" one in each document.
        "bernoulli" also scores the words that are absent. "complement" suits unequal classes.

    >>> import tallybayes as tb
    >>> model = tb.NaiveBayes(tb.Text(ngrams=2))
    >>> model = model.fit(["good, not bad", "bad, not good"], ["praise", "blame"])
    >>> model.predict(["Not bad!"]).tolist()
    ['praise']
    """

    name = "text"
    reads = Kind.PROSE
    solitary = True

    ngrams: int = 1
    min_length: int = 1
    stop_words: Collection[str] = ()
    max_words: int | None = None
    tokenizer: Callable[[str], Iterable[str]] | None = field(default=None, compare=False)
    event_model: str = "multinomial"
    normaliser_version: int = field(default=LATEST_NORMALISER, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        _whole("normaliser_version", self.normaliser_version, LATEST_NORMALISER)
        checked = {
            "ngrams": _whole("ngrams", self.ngrams, MAX_NGRAMS),
            "min_length": _whole("min_length", self.min_length),
            "max_words": None if self.max_words is None else _whole("max_words", self.max_words),
            "stop_words": _as_words(self.stop_words),
        }
        vars(self).update(checked)
        if self.event_model not in list(_EVENT_MODELS):
            advice = suggest(self.event_model, _EVENT_MODELS)
            raise TallybayesError(f"There is no event model {self.event_model!r}. {advice}")
        if self.tokenizer is not None and not callable(self.tokenizer):
            raise TallybayesError(
                f"The tokenizer is {self.tokenizer!r}. Give, in Python, a function from a "
                "document to its tokens."
            )

    def make_tokenizer(self) -> Tokenizer:
        options = (self.ngrams, self.min_length, tuple(self.stop_words), self.tokenizer)
        return Tokenizer(*options, normaliser=NORMALISERS[self.normaliser_version])

    def reconcile(self, other: Family[Any] | None) -> Self:
        """A sum reads with the earlier normaliser, which leaves a later one's words as they are."""
        if isinstance(other, Text) and other.normaliser_version < self.normaliser_version:
            return replace(self, normaliser_version=other.normaliser_version)
        return self

    def spec(self, columns: Names) -> Spec:
        return Documents(columns[0])

    def tally(self, features: Features, columns: Names, labels: Labels) -> WordCounts:
        texts = texts_to_learn(features, columns, labels)
        tokenizer, once = self.make_tokenizer(), _EVENT_MODELS[self.event_model][1]
        return WordCounts.of(Reading.of(tokenizer, texts, once), labels, tokenizer.name, once)

    def estimate(self, tally: WordCounts, columns: Names, alpha: float) -> list[Term]:
        tally, model = tally.commonest(self.max_words), _EVENT_MODELS[self.event_model][0]
        words = Words(
            columns=columns,
            tokenizer=self.make_tokenizer(),
            vocabulary=tally.vocabulary,
            once=tally.once,
            scorer=word_scorer(model, tally, events.smoothed_log(alpha)),
            zeros=None if alpha > 0 else word_scorer(model, tally, events.power_of_alpha(alpha)),
            is_relative=model.is_relative,
            counts=tally.counts,
        )
        return [words]

    def check(self, tally: WordCounts, n_columns: int) -> None:
        require(isinstance(tally, WordCounts), "a tally of text")
        require(tally.once is _EVENT_MODELS[self.event_model][1], "an event model")

    def tokenizer_name(self, tally: WordCounts) -> str:
        return tally.tokenizer

    def with_tokenizer(self, tally: WordCounts, function: Any) -> tuple[Self, WordCounts]:
        family = replace(self, tokenizer=function)
        return family, replace(tally, tokenizer=family.make_tokenizer().name)


def texts_to_learn(features: Features, columns: Names, labels: Labels) -> list[str | None]:
    """A row without weight counts as missing, so that it brings no word into the vocabulary."""
    texts = features.texts(columns[0])
    if labels.weights.all():
        return texts
    return [text if weight else None for text, weight in zip(texts, labels.weights, strict=True)]


def _whole(option: str, value: Any, most: int = 2**31) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not 1 <= int(value) <= most:
        raise TallybayesError(f"{option} is {value!r}. Give one whole number, from 1 to {most:,}.")
    return int(value)


def _as_words(given: Any) -> tuple[str, ...]:
    # A lone word is refused, because elsewhere "english" stands for a whole list.
    words = given.split() if isinstance(given, str) and " " in given else given
    words = () if words is None else words
    if isinstance(words, Iterable) and not isinstance(words, str):
        words = list(words)
        if all(isinstance(word, str) for word in words):
            return tuple(sorted({str(word) for word in words if word}))
    raise TallybayesError(
        f"stop_words is {given!r:.60}. Give the words themselves, as in ['a', 'the'] or 'a the'. "
        "One list is sklearn.feature_extraction.text.ENGLISH_STOP_WORDS."
    )
