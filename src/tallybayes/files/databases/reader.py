"""A table or query as a reader of cells.

The rows are fetched once, by one statement, and later passes read them from a spool. So each pass
has the same rows in the same order, even of a query that draws them at random.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, closing
from itertools import count

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes.columns.levels import Factor
from tallybayes.files.databases.base import Cells, Database, length_of
from tallybayes.files.databases.digest import sum_of_row_hashes
from tallybayes.files.databases.spool import Spool
from tallybayes.files.readers.base import Block, Reader, ReadOptions, Wanted, check_width
from tallybayes.schema.names import match_names

_BLOCK_CELLS = 1 << 20
_PATIENCE = 0.1  # seconds. Once Polars is loaded, Ctrl-C ends no wait that has no limit.
_DECIMAL_DIGITS = 38  # the most that Polars holds


class DatabaseReader(Reader):
    """The rows of --table or --query. `source` is them as SQL that may follow FROM."""

    def __init__(
        self, database: Database, options: ReadOptions, wanted: Wanted, cleanup: ExitStack
    ) -> None:
        self.database, self._spool = database, Spool(cleanup)
        self._connected = cleanup.enter_context(ExitStack())
        self._connected.enter_context(database.opened())
        self.name, self._remedy = database.name, "Check the database, and try again."
        with self._reading():
            self.source = self._choose_source(options)
        with self._reading():
            types = database.columns(self.source)
        self.columns = [name for name, _ in types]
        self._check_columns()

        # The digest is of whole rows, so that it is the same for whichever model learns them.
        self._is_digested, self._digest = wanted.label is not None, 0
        needed = match_names(wanted.names, self.columns)
        needs_all = self._is_digested or wanted.every_column or not needed
        self._types = {name: own for name, own in types if needs_all or name in needed.values()}
        self._blocks = database.fetch(
            self.source, self._types, max(_BLOCK_CELLS // len(self._types), 1000)
        )
        self._connected.enter_context(closing(self._blocks))
        self._coming: Future[list[Cells] | None] | None = None
        self._fetcher = self._connected.enter_context(ThreadPoolExecutor(1, "tallybayes-fetcher"))
        self._connected.callback(self._cancel)
        self._is_keeping, self._n_fetched, self._n_read = True, 0, 0
        self._is_fetched = False
        if database.has_strict_types:
            self.records_types = True
        else:  # A table of nothing but text was imported from a CSV file, with no types given.
            self.records_types = any(dtype.is_numeric() for dtype in self.dtypes().values())

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        return (block for block, _ in self.coded_blocks(columns, numbers, ()))

    def coded_blocks(
        self, columns: Sequence[str], numbers: Collection[str], categories: Collection[str]
    ) -> Iterator[tuple[Block, dict[str, Factor]]]:
        for self._n_read in count():
            block = self._block(self._n_read)
            if block is None:
                return
            fetched = dict(zip(self._types, block, strict=True))
            series, factors = {}, {}
            for name in columns:
                cells = fetched[name]
                if isinstance(cells, Factor) and name in categories and not self._is_exact(name):
                    series[name], factors[name] = pl.Series(cells.codes), cells
                else:
                    series[name] = self._typed(name, _as_series(cells), name in numbers)
            yield Block(pl.DataFrame(series)), factors

    def share_read(self) -> float | None:
        return self._n_read / max(self._n_fetched, 1) if self._is_fetched else None

    def digest(self) -> str:
        """Return a digest of the rows, whatever their order. Those not yet fetched are fetched."""
        while not self._is_fetched:
            self._block(self._n_fetched)
        return f"{self._digest % 2**64:016x}"

    def dtypes(self) -> dict[str, pl.DataType]:
        """The type that each fetched column has in the first block."""
        block = self._block(0) or [pl.Series(dtype=pl.String)] * len(self._types)
        dtypes = [_as_series(cells).dtype for cells in block]
        return dict(zip(self._types, dtypes, strict=True))

    def last_pass(self) -> None:
        """Promise that the rows are read only once more, so that the rest need no spool."""
        self._is_keeping = False

    def close(self) -> None:
        """Give up the connection, and with it any lock."""
        self._connected.close()

    def _choose_source(self, options: ReadOptions) -> str:
        if options.query is None:
            table = self.database.choose(options.table)
            self.name = f"{self.database.name} (table {table.name})"
            self.database.prepare_scan(table)
            return table.sql()
        self.name = f"{self.database.name} (query)"
        self._remedy = "Check the database, and that --query is one SELECT."
        # The new line ends a comment that the query may end with.
        return f"({options.query.strip().rstrip(';')}\n) AS source"

    def _check_columns(self) -> None:
        check_width(self.name, len(self.columns))
        if not self.columns:
            raise TallybayesError(f"{self.name} has no columns. Choose another table or query.")
        [(name, times)] = Counter(self.columns).most_common(1)
        if times > 1:
            raise TallybayesError(
                f"{self.name} has {times} columns named {name!r}. Rename them with AS."
            )

    def _reading(self) -> AbstractContextManager[None]:
        return self.database.explaining(f"cannot read {self.name}", self._remedy)

    def _block(self, number: int) -> list[Cells] | None:
        """A block from the spool while it lasts, and then from the database. None is the end."""
        if number < len(self._spool):
            return self._spool[number]
        assert number == self._n_fetched, "a database was read after its last pass"
        if self._is_fetched:
            return None
        # The driver waits on another thread, as Ctrl-C could not stop it on this one.
        self._coming = self._coming or self._fetcher.submit(self._fetch)
        while not wait([self._coming], _PATIENCE).done:
            pass
        block = self._coming.result()
        if block is None:
            self._is_fetched = True
            if number:  # With no rows, the end comes before the writer has asked about its table.
                self.close()
            return None
        self._coming = self._fetcher.submit(self._fetch)
        self._n_fetched += 1
        if self._is_keeping or number == 0:  # The first also tells the types.
            self._spool.append(block)
        return block

    def _fetch(self) -> list[Cells] | None:
        with self._reading():
            block = next((each for each in self._blocks if length_of(each[0])), None)
        if block is not None and self._is_digested:
            self._digest += sum_of_row_hashes(block)
        return block

    def _cancel(self) -> None:
        if self._coming and not self._is_fetched:
            self.database.cancel()

    def _is_exact(self, name: str) -> bool:
        return self._types[name] in self.database.decimal_types

    def _typed(self, name: str, cells: pl.Series, is_number: bool) -> pl.Series:
        """Exact numbers that came as text become floats, or decimals if they are codes or kept."""
        if not self._is_exact(name):
            return cells
        if not is_number:
            fractions = cells.str.extract(r"\.(\d+)").str.len_bytes().fill_null(0)
            scale = min(int(fractions.to_numpy().max()), _DECIMAL_DIGITS)
            exact = cells.cast(pl.Decimal(_DECIMAL_DIGITS, scale), strict=False)
            if exact.null_count() == cells.null_count():
                return exact
        return cells.cast(pl.Float64)


def _as_series(cells: Cells) -> pl.Series:
    if isinstance(cells, Factor):
        return pl.Series([*cells.values, None], dtype=pl.String).gather(cells.codes)
    return cells
