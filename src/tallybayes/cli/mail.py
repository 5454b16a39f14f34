"""`tallybayes mail`: its options, and the exit statuses that mail tools act on."""

import argparse
import sys
from pathlib import Path
from typing import NoReturn

from tallybayes._errors import TallybayesError
from tallybayes.cli import output
from tallybayes.mail._checking import check
from tallybayes.mail._message.raw import stamp
from tallybayes.mail._scoring import HAM_THRESHOLD, SPAM_THRESHOLD, UNSURE, Thresholds
from tallybayes.mail._store import default_path

_NO_VERDICT = 3  # `check` exits 0, 1 or 2 with a verdict, so none of those may mean a failure.
_TRY_AGAIN = 75  # EX_TEMPFAIL: the delivery agent keeps the message.

_PATH = "a message, an mbox, a Maildir, a folder of messages, or - for standard input"
_COMMANDS = {
    "learn": (
        "learn messages as spam or as ham, or move them to the other class",
        "learn --spam ~/Maildir/.Junk --ham ~/Maildir/.Archive",
    ),
    "forget": ("take messages out of the store", "forget message.eml"),
    "check": ("print the verdict, score and name of each message", "check ~/Maildir"),
    "filter": (
        "copy a message from standard input to standard output, with a verdict header",
        "filter < message.eml > marked.eml",
    ),
    "explain": ("list the tokens that decided a verdict", "explain message.eml"),
    "stats": ("show what the store holds", "stats --db work.db"),
}
_STATUSES = {
    "check": "exit status:\n  0 spam, 1 ham, 2 unsure; 0 for several messages; 3 for any failure",
    "filter": "exit status:\n  0 if the message was written, even as unsure; 75 if it was not",
}


class _UsageError(TallybayesError):
    pass


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise _UsageError(f"{message}. See '{self.prog} --help'.")


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=80)  # Asking the terminal would slow each delivery.


def main(arguments: list[str]) -> int:
    """Run one mail command, and return its exit status."""
    name, arguments = _command_first(arguments or ["--help"])
    with output.saying_warnings():
        try:
            if name == "filter" and not {"-h", "--help"} & set(arguments):
                return _filter(arguments)
            options = _parse(name, arguments)
            # Imported here, because `filter` must not wait for what the others need.
            from tallybayes.cli import mail_commands

            status = getattr(mail_commands, options.command)(options)
            sys.stdout.flush()
        except SystemExit:  # Raised once the help is printed.
            return 0
        except (Exception, KeyboardInterrupt) as error:
            output.report_failure(error)
            return _failure_status(name, error)
    return status


def _failure_status(name: str | None, error: BaseException) -> int:
    if name == "filter":
        return _TRY_AGAIN
    if name in ("check", None):  # No known command may well be a mistyped `check`.
        return _NO_VERDICT
    if isinstance(error, KeyboardInterrupt):
        return 130
    return 2 if isinstance(error, _UsageError) else 1


def _filter(arguments: list[str]) -> int:
    """Pass the message on whatever goes wrong in scoring it, a mistyped option included."""
    if sys.stdin.isatty():
        raise _UsageError("give the message on standard input: tallybayes mail filter < FILE")
    message = sys.stdin.buffer.read()
    try:
        options = _parse("filter", arguments)
        result = check(options.db, message, options.thresholds)
    except Exception as error:
        output.say(f"warning: the message goes through as unsure: {output.cause(error)}")
        result = UNSURE
    value = f"{result.verdict}, score={result.score:.10f}"
    output.write(stamp(message, "X-Tallybayes", value))
    return 0


def _command_first(arguments: list[str]) -> tuple[str | None, list[str]]:
    """The command's name, and the arguments with any options before it moved after it."""
    for place, word in enumerate(arguments):
        if word in _COMMANDS and (place == 0 or arguments[place - 1] != "--db"):
            return word, [word, *arguments[:place], *arguments[place + 1 :]]
    return None, arguments


def _parse(chosen: str | None, arguments: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="tallybayes mail",
        description="Learn and filter spam.",
        epilog=_examples("learn", "check"),
        formatter_class=_Formatter,
    )
    commands = parser.add_subparsers(
        dest="command", required=True, title="commands", metavar="COMMAND"
    )
    for name in [chosen] if chosen else _COMMANDS:
        summary = _COMMANDS[name][0]
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=f"{_examples(name)}\n\n{_STATUSES.get(name, '')}",
            formatter_class=_Formatter,
        )
        _add_options(command, name)
    options, unknown = parser.parse_known_args(arguments)
    if unknown:
        example = f"tallybayes mail {_COMMANDS[options.command][1]}"
        command.error(f"unrecognized arguments: {' '.join(unknown)}. An example is '{example}'")
    options.db = default_path() if options.db is None else Path(options.db).expanduser()
    if "spam_threshold" in options:
        options.thresholds = Thresholds(options.spam_threshold, options.ham_threshold)
    return options


def _examples(*names: str) -> str:
    return "example:" + "".join(f"\n  tallybayes mail {_COMMANDS[name][1]}" for name in names)


def _add_options(command: argparse.ArgumentParser, name: str) -> None:
    add = command.add_argument
    if name == "learn":
        for label, meaning in (("spam", "unwanted mail"), ("ham", "good mail")):
            text = f"{meaning}: {_PATH}"
            add(f"--{label}", action="extend", nargs="+", default=[], metavar="PATH", help=text)
    if name == "forget":
        add("paths", nargs="+", metavar="PATH", help=_PATH)
    if name == "check":
        add("paths", nargs="*", metavar="PATH", help=f"{_PATH} (the default)")
    if name == "explain":
        add("path", metavar="PATH", help="one message, or - for standard input")
    if name in ("check", "filter", "explain"):
        for label, side, default in (
            ("spam", "from", SPAM_THRESHOLD),
            ("ham", "up to", HAM_THRESHOLD),
        ):
            text = f"{label} is {side} this score (default: {default})"
            add(f"--{label}-threshold", type=float, default=default, metavar="SCORE", help=text)
    add("--db", metavar="FILE", help="the store (default: tallybayes/mail.db in your data folder)")
