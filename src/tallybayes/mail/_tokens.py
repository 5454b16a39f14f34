"""The tokens of a message: what the filter counts."""

import re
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
    r"""The header fields and their words; the hosts, tags and words of the bodies.

    >>> sorted(tokenize(b"Subject: Hi\n\nCheap pills"))
    ['cheap', 'pills', 'subject:', 'subject:hi']
    """
    tokens: set[str] = set()
    parts = _mime.parse(message)
    charset = _mime.usual_charset(parts)
    for name, value in _mime.fields(parts, charset):
        tokens.update(_field_tokens(name, value))
    for part in parts:
        text = _fold(_mime.body(part, charset))
        tokens.update(f"//{host.rstrip('.')}" for host in _HOST.findall(text))
        if part.get_content_subtype() == "html":
            tokens.update(f"<{tag}>" for tag in set(_TAG.findall(text)) if tag)
            text = _visible_text(text)
        tokens |= _words(text)
    return tokens


@lru_cache(maxsize=4096)  # Most header lines of a mailbox recur.
def _field_tokens(name: str, value: str) -> list[str]:
    if _STATUS_FIELD.fullmatch(name):
        return []
    prefix = f"{name[:MAX_WORD_LENGTH]}:"
    return [prefix, *[prefix + word for word in _words(_fold(value))]]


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


def _words(text: str) -> set[str]:
    """The words of a text, and the pairs of adjacent characters where it has no spaces."""
    if text.isascii():
        words = set(_ASCII_WORD.findall(text))
    else:
        runs = _pattern(f"([{_UNSPACED}]+)").split(text)
        words = set(_pattern(_WORD.format(rf"\w${_MARKS}")).findall(" ".join(runs[::2])))
        for run in runs[1::2]:
            words.update(map(add, run, run[1:]) if len(run) > 1 else run)
    return {word for word in words if len(word) <= MAX_WORD_LENGTH}


# Wide character classes take milliseconds to compile, which mail in ASCII need not wait for.
_pattern = cache(re.compile)
