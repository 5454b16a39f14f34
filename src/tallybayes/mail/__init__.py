"""A spam filter. It starts once for each message delivered, so it uses no array library."""

from typing import TYPE_CHECKING

from tallybayes.mail._scoring import Clue, Result

if TYPE_CHECKING:
    from tallybayes.mail._filter import SpamFilter

__all__ = ["Clue", "Result", "SpamFilter"]


def __getattr__(name: str) -> object:
    """Import the filter when it is first used: a delivery needs little of what it imports."""
    if name != "SpamFilter":
        raise AttributeError(f"module 'tallybayes.mail' has no attribute {name!r}")
    from tallybayes.mail._filter import SpamFilter

    return SpamFilter


def __dir__() -> list[str]:
    return __all__
