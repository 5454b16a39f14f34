"""Cutting an mbox into messages, whether or not its writer quoted the `From ` lines in them."""

import codecs
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

from tallybayes.mail._mail import MAX_MESSAGE_BYTES
from tallybayes.mail._message import raw

MMDF_DELIMITER = b"\x01\x01\x01\x01"

_FROM_LINE_AND_FIELD = re.compile(rb"From (?![ \t]*:)(.*)\n[!-9;-~]+[ \t]*:")
_CONTENT_LENGTH = re.compile(rb"(?i)\ncontent-length[ \t]*:[ \t]*(\d{1,12})\s")


def begins_message(text: bytes, after_empty_line: bool = True) -> bool:
    """Whether text begins with the `From ` line of a message, and not with a sentence."""
    if raw.ENVELOPE.match(text):
        return True
    found = _FROM_LINE_AND_FIELD.match(text)
    if not found:
        return False
    is_bare = not found[1].strip()
    return is_bare or (after_empty_line and raw.has_header(text))


def is_mbox(beginning: bytes) -> bool:
    return begins_message(beginning.removeprefix(codecs.BOM_UTF8).lstrip())


def split(lines: Iterable[bytes]) -> Iterator[bytes]:
    """The messages, each with its `From ` line. Together they are the whole input."""
    pieces = _Pieces(_cut_at_from_lines(lines))
    while piece := pieces.take_first():
        yield piece + pieces.take_until(_bytes_owed(piece))


def split_mmdf(lines: Iterable[bytes]) -> Iterator[bytes]:
    """The messages of an MMDF mailbox, which puts a line of four control-As around each."""
    message: list[bytes] = []
    for line in chain(lines, [MMDF_DELIMITER]):
        if not line.startswith(MMDF_DELIMITER):
            message.append(line)
            continue
        if any(map(bytes.strip, message)):
            yield b"".join(message)
        message = []


def _cut_at_from_lines(lines: Iterable[bytes]) -> Iterator[bytes]:
    """The input, cut before each line that looks like the beginning of a message."""
    held: list[bytes] = []
    has_begun = False
    for text in _cut_before_from(lines):
        if has_begun and begins_message(text, held[-1].endswith((b"\n\n", b"\n\r\n"))):
            yield b"".join(held)
            held = []
        held.append(text)
        has_begun = has_begun or not text.isspace()
    yield b"".join(held)


def _cut_before_from(lines: Iterable[bytes]) -> Iterator[bytes]:
    held: list[bytes] = []
    for line in lines:
        if line.startswith(b"From ") and held:
            yield b"".join(held)
            held = []
        held.append(line)
    yield b"".join(held)


def _bytes_owed(piece: bytes) -> int:
    """How much more than this piece the message has, by its `Content-Length`."""
    piece = piece.lstrip()
    header_length = raw.header_length(piece)
    declared = _CONTENT_LENGTH.search(piece, 0, header_length)
    if not declared or int(declared[1]) > MAX_MESSAGE_BYTES:
        return 0
    body_start = piece.find(b"\n", header_length) + 1
    return body_start + int(declared[1]) - len(piece)


class _Pieces:
    """The pieces that are yet to be taken, read ahead as far as a `Content-Length` reaches."""

    def __init__(self, unread: Iterator[bytes]) -> None:
        self._unread = unread
        self._ahead: deque[bytes] = deque()
        self._bytes_read = self._bytes_taken = 0
        self._ends: set[int] = set()

    def take_first(self) -> bytes:
        """The next piece, or nothing at the end."""
        if not self._ahead and not self._read():
            return b""
        piece = self._ahead.popleft()
        self._bytes_taken += len(piece)
        self._ends.discard(self._bytes_taken)
        return piece

    def take_until(self, length: int) -> bytes:
        """The pieces that make up this length, or nothing if none do: lengths are often stale."""
        if length <= 0:
            return b""
        end = self._bytes_taken + length
        while self._bytes_read < end and self._read():
            pass
        # An empty line, which the length leaves out, may follow the message.
        if self._ends.isdisjoint([end, end + len(b"\n"), end + len(b"\r\n")]):
            return b""
        taken = []
        while self._bytes_taken < end:
            taken.append(self.take_first())
        return b"".join(taken)

    def _read(self) -> bool:
        piece = next(self._unread, b"")
        if piece:
            self._ahead.append(piece)
            self._bytes_read += len(piece)
            self._ends.add(self._bytes_read)
        return bool(piece)
