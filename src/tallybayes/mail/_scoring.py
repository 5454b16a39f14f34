"""From counts to a verdict, by cubed evidence.

Of S spam and H ham learnt, b and g hold a token. With e = 0.03 / min(S, H), its evidence is

    ln((b/S + e) / (g/H + e)) ** 3

The cube lets a few telling tokens outweigh hundreds of weak ones that all say the same thing.
With E+ the sum of the evidence for spam and E- that for ham,

    score = (E+ + 100) / (E+ + E- + 200)

which is 0.5 where there is no evidence. It ranks messages, and is not a probability.
"""

from collections.abc import Iterable
from math import fsum, log
from typing import Literal, NamedTuple

from tallybayes._errors import TallybayesError

SPAM_THRESHOLD = 0.8
HAM_THRESHOLD = 0.21
MIN_MESSAGES = 10
# As mail tools expect them of a spam filter.
EXIT_STATUSES = {"spam": 0, "ham": 1, "unsure": 2}

_SMOOTHING = 0.03
_PRIOR_EVIDENCE = 100.0


class Result(NamedTuple):
    """A verdict, and the score behind it: near 1 for spam, near 0 for ham."""

    verdict: Literal["spam", "ham", "unsure"]
    score: float


UNSURE = Result("unsure", 0.5)


class Clue(NamedTuple):
    """A token, how many learnt messages of each class hold it, and its evidence (+ for spam)."""

    token: str
    spam: int
    ham: int
    evidence: float


class Totals(NamedTuple):
    """How many messages of each class have been learnt."""

    spam: int
    ham: int

    def evidence(self, spam: int, ham: int) -> float:
        """The evidence of a token with these counts. There is none until enough is learnt."""
        if min(self) < MIN_MESSAGES:
            return 0.0
        smoothing = _SMOOTHING / min(self)
        return log((spam / self.spam + smoothing) / (ham / self.ham + smoothing)) ** 3

    def shortfall(self) -> str | None:
        """What must still be learnt before there can be a verdict, if anything."""
        needs = [
            f"{MIN_MESSAGES - count} more {name}"
            for name, count in self._asdict().items()
            if count < MIN_MESSAGES
        ]
        if not needs:
            return None
        return (
            f"every verdict is unsure until {MIN_MESSAGES} messages of each class are learnt; "
            f"the store needs {' and '.join(needs)}"
        )


class Thresholds:
    """A score of `spam` or more is spam, and one of `ham` or less is ham."""

    def __init__(self, spam: float = SPAM_THRESHOLD, ham: float = HAM_THRESHOLD) -> None:
        if not 0 <= ham <= spam <= 1:
            raise TallybayesError(
                f"the ham threshold is {ham} and the spam threshold {spam}. "
                "Give two numbers from 0 to 1, with the ham threshold the lower."
            )
        self.spam, self.ham = spam, ham

    def judge(self, value: float, totals: Totals) -> Result:
        if totals.shortfall() or self.ham < value < self.spam:
            return Result("unsure", value)
        return Result("ham" if value <= self.ham else "spam", value)


def score(evidence: Iterable[float]) -> float:
    """The score of a message whose tokens give this evidence, in any order.

    >>> score([]), score([700.0, -100.0])
    (0.5, 0.8)
    """
    terms = list(evidence)
    both = fsum(map(abs, terms))
    for_spam = (both + fsum(terms)) / 2
    return (for_spam + _PRIOR_EVIDENCE) / (both + 2 * _PRIOR_EVIDENCE)
