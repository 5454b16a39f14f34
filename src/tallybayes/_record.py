"""The base of everything that a model file or a pickle can hold."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any, ClassVar

import numpy as np

from tallybayes import _unpickle_record
from tallybayes._types import Array

FORMAT = 3

# A record as plain data: {"record": tag, "fields": {name: value}}, with a list for each tuple.
Tree = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Record:
    """A frozen dataclass of arrays, tuples, plain values and other records.

    A class that is saved declares its tag, as in `class Sums(Tally, tag="sums")`. The tag and the
    names of the fields are part of the file format; the name of the class is not. A field with
    `compare=False`, such as a user's function, is neither compared nor saved, but is pickled.
    """

    by_tag: ClassVar[dict[str, type["Record"]]] = {}
    _tag: ClassVar[str | None] = None

    def __init_subclass__(cls, tag: str | None = None) -> None:
        super().__init_subclass__()
        if tag is None:
            return
        if Record.by_tag.get(tag, cls).__module__ != cls.__module__:
            raise TypeError(f"The tag {tag!r} belongs to {Record.by_tag[tag]}.")
        cls._tag = tag
        Record.by_tag[tag] = cls

    def contents(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._compared_fields()}

    @classmethod
    @cache
    def _compared_fields(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.compare]

    def arrays(self) -> Iterator[Array]:
        """Yield the arrays of this record, and of the records in it."""
        for value in self.contents().values():
            is_nested = isinstance(value, tuple) and value and isinstance(value[0], _NESTED)
            for each in value if is_nested else [value]:
                if isinstance(each, np.ndarray):
                    yield each
                elif isinstance(each, Record):
                    yield from each.arrays()

    def as_tree(self) -> Tree:
        """The record as plain data, with the fields of the class that declared its tag.

        Two more keys are for pickles alone: the `class`, if it declared no tag itself, and the
        `unsaved` attributes.
        """
        own_fields = fields(Record.by_tag[self._tag] if self._tag else Record)
        saved = {each.name: _node(getattr(self, each.name)) for each in own_fields if each.compare}
        tree: Tree = {"record": self._tag, "fields": saved}
        if "_tag" in vars(type(self)):
            others = [each.name for each in own_fields if each.init and not each.compare]
        else:
            tree["class"] = type(self)
            others = [name for name in vars(self) if name not in saved and not self._caches(name)]
        if others:
            tree["unsaved"] = {name: getattr(self, name) for name in others}
        return tree

    def _caches(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_record, (FORMAT, self.as_tree())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Record) or type(other) is not type(self):
            return False
        return self is other or all(map(_same, self.contents().values(), other.contents().values()))

    def __hash__(self) -> int:
        return hash(type(self))


_NESTED = (Record, np.ndarray)


def _node(value: Any) -> Any:
    if isinstance(value, tuple | list):
        is_flat = {str, int, float}.issuperset(map(type, value))
        return list(value if is_flat else map(_node, value))
    return value.as_tree() if isinstance(value, Record) else value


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
