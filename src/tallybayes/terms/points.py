"""A scorecard's evidence: whole points, and the scale that turns their total into odds."""

from dataclasses import dataclass, replace
from math import log, log2
from numbers import Real

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._record import Record
from tallybayes._types import Floats, Integers
from tallybayes.kernels.lanes import ClassArray
from tallybayes.terms.lookup import Lookup

_LARGEST = 10**6  # Totals then fit a database's integer.


@dataclass(frozen=True, eq=False)
class Scale(Record, tag="scale"):
    """A scale on which `points` means `odds` to 1 against the event, and `pdo` more double that."""

    points: float
    odds: float
    pdo: float

    def __post_init__(self) -> None:
        for name, least in (("points", -_LARGEST), ("odds", 0), ("pdo", 0)):
            number = getattr(self, name)
            if not isinstance(number, Real) or not least < float(number) <= _LARGEST:
                raise TallybayesError(
                    f"{name} is {number!r:.60}. Give a number above {least:,}, up to {_LARGEST:,}."
                )
            value = float(number)
            object.__setattr__(self, name, int(value) if value.is_integer() else value)

    @property
    def step(self) -> float:
        """The log-odds that one point is worth."""
        return log(2) / self.pdo

    @property
    def even(self) -> float:
        """The total at which both classes are equally likely."""
        return self.points - self.pdo * log2(self.odds)

    def totals(self, logs: Floats, event: int) -> Integers:
        """Return the whole points nearest to each row of scores or log-probabilities."""
        return np.rint(self.even + (logs[:, 1 - event] - logs[:, event]) / self.step).astype(int)


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Lookup):
    """A lookup of whole points, for the class that is not the event. The weight is a point's worth.

    Points add up exactly before they are weighted, so equal totals give equal probabilities.
    """

    def importances(self, class_weight: Floats) -> Floats:
        log_odds = ClassArray(self.evidence.rows * (self.weight or 1))
        return replace(self, evidence=log_odds)._importances(class_weight)
