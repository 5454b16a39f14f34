"""Tables that the vector loops can load from, several classes at a time."""

from math import prod
from typing import Self

import numpy as np

from tallybayes._types import Array, Floats

WIDTH = 8  # float64 numbers in the widest vector


class ClassTable:
    """A number for each row and class. `flat` is padded, so a vector can start at any cell."""

    def __init__(self, rows: Array) -> None:
        self.shape = rows.shape
        self.flat = _aligned(rows.size + WIDTH)
        self.flat[rows.size :] = 0
        self.rows[...] = rows

    @classmethod
    def zeros(cls, shape: tuple[int, ...]) -> Self:
        """For the caller to fill, through `rows`."""
        table = cls.__new__(cls)
        table.shape, table.flat = shape, np.zeros(prod(shape) + WIDTH)
        return table

    @property
    def rows(self) -> Floats:
        return self.flat[:-WIDTH].reshape(self.shape)


def _aligned(size: int) -> Floats:
    """An empty array that starts on a cache line, so that its rows straddle few of them."""
    spare = np.empty(size + WIDTH)
    start = -spare.ctypes.data // 8 % WIDTH
    return spare[start : start + size]
