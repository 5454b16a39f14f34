"""The mail in the files, folders and mailboxes that a call gives."""

import os
from collections.abc import Iterator
from itertools import chain

from tallybayes._errors import TallybayesError
from tallybayes.cli import output
from tallybayes.cli.bogofilter.options import Options
from tallybayes.mail import _sources
from tallybayes.mail._mail import Mail

_NAMES_AT_ONCE_BYTES = 1024**2


def all_mail(options: Options) -> Iterator[Mail]:
    """Every message that a call gives, by name or as its input. A missing file is refused."""
    if options.is_by_name:
        return _sources.read(chain(*_names(options)), options.store)
    if options.input_file is None:
        options.require_piped_input()
    return _sources.read([options.input_file or "-"], options.store)


def mail_as_named(options: Options) -> Iterator[Iterator[Mail]]:
    """The named messages, as many at a time as have been named: a caller may await each answer.

    For that reason a file that cannot be read gives an empty message, and an error at the end.
    """
    unread = []

    def read(name: str) -> Iterator[Mail]:
        try:
            messages = _sources.read([name], options.store)
            if options.has("M") or os.path.isdir(name):  # noqa: PTH112
                yield from messages
            else:
                yield Mail(name, b"".join(mail.content for mail in messages))
        except (TallybayesError, OSError) as error:
            output.say(output.cause(error))
            unread.append(name)
            yield Mail(name, b"")

    for names in _names(options):
        yield chain.from_iterable(map(read, names))
    if unread:
        raise TallybayesError(f"could not read {len(unread)} of the files, and called them unsure.")


def _names(options: Options) -> Iterator[list[str]]:
    if not options.has("b"):
        yield [options.input_file] if options.input_file else options.names
        return
    with options.open_input() as stream:
        unfinished = b""
        while arrived := stream.read1(_NAMES_AT_ONCE_BYTES):
            *lines, unfinished = (unfinished + arrived).split(b"\n")
            yield _decoded(lines)
        yield _decoded([unfinished])


def _decoded(lines: list[bytes]) -> list[str]:
    return [os.fsdecode(line.removesuffix(b"\r")) for line in lines if line.strip()]
