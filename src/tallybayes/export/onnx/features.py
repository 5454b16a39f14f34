"""The features of a row in ONNX: numbers, and the levels of categories, bins and parts of dates."""

from collections.abc import Mapping
from datetime import datetime
from functools import singledispatch

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._types import Floats, Name, Names, Value
from tallybayes.export.onnx.graph import Graph, Tensor
from tallybayes.export.portable import Portable, check_distinct
from tallybayes.features import MISSING, Axis, Bins, Category, DatePart, Leaf

# So far below zero that any cell which holds it is too, and so near that none overflows.
_NEVER_SEEN = -(2**30)
_EPOCH = datetime(1970, 1, 1)


class Features:
    """Makes each feature once, as [rows, 1], when a term first asks for it."""

    def __init__(self, graph: Graph, model: Portable) -> None:
        self.graph, self.n_classes = graph, len(model.classes)
        self.model = model
        self._levels: dict[tuple[Axis, bool], Tensor] = {}

    def cell(self, name: Name) -> Tensor:
        return Tensor(self.graph, str(name))

    def is_missing(self, name: Name) -> Tensor:
        if self.model.inputs[name] == "string":
            return _of_strings(self.cell(name), {}).equals(MISSING)
        return self.cell(name).is_present().apply("Not")

    def numbers(self, columns: Names) -> Tensor:
        """Return the columns as [rows, columns], with NaN for missing."""
        return self.graph.side_by_side([self.cell(name) for name in columns])

    def level(self, axis: Axis, new_as_missing: bool = False) -> Tensor:
        """Return a level: 0 if missing, and by default far below 0 for a value never seen."""
        key = axis, new_as_missing
        if key not in self._levels:
            level = level_of(axis, self)
            self._levels[key] = (level < 0).choose(MISSING, level) if new_as_missing else level
        return self._levels[key]


@singledispatch
def level_of(axis: Axis, features: Features) -> Tensor:
    raise NotImplementedError(f"{type(axis).__name__} has no ONNX")


@level_of.register
def _category(axis: Category, features: Features) -> Tensor:
    cell, levels = features.cell(axis.column), features.model.levels(axis)
    if features.model.inputs[axis.column] == "string":
        return _of_strings(cell, levels)
    return cell.is_present().choose(_of_numbers(cell, levels), MISSING)


@level_of.register
def _date_part(axis: DatePart, features: Features) -> Tensor:
    cell, known = features.cell(axis.column), axis.levels_by_position()
    levels = np.array([known.get(at, _NEVER_SEEN) for at in range(len(axis.cycle.values))])
    position = _position_in_cycle(cell.is_present().choose(cell, 0.0), axis)
    return cell.is_present().choose(position.pick_from(levels), MISSING)


@level_of.register
def _bins(axis: Bins, features: Features) -> Tensor:
    cell = features.cell(axis.column)
    return cell.is_present().choose(_count_below(cell, axis.cuts) + 1, MISSING)


@level_of.register
def _leaf(axis: Leaf, features: Features) -> Tensor:
    """ONNX's trees split two ways, so a node first tests for a stop, and then ends or splits."""
    levels = features.graph.side_by_side([features.level(each) for each in axis.inputs])
    numbers = levels.equals(MISSING).choose(np.nan, levels.as_floats())
    steps, ends = [], []
    for at, node in enumerate(axis.list_nodes()):
        end, left = at, node.left
        if left:
            end, split = len(axis.nodes) + left - 1, len(axis.nodes) + left
            is_left = node.if_missing == left
            steps.append((at, "BRANCH_LT", node.input, 0.0, end, split, not node.if_missing))
            steps.append((split, "BRANCH_LEQ", node.input, node.last_left, left, left + 1, is_left))
        steps.append((end, "LEAF", 0, 0.0, 0, 0, False))
        ends.append(end)
    ids, modes, inputs, bounds, if_true, if_false, nan_is_true = zip(*steps, strict=True)
    reached = numbers.apply(
        "TreeEnsembleRegressor",
        domain="ai.onnx.ml",
        n_targets=1,
        nodes_treeids=[0] * len(ids),
        nodes_nodeids=ids,
        nodes_modes=modes,
        nodes_featureids=inputs,
        nodes_values=list(map(float, bounds)),
        nodes_truenodeids=if_true,
        nodes_falsenodeids=if_false,
        nodes_missing_value_tracks_true=list(map(int, nan_is_true)),
        target_treeids=[0] * len(ends),
        target_ids=[0] * len(ends),
        target_nodeids=ends,
        target_weights=list(map(float, range(len(ends)))),
    )
    return reached.as_integers()


def _of_strings(cell: Tensor, levels: Mapping[str, int]) -> Tensor:
    if "" in levels:
        raise TallybayesError(
            f"Column {cell.name!r} has the empty string as a category, which in ONNX is a gap. "
            "Export to 'sql' or 'python', or make those cells None and train again."
        )
    return cell.apply(
        "LabelEncoder",
        domain="ai.onnx.ml",
        keys_strings=["", *levels],
        values_int64s=[0, *levels.values()],
        default_int64=_NEVER_SEEN,
    )


def _of_numbers(cell: Tensor, levels: Mapping[Value, int]) -> Tensor:
    what = f"In column {cell.name!r}, the categories"
    check_distinct(levels, _as_float, what, "digits that float64 does not hold")
    numbers = np.array([_as_float(value) for value in levels], np.float64)
    order = np.argsort(numbers)
    position = _count_below(cell, numbers[order])
    is_known = position.pick_from(np.append(numbers[order], np.nan)).equals(cell)
    in_order = np.array(list(levels.values()), np.int64)[order]
    return is_known.choose(position.pick_from(np.append(in_order, 0)), _NEVER_SEEN)


def _as_float(value: Value) -> float:
    return (value - _EPOCH).total_seconds() if isinstance(value, datetime) else float(value)


def _count_below(number: Tensor, ascending: Floats) -> Tensor:
    """Count the cuts below each number by bisection, which needs no rows-by-cuts tensor."""
    n_steps = max(1, len(ascending).bit_length())
    padded = np.pad(ascending, (1, 2**n_steps - 1 - len(ascending)), constant_values=np.inf)
    cuts, count = number.graph.tensor(padded), number.graph.tensor(0)
    for step in reversed(range(n_steps)):
        further = count + 2**step
        count = (further.pick_from(cuts) < number).choose(further, count)
    return count


def _position_in_cycle(seconds: Tensor, axis: DatePart) -> Tensor:
    unit = 3_600.0 if axis.part == "hour" else 86_400.0
    steps = (seconds / unit).apply("Floor").as_integers()
    if axis.part != "month":
        return (steps + axis.cycle.at_epoch) % len(axis.cycle.values)
    # The calendar repeats after 400 years. With years that start in March, leap days come last.
    day = (steps + 719_468) % 146_097
    year = (day - day / 1_460 + day / 36_524 - day / 146_096) / 365
    day_of_year = day - (year * 365 + year / 4 - year / 100)
    return ((day_of_year * 5 + 2) / 153 + 2) % 12
