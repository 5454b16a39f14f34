"""The evidence of categories, bins and dates."""

from bisect import bisect_left

from tallybayes.export.python.scorer.predicting import cell, log_sum_exp, no_evidence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def lookup(row: "Any", axes: "Any", crosstabs: "Any", never_seen: "int | None") -> "list[float]":
    """Each crosstab adds the evidence in one of its cells."""
    return looked_up(levels_of(row, axes, never_seen), crosstabs)


def mixture(row: "Any", axes: "Any", members: "Any", never_seen: "int | None") -> "list[float]":
    """The members' likelihoods, summed."""
    levels = levels_of(row, axes, never_seen)
    by_member = [looked_up(levels, crosstabs) for crosstabs in members]
    return [log_sum_exp(scores) for scores in zip(*by_member, strict=True)]


def trees(row: "Any", inputs: "Any", leaves: "Any", crosstabs: "Any") -> "list[float]":
    """Each tree adds the evidence of the node at which the row ends."""
    return lookup(levels_of(row, inputs, None), leaves, crosstabs, None)


def levels_of(row: "Any", axes: "Any", never_seen: "int | None") -> "dict[int, int | None]":
    """Read a row's levels. 0 is missing, and None silences the crosstabs that it is in."""
    levels = {}
    for axis, (level_of, arguments) in axes.items():
        level = level_of(row, *arguments)
        levels[axis] = never_seen if level is None else level
    return levels


def looked_up(levels: "Any", crosstabs: "Any") -> "list[float]":
    found = [no_evidence()]
    n_classes = len(found[0])
    for _name, sizes, evidence in crosstabs:
        position = 0
        for axis, size in sizes.items():
            if levels[axis] is None:
                break
            position = position * size + levels[axis]
        else:
            found.append(evidence[position * n_classes : (position + 1) * n_classes])
    return list(map(sum, zip(*found, strict=True)))


def bin_level(row: "Any", column: "Any", cuts: "Any") -> int:
    value = cell(row, column)
    return 0 if value is None else 1 + bisect_left(cuts, float(value))


def leaf_level(levels: "Any", nodes: "Any") -> int:
    """The leaf that a row's levels lead to, or the first node that cannot place them."""
    node = 0
    while True:
        axis, last_left, left, if_missing = nodes[4 * node : 4 * node + 4]
        if not left or levels[axis] is None:
            return node
        child = left + (levels[axis] > last_left) if levels[axis] else if_missing
        if not child:
            return node
        node = child


def known_level(row: "Any", column: "Any", key_of: "Any", levels: "Any") -> "int | None":
    """The level of a cell's key, or None if that was never seen."""
    value = cell(row, column)
    return 0 if value is None else levels.get(key_of(value))


def as_number(value: "Any") -> "Any":
    return value if isinstance(value, int) else float(value)


def as_iso_date(value: object) -> str:
    return as_datetime(value).isoformat()


def weekday_of(value: object) -> int:
    return as_datetime(value).weekday()


def hour_of_date(value: object) -> int:
    return as_datetime(value).hour


def month_of(value: object) -> int:
    return as_datetime(value).month - 1


def as_datetime(value: object) -> "Any":
    """A date, a datetime or ISO text, by the clock as it is written."""
    from datetime import datetime

    return datetime.fromisoformat(str(value)).replace(tzinfo=None)
