"""Timing and memory, for comparing two libraries in one run."""

import gc
import os
import platform
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

Job = Callable[[], object]


def race(*jobs: Job, rounds: int = 5, least_seconds: float = 0.05) -> list[float]:
    """Each job's median seconds. The jobs are warmed once, and then take turns."""
    repeats = []
    for job in jobs:
        is_slow = _seconds(job, 1) > 4 * least_seconds
        repeats.append(1 if is_slow else 1 + int(least_seconds / _seconds(job, 1)))
    times = [
        [_seconds(job, count) for job, count in zip(jobs, repeats, strict=True)]
        for _ in range(rounds)
    ]
    return [median(each) for each in zip(*times, strict=True)]


def _seconds(job: Job, repeats: int) -> float:
    started, used = time.perf_counter(), time.process_time()
    for _ in range(repeats):
        job()
    seconds = time.perf_counter() - started
    if time.process_time() - used > 1.1 * seconds:  # It used several threads.
        _wait_until_idle()
    return seconds / repeats


def _wait_until_idle() -> None:
    """BLAS and OpenMP threads spin for a while after a job, and would take a core from the next."""
    for _ in range(100):
        used = time.process_time()
        time.sleep(0.005)
        if time.process_time() - used < 0.001:
            return


def allocated(job: Job) -> tuple[int, int]:
    """The bytes that Python and NumPy allocate for a job: at the peak, and for its result."""
    gc.collect()
    tracemalloc.start()
    result = job()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    return peak, kept


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print_row(["---"] * len(titles))


def print_row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def machine() -> str:
    details = Path("/proc/cpuinfo")
    lines = details.read_text().splitlines() if details.exists() else []
    names = [line.partition(": ")[2] for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor()
    return f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}"
