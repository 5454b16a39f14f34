"""Any frame, array or list, as a table that gives its columns in the form that a family needs."""

from tallybayes.columns.batch import Batch, Labels
from tallybayes.columns.inputs import as_column, as_table
from tallybayes.columns.kinds import Kind
from tallybayes.columns.sparse import SparseRows
from tallybayes.columns.table import Table, compact
from tallybayes.columns.values import ordered

__all__ = [
    "Batch",
    "Kind",
    "Labels",
    "SparseRows",
    "Table",
    "as_column",
    "as_table",
    "compact",
    "ordered",
]
