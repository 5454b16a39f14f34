"""The whole statement: the table's columns, the prediction, and each class's probability."""

from collections.abc import Sequence

import numpy as np
from sqlglot import exp

from tallybayes._errors import TallybayesError
from tallybayes._limits import IMPOSSIBLE
from tallybayes._types import Value
from tallybayes.columns import Kind
from tallybayes.export.portable import InputType, Portable, Totals
from tallybayes.export.reasons import Reasons
from tallybayes.export.sql import expressions as sql
from tallybayes.export.sql import times
from tallybayes.export.sql.cells import CellReader
from tallybayes.export.sql.engine import Engine
from tallybayes.export.sql.expressions import Sql, literal
from tallybayes.export.sql.features import Features
from tallybayes.export.sql.query import Query, Summand
from tallybayes.export.sql.reasons import reason_columns
from tallybayes.export.sql.terms import weighted_summands
from tallybayes.terms.curve import Curve

_ROWS = "rows_to_score"
# SQLite expects fewer rows of each step than of the one before, and so would not index the last.
# This has one row, but it expects enough of a recursion to make up for six steps.
_SEEMINGLY_LARGE = """(WITH RECURSIVE "#one" AS (
    SELECT 0 AS "#" UNION ALL SELECT "#" FROM "#one" WHERE 0) SELECT "#" FROM "#one")"""


def as_sql(model: Portable, dialect: str, table: str, reasons: Reasons | None) -> str:
    engine = Engine.named(dialect)
    source = _source(table, engine)
    outputs = ["prediction", *(f"p_{label}" for label in model.classes)]
    outputs += ["points"] if model.totals else []
    outputs += [f"reason_{rank + 1}" for rank in range(reasons.count if reasons else 0)]
    _check_names(model, outputs, engine)
    _check_terms(model, engine)
    query = Query(engine, taken=[source.name, _ROWS])
    query.check_width(len(model.inputs) + len(outputs))
    keys, cells = [], {}
    for name, type_ in model.inputs.items():
        reader = CellReader(engine, name, _cell(name, engine), model.cells[name])
        is_text = type_ == "date" and not reader.cells.are_clean
        value = times.date_text(reader) if is_text else _typed(reader, type_)
        defined = query.define(name, value.copy())
        keys.append((value, defined))
        cells[name] = times.timestamp(reader, defined, query) if is_text else defined
    if not cells:
        raise TallybayesError("The model reads no column, so it has no query. Use its prior.")
    features = Features(query, model, cells)

    # PostgreSQL would take bare literals for exact numbers, and give probabilities of that type.
    prior = Summand([sql.cast(literal(each), "double") for each in model.log_prior])
    summands = [each for term in model.terms for each in weighted_summands(term, features)]
    scores = query.define_sums(features.by_class("score"), [prior, *summands])
    if model.empty_log_prior is not None:
        scores = _unless_empty(scores, model, features)
    probabilities = _probabilities(scores, model, features)
    gains = _gains(probabilities, model, features)
    labels = [engine.constant(label) for label in _labels(model.classes)]
    best = query.define("best", sql.greatest(gains))
    results = [sql.chosen(best, gains, labels), *probabilities]
    results += [_points(scores, model.totals)] if model.totals else []
    results += reason_columns(reasons, scores, gains, features) if reasons else []

    named = zip(results, map(engine.stored_name, outputs), strict=True)
    columns = [exp.alias_(value, name, quoted=True) for value, name in named]
    if engine.has_nested_types:
        select, steps = _carrying_rows(query, source, columns)
    else:
        select, steps = _joined_back(query, source, columns, keys)
    select.set("with_", exp.With(expressions=[*query.tables(), *steps]))
    return select.sql(engine.dialect, pretty=True, max_text_width=100, copy=False) + "\n"


def _typed(reader: CellReader, type_: InputType) -> Sql:
    """A cell in the type that the model's literals have, and NULL if it is missing."""
    if reader.field.kind is Kind.TIME:
        return times.hour_of_day(reader)
    if type_ == "date":
        return times.iso_timestamp(reader)
    if type_ == "number" or (type_ == "code" and reader.cells.has_fractions):
        return reader.number()
    if type_ == "code":
        return reader.engine.without_nan(reader.cell)
    return sql.cast(reader.cell, "int") if type_ == "boolean" else reader.category()


def _carrying_rows(query: Query, source: exp.Table, columns: list[Sql]) -> tuple[Sql, list[Sql]]:
    """Each row goes through the steps as one value, so its columns meet none of theirs."""
    row = query.define("row", exp.column(_ROWS, quoted=True))
    steps, scored = query.steps(source, [row, *columns])
    whole = exp.Paren(this=row) if query.engine.dialect == "postgres" else row
    select = exp.Select(expressions=[exp.Dot(this=whole, expression=exp.Star()), *columns])
    return select.from_(scored, copy=False), steps


