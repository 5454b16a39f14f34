"""What a part says that it holds, and undoing its transfer encoding."""

import binascii
import re
from email.message import Message
from typing import NamedTuple

_MAX_FIELD_BYTES = 2000
_CONTENT_FIELD = re.compile(
    rb"(?i)\n(content-(?:type|transfer-encoding|disposition))[ \t]*:(.*(?:\n[ \t].*)*+)"
)


class Content(NamedTuple):
    """The `Content-` fields of a part. `media_type` is empty if they give none."""

    media_type: str
    charset: str | None
    boundary: str | None
    encoding: str
    is_attachment: bool


ContentFields = tuple[tuple[bytes, bytes], ...]


def content_fields(header: bytes) -> ContentFields:
    """The name and value of the first field of each of the names that describe a part."""
    found = reversed(_CONTENT_FIELD.findall(b"\n" + header))
    return tuple({name.lower(): value[:_MAX_FIELD_BYTES] for name, value in found}.items())


def describe(described: ContentFields) -> Content:
    """What the `content_fields` of a part say."""
    fields = Message()
    for name, value in described:
        fields[name.decode()] = value.strip().decode("ascii", "surrogateescape")
    media_type = fields.get_content_type() if "content-type" in fields else ""
    is_multipart = media_type.startswith("multipart/")
    return Content(
        media_type,
        charset=_parameter(fields, "charset") if media_type else None,
        boundary=_parameter(fields, "boundary") if is_multipart else None,
        encoding=str(fields.get("content-transfer-encoding", "")).strip().lower(),
        is_attachment=fields.get_content_disposition() == "attachment",
    )


def decode_body(body: bytes, encoding: str) -> bytes:
    """A body without its transfer encoding."""
    if encoding == "base64" and _looks_like_base64(body):
        return decode_base64(body)
    if encoding == "quoted-printable":
        return binascii.a2b_qp(body)
    if "uue" in encoding:
        part = Message()
        part["content-transfer-encoding"] = encoding
        part.set_payload(body.decode("ascii", "surrogateescape"))
        decoded = part.get_payload(decode=True)
        return decoded if isinstance(decoded, bytes) else body
    return body


def decode_base64(data: bytes) -> bytes:
    """As much as can be decoded, of data that may be cut short or badly padded."""
    try:
        return binascii.a2b_base64(data + b"==")
    except binascii.Error:  # One character is left over, which is less than a byte.
        return binascii.a2b_base64(data.replace(b"=", b"") + b"A==")


def _parameter(fields: Message, name: str) -> str | None:
    try:
        value = fields.get_param(name)
    except (TypeError, ValueError):  # Continuations (RFC 2231) that contradict each other.
        return None
    return value[2] if isinstance(value, tuple) else value


def _looks_like_base64(body: bytes) -> bool:
    """Some gateways decode a body and leave its label. A footer may follow an empty line."""
    beginning, _, _ = body[:1000].lstrip().partition(b"\n\n")
    foreign = re.findall(rb"[^A-Za-z0-9+/=\n]", beginning)
    return len(foreign) <= 2 + len(beginning) // 10
