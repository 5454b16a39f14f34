"""Columns that name their rows, and so teach nothing, or leak the order of the rows."""

import re

import numpy as np

from tallybayes._types import Array, Name
from tallybayes.columns.column import Column

_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|index|key)$)|[a-z]I[dD]$")
_FIRST_ROWS = 200  # Nearly every column shows within these that it is no ID.
_MOST_ROWS = 20_000


def numbers_the_rows(name: Name, column: Column, n_rows: int = 0) -> bool:
    """Whether a named column has another whole number in each row, and merely counts the rows.

    The numbers rise from row to row, or fill a range, or the name is such as `customer_id`.
    If the column is a sample, `n_rows` is how many rows it was drawn from.
    """
    if not _has_enough_rows(name, column) or not column.holds_numbers():
        return False
    numbers = column.numbers(name)
    first = numbers[:_FIRST_ROWS].tolist()
    if any(number % 1 != 0 for number in first) or len(set(first)) < len(first):
        return False
    if not _rises(np.sort(numbers[:_MOST_ROWS])) or (numbers != np.floor(numbers)).any():
        return False
    if _rises(numbers):
        return True
    fills_a_range = float(numbers.max()) - float(numbers.min()) < 1.5 * max(len(numbers), n_rows)
    return bool(fills_a_range or _ID_NAME.search(name)) and _rises(np.sort(numbers))


def names_the_rows(name: Name, column: Column) -> bool:
    """Whether a named column of categories has another one in nearly each row."""
    if not _has_enough_rows(name, column):
        return False
    heads = (column.rows(slice(size)) for size in (_FIRST_ROWS, _MOST_ROWS))
    return all(len(set(head.values()) - {None}) >= 0.98 * len(head) for head in heads)


def _rises(numbers: Array) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())


def _has_enough_rows(name: Name, column: Column) -> bool:
    if not isinstance(name, str):
        return False
    return len(column) >= 20 or (len(column) >= 5 and _ID_NAME.search(name) is not None)
