"""The tokens of a message: what the filter counts."""

import re
from functools import cache, lru_cache, partial
from warnings import warn

from tallybayes._errors import TallybayesWarning
from tallybayes.kernels.mail_tokens import Tokens
from tallybayes.mail._mail import Mail
from tallybayes.mail._message import fields, headers, mime
from tallybayes.mail._message.charsets import MessageDecoder
from tallybayes.mail._message.content import describe

MAX_TEXT_BYTES = 256 * 1024

_MAX_NAME_LENGTH = 40
_FIELD_NAME = re.compile(rb"[!-~]{1,2000}+[ \t]*+")
_HOST = re.compile(r"https?://(?:[^\s/@<>\"]{0,100}@)?([\w.-]{1,253})")
_FOLD_LENGTH = 2048


def tokenize(message: bytes) -> bytes:
    r"""The hosts, tags and words of the bodies, and the header fields and their words.

    Each token stands once, on a line of its own, in UTF-8.

    >>> tokenize(b"Subject: Hi\n\nCheap, cheap pills")
    b'cheap\npills\nsubject:\nsubject:hi'
    """
    return _tokenize(mime.parts(message, describe))


def tokenize_all(messages: list[Mail]) -> list[bytes]:
    """The tokens of each message. One that cannot be read gives none, and stops no other."""
    describe_once = cache(describe)  # Most messages describe their content in one of a few ways.
    token_lines = []
    for mail in messages:
        try:
            token_lines.append(_tokenize(mime.parts(mail.content, describe_once)))
        except Exception as error:
            problem = f"found no words in {mail.name}: unexpected {error!r}"
            warn(problem, TallybayesWarning, stacklevel=2)
            token_lines.append(b"")
    return token_lines


def _tokenize(parts: list[mime.Part]) -> bytes:
    declared = next((part.charset for part in parts if part.charset), None)
    decoder = MessageDecoder(declared or headers.first_charset(parts[0].header))
    tokens = Tokens()
    # The bodies come first, so that a charset which must be detected is detected from them.
    bytes_left = MAX_TEXT_BYTES
    for part in parts:
        if body := part.body[:bytes_left]:
            bytes_left -= len(body)
            if part.charset:
                text = decoder.decode(body, part.charset)
            else:
                text = decoder.decode_unlabelled(body)
            _add_body(tokens, _fold(text), part.subtype == "html")
    header = b"\n".join(part.header for part in parts)
    tokens.add_fields(header, _prefix, partial(_field_text, decoder))
    return tokens.lines()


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


def _field_text(decoder: MessageDecoder, value: bytes) -> bytes:
    return _utf8(_fold(headers.decode(value, decoder)))


@lru_cache(maxsize=4096)
def _prefix(name: bytes) -> bytes | None:
    """What begins each token of a field, or None if the field gives none."""
    if not _FIELD_NAME.fullmatch(name):
        return None
    name = name.rstrip().lower()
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
