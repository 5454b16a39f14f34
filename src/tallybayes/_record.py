"""The base of everything that a model file can hold."""

from dataclasses import dataclass, fields
from typing import Any, ClassVar

import numpy as np


@dataclass(frozen=True, eq=False)
class Record:
    """A frozen dataclass of arrays, tuples, plain values and other records.

    The names of a subclass and of its fields are part of the file format. A field with
    `compare=False`, such as a user's function, is neither compared nor saved.
    """

    types: ClassVar[dict[str, type["Record"]]] = {}

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        Record.types[cls.__name__] = cls

    def contents(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.compare}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record) or type(other) is not type(self):
            return False
        return self is other or all(map(_same, self.contents().values(), other.contents().values()))

    def __hash__(self) -> int:
        return hash(type(self))


def _same(left: Any, right: Any) -> bool:
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        return np.array_equal(left, right)
    if isinstance(left, tuple) and isinstance(right, tuple):
        return left is right or (len(left) == len(right) and all(map(_same, left, right)))
    return bool(left == right)


def require(condition: object, what: str) -> None:
    """Reject a loaded record that is not consistent. Kernels check no bounds, so loading does."""
    if not condition:
        raise ValueError(f"{what} is not consistent")


def require_array(
    array: Any, shape: tuple[int, ...], dtype: type = np.float64, *, signed: bool = False
) -> None:
    """Reject a loaded array of another shape or type, or one that holds impossible numbers."""
    require(isinstance(array, np.ndarray) and array.dtype == dtype, "an array's type")
    require(array.shape == shape, "an array's shape")
    require(np.isfinite(array).all() and (signed or (array >= 0).all()), "an array's content")
