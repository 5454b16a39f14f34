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
from tallybayes.columns import Kind, Table, compact
from tallybayes.columns.matrix import Matrix
from tallybayes.families import DEFAULTS, IGNORE, as_family
from tallybayes.families.base import Family
from tallybayes.features import Encoder
from tallybayes.models.trees import Trees
from tallybayes.schema import doubts
from tallybayes.schema.categories import Known
from tallybayes.schema.names import matched
from tallybayes.schema.schema import Schema

_NO_SCHEMA = Schema()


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
    """Groups of columns. One in no group is left out, or undecided: wholly empty so far."""

    names: Names
    groups: tuple[Group, ...]
    undecided: Names = ()
    bias: tuple[tuple[Value, float], ...] = ()  # added to a class's log prior
    open_ended: bool = False  # as with dicts, a column not yet named is one that was empty
    schema: Schema = _NO_SCHEMA  # of the columns in use
    trees: Trees | None = None
    is_selection: bool = False  # A learner chose the columns in use, so a matrix needs them all.
    found_group: Name | None = None  # a column such as a customer's ID, whose new values are normal
    chosen: Names = ()  # the columns to which the user gave a family

    @classmethod
    def of(cls, table: Table, families: Any = None, dates: str = IGNORE) -> Self:
        """Plan by the families given for all columns or by name, and else by what each holds.

        `dates` is the family of a column of dates that was given none.
        """
        if not table.names:
            raise TallybayesError(
                f"The data has 0 feature(s) (shape=({table.n_rows}, 0)) while a minimum of 1 is "
                "required. Give a column to predict from."
            )
        is_named = families is None or isinstance(families, Mapping)
        given = _by_column(families or {}, table) if is_named else {}
        rest = _without(table.names, given)
        rest = _without(rest, doubts.unnamed_among(rest))
        if is_named:
            plan = cls(table.names, (), rest, open_ended=table.has_optional_columns)
            asked = {name: family.reads for name, family in given.items() if family}
            if asked:
                plan = replace(plan, chosen=compact(list(asked)))
                schema = Schema.infer(table, plan.chosen, asked)
                plan = plan._use_columns(
                    schema, ((family, (name,)) for name, family in given.items())
                )
            return plan.decide_families(table, dates)
        plan, family = cls(table.names, (), chosen=rest), as_family(families)
        if family is None:
            return plan
        return plan._use_columns(Schema.infer(table, rest, family.reads), [(family, rest)])

    @cached_property
    def used(self) -> Names:
        """The columns that some family reads."""
        return self._in_order([group.columns for group in self.groups])

    @cached_property
    def encoder(self) -> Encoder:
        """Makes the features that the families tally."""
        return Encoder(group.family.spec(group.columns) for group in self.groups)

    def family_of(self) -> dict[Name, Family[Any]]:
        """Map each column to its family. If several groups read it, the first one counts."""
        return {name: group.family for group in reversed(self.groups) for name in group.columns}

    def families(self) -> Any:
        """The `families` argument from which `of` makes this plan."""
        if len(self.groups) == 1 and self.used == self.names:
            return self.groups[0].family
        return {**dict.fromkeys(_without(self.names, self.undecided), IGNORE), **self.family_of()}

    def matched(self, table: Table, known: Known | None = None) -> Table:
        """The table as the encoder takes it: under this plan's names, with its cells converted."""
        needs_all = self.is_selection and isinstance(table, Matrix)
        table = matched(table, self.names, self.names if needs_all else self.used)
        return self.schema.read(table, known)

    def decide_families(self, table: Table, dates: str = IGNORE) -> Self:
        """Return the plan with a family for each undecided column that has values in this table."""
        if self.bias:  # Weights were fitted to the columns that there were, so no other can join.
            return self
        plan = self
        if self.open_ended and table.has_optional_columns:
            new = _without(table.names, self.names)
            if new:
                plan = replace(self, names=(*self.names, *new), undecided=(*self.undecided, *new))
        if not plan.undecided:
            return plan
        absent = _without(plan.undecided, table.names)
        schema = Schema.infer(table, _without(plan.undecided, absent), {})
        undecided = compact([*absent, *schema.columns_of(Kind.EMPTY)])
        if undecided == plan.undecided:
            return plan
        defaults = {**DEFAULTS, Kind.DATE: dates}
        chosen = []
        for kind in dict.fromkeys(field.kind for field, _ in schema.parts):
            names = plan._in_order([own for field, own in schema.parts if field.kind is kind])
            family = as_family(defaults.get(kind, IGNORE))
            if family is None:
                doubts.warn_of_left_out(kind, names)
            else:
                doubts.warn_of_ids(table, names, kind)
                chosen.append((family, names))
        return replace(plan, undecided=undecided)._use_columns(schema, chosen)

    def restrict_to(self, group: Group) -> Self:
        """Return the plan in which this one group reads some of the columns, and no others join."""
        schema = Schema.of((own, _among(names, group.columns)) for own, names in self.schema.parts)
        return replace(self, groups=(group,), undecided=(), schema=schema, is_selection=True)

    def without_left_out(self) -> Self:
        """Return the plan without the names of the columns that no family reads, or ever will."""
        kept = {*self.used, *self.undecided}
        return replace(self, names=compact([name for name in self.names if name in kept]))

    def reconcile(self, other: Self) -> Self:
        """Return the plan with each family as it reads once the other's tallies are added."""
        if self == other:
            return self
        theirs = {group.columns[0]: group.family for group in other.groups if group.family.solitary}
        groups = (
            replace(group, family=group.family.reconcile(theirs.get(group.columns[0])))
            for group in self.groups
        )
        return replace(self, groups=tuple(groups))

    def merged(self, other: Self) -> Self:
        """The plan that covers both. They may differ only in what is undecided, and in order."""
        if self == other:
            return self
        if self.bias != other.bias or self.trees != other.trees:
            raise _unmergeable("their structures differ, as each was fitted to its own rows")
        mine, theirs = self.family_of(), other.family_of()
        open_in_one = {*self._open_among(other.names), *other._open_among(self.names)}
        for name in (*self.used, *other.used):
            if name not in open_in_one and mine.get(name) != theirs.get(name):
                raise _unmergeable(self._difference(other, name))
        names = compact([*self.names, *_without(other.names, self.names)])
        settled = {*_without(self.names, self.undecided), *_without(other.names, other.undecided)}
        schema = self.schema.merged(other.schema)
        plan = replace(self, names=names, undecided=_without(names, settled), schema=schema)
        return plan._add_to_groups((g.family, _without(g.columns, self.used)) for g in other.groups)

    def row_bytes(self, table: Table) -> float:
        """About how much memory tallying reads for each row."""
        dense = (group.columns for group in self.groups if not group.family.reads_sparse)
        return table.bytes_read(self.used, made_dense=dense)

    def check(self) -> None:
        """Reject a plan from a damaged file."""
        lists = [self.names, self.undecided, self.chosen, *(group.columns for group in self.groups)]
        require(all(isinstance(each, tuple | range) for each in lists), "a list of columns")
        n_used = max((len(group.columns) for group in self.groups), default=0)
        n_left_out = len(self.names) - n_used - len(self.undecided)
        require(0 <= n_left_out <= 10 * MAX_COLUMNS, "the number of columns")
        require(len(self.undecided) <= 10 * MAX_COLUMNS, "the number of columns")
        require(not any(_without(each, self.names) for each in lists[1:]), "a list of columns")
        require(all(isfinite(bias) for _, bias in self.bias), "a bias")
        self.schema.check()
        if self.trees is not None:
            self.trees.check(len(self.bias))
            require(not _without(self.trees.axes.columns, self.used), "a tree's column")

    def _open_among(self, names: Names) -> Names:
        """The columns that may yet take any family."""
        return (*self.undecided, *(_without(names, self.names) if self.open_ended else ()))

    def _use_columns(
        self, schema: Schema, chosen: Iterable[tuple[Family[Any] | None, Names]]
    ) -> Self:
        """Return the plan with these columns in use too, but for dates that cannot be read."""
        ambiguous = schema.columns_of(Kind.AMBIGUOUS_DATE)
        doubts.warn_of_left_out(Kind.AMBIGUOUS_DATE, ambiguous)
        plan = self._add_to_groups((family, _without(names, ambiguous)) for family, names in chosen)
        used = Schema.of((field, _among(names, plan.used)) for field, names in schema.parts)
        return replace(plan, schema=self.schema.merged(used))

    def _add_to_groups(self, chosen: Iterable[tuple[Family[Any] | None, Names]]) -> Self:
        """Return the plan with these columns in groups, each beside the others of its family."""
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


def _by_column(families: Mapping[Name, Any], table: Table) -> dict[Name, Family[Any] | None]:
    present = set(table.names) if families else ()
    for name in families:
        if name not in present:
            raise TallybayesError(f"There is no column {name!r}. {suggest(name, table.names)}")
    return {name: as_family(family) for name, family in families.items()}


def _among(names: Names, wanted: Names) -> Names:
    return _without(names, _without(names, wanted))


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
