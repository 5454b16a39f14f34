"""How a group of columns that keeps a family of its own takes part in AutoBayes."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from tallybayes._limits import IMPOSSIBLE
from tallybayes._types import Array, Floats, Integers
from tallybayes.engine import Source, add_up
from tallybayes.families.base import Family
from tallybayes.families.structured.scaled import Scaled
from tallybayes.features import Encoder, encode
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.models.plan import Group
from tallybayes.models.settings import Settings

_MOST_EVIDENCE = 1e3  # stands in for the infinite evidence of an impossible value


@dataclass(frozen=True)
class GroupTerms(ABC):
    """Offers left-out evidence, and takes the weights that were fitted to it.

    The family that it then gives is tallied like any other, by `Statistics.of`.
    """

    group: Group
    holdout: Holdout
    source: Source

    @property
    @abstractmethod
    def n_terms(self) -> int: ...

    @property
    def most_rows(self) -> int:
        """How many rows are enough to fit these weights, if the model has no table to fit."""
        return self.holdout.n_rows

    @abstractmethod
    def left_out_evidence(self, rows: Integers) -> Array:
        """Score some rows of a holdout of two classes or more, as [terms, rows, classes]."""

    @abstractmethod
    def weighted(self, weights: Floats, biases: Floats) -> Family[Any]:
        """The family that gives the terms these weights. `biases` has one for each class."""


class ScaledTerms(GroupTerms):
    """One term: the evidence of a family that the user chose."""

    n_terms = 1

    def left_out_evidence(self, rows: Integers) -> Floats:
        return cross_validated(self.group, self.holdout, rows).sum(axis=0, keepdims=True)

    def weighted(self, weights: Floats, biases: Floats) -> Scaled:
        return Scaled(self.group.family, float(weights[0]))


def cross_validated(group: Group, holdout: Holdout, rows: Integers) -> Floats:
    """Score each fold by the other folds' tallies of the group, as [terms, rows, classes]."""
    family, columns, folds = group.family, group.columns, holdout.folds
    table, labels = holdout.sample.table, holdout.sample.labels()
    scored, encoder = np.unique(folds[rows]), Encoder([family.spec(columns)])
    # The folds in which no row is scored are always learnt, and so are tallied as one.
    parts = np.where(np.isin(folds, scored), np.searchsorted(scored, folds), len(scored))
    members = [np.flatnonzero(parts == part) for part in range(parts.max() + 1)]
    encoded = ((encoder.encode(table.rows(own)), labels.rows(own)) for own in members)
    tallies = [family.tally(features, columns, own) for features, own in encoded]
    by_term: dict[int, Floats] = defaultdict(lambda: np.zeros((len(rows), len(labels.classes))))
    for part in range(len(scored)):
        is_held = parts[rows] == part
        rest, held = add_up(tallies[:part] + tallies[part + 1 :]), table.rows(rows[is_held])
        for at, term in enumerate(family.estimate(rest, columns, Settings().alpha)):
            scores = np.zeros((held.n_rows, len(labels.classes)))
            term.add_evidence(encode(held, term.spec), scores)
            by_term[at][is_held] = np.maximum(scores, IMPOSSIBLE)
    evidence = np.array(list(by_term.values()))
    evidence -= evidence.max(axis=2, keepdims=True)
    return np.maximum(evidence, -_MOST_EVIDENCE)
