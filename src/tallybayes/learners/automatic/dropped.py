"""The columns that a model of raw data leaves out, unless they are given a family."""

from collections.abc import Mapping
from typing import Any

from tallybayes._types import Name
from tallybayes._warn import warn
from tallybayes.columns import Batch, Kind
from tallybayes.columns.column import Column
from tallybayes.columns.frame import Frame
from tallybayes.columns.kinds import CATEGORICAL
from tallybayes.families import IGNORE
from tallybayes.models.plan import Plan
from tallybayes.schema.identifiers import names_the_rows, numbers_the_rows

COUNTER = "looks like an ID or a time stamp that merely follows the order of the rows"
IDENTIFIER = "looks like an ID, since nearly every row has another value"
_GIVEN_GROUPS = ""  # The user named it, so there is nothing to say.
_FAMILY_TO_KEEP = {COUNTER: "binned", IDENTIFIER: "categorical"}
_FIRST_ROWS = 50


def columns_to_drop(sample: Batch, plan: Plan, families: Any) -> dict[Name, str]:
    """The reason for each column that holds the groups, or that names or numbers the rows.

    The sample's table is as the plan reads it. Only identifiers go if no other column would stay.
    """
    if not (families is None or isinstance(families, Mapping)) or sample.table.is_sparse:
        return {}
    table, given = sample.table, families or {}
    if isinstance(table.names, range) and not isinstance(table, Frame):
        return {}
    reasons = {}
    for name in plan.used:
        if name in given:
            continue
        column, kind = table.column(name), plan.schema.fields[name].kind
        if isinstance(name, str) and _is_same(column, sample.groups):
            reasons[name] = _GIVEN_GROUPS
        elif kind is Kind.NUMBER and numbers_the_rows(name, column):
            reasons[name] = COUNTER
        elif kind in CATEGORICAL and names_the_rows(column):
            reasons[name] = IDENTIFIER
    if len(reasons) < len(plan.used):
        return reasons
    return {name: reason for name, reason in reasons.items() if reason == IDENTIFIER}


def with_ignored(families: Any, names: Mapping[Name, str]) -> Any:
    """The `families` argument that also leaves out these columns."""
    return {**(families or {}), **dict.fromkeys(names, IGNORE)} if names else families


def tell_of_dropped(reasons: Mapping[Name, str]) -> None:
    for name, reason in reasons.items():
        if reason in _FAMILY_TO_KEEP:
            warn(
                f"column {name!r} {reason}, and is left out. "
                f"To use it, give it the family {_FAMILY_TO_KEEP[reason]!r}."
            )


def _is_same(column: Column, groups: Column | None) -> bool:
    if groups is None:
        return False
    first_then_all = slice(_FIRST_ROWS), slice(None)
    return all(column.rows(rows).values() == groups.rows(rows).values() for rows in first_then_all)
