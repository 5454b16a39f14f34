"""The whole file: as much of the scorer as the model needs, and then its constants."""

import ast
import inspect
from collections.abc import Iterator

from tallybayes import _limits
from tallybayes.export.portable import Portable
from tallybayes.export.python.features import readers_of
from tallybayes.export.python.literals import Literals
from tallybayes.export.python.scorer import cells, levels, numbers, predicting, words
from tallybayes.export.python.terms import call_for
from tallybayes.schema import dates, spellings
from tallybayes.schema import numbers as written_numbers

_HEADING = '''"""A classifier, exported by Tallybayes. It needs only Python 3.11 or later.

`predict(row)` gives a class, and `predict_proba(row)` each class's probability. A row is a dict
from the names in COLUMNS to values of the types there, or to text as it was written in training.
"""'''
_TYPING = "TYPE_CHECKING = False\nif TYPE_CHECKING:\n    from typing import Any"
# Their constants are copied too, while those of the scorer are the model's.
_PARSERS = _limits, spellings, written_numbers, dates
_SCORER = predicting, cells, levels, numbers, words
_TYPES_OF_VALUES = (
    "from datetime import date, datetime, time, timedelta; from decimal import Decimal"
)


def as_python(model: Portable) -> str:
    terms = []
    for term in model.terms:
        function, arguments = call_for(term, model)
        terms.append((function, 1.0 if term.weight is None else term.weight, arguments))
    values = {
        "CLASSES": list(model.classes),
        "COLUMNS": model.inputs,
        "READERS": readers_of(model),
        "LOG_PRIOR": model.log_prior.tolist(),
        "EMPTY_LOG_PRIOR": model.empty_log_prior,
        "COSTS": list(map(tuple, model.costs)),
        "TERMS": terms,
    }
    if model.totals:
        values["TOTALS"] = tuple(model.totals)
    wanted = {"predict", "predict_points"} if model.totals else {"predict"}
    literals = Literals()
    constants = "\n".join(f"{name} = {literals.of(value)}" for name, value in values.items())
    imports, functions = _scorer({*wanted, *literals.needed})
    imports.sort(key=lambda line: (line.startswith("from"), line))
    head = "\n\n".join([_HEADING, "\n".join(imports), _TYPING])
    return "\n\n\n".join([head, *functions, *literals.packed, f"{constants}\n"])


def _scorer(wanted: set[str]) -> tuple[list[str], list[str]]:
    """The source of the wanted functions and all that they use: the imports, and the rest."""
    definitions = list(_definitions())
    used: set[str] = set()
    while wanted:
        used |= wanted
        sources = (source for names, source in definitions if names & wanted)
        wanted = {name for source in sources for name in _names_in(ast.parse(source))} - used
    kept = dict.fromkeys(source for names, source in definitions if names & used)
    imports = [source for source in kept if source.startswith(("import ", "from "))]
    return imports, [source for source in kept if source not in imports]


def _definitions() -> Iterator[tuple[set[str], str]]:
    """The source of each statement that may be copied, with the names that it defines."""
    yield from _imports(ast.parse(_TYPES_OF_VALUES))
    for module in (*_PARSERS, *_SCORER):
        source = inspect.getsource(module)
        tree, lines = ast.parse(source), source.split("\n")
        yield from _imports(tree)
        for node in tree.body:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            text = "\n".join(lines[first - 1 : node.end_lineno])
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                yield {node.name}, text
            elif isinstance(node, ast.Assign | ast.AugAssign) and module in _PARSERS:
                yield set(filter(str.isupper, _names_in(node, ast.Store))), text


def _imports(tree: ast.Module) -> Iterator[tuple[set[str], str]]:
    for node in tree.body:
        if isinstance(node, ast.Import):
            yield {node.names[0].name}, ast.unparse(node)
        elif isinstance(node, ast.ImportFrom) and "tallybayes" not in str(node.module):
            yield from (({own.name}, f"from {node.module} import {own.name}") for own in node.names)


def _names_in(tree: ast.AST, use: type[ast.expr_context] = ast.Load) -> set[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, use)}
