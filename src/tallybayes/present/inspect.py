"""What a model's `describe` gives, as lines to read or as JSON."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import isfinite
from typing import Any

from tallybayes._layout import aligned, figure
from tallybayes.models import Model
from tallybayes.models.card import CardModel
from tallybayes.present import card

_MOST_VALUES = 50
_CLASSES_ABREAST = 8
_DEEPEST = 20


def as_json(model: Model) -> str:
    """Every key is a string, and a number that is not finite is null."""
    described = model.describe()
    if isinstance(model, CardModel):
        described["card"] = [line._asdict() for line in card.card_lines(model)]
    for key, inputs in (("inputs", model.history.learnt), ("forgotten", model.history.forgotten)):
        if inputs:
            described[key] = [each.contents() for each in inputs]
    return json.dumps(_for_json(described), default=str, allow_nan=False)


def as_lines(model: Model) -> Iterator[str]:
    """Lay a description out in lines, cutting long lists short. The caller must escape them."""
    if isinstance(model, CardModel):
        yield from card.as_text(model).split("\n")
        yield from _history(model)
        return
    described = model.describe()
    terms = described["columns"]
    yield _heading(model)
    yield ""
    weight, prior = described["weight"], described["prior"]
    shares = ((label, figure(weight[label]), figure(prior[label])) for label in prior)
    yield from aligned([("class", "rows", "prior"), *shares], "<>")
    if costs := model.settings.costs:
        losses = ((true, predicted, figure(loss)) for true, predicted, loss in costs)
        yield ""
        yield from aligned([("true", "predicted", "loss"), *losses], "<<>")
    yield from _history(model)
    yield from _tree({name: own["parent"] for name, own in terms.items() if "parent" in own})

    # Terms that have nothing but a weight to show, as interactions do, share a table.
    weights: dict[str, dict[Any, float]] = {}
    for name, parameters in terms.items():
        if isinstance(name, tuple) and parameters.keys() == {"family", "weight"}:
            weights.setdefault(parameters["family"], {})[name] = parameters["weight"]
        else:
            yield from _term(name, parameters, model.classes)
    for family, own in weights.items():
        heaviest = sorted(own, key=own.__getitem__, reverse=True)
        rows = ((_title(name), figure(own[name])) for name in heaviest)
        yield ""
        yield from aligned([(family, "weight"), *rows], "<>")


def _heading(model: Model) -> str:
    settings = model.settings
    prior = settings.prior if isinstance(settings.prior, str) else "given"
    of_target = f" of {model.target}" if model.target else ""
    alpha = "" if model.kind == "auto" else f"alpha {settings.alpha:g} and "
    return f"The {model.kind} model{of_target}, with {alpha}the {prior} prior"


def _history(model: Model) -> Iterator[str]:
    for verb, inputs in (("learnt", model.history.learnt), ("forgotten", model.history.forgotten)):
        rows = [
            (
                f"{each.name} ({each.part})" if each.part else each.name,
                each.digest[:16],
                f"{each.rows:,}",
            )
            for each in inputs
        ]
        if rows:
            yield ""
            yield from aligned([(f"input {verb}", "digest", "rows"), *rows], "<<>")


def _tree(parents: Mapping[Any, Any]) -> Iterator[str]:
    children: dict[Any, list[Any]] = {}
    for name, parent in parents.items():
        children.setdefault(parent, []).append(name)
    if parents:
        yield ""
        yield "Each column depends on the class, and on the column that it stands under:"
    waiting = [(root, 0) for root in reversed(children.get(None, []))]
    while waiting:  # A chain of columns can be deeper than Python recurses.
        name, depth = waiting.pop()
        under = f" (under {parents[name]})" if depth > _DEEPEST else ""
        yield "  " * (1 + min(depth, _DEEPEST)) + f"{name}{under}"
        waiting += [(child, depth + 1) for child in reversed(children.get(name, []))]


def _term(name: object, parameters: Mapping[str, Any], classes: Sequence[Any]) -> Iterator[str]:
    facts = [
        f"{key} {_shown(value)}"
        for key, value in parameters.items()
        if key not in ("family", "cuts") and not isinstance(value, Mapping | None)
    ]
    yield ""
    yield f"{_title(name)}: {', '.join([parameters['family'], *facts])}"
    nested = {key: value for key, value in parameters.items() if isinstance(value, Mapping)}
    for label, words in nested.pop("telling words", {}).items():
        yield f"  {label}: {', '.join(words)}"
    rows = [row for key, mapping in nested.items() for row in _rows(key, mapping)]
    if not rows:
        return
    for start in range(0, len(classes), _CLASSES_ABREAST):
        some = classes[start : start + _CLASSES_ABREAST]
        body = ((heading, *(_shown(cells.get(c, "")) for c in some)) for heading, cells in rows)
        yield from (f"  {line}" for line in aligned([("", *some), *body], "<>"))


def _rows(heading: str, mapping: Mapping[Any, Any]) -> list[tuple[str, Mapping[Any, Any]]]:
    """Nested mappings as rows, each with the keys that lead to a mapping by class."""
    if not any(isinstance(inner, Mapping) for inner in mapping.values()):
        return [(heading, mapping)] if mapping else []
    start = "" if heading == "probability" else f"{heading}: "
    first = islice(mapping.items(), _MOST_VALUES)
    rows = [row for key, inner in first for row in _rows(f"{start}{str(key)[:60]}", inner)]
    if len(mapping) > _MOST_VALUES:
        rows.append((f"... and {len(mapping) - _MOST_VALUES:,} more", {}))
    return rows


def _shown(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_shown, value[:_MOST_VALUES]))
    return figure(value) if isinstance(value, float) else str(value)


def _title(name: object) -> str:
    return " + ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _for_json(value: Any) -> Any:
    if isinstance(value, Mapping):
        members: dict[str, Any] = {}
        for key, inner in value.items():
            name = _title(key)
            # A string keeps its name, and what would be spelt like it gives way.
            while name in members or (name != key and name in value):
                name += f" ({type(key).__name__})"
            members[name] = _for_json(inner)
        return members
    if isinstance(value, list | tuple):
        return [_for_json(each) for each in value]
    return None if isinstance(value, float) and not isfinite(value) else value
