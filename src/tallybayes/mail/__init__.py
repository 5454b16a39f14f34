"""A spam filter. It starts once for each message delivered, so it uses no array library."""

from tallybayes.mail._filter import SpamFilter
from tallybayes.mail._scoring import Clue, Result

__all__ = ["Clue", "Result", "SpamFilter"]
