"""Names of columns: when two are the same, and how messages list them."""

import unicodedata
from collections.abc import Collection, Iterable


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as '1 row' or '2,000 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def tidy(text: str) -> str:
    """Text without the differences that nobody can see."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ").strip()


def fold(name: str) -> str:
    """The form in which two spellings of a column's name are equal."""
    return tidy(name).casefold()


def match_names(wanted: Collection[str], names: Collection[str]) -> dict[str, str]:
    """For each wanted name, its spelling among `names`: the same, or else in another case."""
    exact = set(wanted) & set(names)
    loose = {fold(name): name for name in names if name not in exact}
    pairs = ((name, name if name in exact else loose.get(fold(name))) for name in wanted)
    return {name: spelling for name, spelling in pairs if spelling is not None}
