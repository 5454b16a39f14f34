"""What training had to do to the cells of a column, so that an export can do the same.

A field's `cleanups` are the names below. Its `variants` are the texts that no clean-up explains:
each marker of a gap, each stray word, and each other spelling of a category, such as TRUE.
Both only grow, and do not depend on the order of the rows.
"""

import re
from collections.abc import Iterable, Sequence

from tallybayes._errors import TallybayesError
from tallybayes._types import Name, Value
from tallybayes.columns.kinds import CATEGORICAL, Field, Kind
from tallybayes.schema.dates import hour_of
from tallybayes.schema.letter_case import usual_cases
from tallybayes.schema.numbers import COMMA, POINT, number_form, shape_of

PADDING = "padding"  # spaces around a cell
CASE = "case"  # Yes, yes and YES were one category.
BOOLEAN_WORDS = "booleans"  # true and false among numbers
FLOAT32 = "float32"  # The numbers had single precision.
OTHER_NUMBERS = "other numbers"  # with wide digits, or another decimal mark than the field's
UNLISTED = "unlisted"  # There were more variants, or longer ones, than are kept.
PARTED_DATES = "parted dates"  # not ISO's, but of three parts and perhaps a time with no zone
OTHER_DATES = "other dates"
# These two are followed by a detail.
AROUND = "around:"  # what adorned a number, which stands as 0: "around:($0)"
GROUPS = "groups:"  # what parted its thousands: "groups:,"

_MOST_VARIANTS = 200
_LONGEST_VARIANT = 100
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?( ?(Z|UTC|[+-]\d\d(:?\d\d)?))?)?")
_PARTED = re.compile(
    r"(?:(?:\d+|[a-z]{3,9})[-/., ]{1,2}){2}\d+(,? (at )?\d+[:.]\d\d[\d:.]{0,13}( ?[ap]m)?)?"
)


def with_cleanups(field: Field, cleanups: Iterable[str], variants: Iterable[str] = ()) -> Field:
    """The field with these clean-ups and variants too."""
    given = set(variants)
    if any(text != text.strip(" ") for text in given):
        cleanups = [*cleanups, PADDING]
    variants = {*field.variants, *(text.strip(" ") for text in given)} - {""}
    kept = sorted(text for text in variants if len(text) <= _LONGEST_VARIANT)[:_MOST_VARIANTS]
    cleanups = {*field.cleanups, *cleanups, *([UNLISTED] if len(kept) < len(variants) else [])}
    return field._replace(cleanups=tuple(sorted(cleanups)), variants=tuple(kept))


def details(field: Field, cleanup: str) -> list[str]:
    """What follows the name of this clean-up, each time that the field has it."""
    return [each.removeprefix(cleanup) for each in field.cleanups if each.startswith(cleanup)]


def for_numbers(texts: Iterable[str], mark: str | None) -> set[str]:
    """The clean-ups by which these texts became numbers, with this decimal mark."""
    cleanups = set()
    for shape in set(map(shape_of, texts)):
        if shape != shape.strip(" "):
            cleanups.add(PADDING)
        form = number_form(shape)
        if form is None:
            cleanups.add(BOOLEAN_WORDS)
            continue
        before, after = shape[: form.digits.start].strip(" "), shape[form.digits.stop :].strip(" ")
        if after or before not in ("", "-"):
            cleanups.add(f"{AROUND}{before}0{after}")
        for sign in set(shape[form.digits]) - {*"01eE+-", mark or POINT}:
            is_separator = sign.isspace() or sign in (POINT, COMMA, "'", "’")
            cleanups.add(GROUPS + sign if is_separator else OTHER_NUMBERS)
    return cleanups


def for_dates(texts: Iterable[str]) -> set[str]:
    """The clean-ups by which these texts became dates."""
    cleanups = set()
    for shape in set(map(shape_of, texts)):
        text = shape.strip(" ")
        if text != shape:
            cleanups.add(PADDING)
        if not _ISO.fullmatch(text):
            cleanups.add(PARTED_DATES if _PARTED.fullmatch(text.lower()) else OTHER_DATES)
    return cleanups


def for_categories(cells: Sequence[Value], categories: Sequence[Value]) -> Field:
    """A field with what was needed to read each of these cells as its category."""
    cleanups, variants = set(), set()
    for cell, category in zip(cells, categories, strict=True):
        if cell == category or not isinstance(cell, str):
            continue
        word = cell.strip(" ")
        if word != cell:
            cleanups.add(PADDING)
        if word != category and isinstance(category, str) and _are_usual_twins(word, category):
            cleanups.add(CASE)
        elif word != category and (category is None or hour_of(word) != category):
            variants.add(word)
    return with_cleanups(Field(Kind.CATEGORY), cleanups, variants)


def _are_usual_twins(word: str, category: str) -> bool:
    """Each can be made from the other, so it does not matter which spelling is kept in the end."""
    return word in usual_cases(category) and category in usual_cases(word)


def merged_field(name: Name, mine: Field, theirs: Field) -> Field:
    """What two fields of one column know together. Rows in two units or zones do not add up."""
    if mine == theirs:
        return mine
    for what, own, other in ("unit", mine.unit, theirs.unit), ("zone", mine.zone, theirs.zone):
        if own and other and own != other:
            raise TallybayesError(
                f"The tallies cannot be added: column {name!r} has the {what} {own!r} in one, and "
                f"{other!r} in the other. Train one model, and update it with the other rows."
            )
    orders = {mine.date_order, theirs.date_order} - {None}
    span = mine.span + theirs.span
    # Once a column has held words, NA is one of them.
    has_words = theirs.kind is Kind.CATEGORY and mine.kind in CATEGORICAL
    field = mine._replace(
        kind=Kind.CATEGORY if has_words else mine.kind,
        decimal=mine.decimal or theirs.decimal,
        date_order=orders.pop() if len(orders) == 1 else None,
        unit=mine.unit or theirs.unit or mine.unit,
        zone=mine.zone or theirs.zone,
        span=(min(span), max(span)) if span else (),
    )
    has_both_marks = {mine.decimal, theirs.decimal} == {POINT, COMMA}
    cleanups = [*theirs.cleanups, *([OTHER_NUMBERS] if has_both_marks else [])]
    return with_cleanups(field, cleanups, theirs.variants)
