"""What each mail command does and prints. Each returns its exit status."""

import sys
from argparse import Namespace
from pathlib import Path
from warnings import warn

from tallybayes._errors import TallybayesError, TallybayesWarning
from tallybayes.mail import _checking, _learning, _sources, _store
from tallybayes.mail._processes import available_cores
from tallybayes.mail._scoring import Result, Thresholds

_VERDICT_STATUS = {"spam": 0, "ham": 1, "unsure": 2}
_CLUES_SHOWN = 15


def learn(options: Namespace) -> int:
    paths = {label: getattr(options, label) for label in ("spam", "ham") if getattr(options, label)}
    if not paths:
        raise TallybayesError("nothing to learn. Give --spam PATH, --ham PATH or both.")
    if [*options.spam, *options.ham].count("-") > 1:
        raise TallybayesError("standard input can be read only once. Give - once.")
    mail = {label: _sources.read(paths[label]) for label in paths}
    outcomes = _learning.learn(_path(options), mail, available_cores())
    for label in paths:
        other = "ham" if label == "spam" else "spam"
        new, moved, known = (outcomes[label, former] for former in (None, other, label))
        print(f"{label}: {new:,} new, {moved:,} moved from {other}, {known:,} already learnt")
        if not new + moved + known:
            warn(f"found no {label} in {', '.join(paths[label])}", TallybayesWarning, stacklevel=1)
    with _store.reading(_path(options)) as store:
        _checking.warn_of_shortfall(store.totals())
    return 0


def forget(options: Namespace) -> int:
    was_learnt = _learning.forget(_path(options), _sources.read(options.paths))
    print(f"{was_learnt[True]:,} forgotten, {was_learnt[False]:,} not in the store")
    return 0


def check(options: Namespace) -> int:
    if not options.paths and sys.stdin.isatty():
        raise TallybayesError("nothing to check. Give a PATH, or a message on standard input.")
    mail = _sources.read(options.paths or ["-"])
    results = _checking.check(_path(options), mail, _thresholds(options), available_cores())
    statuses = []
    for name, result in results:
        _print_result(name, result)
        statuses.append(_VERDICT_STATUS[result.verdict])
    if not statuses:
        source = ", ".join(options.paths) or "standard input"
        raise TallybayesError(f"found no message in {source}. Give at least one.")
    return statuses[0] if len(statuses) == 1 else 0


def judge(options: Namespace, message: bytes) -> Result:
    """The result that `filter` writes into a message."""
    mail = [_sources.Mail("-", message)]
    [(_, result)] = _checking.check(_path(options), mail, _thresholds(options))
    return result


def explain(options: Namespace) -> int:
    name, content = _sources.only(_sources.read([options.path]), options.path)
    result, clues = _checking.explain(_path(options), content, _thresholds(options))
    _print_result(name, result)
    for label, sign in (("spam", 1), ("ham", -1)):
        side = [clue for clue in clues if clue.evidence * sign > 0]
        total = sum(clue.evidence for clue in side)
        print(f"\nEvidence for {label}: {abs(total):,.1f} from {len(side):,} of the tokens")
        if side:
            print(f"{'evidence':>10}{'in spam':>10}{'in ham':>10}  token")
        for token, spam, ham, evidence in side[:_CLUES_SHOWN]:
            print(f"{evidence:+10.1f}{spam:10}{ham:10}  {printable(token)}")
        if rest := side[_CLUES_SHOWN:]:
            print(f"{sum(clue.evidence for clue in rest):+10.1f}{'':22}({len(rest):,} more)")
    return 0


def stats(options: Namespace) -> int:
    path = _path(options)
    with _store.reading(path) as store:
        totals, tokens = store.totals(), store.token_count()
    print(f"store   {printable(str(path))}")
    print(f"format  {_store.FORMAT}")
    print(f"size    {path.stat().st_size / 1e6:.2f} MB")
    print(f"spam    {totals.spam}")
    print(f"ham     {totals.ham}")
    print(f"tokens  {tokens}")
    _checking.warn_of_shortfall(totals)
    return 0


def printable(text: str) -> str:
    r"""Text that stays on its line and in its column, and that a terminal will not act on.

    >>> print(printable("offer\t\x1b[2J.eml"))
    offer\t\x1b[2J.eml
    """
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _print_result(name: str, result: Result) -> None:
    print(f"{result.verdict}\t{result.score:.10f}\t{printable(name)}")


def _path(options: Namespace) -> Path:
    return _store.default_path() if options.db is None else Path(options.db).expanduser()


def _thresholds(options: Namespace) -> Thresholds:
    return Thresholds(options.spam_threshold, options.ham_threshold)
