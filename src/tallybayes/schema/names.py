"""Finding a model's columns in a new table."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import lru_cache

from tallybayes._errors import TallybayesError, suggest
from tallybayes._types import Name, Names
from tallybayes._warn import warn
from tallybayes.columns import Table
from tallybayes.schema.spellings import fold

_SURELY_A_SLIP = 0.85  # of difflib's ratio
_PERHAPS_A_SLIP = 0.75
_MOST_PAIRS = 400  # of names that are compared one by one
_LONGEST_NAME = 100  # in which slips are sought
_WORD = re.compile(r"[^\W_]+")


def match_names(wanted: Collection[Name], names: Collection[Name]) -> dict[Name, Name]:
    """Find each wanted name's spelling among `names`: the same, or else in another case."""
    exact = set(wanted) & set(names)
    if len(exact) == len(wanted):
        return {name: name for name in wanted}
    loose = {fold(name): name for name in names if name not in exact}
    pairs = ((name, name if name in exact else loose.get(fold(name))) for name in wanted)
    return {name: spelling for name, spelling in pairs if spelling is not None}


def matched(table: Table, names: Names, used: Names) -> Table:
    """The table, answering to a model's names: by name if both have names, else by position.

    `names` are all the columns that the model was trained on, and `used` those that it reads.
    """
    if table.names == names:
        return table
    if table.has_optional_columns:
        return _by_key(table, names, used)
    if isinstance(table.names, range) and (isinstance(names, range) or not table.has_names):
        return _by_position(table, names, used)
    if set(table.names).issuperset(used):
        return table
    spellings = match_names(names, table.names)
    absent = [name for name in used if name not in spellings]
    if not absent and spellings:
        own_names = {spelling: name for name, spelling in spellings.items()}
        return table.rename(tuple(own_names.get(name, name) for name in table.names))
    if isinstance(table.names, range) or isinstance(names, range):
        return _by_position(table, names, used)
    taken = set(spellings.values())
    raise _absent((absent or used)[0], [name for name in table.names if name not in taken])


def _by_position(table: Table, names: Names, used: Names) -> Table:
    width = len(table.names)
    if width not in (len(names), len(used)):
        raise TallybayesError(
            f"X has {width} features, but Tallybayes is expecting {len(names)} features as input. "
            "Pass the columns that the model was trained on."
        )
    if width > 1 and not isinstance(names, range):
        warn("X has no column names, so its columns are taken in the order of training.")
    return table.rename(names if width == len(names) else used)


def _by_key(table: Table, names: Names, used: Names) -> Table:
    """Check the keys of dicts, where a mistyped one would pass for a missing cell."""
    present = set(table.names)
    strangers = present.difference(names)
    if not strangers or not used:
        return table
    if present.isdisjoint(used):
        if isinstance(names, range) or isinstance(table.names, range):
            return _by_position(table, names, used)
        raise _absent(used[0], strangers)
    # One dict has no gaps in the keys that it has, but in a list only some may be mistyped.
    lacking = tuple(used if table.n_rows > 1 else (name for name in used if name not in present))
    for name, stranger, likeness in _slips(lacking, frozenset(strangers)):
        if name not in present and likeness >= _SURELY_A_SLIP:
            raise _absent(name, [stranger])
        if name in present and not _fills_a_gap(table, stranger, name):
            continue
        warn(
            f"the key {stranger!r} is not a column of the model, and {name!r} counts as missing. "
            "If the two are one, correct the key."
        )
    return table


def _fills_a_gap(table: Table, stranger: Name, name: Name) -> bool:
    return bool((table.column(name).is_missing() & ~table.column(stranger).is_missing()).any())


@lru_cache(maxsize=16)
def _slips(names: tuple[Name, ...], strangers: frozenset[Name]) -> list[tuple[Name, Name, float]]:
    """Each stranger that looks like one of the names, with that name and their likeness."""
    by_trace: dict[str, Name] = {trace: name for name in names for trace in _traces(name)}
    compares_all = len(names) * len(strangers) <= _MOST_PAIRS
    slips = []
    for stranger in sorted(strangers, key=str):
        near = [by_trace[trace] for trace in _traces(stranger) if trace in by_trace]
        likeness = {name: _likeness(name, stranger) for name in (names if compares_all else near)}
        near += [name for name in likeness if _is_part_of_other(name, stranger)]
        alike = [name for name in likeness if name in near or likeness[name] >= _PERHAPS_A_SLIP]
        if alike:
            best = max(alike, key=likeness.__getitem__)
            slips.append((best, stranger, likeness[best]))
    return slips


def _traces(name: Name) -> Iterator[str]:
    """A name, and it without each letter. Names that differ by one slip share a trace."""
    text = fold(name)
    yield text
    if 3 <= len(text) <= _LONGEST_NAME:
        yield from (text[:at] + text[at + 1 :] for at in range(len(text)))


def _is_part_of_other(name: Name, stranger: Name) -> bool:
    """Whether one has all the words of the other, as `annual_income` has those of `income`."""
    first, second = (set(_WORD.findall(fold(each))) for each in (name, stranger))
    return bool(first and second) and (first <= second or second <= first)


def _likeness(name: Name, stranger: Name) -> float:
    return SequenceMatcher(None, str(stranger).casefold(), str(name).casefold()).ratio()


def _absent(name: Name, strangers: Collection[Name]) -> TallybayesError:
    hint = suggest(name, sorted(strangers, key=str)) if strangers else ""
    message = f"The model needs the column {name!r}, which is absent. Add it, or train without it."
    return TallybayesError(f"{message} {hint}".strip())
