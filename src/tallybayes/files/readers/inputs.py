"""Which reader a name on the command line gets. Content decides, since names often mislead."""

import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from pathlib import Path

from tallybayes._errors import TallybayesError
from tallybayes.files.readers.base import Reader, ReadOptions
from tallybayes.files.readers.formats.delimited import CsvReader
from tallybayes.files.readers.formats.documents import DocumentReader, files_in
from tallybayes.files.readers.formats.json_lines import JsonLinesReader
from tallybayes.files.readers.formats.parquet import ParquetReader
from tallybayes.files.readers.names import fold
from tallybayes.files.readers.streams import ByteStream, PipeStream, expand, open_stream

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".xls", ".ods"}
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*["}]')


class Inputs:
    """The files and folders that DATA stands for."""

    def __init__(self, names: Sequence[str], options: ReadOptions, cleanup: ExitStack) -> None:
        paths = [path for name in names for path in expand(name)]
        if paths.count("-") > 1:
            raise TallybayesError("standard input can be read only once. Give '-' once.")
        self.options = options
        self._items = [
            path if path != "-" and Path(path).is_dir() else open_stream(path, cleanup)
            for path in paths
        ]

    def has_folder(self) -> bool:
        """Whether any is a folder, and so holds documents."""
        return any(isinstance(item, str) for item in self._items)

    def has_pipe(self) -> bool:
        """Whether any is a pipe, for which reading may wait without end."""
        return any(isinstance(item, PipeStream) for item in self._items)

    def are_documents(self, column: str) -> bool:
        """Whether these are documents for a model of one text column, rather than tables."""
        return all(isinstance(item, str) or self._is_document(item, column) for item in self._items)

    def documents(self, columns: Sequence[str]) -> Reader:
        """All as one run of unlabelled documents. `columns` is as for `DocumentReader`."""
        files: list[tuple[ByteStream, str | None]] = []
        for item in self._items:
            files += files_in(item, labelled=False) if isinstance(item, str) else [(item, None)]
        return DocumentReader("the documents", files, self.options.encoding, columns)

    def readers(
        self, needed: Collection[str], every_column: bool, document_columns: Sequence[str]
    ) -> list[Reader]:
        """Each as a table; a folder has a subfolder for each class."""
        return [
            DocumentReader(
                item, files_in(item, labelled=True), self.options.encoding, document_columns
            )
            if isinstance(item, str)
            else self._table(item, needed, every_column)
            for item in self._items
        ]

    def last_pass(self) -> None:
        """Promise that the data is read only once more, so that a pipe need not be spooled."""
        for item in self._items:
            if isinstance(item, ByteStream):
                item.last_pass()

    def _table(self, stream: ByteStream, needed: Collection[str], every_column: bool) -> Reader:
        start = next(stream.chunks(8), b"")
        if start.startswith(b"PAR1"):
            return ParquetReader(stream)
        if start.startswith(_WORKBOOK_STARTS):
            from tallybayes.files.readers.formats.workbook import WorkbookReader

            return WorkbookReader(stream, self.options, needed)
        if (
            _JSON_START.match(stream.start(self.options.encoding))
            or ".jsonl" in stream.name.lower()[-10:]
        ):
            return JsonLinesReader(stream, self.options, None if every_column else needed)
        return CsvReader(stream, self.options, needed)

    def _is_document(self, stream: ByteStream, column: str) -> bool:
        if stream.size is not None:
            return _TABLE_SUFFIXES.isdisjoint(Path(stream.name.lower()).suffixes[-2:])
        # A pipe has no name to go by: it is a table if its first line names the column.
        if next(stream.chunks(8), b"").startswith((b"PAR1", *_WORKBOOK_STARTS)):
            return False
        start = stream.start(self.options.encoding)
        cells = re.split(r'[,;\t|"]', start.partition(b"\n")[0].decode())
        return not _JSON_START.match(start) and fold(column) not in map(fold, cells)
