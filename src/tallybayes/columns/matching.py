"""Finding a model's columns in a new table."""

from difflib import get_close_matches

from tallybayes._errors import TallybayesError, suggest
from tallybayes._types import Names
from tallybayes._warn import warn
from tallybayes.columns.table import Table


def matched(table: Table, names: Names, used: Names) -> Table:
    """The table, answering to the model's names: by name if both have names, else by position.

    `names` are all the columns that the model was trained on, and `used` those that it reads.
    """
    if table.names == names:
        return table
    if isinstance(table.names, range):
        return _by_position(table, names, used)
    present = set(table.names)
    absent = [name for name in used if name not in present]
    if not absent:
        return table
    strangers = present.difference(names)
    if table.has_optional_columns and (len(absent) < len(used) or not strangers):
        spellings = [str(name).casefold() for name in strangers]
        absent = [n for n in absent if get_close_matches(str(n).casefold(), spellings, cutoff=0.85)]
        if not absent:
            return table
    elif isinstance(names, range):
        return _by_position(table, names, used)
    hint = suggest(absent[0], [n for n in table.names if n in strangers]) if strangers else ""
    message = f"The model needs the column {absent[0]!r}, which is absent. Add it, even if empty."
    raise TallybayesError(f"{message} {hint}".strip())


def _by_position(table: Table, names: Names, used: Names) -> Table:
    width = len(table.names)
    if width not in (len(names), len(used)):
        raise TallybayesError(
            f"X has {width} features, but Tallybayes is expecting {len(names)} features as input. "
            "Pass the columns that the model was trained on."
        )
    if width > 1 and not isinstance(names, range):
        warn("X has no column names, so its columns are taken in the order of training.")
    return table.renamed(names if width == len(names) else used)
