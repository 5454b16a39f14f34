"""Categories and labels: tidying them, and matching them to those that a model has learnt."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple, Self

from tallybayes._types import Integers, Name, Value
from tallybayes._warn import warn
from tallybayes.columns import Kind
from tallybayes.columns.column import Column
from tallybayes.columns.kinds import Field
from tallybayes.columns.levels import Factor, merge_equal
from tallybayes.schema.cleanups import for_categories
from tallybayes.schema.dates import hour_of
from tallybayes.schema.index import Index
from tallybayes.schema.letter_case import case_twins, has_usual_case
from tallybayes.schema.numbers import number_readings
from tallybayes.schema.spellings import BOOLEANS, loosely, means_missing, tidy

UNFAMILIAR = "unfamiliar"  # The subject of warnings about rows that are unlike those learnt.

_BOOLEANS = {**BOOLEANS, "1": True, "0": False}
_CODE = re.compile(r"(?i)[-+.,\d]+|true|false")


class Respelt(Column):
    """A column with each value respelt. The work is done for each distinct value, when asked.

    Its `notes`, which its parts share, are fields with the clean-ups that its cells have needed.
    """

    def __init__(
        self, cells: Column, respell: Callable[[Value], Value], notes: set[Field] | None = None
    ) -> None:
        self.cells, self._respell = cells, respell
        self.declared = cells.declared
        self.notes = set() if notes is None else notes

    def __len__(self) -> int:
        return len(self.cells)

    def rows(self, chosen: slice | Integers) -> Self:
        return type(self)(self.cells.rows(chosen), self._respell, self.notes)

    def kind(self) -> Kind | None:
        return self.cells.kind()

    def _factorize(self) -> Factor:
        codes, values = self.cells.levels()
        respelt = list(map(self._respell, values))
        if respelt == values:
            return Factor(codes, respelt)
        self.notes.add(for_categories(values, respelt))
        return merge_equal(codes, respelt)

    def values(self) -> list[Value]:
        values = self.cells.values()
        respelt = {value: self._respell(value) for value in set(values) if value is not None}
        return list(map(respelt.get, values))

    def cell_bytes(self) -> float:
        return self.cells.cell_bytes()

    def joined(self, others: Sequence[Column]) -> Column:
        return Respelt(self.cells.joined(list(map(_cells_of, others))), self._respell, self.notes)


def as_category(kind: Kind, value: Value) -> Value:
    """A cell of a column of this kind, tidied; None if it is missing."""
    if kind is Kind.TIME:
        return value if isinstance(value, int) else hour_of(str(value))
    if not isinstance(value, str):
        return value
    word = tidy(value)
    if kind is Kind.CATEGORY:
        return word or None
    if means_missing(word):
        return None
    return _BOOLEANS.get(word.lower(), word) if kind is Kind.BOOLEAN else word


def kind_of_categories(values: Sequence[Value]) -> Kind:
    """The kind of a column of which these categories, or classes, were learnt."""
    if values and all(isinstance(value, bool) for value in values):
        return Kind.BOOLEAN
    words = (value for value in values if isinstance(value, str))
    return Kind.CODE if values and all(map(_CODE.fullmatch, words)) else Kind.CATEGORY


def as_categories(column: Column, kind: Kind, spellings: Sequence[str] = ()) -> Column:
    """The cells tidied, with each of the `spellings` standing for its other letter cases."""
    if spellings:
        return Respelt(_cells_of(column), partial(KnownValues(spellings).for_learning, kind))
    return column if isinstance(column, Respelt) else Respelt(column, partial(as_category, kind))


def _cells_of(column: Column) -> Column:
    return column.cells if isinstance(column, Respelt) else column


class KnownValues:
    """The categories of one column, or the classes, that a model has learnt."""

    def __init__(self, values: Sequence[Value]) -> None:
        self._values = values

    def __contains__(self, value: Value) -> bool:
        return value in self._set

    def for_learning(self, kind: Kind, value: Value) -> Value:
        """A cell as a category, in the spelling that was learnt if there is one."""
        if value in self._set:
            return value
        word = as_category(kind, value)
        if not isinstance(word, str) or word in self._set:
            return word
        if self._are_numbers:
            return self._as_number(word)
        twin = self._by_letters.get(word.casefold())
        return self._by_tidy_form.get(word, twin if twin and has_usual_case(word) else word)

    def for_scoring(self, name: Name, kind: Kind, value: Value) -> Value:
        """A cell as a category, also if it loosely spells just one of those known."""
        if value in self._set:
            return value
        cell, value = value, self.for_learning(kind, value)
        if value is None and kind is Kind.TIME and not means_missing(str(cell)):
            value = cell
        if value is None or self._has(value):
            return value
        twin = self._twin_of(value)
        fate = (
            "was never seen, and gives no evidence" if twin is None else f"is read as {twin!r:.60}"
        )
        warn(
            f"in column {name!r}, {value!r:.60} {fate}; the same goes for others like it",
            (UNFAMILIAR, name, twin is None),
        )
        return value if twin is None else twin

    def as_spelt_here(self, values: Sequence[Value]) -> Sequence[Value]:
        """Another model's categories, with the spaces around them that these have."""
        if isinstance(values, range):
            return values
        respelt = tuple(
            self._by_tidy_form.get(tidy(value), value)
            if isinstance(value, str) and value not in self._set
            else value
            for value in values
        )
        return respelt if len(set(respelt)) == len(values) else values

    def as_class(self, learning: bool, label: Value) -> Value:
        """A label as the class that it loosely spells, if there is just one."""
        if self._has(label):
            return label
        if isinstance(label, str) and (same := self._by_tidy_form.get(tidy(label))) is not None:
            return same
        # Where the classes are the letters of an alphabet, `a` is no slip for `A`.
        is_letter = isinstance(label, str) and len(label) == 1
        twin = None if learning and is_letter else self._twin_of(label)
        if twin is not None:
            warn(
                f"the label {label!r:.60} is read as {twin!r:.60}, as are others like it",
                ("label", "respelt"),
            )
            return twin
        return label

    def _has(self, value: Value) -> bool:
        return value in self._set or self._index.level(value) > 0

    def _twin_of(self, value: Value) -> str | None:
        twins = self._by_loose_form.get(loosely(value), []) if isinstance(value, str) else []
        return twins[0] if len(twins) == 1 else None

    def _as_number(self, word: str) -> Value:
        """Among known fractions, a word such as 1,5 is one too."""
        if means_missing(word):
            return None
        if not self._has_fractions:
            return word
        return next(iter(number_readings(word).values()), word)

    @cached_property
    def _set(self) -> frozenset[Value]:
        return frozenset(self._values)

    @cached_property
    def _index(self) -> Index:
        return Index(self._values)

    @cached_property
    def _are_numbers(self) -> bool:
        return len(self._values) > 0 and all(isinstance(v, int | float) for v in self._values)

    @cached_property
    def _has_fractions(self) -> bool:
        return any(isinstance(value, float) and not value.is_integer() for value in self._values)

    @cached_property
    def _by_tidy_form(self) -> dict[str, str]:
        """Labels, and the categories of a model of format 1, may have spaces around them."""
        return {tidy(value): value for value in self._values if isinstance(value, str)}

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        """The words that stand for their other letter cases. None does, if two were kept apart."""
        words = [] if case_twins(self._values) else self._by_tidy_form.items()
        return {word.casefold(): value for word, value in words if has_usual_case(word)}

    @cached_property
    def _by_loose_form(self) -> dict[str, list[str]]:
        return by_loose_form(self._values)


class Known(NamedTuple):
    """What a model has learnt, as which later rows are read: to learn them, or else to score."""

    classes: KnownValues
    categories: Mapping[Name, KnownValues]
    learning: bool
    group: Name | None = None  # a column whose new values, such as new customers, are normal

    def labels(self, column: Column) -> Column:
        return Respelt(column, partial(self.classes.as_class, self.learning))

    def column(self, name: Name, column: Column, field: Field) -> Column:
        if name not in self.categories:
            return as_categories(column, field.kind, field.spellings)
        return Respelt(_cells_of(column), self.cell_reader(name, field.kind))

    def cell_reader(self, name: Name, kind: Kind) -> Callable[[Value], Value]:
        """Return the function that reads a cell of a column whose categories are known."""
        known = self.categories[name]
        if self.learning or name == self.group:
            return partial(known.for_learning, kind)
        return partial(known.for_scoring, name, kind)


def by_loose_form(values: Iterable[Value]) -> dict[str, list[str]]:
    """The words among some values, in groups that may be one word typed in several ways."""
    groups: dict[str, list[str]] = {}
    for value in values:
        if isinstance(value, str):
            groups.setdefault(loosely(value), []).append(value)
    return groups
