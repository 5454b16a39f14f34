"""Numbering the distinct values of a column."""

from typing import Any

import cython
import numpy as np
from cython import address
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.tallybayes.kernels.arrays import (
    Floats,
    Integers,
    OutIntegers,
    OutIntegers2,
    OutUint64s,
    Size,
    Uint64s2,
)
from cython.cimports.tallybayes.kernels.vectors import loops

_ODD = cython.declare(cython.const[uint64_t], 0x9E3779B97F4A7C15)
_SMALL = 1024  # Whole numbers below this need no hash.


def number_rows(words: Any) -> Any:
    """Number rows of uint64 in order of first appearance, and find each code's first row."""
    words = np.ascontiguousarray(words)
    codes = np.empty(len(words), np.int64)
    may_be_small = words.shape[1] == 1 and len(words) > 0 and words[0, 0] < _SMALL
    if may_be_small and 0 <= all_bits(words.view(np.int64).ravel()) < _SMALL:
        firsts = np.empty(_SMALL, np.int64)
        return codes, firsts[: _number_small(words, codes, firsts)]
    capacity = 256
    while True:
        firsts = np.empty(capacity, np.int64)
        count = _number(words, codes, firsts)
        if count >= 0:
            return codes, firsts[:count]
        capacity *= 8


@cython.cfunc
def _number(words: Uint64s2, codes: OutIntegers, firsts: OutIntegers) -> Size:
    """Returns the number of codes, or -1 if `firsts`, whose size is a power of 2, is too short."""
    slots: OutIntegers = np.full((16 if len(firsts) <= 256 else 4) * len(firsts), -1, np.int64)
    hashes: OutUint64s = np.empty(len(firsts), np.uint64)
    with cython.nogil:
        if words.shape[1] == 1:  # The compiler then leaves out the loops over further words.
            return _fill(words, 1, slots, hashes, codes, firsts)
        return _fill(words, words.shape[1], slots, hashes, codes, firsts)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _fill(
    words: Uint64s2,
    width: Size,
    slots: OutIntegers,
    hashes: OutUint64s,
    codes: OutIntegers,
    firsts: OutIntegers,
) -> Size:
    mask: uint64_t = len(slots) - 1
    count: Size = 0
    for row in range(len(words)):
        mixed: uint64_t = words[row, 0] * _ODD
        for word in range(1, width):
            mixed = (mixed ^ (mixed >> 32) ^ words[row, word]) * _ODD
        slot: uint64_t = (((mixed ^ (mixed >> 32)) * _ODD) >> 32) & mask
        code: Size = slots[slot]
        while code >= 0:
            # Each step of the mixing can be undone, so the hash stands for the first word.
            difference: uint64_t = hashes[code] ^ mixed
            for word in range(1, width):
                difference |= words[firsts[code], word] ^ words[row, word]
            if difference == 0:
                break
            slot = (slot + 1) & mask
            code = slots[slot]
        if code < 0:
            if count == len(firsts):
                return -1
            code = count
            slots[slot] = code
            firsts[code] = row
            hashes[code] = mixed
            count += 1
        codes[row] = code
    return count


@cython.cfunc
def _number_small(numbers: Uint64s2, codes: OutIntegers, firsts: OutIntegers) -> Size:
    code_of: OutIntegers = np.full(len(firsts), -1, np.int64)
    count: Size = 0
    with cython.nogil:
        for row in range(len(numbers)):
            number = numbers[row, 0]
            if code_of[number] < 0:
                code_of[number] = count
                firsts[count] = row
                count += 1
            codes[row] = code_of[number]
    return count


def weight_by_code(codes: Any, weights: Any, n_codes: Size) -> Any:
    """The sum of the weights of each code, as `bincount` gives it."""
    code_of: Integers = np.ascontiguousarray(codes, np.int64)
    weight_of: Floats = np.ascontiguousarray(weights, np.float64)
    # Each sum would wait for the last, so rows of weight 1 take turns in four counts.
    counts = np.zeros((4, n_codes), np.int64)
    in_turns: OutIntegers2 = counts
    are_ones: cython.bint = True
    with cython.nogil:
        for row in range(len(code_of)):
            in_turns[row & 3, code_of[row]] += 1
            are_ones &= weight_of[row] == 1
    return counts.sum(axis=0, dtype=float) if are_ones else np.bincount(codes, weights, n_codes)


def rows_by_group(groups: Any, n_groups: Size) -> Any:
    """The rows in the order of their groups, and otherwise as they were: a counting sort."""
    result = np.empty(len(groups), np.int64)
    order: OutIntegers = result
    group_of: Integers = groups
    starts: OutIntegers = np.zeros(n_groups + 1, np.int64)
    with cython.nogil:
        for row in range(len(group_of)):
            starts[group_of[row] + 1] += 1
        for group in range(n_groups):
            starts[group + 1] += starts[group]
        for row in range(len(group_of)):
            order[starts[group_of[row]]] = row
            starts[group_of[row]] += 1
    return result


def all_bits(numbers: Integers) -> int64_t:
    """Return a bound from the largest number to under twice it; negative if any number is."""
    if len(numbers) == 0:
        return 0
    with cython.nogil:
        bits = loops.all_bits(address(numbers[0]), len(numbers))
    return bits  # noqa: RET504 (making the Python integer needs the GIL)
