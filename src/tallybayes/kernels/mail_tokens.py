"""Finding the tokens of mail. Text is UTF-8, and already in lower case."""

from collections.abc import Callable

import cython
from cython import Py_ssize_t as Size
from cython import p_const_uchar as Text
from cython.cimports.libc.stdint import uint8_t
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.tallybayes.kernels.token_counts import TokenCounts, allocated, find_byte

MAX_WORD_LENGTH = cython.declare(Size, 40)
MAX_FIELDS = cython.declare(Size, 1000)
MAX_FIELD_BYTES = cython.declare(Size, 2000)
MAX_HEADER_BYTES = cython.declare(Size, 64 * 1024)

# The kinds of character. A joiner is part of a word only between two letters.
OTHER = cython.declare(uint8_t, 1)
LETTER = cython.declare(uint8_t, 2)
JOINER = cython.declare(uint8_t, 3)
UNSPACED = cython.declare(uint8_t, 4)


@cython.final
@cython.cclass
class Alphabet:
    """Which characters make words, and which are read in pairs. Each is asked about once."""

    _is_letter: object
    _is_unspaced: object
    _kinds: cython.p_uchar  # By code point, or 0 until it is first met. Four bytes spell 21 bits.

    def __cinit__(self) -> None:
        self._kinds = cython.cast(cython.p_uchar, allocated(calloc(0x200000, 1)))

    def __init__(
        self, is_letter: Callable[[str], bool], is_unspaced: Callable[[str], bool]
    ) -> None:
        self._is_letter, self._is_unspaced = is_letter, is_unspaced

    def __dealloc__(self) -> None:
        free(self._kinds)

    @cython.cfunc
    @cython.inline
    @cython.exceptval(0)
    def kind_at(self, data: Text, place: Size, end: Size) -> uint8_t:
        if place >= end:
            return OTHER
        code: Size = data[place]
        if code >= 0x80:
            width = _width(data[place])
            if place + width > end:
                return OTHER
            code &= 0x7F >> width
            for offset in range(1, width):
                code = code << 6 | data[place + offset] & 0x3F
        if not self._kinds[code]:
            self._kinds[code] = self._classify(code)
        return self._kinds[code]

    def _classify(self, code: int) -> int:
        character = chr(code)
        if character in "_$" or self._is_letter(character):  # type: ignore[operator]
            return UNSPACED if self._is_unspaced(character) else LETTER  # type: ignore[operator]
        return JOINER if character in "'.-" else OTHER


@cython.final
@cython.cclass
class Tokens(TokenCounts):
    """The counts of the tokens that are found in texts and headers."""

    def add_words(self, text: bytes, alphabet: Alphabet) -> None:
        """Add each word; or, where text has no spaces, each pair of characters."""
        self._add_words(b"", text, 0, len(text), alphabet)

    def add_fields(
        self,
        header: bytes,
        prefix_of: Callable[[bytes], bytes | None],
        decode: Callable[[bytes], bytes],
        alphabet: Alphabet,
    ) -> None:
        """Add the prefix of each field of a header as it was sent, and its words after that prefix.

        A field whose name has no prefix is passed over. `decode` gives the text of a value that
        is not plain ASCII.
        """
        data: Text = header
        lower_case: bytes = header.lower()
        end: Size = len(header)
        fields_left = MAX_FIELDS
        bytes_left = MAX_HEADER_BYTES
        stop: Size = 0
        while stop < end and fields_left > 0:
            start = stop
            stop = _field_end(data, start, end)
            colon = find_byte(b":", data, start, stop)
            prefix: bytes = prefix_of(data[start:colon]) if colon < stop else None  # type: ignore[assignment]
            fields_left -= 1
            if prefix is None:
                continue
            value_end = min(stop, colon + 1 + MAX_FIELD_BYTES)
            bytes_left -= value_end - colon
            if bytes_left < 0:
                return
            self._add(prefix, data, 0)
            if _is_plain(data, colon + 1, value_end):
                self._add_words(prefix, lower_case, colon + 1, value_end, alphabet)
            else:
                text: bytes = decode(data[colon + 1 : value_end])
                self._add_words(prefix, text, 0, len(text), alphabet)

    @cython.cfunc
    def _add_words(
        self, prefix: bytes, data: Text, place: Size, end: Size, alphabet: Alphabet
    ) -> cython.void:
        while place < end:
            kind = alphabet.kind_at(data, place, end)
            if kind == LETTER:
                place = self._add_word(prefix, data, place, end, alphabet)
            elif kind == UNSPACED:
                place = self._add_pairs(prefix, data, place, end, alphabet)
            else:
                place += _width(data[place])

    @cython.cfunc
    def _add_word(
        self, prefix: bytes, data: Text, start: Size, end: Size, alphabet: Alphabet
    ) -> Size:
        """Add the word that begins at `start`, unless it is too long. Returns where it ends."""
        place = start
        n_characters: Size = 0
        while True:
            while place < end and b"a" <= data[place] <= b"z":  # Every alphabet has these.
                place += 1
                n_characters += 1
            kind = alphabet.kind_at(data, place, end)
            if kind == JOINER:
                kind = alphabet.kind_at(data, place + 1, end)
            if kind != LETTER:
                break
            place += _width(data[place])
            n_characters += 1
        if n_characters <= MAX_WORD_LENGTH:
            self._add(prefix, data + start, place - start)
        return place

    @cython.cfunc
    def _add_pairs(
        self, prefix: bytes, data: Text, start: Size, end: Size, alphabet: Alphabet
    ) -> Size:
        """Add the pairs of a run of unspaced characters, or a lone one. Returns where it ends."""
        first = start
        second = first + _width(data[first])
        if alphabet.kind_at(data, second, end) != UNSPACED:
            self._add(prefix, data + first, second - first)
        while alphabet.kind_at(data, second, end) == UNSPACED:
            after = second + _width(data[second])
            self._add(prefix, data + first, after - first)
            first, second = second, after
        return second


def squeeze_spaces(text: bytes) -> bytes:
    """Return `b" ".join(text.split())`, without making an object of each word."""
    memory = bytearray(text)
    data: cython.p_uchar = memory
    length: Size = 0
    follows_space: cython.bint = True
    for place in range(len(text)):
        is_space: cython.bint = data[place] == b" " or b"\t" <= data[place] <= b"\r"
        data[length] = ord(" ") if is_space else data[place]
        length += not (is_space and follows_space)
        follows_space = is_space
    return data[:length].rstrip()


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _width(first_byte: cython.uchar) -> Size:
    """The number of bytes in a character."""
    return 1 + (first_byte >= 0xC0) + (first_byte >= 0xE0) + (first_byte >= 0xF0)


@cython.cfunc
@cython.exceptval(check=False)
def _field_end(data: Text, start: Size, end: Size) -> Size:
    """Where the next line that is not indented begins."""
    place = find_byte(b"\n", data, start, end) + 1
    while place < end and data[place] in b" \t":
        place = find_byte(b"\n", data, place, end) + 1
    return min(place, end)


@cython.cfunc
@cython.exceptval(check=False)
def _is_plain(data: Text, start: Size, end: Size) -> cython.bint:
    """Whether a field's value is ASCII, with no escape (ISO-2022) and no encoded word."""
    for place in range(start, end):
        if data[place] >= 0x80 or data[place] == 0x1B:
            return False
        if data[place] == b"?" and data[place - 1] == b"=":
            return False
    return True
