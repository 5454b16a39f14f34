"""The store: one SQLite file that holds the counts, and what each learnt message added to them."""

import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from tallybayes._errors import TallybayesError
from tallybayes.kernels.token_counts import TokenCounts
from tallybayes.mail._mail import ZSTD_MODULE
from tallybayes.mail._scoring import Totals

FORMAT = 2
READ_PATIENCE_SECONDS = 2
WRITE_PATIENCE_SECONDS = 300

# Counts are gathered in memory for no more distinct tokens than this, and then begun afresh.
MAX_TOKENS_HELD = 500_000

# The module that compresses a message's tokens, in each format.
_COMPRESSIONS = {1: "zlib", 2: ZSTD_MODULE}
_APPLICATION_ID = int.from_bytes(b"TBml")
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
    "CREATE TABLE totals (spam INTEGER NOT NULL, ham INTEGER NOT NULL)",
    "INSERT INTO totals VALUES (0, 0)",
    "CREATE TABLE tokens (token TEXT PRIMARY KEY, spam INTEGER NOT NULL, ham INTEGER NOT NULL)"
    " WITHOUT ROWID",
    "CREATE TABLE messages (digest BLOB PRIMARY KEY, class TEXT NOT NULL, tokens BLOB NOT NULL)",
)


class MessageBatch(NamedTuple):
    """New messages of one class, in the form that is written, so that any process can make it."""

    label: str
    rows: list[tuple[bytes, str, bytes]]
    token_lines: bytes
    counts: list[int]

    @classmethod
    def of(
        cls, label: str, messages: Iterable[tuple[bytes, bytes]], store_format: int
    ) -> "MessageBatch":
        """Tally messages, each given as its digest and its tokens, one to a line."""
        tokens = TokenCounts()
        rows = []
        compress = _compressor(store_format)
        for digest, lines in messages:
            tokens.add_lines(lines)
            rows.append((digest, label, compress(lines)))
        return cls(label, rows, tokens.lines(), tokens.counts())


class Store:
    """One transaction on a store, as `reading` and `writing` give it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._execute = connection.execute

    def format(self) -> int:
        return self._execute("PRAGMA user_version").fetchone()[0]

    def totals(self) -> Totals:
        return Totals(*self._execute("SELECT spam, ham FROM totals").fetchone())

    def token_count(self) -> int:
        return self._execute("SELECT count(*) FROM tokens").fetchone()[0]

    def counts(self, lines: bytes) -> Iterator[tuple[int, int, int]]:
        """The line and the counts of spam and ham of each known token, given one to a line."""
        return self._execute(
            "SELECT key, spam, ham FROM json_each(?) CROSS JOIN tokens ON token = value",
            [_json_array(lines)],
        )

    def label(self, digest: bytes) -> str | None:
        """The class that a message was learnt as, if it was."""
        row = self._execute("SELECT class FROM messages WHERE digest = ?", [digest]).fetchone()
        return row[0] if row else None

    def add(self, label: str, batches: Iterable[MessageBatch]) -> None:
        """Learn messages of one class. Their tokens are summed first, to write each one once."""
        tokens = TokenCounts()
        n_messages = 0
        for batch in batches:
            self._connection.executemany("INSERT INTO messages VALUES (?, ?, ?)", batch.rows)
            n_messages += len(batch.rows)
            tokens.add_lines(batch.token_lines, batch.counts)
            if len(tokens) > MAX_TOKENS_HELD:
                self._add_counts(label, tokens)
                tokens = TokenCounts()
        self._add_counts(label, tokens)
        self._add_total(label, n_messages)

    def remove(self, digest: bytes) -> str | None:
        """Take out the very tokens that a message put in. Returns its class, if it had one."""
        row = self._execute(
            "SELECT class, tokens FROM messages WHERE digest = ?", [digest]
        ).fetchone()
        if row is None:
            return None
        label, lines, tokens = row[0], self._decompress(row[1]), TokenCounts()
        tokens.add_lines(lines)
        self._execute("DELETE FROM messages WHERE digest = ?", [digest])
        self._add_total(label, -1)
        self._add_counts(label, tokens, sign=-1)
        self._execute(
            "DELETE FROM tokens WHERE token IN (SELECT value FROM json_each(?)) AND spam + ham = 0",
            [_json_array(lines)],
        )
        return label

    def _decompress(self, packed: bytes) -> bytes:
        decompress = import_module(_COMPRESSIONS[self.format()]).decompress
        try:
            return decompress(packed)
        except Exception as error:  # Each of the modules has errors of its own.
            raise sqlite3.DatabaseError(error) from error

    def _add_total(self, label: str, amount: int) -> None:
        self._execute("UPDATE totals SET spam = spam + ?, ham = ham + ?", _shares(label, amount))

    def _add_counts(self, label: str, tokens: TokenCounts, sign: int = 1) -> None:
        """The tokens come in the table's order, so that each of its pages is visited once."""
        self._execute(
            "INSERT INTO tokens SELECT key, value * ?, value * ? FROM json_each(?) WHERE true"
            " ON CONFLICT (token)"
            " DO UPDATE SET spam = spam + excluded.spam, ham = ham + excluded.ham",
            [*_shares(label, sign), tokens.json_counts().decode()],
        )


