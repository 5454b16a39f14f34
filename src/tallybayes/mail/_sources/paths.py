"""The mail under the paths that a user names."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from warnings import warn

from tallybayes._errors import TallybayesError, TallybayesWarning
from tallybayes.mail._mail import Mail
from tallybayes.mail._sources.files import read_file, read_stream
from tallybayes.mail._sources.folders import mail_files

_STORE_SUFFIXES = ("", "-wal", "-shm", "-journal")


def read(paths: Iterable[str | os.PathLike[str]], store: Path) -> Iterator[Mail]:
    """Every message under these paths, one at a time. A missing path is refused at once.

    Deleted mail is passed over, unless a path names that very message. The files of `store` are
    never opened: closing one would drop the locks that SQLite holds on it.
    """
    store_files = _StoreFiles(store)
    sources = []
    for path in paths:
        if path == "-":
            sources.append(read_stream(sys.stdin.buffer, "-"))
        elif path and Path(path).is_dir():
            sources.append(_read_folder(str(Path(path)), store_files))
        elif path and Path(path).exists():
            sources.append(_read_named_file(str(Path(path)), store_files))
        else:
            raise TallybayesError(
                f"{os.fspath(path)!r} does not exist. Name a message, an mbox, a Maildir or a "
                "folder of messages, or - for standard input."
            )
    return chain.from_iterable(sources)


def undeleted(messages: Iterable[Mail]) -> Iterator[Mail]:
    """Leave out deleted messages that were named one by one, as a shell's wildcard does."""
    for mail in messages:
        if mail.is_deleted:
            warn(f"skipped {mail.name}: it is marked deleted", TallybayesWarning, stacklevel=2)
        else:
            yield mail


def only(messages: Iterator[Mail], path: object) -> Mail:
    """The message of a source that must hold just one."""
    first = next(messages, None)
    if first is None or next(messages, None):
        amount = "no message" if first is None else "several messages"
        raise TallybayesError(f"{path} holds {amount}. Give one message.")
    return first


class _StoreFiles:
    """Knows the files of a store under any name, without opening them."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._identities: set[tuple[int, int]] | None = None

    def __contains__(self, path: str) -> bool:
        if self._identities is None:  # Not sooner, because a learner makes the files first.
            self._identities = set()
            for suffix in _STORE_SUFFIXES:
                with suppress(OSError):
                    self._identities.add(_identity(f"{self._store.resolve()}{suffix}"))
        return _identity(path) in self._identities


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116
    return status.st_dev, status.st_ino


def _read_named_file(path: str, store_files: _StoreFiles) -> Iterator[Mail]:
    if path not in store_files:
        yield from read_file(path)


def _read_folder(folder: str, store_files: _StoreFiles) -> Iterator[Mail]:
    for path, is_one_message in mail_files(folder):
        path = path.removeprefix(f"{os.curdir}{os.sep}")
        try:
            if path not in store_files:
                found = read_file(path, in_folder=True, is_one_message=is_one_message)
                yield from (mail for mail in found if not mail.is_deleted)
        except (FileNotFoundError, TallybayesError) as error:
            # Mail clients rename messages as they are read, and leave other files about.
            warn(f"skipped a file: {error}", TallybayesWarning, stacklevel=2)
