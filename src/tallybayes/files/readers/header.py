"""The header of a sheet or CSV file: where it stands, and which columns it names."""

from collections import Counter
from collections.abc import Collection, Sequence

from tallybayes._errors import TallybayesError
from tallybayes._warn import warn
from tallybayes.files.readers.base import check_width
from tallybayes.files.readers.names import listed, match_names, tidy

HEAD_ROWS = 200

Row = Sequence[str]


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


def too_many_cells(name: str, row: int, cells: int, width: int) -> TallybayesError:
    """The error for a row that reaches past the header."""
    return TallybayesError(
        f"{name}, row {row}: {cells} cells, but the header has {width}. Name every column, and "
        "put a value that holds the separator in quotation marks. If the wrong row or separator "
        "was taken for the header, give --header-row or --separator."
    )
