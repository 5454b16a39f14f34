"""A table's dates and times of day, read from their text with functions that all engines have.

An instant is read from its clock and its offset, so a connection's time zone changes nothing.
"""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta

from sqlglot import exp

from tallybayes.export.sql import idioms
from tallybayes.export.sql.cells import CellReader
from tallybayes.export.sql.engine import Engine
from tallybayes.export.sql.expressions import Sql, case, cast, coalesce, is_null, literal
from tallybayes.export.sql.idioms import filled, idiom
from tallybayes.export.sql.query import Query
from tallybayes.schema import cleanups
from tallybayes.schema.dates import DAY_FIRST, MONTH_FIRST, MONTHS, YEAR_FIRST, zone_named

_IS_ISO = "(x LIKE '____-__-__' OR x LIKE '____-__-_____:__%') AND NOT UPPER(x) LIKE '%M'"
_ISO_CLOCK = "SUBSTRING(x, 1, 10) || ' ' || SUBSTRING(x || ' 00:00', 12, 5) || ':00'"
_AFTER_MINUTES = "REPLACE(SUBSTRING(x, 17, 40), ':', '')"
_OFFSET = """CASE
    WHEN x LIKE '%Z' OR x LIKE '%UTC' THEN '+0000'
    WHEN STRPOS(x, '+') > 0 THEN SUBSTRING(x || '00', STRPOS(x, '+'), 5)
    WHEN STRPOS(x, '-') > 0 THEN SUBSTRING(x || '00', STRPOS(x, '-'), 5) END"""
_MINUTES_TO_UTC = """CASE WHEN x LIKE '-%' THEN 1 ELSE -1 END
    * (60 * CAST(SUBSTRING(x, 2, 2) AS INT) + CAST(SUBSTRING(x, 4, 2) AS INT))"""
_HOUR = """CASE WHEN x LIKE '%PM%' THEN n % 12 + 12 WHEN x LIKE '%AM%' THEN n % 12 ELSE n END"""
_FIRST_DIGITS = (
    "SUBSTRING(x, 1, CASE WHEN SUBSTRING(x, 2, 1) BETWEEN '0' AND '9' THEN 2 ELSE 1 END)"
)
_TWO_DIGITS = "SUBSTRING('0' || x, LENGTH(x), 2)"
_WITH_CENTURY = "CASE WHEN LENGTH(x) > 2 THEN x WHEN x < '69' THEN '20' || x ELSE '19' || x END"
_WORD_WIDTH = 40  # If words stand this far apart, the nth lies in the nth stretch of this length.
_ZONE_YEARS = datetime(1900, 1, 1, tzinfo=UTC), datetime(2100, 1, 1, tzinfo=UTC)


def hour_of_day(reader: CellReader) -> Sql:
    text = filled("UPPER(REPLACE(TRIM(x), '.', ' '))", x=reader.text())
    digits = filled(_FIRST_DIGITS, x=text)
    is_bad = filled("NOT SUBSTRING(x, 1, 1) BETWEEN '0' AND '9'", x=text)
    hours = reader.fail_where(cast(digits, "int"), is_bad, "holds no time of day")
    return filled(_HOUR, x=filled("REPLACE(x, ' ', '')", x=text), n=hours)


def iso_timestamp(reader: CellReader) -> Sql:
    """The time of a column that needed no clean-up."""
    moment = reader.engine.timestamp(reader.cell.copy())
    if reader.engine.dialect not in idioms.IS_NO_NUMBER:  # Its cast raises an error of its own.
        return moment
    is_bad = filled("is_text AND NOT x LIKE '____-__-__%'", is_text=reader.is_text, x=reader.text())
    return reader.fail_where(moment, is_bad, "holds no date")


def date_text(reader: CellReader) -> Sql:
    """The cell as text, with its offset. It is NULL for an instant that the engine converts."""
    text, engine = reader.text(), reader.engine
    if cleanups.OTHER_DATES in reader.field.cleanups:
        text = reader.only_parsed(text, "dates")
    instant = idiom(engine, idioms.INSTANT_AS_TEXT, x=reader.cell) if reader.field.zone else None
    if instant is not None:
        text = case([(reader.is_parsed(), coalesce(instant, text.copy()))], text)
    if reader.is_text is not None and reader.field.zone not in (None, "+00:00"):
        offset = filled(_OFFSET, x=filled(_AFTER_MINUTES, x=text))
        is_bad = reader.is_parsed().and_(is_null(offset))
        text = reader.fail_where(
            text, is_bad, "was learnt with a time zone, which its type must keep"
        )
    is_instant = idiom(engine, idioms.IS_INSTANT, x=reader.cell) if reader.field.zone else None
    return text if is_instant is None else case([(is_instant, exp.Null())], text)