def _compressor(store_format: int) -> Callable[[bytes], bytes]:
    module = import_module(_COMPRESSIONS[store_format])
    if store_format == 1:
        return partial(module.compress, level=1)
    compressor = module.ZstdCompressor(level=1)  # Making one costs as much as a message does.
    return partial(compressor.compress, mode=compressor.FLUSH_FRAME)


def _shares(label: str, amount: int) -> tuple[int, int]:
    """What an amount of one class adds to spam, and to ham."""
    return (amount, 0) if label == "spam" else (0, amount)


def _json_array(lines: bytes) -> str:
    """Tokens as JSON, which is how one statement takes many. They hold no control characters."""
    escaped = lines.replace(b"\\", b"\\\\").replace(b'"', b'\\"')
    return (b'["%b"]' % escaped.replace(b"\n", b'","')).decode() if lines else "[]"


def default_path() -> Path:
    """Where the store is kept unless the user says otherwise."""
    folders = {"darwin": "~/Library/Application Support", "win32": "~/AppData/Local"}
    folder = os.environ.get("XDG_DATA_HOME") or folders.get(sys.platform, "~/.local/share")
    return Path(folder, "tallybayes", "mail.db").expanduser()


@contextmanager
def reading(path: Path) -> Iterator[Store]:
    """The store as it stands at one moment, whatever is being learnt meanwhile."""
    with _connect(path, READ_PATIENCE_SECONDS) as connection:
        connection.execute("BEGIN")
        if not _is_blank(connection, path):
            yield Store(connection)
            return
    with closing(sqlite3.connect(":memory:")) as connection:
        _create_tables(connection)
        yield Store(connection)


@contextmanager
def writing(path: Path, patience: float = WRITE_PATIENCE_SECONDS) -> Iterator[Store]:
    """The store, made if need be. The changes take effect together at the end, or not at all."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    with _connect(path, patience) as connection:
        if _is_blank(connection, path):
            path.chmod(0o600)
        _use_write_ahead_log(connection, patience)
        connection.execute("BEGIN IMMEDIATE")
        if _is_blank(connection, path):  # Asked again, now that no other process can write.
            _create_tables(connection)
        yield Store(connection)
        connection.execute("COMMIT")


def create(path: Path) -> None:
    """Make an empty store, if there is none."""
    if not path.exists():
        with writing(path):
            pass


def require(path: Path) -> None:
    if path.is_dir():
        raise TallybayesError(f"{path} is a folder. The store is a file, such as {path}/mail.db.")
    if not path.is_file():
        raise TallybayesError(
            f"there is no mail store at {path}. Make one with "
            "'tallybayes mail learn --spam PATH --ham PATH', or name another with --db."
        )


@contextmanager
def _connect(path: Path, patience: float) -> Iterator[sqlite3.Connection]:
    require(path)
    address = f"{path.absolute().as_uri()}?mode=rw"
    try:
        link = sqlite3.connect(address, timeout=patience, isolation_level=None, uri=True)
        with closing(link):
            link.execute("PRAGMA cache_size = -65536")
            yield link
    except sqlite3.DatabaseError as error:
        raise TallybayesError(f"cannot use the store {path}: {error}. {_remedy(error)}") from error


def _remedy(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_BUSY"):
        return "Try again when the program that holds it has finished."
    if name.startswith(("SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_FULL", "SQLITE_IOERR")):
        return "Check that you can write to it and to its folder, and that the disk has room."
    return "It is damaged or not a mail store: restore a copy, or move it aside and learn again."


def _is_blank(connection: sqlite3.Connection, path: Path) -> bool:
    """Whether the file holds nothing yet. Refuses all but a blank file and a store that we know."""
    application, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if tables and application != _APPLICATION_ID:
        raise TallybayesError(f"{path} is another program's database. Name a mail store instead.")
    if tables and not 1 <= version <= FORMAT:
        raise TallybayesError(
            f"the store {path} has format {version}, and this version reads up to {FORMAT}. "
            "Upgrade tallybayes."
        )
    return not tables


def _create_tables(connection: sqlite3.Connection) -> None:
    for statement in _SCHEMA:
        connection.execute(statement)


def _use_write_ahead_log(connection: sqlite3.Connection, patience: float) -> None:
    """Let deliveries read during learning. SQLite does not wait for the lock that this takes."""
    deadline = time.monotonic() + patience
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
