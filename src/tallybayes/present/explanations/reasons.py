"""The few strongest reasons for each of many decisions, with no Python object for each term."""

from typing import NamedTuple

import numpy as np

from tallybayes._types import Array, Floats, Integers, Name
from tallybayes.columns import Table
from tallybayes.models import Model
from tallybayes.present.explanations.rows import lead_of, runners_up
from tallybayes.scorecard.term import Contributions


class Reasons(NamedTuple):
    """The arrays are [ranks, rows], from the strongest down. A row may run out of reasons."""

    names: list[Name]
    which: Integers  # the position of a reason's column among the names, or -1 for no reason
    evidence: Floats  # above 0
    words: Array  # of a text column: the word that is the reason; else None


def strongest_reasons(model: Model, block: Table, probabilities: Floats, count: int) -> Reasons:
    """The columns and words that speak most for each row's decision, against its runner-up.

    `block` answers to the model's names, and has the given probabilities.
    """
    first = model.decide(probabilities)
    risks = model.risks(probabilities) if model.settings.costs else None
    second = runners_up(first, probabilities, risks)
    names: dict[Name, int] = {}
    parts = [
        _candidates(each, first, second, names, count)
        for each in model.scorecard.by_column(block, keep_words=True)
    ]
    which, evidence = (np.concatenate([part[at] for part in parts]) for at in range(2))
    rows = np.arange(block.n_rows)
    best, strengths = np.zeros((count, len(rows)), np.int64), np.zeros((count, len(rows)))
    for rank in range(count):
        best[rank] = evidence.argmax(axis=0)
        strengths[rank] = evidence[best[rank], rows]
        evidence[best[rank], rows] = 0
    words, top = np.full(best.shape, None), 0
    for own, _, spelt in parts:
        if spelt is not None:
            ranks, chosen = np.nonzero((best >= top) & (best < top + len(own)) & (strengths > 0))
            words[ranks, chosen] = spelt[best[ranks, chosen] - top, chosen]
        top += len(own)
    return Reasons(list(names), np.where(strengths > 0, which[best, rows], -1), strengths, words)


def _candidates(
    each: Contributions, first: Integers, second: Integers, names: dict[Name, int], count: int
) -> tuple[Integers, Floats, Array | None]:
    """At most `count` for each row, as [candidates, rows]: name, evidence and word."""
    entries = np.arange(len(each.evidence))
    if each.rows is None:
        position = names.setdefault(each.names[0], len(names))
        leads = lead_of(each.evidence, entries, first, second)
        return np.full((1, len(first)), position), leads[None], None

    leads = lead_of(each.evidence, entries, first[each.rows], second[each.rows])
    order = np.lexsort((-leads, each.rows))
    ranks = entries - np.searchsorted(each.rows[order], each.rows[order])
    kept = order[ranks < count]
    places, shape = (ranks[ranks < count], each.rows[kept]), (count, len(first))
    which, evidence, words = np.zeros(shape, np.int64), np.zeros(shape), None
    evidence[places] = leads[kept]
    if each.which is None:
        which[places] = names.setdefault(each.names[0], len(names))
        words = np.full(shape, None)
        words[places] = np.array(each.values(), object)[kept]
    else:
        which[places] = [names.setdefault(each.names[at], len(names)) for at in each.which[kept]]
    return which, evidence, words
