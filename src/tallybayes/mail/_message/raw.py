"""A message as bytes: where its header ends, what storing it changes, and adding a verdict."""

import codecs
import re

# What an mbox writes before each message: a sender and a date, or an address alone.
ENVELOPE = re.compile(
    rb"From (?:.{0,320} (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? .{0,20}\d:\d\d.{0,40}"
    rb"|(?:\S{1,64}@\S+|MAILER-DAEMON|-) *\r?)\n"
)
# Text with none of these fields is a body, even if it begins with a line such as `Note: ...`.
USUAL_NAMES = rb"from|to|subject|date|received|return-path|message-id|mime-version|content-[a-z-]+"

_USUAL_FIELD = re.compile(rb"(?im)^(?:%b)[ \t]*:" % USUAL_NAMES)
_BLANK_LINE = re.compile(rb"\n\r?\n")
# A new field goes below a `From ` line, and below indented lines, which would read as part of it.
_PREAMBLE = re.compile(rb"(?:From .*\n)?(?:[ \t].*\n)*+")


def split(message: bytes) -> tuple[bytes, bytes]:
    """The lines before the first empty line, and all the rest."""
    end = header_length(message)
    return message[:end], message[end:]


def header_length(message: bytes) -> int:
    if message.startswith((b"\n", b"\r\n")):
        return 0
    blank = _BLANK_LINE.search(message)
    return blank.start() + 1 if blank else len(message)


def has_header(message: bytes) -> bool:
    return bool(_USUAL_FIELD.search(message, 0, header_length(message)))


def without_fields(header: bytes, names: str) -> bytes:
    """The header, less each field whose name matches the pattern `names`."""
    # A search for a line break is many times faster than one for the start of a line.
    field = rb"(?i)\n(?:%b)[ \t]*:.*(?:\n[ \t].*)*+" % names.encode()
    return re.sub(field, b"", b"\n" + header)[1:]


def tidy(message: bytes) -> bytes:
    r"""The message without its `From ` line, and with LF line endings.

    >>> tidy(b"From a@example.org\nTo: you\r\n\r\nHello\r\n")
    b'To: you\n\nHello\n'
    """
    if message.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        message = message.decode("utf-16", "replace").encode()
    message = message.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\r" in message:
        message = message.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if envelope := ENVELOPE.match(message):
        message = message[envelope.end() :]
    return message


def stamp(message: bytes, name: str, value: str, *, last: bool = False) -> bytes:
    r"""The message with this field, first or last in its header, in place of any of that name.

    >>> stamp(b"To: you\r\nX-Tallybayes: ham\r\n\r\nHello", "X-Tallybayes", "spam")
    b'X-Tallybayes: spam\r\nTo: you\r\n\r\nHello'
    """
    header, body = split(message)
    preamble = _PREAMBLE.match(header)
    top = preamble.end() if preamble else 0
    ending = _line_ending(message, top)
    fields = without_fields(header[top:], name)
    field = f"{name}: {value}".encode() + ending
    if not last:
        return b"".join([header[:top], field, fields, body])
    if fields and not fields.endswith(b"\n"):
        fields += ending
    return b"".join([header[:top], fields, field, body])


def _line_ending(message: bytes, top: int) -> bytes:
    # The `From ` line is the delivery agent's, and may end otherwise than the message's lines.
    newline = message.find(b"\n", top)
    if newline < 0:
        newline = message.find(b"\n")
    return b"\r\n" if newline > 0 and message.startswith(b"\r", newline - 1) else b"\n"
