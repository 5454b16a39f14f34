"""The index of a vocabulary: an open-addressed hash table.

A slot holds 32 bits of a string's hash above the string's number plus one, or 0 when it is free.
The hash only saves work: a match is always confirmed against the spelling, so two strings never
share a number. String number j is spelt `known[bounds[j]:bounds[j + 1]]`.
"""

import os

import numpy as np
from numpy.typing import NDArray

from tallybayes._kernel import kernel, prefetch
from tallybayes._types import Integers
from tallybayes.text.instructions import load_eight, signed
from tallybayes.text.spans import Bytes, Positions, Spans, copy_span

Numbers = NDArray[np.uint32]
Hashes = NDArray[np.uint32]
Slots = NDArray[np.uint64]

_FIRST_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_AHEAD = 32
# So that no document can be written to fill one stretch of the table. No result depends on it.
_SEED = int.from_bytes(os.urandom(7))


def hashes_of(spans: Spans, seed: int = _SEED) -> Hashes:
    """32 bits that depend on the spelling and the seed alone."""
    hashes = np.empty(len(spans), np.uint32)
    _hash(spans.text, spans.starts, spans.ends, seed, hashes)
    return hashes


def index_of(distinct: Spans, room: int) -> Slots:
    """A table of these strings, that is a third full when it holds `room` strings."""
    slots = np.zeros(3 * room + 64, np.uint64)
    _index(hashes_of(distinct), slots)
    return slots


@kernel
def _sixteen(text: Bytes, position: int, size: int) -> tuple[np.uint64, np.uint64]:
    """The next 16 bytes, with those past `size` as zeros. Most strings need no more."""
    low = load_eight(text, position) & _FIRST_BYTES[np.uintp(min(size, 8))]
    high = load_eight(text, position + 8) & _FIRST_BYTES[np.uintp(min(max(size - 8, 0), 8))]
    return low, high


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
def _number_in(entry: np.uint64) -> int:
    """A free slot gives the largest number."""
    return signed(np.uint32(entry - np.uint64(1)))


@kernel
def _hash(text: Bytes, starts: Positions, ends: Positions, seed: int, hashes: Hashes) -> None:
    for span in range(len(starts)):
        position, end = signed(starts[span]), signed(ends[span])
        state = np.uint64(seed + end - position) * _ODD
        while position < end:
            low, high = _sixteen(text, position, end - position)
            state = (state ^ low) * _ODD
            state = (state ^ (state >> _HALF) ^ high) * _ODD
            state ^= state >> _HALF
            position += 16
        hashes[span] = state * _ODD >> _HALF


@kernel
def _index(hashes: Hashes, slots: Slots) -> None:
    for number in range(len(hashes)):
        prefetch(slots, _home(hashes[min(number + _AHEAD, len(hashes) - 1)], slots))
        slot = _home(hashes[number], slots)
        while slots[slot]:
            slot = _next(slot, slots)
        slots[slot] = _entry(hashes[number], number)


@kernel
def look_up(
    text: Bytes,
    starts: Positions,
    ends: Positions,
    hashes: Hashes,
    slots: Slots,
    known: Bytes,
    bounds: Positions,
    numbers: Numbers,
) -> None:
    """The number of each span, or `len(bounds) - 1` if it is unknown.

    One pass guesses by the hashes and another confirms, so each can fetch its memory early.
    """
    unknown, last = len(bounds) - 1, len(starts) - 1
    for span in range(len(starts)):
        prefetch(slots, _home(hashes[min(span + 2 * _AHEAD, last)], slots))
        slot = _home(hashes[span], slots)
        while (slots[slot] != 0) & (slots[slot] >> _HALF != hashes[span]):
            slot = _next(slot, slots)
        numbers[span] = min(_number_in(slots[slot]), unknown)
    for span in range(len(starts)):
        prefetch(bounds, numbers[min(span + 2 * _AHEAD, last)])
        prefetch(known, bounds[numbers[min(span + _AHEAD, last)]])
        number, size = numbers[span], signed(ends[span] - starts[span])
        start, end = bounds[number], bounds[min(number + 1, unknown)]
        low, high = _sixteen(text, starts[span], size)
        known_low, known_high = _sixteen(known, start, size)
        confirmed = (low == known_low) & (high == known_high) & (end - start == size) & (size <= 16)
        if not (confirmed | (number == unknown)):
            slot = _slot_of(text, starts[span], size, hashes[span], slots, known, bounds)
            numbers[span] = min(_number_in(slots[slot]), unknown)


@kernel
def insert(
    text: Bytes,
    starts: Positions,
    ends: Positions,
    hashes: Hashes,
    slots: Slots,
    known: Bytes,
    bounds: Positions,
    numbers: Numbers,
    chosen: Integers,
    count: int,
) -> int:
    """Number the chosen spans, putting new strings after the `count` known. Returns the count."""
    for at, span in enumerate(chosen):
        prefetch(slots, _home(hashes[chosen[min(at + _AHEAD, len(chosen) - 1)]], slots))
        size = signed(ends[span] - starts[span])
        slot = _slot_of(text, starts[span], size, hashes[span], slots, known, bounds)
        if not slots[slot]:
            slots[slot] = _entry(hashes[span], count)
            copy_span(text, starts[span], size, known, bounds[count])
            bounds[count + 1] = bounds[count] + size
            count += 1
        numbers[span] = _number_in(slots[slot])
    return count


@kernel
def _slot_of(
    text: Bytes,
    start: int,
    size: int,
    hashed: np.uint32,
    slots: Slots,
    known: Bytes,
    bounds: Positions,
) -> np.uint64:
    """The slot that holds a string, or else the free one where it belongs."""
    slot = _home(hashed, slots)
    while True:
        number = _number_in(slots[slot])
        same = slots[slot] != 0 and slots[slot] >> _HALF == hashed
        same = same and signed(bounds[number + 1] - bounds[number]) == size
        done = 0
        while same and done < size:
            low, high = _sixteen(text, start + done, size - done)
            known_low, known_high = _sixteen(known, bounds[number] + done, size - done)
            same = (low == known_low) & (high == known_high)
            done += 16
        if same or slots[slot] == 0:
            return slot
        slot = _next(slot, slots)
