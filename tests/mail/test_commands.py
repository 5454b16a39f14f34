"""The commands that people type, and the sources that they read."""

import gzip
import mailbox
import subprocess

import letters
import pytest
from commands import posix
from letters import HAM, NEW_HAM, NEW_SPAM, SPAM, UNCLEAR, contents, mbox, totals, write_folder


def test_every_source_teaches_the_same(run, tmp_path):
    messages = [*SPAM, letters.spam("\nFrom Monday at 10:30 we open.\nFrom London\n")]
    maildir = mailbox.Maildir(tmp_path / "maildir")
    for message in messages:
        maildir.add(message)
    maildir.add_folder("Sent").add(NEW_HAM)
    (tmp_path / "maildir/tmp/unfinished").write_bytes(NEW_HAM)
    (tmp_path / "maildir/dovecot-uidlist").write_text("3 V1 N1")
    box = mailbox.mbox(tmp_path / "mbox")
    for message in messages:
        box.add(message)
    box.close()
    (tmp_path / "windows").write_bytes(mbox(messages).replace(b"\n", b"\r\n"))
    write_folder(tmp_path / "folder/nested", messages)
    (tmp_path / "folder/.hidden").write_bytes(NEW_HAM)

    run("learn", "--spam", "-", "--db", tmp_path / "piped.db", given=mbox(messages))
    assert totals(tmp_path / "piped.db") == (13, 0)
    for source in ("maildir", "mbox", "windows", "folder"):
        run("learn", "--spam", tmp_path / source, "--db", tmp_path / f"{source}.db")
        assert contents(tmp_path / f"{source}.db") == contents(tmp_path / "piped.db"), source


def test_a_body_that_begins_with_from_is_one_whole_message(run, trained, tmp_path):
    folder = write_folder(tmp_path / "text", [b"From the desk of pills\n\nFrom me\n"], ".txt")
    assert run("learn", "--spam", folder).output.startswith("spam: 1 new")
    assert [clue.token for clue in trained.explain("desk")] == ["desk"]


def test_learn_and_forget_say_what_they_did(run, trained, tmp_path):
    folder = write_folder(tmp_path / "mixed", [NEW_SPAM, NEW_SPAM, SPAM[0], HAM[0]])
    assert run("learn", "--spam", folder).output == (
        "spam: 1 new, 1 moved from ham, 2 already learnt\n"
    )
    assert run("forget", folder).output == "3 forgotten, 1 not in the store\n"
    assert "spam    11\nham     14\n" in run("stats").output


@pytest.mark.parametrize(("inner", "outer"), [("--spam", "--ham"), ("--ham", "--spam")])
@pytest.mark.parametrize(
    "path", ["mail/inner", pytest.param("link", marks=posix), "mail/inner/../inner/"]
)
def test_the_more_specific_path_wins(run, store, tmp_path, inner, outer, path):
    write_folder(tmp_path / "mail", HAM[:3])
    folder = write_folder(tmp_path / "mail/inner", SPAM[:3])
    if path == "link":
        (tmp_path / "link").symlink_to(folder)
    for _ in range(2):
        done = run("learn", inner, f"{tmp_path}/{path}", outer, tmp_path / "mail")
        assert (done.status, "both" in done.errors, totals(store)) == (0, False, (3, 3))


def test_a_mailbox_given_as_both_is_refused(run, trained, store, tmp_path):
    before = contents(store)
    done = run("learn", "--spam", tmp_path / "spam", "--ham", tmp_path / "ham", tmp_path / "spam")
    assert (done.status, contents(store)) == (1, before)
    assert "both spam and ham" in done.errors


def test_a_message_given_as_both_is_ham(run, store, tmp_path):
    folder = write_folder(tmp_path / "both", [UNCLEAR])
    assert "both spam and ham" in run("learn", "--spam", folder, "--ham", folder).errors
    assert totals(store) == (0, 1)


@pytest.mark.parametrize(
    ("name", "cause"), [("absent", "does not exist"), ("box.gz", "Unpack"), ("mac", "end in CR")]
)
def test_a_failed_learn_changes_nothing(run, trained, store, tmp_path, name, cause):
    (tmp_path / "box.gz").write_bytes(gzip.compress(mbox(SPAM)))
    (tmp_path / "mac").write_bytes(mbox(SPAM).replace(b"\n", b"\r"))
    before = contents(store)
    done = run("learn", "--ham", tmp_path / "spam", "--spam", tmp_path / name)
    assert done.status == 1
    assert name in done.errors and cause in done.errors
    assert contents(store) == before


