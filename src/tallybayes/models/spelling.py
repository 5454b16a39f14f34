"""Joining the categories and classes that differ only in letter case, once they are all counted."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tallybayes._types import Name, Value
from tallybayes.columns import ordered
from tallybayes.models.statistics import Statistics
from tallybayes.schema.cleanups import for_categories, with_cleanups
from tallybayes.schema.letter_case import case_folding, case_twins
from tallybayes.schema.schema import Schema


def fold_categories(statistics: Statistics, *earlier: Statistics) -> Statistics:
    """Add up the categories that are one word, but where an `earlier` tally kept such apart."""
    fields, foldings = dict(statistics.plan.schema.fields if statistics.categories else {}), {}
    for name, values in statistics.categories.items():
        known = [each.categories.get(name, ()) for each in earlier]
        if len(values) in map(len, known):  # None is new, as in most batches of a stream.
            continue
        folding = case_folding(values)
        if folding and not any(map(case_twins, known)):
            foldings[name] = folding
            needed = for_categories(list(folding), list(folding.values()))
            fields[name] = with_cleanups(fields[name], needed.cleanups, needed.variants)
    if not foldings:
        return statistics

    def respell(name: Name, values: Sequence[Value]) -> Sequence[Value]:
        return [foldings[name].get(each, each) for each in values] if name in foldings else values

    plan = replace(statistics.plan, schema=Schema.of((own, (n,)) for n, own in fields.items()))
    pairs = zip(plan.groups, statistics.tallies, strict=True)
    tallies = tuple(tally.respell(group.columns, respell) for group, tally in pairs)
    return replace(statistics, plan=plan, tallies=tallies)


def fold_labels(statistics: Statistics, folding: Mapping[Value, str]) -> Statistics:
    """Respell the classes, and add up those that become one."""
    labels = [folding.get(label, label) for label in statistics.classes]
    if tuple(labels) == statistics.classes:
        return statistics
    bias = tuple((folding.get(label, label), each) for label, each in statistics.plan.bias)
    statistics = replace(statistics, plan=replace(statistics.plan, bias=bias))
    positions = {label: at for at, label in enumerate(labels)}
    classes = ordered(positions)
    total = statistics.select_classes(classes, np.array([positions[each] for each in classes]))
    for at, label in enumerate(labels):
        if positions[label] != at:
            total += statistics.select_classes((label,), np.array([at]))
    return total
