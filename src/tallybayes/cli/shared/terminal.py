"""Aligned tables and a progress bar."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

from tallybayes._layout import aligned
from tallybayes.cli.output import printable

Item = TypeVar("Item")
_PATIENCE_SECONDS = 1.0


def print_table(rows: Iterable[Sequence[object]], align: str = "<", indent: int = 0) -> None:
    """Rows in columns; `align` is as for `aligned`."""
    for line in aligned(([printable(cell) for cell in row] for row in rows), align):
        print(" " * indent + line)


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
