"""Files as rows to classify: tables, or documents for a model of one text column."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from tallybayes._errors import TallybayesError
from tallybayes._types import Name
from tallybayes.columns import Kind, Table
from tallybayes.columns.frame import Frame
from tallybayes.files.model_columns import present_in, required
from tallybayes.files.readers.inputs import Inputs
from tallybayes.files.table import FileColumn, FileTable

_FILE = "\0"  # The heading of the documents' own names, which no model's column can have.


class UnlabelledFiles:
    """The `columns` under their keys, and as typed those to `keep`. Documents keep their `file`."""

    def __init__(
        self, inputs: Inputs, columns: Mapping[Name, FileColumn], keep: Sequence[str]
    ) -> None:
        headings = required(columns)
        copied = {name: name for name in keep}
        kinds = [column.field and column.field.kind for column in columns.values()]
        if kinds == [Kind.PROSE] and inputs.are_documents(headings[0]):
            readers = [inputs.documents([_FILE, headings[0], ""])]
            copied = {"file": _FILE} | {name: name for name in keep if name != "file"}
        elif inputs.has_folder():
            raise TallybayesError(
                "a folder is read as documents, but the model was trained on a table. "
                "Name the table's file, or give a glob such as 'folder/*.csv'."
            )
        else:
            readers = inputs.readers([*headings, *keep], len(headings) < len(columns), [])
        columns = present_in(readers[0], columns)
        self._names, self.kept = list(columns), list(copied)
        decimal = inputs.options.decimal
        self.table = FileTable(readers, list(columns.values()), decimal, list(copied.values()))

    def blocks(self) -> Iterator[tuple[Table, pl.DataFrame]]:
        """One pass: each block of rows, with its kept columns."""
        for block in self.table.blocks():
            table = Frame.of(dict(zip(self._names, block.columns, strict=True)), block.n_rows)
            yield table, pl.DataFrame(dict(zip(self.kept, block.copies, strict=True)))
