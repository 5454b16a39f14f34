"""What a family is: a way to tally some columns, and to estimate terms from the tally."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Self, TypeVar

from tallybayes._record import Record
from tallybayes._types import Name, Names, Value
from tallybayes.columns import Kind, Labels
from tallybayes.features import Features, Numbers, Spec
from tallybayes.schema.index import Index
from tallybayes.tallies.base import Tally
from tallybayes.terms.term import Term

BLOCK_BYTES = 4 * 2**20


OwnTally = TypeVar("OwnTally", bound=Tally)


@dataclass(frozen=True, eq=False)
class Family(Record, ABC, Generic[OwnTally]):
    """A distribution for some columns, whose fields are its options or its structure.

    Columns of equal families form one group.
    """

    name: ClassVar[str]
    reads: ClassVar[Kind] = Kind.NUMBER  # tells the schema what to make of the cells
    solitary: ClassVar[bool] = False  # each column is a group of its own
    reads_sparse: ClassVar[bool] = False  # else a sparse block is made small, and then dense
    couples_classes: ClassVar[bool] = False  # one class's rows can change another's tally

    def spec(self, columns: Names) -> Spec:
        """What the encoder has to make of the columns, for `tally`."""
        return Numbers(columns)

    @abstractmethod
    def tally(self, features: Features, columns: Names, labels: Labels) -> OwnTally: ...

    @abstractmethod
    def estimate(self, tally: OwnTally, columns: Names, alpha: float) -> list[Term]:
        """Estimate terms. A class or value of weight zero gives no NaN, and changes no other."""

    def checked_estimate(self, tally: OwnTally, columns: Names, alpha: float) -> list[Term]:
        """Estimate the terms, or refuse if there is not the memory for it."""
        tally.check_memory("Estimating the model")
        return self.estimate(tally, columns, alpha)

    def name_of(self, term: Name) -> str:
        """The family that users are told of, for a column or another of its terms."""
        return self.name

    def inputs(self, tally: OwnTally, columns: Names) -> dict[Name, Kind | Sequence[Value]]:
        """What each column holds: NUMBER, PROSE, or for categories the values learnt."""
        return dict.fromkeys(columns, self.reads)

    def select_columns(self, tally: OwnTally, columns: Names, wanted: Names) -> OwnTally:
        """The tally of `columns`, laid out for the `wanted` ones, of which some may be new."""
        return tally.select_columns(Index(columns).find(wanted))

    def block_bytes(self, n_classes: int, n_columns: int) -> float:
        """The least input that is worth a tally of its own."""
        return max(BLOCK_BYTES, 32 * n_classes * n_columns)

    def check(self, tally: OwnTally, n_columns: int) -> None:
        """Reject, with `require`, a loaded structure that does not fit its tally."""

    def reconcile(self, other: "Family[Any] | None") -> Self:
        """Return this family as it reads once its tally is added to that of the other."""
        return self

    def tokenizer_name(self, tally: OwnTally) -> str | None:
        """The name of the tokenizer that made the tally, if the family reads words."""
        return None

    def with_tokenizer(self, tally: OwnTally, function: Any) -> tuple[Self, OwnTally]:
        """A loaded family and its tally, with the user's function that a file cannot hold."""
        return self, tally
