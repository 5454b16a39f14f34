"""How a file's cells are read for a saved model: each as the type that the model learnt."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any

import numpy as np
import polars as pl

from tallybayes._types import Name, Value
from tallybayes.columns import Kind as Holds
from tallybayes.columns import Table, as_table, compact
from tallybayes.columns.values import ordered, parse
from tallybayes.families.base import Family
from tallybayes.files.cells import Column
from tallybayes.files.kinds import Kind
from tallybayes.files.readers.formats import documents
from tallybayes.files.spellings import KnownWords
from tallybayes.models import Model

_KINDS = {Holds.NUMBER: Kind.NUMBER, Holds.CATEGORY: Kind.CATEGORY, Holds.PROSE: Kind.TEXT}


def request_for(family: Family[Any]) -> Kind:
    """How to read a column of this family."""
    return _KINDS[family.reads]


class ModelColumns:
    """The columns that a model reads. One trained without names reads `text`, or 0, 1, 2..."""

    def __init__(self, model: Model, learning: bool) -> None:
        self._classes, self._learning = model.classes, learning
        self._names: dict[str, Name] = {}
        self.columns: list[Column] = []
        inputs = model.ledger.inputs()
        for name in model.plan.used:
            holds = inputs[name]
            is_documents = holds is Holds.PROSE and model.plan.names == range(1)
            heading = documents.TEXT if is_documents else str(name)
            self._names[heading] = name
            self.columns.append(
                Column(heading, _KINDS[holds])
                if isinstance(holds, Holds)
                else self._of_values(heading, holds, forgiving=not learning)
            )
        for name in model.plan.undecided if learning else ():
            self._names[str(name)] = name
            self.columns.append(Column(str(name)))

    def table(self, frame: pl.DataFrame) -> Table:
        """The model's columns of a frame, under the model's own names."""
        present = set(frame.columns)
        names = {heading: name for heading, name in self._names.items() if heading in present}
        return as_table(frame[list(names)]).renamed(compact(list(names.values())))

    def label(self, target: str) -> Column:
        """The column of classes."""
        column = self._of_values(target, self._classes, forgiving=False)
        return column if column.kind is Kind.WORD else Column(target, Kind.CODE, column.known)

    def _of_values(self, name: str, values: Sequence[Value], forgiving: bool) -> Column:
        words = [value for value in values if isinstance(value, str)]
        if values and not words:
            if any(isinstance(value, float) and not value.is_integer() for value in values):
                return Column(name, Kind.NUMBER)
            all_truths = all(isinstance(value, bool) for value in values)
            return Column(name, Kind.TRUTH if all_truths and self._learning else Kind.CODE)
        numeric = words and pl.Series(words).str.contains(r"(?i)^[-+.,\d]+$|^(true|false)$").all()
        known = KnownWords(name, words, forgiving and len(words) == len(values))
        return Column(name, Kind.CODE if numeric else Kind.WORD, known)


def with_typed_labels(model: Model, is_new: bool) -> Model:
    """A file's labels come as strings. Give them the type of the model's other classes.

    In a new model they become integers, if that is just what all of them spell.
    """
    words = [label for label in model.classes if isinstance(label, str)]
    types = {type(label) for label in model.classes} - {str} or ({int} if is_new else set())
    if not words or len(types) != 1:
        return model
    if types == {int}:
        all_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", word) for word in words)
        labels: list[Value] = [int(x) if all_whole else str(x) for x in map(str, model.classes)]
    else:
        labels = [_as_type(label, *types) for label in model.classes]
    classes, positions = ordered(labels), {label: at for at, label in enumerate(labels)}
    if len(positions) < len(labels):
        return model
    chosen = np.array([positions[label] for label in classes], np.int64)
    return replace(model, ledger=model.ledger.select_classes(classes, chosen))


def _as_type(label: Value, wanted: type) -> Value:
    value = parse(label) if isinstance(label, str) else label
    if wanted is float and type(value) is int:
        return float(value)
    if wanted is date and isinstance(value, datetime):
        return value.date()
    return value if isinstance(value, wanted) else label
