"""Mailboxes as mail programs leave them: the right messages are learnt, and nothing else."""

import bz2
import gzip
import lzma
import mailbox
import sys

import pytest
from letters import ENVELOPE, HAM, SPAM, letter, mbox, totals, write_folder

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

QUOTING = letter("As you wrote:\n\n" + ENVELOPE.decode() + "Subject: Old\n\nOld words")


def emlx(message, flags=1):
    property_list = f"<?xml version='1.0'?>\n<plist><dict><key>flags</key>\n<integer>{flags}"
    return b"%-10d\n%b%b</integer></dict></plist>" % (len(message), message, property_list.encode())


def with_length(message, error=0):
    header, body = message.split(b"\n\n", 1)
    return ENVELOPE + header + b"\nContent-Length: %d\n\n" % (len(body) + error) + body + b"\n"


@pytest.mark.parametrize(
    ("kept", "deleted"),
    [
        ("X-Mozilla-Status: 0011", "X-Mozilla-Status: 001b"),
        ("X-Mozilla-Status2: 00010000", "X-Mozilla-Status2: 00210000"),
        ("X-Mozilla-Status: 0001\nX-Mozilla-Status: 0008", "x-mozilla-status: 0008"),
        ("X-Status: AF", "X-Status: AD"),
        ("Status: Delivered", "Status: ROD"),
        ("X-Evolution: 00000002-0010", "X-Evolution: 00000001-0012"),
    ],
)
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_mail_marked_deleted_in_an_mbox(holds, tmp_path, kept, deleted, ending):
    marked = [f"{deleted}\n".encode() + SPAM[0], f"{kept}\n".encode() + HAM[0]]
    quoting = letter(f"Look:\n{deleted}")
    (tmp_path / "box").write_bytes(mbox([*marked, quoting]).replace(b"\n", ending))
    assert holds([HAM[0], quoting], tmp_path / "box")


def test_spam_that_was_moved_to_junk_is_spam_alone(run, store, tmp_path):
    inbox, junk = tmp_path / "Inbox", tmp_path / "Junk"
    inbox.write_bytes(mbox([b"X-Mozilla-Status: 0009\n" + one for one in SPAM] + HAM))
    junk.write_bytes(mbox(SPAM))
    assert run("learn", "--spam", junk, "--ham", inbox).errors == ""
    assert totals(store) == (12, 15)
    assert run("check", inbox).output.splitlines()[0].endswith("Inbox:13")
    run("forget", inbox)
    assert totals(store) == (12, 0)


def test_a_maildirs_flags(holds, run, store, tmp_path):
    mailbox.Maildir(tmp_path / "box")
    files = {"1.HOST:2,St": HAM[0], "2:2,S": b"X-Status: D\n" + HAM[1]}
    files |= {"3:2,ST": SPAM[0], "4;2,T": SPAM[1], "5,S=9!2,FTa": SPAM[2]}
    for name, message in files.items():
        (tmp_path / "box/cur" / name).write_bytes(message)
    assert holds(HAM[:2], tmp_path / "box")
    done = run("learn", "--ham", *(tmp_path / "box/cur").iterdir())
    assert "3:2,ST: it is marked deleted" in done.errors
    assert totals(store) == (0, 2)
    assert run("check", tmp_path / "box/cur/3:2,ST").status == 2


@pytest.mark.parametrize(
    "line", [b"From \n", b"From \r\n", b"From pat\n", b"From pat 2026-01-05\n"]
)
def test_from_lines_with_no_date(holds, tmp_path, line):
    prose = letter("Yes.\n\nFrom now on\nNote: no more\n\nFrom \nhere")
    (tmp_path / "box").write_bytes(b"".join(line + one + b"\n" for one in [prose, *HAM]))
    assert holds([prose, *HAM], tmp_path / "box")


def test_content_length_outranks_a_from_line(holds, tmp_path):
    messages = [QUOTING, HAM[0], QUOTING + b"Again\n"]
    (tmp_path / "box").write_bytes(b"".join(map(with_length, messages)))
    assert holds(messages, tmp_path / "box")


@pytest.mark.parametrize("error", [-9, 9, 300, 10**8, 10**11])
def test_a_wrong_content_length_is_ignored(holds, tmp_path, error):
    (tmp_path / "box").write_bytes(b"".join(with_length(one, error) for one in HAM))
    assert holds(HAM, tmp_path / "box")


def test_mmdf(holds, tmp_path):
    box = mailbox.MMDF(tmp_path / "box")
    for message in HAM:
        box.add(message)
    box.close()
    assert holds(HAM, tmp_path / "box")


@pytest.mark.parametrize("module", [gzip, bz2, lzma, zstd])
def test_a_compressed_maildir(holds, run, tmp_path, module):
    write_folder(tmp_path / "box/cur", map(module.compress, HAM), ":2,S")
    (tmp_path / "box/new").mkdir()
    assert holds(HAM, tmp_path / "box")
    (tmp_path / "box/new/cut").write_bytes(module.compress(SPAM[0])[:-9])
    done = run("learn", "--ham", tmp_path / "box")
    assert "cannot unpack" in done.errors and done.output.startswith("ham: 15 new")


def test_apple_mail(holds, tmp_path):
    data = tmp_path / "Inbox.mbox/Data"
    write_folder(data / "Messages", [emlx(HAM[0]), emlx(SPAM[0], 3), emlx(QUOTING, 2**33)], ".emlx")
    write_folder(data / "Attachments/1", [b"An attached note"], ".txt")
    (data.parent / "Info.plist").write_text("<plist/>")
    assert holds([HAM[0], QUOTING], data.parent)


def test_indexes_and_settings_are_not_mail(holds, tmp_path):
    folder = write_folder(tmp_path / "profile", [mbox(HAM)], "")
    for name in ("000.msf", "msgFilterRules.dat", "popstate.dat", "dovecot-uidlist", "000.lock"):
        (folder / name).write_text("version=9")
    (folder / ",7").write_bytes(SPAM[0])
    assert holds(HAM, folder)


@pytest.mark.parametrize("by_wildcard", [False, True])
def test_a_store_among_the_mail_is_never_opened(run, tmp_path, by_wildcard):
    folder = write_folder(tmp_path / "spam", SPAM)
    store = folder / "0.db"
    run("learn", "--db", store, "--ham", "-", given=mbox(HAM))
    (folder / "link").symlink_to(store)
    (folder / "other name").hardlink_to(store)
    paths = list(folder.iterdir()) if by_wildcard else [folder]
    assert run("learn", "--db", store, "--spam", *paths).errors == ""
    assert totals(store) == (12, 15)
    done = run("check", "--db", store, *paths)
    assert (len(done.output.splitlines()), done.errors) == (12, "")


def test_an_unreadable_message_stops_no_run(run, trained, tmp_path, monkeypatch):
    monkeypatch.setattr("binascii.a2b_qp", lambda *_: 1 / 0)
    bad = b"Content-Transfer-Encoding: quoted-printable\n" + letter("Bad")
    folder = write_folder(tmp_path / "mixed", [SPAM[0], bad, HAM[0]])
    done = run("check", folder)
    assert [line.split()[0] for line in done.output.splitlines()] == ["spam", "unsure", "ham"]
    assert "001.eml" in done.errors
    done = run("learn", "--ham", folder)
    assert done.status == 0 and "001.eml" in done.errors
