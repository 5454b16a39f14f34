"""One estimator shared by threads, and how many threads an estimator starts."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tallybayes as tb
from tallybayes import naive_bayes

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.integers(5, size=(2_000, 3)), np.arange(2_000) % 2


@pytest.mark.parametrize("make", [tb.NaiveBayes, tb.TAN, tb.AutoBayes])
def test_threads_that_learn_and_forget_lose_no_row(make):
    model = make()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: model.partial_fit(X, Y), range(40)))
        assert model.describe()["weight"] == {0: 40_000, 1: 40_000}
        changes = [model.forget, model.partial_fit, model.forget] * 9
        list(pool.map(lambda change: change(X, Y), changes))
    assert model.describe()["weight"] == {0: 31_000, 1: 31_000}


@pytest.mark.parametrize("name", naive_bayes.__all__)
def test_threads_that_teach_and_ask_a_drop_in_lose_no_row(name):
    model = getattr(naive_bayes, name)()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: model.partial_fit(X, Y, [0, 1]).predict(X), range(40)))
    assert model.class_count_.tolist() == [40_000, 40_000]


# Trains on a pretended host of 16 cores, whose /proc and /sys lie in the folder given.
COUNT_THREADS = """
import os, pathlib, sys
from concurrent.futures import ThreadPoolExecutor
import numpy as np

read_text, start = pathlib.Path.read_text, ThreadPoolExecutor.__init__
def read_pretended(path, *args, **options):
    if path.parts[1:2] in (("proc",), ("sys",)):
        path = pathlib.Path(sys.argv[1], *path.parts[1:])
    return read_text(path, *args, **options)
sizes = [1]
def start_counted(pool, size, *args):
    sizes.append(size)
    start(pool, size, *args)
pathlib.Path.read_text, ThreadPoolExecutor.__init__ = read_pretended, start_counted
os.sched_getaffinity = lambda process: set(range(16))

import tallybayes as tb
tb.NaiveBayes().fit(np.zeros((500_000, 16)), np.arange(500_000) % 2)
print(max(sizes))
"""
VERSION_1 = {"cpu/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("groups", "files", "threads"),
    [
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/pod/app", {"pod/cpu.max": "200000 100000", "pod/app/cpu.max": "max 100000"}, 2),
        ("2:cpu,cpuacct:/docker/abc\n0::/", {**VERSION_1, "cpu/cpu.cfs_quota_us": "50000"}, 1),
        ("2:cpu,cpuacct:/", {**VERSION_1, "cpu/cpu.cfs_quota_us": "-1"}, 16),
    ],
)
def test_threads_keep_within_the_cpu_quota(tmp_path, groups, files, threads):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    command = [sys.executable, "-c", COUNT_THREADS, tmp_path]
    assert int(subprocess.check_output(command, env=environment)) == threads
