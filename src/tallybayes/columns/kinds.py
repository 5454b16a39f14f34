"""What a column holds, which decides its family when the user does not."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum


class Kind(Enum):
    NUMBER = "numbers"
    SPARSE = "sparse counts"
    CATEGORY = "categories"
    MIXED = "numbers among words"
    PROSE = "prose"
    DATE = "dates"
    EMPTY = "no values"


SAMPLE_SIZE = 1000

# Mean lengths in words, from which strings are prose.
_WORDS_IF_VARIED = 3
_WORDS_IF_CAPITALISED = 5  # Names of people and places run to four.
_WORDS_IF_REPEATED = 12  # The answers of a questionnaire run to ten.

# Where a script has no spaces, a word is about two characters of these, or five of those.
_DENSE_SCRIPT = r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"  # Han, kana, Hangul
_LOOSE_SCRIPT = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"  # Thai and its neighbours
_LETTER = re.compile(r"[^\W\d_]")
_CODE = re.compile(r"^(?![a-z]+\d+$).*\d")  # It has a digit, and is no word like "mp3".


def kind_of_strings(sample: Sequence[str]) -> Kind:
    """Tell prose from categories, names and codes, given the first strings of a column.

    Prose has several words to a cell, and most of its values occur once.

    >>> kind_of_strings(["late and cold", "would order again"]).value
    'prose'
    >>> kind_of_strings(["Ada King Lovelace", "John von Neumann"]).value
    'categories'
    """
    occurrences = Counter(text for text in sample if text.strip())
    if not occurrences:
        return Kind.CATEGORY
    judged = list(occurrences)[:: 1 + len(occurrences) // 100]
    lengths, capitals = zip(*(_count_words(text[:300]) for text in judged), strict=True)
    if 2 * sum(count == 1 for count in occurrences.values()) <= len(occurrences):
        needed = _WORDS_IF_REPEATED
    elif sum(capitals) > 0.6 * sum(lengths):
        needed = _WORDS_IF_CAPITALISED
    else:
        needed = _WORDS_IF_VARIED
    return Kind.PROSE if sum(lengths) >= needed * len(judged) else Kind.CATEGORY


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
