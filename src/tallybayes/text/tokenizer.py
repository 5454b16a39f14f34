"""From documents to their features: tokens, and runs of neighbouring tokens."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from tallybayes._errors import TallybayesError
from tallybayes.kernels.lookup import starts_of
from tallybayes.kernels.tokens import (
    find_edges,
    interleave,
    mark_long_enough,
    mark_runs,
    write_affixes,
    write_runs,
)
from tallybayes.text.alphabet import LATEST_NORMALISER, NORMALISERS, Normaliser
from tallybayes.text.character_kinds import character_kinds
from tallybayes.text.spans import Offsets, Spans, new_buffer
from tallybayes.text.vocabulary import Vocabulary

# A change that gives some text other features needs a new version, beside the old ones.
VERSIONS = (1, 2)
BUILT_IN = {version: f"the built-in tokenizer, version {version}" for version in VERSIONS}
OWN = "the user's tokenizer "

_PIECE = 2**20  # characters

Splitter = Callable[[str], Iterable[str]]

# Blocks are read on several threads, and a user's tokenizer need not be ready for that.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True, eq=False)
class Documents:
    """Document i consists of `spans[offsets[i]:offsets[i + 1]]`."""

    spans: Spans
    offsets: Offsets

    def keep(self, kept: NDArray[np.bool_]) -> "Documents":
        return Documents(self.spans.take(kept), starts_of(kept)[self.offsets])


@dataclass(frozen=True)
class Tokenizer:
    """Finds each document's tokens, and every run of up to `ngrams` of them.

    Two tokens that touch are a feature even when `ngrams` is 1. That gives the pairs of
    characters that stand in for words where a script has no spaces.

    >>> Tokenizer().features(["Win 优惠券!"]).spans.strings()
    ['win', '优', '惠', '优惠', '券', '惠券']
    >>> Tokenizer(ngrams=2, stop_words=("a",)).features(["Win a prize"]).spans.strings()
    ['win', 'prize', 'win prize']

    In version 2, a punctuation mark, symbol or emoji is a token too. It adds the first four
    characters of each token, and the tokens at a document's edges. Normalised text has neither an
    ellipsis nor capitals, so these are told from other features by their spelling.

    >>> Tokenizer(version=2).features(["Prizes!"]).spans.strings()
    ['prizes', '!', 'prizes!', 'START prizes', 'priz…', '! END']
    """

    ngrams: int = 1
    min_length: int = 1
    stop_words: tuple[str, ...] = ()
    split: Splitter | None = None
    version: int = 1
    normaliser: Normaliser = NORMALISERS[LATEST_NORMALISER]

    def features(self, texts: Sequence[str | None]) -> Documents:
        """The features of each document. A missing one has none, like an empty one."""
        if self.split is not None:
            tokens, may_touch = _split_by_user(texts, self.split, self.min_length), False
        else:
            tokens, may_touch = _split(texts, self.normaliser, self.min_length, self.version > 1)
        tokens = self._without_stop_words(tokens)
        features = tokens
        if self.ngrams > 1 or may_touch:
            features = self._without_stop_words(_with_runs(tokens, self.ngrams, may_touch))
        return _with_affixes(features, tokens) if self.version > 1 else features

    def are_runs(self, features: Spans) -> NDArray[np.bool_]:
        """Which features are several tokens. A user's token that holds a space passes for such."""
        if self.split is None:
            kinds = character_kinds(_is_ascii(features), self.version > 1)
        else:
            kinds = np.zeros(0, np.uint8)  # Its tokens never touch.
        runs = np.empty(len(features), np.bool_)
        mark_runs(features.text, features.starts, features.ends, kinds, runs)
        return runs

    def pieces(self, texts: Sequence[str | None]) -> Iterator[slice]:
        """Runs of documents that are short enough for their features to stay in the cache."""
        # Without spaces, a character can give as many features as a whole word.
        sizes = [len(text) * (1 if text.isascii() else 4) if text else 0 for text in texts]
        total = sum(sizes) + 1
        count = 1 + total * self.ngrams // _PIECE
        cuts = np.flatnonzero(np.diff(starts_of(sizes)[:-1] * count // total)) + 1
        return starmap(slice, pairwise([0, *cuts.tolist(), len(texts)]))

    @property
    def name(self) -> str:
        """The name that a model records, since tallies by different tokenizers do not add up."""
        if self.split is None:
            return BUILT_IN[self.version]
        return OWN + getattr(self.split, "__name__", type(self.split).__name__)

    def _without_stop_words(self, documents: Documents) -> Documents:
        if not self.stop_words:
            return documents
        return documents.keep(self.stopped.find(documents.spans) == len(self.stopped))

    @cached_property
    def stopped(self) -> Vocabulary:
        words = list(self.stop_words)
        if self.split is None:
            words = [self.normaliser.normalise(word) for word in words]
            # No token is spelt "don't", so it stops "don" and "t".
            elided = [word for word in words if "'" in word or "’" in word]
            words += _split(elided, self.normaliser, 1, with_symbols=False)[0].spans.strings()
        return Vocabulary.of(Spans.of(words))[0]


def _split(
    texts: Sequence[str | None], normaliser: Normaliser, min_length: int, with_symbols: bool
) -> tuple[Documents, bool]:
    """The tokens, and whether any of them can touch."""
    present = [text or "" for text in texts]
    normal = [text if text.isascii() else normaliser.normalise(text) for text in present]
    documents = Spans.of(normal)
    text = documents.text
    is_ascii = _is_ascii(documents)
    kinds = character_kinds(is_ascii, with_symbols)
    edges = np.empty((1 + with_symbols) * len(text) + len(texts), np.uint32)
    offsets = np.zeros(len(texts) + 1, np.int64)
    may_touch = find_edges(text, documents.ends, kinds, edges, offsets)
    starts, ends = edges[: 2 * offsets[-1]].reshape(-1, 2).T.copy()
    tokens = Documents(Spans(text, starts, ends), offsets)
    if min_length > 1:
        kept = np.empty(len(starts), np.bool_)
        spared = character_kinds(is_ascii, False)  # A symbol is as short as it looks.
        mark_long_enough(text, starts, ends, spared, min_length, kept)
        tokens = tokens.keep(kept)
    return tokens, may_touch


def _is_ascii(spans: Spans) -> bool:
    return bool(spans.text.max() < 128)


def _split_by_user(texts: Sequence[str | None], split: Splitter, min_length: int) -> Documents:
    with _ONE_AT_A_TIME:
        tokens = [_checked_tokens(split(text), min_length) if text else [] for text in texts]
    return Documents(Spans.of(chain.from_iterable(tokens)), starts_of(list(map(len, tokens))))


def _checked_tokens(result: Iterable[str], min_length: int) -> list[str]:
    listed = isinstance(result, Iterable) and not isinstance(result, str)
    tokens = list(result) if listed else []
    if listed and all(isinstance(token, str) for token in tokens):
        return [token for token in tokens if len(token) >= min_length]
    raise TallybayesError(
        f"the tokenizer returned {tokens or result!r:.60}; it must return a list of strings"
    )


def _with_runs(tokens: Documents, ngrams: int, may_touch: bool) -> Documents:
    """Write the tokens out again a single space apart, so that any run of them is a span."""
    old = tokens.spans
    text = new_buffer(int((old.ends - old.starts).sum()) + len(old))
    starts, ends = np.empty((2, len(old) * max(ngrams, 2)), np.uint32)
    offsets = np.zeros_like(tokens.offsets)
    new = (text, starts, ends, offsets)
    write_runs(old.text, old.starts, old.ends, tokens.offsets, ngrams, may_touch, *new)
    return Documents(Spans(text, starts[: offsets[-1]], ends[: offsets[-1]]), offsets)


def _with_affixes(features: Documents, tokens: Documents) -> Documents:
    """Each document's features, and then its edges and the prefixes of its tokens."""
    old, spans = tokens.spans, features.spans
    n_documents, used = len(tokens.offsets) - 1, len(spans.text)
    # A prefix is under twice its token's size, and one token can be at both edges.
    room = 4 * int((old.ends - old.starts).sum()) + len("START  END") * n_documents
    text = new_buffer(used + room)
    text[:used] = spans.text
    added_starts, added_ends = np.empty((2, len(old) + 2 * n_documents), np.uint32)
    offsets = np.zeros_like(tokens.offsets)
    added = (added_starts, added_ends, offsets)
    write_affixes(old.text, old.starts, old.ends, tokens.offsets, text, used, *added)

    starts, ends = np.empty((2, len(spans) + offsets[-1]), np.uint32)
    interleave(spans.starts, features.offsets, added_starts, offsets, starts)
    interleave(spans.ends, features.offsets, added_ends, offsets, ends)
    return Documents(Spans(text, starts, ends), features.offsets + offsets)
