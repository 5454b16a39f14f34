"""What a column holds, which decides how its cells are read, and its family unless one is given."""

from enum import Enum
from typing import NamedTuple


class Kind(Enum):
    """The values are part of the format of a model file."""

    NUMBER = "number"
    SPARSE = "sparse"  # the counts of a sparse matrix
    CATEGORY = "category"  # words, among which NA is one like any other
    CODE = "code"  # numbers that are names, such as 007
    BOOLEAN = "boolean"
    PROSE = "prose"
    DATE = "date"
    # No family reads the rest.
    EMPTY = "empty"
    AMBIGUOUS_DATE = "ambiguous date"  # day and month could be swapped
    TIME = "time"  # of day, with no date
    NESTED = "nested"  # lists and structures


CATEGORICAL = frozenset({Kind.CATEGORY, Kind.CODE, Kind.BOOLEAN})


class Field(NamedTuple):
    """A column's kind, and how its values are spelt when they come as text."""

    kind: Kind
    decimal: str | None = None  # the decimal mark; None if no number has come as text
    date_order: str | None = None  # such as "dmy"; None if no date has depended on one
