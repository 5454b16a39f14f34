"""How messages list names and count things."""

import re
from collections.abc import Iterable

# In an address, even one that was taken for a path and lost a slash; or as a parameter.
_PASSWORD = re.compile(r"(\w\w:/+[^:/@\s]*:).*(?=@)|(password=)[^&\s]*", re.IGNORECASE)


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few names, quoted."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + rest


def quoted(name: object) -> str:
    r"""A name as `repr` writes it, but with the backslashes of a Windows path left single.

    >>> print(quoted("mail\\spam"))
    'mail\spam'
    """
    return repr(name).replace("\\\\", "\\")


def counted(count: int, noun: str) -> str:
    """A number with its noun, such as '1 row' or '2,000 rows'."""
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun}{'es' if noun.endswith('s') else 's'}"


def without_passwords(text: str) -> str:
    """The text with the password of any database address hidden.

    >>> without_passwords("no file postgresql://ann:p@ss@host/shop")
    'no file postgresql://ann:***@host/shop'
    """
    return _PASSWORD.sub(r"\1\2***", text)
