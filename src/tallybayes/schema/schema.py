"""The schema: the field of each column that a model reads."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from tallybayes._record import Record, require
from tallybayes._types import Name, Names
from tallybayes.columns import Kind, Table, compact
from tallybayes.columns.column import ArrayColumn, Column
from tallybayes.columns.frame import Frame
from tallybayes.columns.kinds import CATEGORICAL, Field
from tallybayes.columns.matrix import Matrix
from tallybayes.schema.categories import Known, Respelt, as_categories
from tallybayes.schema.cleanups import FLOAT32, merged_field, with_cleanups
from tallybayes.schema.conversion import as_dates, as_numbers
from tallybayes.schema.dates import ORDERS, zone_named
from tallybayes.schema.inference import ColumnSample, fields_of, infer
from tallybayes.schema.letter_case import usual_spellings
from tallybayes.schema.numbers import MARKS
from tallybayes.schema.row import Row


@dataclass(frozen=True, eq=False)
class Schema(Record, tag="schema"):
    """Each column's field. Those with one field are listed together: a matrix may have millions."""

    columns: tuple[Names, ...] = ()
    descriptions: tuple[tuple[Any, ...], ...] = ()  # the items of each field, its kind by value

    @classmethod
    def of(cls, parts: Iterable[tuple[Field, Names]]) -> Self:
        by_field: dict[Field, list[Names]] = {}
        for field, names in parts:
            if names:
                by_field.setdefault(field, []).append(names)
        descriptions = tuple((field.kind.value, *field[1:]) for field in by_field)
        return cls(tuple(map(_chained, by_field.values())), descriptions)

    @classmethod
    def infer(cls, table: Table, columns: Names, asked: Mapping[Name, Kind] | Kind) -> Self:
        """The schema of these columns. `asked` is what the families given to some or all read."""
        if not isinstance(table, Frame):
            return cls._of_matrix(table, columns, asked)
        samples = {}
        for name in columns:
            own = asked if isinstance(asked, Kind) else asked.get(name)
            samples[name] = ColumnSample(name, own, has_types=True)
            samples[name].add(table.column(name))
        return cls.of((field, (name,)) for name, field in fields_of(samples).items())

    @classmethod
    def _of_matrix(cls, table: Table, columns: Names, asked: Mapping[Name, Kind] | Kind) -> Self:
        """All cells are numbers, so nothing is looked at but which columns are empty."""
        if isinstance(asked, Kind):
            parts: list[tuple[Kind, Names]] = [(asked, columns)]
        else:
            rest = compact([name for name in columns if name not in asked]) if asked else columns
            parts = [*((kind, (name,)) for name, kind in asked.items()), *table.kinds(rest).items()]
        return cls.of((Field(Kind.CODE if k is Kind.CATEGORY else k), names) for k, names in parts)

    @cached_property
    def parts(self) -> list[tuple[Field, Names]]:
        """Each field, with its columns."""
        fields = [Field(Kind(kind), *rest) for kind, *rest in self.descriptions]
        return list(zip(fields, self.columns, strict=True))

    @cached_property
    def fields(self) -> dict[Name, Field]:
        return {name: field for field, names in self.parts for name in names}

    def columns_of(self, *kinds: Kind) -> Names:
        return _chained([names for field, names in self.parts if field.kind in kinds])

    def merged(self, other: Self) -> Self:
        """The columns of both schemas. Of a column in both, it knows what either knows."""
        if not self.columns or not other.columns or self == other:
            return self if self.columns else other
        fields = dict(self.fields)
        for name, theirs in other.fields.items():
            fields[name] = merged_field(name, fields.get(name, theirs), theirs)
        return self.of((field, (name,)) for name, field in fields.items())

    def with_spellings(self, sample: Table) -> Self:
        """The schema with one spelling for each word, for a structure that refers to categories."""
        names = self.columns_of(Kind.CATEGORY, Kind.CODE) if isinstance(sample, Frame) else ()
        if not names:
            return self
        fields = dict(self.fields)
        for name in names:
            column = as_categories(sample.column(name), fields[name].kind)
            fields[name] = fields[name]._replace(spellings=usual_spellings(*column.levels()))
        return self.of((field, (name,)) for name, field in fields.items())

    def with_cleanups_of(self, table: Table) -> Self:
        """The schema with the clean-ups that were needed by a table that has been read."""
        if not isinstance(table, Frame):
            if not isinstance(table, Matrix) or table.array.dtype != np.float32:
                return self
            return self.of((with_cleanups(field, [FLOAT32]), names) for field, names in self.parts)
        fields = {name: _with_cleanups_of(name, own, table) for name, own in self.fields.items()}
        if fields == self.fields:
            return self
        return self.of((field, (name,)) for name, field in fields.items())

    def read(self, table: Table, known: Known | None = None) -> Table:
        """The table, with the cells of each column converted when it is first asked for."""
        if not isinstance(table, Frame):
            return table
        fields = self.fields

        def fetch(name: Name) -> Column:
            column = table.column(name)
            return _converted(name, column, fields[name], known) if name in fields else column

        if known and not known.learning and table.only_row is not None:
            return Row(table, fetch, fields, known, self._percentages)
        return Frame(table.names, table.n_rows, fetch, table.has_optional_columns)

    @cached_property
    def _percentages(self) -> frozenset[Name]:
        return frozenset(name for name, field in self.fields.items() if field.unit == "%")

    def check(self) -> None:
        """Reject a schema from a damaged file."""
        for field, names in self.parts:
            require(isinstance(names, tuple | range), "a list of columns")
            require(field.decimal in (None, *MARKS), "a decimal mark")
            require(field.date_order in (None, *ORDERS), "the order of a date")
            texts = (field.unit or "", *field.spellings, *field.cleanups, *field.variants)
            require(all(isinstance(text, str) for text in texts), "a column's clean-ups")
            require(list(map(type, field.span)) in ([], [float, float]), "a column's span")
            if field.zone is not None:
                zone_named(field.zone)


def typed(name: Name, column: Column) -> Column:
    """A column that is no feature, such as one of times, as what it turns out to hold."""
    field = infer(name, column)
    converted = _converted(name, column, field, None)
    if field.kind is Kind.NUMBER:
        return ArrayColumn(converted.numbers(name), field)
    if field.kind is Kind.DATE:
        return ArrayColumn(converted.dates(name), field)
    return ArrayColumn.of(converted.values(), field)


def _converted(name: Name, column: Column, field: Field, known: Known | None) -> Column:
    if field.kind in CATEGORICAL:
        if known is None:
            return as_categories(column, field.kind, field.spellings)
        return known.column(name, column, field)
    if field.kind in (Kind.NUMBER, Kind.SPARSE):
        return as_numbers(name, column, field)
    return as_dates(name, column, field) if field.kind is Kind.DATE else column


def _with_cleanups_of(name: Name, field: Field, table: Table) -> Field:
    column = table.column(name)
    cells = column.cells if isinstance(column, Respelt) else column
    if isinstance(cells, ArrayColumn) and cells.array.dtype == np.float32:
        field = with_cleanups(field, [FLOAT32])
    for noted in column.notes if isinstance(column, Respelt) else [column.declared]:
        if noted and (noted.cleanups or noted.variants):
            field = merged_field(name, field, noted._replace(kind=field.kind))
    return field


def _chained(lists: list[Names]) -> Names:
    return lists[0] if len(lists) == 1 else compact([name for names in lists for name in names])
