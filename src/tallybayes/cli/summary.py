"""What `train` understood of the data, and what in it looks like a mistake."""

import re
from collections.abc import Collection

import numpy as np

from tallybayes._warn import warn
from tallybayes.cli.terminal import figure, print_table, printable
from tallybayes.columns import Kind, Table
from tallybayes.columns.column import Column
from tallybayes.files.readers.names import counted
from tallybayes.files.spellings import warn_of_twins
from tallybayes.models import Model

_MOST_CLASSES = 30
_MOST_COLUMNS = 100
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key)$)|[a-z]I[dD]$")


def totals(model: Model) -> str:
    """Such as '344 rows in 3 classes'."""
    weight = float(model.ledger.class_weight.sum())
    rows = f"a weight of {figure(weight)}" if model.weight else counted(round(weight), "row")
    return f"{rows} in {counted(len(model.classes), 'class')}"


def print_training(model: Model, rows: int, left_out: Collection[str], path: str) -> None:
    """The rows, the classes and each column's family."""
    weighted = (
        f", {totals(model)}" if model.weight else f" in {counted(len(model.classes), 'class')}"
    )
    print(f"Learnt {counted(rows, 'row')}{weighted}.\n")
    by_class = list(zip(model.classes, map(figure, model.ledger.class_weight), strict=True))
    if len(by_class) > _MOST_CLASSES:
        by_class[_MOST_CLASSES:] = [(f"... and {len(by_class) - _MOST_CLASSES:,} more", "")]
    print_table([("class", "weight" if model.weight else "rows"), *by_class], "<>")
    print()
    families = model.family_names()
    families |= dict.fromkeys(model.plan.undecided, "undecided (no values yet)")
    families |= dict.fromkeys(left_out, "ignore")
    if len(families) > _MOST_COLUMNS:
        names: dict[str, list[object]] = {}
        for name, family in families.items():
            names.setdefault(family, []).append(name)
        families = {_some(each): family for family, each in names.items()}
    print_table([("column", "family"), *families.items()])
    print(f"\nSaved the {model.kind} model as {printable(path)}.")


def warn_of_classes(model: Model) -> None:
    """A target with very many classes, or with one, is often the wrong column."""
    count, rows = len(model.classes), model.ledger.class_weight.sum()
    if count > 100 or (count > 20 and rows < 5 * count and not model.weight):
        warn(
            f"the target {model.target!r} has very many classes ({count:,}). "
            "If it is an ID or a quantity, choose another, or cut it into ranges."
        )
    if count == 1:
        warn(f"the target {model.target!r} has only one class, {model.classes[0]!r}")


def warn_of_spellings(model: Model) -> None:
    """Categories such as Yes and yes are often one."""
    for name, holds in model.ledger.inputs().items():
        words = [] if isinstance(holds, Kind) else [v for v in holds if isinstance(v, str)]
        warn_of_twins(words, f"values of column {name!r}", "categories")


def warn_of_ids(head: Table, chosen: Collection[str]) -> None:
    """An ID teaches nothing, or leaks the rows' order. A column with a `chosen` family may stay."""
    for name in head.names:
        if name not in chosen and _looks_like_id(str(name), head.column(name)):
            warn(
                f"column {name!r} looks like an ID, with another value in each row. "
                f"Leave it out with --family {name}=ignore."
            )


def _looks_like_id(name: str, column: Column) -> bool:
    kind, rows = column.kind(), len(column)
    if rows < (5 if _ID_NAME.search(name) else 20):
        return False
    if kind is Kind.CATEGORY:
        return len(column.levels().values) >= 0.98 * rows
    if kind is not Kind.NUMBER:
        return False
    numbers = column.numbers(name)
    if (numbers != np.floor(numbers)).any() or len(np.unique(numbers)) < rows:
        return False
    counts_up = np.ptp(numbers) < 1.5 * rows or (np.diff(numbers) > 0).all()
    return bool(counts_up or _ID_NAME.search(name))


def _some(names: list[object]) -> str:
    rest = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
    return ", ".join(map(str, names[:3])) + rest
