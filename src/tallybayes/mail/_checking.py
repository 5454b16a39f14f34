"""Weighing messages against a store. Verdicts and explanations come from the same evidence."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import repeat
from pathlib import Path
from warnings import warn

from tallybayes._errors import TallybayesWarning
from tallybayes.mail._mime import MAX_BYTES
from tallybayes.mail._processes import batches, spread
from tallybayes.mail._raw import as_sent
from tallybayes.mail._scoring import Clue, Result, Thresholds, Totals, score
from tallybayes.mail._sources import Mail
from tallybayes.mail._store import reading
from tallybayes.mail._tokens import tokenize


def check(
    path: Path, mail: Iterable[Mail], thresholds: Thresholds, processes: int = 1
) -> Iterator[tuple[str, Result]]:
    """The name and the result of each message, in order."""
    tasks = batches(mail, lambda message: len(message.content))
    for number, (totals, scores) in enumerate(spread(partial(_score, path), tasks, processes)):
        if number == 0:
            warn_of_shortfall(totals)
        for name, value in scores:
            yield name, thresholds.judge(value, totals)


def explain(path: Path, message: bytes, thresholds: Thresholds) -> tuple[Result, list[Clue]]:
    """The result of a message, and each of its known tokens, the strongest first."""
    tokens = _tokens(message)
    with reading(path) as store:
        totals = store.totals()
        clues = [
            Clue(token, spam, ham, totals.evidence(spam, ham))
            for token, spam, ham in store.counts(tokens)
        ]
    warn_of_shortfall(totals)
    clues.sort(key=lambda clue: (-abs(clue.evidence), clue.token))
    return thresholds.judge(score(clue.evidence for clue in clues), totals), clues


def _score(path: Path, batch: list[Mail]) -> tuple[Totals, list[tuple[str, float]]]:
    messages = [(name, _tokens(content)) for name, content in batch]
    with reading(path) as store:
        totals = store.totals()
        weigh = cache(totals.evidence)  # Most tokens have one of a few small pairs of counts.
        counts = store.counts(set().union(*(tokens for _, tokens in messages)))
        evidence = {token: weigh(spam, ham) for token, spam, ham in counts}
    return totals, [
        (name, score(map(evidence.get, tokens, repeat(0.0)))) for name, tokens in messages
    ]


def _tokens(message: bytes) -> set[str]:
    # Tidying shortens a message, so it gets more than is scored, but not all of a huge one.
    return tokenize(as_sent(message[: 4 * MAX_BYTES]))


def warn_of_shortfall(totals: Totals) -> None:
    if shortfall := totals.shortfall():
        warn(shortfall, TallybayesWarning, stacklevel=4)
