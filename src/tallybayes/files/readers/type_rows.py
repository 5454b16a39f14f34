"""Rows under a header that give each column's type and role, as Orange writes them."""

import re
from collections.abc import Sequence

from tallybayes._warn import warn
from tallybayes._wording import counted, listed
from tallybayes.columns import Kind

_CATEGORY = r"d|discrete|nominal|categorical|category|factor|enum"
_TYPE = re.compile(
    rf"{_CATEGORY}|c|continuous|numeric|number|real|double|(float|u?int)\d*|integer"
    r"|s|str|string|text|object|character|bool|boolean|t|time|date|datetime\S*"
)
_ROLE = re.compile(r"c|class|target|m|meta|i|ignore|w|weight|[^=]+=.*")
_UNUSED = {"m", "meta", "i", "ignore", "w", "weight"}


def read_type_rows(
    name: str, header: Sequence[str], body: Sequence[Sequence[str]]
) -> tuple[int, dict[str, Kind]]:
    """How many such rows open the `body`, and the columns that they declare to be categories."""
    if len(body) < 2 or len(header) < 2:
        return 0, {}
    types, roles = ([cell.strip().lower() for cell in row] for row in body[:2])
    has_roles = all(map(_ROLE.fullmatch, " ".join(roles).split()))
    names_class = has_roles and "class" in " ".join(roles).split()
    # Orange also declares a category by the list of its values.
    lists_values = [names_class and " " in cell for cell in types]
    words = [cell for cell, is_list in zip(types, lists_values, strict=True) if not is_list]
    if not all(_TYPE.fullmatch(word) or (names_class and not word) for word in words):
        return 0, {}
    # Single letters are more often values, and so is whatever comes again in its column.
    if not any(types) or not (has_roles or all(len(word) > 1 for word in words)):
        return 0, {}
    if not names_class and any(_shares_a_value(body[0], row) for row in body[1:]):
        return 0, {}

    count = 2 if has_roles else 1
    message = f"skipped {counted(count, 'row')} of types under the header of {name}"
    pairs = zip(header, roles, strict=False) if has_roles else ()
    if unused := [column for column, role in pairs if _UNUSED.intersection(role.split())]:
        message += f". They mark {listed(unused)} as no features: give --family COL=ignore."
    warn(message)
    declared = zip(header, types, lists_values, strict=False)
    return count, {
        column: Kind.CATEGORY
        for column, word, is_list in declared
        if is_list or re.fullmatch(_CATEGORY, word)
    }


def _shares_a_value(row: Sequence[str], other: Sequence[str]) -> bool:
    return any(cell == below for cell, below in zip(row, other, strict=False))
