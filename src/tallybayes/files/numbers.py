"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, $12, 5%, (900)."""

import polars as pl

_MISSING = r"(?i)^\s*(na|#?n/a|nan|null|none|\?|<na>|\\n)?\s*$"

_EXPONENT = r"([eE][+-]?[0-9]+)?$"
_SPACED = r"[0-9]{1,3}([ '’][0-9]{3})+"
_WHOLE = {
    ".": rf"[0-9]+|[1-9][0-9]{{0,2}}(,[0-9]{{2,3}})*,[0-9]{{3}}|{_SPACED}",
    ",": rf"[0-9]+|[1-9][0-9]{{0,2}}(\.[0-9]{{3}})+|{_SPACED}",
}
_GRAMMAR = {
    ".": rf"^[+-]?(({_WHOLE['.']})(\.[0-9]*)?|\.[0-9]+){_EXPONENT}",
    ",": rf"^[+-]?(({_WHOLE[',']})(,[0-9]+)?|,[0-9]+){_EXPONENT}",
}
_SURELY_POINT = r"^-?(0\.[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,}))$"
_GROUPING = {".": r"[, '’]", ",": r"[. '’]"}


def is_missing(cells: pl.Series) -> pl.Series:
    """Which cells are empty, or hold one of the ways to say that there is no number."""
    return cells.str.contains(_MISSING).fill_null(True)


def readings(cells: pl.Series) -> pl.DataFrame:
    """Each cell's value if the decimal mark is a point, and if it is a comma; null if it has none.

    >>> readings(pl.Series(["1,5", "1,234", "1,234.5", "many"])).rows()
    [(None, 1.5), (1234.0, 1.234), (1234.5, None), (None, None)]
    """
    frame = pl.DataFrame({"text": cells, "scale": 1.0})
    text = pl.col("text")
    if cells.str.contains(r"[^0-9.,+\-]").any():
        bare = text.str.normalize("NFKC").str.replace("−", "-", literal=True)
        bare = bare.str.replace(r" ?\p{Currency_Symbol} ?", "").str.strip_chars()
        frame = frame.select(
            bare.str.replace(r"^\((.+)\)$", "-$1").str.replace(r" ?%$", ""),
            scale=pl.when(bare.str.ends_with("%")).then(100.0).otherwise(1.0),
        )
    values = []
    for mark, grammar in _GRAMMAR.items():
        plain = text.str.replace_all(_GROUPING[mark], "").str.replace(",", ".", literal=True)
        value = plain.cast(pl.Float64, strict=False) / pl.col("scale")
        values.append(
            pl.when(text.str.contains(grammar) & value.is_finite()).then(value).alias(mark)
        )
    return frame.select(values)


class DecimalMarks:
    """What the numbers of one file have shown of its decimal mark.

    Only a cell such as 1,234 or 1.234 reads in two ways. The other cells of its column settle
    it, or else those of the whole file.
    """

    def __init__(self, given: str | None, usual: str | None) -> None:
        self._given = given
        self._in_file = {usual} if usual else set()
        self._in_column: dict[str, set[str]] = {}

    def look_at(self, cells: pl.Series) -> None:
        """Learn from a column's first cells that have a mark."""
        marked = cells.filter(cells.str.contains(r"[.,]")).head(1000)
        if marked.is_empty():
            return
        if marked.str.contains(_SURELY_POINT).any():  # The common case, found cheaply.
            self._note(cells.name, ".")
        else:
            self.observe(cells.name, readings(marked))

    def observe(self, column: str, read: pl.DataFrame) -> None:
        """Learn from the cells that have only one of their `readings`."""
        for mark, other in (".,", ",."):
            if (read[mark].is_not_null() & read[other].is_null()).any():
                self._note(column, mark)

    def of(self, column: str) -> str | None:
        """The column's decimal mark, or None while that is in doubt."""
        seen = self._in_column.get(column, self._in_file)
        return self._given or (next(iter(seen)) if len(seen) == 1 else None)

    def _note(self, column: str, mark: str) -> None:
        self._in_column.setdefault(column, set()).add(mark)
        self._in_file.add(mark)
