"""Folders that Dovecot, mutt and nmh write, and the manual's set-ups for Dovecot."""

import mailbox
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from letters import ENVELOPE, HAM, NEW_HAM, NEW_SPAM, letter, mbox, query
from mail_programs import DOVECOT, OURS, Dovecot, needs, recipe

from tallybayes.mail import SpamFilter

NMH = Path("/usr/bin/mh")
QUOTING = letter("As you wrote:\n\n" + ENVELOPE.decode() + "Subject: Old\n\nOld words")
SIEVE = DOVECOT / "modules/lib90_sieve_plugin.so"


@pytest.fixture
def home():
    """A folder that another user can reach, as pytest's own cannot be."""
    with TemporaryDirectory() as folder:
        yield Path(folder)


def rooms(folder, store):
    """How many messages a folder teaches, and the rooms that their bodies name."""
    learnt = SpamFilter(store).learn(folder, spam=False)
    numbers = query(store, "SELECT token FROM tokens WHERE token IN ('0', '1', '2', 'old')")
    return learnt, [number for (number,) in numbers]


@needs(DOVECOT / "imap")
@pytest.mark.parametrize(
    ("kind", "packing"), [("mbox", ""), *(("maildir", name) for name in ("", "gz", "bz2", "zstd"))]
)
def test_dovecots_folders(home, store, kind, packing):
    settings = f"mail_plugins = zlib\nplugin {{\nzlib_save = {packing}\n}}\n" if packing else ""
    dovecot = Dovecot(home, f"{kind}:{home}/mail", settings)
    for message in [*HAM[:3], QUOTING]:
        dovecot.deliver(message)
    dovecot.imap(
        "SELECT INBOX", r"STORE 2 +FLAGS (\Deleted)", "CREATE Empty", "STATUS Empty (UIDNEXT)"
    )
    assert rooms(home / "mail", store) == (3, ["0", "2", "old"])


@needs("mutt", "script")
@pytest.mark.parametrize("kind", ["mbox", "MMDF", "MH", "Maildir"])
def test_mutts_folders(home, store, kind):
    (home / "first").write_bytes(mbox([*HAM[:3], QUOTING]))
    (home / "muttrc").write_text(
        f"set folder={home} mbox_type={kind} maildir_trash=yes delete=yes sort=mailbox-order\n"
        "set confirmcreate=no confirmappend=no move=no sleep_time=0\n"
        f'push "<tag-pattern>~A<enter><tag-prefix><copy-message><kill-line>{home}/box<enter>'
        f"<change-folder><kill-line>{home}/box<enter>"
        '<delete-pattern>~b Room.1<enter><quit>"\n'
    )
    command = ["script", "-qec", "mutt -n -F muttrc -f first", "/dev/null"]
    environment = {"HOME": str(home), "TERM": "vt100", "PATH": os.environ["PATH"]}
    subprocess.run(command, cwd=home, env=environment, input=b"", capture_output=True, timeout=60)
    assert rooms(home / "box", store) == (3, ["0", "2", "old"])


@needs(NMH / "inc")
def test_nmhs_folders(home, store):
    (home / "Mail/inbox").mkdir(parents=True)
    (home / ".mh_profile").write_text("Path: Mail\nLocal-Mailbox: you@example.org\n")
    (home / "spool").write_bytes(mbox([*HAM[:3], QUOTING]))
    for program, *arguments in (["inc", "-file", home / "spool"], ["rmm", "2"]):
        subprocess.run([NMH / program, *arguments], env={"HOME": str(home)}, check=True)
    assert rooms(home / "Mail/inbox", store) == (3, ["0", "2", "old"])


def install(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@needs(DOVECOT / "dovecot-lda", SIEVE)
def test_the_manuals_sieve_set_up_files_spam(trained, home):
    """Dovecot's user may not reach this Python, so its script replays what `filter` wrote."""
    settings = recipe("mail.md", "90-tallybayes.conf").replace("/usr/local/lib/dovecot", str(home))
    (home / ".dovecot.sieve").write_text(recipe("mail.md", ".dovecot.sieve"))
    install(home / "sieve-filter/tallybayes", f"cat >/dev/null; cat {home}/marked")
    dovecot = Dovecot(home, f"maildir:{home}/mail", settings)
    for message in (NEW_SPAM, NEW_HAM):
        command = [OURS.with_name("tallybayes"), "mail", "filter"]
        (home / "marked").write_bytes(subprocess.check_output(command, input=message))
        dovecot.deliver(message)
    inbox = mailbox.Maildir(home / "mail")
    assert [message["Subject"] for message in inbox] == ["Weekly minutes"]
    assert [message["Subject"] for message in inbox.get_folder("Junk")] == ["Free prize"]


@needs(DOVECOT / "imap", SIEVE)
def test_the_manuals_imap_set_up_learns_from_moves(bogo, home, store):
    """For the same reason, the calls that Dovecot makes are recorded and then made."""
    settings = recipe("bogofilter.md", "91-tallybayes-learn.conf")
    for name in ("spam.sieve", "ham.sieve"):
        (home / name).write_text(recipe("bogofilter.md", name))
    install(home / "sieve-pipe/tallybayes-bogofilter", f'cat >> "{home}/call$1"')
    dovecot = Dovecot(
        home, f"maildir:{home}/mail", settings.replace("/usr/local/lib/dovecot", str(home))
    )
    dovecot.deliver(NEW_HAM)
    dovecot.deliver(NEW_SPAM)
    dovecot.imap("CREATE Junk", "CREATE Trash", "SELECT INBOX", "MOVE 1 Junk")
    bogo("-s", given=(home / "call-s").read_bytes())
    assert query(store, "SELECT class FROM messages") == [("spam",)]
    dovecot.imap("SELECT INBOX", "MOVE 1 Junk", "SELECT Junk", "MOVE 2 Trash", "MOVE 1 INBOX")
    bogo("-n", given=(home / "call-n").read_bytes())
    assert query(store, "SELECT class FROM messages") == [("ham",)]
