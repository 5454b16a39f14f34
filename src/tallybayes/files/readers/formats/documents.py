"""Documents as a table: a row for each file, with its name, its text and its folder's name."""

from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from pathlib import Path

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_RECORD_BYTES
from tallybayes._warn import warn
from tallybayes._wording import counted, listed, quoted
from tallybayes.files.readers import streams
from tallybayes.files.readers.base import Block, Reader
from tallybayes.files.readers.decoding import END_MARKS, detect_encoding, is_ascii, undecodable

_BLOCK_DOCUMENTS = 10_000


class DocumentReader(Reader):
    """Files given one by one, or found in a folder. Binary files are skipped and counted."""

    def __init__(
        self,
        name: str,
        files: Sequence[tuple[streams.ByteStream, str | None]],
        encoding: str | None,
        columns: Sequence[str],
    ) -> None:
        """`files` pairs each with its label; `columns` names the file, text and label columns."""
        self.name, self.columns = name, list(columns)
        self.default_target = self.columns[-1]
        self._files, self._encoding, self._files_done = files, encoding, 0

    def share_read(self) -> float:
        return self._files_done / max(len(self._files), 1)

    def digest_while_reading(self) -> None:
        for stream, _ in self._files:
            stream.digest_while_reading()

    def digest(self) -> str:
        """Return a digest of the documents with their labels, whatever their names."""
        entries = sorted(f"{stream.digest()} {label}\n" for stream, label in self._files)
        return sha256("".join(entries).encode()).hexdigest()

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        schema = dict.fromkeys(self.columns, pl.String)
        rows: list[tuple[str | None, ...]] = []
        size = 0
        for row in self._rows():
            rows.append(row)
            size += len(row[1])
            if size >= streams.BLOCK_BYTES or len(rows) >= _BLOCK_DOCUMENTS:
                yield Block(pl.DataFrame(rows, schema=schema, orient="row")[list(columns)])
                rows, size = [], 0
        if rows:
            yield Block(pl.DataFrame(rows, schema=schema, orient="row")[list(columns)])

    def _rows(self) -> Iterator[tuple[str, str, str | None]]:
        by_encoding: dict[str | None, list[str]] = {}
        self._files_done = 0
        documents: list[str] = []
        for stream, label in self._files:
            self._files_done += 1
            name, data = streams.printable_path(stream.name), _content(stream)
            encoding = self._encoding_of(data)
            if encoding is None or not (self._encoding or encoding.startswith("utf-8")):
                by_encoding.setdefault(encoding, []).append(name)
            if encoding is None:
                continue
            try:
                text = data.decode(encoding)
            except UnicodeError as error:
                raise undecodable(name, encoding, error) from None
            documents.append(name)
            yield name, text.removeprefix("\ufeff").rstrip(END_MARKS.decode()), label
        self.documents = documents
        for encoding, names in by_encoding.items():
            if encoding is None:
                warn(f"skipped {counted(len(names), 'binary file')}: {listed(names, 3)}")
            else:
                warn(
                    f"read {counted(len(names), 'file')} as {encoding}: {listed(names, 3)}; "
                    "if that is wrong, give --encoding"
                )

    def _encoding_of(self, data: bytes) -> str | None:
        """Find a document's encoding, or None for a file that is no text."""
        if data.startswith(b"%PDF-"):  # It may be ASCII throughout.
            return None
        detected = "utf-8" if is_ascii(data) else detect_encoding(data)
        return detected and (self._encoding or detected)


def files_in(folder: str, labelled: bool) -> list[tuple[streams.ByteStream, str | None]]:
    """The files below a folder, in order, each with the name of the subfolder that holds it."""
    files: list[tuple[streams.ByteStream, str | None]] = []
    hidden: list[str] = []
    loose: list[str] = []
    for path in _walk(Path(folder), hidden, set()):
        top, *below = path.relative_to(folder).parts
        if labelled and not below:
            loose.append(top)
        else:
            files.append(
                (streams.ByteStream(str(path)), streams.printable_path(top) if below else None)
            )
    if not files:
        remedy = "Put each class in a subfolder of its own; for tables, give a glob such as"
        example = quoted(str(Path(folder, "*.csv")))
        raise TallybayesError(
            f"{folder} has no subfolders with documents. {remedy} {example}."
            if labelled
            else f"{folder} holds no documents. Check the path."
        )
    if hidden:
        warn(f"skipped {counted(len(hidden), 'hidden file')}: {listed(hidden, 3)}")
    if loose:
        warn(f"skipped {counted(len(loose), 'file')} in no class's subfolder: {listed(loose, 3)}")
    return files


def _walk(folder: Path, hidden: list[str], above: set[Path]) -> Iterator[Path]:
    if folder.resolve() in above:  # A link back to a folder that contains it.
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name in ("__MACOSX", "Thumbs.db", "desktop.ini"):
            hidden.append(streams.printable_path(str(path)))
        elif path.is_dir():
            yield from _walk(path, hidden, above | {folder.resolve()})
        elif path.is_file():
            yield path


def _content(stream: streams.ByteStream) -> bytes:
    pieces, size = [], 0
    for piece in stream.chunks(1 << 18):
        pieces.append(piece)
        size += len(piece)
        if size > MAX_RECORD_BYTES:
            if detect_encoding(pieces[0]) is None:
                return pieces[0]
            raise streams.too_long(stream.name)
    return b"".join(pieces)
