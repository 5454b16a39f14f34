"""`update`, `forget` and `merge` obey the laws of a tally, and lose nothing."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest
from commands import PROGRAM, as_csv, assert_same, customers, described, posix, write

import tallybayes as tb

FIRST = customers()
SECOND = [[*row[:-1], "maybe"] for row in customers(20, 1, ["Oslo", "NA"])] + customers(9, 2)


def saved(path="model.tb"):
    return tb.load(path).describe()


@pytest.fixture
def before(shell):
    write("second.csv", as_csv(SECOND))
    shell.train(as_csv(FIRST))
    return Path("model.tb").read_bytes()


def test_update_equals_one_training_and_forget_undoes_it(shell, before):
    assert "now holds 89 rows in 3 classes" in shell.ok("update", "model.tb", "second.csv").out
    assert_same(saved(), described(FIRST + SECOND))
    shell.ok("forget", "model.tb", "second.csv")
    assert_same(saved(), described(FIRST))


def test_merged_shards_equal_one_training(shell):
    header = ["note", "city", "late", "label"]
    north = [["cold wind today", "Oslo", None, "1"], ["snow and wind", "Oslo", None, "2"]]
    south = [["warm sun today", "Rome", 2.5, "2"], ["sun again", "Bari", 4, "other"]]
    flags = ["--family", "note=text"]
    shell.train(as_csv(north, header), *flags, output="north.tb")
    shell.train(as_csv(south, header), *flags, output="south.tb")
    shell.ok("merge", "north.tb", "south.tb", "-o", "north.tb")
    assert_same(saved("north.tb"), shell.train(as_csv(north + south, header), *flags))


@pytest.mark.parametrize(
    ("flags", "difference"),
    [
        ("--family ratio=categorical", "'ratio' is gaussian in one, and categorical in the other"),
        ("--family ratio=gaussian:ddof=1", "ddof of column 'ratio' is 0 in one, and 1"),
        ("--model tan", "one is 'naive' and the other 'tan'"),
        ("--target code", "target is 'label' in one, and 'code' in the other"),
    ],
)
def test_models_that_cannot_be_merged(shell, before, flags, difference):
    shell.train("second.csv", *flags.split(), output="other.tb")
    message = shell.error("merge", "model.tb", "other.tb", "-o", "model.tb")
    assert "model.tb with other.tb" in message
    assert difference in message
    assert Path("model.tb").read_bytes() == before


def test_forgetting_what_was_never_learnt_changes_nothing(shell, before):
    assert "not all learnt" in shell.error("forget", "model.tb", "second.csv")
    assert Path("model.tb").read_bytes() == before


def test_undecided_column_is_optional_until_it_has_values(shell):
    shell.train("x,late,label\n1,,a\n")
    shell.ok("update", "model.tb", write("more.csv", "x,label\n2,a\n"))
    assert saved()["columns"]["late"] == {"family": "undecided"}
    shell.ok("update", "model.tb", write("more.csv", "x,late,label\n3,7,a\n"))
    assert saved()["columns"]["late"]["mean"] == {"a": 7}


def test_update_uses_the_weight_column_of_training(shell):
    shell.train("x,n,label\n1,2,a\n", "--weight", "n")
    shell.ok("update", "model.tb", "table.csv", "--again")
    assert saved()["weight"] == {"a": 4}


@pytest.mark.parametrize(
    ("known", "cell", "classes"),
    [(1, "2", [1, 2]), (True, "FALSE", [False, True]), ("1", "2", ["1", "2"])],
)
def test_new_labels_take_the_type_of_the_models_own(shell, known, cell, classes):
    tb.NaiveBayes().fit([{"x": 1}], [known]).save("model.tb")
    shell.ok("update", "model.tb", write("more.csv", f"x,y\n2,{cell}\n"), "--target", "y")
    assert repr(tb.load("model.tb").classes_.tolist()) == repr(classes)


def start_update():
    """An update that holds the model, and is waiting for the rest of its input."""
    command = [*PROGRAM, "update", "model.tb", "-"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    process = subprocess.Popen(command, **pipes)
    process.stdin.write(as_csv(FIRST * 200).encode())  # More than a pipe holds, so it is read.
    process.stdin.flush()
    return process


def test_two_updates_at_once_lose_nothing(shell, before):
    first = start_update()
    command = [*PROGRAM, "update", "model.tb", "second.csv"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as second:
        assert b"waiting for another command" in second.stderr.readline()
        first.communicate()
        second.communicate()
    assert_same(saved(), described(FIRST * 201 + SECOND))


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_stopped_update_leaves_the_old_model_and_no_lock(shell, before, name):
    process = start_update()
    process.send_signal(getattr(signal, name))
    _, errors = process.communicate()
    if name == "SIGINT":
        assert (process.returncode, errors) == (130, b"tallybayes: interrupted\n")
    assert Path("model.tb").read_bytes() == before
    assert shell.ok("update", "model.tb", "second.csv").err == ""


@posix
def test_full_disk_leaves_the_old_model(shell, before):
    limited = (
        "import resource, sys, tallybayes.cli\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))\n"
        "sys.exit(tallybayes.cli.main(['update', 'model.tb', 'table.csv', '--again']))"
    )
    result = subprocess.run([sys.executable, "-B", "-c", limited], capture_output=True, text=True)
    assert result.returncode == 1
    assert "Cannot write model.tb" in result.stderr
    assert Path("model.tb").read_bytes() == before
