"""A column whose source has already numbered its distinct values."""

from typing import Self

from tallybayes._types import Array, Integers, Value
from tallybayes.columns.column import Column
from tallybayes.columns.kinds import Field
from tallybayes.columns.levels import Factor, factorize, merge_equal


class CodedColumn(Column):
    """The cells of a factor. If it `is_whole`, each of the factor's values is in some cell."""

    def __init__(self, factor: Factor, declared: Field | None, is_whole: bool = True) -> None:
        self._factor, self.declared, self._is_whole = factor, declared, is_whole

    def __len__(self) -> int:
        return len(self._factor.codes)

    def rows(self, chosen: slice | Integers) -> Self:
        codes = self._factor.codes[chosen]
        is_whole = self._is_whole and isinstance(chosen, slice) and len(codes) == len(self)
        return type(self)(self._factor._replace(codes=codes), self.declared, is_whole)

    def _factorize(self) -> Factor:
        if self._is_whole:
            return self._factor
        codes, used = factorize(self._factor.codes + 1)
        values = self._factor.values
        return merge_equal(codes, [values[at - 1] if at else None for at in used])

    def is_missing(self) -> Array:
        return self._factor.codes < 0

    def cell_bytes(self) -> float:
        return 8

    def values(self) -> list[Value]:
        values = [*self._factor.values, None]
        return [values[code] for code in self._factor.codes.tolist()]
