"""The calls that change the store: learning, forgetting, and learning a verdict."""

from collections.abc import Iterable

from tallybayes._errors import TallybayesError
from tallybayes.cli import output
from tallybayes.cli.bogofilter import formats
from tallybayes.cli.bogofilter.options import Options
from tallybayes.mail import _learning, _store
from tallybayes.mail._mail import Mail
from tallybayes.mail._processes import available_cores


def register(options: Options, mail: Iterable[Mail]) -> None:
    """Learn or forget. Learning moves a message from the other class, so `-Sn` is just `-n`."""
    if options.has("s") or options.has("n"):
        label = "spam" if options.has("s") else "ham"
        outcomes = _learning.learn(options.store, {label: mail}, available_cores())
        changed = outcomes.total() - outcomes[label, label]
        summary = f"learnt {changed} of {outcomes.total()} messages as {label}"
    else:
        label = "spam" if options.has("S") else "ham"
        _store.create(options.store)
        was_learnt = _learning.forget(options.store, mail, label)
        summary = f"forgot {was_learnt[True]} of {was_learnt.total()} messages as {label}"
    if options.has("v"):
        output.say(summary)
    formats.log(options, summary)


def learn_verdict(options: Options, mail: Mail, verdict: str) -> None:
    """Learn what `-u` found. The verdict stands even if it cannot be learnt."""
    try:
        _learning.learn_if_new(options.store, verdict, mail)
    except (TallybayesError, OSError) as error:
        output.say(f"warning: the message is not learnt: {error}")
