"""DuckDB's files, through its own package."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl

from tallybayes.files.databases.arrow import blocks_of
from tallybayes.files.databases.base import Blocks, Database, TableName, quoted, select

# The types that Polars cannot take as they come, by the first word of their names.
_FETCHED_AS = {
    **dict.fromkeys(
        ("DATE", "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"),
        "CASE WHEN isfinite({0}) THEN {0} END",
    ),
    # No model reads these or lists, so their content is not fetched.
    **dict.fromkeys(("BLOB", "JSON", "STRUCT", "MAP", "UNION", "VARIANT"), "NULL::BLOB"),
    "BIT": "{0}::VARCHAR",
    "BIGNUM": "{0}::DOUBLE",
    "INTERVAL": "epoch({0})",
}
_LONGEST = re.compile(r"max.string.length\W+(\d+)", re.IGNORECASE)
_HELD_ROWS = 8 * 2048  # Each thread holds a few vectors of this many.


class DuckDB(Database):
    """One such file."""

    def __init__(self, path: str) -> None:
        self.name = path

    def errors(self) -> tuple[type[Exception], ...]:
        import duckdb
        import pyarrow

        # What fails while rows are streamed is raised by Arrow.
        return duckdb.Error, pyarrow.ArrowException, OSError

    def columns(self, source: str) -> list[tuple[str, str]]:
        return [row[:2] for row in self.run(f"DESCRIBE SELECT * FROM {source}")]

    def fetch(self, source: str, types: Mapping[str, str], rows: int) -> Blocks:
        query = select([_fetched(*each) for each in types.items()], source)
        yield from blocks_of(self._connection.sql(query).to_arrow_reader(rows))

    def prepare_scan(self, table: TableName) -> None:
        """Allow a stored table's scan the memory that it needs: DuckDB would keep all it reads."""
        stored = self.run("SELECT schema_name, table_name FROM duckdb_tables()")
        if table not in stored:  # A view may need much more.
            return
        rows = self.run(f"SELECT stats(COLUMNS(*))::VARCHAR FROM {table.sql()} LIMIT 1")
        columns = [each for row in rows for each in row]
        longest = [_LONGEST.search(each) for each in columns if "unicode" in each.lower()]
        if columns and all(longest):
            row_bytes = sum(int(found[1]) for found in longest if found)
            needed = 2**25 + 2**20 * len(columns) + _HELD_ROWS * row_bytes
            self.run(f"SET threads = 2; SET memory_limit = '{needed}B'")

    def append(self, table: TableName, frames: Iterator[pl.DataFrame]) -> None:
        for frame in frames:
            self._connection.register("new rows", frame.to_arrow())
            self.run(f'INSERT INTO {table.sql()} SELECT * FROM "new rows"')

    def _connect(self, writable: bool) -> None:
        import duckdb

        path = Path(self.name).absolute()  # A name such as md:x would be taken for a service.
        self._connection = duckdb.connect(
            path, read_only=not writable, config={"autoinstall_known_extensions": False}
        )
        self.run("SET enable_progress_bar = false; SET python_enable_replacements = false")

    def _catalogue(self) -> str:
        return (
            "SELECT table_schema, table_name, table_schema = current_schema() "
            "FROM information_schema.tables WHERE table_catalog = current_database() "
            "ORDER BY 3 DESC, 1, 2"
        )


def _fetched(column: str, type_name: str) -> str:
    first_word = "BLOB" if type_name.endswith("]") else type_name.replace("(", " ").split()[0]
    return _FETCHED_AS.get(first_word, "{0}").format(quoted(column))
