"""`filter` never loses mail, alone or under the set-ups that the manual gives."""

import mailbox
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from letters import COMMAND, ENVELOPE, NEW_HAM, NEW_SPAM, SPAM, query

from tallybayes.mail import SpamFilter

UNSURE = b"X-Tallybayes: unsure, score=0.5000000000"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (b"", b"*\n"),
        (b"To: a\n\nno final newline", b"*\nTo: a\n\nno final newline"),
        (b"To: a\r\n\r\nb\r\n", b"*\r\nTo: a\r\n\r\nb\r\n"),
        (ENVELOPE + b"To: a\r\n\r\nb", ENVELOPE + b"*\r\nTo: a\r\n\r\nb"),
        (b"x-tallybayes : ham,\n\tscore=0\nTo: a\nX-Tallybayes: ham\n\nb", b"*\nTo: a\n\nb"),
        (b"To: a\nnot a field\nX-Tallybayes: ham\n\nb", b"*\nTo: a\nnot a field\n\nb"),
        (b"To: a\n\nX-Tallybayes: quoted\n", b"*\nTo: a\n\nX-Tallybayes: quoted\n"),
        (b"X-Tallybayes-Note: kept\n\n", b"*\nX-Tallybayes-Note: kept\n\n"),
        (b" indented\nTo: a\n\n", b" indented\n*\nTo: a\n\n"),
    ],
)
def test_exactly_one_header_with_an_empty_store(run, message, expected):
    SpamFilter()
    done = run("filter", given=message)
    assert (done.status, done.raw) == (0, expected.replace(b"*", UNSURE))
    assert "10 more spam and 10 more ham" in done.errors


def test_any_bytes_come_back_whole(run, trained):
    pieces = [b"\n", b"\r\n", b"\r", b" ", b"\t", b"From ", b"To:", b"\0", b"\xff\xfe", ENVELOPE]
    generator = random.Random(0)
    for _ in range(300):
        choices = [*pieces, generator.randbytes(3), generator.randbytes(200)]
        message = b"".join(generator.choices(choices, k=generator.randrange(12)))
        done = run("filter", given=message)
        header = rb"(?m)^X-Tallybayes: (spam|ham|unsure), score=0\.\d{10}\r?\n"
        assert re.subn(header, b"", done.raw) == (message, 1)
        assert (done.status, done.errors) == (0, "")


def test_a_huge_message_is_scored_and_whole(run, trained):
    message = NEW_SPAM + b"padding\n" * 3_000_000
    header, _, rest = run("filter", given=message).raw.partition(b"\n")
    assert header.startswith(b"X-Tallybayes: spam, score=0.9")
    assert rest == message


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (Path.unlink, "no mail store"),
        (lambda store: store.write_bytes(b"not a database" * 99), "damaged"),
        (lambda store: os.truncate(store, 5000), "damaged"),
        (lambda store: query(store, "DROP TABLE tokens"), "damaged"),
        (lambda store: query(store, "PRAGMA user_version = 3"), "format 3"),
        (lambda store: query(store, "PRAGMA application_id = 0"), "another program"),
    ],
)
def test_an_unusable_store(run, trained, store, harm, cause):
    harm(store)
    before = store.exists() and store.read_bytes()
    done = run("filter", given=NEW_SPAM)
    assert (done.status, done.raw) == (0, UNSURE + b"\n" + NEW_SPAM)
    assert cause in done.errors and str(store) in done.errors
    assert run("check", given=NEW_SPAM).status == 3
    assert run("forget", "-", given=SPAM[0]).status == 1
    assert (store.exists() and store.read_bytes()) == before


def test_a_locked_store(run, trained, store):
    with closing(sqlite3.connect(store, isolation_level=None)) as holder:
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        done = run("filter", given=NEW_SPAM)
    assert (done.status, done.raw) == (0, UNSURE + b"\n" + NEW_SPAM)
    assert "locked" in done.errors


def test_a_mistyped_option_loses_no_mail(run, trained):
    done = run("filter", "--nonsense", given=NEW_SPAM)
    assert (done.status, done.raw) == (0, UNSURE + b"\n" + NEW_SPAM)
    assert "--nonsense" in done.errors


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("filter >/dev/full", 75),
        ("filter >&-", 75),
        ("check >/dev/full", 3),
        ("filter --db absent 2>/dev/full", 0),
        ("filter --db absent 2>&-", 0),
    ],
)
def test_output_that_cannot_be_written(trained, command, status):
    shell = ["sh", "-c", f'"$@" {command}', "sh", *COMMAND]
    done = subprocess.run(shell, input=NEW_SPAM, capture_output=True)
    assert done.returncode == status
    assert done.stdout == (b"" if status else UNSURE + b"\n" + NEW_SPAM)
    assert b"Traceback" not in done.stderr


def test_a_delivery_imports_nothing_heavy(trained):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "filter"]
    done = subprocess.run(command, input=NEW_SPAM, capture_output=True)
    imported = set(re.findall(r"\| +(\w+)", done.stderr.decode()))
    assert "sqlite3" in imported
    assert not imported & {"numpy", "numba", "polars", "sklearn", "rich", "chardet", "concurrent"}


@pytest.mark.parametrize(
    ("agent", "name"), [(["procmail", "-m"], ".procmailrc"), (["maildrop"], ".mailfilter")]
)
def test_the_manuals_set_up_delivers(trained, store, tmp_path, agent, name):
    if not shutil.which(agent[0]):
        pytest.skip(f"needs {agent[0]}")
    manual = (Path(__file__).parents[2] / "docs/mail.md").read_text(encoding="utf-8")
    rules = re.search(rf"```text\n(# ~/{name}\n.*?)```", manual, re.DOTALL)[1]
    rules = rules.replace(
        "$HOME/.local/bin/tallybayes mail filter",
        " ".join([*COMMAND, "filter", "--db", str(store)]),
    )
    rules_file = tmp_path / name
    rules_file.write_text(rules.replace("$HOME", str(tmp_path)))
    rules_file.chmod(0o600)
    inbox = mailbox.Maildir(tmp_path / "Maildir")
    junk = inbox.add_folder("Junk")
    for message in (b"X-Tallybayes: ham\n" + NEW_SPAM, b"X-Tallybayes: spam\n" + NEW_HAM):
        subprocess.run([*agent, rules_file], input=ENVELOPE + message, check=True)

    for box, verdict, original in ((junk, "spam", NEW_SPAM), (inbox, "ham", NEW_HAM)):
        [delivered] = box
        assert [value.split(",")[0] for value in delivered.get_all("X-Tallybayes")] == [verdict]
        trained.learn(original, spam=True)
        assert trained.forget(box.get_bytes(box.keys()[0])) == 1
