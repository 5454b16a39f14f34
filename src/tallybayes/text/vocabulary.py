"""An exact numbering of distinct strings.

The index is an open-addressed hash table. A slot holds 32 bits of a string's hash above the
string's number plus one, or 0 when it is free. The hash only saves work: a match is always
confirmed against the spelling, so two strings never share a number.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallybayes._kernel import kernel
from tallybayes._record import Record, require, require_array
from tallybayes.text.instructions import load_eight, prefetch
from tallybayes.text.spans import (
    PADDING,
    Bytes,
    Positions,
    Spans,
    new_buffer,
)

Numbers = NDArray[np.uint32]
Hashes = NDArray[np.uint32]
Slots = NDArray[np.uint64]

_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_AHEAD = 32


@dataclass(frozen=True, eq=False)
class Vocabulary(Record):
    """String number j is `text[bounds[j]:bounds[j + 1]]`.

    >>> vocabulary, numbers = Vocabulary.of(Spans.of(["to", "be", "or", "to", "be"]))
    >>> numbers.tolist(), vocabulary.find(Spans.of(["or", "not"])).tolist()
    ([0, 1, 2, 0, 1], [2, 3])
    """

    text: Bytes
    bounds: Positions

    @staticmethod
    def of(spans: Spans) -> tuple["Vocabulary", Numbers]:
        """The distinct strings in order of first appearance, and the number of each span."""
        numbers, firsts = np.empty((2, len(spans)), np.uint32)
        strings = (spans.text, spans.starts, spans.ends)
        slots = _free_slots(len(spans) * 5 // 4)  # Room for all, though most will be repeats.
        size = _number(*strings, hashes_of(spans), slots, numbers, firsts)
        return Vocabulary(*spans.take(firsts[:size]).packed()), numbers

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def spans(self) -> Spans:
        return Spans(self.text, self.bounds[:-1], self.bounds[1:])

    def find(self, spans: Spans) -> Numbers:
        """The number of each span. An unknown one gets `len(self)`."""
        numbers = np.empty(len(spans), np.uint32)
        strings = (spans.text, spans.starts, spans.ends)
        _find(*strings, hashes_of(spans), self._slots, self.text, self.bounds, numbers)
        return numbers

    def union(self, other: "Vocabulary") -> tuple["Vocabulary", Numbers]:
        """These strings under the same numbers and then the new ones; and other's numbers."""
        numbers = self.find(other.spans)
        new = np.flatnonzero(numbers == len(self))
        numbers[new] = np.arange(len(self), len(self) + len(new))
        added_text, added_bounds = other.spans.take(new).packed()
        end = self.bounds[-1]
        text = new_buffer(int(end) + int(added_bounds[-1]))
        text[:end], text[end:] = self.text[:end], added_text
        return Vocabulary(text, np.concatenate([self.bounds[:-1], added_bounds + end])), numbers

    def take(self, chosen: NDArray[Any]) -> "Vocabulary":
        """The chosen strings, with no trace of the others."""
        return Vocabulary(*self.spans.take(chosen).packed())

    def prepare(self) -> None:
        """Build the index now, so that threads do not each build their own."""
        _ = self._slots

    def check(self) -> None:
        """Reject arrays from a damaged file, before a kernel reads past them."""
        require_array(self.bounds, (len(self.bounds),), np.uint32)
        require_array(self.text, (int(self.bounds[-1]) + PADDING,), np.uint8)
        require((self.bounds[:-1] < self.bounds[1:]).all(), "a vocabulary")
        require(len(Vocabulary.of(self.spans)[0]) == len(self), "a vocabulary")

    def __getstate__(self) -> dict[str, Any]:
        return self.contents()  # The index is larger than the words, and quickly made again.

    @cached_property
    def _slots(self) -> Slots:
        slots = _free_slots(3 * len(self))
        _index(hashes_of(self.spans), slots)
        return slots


def hashes_of(spans: Spans) -> Hashes:
    """32 bits that depend on the spelling alone."""
    hashes = np.empty(len(spans), np.uint32)
    _hash(spans.text, spans.starts, spans.ends, hashes)
    return hashes


def _free_slots(count: int) -> Slots:
    return np.zeros(count + 1024, np.uint64)


@kernel
def _sixteen(text: Bytes, position: int, size: int) -> tuple[np.uint64, np.uint64]:
    """The next 16 bytes, with those past `size` as zeros. Most strings need no more."""
    low = load_eight(text, position) & _FIRST_BYTES[np.uintp(min(size, 8))]
    high = load_eight(text, position + 8) & _FIRST_BYTES[np.uintp(min(max(size - 8, 0), 8))]
    return low, high