def _joined_back(
    query: Query, source: exp.Table, columns: list[Sql], keys: Sequence[tuple[Sql, Sql]]
) -> tuple[Sql, list[Sql]]:
    """Each distinct row of the model's columns is scored, and the scores are joined to the table.

    Most engines have no other way to give all of a table's columns, whatever they are, and none
    of the values in between. `keys` pairs each cell with its value in the steps.
    """
    if query.engine.dialect == "mysql":  # It cannot index long text, and would compare all pairs.
        quoted = (sql.call("QUOTE", cell) for cell, _ in keys)
        digest = sql.call("SHA2", sql.call("CONCAT_WS", literal(","), *quoted), literal(256))
        keys = [(digest, query.define("digest", digest.copy()))]
    steps, scored = query.steps(source, [*(value for _, value in keys), *columns])
    steps[0].this.distinct(copy=False)
    for step in steps[::-6] if query.engine.dialect == "sqlite" else ():
        step.this.join(_SEEMINGLY_LARGE, join_type="cross", dialect="sqlite", copy=False)
    same = sql.chained(exp.And, [query.engine.same(cell, value.copy()) for cell, value in keys])
    join = exp.Join(this=scored, on=same, side="LEFT")
    select = exp.Select(
        expressions=[exp.column(exp.Star(), _ROWS, quoted=True), *columns], joins=[join]
    )
    for column in select.find_all(exp.Column):
        column.set("table", column.args.get("table") or scored.this.copy())
    return select.from_(source.copy(), copy=False), steps


def _unless_empty(scores: Sequence[Sql], model: Portable, features: Features) -> list[Sql]:
    """The scores, or the log prior for a row that has no values."""
    assert model.empty_log_prior is not None
    is_empty = features.is_empty
    pairs = zip(model.empty_log_prior, scores, strict=True)
    values = [sql.case([(literal(1), literal(prior))], own, of=is_empty) for prior, own in pairs]
    return features.query.define_all(features.by_class("final score"), Summand(values))


def _probabilities(scores: Sequence[Sql], model: Portable, features: Features) -> list[Sql]:
    """A row that is impossible in every class gets the prior."""
    query = features.query
    best = query.define("best score", sql.greatest(scores))
    values = [sql.exp_of(score - best) for score in scores]
    if model.rules_out:
        is_impossible = best < literal(IMPOSSIBLE / 1e100)
        pairs = zip(np.exp(model.log_prior), values, strict=True)
        values = [sql.case([(is_impossible.copy(), literal(prior))], own) for prior, own in pairs]
    odds = query.define_all(features.by_class("odds"), Summand(values))
    in_all = query.define("all odds", sql.total(each.copy() for each in odds))
    shares = [sql.divided(each, in_all) for each in odds]
    return query.define_all(features.by_class("probability"), Summand(shares))


def _gains(probabilities: list[Sql], model: Portable, features: Features) -> list[Sql]:
    """Return 1 less each class's risk. The class with the highest is decided."""
    if not model.costs:
        return probabilities
    gains = [[each.copy()] for each in probabilities]
    for true, decided, extra in model.costs:
        gains[decided].append(probabilities[true] * literal(-extra))
    sums = Summand([sql.total(gain) for gain in gains])
    return features.query.define_all(features.by_class("gain"), sums)


def _points(scores: Sequence[Sql], totals: Totals) -> Sql:
    log_odds = scores[1 - totals.event] - scores[totals.event]
    total = log_odds * literal(1 / totals.step) + literal(totals.even)
    return sql.cast(exp.Round(this=total), "INT")


def _labels(classes: Sequence[Value]) -> list[Value]:
    """Put the labels in one type: text, unless they are all numbers or all booleans."""
    types = set(map(type, classes))
    is_typed = types == {bool} or types <= {int, float}
    return [label if is_typed else str(label) for label in classes]


def _cell(name: object, engine: Engine) -> Sql:
    """Return a column of the user's table."""
    return exp.column(engine.stored_name(str(name)), _ROWS, quoted=True)


def _source(table: str, engine: Engine) -> exp.Table:
    parts = sql.checked_text(str(table)).split(".")
    if not all(parts) or len(parts) > 3:
        raise TallybayesError(f"The table is {table!r}. Give a name, such as data or sales.orders.")
    *outer, name = map(engine.stored_name, parts)
    catalog, db = [None, None, *outer][-2:]
    return exp.table_(name, db, catalog, quoted=True, alias=exp.to_identifier(_ROWS, quoted=True))


def _check_terms(model: Portable, engine: Engine) -> None:
    curve = next((term for term in model.terms if isinstance(term, Curve)), None)
    if curve and not engine.has_outer_aggregates:
        raise TallybayesError(
            f"Column {curve.columns[0]!r} has the family 'kernel', whose sums {engine.dialect} "
            "cannot run. Train it with the family 'binned', or export to 'onnx' or 'python'."
        )


def _check_names(model: Portable, outputs: Sequence[str], engine: Engine) -> None:
    for name in (*model.inputs, *outputs):
        if not sql.checked_text(str(name)):
            raise TallybayesError("A column has an empty name. Give it one, and train again.")
    engine.check_names(list(model.inputs), "The columns")
    engine.check_names(outputs, "The classes' columns")
    forms = set(map(engine.name_form, outputs))
    for name in (*model.inputs, *model.other_columns):
        if engine.name_form(str(name)) in forms:
            raise TallybayesError(
                f"The column {name!r} has the name of one that the query adds. Rename it and "
                "train again, or export to 'python'."
            )
