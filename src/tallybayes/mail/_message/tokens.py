"""The tokens of a message: what the filter counts."""

import re
from functools import lru_cache
from warnings import warn

from tallybayes._errors import TallybayesWarning
from tallybayes.kernels.mail_tokens import Tokens
from tallybayes.mail._mail import Mail
from tallybayes.mail._message import fields, headers, mime
from tallybayes.mail._message.charsets import Decoder
from tallybayes.mail._message.content import MAX_FIELD_LENGTH

MAX_TEXT_BYTES = 256 * 1024
MAX_HEADER_BYTES = 64 * 1024
MAX_FIELDS = 1000

_MAX_NAME_LENGTH = 40
_FIELD = re.compile(rb"\n([!-9;-~]++)[ \t]*+:(.*+(?:\n[ \t].*+)*+)")
_HOST = re.compile(r"https?://(?:[^\s/@<>\"]{0,100}@)?([\w.-]{1,253})")
_FOLD_LENGTH = 2048


def tokenize(message: bytes) -> bytes:
    r"""The hosts, tags and words of the bodies, and the header fields and their words.

    Each token stands once, on a line of its own, in UTF-8.

    >>> tokenize(b"Subject: Hi\n\nCheap, cheap pills")
    b'cheap\npills\nsubject:\nsubject:hi'
    """
    parts = mime.parts(message)
    header = b"".join(b"\n" + part.header for part in parts)
    # The first charset that a message names is likely to be that of its unlabelled bytes too.
    declared = next((part.charset for part in parts if part.charset), None)
    charset = declared or headers.first_charset(parts[0].header)
    tokens, decoder = Tokens(), Decoder()
    # The bodies come first, so that a charset which must be detected is detected from them.
    bytes_left = MAX_TEXT_BYTES
    for part in parts:
        if body := part.body[:bytes_left]:
            bytes_left -= len(body)
            label = part.charset or (None if headers.is_plain(body) else charset)
            _add_body(tokens, _fold(decoder.decode(body, label)), part.subtype == "html")
    _add_fields(tokens, header, charset, decoder)
    return tokens.lines()


def tokenize_or_warn(mail: Mail) -> bytes:
    """The tokens of a message, or none if it cannot be read, so that it does not stop a run."""
    try:
        return tokenize(mail.content)
    except Exception as error:
        warn(
            f"found no words in {mail.name}: unexpected {error!r}", TallybayesWarning, stacklevel=2
        )
        return b""


def _add_body(tokens: Tokens, text: str, is_html: bool) -> None:
    if is_html:
        from tallybayes.mail._message import markup  # Plain mail need not wait for its tables.

        text = markup.without_hidden(text)
    for host in set(_HOST.findall(text)):
        tokens.add(_utf8(f"//{host.rstrip('.')}"))
    if is_html:
        text = tokens.add_tags(_utf8(text)).decode()
        text = _fold(markup.without_references(text))
    tokens.add_words(_utf8(text))


def _add_fields(tokens: Tokens, header: bytes, charset: str | None, decoder: Decoder) -> None:
    is_plain = headers.is_plain(header)
    bytes_left = MAX_HEADER_BYTES
    for name, value in _FIELD.findall(header)[:MAX_FIELDS]:
        prefix = _prefix(name)
        if not prefix:
            continue
        value = value[:MAX_FIELD_LENGTH]
        bytes_left -= len(value)
        if bytes_left < 0:
            return
        tokens.add(prefix)
        if is_plain or headers.is_plain(value):
            tokens.add_words(value.lower(), prefix)
        else:
            tokens.add_words(_utf8(_fold(headers.decode(value, charset, decoder))), prefix)


@lru_cache(maxsize=4096)
def _prefix(name: bytes) -> bytes | None:
    """What begins each token of a field, or None if the field gives none."""
    name = name[:MAX_FIELD_LENGTH].lower()
    if fields.is_added_in_delivery(name.decode()):
        return None
    return name[:_MAX_NAME_LENGTH] + b":"


def _fold(text: str) -> str:
    """Text in lower case and Unicode's NFKC form."""
    if text.isascii():
        return text.lower()
    from unicodedata import normalize

    # In pieces, because normalising takes time quadratic in the length of a run of accents.
    pieces = (text[start : start + _FOLD_LENGTH] for start in range(0, len(text), _FOLD_LENGTH))
    return "".join(normalize("NFKC", piece) for piece in pieces).lower()


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")
