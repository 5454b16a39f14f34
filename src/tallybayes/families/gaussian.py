"""Columns of numbers, each normal within a class."""

from dataclasses import dataclass

from tallybayes._errors import TallybayesError
from tallybayes._record import require
from tallybayes._types import Names
from tallybayes.columns import Labels
from tallybayes.families.base import BLOCK_BYTES, Family
from tallybayes.families.estimation.normal import along_components, mean_and_variance
from tallybayes.features import Features
from tallybayes.tallies.comoments import CoMoments
from tallybayes.tallies.moments import Moments
from tallybayes.terms.quadratic import Quadratic
from tallybayes.terms.term import Term


@dataclass(frozen=True, eq=False)
class Gaussian(Family[Moments | CoMoments], tag="gaussian"):
    """A normal density for each class and column, with the variance divided by n - `ddof`.

    A class's variance is floored at a thousandth of the column's typical one, so that a constant
    class is no infinite spike. A constant column gives no evidence.

    With `decorrelate`, the columns are first standardised and rotated to their principal
    components. A missing cell then counts as its column's mean.

    >>> import tallybayes as tb
    >>> model = tb.NaiveBayes(tb.Gaussian(ddof=1)).fit([[0], [2], [4], [6]], list("aabb"))
    >>> model.describe()["columns"][0]["variance"]
    {'a': 2.0, 'b': 2.0}
    """

    name = "gaussian"

    ddof: int = 0
    decorrelate: bool = False

    def __post_init__(self) -> None:
        if self.ddof not in (0, 1):
            raise TallybayesError(f"ddof is {self.ddof!r}. Give 0 or 1.")
        if self.decorrelate not in (False, True):
            raise TallybayesError(f"decorrelate is {self.decorrelate!r}. Give true or false.")

    @property
    def reads_sparse(self) -> bool:  # type: ignore[override]
        return not self.decorrelate

    def tally(self, features: Features, columns: Names, labels: Labels) -> Moments | CoMoments:
        return (CoMoments if self.decorrelate else Moments).of(features, columns, labels)

    def estimate(self, tally: Moments | CoMoments, columns: Names, alpha: float) -> list[Term]:
        if isinstance(tally, CoMoments):
            return [along_components(tally, columns, self.ddof)]
        mean, variance = mean_and_variance(tally, self.ddof)
        return [Quadratic(columns=columns, mean=mean, variance=variance)]

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        per_column = 512 + 32 * n_columns * self.decorrelate
        return max(4 * BLOCK_BYTES, per_column * n_classes * n_columns)

    def check(self, tally: Moments | CoMoments, n_columns: int) -> None:
        require(isinstance(tally, CoMoments if self.decorrelate else Moments), "a Gaussian tally")
