"""A file's labels come as text. This gives them the type that they spell."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from tallybayes._types import Value
from tallybayes.schema.index import literal

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def typed_labels(classes: Sequence[Value], is_new: bool) -> list[Value]:
    """The labels that are text, in the type of the others.

    Those of a new model become integers, if that is just what all of them spell.

    >>> typed_labels(["10", "2"], is_new=True), typed_labels([True, "FALSE"], is_new=False)
    ([10, 2], [True, False])
    """
    words = [label for label in classes if isinstance(label, str)]
    types = {type(label) for label in classes} - {str}
    if is_new and not types:
        types = {int}
    if not words or len(types) != 1:
        return list(classes)
    if types == {int}:
        common_type = int if all(map(_WHOLE_NUMBER.fullmatch, words)) else str
        return list(map(common_type, classes))
    return [_as_type(label, *types) for label in classes]


def _as_type(label: Value, wanted: type) -> Value:
    value = literal(label) if isinstance(label, str) else label
    if wanted is float and type(value) is int:
        return float(value)
    if wanted is date and isinstance(value, datetime):
        return value.date()
    return value if isinstance(value, wanted) else label
