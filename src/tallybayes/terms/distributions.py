"""What a term has fitted to a column or two in each class, in the forms that a plot can draw."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from tallybayes._types import Floats, Integers, Name, Value
from tallybayes.columns import Kind, Table
from tallybayes.features import MISSING, Axes, Axis


class CategoryShares(NamedTuple):
    axis: Axis
    values: Sequence[Value]
    shares: Floats  # [values, classes]

    @property
    def name(self) -> Name:
        return self.axis.name

    @property
    def is_ordered(self) -> bool:
        """Whether the values are in an order of their own, as weekdays are."""
        return self.axis.reads is Kind.DATE

    def read(self, table: Table) -> Integers:
        """Each row's position among the values, or -1."""
        levels, _ = Axes((self.axis,)).read(table)
        return np.maximum(levels[0], MISSING, dtype=np.int64) - 1


class BinShares(NamedTuple):
    cuts: Floats
    shares: Floats  # [bins, classes]


class Density(NamedTuple):
    at: Callable[[Floats], Floats]  # from numbers to [numbers, classes]
    span: tuple[float, float]  # holds nearly all of each class
    is_of_counts: bool = False


class TellingWords(NamedTuple):
    by_class: list[dict[str, float]]  # ln p(word | class) / p(word | other classes)


class NormalPair(NamedTuple):
    """Two of the columns that a term reads together."""

    title: str
    columns: tuple[Name, Name]
    mean: Floats  # [classes, 2]
    covariance: Floats  # [classes, 2, 2]


Distribution: TypeAlias = CategoryShares | BinShares | Density | TellingWords