def timestamp(reader: CellReader, text: Sql, query: Query) -> Sql:
    """Define the time by the clock of the column's zone. `text` refers to its `date_text`."""
    name, engine, zone = reader.name, reader.engine, reader.field.zone
    is_iso = filled(_IS_ISO, x=text)
    clock = _clock(engine, filled(_ISO_CLOCK, x=text))
    are_parted = cleanups.PARTED_DATES in reader.field.cleanups
    written = _written(reader, text, query) if are_parted else None
    clock = query.define(f"{name}: clock", case([(is_iso.copy(), clock)], written))
    is_bad = filled("x IS NOT NULL AND clock IS NULL", x=text, clock=clock)
    clock = reader.fail_where(clock, is_bad, "holds no date", text)
    if not zone:
        return query.define(f"{name}: time", clock)
    offset = case([(is_iso, filled(_OFFSET, x=filled(_AFTER_MINUTES, x=text)))])
    to_utc = filled(_MINUTES_TO_UTC, x=query.define(f"{name}: offset", offset))
    utc = idiom(engine, idioms.ADD_MINUTES, x=clock, n=to_utc)
    if (is_instant := idiom(engine, idioms.IS_INSTANT, x=reader.cell)) is not None:
        own = idiom(engine, idioms.INSTANT_IN_UTC, x=reader.cell)
        utc = coalesce(query.define(f"{name}: instant", case([(is_instant, own)])), utc)
    utc = query.define(f"{name}: UTC", utc)
    ahead = _minutes_ahead(engine, utc, _offsets_of(zone))
    local = idiom(engine, idioms.ADD_MINUTES, x=utc, n=ahead)
    return query.define(f"{name}: time", coalesce(local, clock))


def _written(reader: CellReader, text: Sql, query: Query) -> Sql:
    """A date of three parts, perhaps with a time. Its minutes matter to no part of a date."""
    name, order = reader.name, reader.field.date_order or DAY_FIRST
    spaced = filled("UPPER(x)", x=text)
    for old in [*"/-.,:", " AT ", "  "]:
        spaced = filled("REPLACE(x, old, ' ')", x=spaced, old=old)
    spaced = filled("REPLACE(x, ' ', gap)", x=spaced, gap=" " * _WORD_WIDTH)
    spaced = query.define(f"{name}: words", spaced)
    word = "TRIM(SUBSTRING(x, start, width))"
    words = [
        filled(word, x=spaced, start=1 + at * _WORD_WIDTH, width=_WORD_WIDTH) for at in range(4)
    ]
    *parts, hours = (query.define(f"{name}: word", each) for each in words)

    def part(letter: str) -> Sql:
        rules = [
            (filled("LENGTH(x) = 4 AND x < 'A'", x=parts[0]), YEAR_FIRST),
            (filled("x >= 'A'", x=parts[0]), MONTH_FIRST),
            (filled("x >= 'A'", x=parts[1]), YEAR_FIRST if order == YEAR_FIRST else DAY_FIRST),
        ]
        branches = [(test, parts[own.index(letter)].copy()) for test, own in rules]
        return query.define(f"{name}: {letter}", case(branches, parts[order.index(letter)].copy()))

    year, month, day = map(part, "ymd")
    numbers = [(literal(own.upper()), literal(f"{at:02}")) for at, own in enumerate(MONTHS, 1)]
    month = case(numbers, filled(_TWO_DIGITS, x=month), of=filled("SUBSTRING(x, 1, 3)", x=month))
    year, day = filled(_WITH_CENTURY, x=year), filled(_TWO_DIGITS, x=day)
    midnight = filled("y || '-' || m || '-' || d || ' 00:00:00'", y=year, m=month, d=day)
    hours = filled(_HOUR, x=spaced, n=filled("CAST('0' || x AS INT)", x=hours))
    return idiom(reader.engine, idioms.ADD_MINUTES, x=_clock(reader.engine, midnight), n=hours * 60)


def _clock(engine: Engine, text: Sql) -> Sql:
    return idiom(engine, idioms.TIMESTAMP, x=text)


def _offsets_of(zone: str) -> list[tuple[datetime, int]]:
    """Each of a zone's offsets in minutes, with its start. Some engines know no zones."""

    def offset_at(moment: datetime) -> int:
        return (moment.astimezone(zone_named(zone)).utcoffset() or timedelta()) // minute

    minute, week = timedelta(minutes=1), timedelta(weeks=1)
    start, end = _ZONE_YEARS
    offsets = [(start, offset_at(start))]
    for number in range((end - start) // week):
        monday, before = start + number * week, offsets[-1][1]
        if offset_at(monday + week) != before:
            minutes = range(week // minute + 1)
            at = bisect_left(minutes, True, key=lambda n: offset_at(monday + n * minute) != before)
            offsets.append((monday + at * minute, offset_at(monday + week)))
    return offsets


def _minutes_ahead(engine: Engine, utc: Sql, offsets: list[tuple[datetime, int]]) -> Sql:
    if len(offsets) == 1:
        return literal(offsets[0][1])
    half = len(offsets) // 2
    is_earlier = utc < _clock(engine, literal(offsets[half][0].replace(tzinfo=None)))
    earlier, later = (_minutes_ahead(engine, utc, own) for own in (offsets[:half], offsets[half:]))
    return case([(is_earlier, earlier)], later)
