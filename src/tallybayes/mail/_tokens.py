"""The tokens of a message: what the filter counts."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from operator import add
from unicodedata import normalize

from tallybayes.mail import _mime
from tallybayes.mail._raw import STATUS_FIELDS

MAX_WORD_LENGTH = 40

# Thai, kana, ideographs and Hangul, where spaces do not mark the words.
_UNSPACED = "\u0e01-\u0e4e\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
# The accents and vowel signs of Latin, Hebrew, Arabic and Indic scripts, which \w leaves out.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3"
_WORD = "[{0}]++(?:['.-][{0}]++)*+"
_ASCII_WORD = re.compile(_WORD.format("a-z0-9_$"))
_HOST = re.compile(r"https?://(?:[^\s/@<>\"]{0,100}@)?([\w.-]{1,253})")
_TAG = re.compile(r"<(?:/?([a-z][a-z0-9]{0,39})|[!?/])[^<>]*+>")
_STATUS_FIELD = re.compile(STATUS_FIELDS)
_FOLD_LENGTH = 2048


def tokenize(message: bytes) -> set[str]:
    r"""The header fields and their words; the hosts, tags, words and word pairs of the bodies.

    >>> sorted(tokenize(b"Subject: Hi\n\nCheap pills"))
    ['cheap', 'cheap pills', 'pills', 'subject:', 'subject:hi']
    """
    tokens: set[str] = set()
    parts = _mime.parse(message)
    charset = next(filter(None, (part.get_content_charset() for part in parts)), None)
    for part in parts:
        for name, value in _mime.fields(part, charset):
            tokens.update(_field_tokens(name, value))
        text = _fold(_mime.body(part))
        tokens.update(f"//{host.rstrip('.')}" for host in _HOST.findall(text))
        if part.get_content_subtype() == "html":
            tokens.update(f"<{tag}>" for tag in set(_TAG.findall(text)) if tag)
            text = _visible_text(text)
        _add_body_tokens(tokens, text)
    return tokens


@lru_cache(maxsize=4096)  # Most header lines of a mailbox recur.
def _field_tokens(name: str, value: str) -> list[str]:
    if _STATUS_FIELD.fullmatch(name):
        return []
    spaced, unspaced = _runs(_fold(value))
    prefix = f"{name[:MAX_WORD_LENGTH]}:"
    words = ["", *_words(" ".join(spaced)), *_character_pairs(unspaced)]
    return [prefix + word for word in words]


def _add_body_tokens(tokens: set[str], text: str) -> None:
    spaced, unspaced = _runs(text)
    tokens.update(_character_pairs(unspaced))
    for words in filter(None, map(_words, spaced)):
        tokens.update(words, map(" ".join, zip(words, words[1:], strict=False)))  # noqa: RUF007


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    # In pieces, because normalising takes time quadratic in the length of a run of accents.
    pieces = (text[start : start + _FOLD_LENGTH] for start in range(0, len(text), _FOLD_LENGTH))
    return "".join(normalize("NFKC", piece) for piece in pieces).lower()


def _visible_text(markup: str) -> str:
    from html import unescape

    # No character has so long a number, and `int` refuses the longest.
    return _fold(unescape(re.sub(r"&#[0-9]{100,}", " ", _TAG.sub(" ", markup))))


def _runs(text: str) -> tuple[list[str], list[str]]:
    """The stretches of text that are written with spaces, and those that are not."""
    runs = [text] if text.isascii() else _pattern(f"([{_UNSPACED}]+)").split(text)
    return runs[::2], runs[1::2]


def _words(text: str) -> list[str]:
    pattern = _ASCII_WORD if text.isascii() else _pattern(_WORD.format(rf"\w${_MARKS}"))
    return [word for word in pattern.findall(text) if len(word) <= MAX_WORD_LENGTH]


def _character_pairs(runs: list[str]) -> Iterable[str]:
    for run in runs:
        yield from map(add, run, run[1:]) if len(run) > 1 else run


# Wide character classes take milliseconds to compile, which mail in ASCII need not wait for.
_pattern = cache(re.compile)
