"""What a column holds, judged from its type or else from its first values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import date, time, timedelta
from decimal import Decimal

from tallybayes._types import Name, Value
from tallybayes._warn import warn
from tallybayes.columns import Kind
from tallybayes.columns.column import Column
from tallybayes.columns.kinds import CATEGORICAL, Field
from tallybayes.columns.values import CellTypeError
from tallybayes.schema.dates import date_readings, parse_date, possible_orders
from tallybayes.schema.numbers import POINT, DecimalMarks, are_plain, marks_shown, number_readings
from tallybayes.schema.prose import is_prose
from tallybayes.schema.spellings import BOOLEANS, means_missing

SAMPLE_VALUES = 5000
_PROSE_VALUES = 1000
_NUMBER_TYPES = (int, float, Decimal, timedelta)
_LONGEST_DATE = 60
_DIGIT = re.compile(r"\d")
_PADDED = re.compile(r"^\s*0[0-9]+\s*$", re.MULTILINE)
_CURRENCY = r"[A-Z]{1,2}[$¥]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|Rs\.?|kr\.?"
_WITH_UNIT = re.compile(rf"[-+]?\d[\d.,]* ?[^\d.,\s][^\d\s]{{0,7}}|({_CURRENCY}) ?-?\d[\d., ]*")
_CLOCK = re.compile(r"(-?\d+ days?,? )?\d\d?:\d\d(:[\d.]+)?( ?[AaPp][Mm])?")
# Quantities that are not read as such, with the remedy. Of words, they make a category each.
_UNREAD_QUANTITIES = {
    _WITH_UNIT: "If they are numbers, remove the unit",
    _CLOCK: "If they are times, make a column of the hour, or of seconds",
}
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|#NAME\?")


def infer(name: Name, column: Column, asked: Kind | None = None) -> Field:
    """The field of a column of a frame. `asked` is what its family reads, if it was given one."""
    sample = ColumnSample(name, asked, has_types=True)
    sample.add(column)
    return fields_of({name: sample})[name]


def fields_of(
    samples: Mapping[Name, "ColumnSample"], decimal: str | None = None
) -> dict[Name, Field]:
    """The field of each column of a table. `decimal` is the decimal mark, if the user gave it."""
    fields = {name: sample.field() for name, sample in samples.items()}
    written = [n for n, f in fields.items() if f.kind is Kind.NUMBER and samples[n].has_text]
    marks = DecimalMarks(decimal)
    for name in written:
        marks.note(name, marks_shown(samples[name].texts))
    return fields | {name: Field(Kind.NUMBER, marks.of(name) or POINT) for name in written}


class ColumnSample:
    """Is shown a column piece by piece, until it `is_complete` or the column ends.

    With `has_types`, the source could have held numbers, so strings that are all plain numbers
    are so by choice, and are categories.
    """

    def __init__(self, name: Name, asked: Kind | None, has_types: bool) -> None:
        self._name, self._asked, self._has_types = name, asked, has_types
        self._recorded = Field(Kind.PROSE) if asked is Kind.PROSE else None
        self.texts: list[str] = []  # The first values are these and the `_objects`.
        self._objects: list[Value] = []
        self._gap: str | None = None  # some text that stood for a missing value
        self._all_plain = True  # whether each text so far is a plain number
        self._date_orders: list[str] | None = None  # None until it is looked into
        self._is_ambiguous = False
        self._kind: Kind | None = None

    @property
    def has_text(self) -> bool:
        return bool(self.texts) or self._gap is not None

    @property
    def is_complete(self) -> bool:
        """Whether no later cell can change the verdict."""
        if self._recorded:
            return True
        if self._size() < SAMPLE_VALUES:
            return False
        if self._judged() is Kind.DATE:
            return len(self._orders()) <= 1
        return not self._is_text_by_choice()

    def add(self, column: Column) -> None:
        kind = column.kind()
        if kind is Kind.EMPTY or self._recorded:
            return
        if kind and not self._size():
            self._recorded = column.declared or Field(kind)
            return
        try:
            for values in _pieces(column):
                self._add_values(values)
                if self.is_complete:
                    return
        except CellTypeError as error:
            raise CellTypeError(f"In column {self._name!r}, {error}") from None

    def field(self) -> Field:
        """The verdict, with a warning if the values leave room for another."""
        found = self._recorded or self._inferred()
        if self._asked is None or self._asked is found.kind:
            return found
        if self._asked is Kind.DATE and found.kind is Kind.AMBIGUOUS_DATE:
            return found
        if self._asked is Kind.CATEGORY and found.kind in (Kind.NUMBER, *CATEGORICAL):
            return Field(Kind.CODE)
        return Field(self._asked)

    def _size(self) -> int:
        return len(self.texts) + len(self._objects)

    def _add_values(self, values: list[Value]) -> None:
        distinct = dict.fromkeys(values)
        words = [value for value in distinct if isinstance(value, str)]
        gaps = set()
        if not are_plain(words):
            self._all_plain = False
            gaps = set(filter(means_missing, words))
            self._gap = max(gaps, default=self._gap)
        texts = values
        if gaps or len(words) < len(distinct):
            texts = list(filter((set(words) - gaps).__contains__, values))
        room = SAMPLE_VALUES - self._size()
        if room > 0:
            self.texts += texts[:room]
            if len(words) + (None in distinct) < len(distinct):
                objects = [v for v in values if v is not None and not isinstance(v, str)]
                self._objects += objects[:room]
        if len(texts) > room and self._judged() is Kind.DATE:
            self._narrow_orders(words)

    def _inferred(self) -> Field:
        kind = self._judged()
        if self._is_text_by_choice():
            return Field(Kind.CODE)
        if kind is not Kind.DATE:
            return Field(kind)
        orders = self._orders()
        if len(orders) == 1:
            return Field(Kind.DATE, date_order=orders[0])
        return Field(Kind.AMBIGUOUS_DATE if orders and self._is_ambiguous else Kind.DATE)

    def _is_text_by_choice(self) -> bool:
        could_be_numbers = self._has_types and self._asked is None and not self._objects
        return could_be_numbers and self._all_plain and self._judged() is Kind.NUMBER

    def _orders(self) -> list[str]:
        """The orders of day, month and year that the dates so far allow."""
        if self._date_orders is None:
            self._date_orders = []
            self._narrow_orders(list(dict.fromkeys(self.texts)))
        return self._date_orders

    def _narrow_orders(self, texts: list[str]) -> None:
        before, now = self._orders(), possible_orders(texts)
        self._date_orders = [order for order in before if order in now] or before or now
        if len(self._orders()) > 1 and not self._is_ambiguous:
            dates = filter(date_readings, texts)
            self._is_ambiguous = any(parse_date(text, None) is None for text in dates)

    def _judged(self) -> Kind:
        if self._kind is None:
            self._kind = self._kind_of_values()
        return self._kind

    def _kind_of_values(self) -> Kind:
        types = set(map(type, self._objects))
        if not self._size():
            return Kind.EMPTY
        if self._all_plain and not types and self._asked is not Kind.DATE:
            return self._kind_of_plain_numbers()
        if types <= {bool} and all(text.strip().lower() in BOOLEANS for text in self.texts):
            return Kind.BOOLEAN
        if types == {time} and not self.texts:
            return Kind.TIME
        if self._asked is Kind.DATE:
            return Kind.DATE
        if types or any(_DIGIT.search(text, 0, _LONGEST_DATE) for text in set(self.texts)):
            if self._are_dates():
                return Kind.DATE
            if types.issubset(_NUMBER_TYPES) or all(issubclass(each, timedelta) for each in types):
                kind = self._kind_of_numbers()
                if kind:
                    return kind
        is_text = not types and self._asked is None and is_prose(self.texts[:_PROSE_VALUES])
        return Kind.PROSE if is_text else Kind.CATEGORY

    def _are_dates(self) -> bool:
        """Whether four values in five are. Most columns soon show that they are not."""
        spare = self._size() // 5 - sum(not isinstance(each, date) for each in self._objects)
        for text, count in Counter(self.texts).items():
            if spare < 0:
                break
            if len(text) > _LONGEST_DATE or not date_readings(text):
                spare -= count
        return spare >= 0

    def _kind_of_plain_numbers(self) -> Kind:
        return Kind.CODE if _PADDED.search("\n".join(self.texts)) else Kind.NUMBER

    def _kind_of_numbers(self) -> Kind | None:
        """NUMBER or CODE, if that is what most values are and the others look like faults."""
        if self._objects and self._gap and self._gap.strip() and not self.texts:
            self._warn(f"holds numbers among words such as {self._gap!r}, which count as missing")
        if are_plain(self.texts):
            return self._kind_of_plain_numbers()
        numbers, words = Counter(self._objects), Counter[str]()
        for text, count in Counter(self.texts).items():
            if _DIGIT.search(text[:_LONGEST_DATE]) and number_readings(text):
                numbers[text] = count
            elif not _SPREADSHEET_ERROR.fullmatch(text):
                words[text.strip()] += count
        is_padded = any(isinstance(each, str) and _PADDED.match(each) for each in numbers)
        if not words and numbers:
            return Kind.CODE if is_padded else Kind.NUMBER
        if is_padded or not words:
            return None
        return Kind.NUMBER if self._are_strays(words, numbers) else None

    def _are_strays(self, words: Counter[str], numbers: Counter[Value]) -> bool:
        """Whether the words among numbers are faults, and no category as in 2, 3, 4, "5+"."""
        example, share = next(iter(words))[:40], words.total() / self._size()
        is_measured = len(numbers) > 10 and (len(words) <= 3 or share < 0.1)
        is_mostly_numbers = words.total() < numbers.total()
        if is_mostly_numbers and (is_measured or words.total() == 1 or share < 0.01):
            return True
        if is_mostly_numbers or is_measured:
            self._warn(
                f"holds numbers among words such as {example!r}, so all its values are taken as "
                "words. If a word stands for a gap, empty its cells"
            )
        elif len(words) > 20:
            for pattern, remedy in _UNREAD_QUANTITIES.items():
                if all(map(pattern.fullmatch, words)):
                    self._warn(f"holds values such as {example!r}, taken as words. {remedy}")
        return False

    def _warn(self, finding: str) -> None:
        if self._asked is None:
            warn(f"column {self._name!r} {finding}.", ("kind", self._name))


def _pieces(column: Column) -> Iterator[list[Value]]:
    """The values, in pieces that grow, since the first is nearly always enough."""
    if len(column) <= SAMPLE_VALUES:
        yield column.values()
        return
    start, size = 0, SAMPLE_VALUES * 5 // 4  # Some of the cells may be missing.
    while start < len(column):
        yield column.rows(slice(start, start + size)).values()
        start += size
        size = min(2 * size, 100_000)
