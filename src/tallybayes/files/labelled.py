"""Files as rows to learn from: which column is the label, and what is amiss with the labels."""

from collections.abc import Collection, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_CLASSES
from tallybayes._warn import warn
from tallybayes.columns import as_column
from tallybayes.files.cells import Column
from tallybayes.files.kinds import Kind
from tallybayes.files.numbers import readings
from tallybayes.files.readers.base import Reader
from tallybayes.files.readers.formats import documents
from tallybayes.files.readers.inputs import Inputs
from tallybayes.files.readers.names import counted, fold, listed, match_names
from tallybayes.files.spellings import warn_of_twins
from tallybayes.files.table import FileTable, count_empty_rows, find_columns

_TOTALS = ("total", "totals", "grand total", "sum", "合计", "总计")
_LEFT_OUT = {
    Kind.DATE: "dates. Derive a month, weekday or age, or give --family COL=categorical",
    Kind.NESTED: "lists, structures or bytes. To use them, make columns of single values",
}


class LabelledFiles:
    """Frames of the `features`, the `target` and perhaps `weight` and `group`, by name.

    The `given` columns are read as they say. With `ignored` None they are the only features, and
    one of no kind may be absent. Otherwise the first file's other columns are features too.
    """

    def __init__(
        self,
        inputs: Inputs,
        target: Column,
        weight: str | None,
        given: Sequence[Column],
        ignored: Collection[str] | None,
        group: str | None = None,
    ) -> None:
        self.target, self.weight, self.group = target.name, weight, group
        roles = [target, *([Column(weight, Kind.NUMBER)] if weight else [])]
        roles += [Column(group, Kind.CATEGORY)] if group else []
        named = [column.name for column in (*roles, *given) if column.kind]
        text = given[0].name if len(given) == 1 and ignored is None else documents.TEXT
        every_column = ignored is not None or not all(column.kind for column in given)
        parts = inputs.readers(named, every_column, ["", text, target.name])
        if ignored is None:
            present = match_names([column.name for column in given], parts[0].columns)
            features = [column for column in given if column.kind or column.name in present]
        else:
            features = _features(parts, roles, given, ignored)
        columns = {column.name: column for column in (*features, *roles)}
        self.table = FileTable(parts, columns, inputs.options.decimal)
        self.left_out: list[str] = []
        for kind, what in _LEFT_OUT.items():
            if names := [name for name, c in self.table.columns.items() if c.kind is kind]:
                warn(f"leaving out {listed(names)}, holding {what}")
                self.table.leave_out(names)
                self.left_out += names
        self.features = [column.name for column in features if column.name in self.table.columns]
        if not self.features:
            raise TallybayesError(
                f"{parts[0].name} has no column to learn from besides {target.name!r}. "
                "Add one, or name the file's separator with --separator."
            )
        self.rows, self._may_be_empty = 0, False

    def by_part(self) -> list[Self]:
        """The same for each file alone."""
        shards = [copy(self) for _ in self.table.parts]
        for shard, table in zip(shards, self.table.by_part(), strict=True):
            shard.table, shard._may_be_empty = table, len(shards) > 1
        return shards

    def frames(self) -> Iterator[pl.DataFrame]:
        """One pass over the rows that have a label. Afterwards `rows` is their number."""
        labels: dict[str, None] = {}
        rows = skipped = 0
        for frame in self.table.frames():
            self._check_weights(frame)
            if frame[self.target].has_nulls():
                unlabelled = frame.filter(frame[self.target].is_null())
                skipped += unlabelled.height - count_empty_rows(unlabelled)
                frame = frame.filter(frame[self.target].is_not_null())
            found = pl.Series(as_column(frame[self.target]).levels().values, dtype=pl.String)
            if not labels.keys() >= set(found):
                labels |= dict.fromkeys(found)
                self._check_labels(found, len(labels))
            rows += frame.height
            if frame.height:
                yield frame
        if not rows and not self._may_be_empty:
            raise TallybayesError(
                f"{self.table.parts[0].name} has no rows with a label in {self.target!r}. "
                "Check the file and --target."
            )
        self.rows = rows
        if skipped:
            warn(f"skipped {counted(skipped, 'row')} with no label in {self.target!r}")
        warn_of_twins(labels, "labels", "classes")
        if labels and fold(newest := next(reversed(labels))) in (*_TOTALS, fold(self.target)):
            warn(f"{newest!r} counts as a class. If its row is a total or a header, remove it.")

    def _check_weights(self, frame: pl.DataFrame) -> None:
        if self.weight is None:
            return
        unusable = (frame[self.weight] < 0).fill_null(True) & frame[self.target].is_not_null()
        for index in unusable.arg_true().head(1):
            raise TallybayesError(
                f"{self.table.place_of(index)}, column {self.weight!r}: the weight is missing "
                "or negative. Give each row a weight of 0 or more."
            )

    def _check_labels(self, labels: pl.Series, count: int) -> None:
        remedy = "Choose a column of classes as --target, or cut this one into ranges."
        if self.table.columns[self.target].kind is Kind.CODE:
            read = readings(labels)
            for label in labels.filter(read["."].fill_null(read[","]) % 1 != 0).head(1):
                raise TallybayesError(
                    f"the target {self.target!r} has fractional values, such as {label}. {remedy}"
                )
        if count > MAX_CLASSES:
            raise TallybayesError(
                f"the target {self.target!r} passes the limit of {MAX_CLASSES:,} classes. {remedy}"
            )


def _features(
    parts: Sequence[Reader],
    roles: Sequence[Column],
    given: Sequence[Column],
    ignored: Collection[str],
) -> list[Column]:
    """The first file's columns, in its order and spelling."""
    first = parts[0]
    taken = [*find_columns(first, [column.name for column in roles]).values(), ""]
    spellings = find_columns(first, [*(column.name for column in given), *ignored])
    if both := [name for name, spelling in spellings.items() if spelling in taken]:
        raise TallybayesError(f"{both[0]!r} is the target, weight or group, so takes no --family.")
    if len(set(taken)) < len(roles) + 1:
        raise TallybayesError("the target, --weight and --group each need a column of their own.")
    for part in parts[1:]:
        shared = set(match_names(first.columns, part.columns).values())
        if extra := [name for name in part.columns if name and name not in shared]:
            warn(f"leaving out {listed(extra)} of {part.name}, which {first.name} does not have")
    asked = {spellings[column.name]: column for column in given}
    unused = {*taken, *(spellings[name] for name in ignored)}
    return [
        replace(asked.get(name, Column(name)), name=name)
        for name in first.columns
        if name not in unused
    ]
