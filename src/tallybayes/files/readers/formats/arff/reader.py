"""The rows of an ARFF file, which list every value or, in braces, only those that are not 0."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._wording import counted, listed
from tallybayes.columns import Kind
from tallybayes.files.readers import streams
from tallybayes.files.readers.base import Block, StreamReader, Wanted, check_width, first_true
from tallybayes.files.readers.formats.arff.attributes import (
    Attribute,
    parse_attribute,
    split_words,
    unquoted,
)

# A row may end with its weight, in braces. That is a column for those who ask for it by this name.
WEIGHT = "instance_weight"

_START = re.compile(rb"(?:\s|%[^\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_BLOCK_CELLS = 1 << 23


def is_arff(start: bytes) -> bool:
    """Whether a text opens, after any comments, with a declaration."""
    return _START.match(start) is not None


class _Rows:
    """The values that some rows list, one after another, each with its attribute's position."""

    def __init__(self) -> None:
        self.line_numbers: list[int] = []
        self.lengths: list[int] = []
        self.positions: list[int] = []
        self.words: list[str] = []


class ArffReader(StreamReader):
    """A reader of Weka's format. Where labels are read, a row's weight must be read too."""

    records_types = True

    def __init__(self, stream: streams.ByteStream, encoding: str | None, wanted: Wanted) -> None:
        super().__init__(stream)
        self._encoding = encoding
        self._attributes, self._header_lines = self._header()
        self.columns = [attribute.name for attribute in self._attributes]
        if twice := [name for name, count in Counter(self.columns).items() if count > 1]:
            raise TallybayesError(f"{self.name} declares {listed(twice)} twice. Rename one.")
        self.declared = {each.name: each.holds for each in self._attributes if each.holds}
        self.date_orders = {a.name: a.date_order for a in self._attributes if a.date_order}
        self.default_target = self.columns[-1]
        self._refuses_weights = wanted.label is not None and WEIGHT not in wanted.names
        if WEIGHT in wanted.names and WEIGHT not in self.columns:
            self.columns.append(WEIGHT)

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        most_rows = max(_BLOCK_CELLS // len(self._attributes), 1)
        for block in self._stream.line_blocks(self._encoding):
            lines = block.numbered().filter(pl.col("number") > self._header_lines)
            for some in lines.iter_slices(most_rows):
                rows = _Rows()
                for number, line in some.iter_rows():
                    if words := split_words(line):
                        self._add_row(rows, words, number)
                if rows.lengths:
                    yield Block(self._cells(rows, columns))

    def _header(self) -> tuple[list[Attribute], int]:
        """The attributes, and the number of the line that says @data."""
        attributes: list[Attribute] = []
        for number, words in self._statements():
            keyword = words[0].lower()
            if keyword == "@data" and attributes:
                return attributes, number
            if keyword == "@attribute":
                attributes.append(parse_attribute(words[1:], self._place(number)))
                check_width(self.name, len(attributes))
            elif not keyword.startswith("@"):
                raise TallybayesError(
                    f"{self._place(number)}: {words[0][:40]!r} stands in the header. "
                    "Put @data above the rows, and % before a comment."
                )
        raise TallybayesError(f"{self.name} lacks @attribute lines, or @data below them. Add them.")

    def _statements(self) -> Iterator[tuple[int, list[str]]]:
        """The words of each line, or of the several that a list of categories takes."""
        words: list[str] = []
        for block in self._stream.line_blocks(self._encoding):
            for number, line in block.numbered().iter_rows():
                if words and line.lstrip().startswith("@"):  # The list was never closed.
                    yield number - 1, words
                    words = []
                words += split_words(line)
                is_open = words[2:3] == ["{"] and words[-1] != "}"
                if words and not is_open:
                    yield number, words
                    words = []

    def _add_row(self, rows: _Rows, words: list[str], number: int) -> None:
        width = len(self._attributes)
        if "'" in words or '"' in words:
            raise TallybayesError(
                f"{self._place(number)}: a quotation mark opens a value and does not close it. "
                "Within a quoted value, put a backslash before each."
            )
        weight = "1"
        if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
            words, weight = words[:-3], words[-2]
        if self._refuses_weights and weight not in ("1", "1.0"):
            raise TallybayesError(
                f"{self._place(number)}: the row has a weight, {{{weight[:40]}}}. "
                f"To count the rows by their weights, give --weight {WEIGHT}."
            )
        positions: Sequence[int] = range(width)
        if words[0] == "{":
            positions, words = self._positions(words, number), words[2:-1:2]
        elif len(words) != width:
            raise TallybayesError(
                f"{self._place(number)}: {counted(len(words), 'value')} for "
                f"{counted(width, 'attribute')}. Write a missing value as ?, and put one that "
                "holds a space, comma or % in quotation marks."
            )
        rows.line_numbers.append(number)
        rows.lengths.append(len(words) + 1)
        rows.positions += [*positions, width]
        rows.words += [*words, weight]

    def _positions(self, words: list[str], number: int) -> list[int]:
        """The attributes that a sparse row lists."""
        width, indices = len(self._attributes), words[1:-1:2]
        positions = [int(index) for index in indices if index.isdecimal() and len(index) < 9]
        is_whole = words[-1] == "}" and len(words) % 2 == 0
        if not is_whole or len(set(positions)) < len(indices) or max(positions, default=0) >= width:
            raise TallybayesError(
                f"{self._place(number)}: a sparse row is {{INDEX VALUE, INDEX VALUE, ...}}, with "
                f"each index from 0 to {width - 1} at most once. Correct it."
            )
        return positions

    def _cells(self, rows: _Rows, columns: Sequence[str]) -> pl.DataFrame:
        attributes = [*self._attributes, Attribute(WEIGHT, Kind.NUMBER)]
        texts = pl.concat([_texts(rows.words), _omitted(attributes)])
        parsed = texts.cast(pl.Float64, strict=False)
        # Among thousands of columns, NumPy's lower cost for each call counts.
        numbers = parsed.to_numpy()
        # [attributes, rows]: where among the texts each cell is found.
        omitted = np.arange(len(rows.words), len(texts), dtype=np.uint32)
        places = np.repeat(omitted[:, None], len(rows.lengths), axis=1)
        row_of_word = np.repeat(np.arange(len(rows.lengths)), rows.lengths)
        places[rows.positions, row_of_word] = np.arange(len(rows.words))

        positions = {name: at for at, name in enumerate(self.columns)}
        is_no_number = (parsed.is_null() & texts.is_not_null()).to_numpy()
        cells = {}
        for name in columns:
            attribute, chosen = attributes[positions[name]], places[positions[name]]
            if attribute.holds is Kind.NUMBER and not is_no_number[chosen].any():
                cells[name] = pl.Series(name, numbers[chosen])
            else:
                cells[name] = self._typed(texts.gather(chosen), attribute, rows.line_numbers)
        return pl.DataFrame(cells)

    def _typed(self, texts: pl.Series, attribute: Attribute, line_numbers: list[int]) -> pl.Series:
        if attribute.holds is Kind.NUMBER:
            cells, fault = texts.cast(pl.Float64, strict=False), "is not a number"
        elif attribute.holds is Kind.CATEGORY:
            is_other = ~texts.is_in(attribute.categories).fill_null(True)
            cells, fault = texts.set(is_other, None), "is not among the declared categories"
        elif attribute.date_format:
            cells = texts.str.to_datetime(attribute.date_format, strict=False)
            fault = "is not a date of the declared form"
        else:
            return texts
        if (index := first_true(cells.is_null() & texts.is_not_null())) is not None:
            raise TallybayesError(
                f"{self._place(line_numbers[index])}, attribute {attribute.name!r}: "
                f"{texts[index][:60]!r} {fault}. Correct it, or write ? for a missing value."
            )
        return cells

    def _place(self, number: int) -> str:
        return f"{self.name}, line {number}"


def _texts(words: list[str]) -> pl.Series:
    """What the words stand for. A question mark is a gap, unless it is quoted."""
    texts = pl.Series(words, dtype=pl.String)
    texts = texts.set(texts == "?", None)
    is_quoted = texts.str.contains("^['\"]").fill_null(False)
    if not is_quoted.any():
        return texts
    quoted = texts.filter(is_quoted).unique()
    return texts.replace(quoted, pl.Series(map(unquoted, quoted), dtype=pl.String))


def _omitted(attributes: Sequence[Attribute]) -> pl.Series:
    return pl.Series([attribute.when_omitted() for attribute in attributes], dtype=pl.String)
