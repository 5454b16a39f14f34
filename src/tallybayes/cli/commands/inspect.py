"""`tallybayes inspect`: print what `describe` gives."""

from tallybayes.cli.output import printable
from tallybayes.cli.shared.options import Parser


def main(arguments: list[str]) -> int:
    """Run the command."""
    parser = Parser(
        "inspect",
        "Show a model's classes, each column's parameters, and each class's most telling words.",
        "penguins.tb",
    )
    parser.add_model_file()
    parser.add_argument("--json", action="store_true", help="print every parameter, as one object")
    options = parser.parse(arguments)

    from tallybayes.files.model_file import load
    from tallybayes.present.inspect import as_json, as_lines

    model = load(options.model_file)
    if options.json:
        print(as_json(model))
        return 0
    for line in as_lines(model):
        print(printable(line))
    return 0
