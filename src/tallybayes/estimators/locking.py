"""Threads that change one estimator take turns, so that none undoes another's work."""

import os
from contextlib import AbstractContextManager
from threading import Lock, RLock
from typing import Any
from weakref import WeakValueDictionary

# Kept apart from the estimators, which are copied and pickled. A lock lasts while it is in use.
_locks: WeakValueDictionary[int, Any] = WeakValueDictionary()
_finding = Lock()


def lock_of(estimator: object) -> AbstractContextManager[Any]:
    with _finding:
        return _locks.setdefault(id(estimator), RLock())


def _free_locks() -> None:
    """A forked child inherits the locks, but not the threads that would release them."""
    global _finding
    _finding = Lock()
    _locks.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_locks)
