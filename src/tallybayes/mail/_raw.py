"""A message as bytes: where its header ends, what makes it the same message, our header line."""

import codecs
import re

# Written into a stored message by mail clients, mail stores and this filter, not by its sender.
STATUS_FIELDS = (
    "x-tallybayes|status|x-status|x-keywords|x-label|x-uid|x-uidl|x-imap|x-imapbase|content-length"
    "|lines|x-mozilla-[a-z0-9]+|x-account-key|x-evolution[a-z-]*|x-kmail-[a-z-]+|x-gmail-labels"
    "|x-gm-thrid|x-tuid|x-offlineimap"
)

_FIELD = rb"(?im)^(?:%b)[ \t]*:.*\n?(?:[ \t].*\n?)*+"
_STATUS = re.compile(_FIELD % STATUS_FIELDS.encode())
_VERDICT = re.compile(_FIELD % b"x-tallybayes")
_USUAL_FIELD = re.compile(
    rb"(?im)^(?:from|to|subject|date|received|return-path|message-id|mime-version|content-[a-z-]+):"
)
_BLANK_LINE = re.compile(rb"\n\r?\n")
# Our header goes below a `From ` line, and below indented lines, which would read as part of it.
_PREAMBLE = re.compile(rb"(?:From .*\n)?(?:[ \t].*\n)*+")
# What an mbox writes before each message: a sender and a date, or an address alone.
ENVELOPE = re.compile(
    rb"From (?:.{0,320} (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .{0,20}\d:\d\d.{0,40}"
    rb"|(?:\S{1,64}@\S+|MAILER-DAEMON|-) *\r?)\n"
)


def stamp(message: bytes, verdict: str) -> bytes:
    r"""The message with our header in place of any that it came with, and otherwise unchanged.

    >>> stamp(b"To: you\r\nX-Tallybayes: ham\r\n\r\nHello", "spam")
    b'X-Tallybayes: spam\r\nTo: you\r\n\r\nHello'
    """
    header, body = _split(message)
    header = _VERDICT.sub(b"", header)
    preamble = _PREAMBLE.match(header)
    top = preamble.end() if preamble else 0
    # The `From ` line is the delivery agent's, and may end otherwise than the message's lines.
    newline = message.find(b"\n", top)
    if newline < 0:
        newline = message.find(b"\n")
    ending = b"\r\n" if newline > 0 and message.startswith(b"\r", newline - 1) else b"\n"
    return b"".join([header[:top], b"X-Tallybayes: ", verdict.encode(), ending, header[top:], body])


def as_sent(message: bytes) -> bytes:
    r"""The message without what delivering, storing and saving it may have added or changed.

    A body with no header gets an empty one, so that a first line such as `Note: ...` stays text.

    >>> as_sent(b"From a@example.org\nStatus: RO\r\nTo: you\r\n\r\n>From me\r\n\r\n")
    b'To: you\n\nFrom me'
    """
    if message.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        message = message.decode("utf-16", "replace").encode()
    message = message.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\r" in message:
        message = message.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if envelope := ENVELOPE.match(message):
        message = message[envelope.end() :]
    header, body = _split(message)
    header = _STATUS.sub(b"", header)
    if b">From " in body:
        body = re.sub(rb"\n>+From ", b"\nFrom ", body)
    if not _USUAL_FIELD.search(header):
        return b"\n" + (header + body).strip()
    if header.startswith(b"From "):
        header = header.partition(b"\n")[2]
    return (header + body).rstrip()


def identity(sent: bytes) -> bytes:
    """The SHA-256 of a message `as_sent`, however its header lines are folded."""
    from hashlib import sha256  # A delivery never needs it, and it is slow to import.

    header, body = _split(sent)
    return sha256(b" ".join(header.split()) + b"\n" + body).digest()


def _split(message: bytes) -> tuple[bytes, bytes]:
    """The lines before the first empty line, and all the rest."""
    if message.startswith((b"\n", b"\r\n")):
        return b"", message
    blank = _BLANK_LINE.search(message)
    end = blank.start() + 1 if blank else len(message)
    return message[:end], message[end:]
