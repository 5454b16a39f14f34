"""Parquet and Arrow (Feather) files, whose columns keep the types that the file records."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from os import SEEK_END
from pathlib import Path

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes.columns import Kind
from tallybayes.files.readers.base import Block, Reader, check_width
from tallybayes.files.readers.streams import ByteStream

PARQUET_START, ARROW_START = b"PAR1", b"ARROW1\0\0"
_BLOCK_CELLS = 1 << 20
_ARROW_END_BYTES = 10  # the footer's size, and ARROW1
_PANDAS_NOTE = re.compile(rb'\{"index_columns":[^\0]*')


class ParquetReader(Reader):
    """One such file."""

    records_types = True

    def __init__(self, stream: ByteStream, is_arrow: bool) -> None:
        self.name, self._stream, self._is_arrow = stream.name, stream, is_arrow
        with self._reading() as scan:
            schema = scan.collect_schema()
            self._rows, self._rows_done = scan.select(pl.len()).collect().item(), 0
            note = _arrow_note(stream) if is_arrow else _parquet_note(stream)
        check_width(self.name, len(schema))
        # pandas stores its row numbers under such a name.
        self.columns = [name for name in schema if not name.startswith("__index_level_")]
        self.declared = _declared(note)

    def share_read(self) -> float:
        return self._rows_done / max(self._rows, 1)

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        self._rows_done = 0
        rows = min(max(_BLOCK_CELLS // max(len(columns), 1), 1000), 50_000)
        with self._reading() as scan:
            chosen = scan.select(pl.selectors.by_name(columns))
            for frame in chosen.collect_batches(chunk_size=rows):
                self._rows_done += frame.height
                yield Block(frame)

    @contextmanager
    def _reading(self) -> Iterator[pl.LazyFrame]:
        scan, kind = (pl.scan_ipc, "Arrow") if self._is_arrow else (pl.scan_parquet, "Parquet")
        try:
            yield scan(self._stream.whole(), glob=False)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            cause = str(error).partition("\n")[0]
            remedy = "Copy or export it again."
            if self._is_arrow:  # Polars refuses pandas' categoricals with gaps.
                remedy = "Copy it again, or export it as Parquet."
            raise TallybayesError(
                f"{self.name} cannot be read as {kind} ({cause}). {remedy}"
            ) from None


def _parquet_note(stream: ByteStream) -> str:
    return pl.read_parquet_metadata(stream.whole()).get("pandas", "")


def _arrow_note(stream: ByteStream) -> str:
    """Polars gives no metadata of an Arrow file. It stands in the footer, ended by a zero byte."""
    whole = stream.whole()
    with whole.open("rb") if isinstance(whole, Path) else nullcontext(whole) as file:
        file.seek(-_ARROW_END_BYTES, SEEK_END)
        size = int.from_bytes(file.read(4), "little")
        file.seek(-_ARROW_END_BYTES - size, SEEK_END)
        found = _PANDAS_NOTE.search(file.read(size))
    return found[0].decode(errors="replace") if found else ""


def _declared(note: str) -> dict[str, Kind]:
    """What pandas' note says of columns whose storage would pass for plain numbers.

    Parquet itself has categoricals only of strings, and Polars 1 gives a period as its ordinal.
    """
    declared = {}
    with suppress(ValueError, KeyError, TypeError):
        for column in json.loads(note)["columns"]:
            if column["pandas_type"] == "categorical":
                declared[str(column["field_name"])] = Kind.CATEGORY
            elif str(column["numpy_type"]).startswith("period["):
                declared[str(column["field_name"])] = Kind.NESTED
    return declared
