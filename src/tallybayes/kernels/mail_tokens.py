"""Finding and counting the tokens of mail. Text is UTF-8, and already in lower case."""

import os
from collections.abc import Callable

import cython
from cython import Py_ssize_t as Size
from cython import p_const_uchar as Text
from cython.cimports.libc.stdint import uint8_t, uint32_t, uint64_t
from cython.cimports.libc.stdio import sprintf
from cython.cimports.libc.stdlib import calloc, free, qsort, realloc
from cython.cimports.libc.string import memchr, memcmp, memcpy

# A token's place among the lines, and how often it was added.
Entry = cython.struct(hash=uint32_t, start=uint32_t, length=uint32_t, count=uint32_t)
Counted = cython.struct(token=Text, length=uint32_t, count=uint32_t)

MAX_WORD_LENGTH = cython.declare(Size, 40)
MAX_FIELDS = cython.declare(Size, 1000)
MAX_FIELD_BYTES = cython.declare(Size, 2000)
MAX_HEADER_BYTES = cython.declare(Size, 64 * 1024)

# The kinds of character. A joiner is part of a word only between two letters.
OTHER = cython.declare(uint8_t, 1)
LETTER = cython.declare(uint8_t, 2)
JOINER = cython.declare(uint8_t, 3)
UNSPACED = cython.declare(uint8_t, 4)
# Senders choose the words, so they must not be able to choose words whose hashes collide.
_seed = cython.declare(uint64_t, int.from_bytes(os.urandom(8)))


