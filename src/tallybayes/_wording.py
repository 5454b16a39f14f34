"""How messages list names and count things."""

from collections.abc import Iterable


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as '1 row' or '2,000 rows'."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}{'es' if noun.endswith('s') else 's'}"
