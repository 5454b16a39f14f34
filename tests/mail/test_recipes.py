"""Delivery rules, the manual's and bogofilter's, run by procmail and maildrop."""

import mailbox

import pytest
from letters import ENVELOPE, NEW_HAM, NEW_SPAM, UNCLEAR, multipart, part, totals
from mail_programs import OURS, deliver, needs, recipe

QUOTED = b"X-Tallybayes: spam, score=0.9\nX-Bogosity: Spam, tests=bogofilter\n"
HEADER, _, BODY = NEW_HAM.partition(b"\n\n")
FORWARD = HEADER + b"\n" + multipart(part("text/plain", BODY), part("message/rfc822", QUOTED))
CRLF = (NEW_HAM + QUOTED).replace(b"\n", b"\r\n")

# The calls and the patterns that bogofilter's manual gives.
BOGOFILTERS_PROCMAIL = """
:0fw
| bogofilter -u -e -p
:0e
{ EXITCODE=75 HOST }
:0:
* ^X-Bogosity: Spam, tests=bogofilter
junk
:0:
* ^X-Bogosity: Unsure, tests=bogofilter
unsure
:0:
inbox
"""
BOGOFILTERS_CONDITION = ":0HB:\n* ? bogofilter\njunk\n:0:\ninbox\n"
BOGOFILTERS_MAILDROP = """
xfilter "bogofilter -u -e -p"
if (/^X-Bogosity: Spam, tests=bogofilter/)
{
  to "$HOME/junk"
}
to "$HOME/inbox"
"""


@pytest.mark.parametrize("page", ["mail.md", "bogofilter.md"])
@pytest.mark.parametrize(
    ("agent", "name"),
    [
        pytest.param("procmail", ".procmailrc", marks=needs("procmail")),
        pytest.param("maildrop", ".mailfilter", marks=needs("maildrop")),
    ],
)
def test_a_verdict_in_the_body_files_nothing(trained, data_folder, tmp_path, page, agent, name):
    rules = recipe(page, name).replace("$HOME/.local/bin", str(OURS.parent))
    inbox = mailbox.Maildir(tmp_path / "Maildir")
    junk = inbox.add_folder("Junk")
    for message in (FORWARD, CRLF, NEW_SPAM):
        assert deliver(agent, f"XDG_DATA_HOME={data_folder}\n{rules}", message, tmp_path) == 0
    assert len(inbox) == 2
    assert [message["Subject"] for message in junk] == ["Free prize"]


def deliver_with_our_path(agent, rules, message, home):
    for before in ("| ", "? ", '"'):
        rules = rules.replace(f"{before}bogofilter", f"{before}{OURS}")
    return deliver(agent, f"XDG_DATA_HOME=$HOME/data\n{rules}", ENVELOPE + message, home)


@pytest.mark.parametrize(
    ("agent", "rules", "filed", "learnt"),
    [
        pytest.param("procmail", BOGOFILTERS_PROCMAIL, [1, 1, 1], 1, marks=needs("procmail")),
        pytest.param("procmail", BOGOFILTERS_CONDITION, [1, 0, 2], 0, marks=needs("procmail")),
        pytest.param("maildrop", BOGOFILTERS_MAILDROP, [1, 0, 2], 1, marks=needs("maildrop")),
    ],
    ids=["procmail", "condition", "maildrop"],
)
def test_bogofilters_own_rules(trained, store, tmp_path, agent, rules, filed, learnt):
    for message in (UNCLEAR, NEW_SPAM, NEW_HAM):
        assert deliver_with_our_path(agent, rules, message, tmp_path) == 0
    assert [len(mailbox.mbox(tmp_path / name)) for name in ("junk", "unsure", "inbox")] == filed
    assert totals(store) == (12 + learnt, 15 + learnt)


@needs("procmail")
def test_bogofilters_own_rule_defers_mail_when_the_store_is_damaged(trained, store, tmp_path):
    store.write_bytes(b"not a database" * 99)
    assert deliver_with_our_path("procmail", BOGOFILTERS_PROCMAIL, NEW_HAM, tmp_path) == 75
