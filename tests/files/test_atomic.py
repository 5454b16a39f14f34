"""Output goes whole to a file, or straight to a pipe, and nothing is left beside it."""

import subprocess
import sys
from pathlib import Path

import pytest
from commands import PROGRAM, as_csv, customers, write

import tallybayes as tb

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdout and flock")

TABLE = "x,label\nu,a\nv,b\n"


def test_model_goes_down_a_pipe_without_the_summary(shell):
    expected = shell.train(TABLE)
    command = [*PROGRAM, "train", "table.csv", "--target", "label", "-o", "/dev/stdout"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert tb.load(write("piped.tb", done.stdout)).describe() == expected
    assert b"Learnt" in done.stderr
    assert b"Learnt" not in done.stdout


def test_descriptor_is_written_where_it_stands(shell):
    shell.train(TABLE)
    with Path(write("log", "earlier\n")).open("ab") as log:
        shell.ok("predict", "model.tb", "table.csv", "-o", f"/dev/fd/{log.fileno()}")
    assert Path("log").read_text().startswith("earlier\nprediction,")


def test_model_goes_to_a_descriptor_that_appends_and_to_a_device(shell):
    expected = shell.train(as_csv(customers(3000, cities=[f"city {n}" for n in range(900)])))
    with Path("appended.tb").open("ab") as file:
        for output in (f"/dev/fd/{file.fileno()}", "/dev/null"):
            shell.ok("train", "table.csv", "--target", "label", "-o", output)
    assert tb.load("appended.tb").describe() == expected


def test_drafts_of_killed_writers_go_and_those_of_living_ones_stay(shell):
    import fcntl

    write(".model.tb.0123abcd.tmp", "killed")
    write(".model.tb.notes.tmp", "the user's")
    with Path(write(".model.tb.4567abcd.tmp", "living")).open("rb") as living:
        fcntl.flock(living, fcntl.LOCK_EX)
        shell.train(TABLE)
    left = {path.name for path in Path().glob(".*")}
    assert left == {".model.tb.notes.tmp", ".model.tb.4567abcd.tmp"}


def test_changing_a_model_leaves_no_lock_file(shell):
    shell.train(TABLE)
    shell.ok("update", "model.tb", "table.csv")
    assert {path.name for path in Path().iterdir()} == {"model.tb", "table.csv"}


def test_lock_file_that_cannot_be_opened_is_no_obstacle(shell):
    shell.train(TABLE)
    Path(".model.tb.lock").mkdir(mode=0o500)
    shell.ok("update", "model.tb", "table.csv")
    assert tb.load("model.tb").describe()["weight"] == {"a": 2, "b": 2}


def test_export_goes_down_a_pipe_without_the_message(shell):
    shell.train(TABLE)
    shell.ok("export", "model.tb", "--to", "python", "-o", "scorer.py")
    command = [*PROGRAM, "export", "model.tb", "--to", "python", "-o", "/dev/stdout"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert done.stdout == Path("scorer.py").read_bytes()
