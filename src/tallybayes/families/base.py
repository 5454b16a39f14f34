"""What a family is: a way to tally some columns, and to turn the tally into evidence."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np

from tallybayes._record import Record
from tallybayes._types import Array, Floats, Integers, Name, Names, Value
from tallybayes.columns import Kind, Labels, Table
from tallybayes.tallies.base import Tally

BLOCK_BYTES = 4 * 2**20
MISSING = "missing"
NEVER_SEEN = "never seen"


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

    def tokenizer_name(self, tally: OwnTally) -> str | None:
        """The name of the tokenizer that made the tally, if the family reads words."""
        return None

    def with_tokenizer(self, tally: OwnTally, function: Any) -> tuple[Self, OwnTally]:
        """A loaded family and its tally, with the user's function that a file cannot hold."""
        return self, tally


def by_class(classes: Sequence[Value], numbers: Array) -> dict[Value, float]:
    return dict(zip(classes, numbers.tolist(), strict=True))
