"""The axis whose values are ranges of a column's numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Self

import numpy as np

from tallybayes._record import require, require_array
from tallybayes._types import Floats
from tallybayes.columns import Kind, Table, compact
from tallybayes.features.axis import Axis, Levels, Reader
from tallybayes.kernels.bins import BinFinder


@dataclass(frozen=True, eq=False)
class Bins(Axis, tag="bins"):
    """Bins, numbered from the lowest. A number that equals a cut lies in the bin below it."""

    reads = Kind.NUMBER
    family_name = "binned"

    cuts: Floats
    values: range = field(init=False, compare=False)  # They follow from the cuts.

    def __post_init__(self) -> None:
        vars(self)["values"] = range(len(self.cuts) + 1)

    @classmethod
    def reader(cls, axes: Sequence[Self]) -> Reader:
        columns = compact(list(dict.fromkeys(axis.column for axis in axes)))
        position = {name: at for at, name in enumerate(columns)}
        finder = BinFinder([position[axis.column] for axis in axes], [axis.cuts for axis in axes])

        def read(table: Table, inputs: Levels, levels: Levels) -> None:
            numbers = table.dense(columns) if table.is_sparse else table.numbers(columns)
            if finder.fill(numbers, levels):
                table.check_numbers(columns, signed=True)

        return read

    def check(self) -> None:
        require_array(self.cuts, (len(self.cuts),), signed=True)
        require((np.diff(self.cuts) > 0).all(), "the order of the cuts")


def bin_labels(cuts: Floats) -> list[str]:
    """Each bin as an interval, with as many digits as it takes to tell the cuts apart."""
    spellings = ([f"{cut:.{digits}g}" for cut in cuts.tolist()] for digits in range(6, 18))
    ends = next(each for each in spellings if len(set(each)) == len(cuts))
    if not ends:
        return ["any number"]
    between = [f"{low} to {high}" for low, high in pairwise(ends)]
    return [f"up to {ends[0]}", *between, f"above {ends[-1]}"]
