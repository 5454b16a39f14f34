"""Numbering the distinct strings of a column that lies in one buffer, as Arrow's do."""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.libc.stdint import uint8_t, uint64_t
from cython.cimports.libc.string import memcmp, memcpy, memset
from cython.cimports.tallybayes.kernels.arrays import Bytes, Integers, OutIntegers, Size

_ODD = cython.declare(cython.const[uint64_t], 0x9E3779B97F4A7C15)
_SECOND_ODD = cython.declare(cython.const[uint64_t], 0xC2B2AE3D27D4EB4F)
_THIRD_ODD = cython.declare(cython.const[uint64_t], 0xD6E8FEB86659FD93)

# A string's first 24 bytes, padded with zeros. Most categories need no more, and so no branch.
_Head = cython.struct(first=uint64_t, second=uint64_t, third=uint64_t)
_Slot = cython.struct(head=_Head, size=cython.int, code=cython.int)
# For each size up to 24, three words that keep that many bytes.
_MASKS = cython.declare(uint64_t[75])
_MASKS = (255 * np.tri(25, 24, -1, np.uint8)).view(np.uint64).ravel().tolist()

_MOST_CODES = 2**14


def number_strings(text: Bytes, bounds: Integers, missing: Bytes) -> Any:
    """A code for each `text[bounds[i] : bounds[i + 1]]`, and the first row of each code.

    Codes are in order of first appearance, and -1 where `missing`, which may be empty, is true.
    Gives None if the strings are too varied to be categories.
    """
    codes = np.empty(len(bounds) - 1, np.int64)
    for capacity in (128, _MOST_CODES):
        firsts = np.empty(capacity, np.int64)
        count = _number(text, bounds, missing, codes, firsts)
        if count >= 0:
            return codes, firsts[:count]
    return None


@cython.cfunc
def _number(
    text: Bytes, bounds: Integers, missing: Bytes, codes: OutIntegers, firsts: OutIntegers
) -> Size:
    """Returns the number of codes, or -1 if `firsts`, whose size is a power of 2, is too short."""
    if len(text) == 0:
        return -1
    # So sparse a table seldom needs a second probe, whose branch would be mispredicted.
    mask: Size = 8 * len(firsts) - 1
    shift: Size = 64 - cython.cast(object, mask).bit_length()
    memory: OutIntegers = np.full((mask + 1) * cython.sizeof(_Slot) // 8, -1, np.int64)
    slots = cython.cast(cython.pointer[_Slot], address(memory[0]))
    buffer = address(text[0])
    count: Size = 0
    row: Size = -1
    with cython.nogil:
        while (row := _number_known(text, bounds, missing, slots, shift, codes, row + 1)) < len(
            codes
        ):
            start: Size = bounds[row]
            size: Size = bounds[row + 1] - start
            if start < 0 or not 0 <= size <= min(len(text) - start, 0x7FFFFFFF):
                return -1
            head = _head(buffer + start, size, len(text) - start)
            at: Size = _hash(head, buffer + start, size, len(text) - start) >> shift
            while slots[at].code >= 0:
                if not _differs(slots + at, head, size):
                    spelling = buffer + bounds[firsts[slots[at].code]]
                    if size <= 24 or memcmp(spelling, buffer + start, size) == 0:
                        break
                at = (at + 1) & mask
            if slots[at].code < 0:
                if count == len(firsts):
                    return -1
                slots[at] = _Slot(head=head, size=size, code=count)
                firsts[count] = row
                count += 1
            codes[row] = slots[at].code
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _number_known(
    text: Bytes,
    bounds: Integers,
    missing: Bytes,
    slots: cython.pointer[_Slot],
    shift: Size,
    codes: OutIntegers,
    first: Size,
) -> Size:
    """Go on while strings are short and found at the first probe. Returns the row that is not.

    Nearly all are, and a loop that does nothing else keeps its variables in registers.
    """
    safe_starts: uint64_t = max(0, len(text) - 24)
    for row in range(first, len(codes)):
        if len(missing) and missing[row]:
            codes[row] = -1
            continue
        start: uint64_t = bounds[row]
        size: uint64_t = bounds[row + 1] - start
        if start >= safe_starts or size > 24:
            return row
        head = _head(address(text[start]), size, 24)
        slot = slots + (_hash(head, cython.NULL, size, 0) >> shift)
        if _differs(slot, head, size):
            return row
        codes[row] = slot.code
    return len(codes)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _differs(slot: cython.pointer[_Slot], head: _Head, size: Size) -> cython.bint:
    difference: uint64_t = (slot.head.first ^ head.first) | (slot.head.second ^ head.second)
    return (difference | (slot.head.third ^ head.third) | (slot.size ^ size)) != 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _head(string: cython.pointer[cython.const[uint8_t]], size: Size, readable: Size) -> _Head:
    padded = cython.declare(uint8_t[24])
    if readable < 24:
        memset(padded, 0, 24)
        memcpy(padded, string, readable)
        string = padded
    masks = address(_MASKS[3 * min(size, 24)])
    first: uint64_t = _word(string) & masks[0]
    second: uint64_t = _word(string + 8) & masks[1]
    third: uint64_t = _word(string + 16) & masks[2]
    return _Head(first=first, second=second, third=third)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _word(string: cython.pointer[cython.const[uint8_t]]) -> uint64_t:
    word = cython.declare(uint64_t)
    memcpy(address(word), string, 8)
    return word


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _hash(
    head: _Head, string: cython.pointer[cython.const[uint8_t]], size: Size, readable: Size
) -> uint64_t:
    """A hash whose top bits are the best mixed."""
    state: uint64_t = _mixed(head, 0)
    done: Size = 24
    while done < size:
        state = _mixed(_head(string + done, size - done, readable - done), state ^ (state >> 29))
        done += 24
    return state


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _mixed(head: _Head, state: uint64_t) -> uint64_t:
    return (state + head.first) * _ODD + head.second * _SECOND_ODD + head.third * _THIRD_ODD
