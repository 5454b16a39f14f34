"""What every file format gives: named columns of cells as typed, a bounded block at a time."""

from abc import ABC, abstractmethod
from argparse import Namespace
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Self

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_COLUMNS
from tallybayes.columns import Kind
from tallybayes.columns.levels import Factor
from tallybayes.files.readers.streams import ByteStream

# The columns of formats that name none.
TEXT, LABEL = "text", "label"

_TABLE_SUFFIXES = {
    *(".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".arff", ".libsvm"),
    *(".parquet", ".feather", ".arrow", ".xlsx", ".xls", ".ods", ".zip"),
}


@dataclass(frozen=True)
class ReadOptions:
    """The user's answers to what a file can leave open. None means to find it out."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    no_header: bool = False
    # How a quoted cell holds a quotation mark: "double" or "backslash"; or "none" are quoted.
    quote: str | None = None
    # What to read of a database.
    table: str | None = None
    query: str | None = None
    skip_rows: int | None = None  # under the header, that are no data

    @classmethod
    def of(cls, flags: Namespace) -> Self:
        """The options as the command line has them."""
        given: dict[str, Any] = {
            field.name: getattr(flags, field.name, None) for field in fields(cls)
        }
        given["decimal"] = {"point": ".", "comma": ","}.get(flags.decimal)
        return cls(**given)


class Wanted(NamedTuple):
    """What a command will ask of a file. That helps to find the header, or stands in for one."""

    names: Sequence[str]  # of the columns that it must have
    every_column: bool  # whether the others are read too
    text: str = TEXT  # the heading for a format's one text
    label: str | None = None  # and for its labels; None if no labels are read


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
    declared: Mapping[str, Kind] = MappingProxyType({})
    # The order of day, month and year that it declares for some of them, such as "dmy".
    date_orders: Mapping[str, str] = MappingProxyType({})
    # The columns that are features only if they are asked for, such as the index of a frame.
    on_request: Collection[str] = ()
    # The column of classes, in a format that has a place for it.
    default_target: str | None = None
    documents: Sequence[str] = ()  # the file of each row of the latest pass, if rows are files
    # Whether the row that was taken for the header looks like data.
    may_lack_header = False
    # Whether all features come in one column, as lists of (index, value).
    is_sparse = False

    @abstractmethod
    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        """One pass over the given columns: strings, or the types that the file itself records.

        Those among `numbers` may come as numbers, in a block where all their cells plainly are.
        """

    def coded_blocks(
        self, columns: Sequence[str], numbers: Collection[str], categories: Collection[str]
    ) -> Iterator[tuple[Block, dict[str, Factor]]]:
        """Make the same pass. Some of the `categories` may come as factors, and as their codes."""
        return ((block, {}) for block in self.blocks(columns, numbers))

    @abstractmethod
    def share_read(self) -> float | None:
        """How far the current pass has come, from 0 to 1, if that can be known."""


class StreamReader(Reader):
    """A reader of a file that is read from front to back."""

    def __init__(self, stream: ByteStream) -> None:
        self.name, self._stream = stream.name, stream

    def share_read(self) -> float | None:
        return self._stream.share_read()


def has_table_suffix(name: str) -> bool:
    """Whether a file is named as a table, packed or not."""
    return not _TABLE_SUFFIXES.isdisjoint(Path(name.lower()).suffixes[-2:])


def first_true(mask: pl.Series) -> int | None:
    """The position of the first row for which something holds, if there is one."""
    positions = mask.arg_true()
    return positions[0] if len(positions) else None


def check_width(name: str, columns: int) -> None:
    """Refuse a table past the limit on columns."""
    if columns > MAX_COLUMNS:
        raise TallybayesError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer, or pass a sparse matrix from Python."
        )
