"""What a family is: a way to tally some columns, and to turn the tally into evidence."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._record import Record
from tallybayes._types import Array, Floats, Integers, Name, Names, Value
from tallybayes.columns import Kind, Labels, Table

BLOCK_BYTES = 4 * 2**20
MISSING = "missing"
NEVER_SEEN = "never seen"


@dataclass(frozen=True, eq=False)
class Tally(Record, ABC):
    """Raw float64 statistics of some columns, by class. It is never changed once made.

    Both sides of `+` and `-` have the same classes and columns, in the same order.
    """

    @abstractmethod
    def __add__(self, other: Self) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self) -> Self:
        """Raises `NeverLearnt` if a count would go below zero."""

    @abstractmethod
    def select_classes(self, chosen: Integers) -> Self:
        """The classes at these positions. At -1 stands a class that has learnt nothing."""

    def select_columns(self, chosen: Integers) -> Self:
        """The columns at these positions. At -1 stands a column that was wholly missing."""
        raise TallybayesError("The columns are in another order. Train with one order throughout.")

    @abstractmethod
    def check(self, n_classes: int, n_columns: int) -> None:
        """Reject a tally from a damaged file, with `require`."""


class Terms(NamedTuple):
    """Evidence before it is summed: entry i adds `evidence[i]` to the scores of row `rows[i]`."""

    rows: Integers
    names: Sequence[Name]
    values: Sequence[Value]
    evidence: Floats  # [entries, classes]
    notes: Sequence[str]  # MISSING, NEVER_SEEN or ""

    @classmethod
    def of_column(
        cls, name: Name, values: Sequence[Value], evidence: Floats, unseen: Array | None = None
    ) -> Self:
        """An entry for each row of a block."""
        notes = [MISSING if value is None else "" for value in values]
        for row in () if unseen is None else np.flatnonzero(unseen):
            notes[row] = notes[row] or NEVER_SEEN
        return cls(np.arange(len(values)), [name] * len(values), values, evidence, notes)


class Likelihood(ABC):
    """Estimated parameters of some columns, laid out for scoring."""

    columns: Names

    @abstractmethod
    def add_evidence(self, block: Table, scores: Floats) -> None:
        """Add log p(cells | class) to `scores`, a C-ordered array of [rows, classes]."""

    @abstractmethod
    def terms(self, block: Table) -> Iterator[Terms]:
        """The same evidence, by column, pair or word."""

    @abstractmethod
    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        """Each column's parameters, each as `{class: number}` or `{value: {class: number}}`."""


OwnTally = TypeVar("OwnTally", bound=Tally)


@dataclass(frozen=True, eq=False)
class Family(Record, ABC, Generic[OwnTally]):
    """Its fields are its options, or its structure. Columns of equal families form one group."""

    name: ClassVar[str]
    reads: ClassVar[Kind] = Kind.NUMBER  # tells a file's reader what to make of the cells
    solitary: ClassVar[bool] = False  # each column is a group of its own
    reads_sparse: ClassVar[bool] = False  # else a sparse block is made small, and then dense
    couples_classes: ClassVar[bool] = False  # one class's rows can change another's tally

    @abstractmethod
    def tally(self, block: Table, columns: Names, labels: Labels) -> OwnTally: ...

    @abstractmethod
    def estimate(self, tally: OwnTally, columns: Names, alpha: float) -> Likelihood:
        """A class or a value of weight zero gives no NaN, and changes nothing for the others."""

    def inputs(self, tally: OwnTally, columns: Names) -> dict[Name, Kind | Sequence[Value]]:
        """What each column holds: NUMBER, PROSE, or for categories the values learnt."""
        return dict.fromkeys(columns, self.reads)

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        """The least input that is worth a tally of its own."""
        return max(BLOCK_BYTES, 32 * n_classes * n_columns)

    def check(self, tally: OwnTally, n_columns: int) -> None:
        """Reject, with `require`, a loaded structure that does not fit its tally."""


class NeverLearnt(TallybayesError):
    def __init__(self) -> None:
        super().__init__(
            "These rows were not all learnt: forgetting them would take a count below zero. "
            "Pass the very rows, labels and weights that the model learnt. It is unchanged."
        )


def subtract_counts(counts: Floats, removed: Floats) -> Floats:
    """The difference, with what rounding leaves of an emptied count set to zero."""
    left = counts - removed
    dust = 1e-14 * counts.max(initial=0)
    if (left < -1e-6 * removed - dust).any():
        raise NeverLearnt
    left[(left <= 1e-10 * counts + dust) & (removed > 0)] = 0
    return left


def select(array: Array, chosen: Integers, axis: int = 0) -> Array:
    """The slices at these positions, with zeros at -1."""
    shape = (*array.shape[:axis], len(chosen), *array.shape[axis + 1 :])
    selected = np.zeros(shape, array.dtype)
    found = chosen >= 0
    selected.swapaxes(0, axis)[found] = array.swapaxes(0, axis)[chosen[found]]
    return selected


def by_class(classes: Sequence[Value], numbers: Array) -> dict[Value, float]:
    return dict(zip(classes, numbers.tolist(), strict=True))
