"""A hash table that counts tokens, and gives them as the lines and JSON that a mail store takes."""

import os

import cython
from cython import Py_ssize_t as Size
from cython import p_const_uchar as Text
from cython.cimports.libc.stdint import uint32_t, uint64_t
from cython.cimports.libc.stdio import sprintf
from cython.cimports.libc.stdlib import calloc, free, qsort, realloc
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.tallybayes.kernels.token_counts import Entry, allocated, find_byte

Counted = cython.struct(token=Text, length=uint32_t, count=uint32_t)
# Senders choose the words, so they must not be able to choose words whose hashes collide.
_seed = cython.declare(uint64_t, int.from_bytes(os.urandom(8)))


@cython.cclass
class TokenCounts:
    """Distinct tokens in the order of their first appearance, and how often each was added."""

    def __cinit__(self) -> None:
        self._lines, self._entries, self._slots = cython.NULL, cython.NULL, cython.NULL
        self._lines_length = self._lines_room = self._n_entries = self._n_slots = 0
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
            stop = find_byte(b"\n", data, start, end)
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
            stop = find_byte(b"\n", data, start, end)
            numbers.append(self._add(b"", data + start, stop - start))
            start = stop + 1
        return numbers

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

    def _make_room(self, length: Size) -> cython.void:
        """Make room for one more token of this length."""
        if 2 * self._n_entries == self._n_slots:
            self._resize(2 * self._n_slots)
        if self._lines_length + length > self._lines_room:
            room = 2 * (self._lines_length + length) + 8192
            self._lines = cython.cast(cython.p_uchar, allocated(realloc(self._lines, room)))
            self._lines_room = room

    def _resize(self, n_slots: Size) -> cython.void:
        entries = allocated(realloc(self._entries, n_slots // 2 * cython.sizeof(Entry)))
        self._entries = cython.cast(cython.pointer[Entry], entries)
        slots = cython.cast(cython.p_uint, allocated(calloc(n_slots, cython.sizeof(cython.uint))))
        for number in range(self._n_entries):
            slot: Size = self._entries[number].hash & (n_slots - 1)
            while slots[slot]:
                slot = (slot + 1) & (n_slots - 1)
            slots[slot] = number + 1
        free(self._slots)
        self._slots = slots
        self._n_slots = n_slots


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
