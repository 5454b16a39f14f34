"""Sizes past which input is refused, because it would exhaust memory rather than train."""

from tallybayes._errors import TallybayesError
from tallybayes._machine import available_memory

MAX_COLUMNS = 100_000  # of a table; a matrix is bounded by MAX_TALLY_CELLS alone
MAX_SPARSE_COLUMNS = 100_000_000  # the last index in a LIBSVM file
MAX_CLASSES = 10_000
LEAST_CHECKED_ROWS, MOST_CHECKED_COLUMNS = 20, 64  # by the light check of a batch
MAX_CATEGORIES = 1_000_000  # in one column
MAX_TALLY_CELLS = 500_000_000  # in one tally
MAX_PAIR_CELLS = 50_000_000  # in a model's crosstabs of pairs: 400 MB
MAX_PAIRED_COLUMNS = 5_000  # where every pair of columns is looked at
MAX_NGRAMS = 5  # tokens in one feature of a text
MAX_MAGNITUDE = 1e150  # the square of a number must be finite
LEAST_VARIANCE = 1e-300  # Below this, the reciprocal overflows.
IMPOSSIBLE = -1e300  # It stands for log(0). A sum of millions of them is still finite.
MAX_WEIGHT = 1e300  # the largest weight of a row, times the number of rows
MAX_MODEL_BYTES = 32 * 2**30  # a model file, unpacked: it holds the largest tally of numbers
MAX_RECORD_BYTES = 64 * 2**20  # a cell, row or document in a file

_UNCHECKED_BYTES = 16 * 2**20  # Asking the system would cost more than a smaller step does.


class NotEnoughMemory(TallybayesError, MemoryError):
    """A refusal before memory is taken, since Linux would grant it and then kill the process."""


def check_memory(n_bytes: float, step: str) -> None:
    """Refuse a step that needs this much more memory, if there is not so much."""
    if n_bytes > _UNCHECKED_BYTES and n_bytes > (free := available_memory()):
        raise NotEnoughMemory(
            f"{step} needs about {n_bytes / 1e6:,.0f} MB of memory, but {free / 1e6:,.0f} MB are "
            "free. Leave out columns, merge rare classes, or use a larger machine."
        )


def check_tally_size(n_classes: int, width: int, unit: str, bytes_each: float = 8) -> None:
    """Refuse a table of counts before it is allocated."""
    if n_classes * width > MAX_TALLY_CELLS:
        raise TallybayesError(
            f"{n_classes:,} classes by {width:,} {unit} pass the limit of {MAX_TALLY_CELLS:,} "
            f"counts in one tally. Use fewer {unit}, or merge rare classes."
        )
    step = f"A tally of {n_classes:,} classes by {width:,} {unit}"
    check_memory(n_classes * width * bytes_each, step)
