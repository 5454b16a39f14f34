"""The evidence of categories, bins and dates."""

from bisect import bisect_left

from tallybayes.export.python.scorer.predicting import add, cell, log_sum_exp, no_evidence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def lookup(row: "Any", axes: "Any", tables: "Any", never_seen: "int | None") -> "list[float]":
    """Each table adds the evidence in one of its cells."""
    return looked_up(levels_of(row, axes, never_seen), tables)


def mixture(row: "Any", axes: "Any", members: "Any", never_seen: "int | None") -> "list[float]":
    """The members' likelihoods, summed."""
    levels = levels_of(row, axes, never_seen)
    by_member = [looked_up(levels, tables) for tables in members]
    return [log_sum_exp(scores) for scores in zip(*by_member, strict=True)]


def levels_of(row: "Any", axes: "Any", never_seen: "int | None") -> "dict[int, int | None]":
    """Level 0 is a missing cell. A level of None silences the tables that it is in."""
    levels = {}
    for axis, (column, level_of, known) in axes.items():
        value = cell(row, column)
        levels[axis] = 0 if value is None else (level_of(value, known) or never_seen)
    return levels


def looked_up(levels: "Any", tables: "Any") -> "list[float]":
    scores = no_evidence()
    for _name, sizes, evidence in tables:
        position = 0
        for axis, size in sizes.items():
            if levels[axis] is None:
                break
            position = position * size + levels[axis]
        else:
            add(scores, evidence[position * len(scores) : (position + 1) * len(scores)])
    return scores


def bin_level(number: float, cuts: "Any") -> int:
    return 1 + bisect_left(cuts, float(number))


def number_level(number: float, levels: "dict[float, int]") -> "int | None":
    return levels.get(float(number) if isinstance(number, str) else number)


def string_level(value: object, levels: "dict[str, int]") -> "int | None":
    return levels.get(str(value))


def date_level(value: object, levels: "dict[str, int]") -> "int | None":
    return levels.get(as_datetime(value).isoformat())


def weekday_level(value: object, levels: "dict[int, int]") -> "int | None":
    return levels.get(as_datetime(value).weekday())


def hour_level(value: object, levels: "dict[int, int]") -> "int | None":
    return levels.get(as_datetime(value).hour)


def month_level(value: object, levels: "dict[int, int]") -> "int | None":
    return levels.get(as_datetime(value).month - 1)


def as_datetime(value: object) -> "Any":
    """A date, a datetime or ISO text, by the clock as it is written."""
    from datetime import datetime

    return datetime.fromisoformat(str(value)).replace(tzinfo=None)
