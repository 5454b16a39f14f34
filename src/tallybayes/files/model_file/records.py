"""From a tree of any format to its records. Only a class that declares a tag can be built."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from tallybayes._errors import TallybayesError
from tallybayes._record import FORMAT, Record, Tree, require
from tallybayes.families import FAMILIES, family_named

# The module that declares each tag, imported when a tree has that tag. A family that users name
# needs no line here, since its tag is its name; nor does a record that lies in a family's file,
# or a feature spec, whose file in `features/` is named by its tag.
_MODULES = {
    "drop_in": "estimators.drop_ins.fitted",
    "one_parent": "families.structured.dependence",
    "every_parent": "families.structured.dependence",
    "discriminants": "families.structured.discriminants",
    "card": "families.structured.card",
    "scale": "terms.points",
    "card_model": "models.card",
    "scaled": "families.structured.scaled",
    "weighted_crosstabs": "families.structured.weighted_crosstabs",
    "weighted_text": "families.structured.weighted_text",
    "statistics": "models.statistics",
    "model": "models.model",
    "history": "models.history",
    "input": "models.history",
    "plan": "models.plan",
    "group": "models.plan",
    "settings": "models.settings",
    "schema": "schema.schema",
    "comoments": "tallies.comoments",
    "histograms": "tallies.histograms",
    "histogram": "tallies.histograms",
    "moments": "tallies.moments",
    "product_sums": "tallies.products",
    "sums": "tallies.sums",
    "cross_counts": "tallies.cross_counts",
    "word_counts": "tallies.words",
    "bags": "text.bags",
    "vocabulary": "text.vocabulary",
}


class NewerFormat(TallybayesError):
    """Content that is whole, but not for this release."""


def check_format(version: int, source: object) -> None:
    if version > FORMAT:
        raise NewerFormat(
            f"{source} has format {version}, which is newer than this release reads ({FORMAT}). "
            "Upgrade Tallybayes."
        )
    require(version in range(1, FORMAT + 1), "the format version")


def from_tree(tree: Tree, version: int) -> Any:
    """The record of which `Record.as_tree` gave this tree, in a release of that format."""
    if version == 1:
        from tallybayes.files.model_file import format_1

        return format_1.with_schema(from_tree(_map_records(tree, format_1.upgrade, list), 2))
    if version == 2:
        from tallybayes.files.model_file import format_2

        tree = _map_records(tree, format_2.upgrade, list)
    return _map_records(tree, _build, tuple)


def _map_records(node: Any, change: Callable[[Tree], Any], sequence: type) -> Any:
    """Change each record of a tree, from the inside out, and make each list a `sequence`."""
    if isinstance(node, list):
        is_flat = {list, dict}.isdisjoint(map(type, node))
        return sequence(node if is_flat else (_map_records(n, change, sequence) for n in node))
    if not isinstance(node, dict):
        return node
    fields = {name: _map_records(each, change, sequence) for name, each in node["fields"].items()}
    return change({**node, "fields": fields})


def _build(node: Tree) -> Any:
    fields, unsaved = node["fields"], node.get("unsaved", {})
    if "class" not in node:
        return _class_tagged(node["record"])(**fields, **unsaved)
    # A user's subclass may have any constructor, so it is filled in without calling it.
    record = object.__new__(node["class"])
    if node["record"] is not None:
        vars(record).update(vars(_class_tagged(node["record"])(**fields)))
    vars(record).update(unsaved)
    return record


def _class_tagged(tag: str) -> type[Record]:
    if tag in FAMILIES:
        return family_named(tag)
    if tag not in Record.by_tag:
        require(tag.isidentifier(), "a tag")
        import_module(f"tallybayes.{_MODULES.get(tag, f'features.{tag}')}")
    return Record.by_tag[tag]
