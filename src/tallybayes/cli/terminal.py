"""Writing to a terminal: users' text escaped, aligned tables, warnings and progress."""

import logging
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from tallybayes._errors import TallybayesWarning

Item = TypeVar("Item")
_PATIENCE_SECONDS = 1.0


def printable(value: object) -> str:
    r"""Text that stays on its line and in its column, and that a terminal will not act on.

    >>> print(printable("red\t\x1b[31m"))
    red\t\x1b[31m
    """
    text = str(value)
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def say(message: object) -> None:
    """One line on standard error."""
    print(f"tallybayes: {printable(message)}", file=sys.stderr)


def print_table(rows: Iterable[Sequence[object]], align: str = "<", indent: int = 0) -> None:
    """Rows in columns. `align` has < or > for each column, and its last sign goes for the rest.

    >>> print_table([("class", "rows"), ("企鹅", 5)], "<>")
    class  rows
    企鹅      5
    """
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths: dict[int, int] = {}
    for row in cells:
        for at, cell in enumerate(row):
            widths[at] = max(widths.get(at, 0), cell_len(cell))
    for row in cells:
        padded = []
        for at, cell in enumerate(row):
            gap = " " * (widths[at] - cell_len(cell))
            padded.append(cell + gap if align[min(at, len(align) - 1)] == "<" else gap + cell)
        print((" " * indent + "  ".join(padded)).rstrip())


def figure(number: float) -> str:
    """A number to read: four digits, or all those before the point.

    >>> [figure(number) for number in (0.123456, 12345.6, 152.0, 1e-9)]
    ['0.1235', '12,346', '152', '1e-09']
    """
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"


def with_progress(items: Iterable[Item], share_done: Callable[[], float | None]) -> Iterator[Item]:
    """The items. If they take long and standard error is a terminal, a bar shows there."""
    due = time.monotonic() + _PATIENCE_SECONDS if sys.stderr.isatty() else float("inf")
    with ExitStack() as stack:
        bar = None
        for item in items:
            if bar is None and time.monotonic() > due:
                bar = stack.enter_context(_progress_bar())
                bar.add_task("reading", total=None if share_done() is None else 1)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=share_done())
            yield item


def _progress_bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def notices() -> Iterator[None]:
    """Show the library's notes, and each warning once, though data may be read many times."""
    shown: set[str] = set()

    def show(message: object, *_: object, **__: object) -> None:
        if str(message) not in shown:
            shown.add(str(message))
            say(f"warning: {message}")

    logger, handler = logging.getLogger("tallybayes"), _Notices()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", TallybayesWarning)
            warnings.showwarning = show
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
