"""Arrays as tables that refuse the cells that scikit-learn refuses, and no others."""

from typing import Any

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_TALLY_CELLS
from tallybayes._types import Names
from tallybayes.columns import SparseRows, Table
from tallybayes.columns.levels import Factors
from tallybayes.columns.matrix import Matrix, SparseMatrix


class _CodeMatrix(Matrix):
    """A matrix of category codes, which are whole numbers from 0. A fraction is cut off."""

    refuses_missing = True

    def codes(self, columns: Names) -> Factors:
        if self.array.dtype.kind == "f" and not np.isfinite(self.array.sum()):
            self.check_numbers(columns, signed=False)
        codes = Matrix(self.array.astype(np.int64, copy=False), columns).codes(columns)
        are_own_codes = isinstance(codes.values[0], range)
        found = () if are_own_codes else [code for own in codes.values for code in own]
        if found and not 0 <= min(found) <= max(found) < MAX_TALLY_CELLS:
            raise TallybayesError(
                f"Category codes start at 0, and are below {MAX_TALLY_CELLS:,}. "
                "Number the categories, as OrdinalEncoder does."
            )
        return codes


def table_of_numbers(X: Any, signed: bool) -> Table:
    """Wrap a NumPy array or a CSR matrix. The kernels check its cells as they read them."""
    names = range(X.shape[1])
    table = Matrix(X, names) if isinstance(X, np.ndarray) else SparseMatrix(SparseRows.of(X), names)
    table.refuses_missing, table.takes_negative_counts = True, signed
    return table


def table_of_codes(X: Any) -> Table:
    return _CodeMatrix(X, range(X.shape[1]))
