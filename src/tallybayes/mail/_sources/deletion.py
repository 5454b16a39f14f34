"""How mail clients mark a message that they have deleted or moved, but left on the disk."""

import re

from tallybayes.mail._message import raw

_FLAG_FIELD = re.compile(
    rb"(?i)\n(x-mozilla-status2?|x-evolution|x-status|status|x-imap)[ \t]*:[ \t]*(\S*)"
)
# Thunderbird's Expunged and IMAPDeleted, and Evolution's Deleted, among flags in hexadecimal.
_DELETED_BITS = {b"x-mozilla-status": 0x8, b"x-mozilla-status2": 0x200000, b"x-evolution": 0x2}
_APPLE_DELETED_BIT = 0x2
# Where a file's name cannot hold a colon, clients write one of the other signs.
_MAILDIR_FLAGS = re.compile(r"[:;!]2,([A-Za-z]*)")
_MH_REMOVED = re.compile(r"[,#]\d+")


def is_marked(file_name: str, message: bytes) -> bool:
    """Whether a file of one message is deleted. In a Maildir, its name outranks its header."""
    if flags := _MAILDIR_FLAGS.search(file_name):
        return "T" in flags[1]
    return bool(_MH_REMOVED.fullmatch(file_name)) or is_marked_in_header(message)


def is_marked_in_header(message: bytes) -> bool:
    """Whether the header says so. A client's own field is the first of its name."""
    message = message.lstrip()
    found = _FLAG_FIELD.findall(b"\n" + message[: raw.header_length(message)])
    flags = {name.lower(): value for name, value in reversed(found)}
    return any(_means_deleted(name, value) for name, value in flags.items())


def is_marked_by_apple(property_list: bytes) -> bool:
    """Whether the flags at the end of an `.emlx` file say so."""
    flags = re.search(rb"<key>flags</key>\s*<integer>(\d{1,20})<", property_list)
    return bool(flags and int(flags[1]) & _APPLE_DELETED_BIT)


def _means_deleted(name: bytes, value: bytes) -> bool:
    if name == b"x-imap":  # Dovecot and Pine keep a folder's data in a message that they hide.
        return value.isdigit()
    if name in _DELETED_BITS:
        flags = re.match(rb"(?:\w+-)?([0-9a-fA-F]+)", value)  # Evolution puts an ID first.
        return bool(flags and int(flags[1], 16) & _DELETED_BITS[name])
    return b"D" in value and not value.strip(b"ADFNORTU")
