"""Several files as one table with one schema, which can be read again and again in blocks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from tallybayes._errors import TallybayesError, suggest
from tallybayes.files.cells import Column, Converter
from tallybayes.files.kinds import Kind, settle, values_of
from tallybayes.files.readers.base import Reader
from tallybayes.files.readers.names import listed, match_names

_SAMPLE_VALUES = 5000
_OPEN_KINDS = (None, Kind.CATEGORY)


class FileTable:
    """`columns` maps each name in the result to a column of the files. Kinds are settled here."""

    def __init__(
        self, parts: Sequence[Reader], columns: Mapping[str, Column], decimal: str | None
    ) -> None:
        self.parts, self._decimal = parts, decimal
        self._current = self._rows_before = 0
        needed = list(dict.fromkeys(column.name for column in columns.values()))
        self._spellings = [find_columns(part, needed) for part in parts]
        samples = self._samples([c.name for c in columns.values() if c.kind in _OPEN_KINDS])
        typed = all(part.records_types for part in parts)
        self.columns = {
            name: replace(column, kind=settle(column.kind, samples.get(column.name), typed))
            if column.kind in _OPEN_KINDS
            else column
            for name, column in columns.items()
        }

    def leave_out(self, names: Sequence[str]) -> None:
        """Read these columns no more."""
        for name in names:
            del self.columns[name]

    def by_part(self) -> list["FileTable"]:
        """A table for each file, all with this schema."""
        return [FileTable([part], self.columns, self._decimal) for part in self.parts]

    def frames(self) -> Iterator[pl.DataFrame]:
        """One pass over the rows."""
        for number, part in enumerate(self.parts):
            self._current, spellings = number, self._spellings[number]
            columns = {
                name: replace(column, name=spellings[column.name])
                for name, column in self.columns.items()
            }
            converter = Converter(part, columns, self._decimal)
            names = list(dict.fromkeys(column.name for column in columns.values()))
            self._rows_before = 0
            as_typed = {c.name for c in columns.values() if c.kind is not Kind.NUMBER}
            for block in part.blocks(names, numbers=set(names) - as_typed):
                yield converter.convert(block)
                self._rows_before += block.cells.height

    def place_of(self, index: int) -> str:
        """The file and row of a position in the latest frame."""
        return f"{self.parts[self._current].name}, row {self._rows_before + index + 1}"

    def share_read(self) -> float | None:
        """How far the current pass has come, from 0 to 1, if that can be known."""
        share = self.parts[self._current].share_read()
        return None if share is None else (self._current + share) / len(self.parts)

    def _samples(self, names: Sequence[str]) -> dict[str, pl.Series]:
        """The first values of each column. An empty one is followed until it has some."""
        samples: dict[str, pl.Series] = {}
        rows = 0
        for part, spellings in zip(self.parts, self._spellings, strict=True):
            for frame, _ in part.blocks([spellings[name] for name in names]) if names else ():
                for name, cells in zip(names, frame, strict=True):
                    if name not in samples or rows < _SAMPLE_VALUES:
                        _add_sample(samples, name, values_of(cells, _SAMPLE_VALUES))
                rows += frame.height
                if rows >= _SAMPLE_VALUES and len(samples) == len(names):
                    return samples
        return samples


def _add_sample(samples: dict[str, pl.Series], name: str, values: pl.Series) -> None:
    if name in samples and samples[name].dtype == values.dtype:
        samples[name].append(values)
    elif name not in samples and not values.is_empty():
        samples[name] = values


def find_columns(part: Reader, names: Sequence[str]) -> dict[str, str]:
    """The file's own spelling of each name. An absent column is an error."""
    spellings = match_names(names, part.columns)
    if absent := [name for name in names if name not in spellings]:
        taken = set(spellings.values())
        others = [name[:60] for name in part.columns if name not in taken]
        hint = suggest(absent[0], others) if others else "Add it, even if its cells are empty."
        raise TallybayesError(f"{part.name} has no column {listed(absent)}. {hint}")
    return spellings


def count_empty_rows(frame: pl.DataFrame) -> int:
    """How many rows have no value at all."""
    if not all(cells.has_nulls() for cells in frame):
        return 0
    return frame.select(pl.all_horizontal(pl.all().is_null()).sum()).item()
