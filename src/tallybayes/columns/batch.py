"""Rows to learn from, with their labels and weights."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import MAX_CLASSES, MAX_WEIGHT
from tallybayes._types import Array, Floats, Integers, Value
from tallybayes.columns.column import Column
from tallybayes.columns.inputs import as_column, as_table
from tallybayes.columns.table import Table
from tallybayes.columns.values import ordered
from tallybayes.kernels.codes import weight_by_code


class Labels(NamedTuple):
    """Sorted classes, of which row i has `classes[codes[i]]`, counting as `weights[i]` rows."""

    codes: Integers
    classes: tuple[Value, ...]
    weights: Floats

    def rows(self, chosen: slice | Array) -> "Labels":
        """Select labels by position or by a mask. The classes stay as they are."""
        return Labels(self.codes[chosen], self.classes, self.weights[chosen])

    def class_weight(self) -> Floats:
        count = weight_by_code if len(self.codes) > 2_000 else np.bincount
        return count(self.codes, self.weights, len(self.classes)).astype(float, copy=False)


class Batch(NamedTuple):
    """Labelled rows. `groups` and `time` are no features, but say which to hold out together."""

    table: Table
    target: Column
    weights: Floats | None = None
    groups: Column | None = None
    time: Column | None = None

    @classmethod
    def of(
        cls, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Self:
        """Make a batch of users' arguments, which are checked against each other."""
        if y is None:
            raise TallybayesError("Learning requires y to be passed, but the target y is None.")
        table, target = as_table(X), as_column(y)
        if len(target) != table.n_rows:
            raise TallybayesError(
                f"X and y have inconsistent numbers of samples: {table.n_rows:,} rows and "
                f"{len(target):,} labels. Give one label for each row."
            )
        return cls(
            table,
            target,
            None if sample_weight is None else _as_weights(sample_weight, table.n_rows),
            None if groups is None else _for_each_row(groups, "groups", table.n_rows),
            None if time is None else _for_each_row(time, "time", table.n_rows),
        )

    def rows(self, chosen: slice | Integers) -> Self:
        if isinstance(chosen, slice) and chosen == slice(None):
            return self  # Its columns may have been numbered already.
        return type(self)(
            self.table.rows(chosen),
            self.target.rows(chosen),
            None if self.weights is None else self.weights[chosen],
            None if self.groups is None else self.groups.rows(chosen),
            None if self.time is None else self.time.rows(chosen),
        )

    def joined(self, others: Sequence[Self]) -> Self:
        """Return this batch followed by the rows of the others."""
        weights = [each.weights for each in (self, *others) if each.weights is not None]
        return type(self)(
            self.table.joined([other.table for other in others]),
            self.target.joined([other.target for other in others]),
            np.concatenate(weights) if weights else None,
            _joined([each.groups for each in (self, *others)]),
            _joined([each.time for each in (self, *others)]),
        )

    def labels(self) -> Labels:
        codes, values = self.target.levels()
        if len(codes) and codes.min() < 0:
            raise TallybayesError("y has a missing label (None or NaN). Leave out its row.")
        check_classes(values)
        classes = ordered(values)
        position = {label: at for at, label in enumerate(classes)}
        codes = np.array([position[label] for label in values], np.int64).take(codes)
        return Labels(codes, classes, np.ones(len(codes)) if self.weights is None else self.weights)


def check_classes(classes: Sequence[Value]) -> None:
    for label in classes:
        if isinstance(label, float) and not label.is_integer():
            raise TallybayesError(
                f"Unknown label type: the target is continuous, with values such as {label}. "
                "A classifier needs classes: choose another column, or cut this one into ranges."
            )
    if len(classes) > MAX_CLASSES:
        raise TallybayesError(
            f"The target has over {MAX_CLASSES:,} classes, which is the limit. "
            "Check that it is the right column, or merge rare classes."
        )


def _joined(columns: Sequence[Column | None]) -> Column | None:
    present = [column for column in columns if column is not None]
    return present[0].joined(present[1:]) if present else None


def _for_each_row(given: Any, argument: str, n_rows: int) -> Column:
    remedy = f"Give a value for each of the {n_rows:,} rows, or the name of a column."
    try:
        column = as_column(given)
    except TallybayesError:
        raise TallybayesError(f"{argument} is not one column. {remedy}") from None
    if len(column) != n_rows:
        raise TallybayesError(f"{argument} has {len(column):,} values. {remedy}")
    return column


def _as_weights(given: Any, n_rows: int) -> Floats:
    try:
        weights = np.asarray(given, np.float64)
    except (TypeError, ValueError) as error:
        raise TallybayesError(f"Weights must be numbers: {error}.") from None
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise TallybayesError(
            f"sample_weight has the shape {weights.shape}. Give one for each of {n_rows:,} rows."
        )
    unusable = ~((weights >= 0) & np.isfinite(weights))
    if unusable.any():
        raise TallybayesError(
            f"A row has the weight {weights[unusable][0]}. Give a finite one, of 0 or more."
        )
    if weights.max(initial=0) > MAX_WEIGHT / max(1, n_rows):
        raise TallybayesError(
            f"A row has the weight {weights.max():g}, which is too large to add up. "
            "Divide all the weights by one number."
        )
    return np.ascontiguousarray(weights)
