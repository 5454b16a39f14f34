"""What reading and writing need of a database. Its driver is imported only when it is opened."""

import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import polars as pl

from tallybayes._errors import TallybayesError, suggest
from tallybayes._wording import listed
from tallybayes.columns.levels import Factor

Cells = pl.Series | Factor
Blocks = Generator[list[Cells], None, None]

# What drivers put before and after the cause of an error.
_AROUND_CAUSE = re.compile(r"^.*(\[libpq\]|ERROR:|FATAL:|Failed to connect:) *|\.? SQLSTATE.*")


class TableName(NamedTuple):
    """A table or view. Its `schema` is None if the database finds it by its name alone."""

    schema: str | None
    name: str

    def __str__(self) -> str:
        return ".".join(filter(None, self))

    def sql(self) -> str:
        return ".".join(map(quoted, filter(None, self)))


class Database(ABC):
    """A database that can be opened for reading or for writing. Its `name` holds no password."""

    name: str
    # The types of exact numbers that the driver gives as text.
    decimal_types: tuple[str, ...] = ()
    # Whether a column has one type, which each of its cells is held to.
    has_strict_types = True
    # A statement that drops a table and whatever depends on it, for a trial that is undone.
    trial_drop = "DROP TABLE {} CASCADE"
    _connection: Any
    _connection_remedy = "Check the file, and that no other program is writing it."

    @contextmanager
    def opened(self, writable: bool = False) -> Iterator[None]:
        """Hold a connection. Closing it undoes whatever has not been committed."""
        with self.explaining(f"cannot open {self.name}", self._connection_remedy):
            self._connect(writable)
        try:
            yield
        finally:
            self._close()

    @contextmanager
    def explaining(self, failure: str, remedy: str) -> Iterator[None]:
        """Turn the driver's errors into one line: the failure, its cause and the remedy."""
        errors = self.errors()
        try:
            yield
        except errors as error:
            cause = _AROUND_CAUSE.sub("", str(error).partition("\n")[0]).rstrip(" .!")
            raise TallybayesError(f"{failure}: {cause}. {remedy}") from None

    def find(self, name: str) -> TableName | None:
        """The table or view that a user means by `name` or `schema.name`, in any letter case."""
        tables = self.tables()
        for spell in (str, str.casefold):
            for full, short in tables.items():
                if spell(name) in (spell(str(short)), spell(str(full))):
                    return full
        return None

    def choose(self, name: str | None) -> TableName:
        """The table of that name, or without one the only table."""
        if name is not None and (found := self.find(name)):
            return found
        tables = self.tables()
        names = [str(short) for short in tables.values()]
        if not tables:
            raise TallybayesError(f"{self.name} has no tables. Check that it is the right one.")
        if name is not None:
            raise TallybayesError(f"{self.name} has no table {name!r}. {suggest(name, names)}")
        if len(tables) > 1:
            raise TallybayesError(
                f"{self.name} has the tables {listed(names, 10)}. "
                "Choose one with --table NAME, or give --query SQL."
            )
        return next(iter(tables))

    def tables(self) -> dict[TableName, TableName]:
        """Each table and view by its full name, with the shortest name that finds it."""
        return {
            TableName(schema, name): TableName(None if is_visible else schema, name)
            for schema, name, is_visible in self.run(self._catalogue())
        }

    def schemas(self) -> list[str]:
        return [name for (name,) in self.run("SELECT schema_name FROM information_schema.schemata")]

    def run(self, statement: str) -> list[tuple[Any, ...]]:
        """Run one statement, and return its rows."""
        return self._connection.execute(statement).fetchall()

    def prepare_scan(self, table: TableName) -> None:  # noqa: B027
        """Get ready to read nothing but this table, from start to end."""

    def cancel(self) -> None:
        """Stop the fetch that another thread is waiting for."""
        self._connection.interrupt()

    def empty(self, table: TableName) -> None:
        """Delete a table's rows."""
        self.run(f"DELETE FROM {table.sql()}")

    def copy_of(self, column: str, dtype: pl.DataType) -> str:
        """An expression of a column's own type. `dtype` is what its cells were fetched as."""
        return quoted(column)

    @abstractmethod
    def errors(self) -> tuple[type[Exception], ...]:
        """What the driver raises."""

    @abstractmethod
    def columns(self, source: str) -> list[tuple[str, str]]:
        """The name and type of each column of `source`, which is SQL that may follow FROM."""

    @abstractmethod
    def fetch(self, source: str, types: Mapping[str, str], rows: int) -> Blocks:
        """The given columns of `source` from one statement, about so many `rows` at a time."""

    @abstractmethod
    def append(self, table: TableName, frames: Iterator[pl.DataFrame]) -> None:
        """Add rows to a table, whose columns they have. Text is cast to the columns' types."""

    @abstractmethod
    def _connect(self, writable: bool) -> None: ...

    @abstractmethod
    def _catalogue(self) -> str:
        """A query for each table's schema, its name, and whether the name alone finds it."""

    def _close(self) -> None:
        self._connection.close()


def length_of(cells: Cells) -> int:
    return len(cells.codes if isinstance(cells, Factor) else cells)


def quoted(name: str) -> str:
    """A name as SQL, in which it stays a name whatever it holds."""
    return '"' + name.replace('"', '""') + '"'


def select(expressions: Sequence[str], source: str) -> str:
    """A query whose columns are named by their positions."""
    listing = ", ".join(f"{each} AS c{at}" for at, each in enumerate(expressions))
    return f"SELECT {listing} FROM {source}"
