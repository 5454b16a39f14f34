"""Each kind of term as summands in SQL. What is the same in every class is left out."""

from collections.abc import Iterator, Sequence
from functools import singledispatch
from math import isfinite, sqrt

import numpy as np
from sqlglot import exp

from tallybayes._limits import IMPOSSIBLE
from tallybayes._types import Floats, Name
from tallybayes.export.portable import bumps_of, finite, speaking_crosstabs
from tallybayes.export.sql import expressions as sql
from tallybayes.export.sql.expressions import Sql, literal
from tallybayes.export.sql.features import Features
from tallybayes.export.sql.query import Summand, harmless
from tallybayes.features import MISSING
from tallybayes.kernels.curve import Bumps, Knots
from tallybayes.terms.curve import Curve
from tallybayes.terms.linear import Line, Linear
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.mixture import Mixture
from tallybayes.terms.quadratic import Quadratic
from tallybayes.terms.quadratic_form import QuadraticForm
from tallybayes.terms.term import Term

_NEGLIGIBLE_DEVIATION = 1e-11  # in standard deviations
_NEGLIGIBLE_COUNT = 1e-290


def weighted_summands(term: Term, features: Features) -> Iterator[Summand]:
    for summand in summands(term, features):
        yield summand if term.weight is None else summand.times(literal(term.weight))


@singledispatch
def summands(term: Term, features: Features) -> Iterator[Summand]:
    raise NotImplementedError(f"{type(term).__name__} has no SQL")


@summands.register
def lookup_summands(
    term: Lookup, features: Features, against_first: bool = True
) -> Iterator[Summand]:
    """Taking the evidence against that of the first class spares a number in each cell."""
    for crosstab in speaking_crosstabs(term):
        axes, evidence = term.axes_of(crosstab), term.evidence_of(crosstab)
        levels = [features.level(term.axes.specs[axis]) for axis in axes]
        if term.is_conditional:
            levels = [sql.coalesce(level, literal(MISSING)) for level in levels]
        cell = levels[0]
        for level, size in zip(levels[1:], evidence.shape[1:], strict=False):
            cell = cell * size + level
        by_cell = evidence.reshape(-1, evidence.shape[-1])
        if against_first:
            by_cell = by_cell - np.nan_to_num(by_cell[:, :1], neginf=0)
        names = [str(term.axes.name(axis)) for axis in axes]
        name = " | ".join(names[::-1]) if term.is_conditional else " & ".join(names)
        found = features.query.indexed(f"term {name}", cell, finite(by_cell), features.classes)
        yield _named(name, found)


@summands.register
def _mixture(term: Mixture, features: Features) -> Iterator[Summand]:
    query = features.query
    members = [
        query.define_sums(
            features.by_class(f"member {at}"), lookup_summands(member, features, False)
        )
        for at, member in enumerate(term.members, 1)
    ]
    by_class = []
    for name, *scores in zip(features.by_class("best member"), *members, strict=True):
        best = query.define(name, sql.greatest(scores))
        by_class.append(best + sql.ln(sql.total(sql.exp_of(score - best) for score in scores)))
    yield _named("mixture", Summand(by_class))


@summands.register
def _linear(term: Linear, features: Features) -> Iterator[Summand]:
    yield from _line(term, term.line, features)
    if term.zeros:
        zeros = features.query.define_sums(
            features.by_class("zeros"), _line(term, term.zeros, features)
        )
        fewest = literal(0.0)
        if term.is_relative:
            fewest = features.query.define("fewest zeros", -sql.greatest([-each for each in zeros]))
        yield Summand([sql.case([(n > fewest, literal(IMPOSSIBLE))], literal(0.0)) for n in zeros])


def _line(term: Linear, line: Line, features: Features) -> Iterator[Summand]:
    for position, name in enumerate(term.columns):
        count = features.cell(name)
        if term.threshold is not None:
            is_above, is_not = count > term.threshold, count <= term.threshold
            count = sql.case([(is_above, literal(1)), (is_not, literal(0))])
        else:
            count = features.engine.unless_negligible(count, literal(_NEGLIGIBLE_COUNT), count)
        values = [count * literal(slope) for slope in line.slope.rows[position]]
        if line.intercept is not None:
            intercepts = line.intercept.rows[position]
            values = [value + literal(at_0) for value, at_0 in zip(values, intercepts, strict=True)]
        yield _unless_missing(name, values)


@summands.register
def _quadratic(term: Quadratic, features: Features) -> Iterator[Summand]:
    for position, name in enumerate(term.columns):
        number, labels = features.cell(name), range(len(term.mean))
        parabolas = [_parabola(term, position, label, number, features) for label in labels]
        yield _unless_missing(name, parabolas)


def _parabola(term: Quadratic, position: int, label: int, number: Sql, features: Features) -> Sql:
    mean, curvature, peak = (each.rows[position, label] for each in term.parabolas[:3])
    if curvature == 0:
        return literal(0.0)
    gap, least = number - literal(mean), literal(_NEGLIGIBLE_DEVIATION / sqrt(-curvature))
    square = features.engine.unless_negligible(gap, least, sql.squared(gap))
    return literal(peak) + literal(curvature) * square


