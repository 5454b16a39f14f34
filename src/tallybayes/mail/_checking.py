"""Weighing messages against a store. Verdicts and explanations come from the same evidence."""

from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from warnings import warn

from tallybayes._errors import TallybayesWarning
from tallybayes.kernels.token_counts import TokenCounts
from tallybayes.mail._mail import Mail
from tallybayes.mail._message.tokens import tokenize, tokenize_all
from tallybayes.mail._processes import batches, spread
from tallybayes.mail._scoring import Clue, Result, Thresholds, Totals, score
from tallybayes.mail._store import MAX_TOKENS_HELD, Store, reading


def check(path: Path, message: bytes, thresholds: Thresholds) -> Result:
    """The result of one message."""
    with reading(path) as store:
        return _Scorer(store, thresholds).judge([tokenize(message, store.format())])[0]


def check_all(
    path: Path, mail: Iterator[Mail], thresholds: Thresholds, processes: int = 1
) -> Iterator[tuple[Mail, Result]]:
    """Each message with its result, in order. Of several, none stops the others."""
    first = list(islice(mail, 2))
    if len(first) < 2:
        yield from ((only, check(path, only.content, thresholds)) for only in first)
        return
    tasks = batches(chain(first, mail), lambda message: len(message.content))
    with reading(path) as store:
        scorer = _Scorer(store, thresholds)
        work = partial(tokenize_all, store_format=store.format())
        for batch, token_lines in spread(work, tasks, processes):
            yield from zip(batch, scorer.judge(token_lines), strict=True)


def explain(path: Path, message: bytes, thresholds: Thresholds) -> tuple[Result, list[Clue]]:
    """The result of a message, and each of its known tokens, the strongest first."""
    with reading(path) as store:
        lines = tokenize(message, store.format())
        tokens = lines.decode().split("\n")
        totals = store.totals()
        clues = [
            Clue(tokens[number], spam, ham, totals.evidence(spam, ham))
            for number, spam, ham in store.counts(lines)
        ]
    warn_of_shortfall(totals)
    clues.sort(key=lambda clue: (-abs(clue.evidence), clue.token))
    return thresholds.judge(score(clue.evidence for clue in clues), totals), clues


def warn_of_shortfall(totals: Totals, stacklevel: int = 4) -> None:
    if shortfall := totals.shortfall():
        warn(shortfall, TallybayesWarning, stacklevel=stacklevel)


class _Scorer:
    """Scores messages against one state of a store, looking each token up once."""

    def __init__(self, store: Store, thresholds: Thresholds) -> None:
        self._store = store
        self._thresholds = thresholds
        self._totals = store.totals()
        self._weigh = cache(self._totals.evidence)  # Most tokens share a few pairs of counts.
        self._tokens = TokenCounts()
        self._evidence: list[float] = []
        warn_of_shortfall(self._totals, stacklevel=5)

    def judge(self, token_lines: list[bytes]) -> list[Result]:
        """The result of each message, given its tokens."""
        if len(self._tokens) > MAX_TOKENS_HELD:
            self._tokens, self._evidence = TokenCounts(), []
        numbers_by_message = [self._tokens.number_lines(lines) for lines in token_lines]
        self._look_up_new_tokens()
        evidence_of = self._evidence.__getitem__
        scores = (score(map(evidence_of, numbers)) for numbers in numbers_by_message)
        return [self._thresholds.judge(value, self._totals) for value in scores]

    def _look_up_new_tokens(self) -> None:
        first = len(self._evidence)
        evidence = [0.0] * (len(self._tokens) - first)
        for line, spam, ham in self._store.counts(self._tokens.lines(first)):
            evidence[line] = self._weigh(spam, ham)
        self._evidence += evidence
