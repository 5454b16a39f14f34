"""Excel workbooks. A sheet cannot be streamed, but has at most about a million rows."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal

import fastexcel
import polars as pl

from tallybayes._errors import TallybayesError, suggest
from tallybayes.files.readers.base import Block, Reader, ReadOptions
from tallybayes.files.readers.header import (
    HEAD_ROWS,
    find_header,
    name_columns,
    names_found,
    too_many_cells,
)
from tallybayes.files.readers.names import listed
from tallybayes.files.readers.streams import ByteStream

_BLOCK_ROWS = 50_000


class WorkbookReader(Reader):
    """The sheet that is asked for, or else the one that has the expected columns."""

    usual_decimal = None

    def __init__(self, stream: ByteStream, options: ReadOptions, expected: Collection[str]) -> None:
        self.name, self._rows_done = stream.name, 0
        try:
            book = fastexcel.read_excel(stream.local_path().read_bytes())
            cells = _cells(book, self._choose_sheet(book, options.sheet, expected))
        except fastexcel.FastExcelError as error:
            cause = str(error).partition("\n")[0]
            raise TallybayesError(
                f"{self.name} cannot be read as a workbook ({cause}). "
                "If it is an archive, unpack it; else save it again as .xlsx or CSV."
            ) from None
        rows = cells.head(HEAD_ROWS + (options.header_row or 0)).fill_null("").rows()
        header = options.header_row - 1 if options.header_row else find_header(rows, expected)
        positions = name_columns(self.name, rows, header)
        self.columns = list(positions)
        body, width = cells.slice(header + 1).get_columns(), max(positions.values()) + 1
        for index, spare in enumerate(body[width:], width):
            for row in (spare.str.strip_chars() != "").arg_true().head(1):
                raise too_many_cells(self.name, row + 1, index + 1, width)
        self._table = pl.DataFrame({name: body[index] for name, index in positions.items()})

    def share_read(self) -> float:
        return self._rows_done / max(self._table.height, 1)

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        self._rows_done = 0
        for frame in self._table[list(columns)].iter_slices(_BLOCK_ROWS):
            self._rows_done += frame.height
            yield Block(frame)

    def _choose_sheet(
        self, book: fastexcel.ExcelReader, asked: str | None, expected: Collection[str]
    ) -> str:
        sheets = book.sheet_names
        if asked is not None and asked not in sheets:
            raise TallybayesError(f"{self.name} has no sheet {asked!r}. {suggest(asked, sheets)}")
        if asked is not None or len(sheets) == 1:
            return asked or sheets[0]
        found = {}
        for sheet in sheets:
            rows = _load(book, sheet, "string").head(HEAD_ROWS).fill_null("").rows()
            found[sheet] = names_found(rows[find_header(rows, expected)], expected) if rows else -1
        best = [sheet for sheet in sheets if found[sheet] == max(found.values())]
        if len(best) > 1 and found[best[0]] > 0:
            raise TallybayesError(
                f"the sheets {listed(best)} of {self.name} all fit. Choose one with --sheet."
            )
        return best[0]


def _load(
    book: fastexcel.ExcelReader, sheet: str, dtype: Literal["string", "float", "boolean"]
) -> pl.DataFrame:
    return pl.DataFrame(book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype))


def _cells(book: fastexcel.ExcelReader, sheet: str) -> pl.DataFrame:
    """Every cell as text. The library's own text rounds numbers, so we spell them in full."""
    cells = []
    views = (_load(book, sheet, dtype) for dtype in ("string", "float", "boolean"))
    for text, number, truth in zip(*views, strict=True):
        is_fraction = truth.is_not_null() & (number != number.floor()).fill_null(False)
        # A fourth decimal keeps 1.234 from looking like a thousand and more.
        exact = number.cast(pl.String).str.replace(r"^(-?\d+\.\d{3})$", "${1}0")
        cells.append(exact.zip_with(is_fraction, text))
    return pl.DataFrame(cells)
