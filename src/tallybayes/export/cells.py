"""What an export must do to a column's cells, and the forms in which an engine may hold them."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from decimal import Decimal
from typing import NamedTuple, Self

from tallybayes._errors import TallybayesError
from tallybayes._types import Name, Value
from tallybayes.columns.kinds import Field, Kind
from tallybayes.schema import cleanups
from tallybayes.schema.categories import KnownValues
from tallybayes.schema.dates import parse_date, possible_orders
from tallybayes.schema.index import literal
from tallybayes.schema.labels import GAPS
from tallybayes.schema.letter_case import usual_cases
from tallybayes.schema.numbers import COMMA, POINT

_DECIMAL = re.compile(r"-?\d+(\.\d+)?", re.ASCII)
# The words that PostgreSQL and DuckDB load as booleans.
_TRUTH = dict.fromkeys(["true", "t", "yes", "y", "on", "1"], True)
_TRUTH |= dict.fromkeys(["false", "f", "no", "n", "off", "0"], False)


class Cells(NamedTuple):
    """How the cells of one column were written in training."""

    field: Field
    gaps: Sequence[str]  # the texts that stood for a missing value
    variants: Mapping[str, Value]  # the other spellings of its categories
    casts: Mapping[str, Value]  # what a category becomes if an engine parses it, as text again
    are_decimals: bool = False  # Its categories are numbers, to which a type may add zeros.
    must_be_text: bool = False  # Parsing would make one value of two categories.
    has_fractions: bool = False  # among its categories

    @classmethod
    def of(cls, name: Name, field: Field, holds: Kind | Sequence[Value]) -> Self:
        if field.unit is None:
            field = _with_likely_cleanups(field, holds)
        if isinstance(holds, Kind) or field.kind is Kind.TIME:
            return cls(field, ["", *field.variants], {}, {})
        if cleanups.UNLISTED in field.cleanups:
            raise TallybayesError(
                f"Column {name!r} has more spellings of its categories than a model keeps, such "
                f"as {field.variants[:1]}. Tidy the column, and train again."
            )
        words = [each for each in holds if isinstance(each, str)]
        texts = list(field.variants)
        if cleanups.CASE in field.cleanups:
            texts += [text for word in words for text in usual_cases(word)]
        known = KnownValues(holds)
        readings = {text: known.for_learning(field.kind, text) for text in texts}
        gaps = [text for text in ("", *texts) if text not in known and readings.get(text) is None]
        variants = {text: own for text, own in readings.items() if own != text and own in known}
        spelt = {str(value): value for value in holds} | variants
        pairs = _parsed(spelt)
        casts = dict(pairs)
        must_be_text = any(casts[text] != value for text, value in pairs)
        are_decimals = not must_be_text and all(map(_DECIMAL.fullmatch, spelt))
        has_fractions = any(isinstance(each, float | Decimal) and each % 1 for each in holds)
        return cls(field, gaps, variants, casts, are_decimals, must_be_text, has_fractions)

    @property
    def are_clean(self) -> bool:
        """Whether training met nothing but typed values, or text as a program writes it."""
        field = self.field
        is_plain = set(field.cleanups) <= {cleanups.FLOAT32} and field.decimal != COMMA
        return is_plain and not field.variants and not field.zone


def casts_of(text: str) -> list[str]:
    """What the number, boolean or date that a category spells may become when cast to text."""
    value = literal(text)
    if isinstance(value, bool):
        return [str(value), str(value).lower(), str(int(value))]
    if isinstance(value, datetime):
        day = [value.date().isoformat()] if value.time() == time() else []
        precisions = "auto", "milliseconds", "microseconds"
        return [*day, value.isoformat(), *(value.isoformat(" ", each) for each in precisions)]
    if value is None:
        return []
    return [str(int(value)), f"{int(value)}.0"] if value == int(value) else [repr(value)]


def _parsed(categories: Mapping[str, Value]) -> list[tuple[str, Value]]:
    """Each category with its casts, in each type that an engine could give to the whole column."""
    order = next(iter(possible_orders(list(categories)[:100])), None)
    parsers = [
        lambda text: _TRUTH.get(text.lower()),
        lambda text: _DECIMAL.fullmatch(text) and literal(re.sub(r"^(-?)0+(?=\d)", r"\1", text)),
        lambda text: parse_date(text, order),
        lambda text: (moment := parse_date(f"2000-01-01 {text}", None)) and moment.time(),
    ]
    pairs = []
    for parse in parsers:
        if all(parse(text) is not None for text in categories):
            parsed = [(str(parse(text)), value) for text, value in categories.items()]
            pairs += [(cast, value) for text, value in parsed for cast in casts_of(text) or [text]]
    return pairs


def _with_likely_cleanups(field: Field, holds: Kind | Sequence[Value]) -> Field:
    """A model of an earlier format does not say what its cells needed."""
    if isinstance(holds, Kind):
        groups = [cleanups.GROUPS + POINT] if field.decimal == COMMA else []
        return cleanups.with_cleanups(field, groups)
    words = [each for each in holds if isinstance(each, str)]
    is_trimmed = words and all(word == word.strip() for word in words)
    texts = ["true", "false", "TRUE", "FALSE"] if field.kind is Kind.BOOLEAN else []
    texts += GAPS if words and field.kind is Kind.CODE else []
    return cleanups.with_cleanups(field, [cleanups.PADDING] if is_trimmed else [], texts)