@kernel
def _same(text: Bytes, start: int, size: int, other: Bytes, other_start: int, end: int) -> bool:
    same = end - other_start == size
    done = 0
    while same and done < size:
        low, high = _sixteen(text, start + done, size - done)
        other_low, other_high = _sixteen(other, other_start + done, size - done)
        same = (low ^ other_low) | (high ^ other_high) == 0
        done += 16
    return same


@kernel
def _home(hashed: np.uint32, slots: Slots) -> np.uint64:
    return np.uint64(hashed) * np.uint64(len(slots)) >> _HALF


@kernel
def _next(slot: np.uint64, slots: Slots) -> np.uint64:
    return np.uint64(slot + np.uint64(1) if slot + np.uint64(1) < np.uint64(len(slots)) else 0)


@kernel
def _entry(hashed: np.uint32, number: int) -> np.uint64:
    return np.uint64(hashed) << _HALF | np.uint64(number + 1)


@kernel
def _hash(text: Bytes, starts: Positions, ends: Positions, hashes: Hashes) -> None:
    for span in range(len(starts)):
        position, end = np.int64(starts[span]), np.int64(ends[span])
        state = np.uint64(end - position) * _ODD
        while position < end:
            low, high = _sixteen(text, position, end - position)
            state = (state ^ low) * _ODD
            state = (state ^ (state >> _HALF) ^ high) * _ODD
            state ^= state >> _HALF
            position += 16
        hashes[span] = state * _ODD >> _HALF


@kernel
def _number(
    text: Bytes,
    starts: Positions,
    ends: Positions,
    hashes: Hashes,
    slots: Slots,
    numbers: Numbers,
    firsts: Numbers,
) -> int:
    """Number the spans, note the first span of each number, and return how many there are."""
    count = 0
    for span in range(len(starts)):
        prefetch(slots, _home(hashes[min(span + _AHEAD, len(starts) - 1)], slots))
        size = np.int64(ends[span] - starts[span])
        slot = _home(hashes[span], slots)
        while slots[slot]:
            if slots[slot] >> _HALF == hashes[span]:
                first = firsts[np.uint32(slots[slot] - np.uint64(1))]
                if _same(text, starts[span], size, text, starts[first], ends[first]):
                    break
            slot = _next(slot, slots)
        else:
            slots[slot] = _entry(hashes[span], count)
            firsts[count] = span
            count += 1
        numbers[span] = slots[slot] - np.uint64(1)
    return count


@kernel
def _index(hashes: Hashes, slots: Slots) -> None:
    for number in range(len(hashes)):
        prefetch(slots, _home(hashes[min(number + _AHEAD, len(hashes) - 1)], slots))
        slot = _home(hashes[number], slots)
        while slots[slot]:
            slot = _next(slot, slots)
        slots[slot] = _entry(hashes[number], number)


@kernel
def _find(
    text: Bytes,
    starts: Positions,
    ends: Positions,
    hashes: Hashes,
    slots: Slots,
    known: Bytes,
    bounds: Positions,
    numbers: Numbers,
) -> None:
    """Guess by the hashes, then confirm: apart, each pass knows early what memory it needs."""
    unknown, last = len(bounds) - 1, len(starts) - 1
    for span in range(len(starts)):
        prefetch(slots, _home(hashes[min(span + 2 * _AHEAD, last)], slots))
        slot = _home(hashes[span], slots)
        while (slots[slot] != 0) & (slots[slot] >> _HALF != hashes[span]):
            slot = _next(slot, slots)
        numbers[span] = min(np.uint32(slots[slot] - np.uint64(1)), unknown)
    for span in range(len(starts)):
        prefetch(bounds, numbers[min(span + 2 * _AHEAD, last)])
        prefetch(known, bounds[numbers[min(span + _AHEAD, last)]])
        number, size = numbers[span], np.int64(ends[span] - starts[span])
        start, end = bounds[number], bounds[min(number + 1, unknown)]
        low, high = _sixteen(text, starts[span], size)
        known_low, known_high = _sixteen(known, start, size)
        confirmed = (low == known_low) & (high == known_high) & (end - start == size) & (size <= 16)
        if not (confirmed | (number == unknown)):
            numbers[span] = _search(text, starts[span], size, hashes[span], slots, known, bounds)


@kernel
def _search(
    text: Bytes,
    start: int,
    size: int,
    hashed: np.uint32,
    slots: Slots,
    known: Bytes,
    bounds: Positions,
) -> int:
    """The number of one string of any length, whatever else has its hash."""
    slot = _home(hashed, slots)
    while slots[slot]:
        if slots[slot] >> _HALF == hashed:
            number = np.uint32(slots[slot] - np.uint64(1))
            if _same(text, start, size, known, bounds[number], bounds[number + 1]):
                return int(number)
        slot = _next(slot, slots)
    return len(bounds) - 1