@cython.final
@cython.cclass
class Alphabet:
    """Which characters make words, and which are read in pairs. Each is asked about once."""

    _is_letter: object
    _is_unspaced: object
    _kinds: cython.p_uchar  # By code point, or 0 until it is first met. Four bytes spell 21 bits.

    def __cinit__(self) -> None:
        self._kinds = cython.cast(cython.p_uchar, _allocated(calloc(0x200000, 1)))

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
class Tokens:
    """Distinct tokens in the order of their first appearance, and how often each was added."""

    _lines: cython.p_uchar  # Each token, followed by a line break.
    _lines_length: Size
    _lines_room: Size
    _entries: cython.pointer[Entry]
    _n_entries: Size
    _slots: cython.p_uint  # A hash table of entries' numbers, from 1. It is at most half full.
    _n_slots: Size

    def __cinit__(self) -> None:
        self._resize(2048)

    def __dealloc__(self) -> None:
        free(self._lines)
        free(self._entries)
        free(self._slots)

    def __len__(self) -> int:
        return self._n_entries

    def lines(self, first: Size = 0) -> bytes:
        """The tokens from this number on, one to a line, with no break after the last."""
        if not 0 <= first < self._n_entries:
            return b""
        return self._lines[self._entries[first].start : self._lines_length - 1]

    def counts(self) -> list[int]:
        """How often each token was added."""
        return [self._entries[number].count for number in range(self._n_entries)]

    def json_counts(self) -> bytes:
        """A JSON object of each token and how often it was added, in the order of the bytes."""
        size: Size = self._n_entries * cython.sizeof(Counted)
        memory = bytearray(size)
        counted = cython.cast(cython.pointer[Counted], cython.cast(cython.p_char, memory))
        for number in range(self._n_entries):
            entry = self._entries[number]
            counted[number] = Counted(self._lines + entry.start, entry.length, entry.count)
        # Each byte may need a backslash, and a count has up to ten digits.
        json = bytearray(2 * self._lines_length + len(',"":0123456789') * self._n_entries + 1)
        written: cython.p_char = json
        length: Size = 0
        with cython.nogil:  # Other threads are feeding the processes that find tokens.
            qsort(counted, self._n_entries, cython.sizeof(Counted), _compare)
            for number in range(self._n_entries):
                length += _write_member(written + length, counted[number])
        return b"{%b}" % written[1:length]

    def add(self, token: bytes) -> None:
        self._add(b"", token, len(token))

    def add_lines(self, lines: bytes, counts: list[int] | None = None) -> None:
        """Add the token on each line, as often as `counts` says, or else once."""
        data: Text = lines
        end: Size = len(lines)
        start: Size = 0
        line: Size = 0
        while start < end:
            stop = _find(b"\n", data, start, end)
            number = self._add(b"", data + start, stop - start)
            if counts is not None:
                self._entries[number].count += cython.cast(Size, counts[line]) - 1
            start = stop + 1
            line += 1

    def number_lines(self, lines: bytes) -> list[int]:
        """Add the token on each line, and give the place of each among the tokens."""
        data: Text = lines
        end: Size = len(lines)
        start: Size = 0
        numbers = []
        while start < end:
            stop = _find(b"\n", data, start, end)
            numbers.append(self._add(b"", data + start, stop - start))
            start = stop + 1
        return numbers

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
            colon = _find(b":", data, start, stop)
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

    @cython.cfunc
    def _add(self, prefix: bytes, word: Text, word_length: Size) -> Size:
        """Count the token that is the prefix and the word. Returns its number."""
        prefix_length: Size = len(prefix)
        length = prefix_length + word_length
        self._make_room(length + 1)
        line = self._lines + self._lines_length  # It stays only if the token is new.
        token: Text = word
        if prefix_length:
            memcpy(line, cython.cast(Text, prefix), prefix_length)
            memcpy(line + prefix_length, word, word_length)
            token = line
        token_hash = _hash(token, length)

        slot: Size = token_hash & (self._n_slots - 1)
        while self._slots[slot]:
            entry = self._entries + (self._slots[slot] - 1)
            if (
                entry.hash == token_hash
                and entry.length == length
                and memcmp(self._lines + entry.start, token, length) == 0
            ):
                entry.count += 1
                return self._slots[slot] - 1
            slot = (slot + 1) & (self._n_slots - 1)
        if not prefix_length:
            memcpy(line, word, length)
        line[length] = b"\n"
        self._entries[self._n_entries] = Entry(token_hash, self._lines_length, length, 1)
        self._lines_length += length + 1
        self._n_entries += 1
        self._slots[slot] = self._n_entries
        return self._n_entries - 1

    @cython.cfunc
    @cython.inline
    def _make_room(self, length: Size) -> cython.void:
        """Make room for one more token of this length."""
        if 2 * self._n_entries == self._n_slots:
            self._resize(2 * self._n_slots)
        if self._lines_length + length > self._lines_room:
            room = 2 * (self._lines_length + length) + 8192
            self._lines = cython.cast(cython.p_uchar, _allocated(realloc(self._lines, room)))
            self._lines_room = room

    @cython.cfunc
    def _resize(self, n_slots: Size) -> cython.void:
        entries = _allocated(realloc(self._entries, n_slots // 2 * cython.sizeof(Entry)))
        self._entries = cython.cast(cython.pointer[Entry], entries)
        slots = cython.cast(cython.p_uint, _allocated(calloc(n_slots, cython.sizeof(cython.uint))))
        for number in range(self._n_entries):
            slot: Size = self._entries[number].hash & (n_slots - 1)
            while slots[slot]:
                slot = (slot + 1) & (n_slots - 1)
            slots[slot] = number + 1
        free(self._slots)
        self._slots = slots
        self._n_slots = n_slots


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
def _allocated(memory: cython.p_void) -> cython.p_void:
    if memory == cython.NULL:
        raise MemoryError
    return memory


@cython.cfunc
@cython.exceptval(check=False)
def _hash(token: Text, length: Size) -> uint32_t:
    """Eight bytes at a time from a secret start. The last eight may overlap those before."""
    golden_ratio: uint64_t = 0x9E3779B97F4A7C15
    value: uint64_t = (_seed + length) * golden_ratio
    word: uint64_t = 0
    for place in range(0, length, 8):
        if length >= 8:
            memcpy(cython.address(word), token + min(place, length - 8), 8)
        else:
            word = _short_word(token, length)
        value = (value ^ word) * golden_ratio
        value ^= value >> 32
    return (value * golden_ratio) >> 32


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _short_word(token: Text, length: Size) -> uint64_t:
    """All of one to seven bytes as a number, some of them twice."""
    if length < 4:
        return token[0] << 16 | token[length // 2] << 8 | token[length - 1]
    first: uint32_t = 0
    last: uint32_t = 0
    memcpy(cython.address(first), token, 4)
    memcpy(cython.address(last), token + length - 4, 4)
    return cython.cast(uint64_t, first) << 32 | last


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _compare(first: cython.p_const_void, second: cython.p_const_void) -> cython.int:
    """The line break that ends a token sorts before any byte of another."""
    left = cython.cast(cython.pointer[Counted], first)
    right = cython.cast(cython.pointer[Counted], second)
    return memcmp(left.token, right.token, min(left.length, right.length) + 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _write_member(json: cython.p_char, counted: Counted) -> Size:
    """Write `,"token":count` and return its length. No token holds a control character."""
    memcpy(json, b',"', 2)
    length: Size = 2
    for place in range(counted.length):
        if counted.token[place] in b'"\\':
            json[length] = b"\\"
            length += 1
        json[length] = counted.token[place]
        length += 1
    return length + sprintf(json + length, b'":%u', counted.count)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _width(first_byte: cython.uchar) -> Size:
    """The number of bytes in a character."""
    return 1 + (first_byte >= 0xC0) + (first_byte >= 0xE0) + (first_byte >= 0xF0)


@cython.cfunc
@cython.exceptval(check=False)
def _find(byte: cython.uchar, data: Text, start: Size, end: Size) -> Size:
    """The first place of a byte, or `end` if there is none."""
    found = cython.cast(Text, memchr(data + start, byte, end - start))
    return found - data if found else end


@cython.cfunc
@cython.exceptval(check=False)
def _field_end(data: Text, start: Size, end: Size) -> Size:
    """Where the next line that is not indented begins."""
    place = _find(b"\n", data, start, end) + 1
    while place < end and data[place] in b" \t":
        place = _find(b"\n", data, place, end) + 1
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
