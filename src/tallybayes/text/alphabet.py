"""What the tokenizer knows about characters."""

import re
import unicodedata
from functools import cache

import numpy as np

from tallybayes.kernels.tokens import LETTER, MARK, OTHER, SINGLE
from tallybayes.text.spans import Bytes

# It ends a prefix. No token holds it, since normalising makes it three dots.
ELLIPSIS = "…"

WITHOUT_SPACES = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x3007),  # 々, 〆, 〇
    (0x3040, 0x312F),  # Hiragana, Katakana, Bopomofo
    (0x31F0, 0x31FF),  # small Katakana
    (0x3400, 0x9FFF),  # Han
    (0xAC00, 0xD7AF),  # Hangul: it has spaces, but its endings are written on to the word
    (0xF900, 0xFAFF),  # Han
    (0x20000, 0x3FFFF),  # Han
)
EMOJI = (0x1F000, 0x1FAFF)  # also those that are newer than this Python
_END_OF_MARKS = 0x20000
_END_OF_LETTERS = 0x40000

# Soft hyphens, joiners, direction marks and variation selectors change how a word is drawn.
INVISIBLE = re.compile("[\xad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]")

# Normalising is quadratic in a run of marks, so it is done in stretches, cut at a space if any.
_STRETCH_LENGTH = 500
STRETCH = re.compile(rf".{{1,{_STRETCH_LENGTH}}}\S{{0,100}}", re.DOTALL)


def normalise(text: str) -> str:
    """NFKC with the case folded, and without invisible characters.

    >>> normalise("Ｓtraße ﬁn")
    'strasse fin'
    """
    text = INVISIBLE.sub("", text)
    if len(text) <= _STRETCH_LENGTH:
        return _folded(text)
    return "".join(map(_folded, STRETCH.findall(text)))


def _folded(text: str) -> str:
    # Folding between the two halves of NFKC leaves the result composed, and lets the second
    # half skip text with nothing to compose: on Chinese it is several times faster than one call.
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).casefold())


@cache
def character_kinds(ascii_only: bool, with_symbols: bool) -> Bytes:
    """The kind of each code point. The full table takes some milliseconds, so ASCII has its own.

    `with_symbols` makes a token of each punctuation mark, symbol and emoji.
    """
    codes = np.arange(128 if ascii_only else _END_OF_LETTERS, dtype=np.uint32)
    letters = np.strings.isalnum(codes.view("U1"))
    letters[ord("_")] = True
    kinds = np.zeros(0x110000, np.uint8)
    kinds[codes[letters]] = LETTER
    for first, last in WITHOUT_SPACES:
        kinds[first : last + 1] *= SINGLE
    others = codes[~letters & (codes < _END_OF_MARKS)]
    categories = np.array(list(map(unicodedata.category, map(chr, others.tolist()))), "U1")
    kinds[others[categories == "M"]] = MARK
    if with_symbols:
        is_emoji = (others >= EMOJI[0]) & (others <= EMOJI[1])
        kinds[others[is_emoji | (categories == "P") | (categories == "S")]] = SINGLE
        kinds[ord(ELLIPSIS)] = OTHER
    return kinds
