"""Writing from a mail command, whose output and log may be closed, full or read by a program."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from tallybayes._errors import TallybayesError, TallybayesWarning


def printable(text: str) -> str:
    r"""Text that stays on its line and in its column, and that a terminal will not act on.

    >>> print(printable("offer\t\x1b[2J.eml"))
    offer\t\x1b[2J.eml
    """
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def write(data: bytes) -> None:
    """Write all of these bytes to standard output, now."""
    unwritten = memoryview(data)
    while unwritten:  # Unbuffered output may take only part of it.
        unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
    sys.stdout.flush()


def say(text: str) -> None:
    """Write to standard error. A full or closed log must not stop a delivery."""
    if sys.stderr:
        with suppress(OSError):
            print(f"tallybayes: {printable(text)}", file=sys.stderr)
        _flush_or_abandon(sys.stderr)


@contextmanager
def saying_warnings() -> Iterator[None]:
    """Show each warning once, as a line on standard error."""
    said: set[str] = set()

    def show(message: object, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            say(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.simplefilter("always", TallybayesWarning)
        warnings.showwarning = show
        yield


def report_failure(error: BaseException) -> None:
    if not isinstance(error, BrokenPipeError):
        say(cause(error))
    _flush_or_abandon(sys.stdout)


def cause(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "interrupted"
    return str(error) if isinstance(error, TallybayesError | OSError) else f"unexpected {error!r}"


def _flush_or_abandon(stream: TextIO | None) -> None:
    """Drop output that cannot be written, or Python would try again and exit with 120."""
    if stream is None:
        return
    try:
        stream.flush()
    except OSError:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
