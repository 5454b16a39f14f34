"""Warnings that reach the user, also when the work was done in another process."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tallybayes._errors import TallybayesWarning

# `warnings.catch_warnings` acts on the whole process, and a worker runs tasks on several threads.
_held: ContextVar[list[str] | None] = ContextVar("held", default=None)


def warn(message: str) -> None:
    held = _held.get()
    if held is None:
        warnings.warn(message, TallybayesWarning, stacklevel=3)
    else:
        held.append(message)


@contextmanager
def holding_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings, for the caller to pass on."""
    held: list[str] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)
