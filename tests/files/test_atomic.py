"""Output goes whole to a file, or straight to a pipe, and nothing is left beside it."""

import subprocess
import sys
from pathlib import Path

import pytest
from commands import PROGRAM, as_csv, customers, posix, write

import tallybayes as tb

TABLE = "x,label\nu,a\nv,b\n"
MORE = "x,label\nw,a\nv,b\n"


@posix
def test_model_goes_down_a_pipe_without_the_summary(shell):
    expected = shell.train(TABLE)
    command = [
        *PROGRAM,
        "train",
        "table.csv",
        "--target",
        "label",
        "--model",
        "naive",
        "-o",
        "/dev/stdout",
    ]
    done = subprocess.run(command, capture_output=True, check=True)
    assert tb.load(write("piped.tb", done.stdout)).describe() == expected
    assert b"Learnt" in done.stderr
    assert b"Learnt" not in done.stdout


@posix
def test_descriptor_is_written_where_it_stands(shell):
    shell.train(TABLE)
    with Path(write("log", "earlier\n")).open("ab") as log:
        shell.ok("predict", "model.tb", "table.csv", "-o", f"/dev/fd/{log.fileno()}")
    assert Path("log").read_text().startswith("earlier\nprediction,")


@posix
def test_model_goes_to_a_descriptor_that_appends_and_to_a_device(shell):
    expected = shell.train(as_csv(customers(3000, cities=[f"city {n}" for n in range(900)])))
    with Path("appended.tb").open("ab") as file:
        for output in (f"/dev/fd/{file.fileno()}", "/dev/null"):
            shell.ok("train", "table.csv", "--target", "label", "--model", "naive", "-o", output)
    assert tb.load("appended.tb").describe() == expected


def test_drafts_of_killed_writers_go_and_those_of_living_ones_stay(shell):
    write(".model.tb.0123abcd.tmp", "killed")
    write(".model.tb.notes.tmp", "the user's")
    with Path(write(".model.tb.4567abcd.tmp", "living")).open("rb") as living:
        if sys.platform != "win32":  # There, a writer is known by having its file open.
            import fcntl

            fcntl.flock(living, fcntl.LOCK_EX)
        shell.train(TABLE)
    left = {path.name for path in Path().glob(".*")}
    assert left == {".model.tb.notes.tmp", ".model.tb.4567abcd.tmp"}


def test_writer_killed_before_its_last_step_leaves_the_old_model(shell):
    shell.train(TABLE)
    before = Path("model.tb").read_bytes()
    write("more.csv", MORE)
    dying = (
        "import os, tallybayes.cli\n"
        "os.fsync = lambda descriptor: os._exit(9)\n"
        "tallybayes.cli.main(['update', 'model.tb', 'more.csv'])"
    )
    assert subprocess.run([sys.executable, "-c", dying], capture_output=True).returncode == 9
    assert Path("model.tb").read_bytes() == before
    assert len(list(Path().glob(".model.tb.*.tmp"))) == 1

    shell.ok("update", "model.tb", "more.csv")
    assert tb.load("model.tb").describe()["weight"] == {"a": 2, "b": 2}
    assert {path.name for path in Path().iterdir()} == {"model.tb", "table.csv", "more.csv"}


def test_reader_keeps_a_whole_model_while_it_is_saved_again(shell):
    shell.train(TABLE)
    before = Path("model.tb").read_bytes()
    write("more.csv", MORE)
    with Path("model.tb").open("rb") as reader:
        result = shell.run("update", "model.tb", "more.csv")
        assert reader.read() == before
    if sys.platform == "win32":  # It replaces no file that is open.
        assert "Nothing was changed" in result.err and "other program" in result.err
        assert Path("model.tb").read_bytes() == before
    else:
        assert tb.load("model.tb").describe()["weight"] == {"a": 2, "b": 2}
    assert {path.name for path in Path().iterdir()} == {"model.tb", "table.csv", "more.csv"}


def test_changing_a_model_leaves_no_lock_file(shell):
    shell.train(TABLE)
    shell.ok("update", "model.tb", "table.csv", "--again")
    assert {path.name for path in Path().iterdir()} == {"model.tb", "table.csv"}


@pytest.mark.skipif(sys.platform == "win32", reason="there the lock is that file")
def test_lock_file_that_cannot_be_opened_is_no_obstacle(shell):
    shell.train(TABLE)
    Path(".model.tb.lock").mkdir(mode=0o500)
    shell.ok("update", "model.tb", "table.csv", "--again")
    assert tb.load("model.tb").describe()["weight"] == {"a": 2, "b": 2}


@posix
def test_export_goes_down_a_pipe_without_the_message(shell):
    shell.train(TABLE)
    shell.ok("export", "model.tb", "--to", "python", "-o", "scorer.py")
    command = [*PROGRAM, "export", "model.tb", "--to", "python", "-o", "/dev/stdout"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert done.stdout == Path("scorer.py").read_bytes()
