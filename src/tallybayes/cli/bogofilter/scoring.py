"""The calls that give verdicts. What most deliveries do not need is imported where it is used."""

import os
import sys
from collections.abc import Iterable, Iterator

from tallybayes.cli import output
from tallybayes.cli.bogofilter import formats
from tallybayes.cli.bogofilter.options import Options
from tallybayes.mail import _checking, _store
from tallybayes.mail._mail import Mail
from tallybayes.mail._message.raw import stamp
from tallybayes.mail._processes import available_cores
from tallybayes.mail._scoring import UNSURE, Result


def classify(options: Options) -> str | None:
    """Print what the flags ask for. Returns the last verdict, if there was any message."""
    if options.has("u"):
        _store.create(options.store)
    _store.require(options.store)
    verdict = None
    for messages in _given_mail(options):
        scored = _checking.check_all(options.store, messages, options.thresholds, available_cores())
        for mail, result in scored:
            _print(options, mail, result)
            _follow_up(options, mail, result)
            verdict = result.verdict
    return verdict


def pass_through(options: Options) -> str | None:
    """Write each message with its verdict. One that cannot be scored is written as unsure."""
    verdict = failure = None
    for messages in _given_mail(options):
        for mail in messages:
            try:
                result = _judge_in_passing(options, mail)
            except Exception as error:
                result, failure = UNSURE, error
            value = formats.header_value(result)
            output.write(stamp(mail.content, formats.HEADER, value, last=True))
            _follow_up(options, mail, result)
            verdict = result.verdict
    if failure:
        raise failure
    return verdict


def _given_mail(options: Options) -> Iterable[Iterator[Mail]]:
    if not options.is_by_name:
        return [_input_as_mail(options)]
    from tallybayes.cli.bogofilter.mailboxes import mail_as_named

    return mail_as_named(options)


def _input_as_mail(options: Options) -> Iterator[Mail]:
    """The input as one message, or with `-M` as those of an mbox. No byte of it is left out."""
    name = options.input_file or "-"
    with options.open_input() as stream:
        if options.has("M"):
            from tallybayes.mail._sources import mbox

            yield from (Mail(name, message) for message in mbox.split(stream))
        else:
            yield Mail(name, stream.read())


def _judge_in_passing(options: Options, mail: Mail) -> Result:
    if options.registers:
        from tallybayes.cli.bogofilter.learning import register

        register(options, [mail])
    if options.has("u"):
        _store.create(options.store)
    if not options.store.exists():  # An error would hold up all mail until something is learnt.
        output.say(f"warning: the message is unsure: there is no store at {options.store} yet")
        return UNSURE
    return _checking.check(options.store, mail.content, options.thresholds)


def _print(options: Options, mail: Mail, result: Result) -> None:
    if line := formats.line(options, result, mail.name if options.is_by_name else None):
        output.write(os.fsencode(line))
    if options.flags.count("v") > 1:
        from tallybayes.cli.mail_commands import print_clues

        _, clues = _checking.explain(options.store, mail.content, options.thresholds)
        print_clues(clues)
        sys.stdout.flush()


def _follow_up(options: Options, mail: Mail, result: Result) -> None:
    formats.log(options, f"{formats.HEADER}: {formats.header_value(result)}")
    if options.has("u") and result.verdict != "unsure":
        from tallybayes.cli.bogofilter.learning import learn_verdict

        learn_verdict(options, mail, result.verdict)
