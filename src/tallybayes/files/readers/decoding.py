"""Bytes as text. The encoding is the user's word, or else chardet's."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from tallybayes._errors import TallybayesError
from tallybayes._warn import warn

# With more to choose from, short Western texts are taken for Cyrillic, and Chinese for Korean.
_GUESSED = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]


class Decoder:
    """Decodes one file, in the same way in each pass."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._guessed: str | None = None

    def utf8(self, chunks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
        """The chunks in UTF-8, without a byte-order mark."""
        for chunk in chunks:
            # Most encodings agree on ASCII, so the guess waits for bytes that tell them apart.
            if encoding is None and is_ascii(chunk):
                yield chunk
                continue
            encoding = self._guessed = encoding or self._guessed or self._guess(chunk)
            try:
                for text in codecs.iterdecode(chain([chunk], chunks), encoding):
                    yield text.removeprefix("\ufeff").encode()
            except UnicodeError as error:
                raise undecodable(self._name, encoding, error) from None

    def _guess(self, chunk: bytes) -> str:
        encoding = guess_encoding(chunk)
        if encoding is None:
            raise TallybayesError(
                f"{self._name} is neither text nor a Parquet file or workbook. "
                "Save it as CSV, or name its encoding with --encoding."
            )
        if not encoding.startswith("utf-8"):
            word = re.search(r"\w{0,9}[^\0-\x7f]+\w*", _telling(chunk).decode(encoding, "ignore"))
            shown = f", which gives {word[0][:20]!r}" if word else ""
            warn(f"reading {self._name} as {encoding}{shown}; if that is wrong, give --encoding")
        return encoding


def with_line_feeds(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Each kind of line end as a line feed, also where a chunk ends within one."""
    after_return = False
    for chunk in chunks:
        chunk = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in chunk else chunk


def is_ascii(data: bytes) -> bool:
    """Whether the bytes are plain ASCII. UTF-16 of Latin letters is not, for it has zero bytes."""
    return data.isascii() and b"\0" not in data


def guess_encoding(data: bytes) -> str | None:
    """The name of the likeliest encoding, or None for binary data."""
    import chardet

    guess = chardet.detect(_telling(data), include_encodings=_GUESSED, prefer_superset=True)
    return guess["encoding"] and guess["encoding"].lower()


def _telling(data: bytes) -> bytes:
    """Of a long text, the lines that are not ASCII, which may be few and late."""
    if len(data) < 100_000 or b"\0" in data:
        return data
    return b"\n".join(line for line in data.split(b"\n") if not line.isascii())


def undecodable(name: str, encoding: str, error: UnicodeError) -> TallybayesError:
    """The error for bytes that do not fit an encoding, showing the text around them."""
    near = ""
    if isinstance(error, UnicodeDecodeError):
        around = error.object[max(error.start - 20, 0) : error.end + 20]
        near = f" near {around.decode(encoding, 'replace')!r}"
    return TallybayesError(
        f"{name} is not valid {encoding}{near}. "
        "Name its encoding with --encoding, or save it as UTF-8."
    )
