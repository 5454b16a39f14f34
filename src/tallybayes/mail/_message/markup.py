"""What the reader of an HTML part sees. The markup is in lower case."""

import re
from html import unescape

_UNSHOWN_ELEMENT = r"<(script|style|template|title)\b[^<>]*+>"
_HIDDEN_ELEMENT = (
    r"<([a-z][a-z0-9]*+)"
    r"(?=[^<>]*?[\s;\"']display\s*+:\s*+none|(?:\"[^<>\"]*+\"|[^<>\"])*?\shidden[\s>=])"
    r"[^<>]*+>"
)
# An element that is never closed costs a search to the end of the page.
_MAX_UNCLOSED = 20


def without_hidden(markup: str) -> str:
    """The markup, less its comments and the content of the elements that are not displayed.

    >>> without_hidden('pi<!-- a > b -->lls<p style="display: none"><p>agenda</p>today</p>')
    'pills<p style="display: none"></p>'
    """
    markup = _without_comments(markup)
    markup = _emptied(markup, _UNSHOWN_ELEMENT)
    if "none" in markup or " hidden" in markup:
        markup = _emptied(markup, _HIDDEN_ELEMENT)
    return markup


def without_references(text: str) -> str:
    """Text with the characters that references such as `&eacute;` stand for."""
    text = text.replace("&nbsp;", " ")  # Most references are this one, and `unescape` is slow.
    # No character has so long a number, and `int` refuses the longest.
    return unescape(re.sub(r"&#[0-9]{100,}", " ", text))


def _without_comments(markup: str) -> str:
    first, *others = markup.split("<!--")
    kept = [first]
    for text in others:
        _, closing, after = text.partition("-->")
        kept.append(after if closing else f"<!--{text}")
    return "".join(kept)


def _emptied(markup: str, opening_tag: str) -> str:
    """The markup, less what lies between each such tag and the one that closes it."""
    kept = []
    place = unclosed = 0
    pattern = re.compile(opening_tag)
    while unclosed < _MAX_UNCLOSED and (opening := pattern.search(markup, place)):
        kept.append(markup[place : opening.end()])
        place = opening.end()
        closing = _closing_tag(markup, opening[1], place)
        if closing is None:
            unclosed += 1
        else:
            place = closing
    return "".join([*kept, markup[place:]])


def _closing_tag(markup: str, name: str, start: int) -> int | None:
    """Where an element ends, past any of the same name within it."""
    if name in ("img", "br", "input", "hr", "meta", "link"):  # These have no content.
        return start
    depth = 1
    for tag in re.compile(r"<(/?)([a-z][a-z0-9]*+)").finditer(markup, start):
        if tag[2] == name:
            depth += -1 if tag[1] else 1
            if depth == 0:
                return tag.start()
    return None
