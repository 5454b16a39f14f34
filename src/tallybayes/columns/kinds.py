"""What a column holds, which decides its family when the user does not."""

from collections.abc import Sequence
from enum import Enum


class Kind(Enum):
    NUMBER = "numbers"
    SPARSE = "sparse counts"
    CATEGORY = "categories"
    PROSE = "prose"
    DATE = "dates"
    EMPTY = "no values"


SAMPLE_SIZE = 1000


def kind_of_strings(sample: Sequence[str]) -> Kind:
    """Tell prose from categories, given the first strings of a column: it is long and varied."""
    distinct = set(sample)
    words = sum(len(text.split()) for text in distinct) / len(distinct)
    return Kind.PROSE if words >= 4 and 2 * len(distinct) > len(sample) else Kind.CATEGORY
