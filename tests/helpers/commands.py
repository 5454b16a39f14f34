"""Running the command line in the test's own process, and tables to run it on."""

import csv
import io
import random
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import tallybayes as tb
from tallybayes.cli import main

PROGRAM = [sys.executable, "-m", "tallybayes"]
NAIVE = ["--model", "naive"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
HEADER = ["city", "income", "ratio", "code", "label"]


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    def column(self, name):
        return [row[name] for row in self.rows()]


class Shell:
    def __init__(self, capsys, monkeypatch):
        self._capsys, self._monkeypatch = capsys, monkeypatch

    def run(self, *arguments, stdin=None):
        if stdin is not None:
            self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = main([str(argument) for argument in arguments])
        out, err = self._capsys.readouterr()
        return Result(status, out, err)

    def ok(self, *arguments, stdin=None):
        result = self.run(*arguments, stdin=stdin)
        assert result.status == 0, result.err
        return result

    def error(self, *arguments, stdin=None):
        result = self.run(*arguments, stdin=stdin)
        assert result.status in (1, 2)
        message = result.err.splitlines()[-1]
        assert message.startswith("tallybayes: ")
        return message

    def train(self, data, *flags, output="model.tb", stdin=None):
        """Train on a path, or on a file's content, and describe the model, by default naive."""
        self.last = self.ok(*_training(data, flags, output), stdin=stdin)
        return tb.load(output).describe()

    def refusal(self, data, *flags):
        return self.error(*_training(data, flags, "model.tb"))


def _training(data, flags, output):
    if isinstance(data, bytes) or (isinstance(data, str) and "\n" in data):
        data = write("table.csv", data)
    return "train", data, "--target", "label", *NAIVE, "-o", output, *flags


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Shell(capsys, monkeypatch)


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a small file has many block boundaries."""
    monkeypatch.setattr("tallybayes.files.readers.streams.BLOCK_BYTES", 512)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def as_csv(rows, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


def customers(count=60, seed=0, cities=("Zürich", "São Paulo", "Paris, Texas", "NA", "None")):
    draw = random.Random(seed)
    return [
        [
            draw.choice(cities),
            draw.randrange(900, 2_000_000) if row % 7 else None,
            round(draw.uniform(-3, 3), 2),
            draw.choice(["007", "7", "12"]),
            draw.choice(["yes", "no"]),
        ]
        for row in range(1, count + 1)
    ]


def described(rows, header=HEADER):
    """The model of typed rows, which no file reader has touched."""
    X = [dict(zip(header[:-1], row, strict=False)) for row in rows]
    return tb.NaiveBayes().fit(X, [row[-1] for row in rows]).describe()


def assert_same(actual, expected):
    close = {
        path: pytest.approx(value, rel=1e-9) if isinstance(value, float) else value
        for path, value in _flat(expected).items()
    }
    assert _flat(actual) == close


def _flat(nested, path=()):
    if not isinstance(nested, dict):
        return {path: nested}
    return {k: v for key, inner in nested.items() for k, v in _flat(inner, (*path, key)).items()}
