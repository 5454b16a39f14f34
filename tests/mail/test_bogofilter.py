"""`tallybayes-bogofilter`, called as mail programs call bogofilter."""

import random
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from letters import ENVELOPE, HAM, NEW_HAM, NEW_SPAM, SPAM, UNCLEAR, contents, mbox, totals

START = ["-c", "from tallybayes.cli.bogofilter import main; raise SystemExit(main())"]
FIELD = rb"X-Bogosity: (\w+), tests=bogofilter, spamicity=[01]\.\d{6}, version=[\d.]+\r?\n"


def test_evolution_starts_from_nothing(bogo, store):
    assert bogo("--unicode=yes", given=NEW_SPAM).status == 3
    assert bogo("--register-ham", "--unicode=yes", given=HAM[0]).status == 0
    assert bogo("--unicode=yes", given=NEW_SPAM).status == 2
    for flag, messages in (("--register-ham", HAM), ("--register-spam", SPAM)):
        assert {bogo(flag, "--unicode=yes", given=one).status for one in messages} == {0}
    assert [bogo("--unicode=yes", given=one).status for one in (NEW_SPAM, NEW_HAM)] == [0, 1]
    assert totals(store) == (12, 15)


def test_claws_mail_awaits_each_answer(trained, tmp_path):
    (tmp_path / "empty").touch()
    letters = {"spam/000.eml": "S", "empty": "U", "absent": "U", "ham/000.eml": "H"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, *START, "-T", "-b"], **pipes) as process:
        for name, letter in letters.items():
            process.stdin.write(f"{tmp_path / name}\n".encode())
            answer = process.stdout.read(4096).decode()
            assert re.fullmatch(rf"{re.escape(str(tmp_path / name))} {letter} 0\.\d+\n", answer)
    assert process.returncode == 3


def test_learning_correcting_and_forgetting(bogo, trained, store, tmp_path):
    before = contents(store)
    file = tmp_path / "message"
    file.write_bytes(bogo("-pe", given=UNCLEAR).raw)
    for flags, expected in [
        ("-Sn", (12, 16)),
        ("-S", (12, 16)),
        ("-Ns", (13, 15)),
        ("-s", (13, 15)),
    ]:
        assert bogo(flags, "-I", file).status == 0
        assert totals(store) == expected
    assert bogo("-Sn", "-b", given=bytes(file) + b"\n").status == 0
    assert bogo("-N", given=UNCLEAR).status == 0
    assert contents(store) == before


def test_update_learns_sure_verdicts_and_never_overrules(bogo, trained, store):
    assert [bogo("-u", given=one).status for one in (UNCLEAR, NEW_HAM, NEW_HAM)] == [2, 1, 1]
    assert totals(store) == (12, 16)
    trained.learn(NEW_SPAM, spam=False)
    assert bogo("-u", "--spam-threshold=0.5", given=NEW_SPAM).status == 0
    assert totals(store) == (12, 17)


def test_update_delivers_while_another_learns(bogo, trained, store):
    with closing(sqlite3.connect(store, isolation_level=None)) as learner:
        learner.execute("BEGIN IMMEDIATE")
        done = bogo("-uep", given=NEW_SPAM)
    assert (done.status, re.findall(FIELD, done.raw)) == (0, [b"Spam"])
    assert "not learnt" in done.errors


def test_the_stores_folder(bogo, tmp_path, monkeypatch):
    monkeypatch.setenv("BOGOFILTER_DIR", str(tmp_path / "set"))
    bogo("-s", given=NEW_SPAM)
    bogo("-nd", tmp_path / "named", given=NEW_HAM)
    assert totals(tmp_path / "set/tallybayes.db") == (1, 0)
    assert totals(tmp_path / "named/tallybayes.db") == (0, 1)


@pytest.mark.parametrize("flags", ["-pe", "-peM"])
def test_any_bytes_come_back_whole(bogo, trained, flags):
    pieces = [b"\n", b"\r\n", b" ", b"From ", b"To: a\n", b"\0", b"Content-Length: 9\n", ENVELOPE]
    generator = random.Random(0)
    for _ in range(200):
        message = b"".join(generator.choices(pieces, k=generator.randrange(12))) + b"\n"
        done = bogo(flags, given=message)
        assert (done.status, re.sub(FIELD, b"", done.raw)) == (0, message)
        assert re.search(FIELD, done.raw)


def test_with_no_store_mail_passes_as_unsure(bogo, store):
    done = bogo("-p", "-e", given=NEW_SPAM)
    assert (done.status, re.findall(FIELD, done.raw)) == (0, [b"Unsure"])
    assert str(store) in done.errors


def test_with_a_damaged_store_mail_comes_back(bogo, trained, store):
    store.write_bytes(b"not a database" * 99)
    done = bogo("-uepM", given=mbox(SPAM))
    assert (done.status, re.subn(FIELD, b"", done.raw)) == (3, (mbox(SPAM), 12))
    assert "damaged" in done.errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-R", "-R is not supported"),
        ("--robx=0.5", "--robx is not supported"),
        ("-o 0.9", "--spam-threshold"),
        ("--ham-threshold low", "from 0 to 1"),
        ("-sn", "cannot go with"),
        ("-d", "requires argument"),
        ("message.eml", "-I"),
    ],
)
def test_a_refused_call_says_why_and_loses_no_mail(bogo, trained, arguments, cause):
    for flags, output in (("-e", b""), ("-ep", NEW_SPAM)):
        done = bogo(flags, *arguments.split(), given=NEW_SPAM)
        assert (done.status, done.raw) == (3, output)
        assert cause in done.errors


def test_thresholds_tokens_log_and_version(bogo, trained, monkeypatch):
    assert bogo("--ham-threshold=0.5", given=UNCLEAR).status == 1
    assert "pills" in bogo("-vv", given=NEW_SPAM).output
    assert re.match(r"tallybayes-bogofilter version \d", bogo("-V").output)
    logged = []
    system_log = SimpleNamespace(LOG_PID=0, LOG_MAIL=0, LOG_INFO=0, openlog=lambda *_: None)
    system_log.syslog = lambda _, line: logged.append(line)
    monkeypatch.setitem(sys.modules, "syslog", system_log)
    assert bogo("-l", given=NEW_SPAM).status == 0
    assert [line.split(",")[0] for line in logged] == ["X-Bogosity: Spam"]


def test_a_delivery_imports_nothing_heavy(trained):
    command = [sys.executable, "-X", "importtime", *START, "-uep"]
    done = subprocess.run(command, input=NEW_SPAM, capture_output=True)
    imported = set(re.findall(r"\| +(\w+)", done.stderr.decode()))
    assert "sqlite3" in imported
    assert not imported & {"numpy", "polars", "sklearn", "rich", "chardet", "concurrent"}
