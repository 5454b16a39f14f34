"""What every kind of term does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from tallybayes._types import Array, Floats, Integers, Name, Names, Value
from tallybayes.features import Features, Numbers, Spec
from tallybayes.terms.distributions import Distribution, NormalPair

Description = dict[Name, dict[str, Any]]


class Contributions(NamedTuple):
    """Evidence before it is summed. By default there is an entry for each row, under one name."""

    names: Names
    evidence: Floats  # [entries, classes]
    values: Callable[[], Sequence[Value]]  # Only a reader needs them, and they are slow to list.
    rows: Integers | None = None  # of each entry
    which: Integers | None = None  # the position of each entry's name
    never_seen: Array | None = None  # a mask of the entries
    note: str = ""

    @classmethod
    def of_column(cls, features: Features, name: Name, evidence: Floats, **rest: Any) -> Self:
        return cls((name,), evidence, lambda: features.cells(name), **rest)


@dataclass(frozen=True, eq=False, kw_only=True)
class Term(ABC):
    """A block of terms of one kind: the columns that they read, and arrays."""

    reads_words: ClassVar[bool] = False

    columns: Names
    weight: float | None = None  # multiplies the evidence, if a learner has fitted one

    @property
    def spec(self) -> Spec:
        """What the encoder has to make of the columns."""
        return Numbers(self.columns)

    @property
    def spec_for_matrix(self) -> Spec:
        """What is enough to score a matrix, though not to explain it."""
        return self.spec

    @property
    def reads_sparse(self) -> bool:
        """Whether a sparse block stays sparse."""
        return False

    @property
    def weighs_gaps(self) -> bool:
        """Whether a missing cell can give evidence."""
        return False

    def add_evidence(self, features: Features, scores: Floats) -> None:
        """Add each row's evidence to `scores`, a C-ordered array of [rows, classes]."""
        if self.weight is None:
            self._add(features, scores)
        elif self.weight != 0:
            evidence = np.zeros_like(scores)
            self._add(features, evidence)
            evidence *= self.weight
            scores += evidence

    def contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]:
        """Yield the evidence by term or word, or else shared among the columns that gave it."""
        for each in self._contributions(features, by_column):
            if self.weight is None:
                yield each
            elif self.weight == 0:  # It silences even infinite evidence.
                yield each._replace(evidence=np.zeros_like(each.evidence))
            else:
                yield each._replace(evidence=self.weight * each.evidence)

    def describe(self, classes: Sequence[Value]) -> Description:
        """Each term's parameters, such as `{class: number}` or `{value: {class: number}}`."""
        weight = {} if self.weight is None else {"weight": self.weight}
        return {name: weight | own for name, own in self._describe(classes).items()}

    def importances(self, class_weight: Floats) -> Floats:
        """Return the mean size of each column's evidence, in rows like those learnt."""
        return self._importances(class_weight) * (1 if self.weight is None else self.weight)

    def distribution(self, column: Name, class_weight: Floats) -> Distribution | None:
        """What was fitted to one of the columns, if that can be said of it alone."""
        return None

    def pair(self, ranked: Sequence[Name]) -> NormalPair | None:
        """What was fitted to the first two of these columns that it reads together, if any."""
        return None

    @abstractmethod
    def _add(self, features: Features, scores: Floats) -> None: ...

    @abstractmethod
    def _contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]: ...

    @abstractmethod
    def _describe(self, classes: Sequence[Value]) -> Description: ...

    @abstractmethod
    def _importances(self, class_weight: Floats) -> Floats: ...


class DensityTerm(Term):
    """A block of terms each of which is the log density of one column of numbers."""

    @abstractmethod
    def _evidence(self, position: int, numbers: Floats) -> Floats:
        """Return the evidence of these numbers in one of the columns, as [numbers, classes]."""

    def _contributions(self, features: Features, by_column: bool) -> Iterator[Contributions]:
        for position, numbers in enumerate(features.floats(self.columns).T):
            evidence = self._evidence(position, numbers)
            yield Contributions.of_column(features, self.columns[position], evidence)


def by_class(classes: Sequence[Value], numbers: Array) -> dict[Value, float]:
    return dict(zip(classes, numbers.tolist(), strict=True))


def ruled_out(zeros: Floats, is_relative: bool) -> Array:
    """Which classes are impossible, given how many factors of zero each score has at alpha 0.

    Where the evidence is relative, the classes with the fewest stand.
    """
    return zeros > (zeros.min(axis=1, keepdims=True) if is_relative else 0)
