"""Where labelled rows come from. A source can be read more than once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats
from tallybayes.columns import Batch
from tallybayes.engine.threads import Summand, add_up

NO_ROWS = "The data has no rows (0 samples). Give at least one."


class Source(ABC):
    n_rows = 0  # of the latest whole pass

    @abstractmethod
    def head(self) -> Batch:
        """The first batch that has rows."""

    @abstractmethod
    def total(self, job: Callable[[int, Batch], Summand]) -> Summand:
        """The sum of `job(number, batch)` over the batches that have rows."""

    def sample(self, size: int, seed: int) -> Batch:
        """At most `size` rows, drawn evenly in one pass and kept in their order."""

        def draw(number: int, batch: Batch) -> _Sample:
            keys = np.random.default_rng([seed, number]).random(batch.table.n_rows)
            return _Sample(batch, keys, size).trimmed()

        return self.total(draw).batch


class Stream(Source):
    """Batches that come one after another, from a callable that starts them anew."""

    def __init__(self, open_batches: Callable[[], Iterable[Batch]]) -> None:
        self._open_batches = open_batches
        self._started: tuple[Batch, Iterator[Batch]] | None = None

    @classmethod
    def of(cls, batch: Batch) -> Self:
        return cls(lambda: [batch])

    def head(self) -> Batch:
        # The next pass goes on from here, so a model that needs one pass can read a pipe.
        if self._started is None:
            batches = (batch for batch in self._open_batches() if batch.table.n_rows)
            first = next(batches, None)
            if first is None:
                raise TallybayesError(NO_ROWS)
            self._started = first, batches
        return self._started[0]

    def __iter__(self) -> Iterator[Batch]:
        first = self.head()
        assert self._started
        rest, self._started = self._started[1], None
        return chain(iter([first]), rest)

    def total(self, job: Callable[[int, Batch], Summand]) -> Summand:
        def results() -> Iterator[Summand]:
            self.n_rows = 0
            for number, batch in enumerate(self):
                self.n_rows += batch.table.n_rows
                yield job(number, batch)

        return add_up(results())


@dataclass(frozen=True)
class _Sample:
    """The rows with the smallest random keys, which is an even draw however they are added."""

    batch: Batch
    keys: Floats
    size: int

    def __add__(self, other: "_Sample") -> "_Sample":
        keys = np.concatenate([self.keys, other.keys])
        return _Sample(self.batch.joined([other.batch]), keys, self.size).trimmed()

    def trimmed(self) -> "_Sample":
        if len(self.keys) <= self.size:
            return self
        kept = np.sort(np.argpartition(self.keys, self.size)[: self.size])
        return _Sample(self.batch.rows(kept), self.keys[kept], self.size)
