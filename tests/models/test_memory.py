"""A model that does not fit in memory is refused, and one that fits is not."""

import re
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import tallybayes as tb
from tallybayes.cli import main

PAGE = (Path(__file__).parents[2] / "docs/scale.md").read_text("utf-8")
Y = np.arange(1_000)
GIGABYTES = "MemAvailable: 100000000 kB\nSwapFree: 0 kB"


def wide(n_columns):
    rows = np.tile(Y, 2)
    return sparse.csr_array(
        (np.ones(2_000), (rows, np.arange(2_000) % n_columns)), (1_000, n_columns)
    )


@pytest.fixture
def system(monkeypatch):
    """The files of a pretended /proc and /sys."""
    if sys.platform == "win32":
        pytest.skip("Windows has no such files")
    files, read_text = {}, Path.read_text

    def read(path, *arguments, **options):
        if path.parts[1:2] not in (("proc",), ("sys",)):
            return read_text(path, *arguments, **options)
        if str(path) not in files:
            raise FileNotFoundError(path)
        return files[str(path)]

    monkeypatch.setattr(Path, "read_text", read)
    return files


def peak_of(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "family", ["gaussian", "multinomial", "complement", "bernoulli", "poisson"]
)
def test_each_step_is_refused_when_its_memory_is_lacking(system, family):
    X = wide(1_000 if family == "gaussian" else 2_500)
    model = tb.NaiveBayes(family).fit(X, Y)
    steps = {
        "fit": lambda: tb.NaiveBayes(family).fit(X, Y),
        "add": lambda: model + model,
        "predict": lambda: model.reestimate(alpha=2).predict(X[:1]),
    }
    for step in steps.values():
        system.clear()
        needed = peak_of(step)
        system["/proc/meminfo"] = f"MemAvailable: {needed * 305 // 102_400} kB"
        step()
        system["/proc/meminfo"] = f"MemAvailable: {needed * 80 // 102_400} kB"
        with pytest.raises(tb.TallybayesError, match=r"needs about \d+ MB of memory"):
            step()


@pytest.mark.skipif(sys.platform == "win32", reason="there NumPy reuses no temporary array")
@pytest.mark.parametrize(
    "family", ["gaussian", "multinomial", "complement", "bernoulli", "poisson"]
)
def test_the_docs_give_the_memory_that_a_model_needs(family):
    row = re.search(rf"^\|.*`{family}`.*\| (\d+) \| (\d+) \|$", PAGE, re.MULTILINE)
    X = wide(1_000)
    tb.NaiveBayes(family).fit(X[:2], Y[:2]).predict(X[:1])
    to_predict = peak_of(lambda: tb.NaiveBayes(family).fit(X, Y).predict(X[:1]))
    to_change = peak_of(lambda: tb.NaiveBayes(family).fit(X, Y).partial_fit(X, Y).forget(X, Y))
    assert [to_predict / 1e6, to_change / 1e6] == pytest.approx(
        list(map(int, row.groups())), rel=0.1
    )


VERSION_2 = {"memory.max": "50000000", "memory.current": "40000000"}
VERSION_1 = {"memory.limit_in_bytes": "50000000", "memory.usage_in_bytes": "40000000"}


@pytest.mark.parametrize(
    ("line", "folder", "files", "fits"),
    [
        ("0::/pod/app", "pod", VERSION_2, False),
        ("0::/pod/app", "pod", VERSION_2 | {"memory.stat": "inactive_file 30000000"}, True),
        ("0::/pod/app", "pod", VERSION_2 | {"memory.max": "max"}, True),
        ("4:memory:/docker/abc", "memory", VERSION_1, False),
        ("4:memory:/", "memory", VERSION_1 | {"memory.stat": "total_active_file 30000000"}, True),
    ],
)
def test_a_containers_limit_counts_but_not_its_cache(system, line, folder, files, fits):
    system.update({f"/sys/fs/cgroup/{folder}/{name}": text for name, text in files.items()})
    system.update({"/proc/self/cgroup": line, "/proc/meminfo": GIGABYTES})
    if fits:
        assert len(tb.NaiveBayes().fit(wide(3_000), Y).classes_) == 1_000
    else:
        with pytest.raises(tb.TallybayesError, match=r"24 MB of memory, but 10 MB are free"):
            tb.NaiveBayes().fit(wide(3_000), Y)


def test_a_file_too_large_to_load_is_not_called_damaged(system, tmp_path, capsys):
    tb.NaiveBayes().fit(wide(3_000), Y).save(tmp_path / "model.tb")
    system["/proc/meminfo"] = "MemAvailable: 10000 kB"
    assert main(["inspect", str(tmp_path / "model.tb")]) == 1
    message = capsys.readouterr().err
    assert "model.tb needs about 48 MB" in message and "damaged" not in message


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_wide_gaussian_model_has_the_moments_of_its_rows(layout):
    random = np.random.default_rng(0)
    y = np.arange(2_000) % 500
    X = random.uniform(1, 2, (2_000, 300)).round(1) * (random.random((2_000, 300)) < 0.8)
    model = tb.NaiveBayes("gaussian").fit(layout(X), y).forget(layout(X[1_500:]), y[1_500:])
    means = [list(own["mean"].values()) for own in model.describe()["columns"].values()]
    assert np.allclose(means, X[:1_500].reshape(3, 500, 300).mean(axis=0).T)


def test_a_wide_gaussian_model_names_the_column_that_cannot_be_forgotten():
    y = np.arange(2_000) % 500
    X = np.random.default_rng(0).normal(size=(2_000, 300))
    X[-1, 290] = 1e30
    with pytest.raises(tb.TallybayesError, match="column 290"):
        tb.NaiveBayes().fit(X, y).forget(X[-1:], y[-1:])
