"""Parquet files, whose columns keep the types that the file records."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes.files.readers.base import Block, Reader, check_width
from tallybayes.files.readers.streams import ByteStream

_BLOCK_CELLS = 1 << 20


class ParquetReader(Reader):
    """One Parquet file."""

    records_types = True

    def __init__(self, stream: ByteStream) -> None:
        self.name, self._path = stream.name, stream.local_path()
        with self._reading() as scan:
            names = scan.collect_schema().names()
            self._rows, self._rows_done = scan.select(pl.len()).collect().item(), 0
        check_width(self.name, len(names))
        # pandas stores its row numbers under such a name.
        self.columns = [name for name in names if not name.startswith("__index_level_")]

    def share_read(self) -> float:
        return self._rows_done / max(self._rows, 1)

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        self._rows_done = 0
        rows = min(max(_BLOCK_CELLS // max(len(columns), 1), 1000), 50_000)
        with self._reading() as scan:
            for frame in scan.select(pl.selectors.by_name(columns)).collect_batches(
                chunk_size=rows
            ):
                self._rows_done += frame.height
                yield Block(frame)

    @contextmanager
    def _reading(self) -> Iterator[pl.LazyFrame]:
        try:
            yield pl.scan_parquet(self._path.absolute(), glob=False)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            cause = str(error).partition("\n")[0]
            raise TallybayesError(
                f"{self.name} cannot be read as Parquet ({cause}). Copy or export it again."
            ) from None
