"""A message as text: its parts, with transfer encodings and charsets undone."""

import codecs
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.feedparser import BytesFeedParser
from email.header import decode_header
from email.message import Message
from itertools import chain, islice
from typing import Any

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_PARTS = 200
MAX_FIELDS = 1000
MAX_FIELD_LENGTH = 2000

_FEED_BYTES = 4096
_ENCODED_WORD = re.compile(r"=\?([!->@-~]*)\?[bBqQ]\?[ ->@-~]*\?=")
_ENCODED_RUN = re.compile(rf"{_ENCODED_WORD.pattern}(?:\s*{_ENCODED_WORD.pattern})*")
_ASCII = bytes(range(128))
# Many mailers call everything Latin-1, but Western words do not have four accents in a row.
_NOT_WESTERN = re.compile(rb"[\x80-\x9f\xa1-\xff]{4}")
# Mail labelled with the first charset is often written in the second, which extends it.
_SUPERSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
    "iso8859-1": "cp1252",
}
_NOT_CHARSETS = {"idna", "punycode", "undefined", "unicode-escape", "raw-unicode-escape"}
# The detector chooses among these only: given all that it knows, it misreads short texts.
_COMMON_CHARSETS = ("cp1252", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949")


class Part(Message):
    """A MIME part that holds the standard parser to our limits."""

    depth = 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        super().attach(payload)

    def get_content_type(self) -> str:
        # A part of this type is neither read nor searched for further parts.
        if self.depth > MAX_DEPTH or (
            self.depth and self.get_content_disposition() == "attachment"
        ):
            return "application/octet-stream"
        return super().get_content_type()

    def set_raw(self, name: str, value: str) -> None:
        super().set_raw(name[:MAX_FIELD_LENGTH], value[:MAX_FIELD_LENGTH])

    def get_param(self, param: str, failobj: Any = None, *_: Any, **__: Any) -> Any:
        try:
            value = super().get_param(param, failobj)
        except (TypeError, ValueError):  # Continuations (RFC 2231) that contradict each other.
            return failobj
        return value[2] if isinstance(value, tuple) else value


def parse(message: bytes) -> list[Part]:
    """The message itself and then its parts, in order, as far as the limits allow."""
    parts: list[Part] = []

    def new_part() -> Part:
        parts.append(Part())
        return parts[-1]

    parser = BytesFeedParser(new_part)
    for start in range(0, min(len(message), MAX_BYTES), _FEED_BYTES):
        parser.feed(message[start : start + _FEED_BYTES])
        if len(parts) > MAX_PARTS:
            break
    parser.close()
    return parts[:MAX_PARTS]


def usual_charset(parts: list[Part]) -> str | None:
    """The first charset that a message names, which is likely that of its unlabelled bytes too."""
    declared = (part.get_content_charset() for part in parts)
    encoded = (_ENCODED_WORD.search(value) for _, value in parts[0].raw_items())
    return next(filter(None, chain(declared, (word[1] for word in encoded if word))), None)


def fields(parts: list[Part], charset: str | None) -> Iterator[tuple[str, str]]:
    """The name, in lower case, and the text of the header fields of all the parts."""
    for name, value in islice(chain.from_iterable(map(Part.raw_items, parts)), MAX_FIELDS):
        if not value.isascii():
            value = decode(value.encode("ascii", "surrogateescape"), charset)
        yield name.lower(), _ENCODED_RUN.sub(_decode_words, value) if "=?" in value else value


def body(part: Part, charset: str | None) -> str:
    """The text of a part. It is empty for an attachment, and for a container of other parts."""
    if part.is_multipart() or part.get_content_maintype() not in ("text", "multipart"):
        return ""
    payload = part.get_payload(decode=True)
    if not isinstance(payload, bytes):
        return ""
    return decode(payload, part.get_content_charset() or (None if payload.isascii() else charset))


def decode(data: bytes, label: str | None) -> str:
    """Bytes as text, in the charset that the sender named unless the bytes contradict it."""
    high_bytes = len(data.translate(None, _ASCII))
    # Other charsets almost never pass for UTF-8, so it outranks the label. A lone accent is too
    # little for the detector, so Western text is recognised here.
    for charset in ("utf-8", _codec(label), "cp1252") if high_bytes else (_codec(label),):
        if high_bytes and charset == "cp1252" and _NOT_WESTERN.search(data):
            continue
        text = data.decode(charset, "replace")
        if text.count("\ufffd") <= high_bytes // 10:
            return text
    import chardet

    guess = chardet.detect(data, include_encodings=_COMMON_CHARSETS)["encoding"]
    return data.decode(_codec(guess), "replace")


def _codec(label: str | None) -> str:
    """Python's name for a charset label, or UTF-8 if there is none."""
    try:
        name = codecs.lookup(re.sub(r"(?i)^(x-)?(windows|cp)-?", "cp", label or "utf-8")).name
        b"a".decode(name, "replace")  # Refuses codecs such as zlib, which do not give text.
    except (LookupError, ValueError):
        return "utf-8"
    return "utf-8" if name in _NOT_CHARSETS else _SUPERSETS.get(name, name)


def _decode_words(run: re.Match[str]) -> str:
    """Undo RFC 2047. Words that are not valid stay as they were written."""
    try:
        pieces = decode_header(run[0])
    except HeaderParseError:
        return run[0]
    return "".join(
        piece if isinstance(piece, str) else decode(piece, label) for piece, label in pieces
    )
