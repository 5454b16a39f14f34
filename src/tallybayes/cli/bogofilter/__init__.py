"""`tallybayes-bogofilter`: the spam filter behind bogofilter's flags, exit codes and header."""

import sys

from tallybayes._errors import TallybayesError
from tallybayes.cli import output, spare_the_collector
from tallybayes.cli.bogofilter import formats
from tallybayes.cli.bogofilter.options import HELP, Options, asks_to_pass_through, parse
from tallybayes.mail._scoring import EXIT_STATUSES

_ERROR = 3


def main(arguments: list[str] | None = None) -> int:
    """Answer one call, and return its exit status."""
    if arguments is None:
        spare_the_collector()
    with output.saying_warnings():
        try:
            return _run(_parse(sys.argv[1:] if arguments is None else arguments))
        except (Exception, KeyboardInterrupt) as error:
            output.report_failure(error)
            return _ERROR


def _parse(arguments: list[str]) -> Options:
    """The options. If they are refused, a caller that counts on `-p` still gets its mail back."""
    try:
        return parse(arguments)
    except TallybayesError:
        if asks_to_pass_through(arguments) and not sys.stdin.isatty():
            output.write(sys.stdin.buffer.read())
        raise


def _run(options: Options) -> int:
    if options.has("h") or options.has("V"):
        print(HELP if options.has("h") else formats.version(), flush=True)
        return 0
    if options.registers and not options.has("p"):
        from tallybayes.cli.bogofilter import learning, mailboxes

        learning.register(options, mailboxes.all_mail(options))
        return 0
    from tallybayes.cli.bogofilter import scoring

    verdict = scoring.pass_through(options) if options.has("p") else scoring.classify(options)
    return 0 if options.has("e") or verdict is None else EXIT_STATUSES[verdict]
