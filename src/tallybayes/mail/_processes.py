"""Work on many messages in batches, on several cores once there is more than one batch."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

from tallybayes import _machine

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_BATCH_BYTES = 1_000_000
# One process writes the store, and cannot keep up with more than this many.
_MAX_PROCESSES = 8


def available_cores() -> int:
    return min(_machine.available_cores(), _MAX_PROCESSES)


def batches(items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if total >= _BATCH_BYTES:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def spread(
    work: Callable[[Item], Outcome], items: Iterator[Item], processes: int
) -> Iterator[Outcome]:
    """`map`, reading only a few items ahead, so that a mailbox need not fit in memory."""
    first = list(islice(items, processes))
    if len(first) < 2:
        yield from map(work, chain(first, items))
        return
    from concurrent.futures import Future, ProcessPoolExecutor

    with ProcessPoolExecutor(len(first), initializer=_follow_parent) as pool:
        pending: deque[Future[Outcome]] = deque()
        for item in chain(first, items):
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * processes:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it: a pool's workers would wait for ever."""
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
