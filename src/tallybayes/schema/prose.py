"""Telling prose from categories, names and codes."""

import re
from collections import Counter
from collections.abc import Sequence

# Mean lengths in words, from which strings are prose.
_WORDS_IF_VARIED = 3
_WORDS_IF_CAPITALISED = 5  # Names of people and places run to four.
_WORDS_IF_REPEATED = 12  # The answers of a questionnaire run to ten.

# Where a script has no spaces, a word is about two characters of these, or five of those.
_DENSE_SCRIPT = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"  # Han, kana, Hangul
_LOOSE_SCRIPT = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"  # Thai and its neighbours
_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"^(?![a-z]+\d+$).*\d")  # It has a digit, and is no word like "mp3".


def is_prose(sample: Sequence[str]) -> bool:
    """Whether a column is prose, given its first strings.

    Prose has several words to a cell, and most of its values occur once.

    >>> is_prose(["late and cold", "would order again"])
    True
    >>> is_prose(["Ada King Lovelace", "John von Neumann"])
    False
    """
    occurrences = Counter(sample)
    if all(text.isascii() and len(text.split(maxsplit=1)) == 1 for text in occurrences):
        return False
    judged = list(occurrences)[:: 1 + len(occurrences) // 100]
    lengths, capitals = zip(*(_count_words(text[:300]) for text in judged), strict=True)
    if 2 * sum(count == 1 for count in occurrences.values()) <= len(occurrences):
        needed = _WORDS_IF_REPEATED
    elif sum(capitals) > 0.6 * sum(lengths):
        needed = _WORDS_IF_CAPITALISED
    else:
        needed = _WORDS_IF_VARIED
    return sum(lengths) >= needed * len(judged)


def _count_words(text: str) -> tuple[float, int]:
    """About how many words there are, and how many have a capital. A number or code is a third."""
    dense = loose = 0
    if not text.isascii():
        text, dense = re.subn(_DENSE_SCRIPT, " ", text)
        text, loose = re.subn(_LOOSE_SCRIPT, " ", text)
    pieces = text.split()
    words = [piece for piece in pieces if _LETTER.search(piece) and not _CODE.search(piece)]
    length = len(words) + (len(pieces) - len(words)) / 3 + dense / 2 + loose / 5
    return length, sum(word != word.lower() for word in words)
