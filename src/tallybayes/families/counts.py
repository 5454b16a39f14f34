"""What the families of counts share: their tally, and evidence that is linear in each count."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tallybayes._types import Array, Floats, Integers, Name, Names, Value
from tallybayes.columns import Labels, SparseRows, Table
from tallybayes.families.base import MISSING, Family, Likelihood, Terms, by_class
from tallybayes.kernels.lanes import ClassTable
from tallybayes.kernels.linear import add_product, take_back_missing
from tallybayes.tallies.sums import Sums, check_cells, readable


@dataclass(frozen=True, eq=False)
class CountFamily(Family[Sums]):
    reads_sparse = True

    def tally(self, block: Table, columns: Names, labels: Labels) -> Sums:
        return Sums.of(block, columns, labels, None)


class Line:
    """A cell that counts as x adds `intercept + x * slope` to each class, and a missing one 0."""

    def __init__(self, slope: ClassTable, intercept: ClassTable | None = None) -> None:
        self.slope = slope
        self.intercept = intercept
        self._all_intercepts = 0 if intercept is None else intercept.rows.sum(axis=0)

    def add(self, numbers: Array | SparseRows, threshold: float | None, scores: Floats) -> bool:
        """Says whether any cell was missing, or is no count."""
        unusual = add_product(numbers, threshold, self.slope, scores)
        if self.intercept is not None:
            scores += self._all_intercepts
            if unusual:
                take_back_missing(numbers, self.intercept, scores)
        return unusual


class Linear(Likelihood):
    """Evidence along a line. Where probabilities are 0, a second line counts those factors.

    Counting them apart keeps 0 * log(0) and infinity - infinity out of the sums.
    """

    threshold: float | None = None

    def __init__(self, columns: Names, line: Line, zeros: Line | None) -> None:
        self.columns = columns
        self._line = line
        self._zeros = zeros

    @abstractmethod
    def parameters(self) -> dict[str, Floats]:
        """Each as [columns, classes]."""

    def add_evidence(self, block: Table, scores: Floats) -> None:
        numbers = readable(block.numbers(self.columns), self.threshold)
        if self._line.add(numbers, self.threshold, scores):
            check_cells(block, self.columns, numbers, self.threshold)
        if self._zeros:
            zeros = np.zeros_like(scores)
            self._zeros.add(numbers, self.threshold, zeros)
            scores[self._ruled_out(zeros)] = -np.inf

    def terms(self, block: Table) -> Iterator[Terms]:
        """Each cell that is not 0 is scored as a row of its own. The zeros are one term."""
        cells = _stored(block.numbers(self.columns))
        rows, gaps = cells.row_of_each_cell(), np.isnan(cells.data)
        evidence, at_zero = self._of_cells(self._line, cells, rows)
        if self._zeros:
            zeros, zeros_at_zero = self._of_cells(self._zeros, cells, rows)
            evidence[self._ruled_out(zeros)] = -np.inf
            at_zero[zeros_at_zero > 0] = -np.inf
        names = [self.columns[at] for at in cells.indices.tolist()]
        values = np.where(gaps, np.array(None), cells.data).tolist()
        yield Terms(rows, names, values, evidence, np.where(gaps, MISSING, "").tolist())
        if self._line.intercept is not None:
            yield from self._terms_of_zeros(cells, at_zero)

    def describe(self, classes: Sequence[Value]) -> dict[Name, dict[str, Any]]:
        parameters = self.parameters().items()
        return {
            name: {title: by_class(classes, table[at]) for title, table in parameters}
            for at, name in enumerate(self.columns)
        }

    def _ruled_out(self, zeros: Floats) -> Array:
        return zeros > 0

    def _of_cells(self, line: Line, cells: SparseRows, rows: Integers) -> tuple[Floats, Floats]:
        """The evidence of each stored cell, and that of each row's other cells."""
        n_classes = line.slope.shape[1]
        evidence = np.zeros((len(rows), n_classes))
        apart = cells._replace(starts=np.arange(len(rows) + 1, dtype=cells.starts.dtype))
        add_product(apart, self.threshold, line.slope, evidence)
        at_zero = np.zeros((len(cells.starts) - 1, n_classes))
        if line.intercept is not None:
            intercepts = line.intercept.rows[cells.indices]
            evidence += intercepts * ~np.isnan(cells.data)[:, None]
            at_zero += line.intercept.rows.sum(axis=0)
            np.subtract.at(at_zero, rows, intercepts)
        return evidence, at_zero

    def _terms_of_zeros(self, cells: SparseRows, evidence: Floats) -> Iterator[Terms]:
        rows = np.flatnonzero(np.diff(cells.starts) < cells.n_columns)
        names = ["the other columns"] * len(rows)
        yield Terms(rows, names, [0] * len(rows), evidence[rows], [""] * len(rows))


_LISTED_COLUMNS = 100


def _stored(numbers: Array | SparseRows) -> SparseRows:
    """The cells to explain one by one: all of a narrow table's, else those that are not 0."""
    if isinstance(numbers, SparseRows):
        return numbers.without_repeats()
    listed = (numbers != 0) | (numbers.shape[1] <= _LISTED_COLUMNS)
    starts = np.append(0, listed.sum(axis=1).cumsum())
    columns = np.ascontiguousarray(listed.nonzero()[1])
    return SparseRows(starts, columns, numbers[listed], numbers.shape[1])


def log_in_place(table: ClassTable) -> ClassTable | None:
    """Take logs, but leave 0 for log(0), and return a table with 1 at those places, if any."""
    rows = table.rows
    zeros = None
    if rows.min(initial=1) <= 0:
        zeros = ClassTable(rows <= 0)
        rows[rows <= 0] = 1
    np.log(rows, out=rows)
    return zeros
