"""fastText's format: a text to a line, with its class as a word such as `__label__spam`."""

import re
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes.columns import Kind
from tallybayes.files.readers.base import Block, StreamReader, first_true
from tallybayes.files.readers.streams import ByteStream

_PREFIX = "__label__"
_LABEL_WORD = rf"(?:^|\s){_PREFIX}\S+"


def is_fasttext(start: bytes) -> bool:
    """Whether the first line of a text has a label."""
    first_line = start.lstrip().partition(b"\n")[0]
    return re.search(_LABEL_WORD.encode(), first_line) is not None


class FastTextReader(StreamReader):
    """The two columns get the headings `text` and `label`. Blank lines are no rows."""

    def __init__(self, stream: ByteStream, encoding: str | None, text: str, label: str) -> None:
        super().__init__(stream)
        self._encoding = encoding
        self.columns, self.default_target = [text, label], label
        self.declared = {text: Kind.PROSE, label: Kind.CATEGORY}

    def blocks(self, columns: Sequence[str], numbers: Collection[str] = ()) -> Iterator[Block]:
        for block in self._stream.line_blocks(self._encoding):
            lines = block.numbered()
            texts = lines["line"].str.replace_all(_LABEL_WORD, "").str.strip_chars()
            cells = {}
            for name in columns:
                cells[name] = self._labels(lines) if name == self.default_target else texts
            yield Block(pl.DataFrame(cells))

    def _labels(self, lines: pl.DataFrame) -> pl.Series:
        words = lines["line"].str.extract_all(_LABEL_WORD)
        labels = words.list.eval(pl.element().str.strip_chars().str.strip_prefix(_PREFIX))
        if (index := first_true(labels.list.n_unique() > 1)) is not None:
            first, second, *_ = labels[index].unique(maintain_order=True)
            raise TallybayesError(
                f"{self.name}, line {lines['number'][index]}: there are several labels, such as "
                f"{first[:40]!r} and {second[:40]!r}, but a row has one class. Keep one of them."
            )
        return labels.list.first()
