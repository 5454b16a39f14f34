"""What every file format gives: named columns of cells as typed, a bounded block at a time."""

import unicodedata
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_COLUMNS
from tallybayes._warn import warn

HEAD_ROWS = 200

Row = Sequence[str]


@dataclass(frozen=True)
class ReadOptions:
    """The user's answers to what a file can leave open. None means to find it out."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None


class Part(ABC):
    """One file or folder of the data."""

    name: str
    columns: list[str]
    # The decimal mark to assume when the numbers themselves do not show it.
    usual_decimal: str | None = "."
    # Whether a column of strings is so by its writer's choice, and not for want of types.
    records_types = False
    # Two hints for speed. The reader sets the first if no cell of its latest block needs tidying.
    is_tidy = False
    # Its consumer sets the second: columns of plain numbers, which may come in these types.
    plain_numbers: Mapping[str, pl.DataType] = MappingProxyType({})

    @abstractmethod
    def frames(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """The given columns: strings, or the types that the file itself records."""

    @abstractmethod
    def share_read(self) -> float | None:
        """How far the current pass has come, from 0 to 1, if that can be known."""


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as '1 row' or '2,000 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def tidy(text: str) -> str:
    """Text without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def fold(name: str) -> str:
    """The form in which two spellings of a column's name are equal."""
    return tidy(name).casefold()


def match_names(wanted: Collection[str], names: Collection[str]) -> dict[str, str]:
    """For each wanted name, its spelling among `names`: the same, or else in another case."""
    exact = set(wanted) & set(names)
    loose = {fold(name): name for name in names if name not in exact}
    pairs = ((name, name if name in exact else loose.get(fold(name))) for name in wanted)
    return {name: spelling for name, spelling in pairs if spelling is not None}


def find_header(rows: Sequence[Row], expected: Collection[str]) -> int:
    """The index of the header among a file's first rows, which may begin with titles and notes.

    It is the first row that fills the columns which the table uses, unless the names that we
    expect stand higher, or open a later paragraph.
    """
    filled = [{index for index, cell in enumerate(row) if cell.strip()} for row in rows]
    body = [cells for cells in filled if cells]
    body = body[len(body) // 2 :]
    uses = Counter(index for cells in body for index in cells)
    # The first column may be row names, which have no heading.
    used = {index for index, count in uses.items() if 2 * count > len(body)} - {0}
    first = next((index for index, cells in enumerate(filled) if cells and used <= cells), 0)
    for index in [*range(first, -1, -1), *range(first + 1, min(len(rows), 20))]:
        may_head = index <= first or not filled[index - 1] or len(filled[first]) == 1
        if may_head and rows and names_found(rows[index], expected):
            return index
    return first


def names_found(row: Row, expected: Collection[str]) -> int:
    """How many of the expected names a row holds."""
    return len(match_names(expected, row))


def name_columns(name: str, rows: Sequence[Row], header: int) -> dict[str, int]:
    """The position of each column by its name. Columns with no name are left out."""
    if header >= len(rows) or not any(cell.strip() for cell in rows[header]):
        remedy = "Export it again." if header == 0 else "Check --header-row."
        raise TallybayesError(f"{name} is empty where its header should be. {remedy}")
    check_width(name, len(rows[header]))
    names = [tidy(cell) for cell in rows[header]]
    if twice := [cell for cell, count in Counter(names).items() if cell and count > 1]:
        raise TallybayesError(
            f"{name} has more than one column named {listed(twice)}. Rename them; if that row is "
            "not the header, add one, or give its place with --header-row."
        )
    positions = {cell: index for index, cell in enumerate(names) if cell}
    for index in range(max(positions.values())):
        below = (row[index] for row in rows[header + 1 :] if index < len(row))
        if not names[index] and any(cell.strip() for cell in below):
            warn(f"column {index + 1} of {name} has no name, and is left out")
    return positions


def check_width(name: str, columns: int) -> None:
    """Refuse a table past the limit on columns."""
    if columns > MAX_COLUMNS:
        raise TallybayesError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer, or pass a sparse matrix from Python."
        )


def too_many_cells(name: str, row: int, cells: int, width: int) -> TallybayesError:
    """The error for a row that reaches past the header."""
    return TallybayesError(
        f"{name}, row {row}: {cells} cells, but the header has {width}. Name every column, and "
        "put a value that holds the separator in quotation marks. If the wrong row or separator "
        "was taken for the header, give --header-row or --separator."
    )
