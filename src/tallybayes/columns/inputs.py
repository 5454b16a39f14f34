"""Whatever users pass as X or y, turned into a table or a column."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Array, Name
from tallybayes.columns.column import ArrayColumn, Column
from tallybayes.columns.frame import Frame
from tallybayes.columns.kinds import Field, Kind
from tallybayes.columns.matrix import Matrix, SparseMatrix
from tallybayes.columns.sparse import SparseRows
from tallybayes.columns.table import Table, compact
from tallybayes.columns.values import LARGEST_EXACT, plain


def as_table(X: Any) -> Table:
    """A frame, array, sparse matrix, list of rows or dicts, or list of documents, as a table."""
    if type(X) is list:
        return _from_list(X)
    if isinstance(X, np.ndarray):
        return _from_array(X)
    if isinstance(X, Table):
        return X
    if type(X).__name__ == "RecordBatchReader":
        return _from_library(X.read_all())
    if isinstance(X, list | tuple | Iterator):
        return _from_list(list(X))
    if hasattr(X, "tocsr"):
        _check_matrix(X)
        return SparseMatrix(SparseRows.of(X), range(X.shape[1]))
    if X is None or isinstance(X, str | bytes | Mapping):
        raise TallybayesError(
            f"X is one {type(X).__name__}, but it should hold rows. For one row, pass [X]."
        )
    return _from_library(X)


def as_column(cells: Any) -> Column:
    """Labels, or any other one-dimensional input, as a column."""
    if isinstance(cells, Column):
        return cells
    if isinstance(cells, list | tuple | range | Iterator):
        return ArrayColumn.of(list(cells))
    if not isinstance(cells, np.ndarray):
        import narwhals as nw

        from tallybayes.columns.series import column_of

        series = nw.from_native(cells, series_only=True, pass_through=True)
        if isinstance(series, nw.Series):
            return column_of(series)
    array = _unmasked(cells)
    if array.ndim != 1 and array.shape[1:] != (1,):
        raise TallybayesError(
            f"y should be a 1d array with a label for each row, but its shape is {array.shape}."
        )
    return ArrayColumn(array.ravel())


def library_of(X: Any) -> str:
    """The library whose frames suit the user who gave this input: "pandas", or else "polars"."""
    return "pandas" if hasattr(X, "iloc") else "polars"


def _from_list(rows: Sequence[Any]) -> Table:
    if not rows:
        return Frame((), 0, lambda name: ArrayColumn.of([]), has_optional_columns=True)
    if (len(rows) == 1 and type(rows[0]) is dict) or all(isinstance(r, Mapping) for r in rows):
        return _from_dicts(rows)
    if not any(issubclass(each, list | tuple | np.ndarray) for each in set(map(type, rows))):
        return _from_documents(ArrayColumn.of(rows))
    if any(isinstance(row, np.ma.MaskedArray) for row in rows):
        rows = [row.tolist() if isinstance(row, np.ma.MaskedArray) else row for row in rows]
    array = np.array(rows, object)
    if array.ndim == 1:
        raise TallybayesError("The rows of X differ in length. Write a missing cell as None.")
    types = set(map(type, array.ravel()))
    if types <= {int, float}:
        numbers = np.array(rows)
        may_round = int in types and numbers.dtype.kind == "f"
        if not (may_round and (np.abs(numbers) >= LARGEST_EXACT).any()):
            array = numbers
    return _from_array(array)


def _from_dicts(rows: Sequence[Mapping[Name, Any]]) -> Table:
    def fetch(name: Name) -> Column:
        return ArrayColumn.of([row.get(name) for row in rows])

    only_row = rows[0] if len(rows) == 1 else None
    names = tuple(only_row or dict.fromkeys(chain.from_iterable(rows)))
    return Frame(names, len(rows), fetch, has_optional_columns=True, only_row=only_row)


def _from_documents(column: Column) -> Table:
    cells = column.values()
    if not all(issubclass(each, str | bytes | None) for each in set(map(type, cells))):
        raise TallybayesError(
            "X has one dimension, and is not a list of documents. Reshape your data: "
            "X.reshape(-1, 1) for one column, or [X] for one row."
        )
    documents = ArrayColumn.of(cells, Field(Kind.PROSE))
    return Frame(range(1), len(cells), lambda name: documents)


def _from_array(cells: Any) -> Table:
    array = _unmasked(cells)
    if array.ndim == 1 and array.dtype.names:
        return Frame(array.dtype.names, len(array), lambda name: ArrayColumn(array[name]))
    if array.ndim == 1:
        return _from_documents(ArrayColumn(array))
    _check_matrix(array)
    names = range(array.shape[1])
    if array.dtype.kind in "fiub":
        return Matrix(array, names)
    return Frame(names, len(array), lambda position: ArrayColumn(array[:, position]))


def _from_library(X: Any) -> Table:
    import narwhals as nw

    from tallybayes.columns.series import column_of

    if hasattr(X, "iloc") and X.ndim == 2:
        return _from_pandas(X)
    if hasattr(X, "num_rows"):
        _refuse_repeats(getattr(X, "column_names", ()))
    if type(X).__name__ == "RecordBatch":
        import pyarrow as pa

        X = pa.table(X)
    data = nw.from_native(X, allow_series=True, pass_through=True)
    if isinstance(data, nw.LazyFrame):
        data = data.collect()
    if isinstance(data, nw.DataFrame):
        return Frame(compact(data.columns), len(data), lambda n: column_of(data[n]), has_names=True)
    if isinstance(data, nw.Series):
        return _from_documents(column_of(data))
    return _from_array(X)


def _from_pandas(frame: Any) -> Table:
    from tallybayes.columns.series import column_of_pandas

    labels = frame.columns.tolist()
    _refuse_repeats(labels)
    names = compact(list(map(plain, labels)))
    label_of = dict(zip(names, labels, strict=True))
    if labels and _is_sparse(frame[labels[0]].dtype) and all(map(_is_sparse, frame.dtypes)):
        table = SparseMatrix(SparseRows.of(frame.sparse.to_coo()), names)
        table.has_names = True
        return table
    return Frame(names, len(frame), lambda n: column_of_pandas(frame[label_of[n]]), has_names=True)


def _is_sparse(dtype: Any) -> bool:
    """Whether a pandas column is sparse, and leaves out zeros, not gaps."""
    return getattr(dtype, "fill_value", None) == 0


def _refuse_repeats(names: Sequence[Name]) -> None:
    if len(set(names)) < len(names):
        [(name, count)] = Counter(names).most_common(1)
        raise TallybayesError(f"{count} columns are named {name!r}. Rename or drop one.")


def _unmasked(cells: Any) -> Array:
    if type(cells) is np.ndarray:
        return cells
    if isinstance(cells, np.ma.MaskedArray) and np.ma.is_masked(cells):
        return np.where(cells.mask, np.array(None), cells.data)
    return np.asarray(cells)


def _check_matrix(matrix: Any) -> None:
    if matrix.ndim != 2:
        raise TallybayesError(
            f"X has {matrix.ndim} dimensions. Reshape your data to a row for each case."
        )
    if matrix.dtype.kind == "c":
        raise TallybayesError("Complex data not supported. Pass the real and imaginary parts.")
