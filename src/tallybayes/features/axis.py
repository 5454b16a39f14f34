"""What every axis is: the spec of a feature that has a few values, which are read as levels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tallybayes._record import Record
from tallybayes._types import Name, Value
from tallybayes.columns import Kind, Table
from tallybayes.columns.levels import Factor
from tallybayes.schema.index import Index

MISSING, NEVER_SEEN = 0, -1

Levels: TypeAlias = NDArray[np.int32]
"""[axes, rows]: MISSING, NEVER_SEEN, or v + 1 for an axis's value v."""

Values: TypeAlias = tuple[Sequence[Value], ...]
"""Each axis's values: its categories, or the range of its bins."""

Reader: TypeAlias = Callable[[Table, Levels, Levels], Values | None]
"""Takes a table and the levels of the axes' inputs, and fills in the axes' levels, which are 0.

If some axis has no values of its own, it returns the values of each.
"""


@dataclass(frozen=True, eq=False)
class Axis(Record):
    """A kind of axis defines `factorize`, or else a `reader` that reads many axes in one call.

    Without `values` it takes those of each block, as a tally does. A term knows its values.
    """

    reads: ClassVar[Kind] = Kind.CATEGORY  # what its column holds
    family_name: ClassVar[str] = "categorical"  # as users are told

    column: Name
    values: Sequence[Value] | None = field(default=None, kw_only=True)

    @property
    def name(self) -> Name:
        return self.column

    @property
    def inputs(self) -> tuple["Axis", ...]:
        """The axes from whose levels this one is read, if it is not read from cells."""
        return ()

    @cached_property
    def index(self) -> Index:
        return Index(self.values or ())

    def factorize(self, table: Table) -> Factor:
        """Number the values that the rows have on this axis."""
        raise NotImplementedError

    def cells(self, table: Table) -> list[Value]:
        """Each row's value, as an explanation shows it."""
        return table.column(self.column).values()

    @classmethod
    def reader(cls, axes: Sequence[Self]) -> Reader:
        """Prepare to read all of a model's axes of this kind."""

        def read(table: Table, inputs: Levels, levels: Levels) -> Values:
            pairs = zip(axes, levels, strict=True)
            return tuple(axis.fill_levels(axis.factorize(table), own) for axis, own in pairs)

        return read

    def fill_levels(self, factor: Factor, levels: Levels) -> Sequence[Value]:
        """Write each row's level, matching each distinct value once, and return the values."""
        if self.values is None:
            levels[:] = factor.codes + 1
            return tuple(factor.values)
        by_code = np.array([*self.index.levels(factor.values), MISSING], np.int32)
        by_code.take(factor.codes, out=levels, mode="wrap")  # That mode makes no copy.
        return self.values

    def check(self) -> None:
        """Reject an axis from a damaged file, with `require`."""

    def __hash__(self) -> int:
        return hash((type(self), self.column, len(self.values or ())))
