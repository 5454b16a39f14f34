"""Columns of numbers, each normal within a class."""

from dataclasses import dataclass

from tallybayes._errors import TallybayesError
from tallybayes._types import Names
from tallybayes.columns import Labels, Table
from tallybayes.families.base import BLOCK_BYTES, Family, Likelihood
from tallybayes.families.moments import Moments
from tallybayes.families.normal import Normal


@dataclass(frozen=True, eq=False)
class Gaussian(Family[Moments]):
    """A normal density for each class and column, with the variance divided by n - `ddof`.

    A class's variance is floored at a thousandth of the column's typical one, so that a constant
    class is no infinite spike. A constant column gives no evidence.

    >>> import tallybayes as tb
    >>> model = tb.NaiveBayes(tb.Gaussian(ddof=1)).fit([[0], [2], [4], [6]], list("aabb"))
    >>> model.describe()["columns"][0]["variance"]
    {'a': 2.0, 'b': 2.0}
    """

    name = "gaussian"
    reads_sparse = True

    ddof: int = 0

    def __post_init__(self) -> None:
        if self.ddof not in (0, 1):
            raise TallybayesError(f"ddof is {self.ddof!r}. Give 0 or 1.")

    def tally(self, block: Table, columns: Names, labels: Labels) -> Moments:
        return Moments.of(block, columns, labels)

    def estimate(self, tally: Moments, columns: Names, alpha: float) -> Likelihood:
        return Normal.estimate(columns, tally, self.ddof)

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        return max(2 * BLOCK_BYTES, 512 * n_classes * n_columns)
