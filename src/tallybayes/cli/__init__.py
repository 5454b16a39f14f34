"""The command line. Only the module of the chosen command is imported, to start quickly."""

import sys
from importlib import import_module

from tallybayes._errors import TallybayesError, suggest

_COMMANDS = {
    "train": "learn a model from a table or a folder of documents",
    "predict": "classify new rows or documents",
    "evaluate": "estimate a model's error on data that it has not seen",
    "explain": "show the evidence for a decision",
    "inspect": "show what a model has learnt",
    "report": "write an HTML report with plots",
    "update": "teach a saved model more rows",
    "forget": "take rows out of a saved model",
    "merge": "add up models that were trained apart",
    "mail": "learn and filter spam",
}


def main(arguments: list[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("-h", "--help"):
        for command, summary in _COMMANDS.items():
            print(f"  {command:10}{summary}")
        return 0
    if name not in _COMMANDS:
        print(f"tallybayes: no command {name!r}. {suggest(name, _COMMANDS)}", file=sys.stderr)
        return 2
    try:
        return import_module(f"tallybayes.cli.{name}").main(rest)
    except (TallybayesError, OSError) as error:
        print(f"tallybayes: {error}", file=sys.stderr)
        return 1
