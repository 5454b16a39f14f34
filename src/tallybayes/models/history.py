"""The record of the inputs that commands have taught a model, which makes them safe to repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from tallybayes._record import Record, require
from tallybayes.schema.spellings import fold


@dataclass(frozen=True, eq=False)
class Input(Record, tag="input"):
    """A file, a folder of documents, or the rows that a database gave."""

    name: str  # without its folders, which those who are given the model need not learn
    digest: str
    part: str  # its sheet or partition, without which equal bytes need not be equal rows
    target: str
    weight: str | None
    rows: int = 0

    @property
    def content(self) -> tuple[str, ...]:
        """What two inputs share if they teach the same rows, whatever they are named."""
        return self.digest, self.part, fold(self.target), fold(self.weight or "")


@dataclass(frozen=True, eq=False)
class History(Record, tag="history"):
    """An input is `learnt` once for each time that the model holds its rows."""

    learnt: tuple[Input, ...] = ()
    forgotten: tuple[Input, ...] = ()

    def __add__(self, other: Self) -> Self:
        learnt = self.learnt + other.learnt
        return type(self)(learnt, _without(self.forgotten + other.forgotten, learnt))

    def learn(self, inputs: Sequence[Input]) -> Self:
        """Return the history after these inputs are learnt."""
        return self + type(self)(tuple(inputs))

    def forget(self, inputs: Sequence[Input]) -> Self:
        """Return the history after these inputs are forgotten, each of them once."""
        learnt = list(self.learnt)
        contents = [each.content for each in learnt]
        for each in inputs:
            if each.content in contents:
                at = contents.index(each.content)
                del learnt[at], contents[at]
        return type(self)(tuple(learnt), _without((*self.forgotten, *inputs), learnt))

    def check(self) -> None:
        """Reject a history from a damaged file."""
        for each in self.learnt + self.forgotten:
            texts = each.name, *each.content
            require(all(type(text) is str for text in texts) and type(each.rows) is int, "an input")


def _without(inputs: Sequence[Input], unwanted: Sequence[Input]) -> tuple[Input, ...]:
    """Return one input for each content that the unwanted ones do not have."""
    by_content = {each.content: each for each in inputs}
    for each in unwanted if by_content else ():
        by_content.pop(each.content, None)
    return tuple(by_content.values())
