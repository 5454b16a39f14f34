"""LIBSVM's format, also known as SVMlight: `label index:value index:value ...` on each line."""

import re
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_SPARSE_COLUMNS
from tallybayes.columns import Kind
from tallybayes.files.readers.base import Block, StreamReader, first_true
from tallybayes.files.readers.streams import ByteStream

FEATURES = "features"

_SUFFIXES = (".libsvm", ".svm", ".svmlight")
_PAIR = re.compile(rb"(qid|\d+):[-+.\deE]+")
_LABEL_ALONE = re.compile(rb"[-+.\d]+")
_FIRST_WORD = r"^[^\s:]+(?:\s|$)"


def is_libsvm(name: str, start: bytes) -> bool:
    """Whether the first line of a text lists pairs, as do most of those that follow."""
    lines = (line.partition(b"#")[0].strip() for line in start.split(b"\n", 50)[:50])
    telling = [line for line in lines if line and not _LABEL_ALONE.fullmatch(line)]
    fits = list(map(_lists_pairs, telling))
    if name.lower().endswith(_SUFFIXES):
        return any(fits) or not telling
    if name.lower().endswith((".csv", ".tsv")) or not telling:  # 12:30 may be a time.
        return False
    return fits[0] and 2 * sum(fits) >= len(fits)


def _lists_pairs(line: bytes) -> bool:
    words = line.split(maxsplit=10)[:10]
    pairs = words if b":" in words[0] else words[1:]
    return bool(pairs) and all(map(_PAIR.fullmatch, pairs))


class LibsvmReader(StreamReader):
    """A reader with the columns `features`, a list of (index, value) for each row, and `label`."""

    is_sparse = True

    def __init__(self, stream: ByteStream, encoding: str | None, label: str) -> None:
        super().__init__(stream)
        self._encoding = encoding
        self.columns, self.default_target = [FEATURES, label], label
        self.declared = {label: Kind.CATEGORY}

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        for lines in self._lines():
            cells = {}
            for name in columns:
                cells[name] = self._features(lines) if name == FEATURES else self._labels(lines)
            yield Block(pl.DataFrame(cells))

    def _lines(self) -> Iterator[pl.DataFrame]:
        """Yield the lines without comments, and without SVMlight's query for ranking."""
        line = pl.col("line")
        for block in self._stream.line_blocks(self._encoding):
            bare = line.str.replace("#.*", "").str.replace(r"\sqid:\S+", "").str.strip_chars()
            lines = block.numbered().with_columns(bare).filter(line != "")
            if lines.height:
                yield lines

    def _labels(self, lines: pl.DataFrame) -> pl.Series:
        """Read the labels as numbers, so that +1, 1 and 1.0 are one class."""
        words = lines["line"].str.extract(_FIRST_WORD, 0).str.strip_chars()
        if (index := first_true(words.str.contains(",", literal=True))) is not None:
            raise TallybayesError(
                f"{self.name}, line {lines['number'][index]}: {words[index][:40]!r} gives several "
                "labels, but a row has one class. Keep one of them."
            )
        numbers = words.cast(pl.Float64, strict=False)
        whole = numbers.cast(pl.Int64, strict=False)
        is_whole = ((numbers == whole) & (numbers.abs() < 2**53)).fill_null(False)
        return whole.cast(pl.String).zip_with(is_whole, words)

    def _features(self, lines: pl.DataFrame) -> pl.Series:
        pairs = self._pairs(lines)
        rows = pairs.group_by("number").agg(pl.struct("index", "value").alias(FEATURES))
        return lines.join(rows, "number", "left", maintain_order="left")[FEATURES].fill_null([])

    def _pairs(self, lines: pl.DataFrame) -> pl.DataFrame:
        """Each `index` and `value`, with the `number` of its line."""
        word = pl.col("word")
        words = pl.col("line").str.replace(_FIRST_WORD, "").str.replace_all("\t", " ", literal=True)
        halves = word.str.splitn(":", 2).struct
        pairs = (
            lines.lazy()
            .select("number", word=words.str.split(" "))
            .explode("word")
            .filter(word != "")
            .with_columns(
                index=halves[0].cast(pl.Int64, strict=False),
                value=halves[1].cast(pl.Float64, strict=False),
            )
            .collect()
        )
        is_pair = ((pairs["index"] >= 0) & pairs["value"].is_finite()).fill_null(False)
        self._refuse(pairs, ~is_pair, "is not INDEX:VALUE, such as 3:0.5. Correct it")
        self._refuse(
            pairs,
            pairs["index"] > MAX_SPARSE_COLUMNS,
            f"passes the limit of {MAX_SPARSE_COLUMNS:,} features. Number them from 1",
        )
        keys = pairs["number"].cast(pl.Int64) * (MAX_SPARSE_COLUMNS + 1) + pairs["index"]
        if (np.diff(keys.to_numpy()) <= 0).any():
            self._refuse(pairs, ~keys.is_first_distinct(), "repeats an index. Give each once")
        return pairs

    def _refuse(self, pairs: pl.DataFrame, wrong: pl.Series, why: str) -> None:
        if (at := first_true(wrong)) is not None:
            place = f"{self.name}, line {pairs['number'][at]}"
            raise TallybayesError(f"{place}: {pairs['word'][at][:40]!r} {why}.")
