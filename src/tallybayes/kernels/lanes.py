"""Tables that the vector loops can load from, several classes at a time."""

from math import prod
from typing import Self

import numpy as np

from tallybayes._types import Array, Floats

WIDTH = 8  # float64 numbers in the widest vector


class ClassTable:
    """A number for each row and class. `flat` is padded, so a vector can start at any cell."""

    def __init__(self, rows: Array) -> None:
        self.shape, self.flat = rows.shape, _padded(rows.size)
        self.rows[...] = rows

    @classmethod
    def empty(cls, shape: tuple[int, ...]) -> Self:
        """For the caller to fill, through `rows`."""
        table = cls.__new__(cls)
        table.shape, table.flat = shape, _padded(prod(shape))
        return table

    @property
    def rows(self) -> Floats:
        return self.flat[:-WIDTH].reshape(self.shape)


def _padded(size: int) -> Floats:
    """It starts on a cache line, so that its rows straddle few of them. Only the padding is set."""
    spare = np.empty(size + 2 * WIDTH)
    start = -spare.ctypes.data // 8 % WIDTH
    spare[start + size :] = 0
    return spare[start : start + size + WIDTH]
