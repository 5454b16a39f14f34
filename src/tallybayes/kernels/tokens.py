"""Finding tokens in UTF-8 text. Token i is `text[starts[i] : ends[i]]`.

`text` runs on for 16 bytes after its last token. `kinds` gives the kind of each code point, and
document d has the tokens from `offsets[d]` to `offsets[d + 1]`.
"""

import cython
from cython import address
from cython.cimports.libc.stdint import uint8_t
from cython.cimports.tallybayes.kernels.arrays import (
    Bytes,
    Integers,
    OutBytes,
    OutIntegers,
    OutUint32s,
    Size,
    Uint32s,
)
from cython.cimports.tallybayes.kernels.spans import copy_span

# A LETTER (or digit, or underscore) joins its neighbours in a word. A SINGLE belongs to a script
# without spaces, and is a token by itself. A MARK stays with whichever of the two it follows.
_OTHER = cython.declare(cython.const[cython.int], 0)
_LETTER = cython.declare(cython.const[cython.int], 1)
_SINGLE = cython.declare(cython.const[cython.int], 2)
_MARK = cython.declare(cython.const[cython.int], 3)
OTHER, LETTER, SINGLE, MARK = _OTHER, _LETTER, _SINGLE, _MARK

_Character = cython.struct(code=cython.int, size=cython.int)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _decode(text: cython.pointer[cython.const[uint8_t]]) -> _Character:
    """The code point that starts here, and its size in bytes."""
    code: cython.int = text[0]
    if code < 0x80:
        return _Character(code=code, size=1)
    size: cython.int = 2 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x7F >> size
    for following in range(1, size):
        code = (code << 6) | (text[following] & 0x3F)
    return _Character(code=code, size=size)


def find_edges(
    text: OutBytes, document_ends: Uint32s, kinds: Bytes, edges: OutUint32s, offsets: OutIntegers
) -> bool:
    """Lower ASCII in place, and list each token's start and end. True if any is a SINGLE."""
    position: Size = 0
    count: Size = 0
    any_single: cython.bint = False
    with cython.nogil:
        for at in range(len(text)):
            letter: uint8_t = text[at] - 65
            text[at] += 32 * (letter < 26)
        for document in range(len(document_ends)):
            inside: cython.int = _OTHER
            end: Size = document_ends[document]
            while position < end:
                byte = text[position]
                kind: cython.int
                if byte < 0x80 and inside != _SINGLE:
                    # Written always and kept sometimes: a branch would be wrong at every word.
                    kind = kinds[byte]
                    edges[count] = position
                    count += kind != inside
                    inside = kind
                    position += 1
                    continue
                character = _decode(address(text[position]))
                kind = kinds[character.code]
                if kind != _MARK and (kind != inside or kind == _SINGLE):
                    edges[count] = edges[count + 1] = position
                    count += (inside != _OTHER) + (kind != _OTHER)
                    inside = kind
                    any_single |= kind == _SINGLE
                position += character.size
            edges[count] = position
            count += inside != _OTHER
            offsets[document + 1] = count // 2
    return any_single


def mark_long_enough(
    text: Bytes, starts: Uint32s, ends: Uint32s, kinds: Bytes, min_length: Size, kept: OutBytes
) -> None:
    """Mark the tokens that are words of `min_length` characters, or no words but SINGLEs."""
    position: Size
    with cython.nogil:
        for token in range(len(starts)):
            length: Size = 0
            for position in range(starts[token], ends[token]):
                length += (text[position] & 0xC0) != 0x80
            first = _decode(address(text[starts[token]]))
            kept[token] = length >= min_length or kinds[first.code] != _LETTER


def write_runs(
    text: Bytes,
    starts: Uint32s,
    ends: Uint32s,
    offsets: Integers,
    ngrams: Size,
    may_touch: cython.bint,
    new_text: OutBytes,
    new_starts: OutUint32s,
    new_ends: OutUint32s,
    new_offsets: OutIntegers,
) -> None:
    """Write the tokens a space apart, and list each run of up to `ngrams` of them as one span.

    Tokens that touch stay together, and are a run even when `ngrams` is 1.
    """
    position: Size = 0
    count: Size = 0
    token: Size
    with cython.nogil:
        for document in range(len(offsets) - 1):
            first: Size = offsets[document]
            previous: Size = 0  # where the runs that end with the token before are listed
            for token in range(first, offsets[document + 1]):
                touches: Size = may_touch and token > first and starts[token] == ends[token - 1]
                position -= touches
                size: Size = ends[token] - starts[token]
                copy_span(address(text[starts[token]]), size, address(new_text[position]))
                n_runs: Size = min(max(ngrams, 1 + touches), token - first + 1)
                for run in range(n_runs):
                    new_starts[count + run] = new_starts[previous + run - 1] if run else position
                    new_ends[count + run] = position + size
                previous = count
                count += n_runs
                new_text[position + size] = 32
                position += size + 1
            new_offsets[document + 1] = count


def pack(text: Bytes, starts: Uint32s, ends: Uint32s, target: OutBytes, bounds: OutUint32s) -> None:
    """Copy the spans end to end, and put the end of span i in `bounds[i + 1]`."""
    position: Size = 0
    with cython.nogil:
        for span in range(len(starts)):
            size: Size = ends[span] - starts[span]
            copy_span(address(text[starts[span]]), size, address(target[position]))
            position += size
            bounds[span + 1] = position
