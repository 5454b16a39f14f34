"""What every file format gives: named columns of cells as typed, a bounded block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, NamedTuple

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_COLUMNS

Declared = Literal["number", "category", "text", "date"]


@dataclass(frozen=True)
class ReadOptions:
    """The user's answers to what a file can leave open. None means to find it out."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None


class Block(NamedTuple):
    """Some rows of a file."""

    cells: pl.DataFrame
    # Whether all strings are known to be ASCII, not empty, and without spaces around them.
    is_tidy: bool = False


class Reader(ABC):
    """One file or folder of the data."""

    name: str
    columns: list[str]
    # The decimal mark to assume when the numbers themselves do not show it.
    usual_decimal: str | None = "."
    # Whether a column of strings is so by its writer's choice, and not for want of types.
    records_types = False
    # What the file itself says that some of its columns hold.
    declared: Mapping[str, Declared] = MappingProxyType({})
    # The column of classes, in a format that has a place for it.
    default_target: str | None = None

    @abstractmethod
    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        """One pass over the given columns: strings, or the types that the file itself records.

        Those among `numbers` may come as numbers, in a block where all their cells plainly are.
        """

    @abstractmethod
    def share_read(self) -> float | None:
        """How far the current pass has come, from 0 to 1, if that can be known."""


def check_width(name: str, columns: int) -> None:
    """Refuse a table past the limit on columns."""
    if columns > MAX_COLUMNS:
        raise TallybayesError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer, or pass a sparse matrix from Python."
        )
