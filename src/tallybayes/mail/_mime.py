"""A message as text: its parts, with transfer encodings and charsets undone."""

import codecs
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.feedparser import BytesFeedParser
from email.header import decode_header
from email.message import Message
from typing import Any

MAX_BYTES = 256 * 1024
MAX_DEPTH = 16
MAX_PARTS = 200
MAX_FIELD_LENGTH = 2000

_FEED_BYTES = 4096
_ASCII = bytes(range(128))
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
# The detector chooses among these only: with all that it knows, a short "café" comes out Greek.
_COMMON_CHARSETS = ("cp1252", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949")


class Part(Message):
    """A MIME part that holds the standard parser to our limits."""

    depth = 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        super().attach(payload)

    def get_content_type(self) -> str:
        # The parser descends into a part only if its type says that there is more inside.
        return super().get_content_type() if self.depth <= MAX_DEPTH else "application/octet-stream"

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


def fields(part: Part, charset: str | None) -> Iterator[tuple[str, str]]:
    """Each header field's name, in lower case, and its text. `charset` is that of raw bytes."""
    for name, value in part.raw_items():
        if not value.isascii():
            value = decode(value.encode("ascii", "surrogateescape"), charset)
        yield name.lower(), _decode_words(value) if "=?" in value else value


def body(part: Part) -> str:
    """The text of a part. It is empty for an attachment, and for a container of other parts."""
    if part.is_multipart() or part.get_content_maintype() not in ("text", "multipart"):
        return ""
    payload = part.get_payload(decode=True)
    return decode(payload, part.get_content_charset()) if isinstance(payload, bytes) else ""


def decode(data: bytes, label: str | None) -> str:
    """Bytes as text, in the charset that the sender named unless the bytes contradict it."""
    high_bytes = len(data.translate(None, _ASCII))
    # Other charsets almost never pass for UTF-8, so it outranks the label.
    for charset in ("utf-8", _codec(label)) if high_bytes else (_codec(label),):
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


def _decode_words(value: str) -> str:
    """Undo RFC 2047. A word that is not valid stays as it was written."""

    def decode_run(run: re.Match[str]) -> str:
        try:
            pieces = decode_header(run[0])
        except HeaderParseError:
            return run[0]
        return "".join(
            piece if isinstance(piece, str) else decode(piece, label) for piece, label in pieces
        )

    word = r"=\?[!->@-~]*\?[bBqQ]\?[ ->@-~]*\?="
    return re.sub(rf"{word}(?:\s*{word})*", decode_run, value)
