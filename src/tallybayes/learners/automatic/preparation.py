"""What a model of raw data does first: it drops IDs, and sees which rows to hold out together."""

from dataclasses import dataclass, replace
from typing import Any, Self

from tallybayes._types import Name
from tallybayes._warn import silence, warn
from tallybayes.columns import Batch, Kind, compact
from tallybayes.engine import Source
from tallybayes.families.categorical import Categorical
from tallybayes.families.date import Date
from tallybayes.learners.automatic.dropped import (
    COUNTER,
    columns_to_drop,
    tell_of_dropped,
    with_ignored,
)
from tallybayes.learners.automatic.duplicates import Duplicates, observed_weights
from tallybayes.learners.automatic.group_column import GroupColumn, find_group_column
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.column_roles import ColumnRoles
from tallybayes.learners.naive import Learner
from tallybayes.learners.sample import LevelSample, draw_sample
from tallybayes.schema.doubts import IDS
from tallybayes.schema.schema import Schema


@dataclass(frozen=True)
class Preparation:
    """A sample with its duplicate rows merged, and its columns sorted by what they are good for."""

    roles: ColumnRoles
    holdout: Holdout
    levels: LevelSample | None  # of `roles.columns`, if there are any
    group: GroupColumn | None  # that was found. An ID among these is in none of the roles' columns.

    @classmethod
    def of(
        cls, source: Source, families: Any, seed: int, n_jobs: int | None, to_print: bool = False
    ) -> Self:
        """Prepare a sample. If the bins are `to_print`, they are fewer and have round cuts."""
        silence(IDS)  # They are dropped, which is told below.
        sample, share, _ = draw_sample(source, families, seed)
        roles, dropped = _without_ids(sample, families)
        duplicates = Duplicates.of(roles.sample, roles.naive.used)
        _tell_of_duplicates(duplicates, share)
        has_strangers = share < 1
        if duplicates and duplicates.matter(share):
            has_strangers = False
            sample = duplicates.merged(sample, share)
            roles, more = _without_ids(sample, with_ignored(families, dropped))
            dropped |= more
        observed = observed_weights(roles.labels, duplicates)

        levels = roles.cut_finely(roles.columns, to_print) if roles.columns else None
        group = None
        if levels and sample.groups is None and len(roles.labels.classes) > 1:
            counters = compact([name for name, reason in dropped.items() if reason == COUNTER])
            # No plan reads these any more, and they may be written as text.
            table = Schema.infer(sample.table, counters, Kind.NUMBER).read(roles.sample.table)
            group = find_group_column(levels, table, counters)
        if group and group.name in (families or ()):
            group = None
        if group:
            dropped.pop(group.name, None)
            roles = _grouped_by(group, sample, with_ignored(families, dropped))
            levels = roles.cut_finely(roles.columns, to_print) if roles.columns else None
        tell_of_dropped(dropped)
        holdout = Holdout.of(roles.sample, observed, has_strangers, seed, n_jobs)
        return cls(roles, holdout, levels, group)


@dataclass(frozen=True)
class PreparingLearner(Learner):
    """A learner that starts from a `Preparation`."""

    has_structure = True

    def group_column(self, source: Source) -> Name | None:
        group = Preparation.of(source, self.families, self.seed, self.n_jobs).group
        return group.name if group else None


def _without_ids(sample: Batch, families: Any) -> tuple[ColumnRoles, dict[Name, str]]:
    roles = ColumnRoles.of(sample, families, dates=Date.name)
    dropped = columns_to_drop(roles.sample, roles.naive, families)
    if dropped:
        roles = ColumnRoles.of(sample, with_ignored(families, dropped), dates=Date.name)
    return roles, dropped


def _grouped_by(group: GroupColumn, sample: Batch, families: Any) -> ColumnRoles:
    warn(
        f"column {group.name!r} looks like a group, such as a customer, so its rows are held out "
        "together. To use it like any other, give it a family; to name the groups yourself, "
        "use groups= or --group."
    )
    if not group.is_measurement:
        families = {**(families or {}), group.name: Categorical.name}
    roles = ColumnRoles.of(sample, families, dates=Date.name)
    columns = [name for name in roles.columns if group.is_measurement or name != group.name]
    grouped = roles.sample._replace(groups=roles.sample.table.column(group.name))
    return replace(roles, sample=grouped, columns=compact(columns))


def _tell_of_duplicates(duplicates: Duplicates | None, share: float) -> None:
    if duplicates is None:
        return
    if duplicates.matter(share):
        warn(
            "the data has duplicate rows. All are counted, but each is held out with its copies, "
            "so that they do not make the model overconfident."
        )
    elif duplicates.has_counts:
        warn(
            "the rows are too varied for their whole weights to be counts, so the weights say "
            "how much each row matters, and a row is held out whole."
        )
