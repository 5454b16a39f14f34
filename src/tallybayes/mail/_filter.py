"""The spam filter as a Python object."""

import os
from collections.abc import Iterator
from email.message import Message
from pathlib import Path

from tallybayes._errors import TallybayesError
from tallybayes.mail import _checking, _learning, _sources, _store
from tallybayes.mail._mail import Mail
from tallybayes.mail._scoring import HAM_THRESHOLD, SPAM_THRESHOLD, Clue, Result, Thresholds

Source = bytes | str | Message | os.PathLike[str]


class SpamFilter:
    """A spam filter whose counts are kept in the file `path`, which is made if it is absent.

    With no path, it uses the same store as the command line. A message is its bytes, its text, an
    `email.message.Message` or a `Path`. A `Path` given to `learn` or `forget` may also be an mbox,
    a Maildir or a folder. The object holds nothing open, and threads may share it.

    >>> import tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> spam_filter = SpamFilter(f"{folder.name}/mail.db")
    >>> for number in range(10):
    ...     _ = spam_filter.learn(f"Cheap pills, special offer {number}", spam=True)
    ...     _ = spam_filter.learn(f"Minutes of meeting {number}", spam=False)
    >>> spam_filter.check("Special offer: cheap pills").verdict
    'spam'
    >>> spam_filter.explain("Special offer: cheap pills")[0]  # doctest: +ELLIPSIS
    Clue(token='cheap', spam=10, ham=0, evidence=196.3...)
    >>> folder.cleanup()
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        spam_threshold: float = SPAM_THRESHOLD,
        ham_threshold: float = HAM_THRESHOLD,
    ) -> None:
        self._thresholds = Thresholds(spam_threshold, ham_threshold)
        self._path = _store.default_path() if path is None else Path(path).expanduser().absolute()
        _store.create(self._path)
        with _store.reading(self._path):  # A file that is no store is refused now, not later.
            pass

    def __repr__(self) -> str:
        return f"SpamFilter({str(self._path)!r})"

    def learn(self, message: Source, *, spam: bool) -> int:
        """Learn a message as spam or as ham, moving it if it was learnt as the other class.

        Returns how many messages were added or moved: 0 for one already learnt as this class.
        """
        if spam not in (True, False):
            raise TallybayesError(f"spam is {spam!r}. Give spam=True or spam=False.")
        mail = _sources.undeleted(_read(message, self._path))
        outcomes = _learning.learn(self._path, {"spam" if spam else "ham": mail})
        return sum(count for (label, former), count in outcomes.items() if label != former)

    def forget(self, message: Source) -> int:
        """Undo `learn`. Returns how many messages were forgotten: 0 for one never learnt."""
        return _learning.forget(self._path, _read(message, self._path))[True]

    def check(self, message: Source) -> Result:
        """The verdict and the score. Until enough is learnt: unsure, 0.5, and a warning."""
        mail = _sources.only(_read(message, self._path), message)
        return _checking.check(self._path, mail.content, self._thresholds)

    def explain(self, message: Source) -> list[Clue]:
        """Every known token of the message, the strongest first. They give the whole score."""
        mail = _sources.only(_read(message, self._path), message)
        return _checking.explain(self._path, mail.content, self._thresholds)[1]


def _read(message: Source, store: Path) -> Iterator[Mail]:
    match message:
        case os.PathLike():
            return _sources.read([Path(message).expanduser()], store)
        case str() if _looks_like_path(message):
            raise TallybayesError(
                f"{message!r} looks like a path, but a string is read as the message itself. "
                f"Give pathlib.Path({message!r}), or bytes."
            )
        case str():
            content = message.encode("utf-8", "surrogateescape")
        case Message():
            content = message.as_bytes(policy=message.policy.clone(max_line_length=None))
        case bytes() | bytearray():
            content = bytes(message)
        case _:
            raise TallybayesError(
                f"cannot read a {type(message).__name__} as a message. "
                "Give bytes, a string, an email.message.Message or a pathlib.Path."
            )
    return iter([Mail("the message", content)])


def _looks_like_path(text: str) -> bool:
    if "\n" in text:
        return False
    # Unlike Path.exists, this takes a line too long to be a name.
    return text.endswith((".eml", ".mbox")) or os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111