@summands.register
def _quadratic_form(term: QuadraticForm, features: Features) -> Iterator[Summand]:
    query, title = features.query, term.title or "components"
    standardised = standardised_cells(term, features)

    def components(name: str, rotation: Floats) -> list[Sql]:
        products = (
            sql.total(z * literal(loading) for z, loading in zip(standardised, own, strict=True))
            for own in rotation.T
        )
        return [query.define(f"{name} {at}", each) for at, each in enumerate(products, 1)]

    shared = components(title, term.rotation) if term.rotation.ndim == 2 else None
    densities = []
    for label, name in enumerate(features.by_class(title)):
        own = components(name, term.rotation[label]) if shared is None else shared
        parabolas = (_parabola(term.components, at, label, u, features) for at, u in enumerate(own))
        densities.append(query.define(name, sql.total(parabolas)))
    if term.softness is not None:
        best = query.define(f"{title}: best", sql.greatest(densities))
        softness = literal(term.softness)
        densities = [-softness * sql.ln(sql.divided(best - s, softness) + 1) for s in densities]
    if term.fading.any():
        present = query.define(f"{title}: present", share_present(term, features))
        densities = [density * sql.squared(present) for density in densities]
    yield _named(title, Summand(densities))


def share_present(term: QuadraticForm, features: Features) -> Sql:
    def if_gap(position: int, value: Sql) -> Sql:
        return sql.case([(sql.is_null(features.cell(term.columns[position])), value)], literal(0.0))

    def faded_by(gap: int) -> Sql:
        shares = term.fading[gap]
        return if_gap(gap, sql.total(if_gap(at, literal(shares[at])) for at in shares.nonzero()[0]))

    faded = sql.total(map(faded_by, np.flatnonzero(term.fading.any(axis=1)).tolist()))
    return sql.greatest([literal(1.0) - faded, literal(0.0)])


def standardised_cells(term: QuadraticForm, features: Features) -> list[Sql]:
    given = [_standardised(term, at, features) for at in range(len(term.columns))]
    return [_filled(term, at, given, features) for at in range(len(term.columns))]


def _standardised(term: QuadraticForm, position: int, features: Features) -> Sql:
    name, scale = term.columns[position], term.scale[position]
    gap = features.cell(name) - literal(term.centre[position])
    least = literal(_NEGLIGIBLE_DEVIATION / scale if scale else 0.0)
    z = features.engine.unless_negligible(gap, least, gap * literal(scale))
    if isfinite(term.clip):
        low, high = literal(-term.clip), literal(term.clip)
        z = sql.case([(z < low, low), (z > high, high)], z)
    return features.query.define(f"{name}: standardised", sql.coalesce(z, literal(0.0)))


def _filled(term: QuadraticForm, position: int, given: list[Sql], features: Features) -> Sql:
    name, slopes = term.columns[position], term.regression[:, position]
    if not slopes.any():
        return given[position]
    mean = sql.total(given[at] * literal(slopes[at]) for at in np.flatnonzero(slopes))
    filled = sql.case([(sql.is_null(features.cell(name)), mean)], given[position])
    return features.query.define(f"{name}: filled", filled)


@summands.register
def _curve(term: Curve, features: Features) -> Iterator[Summand]:
    for name, curve in zip(term.columns, term.curves, strict=True):
        if curve:
            labels = range(term.n_classes)
            yield _unless_missing(name, [_log_density(name, *curve, at, features) for at in labels])


def _log_density(column: Name, bumps: Bumps, knots: Knots, label: int, features: Features) -> Sql:
    query, number, name = features.query, features.cell(column), features.by_class(column)[label]
    heights = knots.values[label]
    if not len(heights):
        return _sum_of_bumps(name, number, bumps_of(bumps, label), features)
    steps = sql.divided(number - literal(knots.origin[label]), literal(knots.step[label]))
    is_inside = exp.and_(steps >= 0, steps < len(heights) - 1)
    whole_steps = sql.cast(exp.Floor(this=steps.copy()), "int")
    knot = query.define(f"{name} knot", sql.case([(is_inside, whole_steps)]))
    rows = np.column_stack([heights[:-1], np.diff(heights)])
    (height, rise), joins = query.indexed(f"{name} knots", knot, rows, ["height", "rise"])
    inside = query.define(f"{name} curve", height + (steps - knot) * rise, joins)
    beyond = query.define(f"{name} beyond", sql.case([(sql.is_null(knot), number)]))
    return sql.coalesce(inside, _sum_of_bumps(name, beyond, bumps_of(bumps, label), features))


def _sum_of_bumps(name: str, number: Sql, bumps: Sequence[Floats], features: Features) -> Sql:
    query, rows = features.query, np.column_stack(bumps).tolist()
    table, (centre, width, top) = query.constants(f"{name} bumps", ["centre", "width", "top"], rows)
    gap, least = number - centre, width * literal(_NEGLIGIBLE_DEVIATION)
    square = features.engine.unless_negligible(gap, least, sql.squared(sql.divided(gap, width)))
    height = top - square * literal(0.5)

    def over_bumps(aggregate: Sql) -> Sql:
        value = exp.select(aggregate).from_(table.copy()).subquery()
        return sql.case([(exp.not_(sql.is_null(number)), value)])

    highest = query.define(f"{name} highest", over_bumps(exp.Max(this=height.copy())))
    rest = over_bumps(sql.ln(exp.Sum(this=sql.exp_of(height - highest))))
    return query.define(f"{name} density", highest + rest)


def _unless_missing(name: Name, values: Sequence[Sql]) -> Summand:
    return _named(name, Summand([sql.coalesce(value, literal(0.0)) for value in values]))


def _named(name: object, summand: Summand) -> Summand:
    for value in filter(None, summand.by_class):
        value.add_comments([harmless(name)])
    return summand
