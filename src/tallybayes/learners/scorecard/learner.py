"""A scorecard's structure: bins for each column, and weights for the few columns that it keeps."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from tallybayes._errors import TallybayesError, suggest
from tallybayes._types import Floats, Name, Value
from tallybayes._warn import warn
from tallybayes.columns import Labels, compact
from tallybayes.columns.values import plain
from tallybayes.engine import Source
from tallybayes.families.structured.card import (
    DIRECTIONS,
    Card,
    information_value,
    weights_of_evidence,
)
from tallybayes.families.text import Text
from tallybayes.features import Axes, Bins
from tallybayes.learners.automatic.holdout import Holdout
from tallybayes.learners.automatic.preparation import Preparation, PreparingLearner
from tallybayes.learners.automatic.siblings import Siblings
from tallybayes.learners.column_roles import ColumnRoles
from tallybayes.learners.sample import LevelSample
from tallybayes.learners.scorecard import binning
from tallybayes.learners.scorecard.selection import left_out_evidence, select_columns
from tallybayes.models import Model, Plan, Statistics
from tallybayes.models.card import CardModel
from tallybayes.models.plan import Group
from tallybayes.schema.index import Index
from tallybayes.schema.names import match_names
from tallybayes.tallies.grid import as_crosstabs
from tallybayes.terms.points import Scale

_SPARE_CANDIDATES = 60  # beyond `max_columns`. The rest have less information value.


@dataclass(frozen=True)
class ScorecardLearner(PreparingLearner):
    kind = "scorecard"

    monotone: Any = None
    max_columns: int = 15
    event: Value = None
    points: float = 600
    odds: float = 50
    pdo: float = 20

    def __post_init__(self) -> None:
        Scale(self.points, self.odds, self.pdo)  # A mistake shows before any row is read.
        if not isinstance(self.max_columns, Integral) or self.max_columns < 1:
            raise TallybayesError(
                f"max_columns is {self.max_columns!r:.60}. Give a whole number, 1 or more."
            )
        if not isinstance(self.event, Hashable):
            raise TallybayesError(f"event is {self.event!r:.60}. Give one class.")
        if not isinstance(self.monotone, Mapping | None):
            raise TallybayesError(f"monotone is {self.monotone!r:.60}. Give {{column: direction}}.")
        for name, direction in (self.monotone or {}).items():
            if not isinstance(direction, str) or direction not in DIRECTIONS:
                raise TallybayesError(
                    f"The direction of column {name!r} is {direction!r:.60}. Give 'increasing' or "
                    "'decreasing', for the chance of the event as the value rises; or 'free'."
                )

    def align_with(self, model: Model) -> Self:
        return replace(self, event=model.plan.bias[-1][0])

    def _fit(self, source: Source) -> Model:
        prepared = Preparation.of(source, self.families, self.seed, self.n_jobs, to_print=True)
        labels = self._with_event_last(prepared.holdout.labels)
        self._check_columns(prepared.roles)
        statistics = Statistics.of(self._plan(prepared, labels), source, self.n_jobs)
        return CardModel(
            self.kind,
            self.settings,
            self.model_of(statistics).statistics,
            seed=self.seed,
            monotone=tuple((plain(name), own) for name, own in (self.monotone or {}).items()),
            max_columns=int(self.max_columns),
        )

    def _with_event_last(self, labels: Labels) -> Labels:
        """By default the event is the rarer class: by weight, else by rows, else the later one."""
        classes = labels.classes
        if len(classes) != 2:
            rarest = [classes[at] for at in np.argsort(labels.class_weight())[:3]]
            found = f"{len(classes):,} classes; the rarest are" if classes[1:] else "one class,"
            remedy = "Correct them, join them into two, or use AutoBayes (--model auto)"
            raise TallybayesError(
                f"Only binary classification is supported by a scorecard, and the target has "
                f"{found} {', '.join(f'{label!r:.40}' for label in rarest)}. "
                f"{remedy if classes[1:] else 'Give rows of the other class too'}."
            )
        if self.event is None:
            shares = np.round(labels.class_weight() / labels.weights.sum(), 9)
            event = min(1, 0, key=lambda at: (shares[at], np.count_nonzero(labels.codes == at)))
        elif (event := Index(classes).find([self.event])[0]) < 0:
            raise TallybayesError(
                f"The event {self.event!r:.60} is no class. {suggest(self.event, classes)}"
            )
        return labels if event else Labels(1 - labels.codes, classes[::-1], labels.weights)

    def _check_columns(self, roles: ColumnRoles) -> None:
        is_named = isinstance(self.families, Mapping | None)
        for group in roles.others:
            name, family = group.columns[0], group.family
            if not isinstance(family, Text) or not is_named or name in (self.families or ()):
                raise TallybayesError(
                    f"Column {name!r} has the family {family.name!r}, which a scorecard cannot "
                    "print as bins. Give it 'binned', 'categorical', 'date' or 'ignore', or use "
                    "AutoBayes (--model auto)."
                )
            warn(
                f"column {name!r} is prose, which a scorecard cannot hold, and is left out. "
                "AutoBayes (--model auto) reads it."
            )
        if not roles.columns:
            raise TallybayesError("A scorecard needs a column of numbers or categories. Give one.")

    def _directions(self, roles: ColumnRoles) -> dict[Name, int]:
        """Return the directions that were asked for, under the table's spelling of each name."""
        names, asked = roles.naive.names, self.monotone or {}
        spellings = match_names(list(asked), names)
        for name in (spellings.get(name, name) for name in asked):
            if name not in names:
                raise TallybayesError(
                    f"There is no column {name!r} to give a direction. {suggest(name, names)}"
                )
            if name in roles.naive.used and name not in roles.numeric:
                raise TallybayesError(
                    f"Column {name!r} holds no numbers, so its points have no direction. Leave it "
                    "out of monotone (--monotone), or write its values as numbers, in their order."
                )
        return {spellings.get(name, name): DIRECTIONS[own] for name, own in asked.items()}

    def _plan(self, prepared: Preparation, labels: Labels) -> Plan:
        roles, holdout = prepared.roles, prepared.holdout
        assert prepared.levels
        sample = replace(prepared.levels, labels=labels)
        axes, levels = sample.axes, sample.levels
        grid, counts = sample.count(as_crosstabs(np.arange(len(axes))))
        directions = self._directions(roles)
        effects = _design_effects(sample, holdout)

        def merged(axis: int) -> binning.Binning:
            name, cuts, own = axes.columns[axis], axes.cuts_of(axis), counts[grid.span(axis)]
            if cuts is None:
                _, [values] = axes.select([axis]).read(roles.sample.table)
                return binning.merge_categories(values, own, effects[axis])
            is_fixed = isinstance(roles.bins(name), Sequence)
            return binning.merge_numbers(cuts, own, directions.get(name), is_fixed, effects[axis])

        binnings = list(map(merged, range(len(axes))))
        tried = _candidates(axes, binnings, self.max_columns + _SPARE_CANDIDATES)
        evidence = [left_out_evidence(binnings[at], levels[at], labels, holdout) for at in tried]
        optimism = np.array([binnings[axis].optimism for axis in tried])
        fit = select_columns(
            evidence, labels, optimism, effects[tried], self.max_columns, len(axes)
        )
        if not fit.weights.any():
            warn("no column tells the classes apart, so the scorecard gives all rows one total.")
        chosen = [tried[at] for at in fit.columns]
        axes = _with_cuts(axes.select(chosen), [binnings[axis].cuts for axis in chosen])
        family = Card(
            axes,
            tuple(binnings[axis].pools for axis in chosen),
            np.array([binnings[axis].direction for axis in chosen]),
            fit.weights,
            Scale(self.points, self.odds, self.pdo),
            holdout.unit,
            compact([name for name in roles.columns if name not in axes.columns]),
            given=tuple(roles.given_bins.items()),
        )
        group = Group(family, compact(family.axes.columns))
        bias = tuple(zip(labels.classes, (0.0, fit.bias), strict=True))
        return replace(roles.naive.restrict_to(group), bias=bias)


def _with_cuts(axes: Axes, cuts: Sequence[Floats | None]) -> Axes:
    pairs = zip(axes.specs, cuts, strict=True)
    return Axes(tuple(axis if own is None else Bins(axis.column, own) for axis, own in pairs))


def _design_effects(sample: LevelSample, holdout: Holdout) -> Floats:
    """Return for each axis how many rows of a group are worth one independent row."""
    if holdout.groups is None:
        return np.ones(len(sample.axes))
    siblings = Siblings.of(holdout.groups)
    likeness = map(siblings.likeness, sample.levels, sample.axes.is_binned)
    return siblings.design_effect(sample.labels.codes, np.array(list(likeness)))


def _candidates(axes: Axes, binnings: Sequence[binning.Binning], most: int) -> list[int]:
    """Return the axes of most information value, in order. A date has only its best part."""
    values = [information_value(each.counts, weights_of_evidence(each.counts)) for each in binnings]
    best: dict[Name, int] = {}
    for axis in np.argsort(-np.array(values), kind="stable").tolist():
        best.setdefault(axes.columns[axis], axis)
    return sorted(list(best.values())[:most])
