"""Which columns are tallied together, and by which family."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from typing import Any, Self

from tallybayes._errors import TallybayesError, suggest
from tallybayes._limits import MAX_COLUMNS
from tallybayes._record import Record, require
from tallybayes._types import Name, Names, Value
from tallybayes._warn import warn
from tallybayes.columns import Kind, Table, compact
from tallybayes.columns.matching import matched
from tallybayes.families import DEFAULTS, IGNORE, as_family
from tallybayes.families.base import Family

_DOUBTFUL = {
    Kind.DATE: "left out. To use it, derive a column such as the month or the weekday",
    Kind.MIXED: "taken as categories. If a word stands for a gap, make it None",
}


@dataclass(frozen=True, eq=False)
class Group(Record, tag="group"):
    family: Family[Any]
    columns: Names

    def joins(self, other: "Group") -> bool:
        """Whether the two are one group, as two models with partly different columns see it."""
        return self.family == other.family and (
            not self.family.solitary or self.columns == other.columns
        )


@dataclass(frozen=True, eq=False)
class Plan(Record, tag="plan"):
    """A column in no group is left out, unless it is undecided: wholly empty so far."""

    names: Names
    groups: tuple[Group, ...]
    undecided: Names = ()
    bias: tuple[tuple[Value, float], ...] = ()  # added to a class's log prior
    open_ended: bool = False  # as with dicts, a column not yet named is one that was empty

    @classmethod
    def of(cls, table: Table, families: Any = None, dates: str = IGNORE) -> Self:
        """Families as given, for all columns or by name, and otherwise by what a column holds.

        `dates` is the family of a column of dates that was given none.
        """
        if not table.names:
            raise TallybayesError(
                f"The data has 0 feature(s) (shape=({table.n_rows}, 0)) while a minimum of 1 is "
                "required. Give a column to predict from."
            )
        if families is not None and not isinstance(families, Mapping):
            return cls(table.names, ())._adding([(as_family(families), table.names)])
        given = {_known(name, table): as_family(each) for name, each in (families or {}).items()}
        rest = (
            compact([name for name in table.names if name not in given]) if given else table.names
        )
        plan = cls(table.names, (), rest, open_ended=table.has_optional_columns)
        return plan._adding((each, (name,)) for name, each in given.items()).decided(table, dates)

    @cached_property
    def used(self) -> Names:
        """The columns that some family reads."""
        return self._in_order([group.columns for group in self.groups])

    def family_of(self) -> dict[Name, Family[Any]]:
        """Of a column that several groups read, it is the first one's."""
        return {name: group.family for group in reversed(self.groups) for name in group.columns}

    def families(self) -> Any:
        """The `families` argument from which `of` makes this plan."""
        if len(self.groups) == 1 and self.used == self.names:
            return self.groups[0].family
        return {**dict.fromkeys(_without(self.names, self.undecided), IGNORE), **self.family_of()}

    def matched(self, table: Table) -> Table:
        """The table, answering to this plan's names."""
        return matched(table, self.names, self.used)

    def decided(self, table: Table, dates: str = IGNORE) -> Self:
        """With a family for each undecided column in which this table has values."""
        if self.bias:  # Weights were fitted to the columns that there were, so no other can join.
            return self
        plan = self
        if (
            self.open_ended
            and table.has_optional_columns
            and (new := _without(table.names, self.names))
        ):
            plan = replace(self, names=(*self.names, *new), undecided=(*self.undecided, *new))
        if not plan.undecided:
            return plan
        absent = _without(plan.undecided, table.names)
        kinds = table.kinds(_without(plan.undecided, absent))
        for kind, advice in _DOUBTFUL.items():
            for name in kinds.get(kind, ()) if kind is Kind.MIXED or dates == IGNORE else ():
                warn(f"Column {name!r} holds {kind.value}, and is {advice}, or give it a family.")
        plan = replace(plan, undecided=compact([*absent, *kinds.pop(Kind.EMPTY, ())]))
        defaults = {**DEFAULTS, Kind.DATE: dates}
        return plan._adding((as_family(defaults[kind]), names) for kind, names in kinds.items())

    def merged(self, other: Self) -> Self:
        """The plan that covers both. They may differ only in what is undecided, and in order."""
        if self == other:
            return self
        if self.bias != other.bias:
            raise _unmergeable("their structures differ, as each was fitted to its own rows")
        mine, theirs = self.family_of(), other.family_of()
        open_in_one = {*self._open_among(other.names), *other._open_among(self.names)}
        for name in (*self.used, *other.used):
            if name not in open_in_one and mine.get(name) != theirs.get(name):
                raise _unmergeable(self._difference(other, name))
        names = compact([*self.names, *_without(other.names, self.names)])
        settled = {*_without(self.names, self.undecided), *_without(other.names, other.undecided)}
        plan = replace(self, names=names, undecided=_without(names, settled))
        return plan._adding((g.family, _without(g.columns, self.used)) for g in other.groups)

    def row_bytes(self, table: Table) -> float:
        """About how much memory the families read for each row."""
        dense = sum(len(g.columns) for g in self.groups if not g.family.reads_sparse)
        return table.row_bytes(self.used) + 8 * dense * table.is_sparse

    def check(self) -> None:
        """Reject a plan from a damaged file."""
        lists = [self.names, self.undecided, *(group.columns for group in self.groups)]
        require(all(isinstance(each, tuple | range) for each in lists), "a list of columns")
        n_used = max((len(group.columns) for group in self.groups), default=0)
        n_left_out = len(self.names) - n_used - len(self.undecided)
        require(0 <= n_left_out <= 10 * MAX_COLUMNS, "the number of columns")
        require(len(self.undecided) <= 10 * MAX_COLUMNS, "the number of columns")
        require(not any(_without(each, self.names) for each in lists[1:]), "a list of columns")
        require(all(isfinite(bias) for _, bias in self.bias), "a bias")

    def _open_among(self, names: Names) -> Names:
        """The columns that may yet take any family."""
        return (*self.undecided, *(_without(names, self.names) if self.open_ended else ()))

    def _adding(self, chosen: Iterable[tuple[Family[Any] | None, Names]]) -> Self:
        """With these columns put into groups, each beside the others of its family."""
        parts: dict[tuple[Family[Any], Name], list[Names]] = {}
        for family, columns in [*((g.family, g.columns) for g in self.groups), *chosen]:
            if family is not None and family.solitary:
                parts.update({(family, name): [compact([name])] for name in columns})
            elif family is not None and columns:
                parts.setdefault((family, None), []).append(columns)
        groups = (Group(family, self._in_order(each)) for (family, _), each in parts.items())
        return replace(self, groups=tuple(groups))

    def _in_order(self, parts: list[Names]) -> Names:
        if len(parts) == 1:
            return parts[0]
        chosen = {name for part in parts for name in part}
        return compact([name for name in self.names if name in chosen])

    def _difference(self, other: Self, name: Name) -> str:
        families = [plan.family_of().get(name) for plan in (self, other)]
        if families[0] and families[1] and families[0].name == families[1].name:
            first, second = families[0].contents(), families[1].contents()
            for option, value in first.items():
                if isinstance(value, str | int | float | None) and value != second[option]:
                    values = f"{value!r} in one, and {second[option]!r} in the other"
                    return f"the {option} of column {name!r} is {values}"
            return f"the options or structure of column {name!r} differ (cuts, pairs, idf, weights)"
        roles = [
            family.name if family else "left out" if name in plan.names else "absent"
            for family, plan in zip(families, (self, other), strict=True)
        ]
        return f"column {name!r} is {roles[0]} in one, and {roles[1]} in the other"


def _known(name: Name, table: Table) -> Name:
    if name not in table.names:
        raise TallybayesError(f"There is no column {name!r}. {suggest(name, table.names)}")
    return name


def _without(names: Names, unwanted: Iterable[Name]) -> Names:
    if names == unwanted:
        return compact(())
    dropped = set(unwanted)
    return compact([name for name in names if name not in dropped]) if dropped else names


def _unmergeable(difference: str) -> TallybayesError:
    return TallybayesError(
        f"The tallies cannot be added: {difference}. Train both with the same families, "
        "or train one model and update it with the other rows."
    )
