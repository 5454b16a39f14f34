"""Messages for the tests, and a way to look into a store as its documented format allows."""

import sqlite3
import sys
from contextlib import closing

COMMAND = [sys.executable, "-m", "tallybayes", "mail"]
ENVELOPE = b"From sender@example.org Mon Jan  5 09:30:00 2026\n"


def letter(body, subject="Hello", sender="office@example.org"):
    return f"From: {sender}\nTo: you@example.org\nSubject: {subject}\n\n{body}\n".encode()


def spam(text):
    return letter(f"Win cheap pills now. {text}", "Free prize", "deals@example.net")


def ham(text):
    return letter(f"The agenda for our meeting is ready. {text}", "Weekly minutes")


SPAM = [spam(f"Offer {n}. {'免费领取优惠券' if n % 2 else 'Thanks'}") for n in range(12)]
HAM = [ham(f"Room {n}. {'明天下午开会' if n % 3 else 'Thanks'}") for n in range(15)]
NEW_SPAM = spam("Last chance.")
NEW_HAM = ham("See you there.")
UNCLEAR = b"To: you@example.org\n\nZebras.\n"


def write_folder(folder, messages, suffix=".eml"):
    folder.mkdir(parents=True)
    for number, message in enumerate(messages):
        (folder / f"{number:03}{suffix}").write_bytes(message)
    return folder


def mbox(messages):
    return b"".join(ENVELOPE + text.replace(b"\nFrom ", b"\n>From ") + b"\n" for text in messages)


def query(store, statement):
    with closing(sqlite3.connect(store, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def totals(store):
    return query(store, "SELECT spam, ham FROM totals")[0]


def contents(store):
    messages = query(store, "SELECT digest, class FROM messages ORDER BY digest")
    return totals(store), query(store, "SELECT * FROM tokens ORDER BY token"), messages


def part(kind, body, encoding="8bit"):
    return f"Content-Type: {kind}\nContent-Transfer-Encoding: {encoding}\n\n".encode() + body


def multipart(*parts, boundary="cut"):
    line = f"\n--{boundary}".encode()
    body = b"".join(line + b"\n" + one for one in parts) + line + b"--\n"
    return part(f"multipart/mixed; boundary={boundary}", body)
