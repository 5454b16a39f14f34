"""A query as named values, which are laid out in steps that keep inside an engine's limits."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlglot import exp

from tallybayes._errors import TallybayesError
from tallybayes.export.sql.engine import Engine
from tallybayes.export.sql.expressions import Sql, case, cast, coalesce, literal, total

_JOINS_IN_A_STEP = 30  # SQLite allows 63, and the others plan slowly near that.
_MOST_JOINS = 900  # DuckDB nests a plan 1,000 deep.
_MOST_COMPARED = 40  # numbers, in a table that is written as CASE and not joined
_NAME_BYTES = 50
_PREVIOUS = "so_far"


class Summand(NamedTuple):
    """A value for each class, with the joins that they need."""

    by_class: Sequence[Sql]
    joins: Sequence[exp.Join] = ()


@dataclass
class _Step:
    values: dict[str, Sql] = field(default_factory=dict)
    joins: list[exp.Join] = field(default_factory=list)


class Query:
    """Each value lies in the first step that has room, after those of the values that it reads."""

    def __init__(self, engine: Engine, taken: Iterable[str]) -> None:
        self.engine = engine
        self._names = {name.casefold() for name in (*taken, _PREVIOUS)}
        self._constants: list[exp.CTE] = []
        self._steps = [_Step()]
        self._step_of: dict[str, int] = {}
        self._n_joins = 0

    def name(self, wanted: object) -> str:
        """A name like the wanted one that is not yet in use."""
        name = stem = harmless(wanted)
        count = 1
        while name.casefold() in self._names:
            count += 1
            name = f"{stem} {count}"
        self._names.add(name.casefold())
        return name

    def define(self, name: object, value: Sql, joins: Sequence[exp.Join] = ()) -> Sql:
        """A reference to a new value."""
        return self.define_all([name], Summand([value], joins))[0]

    def define_all(self, names: Sequence[object], values: Summand) -> list[Sql]:
        read = _references([*values.by_class, *values.joins])
        at = max((self._step_of[name] + 1 for name in read), default=0)
        while at < len(self._steps) and (
            len(self._steps[at].joins) + len(values.joins) > _JOINS_IN_A_STEP
        ):
            at += 1
        if at == len(self._steps):
            self._steps.append(_Step())
        self._steps[at].joins += values.joins
        references = []
        for name, value in zip(map(self.name, names), values.by_class, strict=True):
            self._steps[at].values[name], self._step_of[name] = value, at
            references.append(exp.column(name, _PREVIOUS, quoted=True))
        return references

    def define_sums(self, names: Sequence[object], summands: Iterable[Summand]) -> list[Sql]:
        """A sum for each class. One with too many joins for a step goes on in the next."""
        waiting: list[Summand] = []

        def summed() -> list[Sql]:
            sums = [total(each.by_class[at] for each in waiting) for at in range(len(names))]
            joins = [join for each in waiting for join in each.joins]
            return self.define_all(names, Summand(sums, joins))

        for summand in summands:
            if sum(len(each.joins) for each in (*waiting, summand)) > _JOINS_IN_A_STEP:
                waiting = [Summand(summed())]
            waiting.append(summand)
        return summed()

    def looked_up(
        self, name: object, key: Sql, rows: Mapping[Any, Sequence[Any]], columns: Sequence[object]
    ) -> Summand:
        """The columns of the row that has the key, or 0."""
        zero = type(next(iter(rows.values()))[0])(0) if rows else 0
        if len(rows) * len(columns) <= _MOST_COMPARED:
            values = []
            for at in range(len(columns)):
                branches = ((self.engine.constant(k), literal(row[at])) for k, row in rows.items())
                values.append(case(branches, literal(zero), of=key))
            return Summand(values)
        cells = [(own, *row) for own, row in rows.items()]
        table, (own_key, *values) = self.constants(name, ["key", *columns], cells)
        join = exp.Join(this=table, on=own_key.eq(key), side="LEFT")
        return Summand([coalesce(value, literal(zero)) for value in values], [join])

    def constants(
        self, name: object, columns: Sequence[object], rows: Sequence[Sequence[Any]]
    ) -> tuple[exp.Table, list[Sql]]:
        """A named table of values, and references to its columns."""
        self._n_joins += 1
        if self._n_joins > _MOST_JOINS:
            raise TallybayesError(
                f"The model has over {_MOST_JOINS} tables to join, more than an engine can plan. "
                "Export to 'onnx' or 'python', or train on fewer columns."
            )
        table, inner = self.name(name), Query(self.engine, ())
        names = [inner.name(column) for column in columns]
        cells = [[self.engine.constant(value) for value in row] for row in rows]
        for at, value in enumerate(rows[0]):
            if isinstance(value, float):  # The first row gives the type of all.
                cells[0][at] = cast(cells[0][at], "double")
        # SQLite takes the names from the outer alias alone.
        alias = _alias("constants", () if self.engine.dialect == "sqlite" else names)
        values = exp.Values(expressions=[exp.Tuple(expressions=row) for row in cells], alias=alias)
        select = exp.select("*").from_(values, copy=False)
        self._constants.append(exp.CTE(this=select, alias=_alias(table, names)))
        references = [exp.column(column, table, quoted=True) for column in names]
        return exp.table_(table, quoted=True), references

    def steps(self, source: exp.Table, kept: Sequence[Sql]) -> tuple[list[exp.CTE], exp.Table]:
        """The tables and steps of a WITH clause, and the last step, which has the kept values.

        The first step reads the source, and lists each combination of its values once.
        """
        names = [self.name(f"step {at + 1}") for at in range(len(self._steps))]
        sources = [source, *(_previous(name) for name in names)]
        needed = _references(kept)
        steps = []
        for at, step in reversed(list(enumerate(self._steps))):
            own = {name: value for name, value in step.values.items() if name in needed}
            carried = [name for name in self._step_of if name in needed and name not in own]
            self.check_width(len(carried) + len(own))
            columns: list[Sql] = [exp.column(name, _PREVIOUS, quoted=True) for name in carried]
            columns += [exp.alias_(own[name], name, quoted=True, copy=False) for name in own]
            select = exp.Select(expressions=columns, joins=step.joins).from_(
                sources[at], copy=False
            )
            select = self.engine.kept_apart(select) if at else select.distinct(copy=False)
            steps.append(exp.CTE(this=select, alias=_alias(names[at], ())))
            needed = {*carried, *_references([*own.values(), *step.joins])}
        return [*self._constants, *reversed(steps)], sources[-1]

    def check_width(self, n_columns: int) -> None:
        if n_columns > self.engine.most_columns:
            raise TallybayesError(
                f"The query would need {n_columns:,} columns at a time, and {self.engine.dialect} "
                f"allows {self.engine.most_columns:,}. Export to 'onnx' or 'python', or train on "
                "fewer columns or classes."
            )


def harmless(name: object) -> str:
    """Short, and with no sign that a dialect or a driver acts on inside a name or a comment."""
    plain = re.sub(r"[^\w &|()<>=+-]|--", "_", str(name).replace(": ", " "))
    return plain.encode()[:_NAME_BYTES].decode(errors="ignore").strip() or "_"


def _references(values: Iterable[Sql]) -> set[str]:
    columns = (column for value in values for column in value.find_all(exp.Column))
    return {column.name for column in columns if column.table == _PREVIOUS}


def _previous(step: str) -> exp.Table:
    return exp.Table(this=exp.to_identifier(step, quoted=True), alias=_alias(_PREVIOUS, ()))


def _alias(table: str, columns: Sequence[str]) -> exp.TableAlias:
    identifiers = [exp.to_identifier(column, quoted=True) for column in columns]
    return exp.TableAlias(this=exp.to_identifier(table, quoted=True), columns=identifiers)
