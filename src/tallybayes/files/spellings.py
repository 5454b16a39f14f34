"""Words that may be one word, typed in two ways."""

import unicodedata
from collections.abc import Collection, Iterable

from tallybayes._warn import warn
from tallybayes.files.readers.names import listed, tidy


def loosely(word: str) -> str:
    """Without the differences that are more often slips than meant.

    >>> {loosely(word) for word in ("Yes", "yes.", "ＹＥＳ")}, loosely("7.0")
    ({'yes'}, '7')
    """
    return unicodedata.normalize("NFKC", word).casefold().removesuffix(".0").rstrip(".")


def warn_of_twins(words: Iterable[str], what: str, counted_as: str) -> None:
    """When learning, such words stay apart: only their owner knows whether they are one."""
    for twins in [group for group in _by_loose_form(words).values() if len(group) > 1][:5]:
        how = "letter case" if len({word.casefold() for word in twins}) == 1 else "spelling"
        warn(
            f"the {what} {listed(twins)} differ only in {how}, and count as different {counted_as}"
        )


class KnownWords:
    """A model's categories of one column, as which the words of a file are read."""

    def __init__(self, column: str, words: Collection[str], forgiving: bool) -> None:
        """If `forgiving`, a word is also taken for the only known one that it loosely spells."""
        self._column, self._known, self._forgiving = column, set(words), forgiving
        # A frame's words may have spaces around them, which those of a file lose.
        self._untidy = {tidy(word): word for word in words if tidy(word) not in self._known}
        self._loose = _by_loose_form(words) if forgiving else {}
        self._warned: set[bool] = set()

    def __bool__(self) -> bool:
        return self._forgiving or bool(self._untidy)

    def read(self, word: str | None) -> str | None:
        if word is None or word in self._known:
            return word
        if word in self._untidy or not self._forgiving:
            return self._untidy.get(word, word)
        twins = self._loose.get(loosely(word), [])
        self._warn_once(word, twins)
        return twins[0] if len(twins) == 1 else word

    def _warn_once(self, word: str, twins: list[str]) -> None:
        found = len(twins) == 1
        if found not in self._warned:
            self._warned.add(found)
            fate = (
                f"is read as {twins[0]!r:.60}" if found else "was never seen, and gives no evidence"
            )
            warn(
                f"in column {self._column!r}, {word!r:.60} {fate}; the same goes for others like it"
            )


def _by_loose_form(words: Iterable[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for word in words:
        groups.setdefault(loosely(tidy(word)), []).append(word)
    return groups
