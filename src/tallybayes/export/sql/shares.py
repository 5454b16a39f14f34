"""Each kind of term's evidence in SQL, shared among its columns as `explain` shares it.

Only differences between classes matter, so what is the same in every class may be left out.
"""

from collections.abc import Iterator, Sequence
from functools import singledispatch

import numpy as np

from tallybayes._errors import TallybayesError
from tallybayes._limits import IMPOSSIBLE
from tallybayes._types import Floats, Name
from tallybayes.export.sql import expressions as sql
from tallybayes.export.sql.expressions import Sql, literal
from tallybayes.export.sql.features import Features
from tallybayes.export.sql.idioms import filled
from tallybayes.export.sql.query import Summand
from tallybayes.export.sql.terms import lookup_summands, share_present, standardised_cells, summands
from tallybayes.terms.curve import Curve
from tallybayes.terms.linear import LISTED_COLUMNS, Linear
from tallybayes.terms.lookup import Lookup
from tallybayes.terms.mixture import Mixture
from tallybayes.terms.quadratic_form import QuadraticForm
from tallybayes.terms.term import Term

Shares = Iterator[tuple[Name, Summand]]

_ROUNDING = 1e-13  # A slope below this is what rounding has left of 0.
_SOFTENED = "CASE WHEN distance < 1e-9 THEN 1 ELSE LN(1 + distance) / distance END"


@singledispatch
def shares(term: Term, features: Features) -> Shares:
    """Give summands with their columns. By default a term has one for each, in order."""
    return zip(term.columns, summands(term, features), strict=True)


@shares.register
def _curve(term: Curve, features: Features) -> Shares:
    names = [name for name, curve in zip(term.columns, term.curves, strict=True) if curve]
    return zip(names, summands(term, features), strict=True)


@shares.register
def _linear(term: Linear, features: Features) -> Shares:
    if term.line.intercept is not None and len(term.columns) > LISTED_COLUMNS:
        raise TallybayesError(
            f"SQL gives reasons for at most {LISTED_COLUMNS} columns of flags or rates. "
            "Give them the family 'categorical', or use predict --reasons with --into."
        )
    return zip(term.columns, summands(term, features), strict=True)


@shares.register
def _lookup(term: Lookup, features: Features) -> Shares:
    for name, share in zip(term.columns, term.of_columns, strict=True):
        yield name, Summand([None] * len(features.classes))  # It has a place even if it is silent.
        yield from ((name, summand) for summand in summands(share, features))


@shares.register
def _mixture(term: Mixture, features: Features) -> Shares:
    """Each column's mean evidence by the members' posterior, and an equal part of what is left."""
    query, labels = features.query, range(len(features.classes))
    members = [
        query.define_sums(features.by_class("member"), lookup_summands(member, features, False))
        for member in term.members
    ]
    with np.errstate(divide="ignore"):
        log_weights = list(map(literal, np.maximum(np.log(term.class_weight), IMPOSSIBLE)))
    joints = [
        _log_sum([score + weight for score, weight in zip(own, log_weights, strict=True)], features)
        for own in members
    ]
    in_all = _log_sum(joints, features)
    parts: dict[Name, list[Summand]] = {name: [] for name in term.columns}
    for member, joint in zip(term.members, joints, strict=True):
        posterior = query.define("posterior", sql.exp_of(joint - in_all))
        for name, summand in shares(member, features):
            parts[name].append(summand.times(posterior))
    means = {name: query.define_sums(features.by_class(name), own) for name, own in parts.items()}
    left = []
    for label in labels:
        whole = _log_sum([own[label] for own in members], features)
        unshared = whole - sql.total(own[label].copy() for own in means.values())
        left.append(query.define("left", unshared * literal(1 / len(means))))
    for name, own in means.items():
        yield name, Summand([mean + part for mean, part in zip(own, left, strict=True)])


@shares.register
def _quadratic_form(term: QuadraticForm, features: Features) -> Shares:
    """Of a form v'Av, column j takes v[j] times row j of Av. Both are linear in the cells."""
    query, cells = features.query, standardised_cells(term, features)
    _, curvature, _, peaks = term.components.parabolas
    rotations = np.broadcast_to(term.rotation, (len(term.mean), *term.rotation.shape[-2:]))
    by_class = []
    for label, (rotation, mean) in enumerate(zip(rotations, term.mean, strict=True)):
        backs, pulls = np.linalg.pinv(rotation).T, rotation * curvature.rows[:, label]
        peak = literal(peaks.rows[label] / len(cells))
        products = (
            _line(cells, rotation @ back, -mean @ back)
            * _line(cells, rotation @ pull, -mean @ pull)
            for back, pull in zip(backs, pulls, strict=True)
        )
        by_class.append([query.define("share", product + peak) for product in products])
    if term.softness is not None:
        by_class = _softened(by_class, term.softness, features)
    present = query.define("present", share_present(term, features))
    for name, *own in zip(term.columns, *by_class, strict=True):
        yield name, Summand(own).times(sql.squared(present))


def _softened(by_class: list[list[Sql]], softness: float, features: Features) -> list[list[Sql]]:
    """Take the shares against the best class's, and shrink them as their total is shrunk."""
    query = features.query
    totals = [query.define("density", sql.total(each.copy() for each in own)) for own in by_class]
    best = query.define("best density", sql.greatest(totals))
    of_best = [
        query.define("best share", sql.chosen(best, totals, column))
        for column in zip(*by_class, strict=True)
    ]
    softened = []
    for own, total in zip(by_class, totals, strict=True):
        distance = (best - total) * literal(1 / softness)
        factor = query.define("softening", filled(_SOFTENED, distance=distance))
        softened.append([(share - top) * factor for share, top in zip(own, of_best, strict=True)])
    return softened


def _line(cells: Sequence[Sql], slopes: Floats, intercept: float) -> Sql:
    used = np.flatnonzero(np.abs(slopes) > _ROUNDING).tolist()
    return sql.total([*(cells[at] * literal(slopes[at]) for at in used), literal(intercept)])


def _log_sum(logs: Sequence[Sql], features: Features) -> Sql:
    best = features.query.define("highest", sql.greatest(logs))
    rest = sql.ln(sql.total(sql.exp_of(each - best) for each in logs))
    return features.query.define("log sum", best + rest)
