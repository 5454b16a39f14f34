"""The time that AutoBayes takes to fit, beside gradient boosting's, and its memory.

    python benchmarks/automatic.py DATA [tables] [more-tables] [long] [wide]

DATA is as for accuracy.py. `long` is a million rows drawn from adult, and `wide` is 2,000 rows by
1,000 columns. Memory is the peak resident size of a new process that makes the data and fits it.
"""

import argparse
import resource
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from accuracy import SETS, boosting, read_tables
from measure import duration, machine, print_header, print_row, race
from sklearn.datasets import make_classification

import tallybayes as tb


def tables(name: str, data: Path) -> list[tuple[Any, Any]]:
    return [(table.features, table.labels) for table in read_tables(data / name).values()]


def long(data: Path) -> list[tuple[Any, Any]]:
    features, labels, _ = read_tables(data / "tables")["adult"]
    rows = np.random.default_rng(0).integers(len(labels), size=1_000_000)
    return [(features.iloc[rows], labels[rows])]


def wide(data: Path) -> list[tuple[Any, Any]]:
    return [make_classification(2_000, 1_000, n_informative=20, n_redundant=20, random_state=0)]


WORKLOADS = {**{name: partial(tables, name) for name in SETS}, "long": long, "wide": wide}


def peak_megabytes(name: str, data: Path) -> float:
    for features, labels in WORKLOADS[name](data):
        tb.AutoBayes().fit(features, labels)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def seconds(name: str, data: Path) -> list[float]:
    """Fitting includes a first prediction, since that is when AutoBayes estimates its tables."""
    workload = WORKLOADS[name](data)

    def fit_all(make: Any) -> None:
        for features, labels in workload:
            make().fit(features, labels).predict(features[:1])

    return race(lambda: fit_all(tb.AutoBayes), lambda: fit_all(boosting), rounds=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workloads", nargs="*")
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"there is no workload {unknown.pop()}")
    names = options.workloads or list(WORKLOADS)
    # Memory first, because a child inherits its parent's peak.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        peaks = list(pool.map(peak_megabytes, names, [options.data] * len(names)))
    print(machine())
    print_header("Fit", "AutoBayes", "Boosting", "Share of boosting's time", "AutoBayes's memory")
    for name, peak in zip(names, peaks, strict=True):
        ours, theirs = seconds(name, options.data)
        print_row(
            [name, duration(ours), duration(theirs), f"{ours / theirs:.2f}", f"{peak:.0f} MB"]
        )


if __name__ == "__main__":
    main()
