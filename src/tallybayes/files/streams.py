"""Bytes from a path, a glob or a pipe: unpacked, decoded, and readable more than once."""

import bz2
import codecs
import glob
import gzip
import io
import lzma
import sys
import tempfile
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from tallybayes._errors import TallybayesError, TallybayesWarning, suggest
from tallybayes._limits import MAX_RECORD_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

BLOCK_BYTES = 4 << 20

_UNPACKERS: dict[bytes | tuple[bytes, ...], Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\xfd7zXZ\0": lzma.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
}
_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError, zstd.ZstdError)


class Stream:
    """A file that can be opened again and again."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._position = 0
        self._guessed: str | None = None

    @property
    def size(self) -> int | None:
        """The bytes as stored; None for a pipe."""
        return Path(self.name).stat().st_size

    def share_read(self) -> float | None:
        """How far the current pass has come, from 0 to 1, if that can be known."""
        size = self.size
        return self._position / size if size else None

    def local_path(self) -> Path:
        """Where the whole file lies, for formats that are not read from front to back."""
        return Path(self.name)

    def last_pass(self) -> None:
        """Promise that the stream is opened only once more."""

    @contextmanager
    def _stored(self) -> Iterator[io.BufferedReader]:
        with Path(self.name).open("rb") as file:
            yield file

    def chunks(self, size: int) -> Iterator[bytes]:
        """The unpacked content, `size` bytes at a time."""
        with self._stored() as stored, ExitStack() as stack:
            file, magic = stored, stored.peek(10)
            for start, unpack in _UNPACKERS.items():
                if magic.startswith(start):
                    file = stack.enter_context(unpack(stored))
            try:
                while chunk := file.read(size):
                    self._position = stored.tell()
                    yield chunk
            except _DAMAGE as error:
                raise TallybayesError(
                    f"{self.name} is cut off or damaged ({error}). Copy or pack it again."
                ) from None

    def text(self, encoding: str | None, size: int) -> Iterator[bytes]:
        """The content as UTF-8, with every kind of line end turned into a line feed."""
        decoder = None
        held = b""
        for chunk in self.chunks(size):
            # Most encodings agree on ASCII, so the guess waits for bytes that tell them apart.
            if decoder is None and (encoding or not is_ascii(chunk)):
                self._guessed = encoding = encoding or self._guessed or self._guess(chunk)
                decoder = codecs.getincrementaldecoder(encoding)()
            if decoder is not None:
                chunk = self._decode(decoder, chunk, str(encoding))
            chunk, held = held + chunk, b""
            if b"\r" in chunk:
                if chunk.endswith(b"\r"):
                    chunk, held = chunk[:-1], b"\r"
                chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            yield chunk.removeprefix(codecs.BOM_UTF8)
        if decoder is not None:
            self._decode(decoder, b"", str(encoding))

    def start(self, encoding: str | None) -> bytes:
        """The first block of `text`."""
        return next(self.text(encoding, BLOCK_BYTES), b"")

    def _guess(self, chunk: bytes) -> str:
        encoding = guess_encoding(chunk)
        if encoding is None:
            raise TallybayesError(
                f"{self.name} is neither text nor a Parquet file or workbook. "
                "Save it as CSV, or name its encoding with --encoding."
            )
        if not encoding.startswith("utf-8"):
            message = f"reading {self.name} as {encoding}; if that is wrong, give --encoding"
            warnings.warn(message, TallybayesWarning, stacklevel=1)
        return encoding

    def _decode(self, decoder: codecs.IncrementalDecoder, chunk: bytes, encoding: str) -> bytes:
        try:
            return decoder.decode(chunk, final=not chunk).encode()
        except UnicodeError as error:
            raise undecodable(self.name, encoding, error) from None


class Pipe(Stream):
    """Input that flows by only once. What has been read is kept in a file for the next pass."""

    def __init__(self, name: str, source: IO[bytes], cleanup: ExitStack) -> None:
        super().__init__(name)
        self._source = source
        self._spool = cleanup.enter_context(tempfile.NamedTemporaryFile(prefix="tallybayes-"))  # noqa: SIM115
        self._keeping, self._lost = True, False

    @property
    def size(self) -> None:
        return None

    def local_path(self) -> Path:
        self._spool.seek(0, io.SEEK_END)
        self._spool.writelines(iter(lambda: self._source.read(BLOCK_BYTES), b""))
        self._spool.flush()
        return Path(self._spool.name)

    def last_pass(self) -> None:
        self._keeping = False

    def read_at(self, position: int, size: int) -> bytes:
        """Bytes from the spool while it lasts, and then from the pipe."""
        self._spool.seek(position)
        if data := self._spool.read(size):
            return data
        data = self._source.read(size)
        if self._keeping:
            self._spool.write(data)
        self._lost = not self._keeping
        return data

    @contextmanager
    def _stored(self) -> Iterator[Any]:
        assert not self._lost, "a pipe was opened after its last pass"
        with io.BufferedReader(_Replay(self)) as file:
            yield file


class _Replay(io.RawIOBase):
    def __init__(self, pipe: Pipe) -> None:
        self._pipe = pipe
        self._position = 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def open_stream(name: str, cleanup: ExitStack) -> Stream:
    """A file, a named pipe, or `-` for standard input."""
    if name == "-":
        return Pipe("standard input", sys.stdin.buffer, cleanup)
    if Path(name).is_file():
        return Stream(name)
    return Pipe(name, cleanup.enter_context(Path(name).open("rb")), cleanup)


def expand(pattern: str) -> list[str]:
    """The paths that a name or a glob stands for, in order."""
    path = Path(pattern)
    if pattern == "-" or (pattern and path.exists()):
        return [pattern]
    if matches := sorted(glob.glob(str(path.expanduser()), recursive=True) if pattern else []):  # noqa: PTH207
        return matches
    beside = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
    hint = suggest(path.name, sorted(beside)) if beside else "Check the path."
    raise TallybayesError(f"there is no file {pattern!r}. {hint}")


def is_ascii(data: bytes) -> bool:
    """Whether the bytes are plain ASCII. UTF-16 of Latin letters is not, for it has zero bytes."""
    return data.isascii() and b"\0" not in data


def guess_encoding(data: bytes) -> str | None:
    """The name of the likeliest encoding, or None for binary data."""
    import chardet

    if len(data) > 100_000 and b"\0" not in data:  # The telling lines may be few and late.
        data = b"\n".join(line for line in data.split(b"\n") if not line.isascii())
    guess = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    return guess["encoding"] and guess["encoding"].lower()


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


def too_long(where: str) -> TallybayesError:
    """The error for a row or document past the limit."""
    return TallybayesError(
        f"{where} is longer than the limit of {MAX_RECORD_BYTES >> 20} MB for a cell, row or "
        "document. Shorten it, or look there for a quotation mark that is never closed."
    )
