"""What the tokenizer knows about characters."""

import re
import unicodedata
from functools import cache

import numpy as np

from tallybayes.kernels.tokens import LETTER, MARK, SINGLE
from tallybayes.text.spans import Bytes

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
_END_OF_MARKS = 0x20000
_END_OF_LETTERS = 0x40000

# Soft hyphens, joiners, direction marks and variation selectors change how a word is drawn.
INVISIBLE = re.compile("[\xad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]")

# Normalising is quadratic in a run of marks, so it is done in stretches, cut at a space if any.
STRETCH = re.compile(r".{1,500}\S{0,100}", re.DOTALL)


def normalise(text: str) -> str:
    """NFKC with the case folded, and without invisible characters.

    >>> normalise("Ｓtraße ﬁn")
    'strasse fin'
    """
    stretches = STRETCH.findall(INVISIBLE.sub("", text))
    # Folding between the two halves of NFKC leaves the result composed, and lets the second
    # half skip text with nothing to compose: on Chinese it is several times faster than one call.
    folded = (unicodedata.normalize("NFKD", stretch).casefold() for stretch in stretches)
    return "".join([unicodedata.normalize("NFC", stretch) for stretch in folded])


@cache
def character_kinds(ascii_only: bool) -> Bytes:
    """The kind of each code point. The full table takes some milliseconds, so ASCII has its own."""
    codes = np.arange(128 if ascii_only else _END_OF_LETTERS, dtype=np.uint32)
    letters = np.strings.isalnum(codes.view("U1"))
    kinds = np.zeros(0x110000, np.uint8)
    kinds[codes[letters]] = kinds[ord("_")] = LETTER
    for first, last in WITHOUT_SPACES:
        kinds[first : last + 1] *= SINGLE
    others = codes[~letters & (codes < _END_OF_MARKS)].tolist()
    kinds[[code for code in others if unicodedata.category(chr(code))[0] == "M"]] = MARK
    return kinds
