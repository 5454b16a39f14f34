"""Upgrades the tree of a format 2 file or pickle, which release 0.2 wrote, to format 3."""

from collections.abc import Callable

import numpy as np

from tallybayes._record import Tree
from tallybayes._types import Floats, Names
from tallybayes.tallies.grid import as_crosstabs

_ROUNDING = 1e-12  # A smaller share of a class's weight is what summing it in two orders leaves.


def _statistics(record: Tree) -> Tree:
    fields = record["fields"]
    groups = fields["plan"]["fields"]["groups"]
    for at, tally in enumerate(fields["tallies"]):
        if tally["record"] == "category_counts":
            columns = groups[at]["fields"]["columns"]
            fields["tallies"][at] = _cross_counts(tally, columns, fields["class_weight"])
    return {**record, "record": "statistics"}


def _cross_counts(record: Tree, columns: Names, class_weight: Floats) -> Tree:
    """Categories had a tally of their own, as [classes, values], without the missing cells."""
    values, parts = record["fields"]["values"], []
    for own in np.split(record["fields"]["counts"].T, np.cumsum(list(map(len, values)))[:-1]):
        missing = class_weight - own.sum(axis=0)
        parts += [np.where(missing > _ROUNDING * class_weight, missing, 0)[None], own]
    fields = {
        "columns": list(columns),
        "values": list(map(list, values)),
        "crosstabs": as_crosstabs(np.arange(len(values))),
        "counts": np.ascontiguousarray(np.concatenate(parts)),
    }
    return {"record": "cross_counts", "fields": fields}


def _axes(record: Tree) -> Tree:
    """The axes lay in parallel lists, with all their cuts end to end, and -1 for no cuts."""
    old, specs = record["fields"], []
    all_cuts = np.split(old["cuts"], np.cumsum(np.maximum(old["n_cuts"], 0))[:-1])
    parts = old.get("parts") or [""] * len(all_cuts)
    for column, count, cuts, part in zip(
        old["columns"], old["n_cuts"], all_cuts, parts, strict=True
    ):
        if count >= 0:
            specs.append({"record": "bins", "fields": {"column": column, "cuts": cuts}})
        elif part:
            specs.append({"record": "date_part", "fields": {"column": column, "part": part}})
        else:
            specs.append({"record": "category", "fields": {"column": column}})
    return {"record": "axes", "fields": {"specs": specs}}


def _holder_of_statistics(record: Tree) -> Tree:
    fields = record["fields"]
    fields["statistics"] = fields.pop("ledger")
    return record


def _schema(record: Tree) -> Tree:
    """Format 2 had no units and no zones, so numbers and times are read as they were learnt."""
    fields = record["fields"]
    each = zip(*map(fields.pop, ("kinds", "decimals", "date_orders")), strict=True)
    fields["descriptions"] = [[*description, None] for description in each]
    return record


def _crosstabs(record: Tree) -> Tree:
    record["fields"]["crosstabs"] = record["fields"].pop("tables")
    return record


def _text(record: Tree) -> Tree:
    record["fields"]["normaliser_version"] = 1
    return record


def _weighted_crosstabs(record: Tree) -> Tree:
    """Format 2 fitted its weights to evidence that took a rare class's absence at face value."""
    record["fields"]["minds_rare"] = False
    return {**record, "record": "weighted_crosstabs"}


# By tag, what turns a record of format 2 into today's. The records inside it are already upgraded.
_UPGRADES: dict[str, Callable[[Tree], Tree]] = {
    "axes": _axes,
    "cross_counts": _crosstabs,
    "ledger": _statistics,
    "model": _holder_of_statistics,
    "weighted_tables": _weighted_crosstabs,
    "drop_in": _holder_of_statistics,
    "schema": _schema,
    "text": _text,
    "weighted_text": _text,
}


def upgrade(record: Tree) -> Tree:
    return _UPGRADES[record["record"]](record) if record["record"] in _UPGRADES else record
