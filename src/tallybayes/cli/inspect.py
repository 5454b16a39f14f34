"""`tallybayes inspect`: print what `describe` gives."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

from tallybayes.cli.options import Parser
from tallybayes.cli.terminal import figure, print_table, printable

_MOST_VALUES = 50
_CLASSES_ABREAST = 8
_DEEPEST = 20


def main(arguments: list[str]) -> int:
    """Run the command."""
    parser = Parser(
        "inspect",
        "Show a model's classes, each column's parameters, and each class's most telling words.",
        "penguins.tb",
    )
    parser.add_model_file()
    options = parser.parse(arguments)

    from tallybayes.files.model_file import load

    model = load(options.model_file)
    described, settings = model.describe(), model.settings
    prior = settings.prior if isinstance(settings.prior, str) else "given"
    of_target = f" of {printable(model.target)}" if model.target else ""
    alpha = "" if model.kind == "auto" else f"alpha {settings.alpha:g} and "
    print(f"The {model.kind} model{of_target}, with {alpha}the {prior} prior\n")
    shares = ((c, figure(described["weight"][c]), figure(p)) for c, p in described["prior"].items())
    print_table([("class", "rows", "prior"), *shares], "<>")
    if settings.costs:
        print()
        costs = ((true, predicted, figure(loss)) for true, predicted, loss in settings.costs)
        print_table([("true", "predicted", "loss"), *costs], "<<>")
    columns = described["columns"]
    _print_tree({name: own["parent"] for name, own in columns.items() if "parent" in own})
    joint = {name: own["weight"] for name, own in columns.items() if own["family"] == "interaction"}
    for name, parameters in columns.items():
        if name not in joint:
            _print_column(name, parameters, model.classes)
    if joint:
        print()
        heaviest = sorted(joint, key=joint.__getitem__, reverse=True)
        print_table(
            [("interaction", "weight"), *((_title(n), figure(joint[n])) for n in heaviest)], "<>"
        )
    return 0


def _print_tree(parents: Mapping[Any, Any]) -> None:
    children: dict[Any, list[Any]] = {}
    for name, parent in parents.items():
        children.setdefault(parent, []).append(name)
    if parents:
        print("\nEach column depends on the class, and on the column that it stands under:")
    waiting = [(root, 0) for root in reversed(children.get(None, []))]
    while waiting:  # A chain of columns can be deeper than Python recurses.
        name, depth = waiting.pop()
        under = f" (under {parents[name]})" if depth > _DEEPEST else ""
        print("  " * (1 + min(depth, _DEEPEST)) + printable(f"{name}{under}"))
        waiting += [(child, depth + 1) for child in reversed(children.get(name, []))]


def _title(name: object) -> object:
    return " + ".join(map(str, name)) if isinstance(name, tuple) else name


def _print_column(name: object, parameters: Mapping[str, Any], classes: Sequence[Any]) -> None:
    facts = [
        f"{key} {_shown(value)}"
        for key, value in parameters.items()
        if key not in ("family", "cuts") and not isinstance(value, Mapping | None)
    ]
    print(f"\n{printable(_title(name))}: {printable(', '.join([parameters['family'], *facts]))}")
    tables = {key: value for key, value in parameters.items() if isinstance(value, Mapping)}
    for label, words in tables.pop("telling words", {}).items():
        print(f"  {printable(label)}: {printable(', '.join(words))}")
    rows = [row for key, table in tables.items() for row in _rows(key, table)]
    for start in range(0, len(classes) if rows else 0, _CLASSES_ABREAST):
        some = classes[start : start + _CLASSES_ABREAST]
        body = ((heading, *(_shown(cells.get(c, "")) for c in some)) for heading, cells in rows)
        print_table([("", *some), *body], "<>", indent=2)


def _rows(heading: str, table: Mapping[Any, Any]) -> list[tuple[str, Mapping[Any, Any]]]:
    """Nested mappings as rows, each with the keys that lead to a mapping by class."""
    if not any(isinstance(inner, Mapping) for inner in table.values()):
        return [(heading, table)] if table else []
    start = "" if heading == "probability" else f"{heading}: "
    first = islice(table.items(), _MOST_VALUES)
    rows = [row for key, inner in first for row in _rows(f"{start}{str(key)[:60]}", inner)]
    if len(table) > _MOST_VALUES:
        rows.append((f"... and {len(table) - _MOST_VALUES:,} more", {}))
    return rows


def _shown(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_shown, value[:_MOST_VALUES]))
    return figure(value) if isinstance(value, float) else str(value)
