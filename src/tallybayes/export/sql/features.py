"""The features of a row in SQL: numbers, and the levels of categories, bins and parts of dates."""

from collections.abc import Mapping, Sequence
from functools import cached_property, singledispatch
from math import ceil

from sqlglot import exp

from tallybayes._types import Name, Value
from tallybayes.export.portable import Portable
from tallybayes.export.sql.expressions import Sql, case, chained, coalesce, is_null, literal
from tallybayes.export.sql.query import Query
from tallybayes.features import MISSING, Axis, Bins, Category, DatePart, Leaf

_BRANCHES = 8


class Features:
    """Defines each feature once, when a term first asks for it."""

    def __init__(self, query: Query, model: Portable, cells: dict[Name, Sql]) -> None:
        self.query, self.engine, self.classes = query, query.engine, model.classes
        self.model, self._cells = model, cells
        self._levels: dict[Axis, Sql] = {}

    def by_class(self, name: object) -> list[str]:
        return [f"{name}: {label}" for label in self.classes]

    def cell(self, name: Name) -> Sql:
        """A column's cell in the model's type, and NULL where it is missing."""
        return self._cells[name].copy()

    @cached_property
    def is_empty(self) -> Sql:
        """1 for a row that has no values, and else NULL."""
        gaps = chained(exp.And, [is_null(self.cell(name)) for name in self.model.inputs])
        return self.query.define("empty", case([(gaps, literal(1))]))

    def level(self, axis: Axis) -> Sql:
        """Return a level: 0 if missing, and NULL for a value that was never seen."""
        if axis not in self._levels:
            self._levels[axis] = level_of(axis, self)
        return self._levels[axis].copy()

    def known_level(self, name: Name, value: Sql, levels: Mapping[Value, int]) -> Sql:
        """Define the level of a value, given that of each known one."""
        rows = {key: [level] for key, level in levels.items()}
        [level], joins = self.query.looked_up(f"{name}: levels", value, rows, ["level"])
        if_known = exp.Nullif(this=level, expression=literal(0))
        level = case([(is_null(value), literal(MISSING))], if_known)
        return self.query.define(f"{name}: level", level, joins)


@singledispatch
def level_of(axis: Axis, features: Features) -> Sql:
    raise NotImplementedError(f"{type(axis).__name__} has no SQL")


@level_of.register
def _category(axis: Category, features: Features) -> Sql:
    return features.known_level(axis.name, features.cell(axis.column), features.model.levels(axis))


@level_of.register
def _date_part(axis: DatePart, features: Features) -> Sql:
    position = features.engine.date_part(features.cell(axis.column), axis.part)
    position = features.query.define(axis.name, position)
    return features.known_level(axis.name, position, axis.levels_by_position())


@level_of.register
def _bins(axis: Bins, features: Features) -> Sql:
    number = features.cell(axis.column)
    if_present = _searched(number, axis.cuts.tolist(), first=1)
    level = case([(is_null(number), literal(MISSING))], if_present)
    return features.query.define(f"{axis.name}: bin", level)


@level_of.register
def _leaf(axis: Leaf, features: Features) -> Sql:
    nodes = axis.list_nodes()
    n_leaves = [1] * len(nodes)
    for at, node in reversed(list(enumerate(nodes))):
        if node.left:
            n_leaves[at] = n_leaves[node.left] + n_leaves[node.left + 1]

    def descend(at: int) -> Sql:
        """Only the smaller side of a split gets a CASE of its own, so they nest at most 6 deep."""
        branches = []
        while (node := nodes[at]).left:
            level = features.level(axis.inputs[node.input])
            if not node.if_missing:
                branches.append((coalesce(level, literal(MISSING)).eq(MISSING), literal(at)))
            elif not isinstance(axis.inputs[node.input], Bins):
                branches.append((is_null(level), literal(at)))
            goes_left = level.between(int(node.if_missing != node.left), node.last_left)
            smaller, at = sorted((node.left, node.left + 1), key=n_leaves.__getitem__)
            condition = goes_left if smaller == node.left else goes_left.not_()
            branches.append((condition, descend(smaller)))
        return case(branches, literal(at))

    return features.query.define("tree", descend(0))


def _searched(number: Sql, cuts: Sequence[float], first: int) -> Sql:
    """The bin of a number, counted from `first`. Many cuts are searched in a shallow tree."""
    if not cuts:
        return literal(first)
    stride = ceil((len(cuts) + 1) / _BRANCHES)
    branches = []
    start = 0
    for stop in range(stride, len(cuts) + 1, stride):
        inside = _searched(number, cuts[start : stop - 1], first + start)
        branches.append((number <= literal(cuts[stop - 1]), inside))
        start = stop
    return case(branches, _searched(number, cuts[start:], first + start))
