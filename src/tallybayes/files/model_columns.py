"""Which columns of a file a saved model reads. Each is read as the kind that the model learnt."""

from collections.abc import Mapping

from tallybayes._types import Name
from tallybayes.columns.kinds import Kind
from tallybayes.files.readers.base import Reader
from tallybayes.files.readers.formats import documents
from tallybayes.files.table import FileColumn
from tallybayes.models import Model
from tallybayes.schema.names import match_names


def columns_for(model: Model, learning: bool) -> dict[Name, FileColumn]:
    """By the model's own names. One that was trained without names reads `text`, or 0, 1, 2..."""
    plan = model.plan
    columns = {}
    for name in plan.used:
        field = plan.schema.fields[name]
        if field.kind is Kind.SPARSE:
            field = field._replace(kind=Kind.NUMBER)
        is_documents = field.kind is Kind.PROSE and plan.names == range(1)
        heading = documents.TEXT if is_documents else str(name)
        columns[name] = FileColumn(heading, field=field)
    if learning:
        columns |= {name: FileColumn(str(name)) for name in plan.undecided}
    return columns


def required(columns: Mapping[Name, FileColumn]) -> list[str]:
    """The headings that a file must have. An absent date, or undecided column, is missing."""
    return [c.heading for c in columns.values() if c.field and c.field.kind is not Kind.DATE]


def present_in(reader: Reader, columns: Mapping[Name, FileColumn]) -> dict[Name, FileColumn]:
    """Without the columns that may be absent, and are."""
    headings = [column.heading for column in columns.values()]
    kept = {*required(columns), *match_names(headings, reader.columns)}
    present = {name: column for name, column in columns.items() if column.heading in kept}
    return present or dict(columns)
