"""Files as rows to classify: tables, or documents for a model of one text column."""

from collections.abc import Sequence

from tallybayes._errors import TallybayesError
from tallybayes.files.cells import Column
from tallybayes.files.kinds import Kind
from tallybayes.files.readers.inputs import Inputs
from tallybayes.files.table import FileTable

# No file's column has such a name, so a copy never hides the column that a model reads.
COPY = "\0"


def open_unlabelled(inputs: Inputs, columns: Sequence[Column], keep: Sequence[str]) -> FileTable:
    """The model's columns, and under `COPY + name` the cells as typed of each name to `keep`.

    Documents keep their file's name, as `file`.
    """
    names = [column.name for column in columns]
    if [column.kind for column in columns] == [Kind.TEXT] and inputs.are_documents(names[0]):
        parts = [inputs.documents([COPY, names[0], ""])]
        copies = {f"{COPY}file": Column(COPY, Kind.TEXT)}
        keep = [name for name in keep if name != "file"]
    elif inputs.has_folder():
        raise TallybayesError(
            "a folder is read as documents, but the model was trained on a table. "
            "Name the table's file, or give a glob such as 'folder/*.csv'."
        )
    else:
        parts, copies = inputs.readers([*names, *keep], False, []), {}
    copies |= {COPY + name: Column(name, Kind.TEXT) for name in keep}
    read = {column.name: column for column in columns}
    return FileTable(parts, read | copies, inputs.options.decimal)
