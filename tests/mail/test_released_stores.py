"""Messages that release 0.1 learnt, under the digests that it gave them."""

import zlib
from hashlib import sha256

import pytest
from letters import contents, query, totals

from tallybayes.mail import SpamFilter

BARE = b"To: you\n\nZebras"
MARKED = b"To: you\nX-Bogosity: Unsure\n\nZebras"
APPLE = b"15\nTo: you\n\nZebras<?xml?>"

# A file's name, its bytes, and the bytes that the release hashed.
CASES = [
    ("1.eml", BARE, b"To: you\n\nZebras"),
    ("1.eml", MARKED, b"To: you X-Bogosity: Unsure\n\nZebras"),
    ("1.eml", b"Subject : x\n\nZebras", b"\n\nSubject : x\n\nZebras"),
    ("1.emlx", APPLE, b"15 To: you\n\nZebras<?xml?>"),
]


@pytest.fixture(params=CASES, ids=["plain", "bogosity", "space", "emlx"])
def learnt(request, store, tmp_path):
    """A file whose message the store holds as ham."""
    name, content, hashed = request.param
    SpamFilter()
    digest, tokens = sha256(hashed).hexdigest(), zlib.compress(b'old"\\token').hex()
    query(store, f"INSERT INTO messages VALUES (x'{digest}', 'ham', x'{tokens}')")
    query(store, "INSERT INTO tokens VALUES ('old\"\\token', 0, 1)")
    query(store, "UPDATE totals SET ham = 1")
    (tmp_path / name).write_bytes(content)
    return tmp_path / name


def test_it_is_forgotten(learnt, store):
    assert SpamFilter().forget(learnt) == 1
    assert contents(store) == ((0, 0), [], [])


def test_it_counts_once(learnt, store):
    assert SpamFilter().learn(learnt, spam=False) == 0
    assert totals(store) == (0, 1)


def test_it_moves(learnt, store, tmp_path):
    assert SpamFilter().learn(learnt, spam=True) == 1
    SpamFilter(tmp_path / "fresh.db").learn(learnt, spam=True)
    assert contents(store) == contents(tmp_path / "fresh.db")


def test_x_bogosity_makes_no_other_message(store):
    assert [SpamFilter().learn(copy, spam=True) for copy in (MARKED, BARE)] == [1, 0]