@pytest.mark.parametrize(
    ("message", "verdict", "status"),
    [(NEW_SPAM, "spam", 0), (NEW_HAM, "ham", 1), (UNCLEAR, "unsure", 2)],
)
def test_check_of_one_message(run, trained, message, verdict, status):
    done = run("check", given=message)
    assert done.output == f"{verdict}\t{trained.check(message).score:.10f}\t-\n"
    assert (done.status, done.errors) == (status, "")


@posix  # Windows forbids such names.
def test_check_of_several_names_each_on_one_line(run, trained, tmp_path):
    (tmp_path / "in\tbox\n").write_bytes(mbox([NEW_HAM, UNCLEAR]))
    done = run("check", tmp_path / "in\tbox\n", "--ham-threshold", "0.5")
    rows = [line.split("\t")[::2] for line in done.output.splitlines()]
    assert rows == [["ham", f"{tmp_path}/in\\tbox\\n:{number}"] for number in (1, 2)]
    assert done.status == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check --nonsense", "unrecognized"),
        ("check --spam-threshold high", "invalid float"),
        ("check --spam-threshold nan", "from 0 to 1"),
        ("check absent.eml", "absent.eml"),
        ("check /dev/null", "no message"),
        ("check --db absent.db", "no mail store"),
        ("--db absent.db check", "no mail store"),
        ("check --db .", "is a folder"),
        ("chekc", "invalid choice"),
    ],
)
def test_a_failed_check_is_no_verdict(run, trained, arguments, cause):
    done = run(*arguments.split(), given=NEW_SPAM)
    assert (done.status, done.output) == (3, "")
    assert done.errors.startswith("tallybayes: ") and cause in done.errors


def test_an_unexpected_exception_is_no_verdict_and_loses_no_mail(run, trained, monkeypatch):
    monkeypatch.setattr("tallybayes.mail._message.mime.parts", lambda *_: 1 / 0)
    assert run("check", given=NEW_SPAM).status == 3
    done = run("filter", given=NEW_SPAM)
    assert (done.status, done.raw) == (0, b"X-Tallybayes: unsure, score=0.5000000000\n" + NEW_SPAM)
    assert "ZeroDivisionError" in done.errors


def test_check_with_too_little_learnt(run):
    run("learn", "--spam", "-", given=mbox(SPAM[:4]))
    done = run("check", given=NEW_SPAM)
    assert done.status == 2
    assert done.errors.startswith("tallybayes: warning: ")
    assert "6 more spam and 10 more ham" in done.errors


def test_explain_lists_tokens_with_their_counts(run, trained):
    done = run("explain", "-", given="pills 开会".encode())
    rows = [line.split() for line in done.output.splitlines()]
    assert done.status == 0
    assert ["+215.3", "12", "0", "pills"] in rows
    assert ["-174.7", "0", "10", "开会"] in rows
    assert "several messages" in run("explain", "-", given=mbox(SPAM)).errors


@pytest.mark.parametrize("name", ["", "learn", "forget", "check", "filter", "explain", "stats"])
def test_help_has_an_example(run, name):
    done = run(*name.split(), "--help")
    assert done.status == 0
    assert f"example:\n  tallybayes mail {name}" in done.output


def test_a_mailbox_spread_over_processes_equals_one_process(trained, store, tmp_path):
    messages = [letters.spam(f"n{number} " + "filler " * 5000) for number in range(100)]
    box, copy = tmp_path / "box", tmp_path / "copy.db"
    box.write_bytes(mbox(messages))
    copy.write_bytes(store.read_bytes())
    with box.open("rb") as given:
        subprocess.run([*letters.COMMAND, "learn", "--db", copy, "--ham", "-"], stdin=given)
    trained.learn(box, spam=False)
    assert contents(copy) == contents(store)
    output = subprocess.check_output([*letters.COMMAND, "check", box], text=True)
    assert output.splitlines() == [
        "{}\t{:.10f}\t{}:{}".format(*trained.check(message), box, number)
        for number, message in enumerate(messages, 1)
    ]
