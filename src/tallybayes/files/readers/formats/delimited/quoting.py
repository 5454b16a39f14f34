"""Signs that a file's quotation marks do not mean what they are taken to mean."""

import csv
import re
from collections.abc import Iterator, Sequence

import polars as pl

from tallybayes.files.readers.formats.delimited.dialect import Dialect

IF_PLAIN = "If this file's quotation marks are plain text, give --quote none."
IF_ESCAPED = (
    'If this file writes a quotation mark as \\", as Spark and R do, give --quote backslash.'
)


def is_well_quoted(lines: Sequence[bytes], dialect: Dialect) -> bool:
    """Whether each mark that closes a cell stands at the cell's end."""
    padding = re.compile(rf'" +(?=[\n{re.escape(dialect.separator)}])')
    texts = [line.decode() for line in lines]
    if dialect.separator != " ":
        texts = [padding.sub('"', text) for text in texts]
    try:
        list(dialect.rows(texts, strict=True))
    except csv.Error:
        return False
    return True


def merged_rows(frame: pl.DataFrame, separator: str) -> Iterator[tuple[int, bool]]:
    """The rows that may be several, joined by a stray mark in the first and one in the last.

    Each of such a row's lines has the cells of a whole row. With the row's index comes whether
    that is surely no accident: the lines have values that the table has in the same column.
    """
    texts = [cells for cells in frame if cells.dtype == pl.String]
    suspects: set[int] = set()
    for cells in texts:
        breaks = cells.str.count_matches("\n+")
        separators = cells.str.count_matches(separator, literal=True)
        suspects.update(((breaks > 0) & (separators == breaks * (frame.width - 1))).arg_true())
    if not suspects or frame.width == 1:
        return
    values = [set(cells.cast(pl.String).str.strip_chars()) - {""} for cells in frame]
    for index in sorted(suspects):
        record = separator.join("" if cell is None else str(cell) for cell in frame.row(index))
        lines = [line.split(separator) for line in record.split("\n") if line]
        if any(len(line) != frame.width for line in lines):
            continue
        columns = zip(zip(*lines, strict=True), values, strict=True)
        known = max(sum(cell.strip() in seen for cell in cells) for cells, seen in columns)
        is_sure = 2 * known > len(lines)
        # Prose often has a comma in each of two lines, but seldom a tab.
        if is_sure or separator in "\t|" or len(lines) > 2:
            yield index, is_sure
