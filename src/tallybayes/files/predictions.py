"""CSV output in which users' text stays text when a spreadsheet opens it."""

from collections.abc import Callable, Iterable
from typing import IO

import polars as pl

# A spreadsheet skips white space, and then takes these signs for the start of a formula.
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_NUMBER = r"^[+-]?([0-9]+([.,][0-9]+)*\.?|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def write_csv(
    frames: Iterable[pl.DataFrame], file: IO[bytes], escape: Callable[[str], str] | None = None
) -> None:
    """Write frames with the same columns as one UTF-8 table. `escape` is applied to all text."""

    def safe(cells: pl.Series) -> pl.Series:
        if cells.dtype != pl.String:
            return cells
        return as_text(cells.map_elements(escape, pl.String) if escape else cells)

    for number, frame in enumerate(frames):
        if number == 0:
            header = safe(pl.Series(frame.columns)).to_frame().transpose()
            file.write(header.write_csv(include_header=False).encode())
        # By position, since Polars takes a name like ^x$ for a pattern.
        rows = pl.DataFrame([safe(cells.alias(str(at))) for at, cells in enumerate(frame)])
        file.write(rows.write_csv(include_header=False).encode())


def as_text(cells: pl.Series) -> pl.Series:
    """An apostrophe before each cell that would run as a formula. Numbers stay as they are.

    >>> as_text(pl.Series(["=1+1", "-1", "-x", "a=b"])).to_list()
    ["'=1+1", '-1', "'-x", 'a=b']
    """
    risky = cells.str.contains(_FORMULA)
    if not risky.any():
        return cells
    risky = (risky & ~cells.str.contains(_NUMBER)).fill_null(False)
    return ("'" + cells).zip_with(risky, cells).alias(cells.name)
