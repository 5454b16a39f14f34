"""Adding messages to a store and taking them out, each call in one transaction."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from warnings import warn

from tallybayes._errors import TallybayesWarning
from tallybayes.mail._mime import MAX_BYTES
from tallybayes.mail._processes import batches, spread
from tallybayes.mail._raw import as_sent, identity
from tallybayes.mail._sources import Mail
from tallybayes.mail._store import Lesson, require, writing
from tallybayes.mail._tokens import tokenize

# A message as its digest and the bytes that give its tokens.
_Message = tuple[bytes, bytes]


def learn(
    path: Path, mail: Mapping[str, Iterable[Mail]], processes: int = 1
) -> Counter[tuple[str, str | None]]:
    """Learn the mail of each class. Counts the messages by their class and their former class."""
    outcomes: Counter[tuple[str, str | None]] = Counter()
    given: dict[bytes, str] = {}

    def unlearnt(label: str) -> Iterator[_Message]:
        for name, content in mail[label]:
            sent = as_sent(content)
            digest = identity(sent)
            if digest in given:
                if given[digest] == label:
                    outcomes[label, label] += 1
                else:
                    problem = f"{name} is given as both spam and ham; it is learnt as ham"
                    warn(problem, TallybayesWarning, stacklevel=2)
                continue
            given[digest] = label
            former = store.label(digest)
            outcomes[label, former] += 1
            if former != label:
                store.remove(digest)
                yield digest, sent[:MAX_BYTES]

    def tasks(label: str) -> Iterator[tuple[str, list[_Message]]]:
        return ((label, batch) for batch in batches(unlearnt(label), lambda item: len(item[1])))

    with writing(path) as store:
        # Ham first: of the two mistakes with a message given as both, it is the cheaper.
        for lesson in spread(_prepare, chain(*map(tasks, sorted(mail))), processes):
            store.add(lesson)
    return outcomes


def forget(path: Path, mail: Iterable[Mail]) -> Counter[bool]:
    """Forget messages. Counts them by whether they had been learnt."""
    require(path)
    with writing(path) as store:
        return Counter(store.remove(identity(as_sent(content))) for _, content in mail)


def _prepare(task: tuple[str, list[_Message]]) -> Lesson:
    label, messages = task
    return Lesson.of(label, ((digest, tokenize(sent)) for digest, sent in messages))
