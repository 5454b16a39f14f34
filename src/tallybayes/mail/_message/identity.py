"""What makes two copies the same message. Stores hold these digests, so they must not change."""

import re
from hashlib import sha256

from tallybayes.mail._mail import Mail
from tallybayes.mail._message import fields, raw

# Unlike `raw.has_header`, this allows no space before the colon.
_USUAL_FIELD = re.compile(rb"(?im)^(?:%b):" % raw.USUAL_NAMES)


def digests(mail: Mail) -> tuple[bytes, bytes]:
    """The digest of a message, and the one that release 0.1 gave it, which is mostly the same.

    That release counted `X-Bogosity`, and took a packed file's bytes for the message in it.
    """
    header, body = _as_sent(mail.content)
    bare_header = raw.without_fields(header, "x-bogosity")
    digest = _digest(bare_header, body)
    if mail.packed is not None:
        return digest, _digest(*_as_sent(mail.packed))
    return digest, digest if bare_header == header else _digest(header, body)


def _as_sent(message: bytes) -> tuple[bytes, bytes]:
    header, body = raw.split(raw.tidy(message))
    if b">From " in body:  # As an mbox quotes it.
        body = re.sub(rb"\n>+From ", b"\nFrom ", body)
    return raw.without_fields(header, fields.STATUS), body


def _digest(header: bytes, body: bytes) -> bytes:
    """The SHA-256 of a message, however its header lines are folded."""
    if not _USUAL_FIELD.search(header):
        header, body = b"", b"\n" + (header + body).strip()
    else:
        if header.startswith(b"From "):
            header = header.partition(b"\n")[2]
        header, body = raw.split((header + body).rstrip())
    return sha256(b" ".join(header.split()) + b"\n" + body).digest()
