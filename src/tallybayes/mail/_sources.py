"""Where messages come from: a file, an mbox, a Maildir, a folder of these, or standard input."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple
from warnings import warn

from tallybayes._errors import TallybayesError, TallybayesWarning
from tallybayes.mail._raw import ENVELOPE

# Archives, Outlook's files, documents and pictures: scoring their bytes would mean nothing.
_NOT_MAIL = (
    *(b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"PK\x03\x04", b"!BDN", b"\xd0\xcf\x11\xe0"),
    *(b"SQLite format 3", b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"// <!-- <mdb:mork"),
)


class Mail(NamedTuple):
    name: str
    content: bytes


def read(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Mail]:
    """Every message under these paths, one at a time. A missing path is refused at once."""
    sources = []
    for path in paths:
        if path == "-":
            sources.append(_split(sys.stdin.buffer, "-"))
        elif path and Path(path).is_dir():
            sources.append(_read_folder(Path(path)))
        elif path and Path(path).exists():
            sources.append(_read_file(Path(path)))
        else:
            raise TallybayesError(
                f"{os.fspath(path)!r} does not exist. Name a message, an mbox, a Maildir or a "
                "folder of messages, or - for standard input."
            )
    return chain.from_iterable(sources)


def only(messages: Iterator[Mail], path: object) -> Mail:
    """The message of a source that must hold just one."""
    first = next(messages, None)
    if first is None or next(messages, None):
        amount = "no message" if first is None else "several messages"
        raise TallybayesError(f"{path} holds {amount}. Give one message.")
    return first


def _read_folder(folder: Path) -> Iterator[Mail]:
    # Of a Maildir, `tmp` holds unfinished deliveries, and the rest are indexes and other mailboxes.
    boxes = [box for box in (folder / "cur", folder / "new") if box.is_dir()]
    is_maildir = len(boxes) == 2 or (boxes and (folder / "tmp").is_dir())
    for parent in boxes if is_maildir else [folder]:
        with os.scandir(parent) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if entry.name.startswith("."):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _read_folder(Path(entry))
            elif entry.is_file():
                try:
                    yield from _read_file(Path(entry))
                except (FileNotFoundError, TallybayesError) as error:
                    # Mail clients rename messages as they are read, and leave indexes about.
                    warn(f"skipped a file: {error}", TallybayesWarning, stacklevel=2)


def _read_file(path: Path) -> Iterator[Mail]:
    with path.open("rb") as file:
        if path.suffix.lower() == ".eml" or path.parent.name in ("cur", "new"):
            yield from _whole(file.read(), str(path))
        else:
            yield from _split(file, str(path))


def _split(file: BinaryIO, name: str) -> Iterator[Mail]:
    """The messages of an mbox, as `name:1`, `name:2`...; or the one message of any other file."""
    lines = [b""]
    for line in file:
        lines.append(line)
        if line.strip():
            break
    if lines[-1].startswith(b"From ") and b"\rFrom " in lines[-1]:
        raise TallybayesError(f"the lines of the mbox {name} end in CR. Save it with LF or CRLF.")
    if not ENVELOPE.match(lines[-1].removeprefix(b"\xef\xbb\xbf")):
        yield from _whole(b"".join(lines) + file.read(), name)
        return
    number = 1
    for line in file:
        if line.startswith(b"From ") and ENVELOPE.match(line):
            yield Mail(f"{name}:{number}", b"".join(lines))
            lines, number = [], number + 1
        lines.append(line)
    yield Mail(f"{name}:{number}" if number > 1 else name, b"".join(lines))


def _whole(content: bytes, name: str) -> Iterator[Mail]:
    if content.startswith(_NOT_MAIL):
        raise TallybayesError(
            f"{name} is not mail as text. Unpack it, or export it as .eml files or an mbox."
        )
    if content:
        yield Mail(name, content)
