"""What the library raises and warns of when the cause lies in the user's input."""

from collections.abc import Iterable


class TallybayesError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class TallybayesWarning(UserWarning):
    """Input that was used, but perhaps not as its owner meant."""


def suggest(
    name: object, known: Iterable[object], most: int = 10, lead: str = "The choices are"
) -> str:
    """A sentence that offers the known name nearest to a mistyped one, or lists the first few."""
    from difflib import get_close_matches

    names = {str(other).casefold(): other for other in known}
    if nearest := get_close_matches(str(name).casefold(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    shown = ", ".join(repr(other) for other in list(names.values())[:most])
    return f"{lead} {shown}{', ...' if len(names) > most else ''}."
