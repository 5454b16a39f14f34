"""Walking through HTML as a browser does, to find what it shows. The markup is in lower case."""

from collections.abc import Callable
from typing import Any

import cython
from cython import Py_ssize_t as Size
from cython import p_const_uchar as Text

MAX_NAME_LENGTH = cython.declare(Size, 40)
# How many open elements a tag may close. Without a limit, stray tags would take quadratic time.
MAX_CLOSED = cython.declare(Size, 256)

_TABLE_PARTS = b"caption tbody td tfoot th thead tr".split()
_BLOCKS = (
    b"address article aside blockquote center dd details div dl dt fieldset figure footer form h1 "
    b"h2 h3 h4 h5 h6 header hr li main menu nav ol p pre section table ul"
).split()
# These part words. Any other tag may stand inside a word.
_SEPARATING = {*_BLOCKS, *_TABLE_PARTS, *b"br button img input option".split()}
_EMPTY = set(b"area base br col embed hr img input link meta wbr".split())
# What these hold is neither markup nor shown.
_UNSHOWN = set(b"iframe noembed noframes script style template title".split())
# The open elements that a start tag closes.
_IMPLIED_ENDS = {
    **dict.fromkeys(_BLOCKS, (b"p",)),
    **dict.fromkeys([b"dd", b"dt"], (b"p", b"dd", b"dt")),
    **dict.fromkeys([b"td", b"th"], (b"td", b"th")),
    b"a": (b"a",),
    b"li": (b"p", b"li"),
    b"tr": (b"td", b"th", b"tr"),
}
# The attributes that may bear on an element's look.
STYLING = cython.declare(
    set, set(b"background bgcolor class color hidden id size style text".split())
)


@cython.final
@cython.cclass
class _Tag:
    """What HTML says of the elements of one name, and how many of them a page has open."""

    name: bytes
    separates: cython.bint
    is_empty: cython.bint
    is_unshown: cython.bint
    is_table: cython.bint
    is_list: cython.bint
    is_item: cython.bint
    implied_ends: tuple[bytes, ...]
    n_open: Size

    def __init__(self, name: bytes) -> None:
        self.name = name
        self.separates = name in _SEPARATING
        self.is_empty = name in _EMPTY
        self.is_unshown = name in _UNSHOWN
        self.is_table = name == b"table"
        self.is_list = name in (b"dl", b"ol", b"ul")
        self.is_item = name in (b"li", b"dd", b"dt")
        self.implied_ends = _IMPLIED_ENDS.get(name, ())


@cython.final
@cython.cclass
class _Look:
    """A look, with those of the children that it has had, since hashing a look takes long."""

    value: object
    is_drawn: cython.bint
    shows_text: cython.bint
    children: dict[Any, Any]

    def __init__(self, value: Any) -> None:
        self.value, self.children = value, {}
        self.is_drawn, self.shows_text = value.is_drawn, value.shows_text


@cython.final
@cython.cclass
class Page:
    """The `text` that a page shows, and the `tags` and `attributes` of its elements.

    `look_of(parent, name, styling)` gives an element's look from that of its parent and from pairs
    of an attribute and its value. A look says whether it `is_drawn`, and whether it `shows_text`.
    """

    text = cython.declare(list, visibility="readonly")
    tags = cython.declare(dict, visibility="readonly")  # The names are its keys.
    attributes = cython.declare(list, visibility="readonly")
    _look_of: object
    _tags_by_name: dict[bytes, Any]
    _looks_by_value: dict[Any, Any]
    _open_tags: list[Any]  # from the outermost
    _outer_looks: list[Any]  # the look around each of those
    _look: _Look

    def __init__(self, markup: bytes, look: Any, look_of: Callable[..., Any]) -> None:
        self.text, self.tags, self.attributes = [], {}, []
        self._tags_by_name, self._looks_by_value = {}, {}
        self._open_tags, self._outer_looks = [], []
        self._look_of, self._look = look_of, _Look(look)
        data: Text = markup
        end: Size = len(markup)
        place: Size = 0
        while place < end:
            start = place
            while place < end and not _opens_markup(data + place):
                place += 1
            if place > start and self._look.shows_text:
                self.text.append(data[start:place])
            if place < end:
                place = self._read_markup(markup, place)
        known: _Look
        for known in self._looks_by_value.values():
            known.children.clear()  # A look may be its own child, and would never be freed at once.

    @cython.cfunc
    def _read_markup(self, markup: bytes, start: Size) -> Size:
        """Act on the tag, comment or declaration that begins here. Returns where it ends."""
        data: Text = markup
        is_end_tag: cython.bint = data[start + 1] == b"/"
        name_start: Size = start + 1 + is_end_tag
        if not b"a" <= data[name_start] <= b"z":
            closing = b"-->" if markup.startswith(b"<!--", start) else b">"
            return min(_find(markup, closing, start + 2) + len(closing), len(markup))
        name_end = name_start
        while b"a" <= data[name_end] <= b"z" or b"0" <= data[name_end] <= b"9":
            name_end += 1
        name = data[name_start : min(name_end, name_start + MAX_NAME_LENGTH)]
        tag: _Tag = self._tags_by_name.get(name)  # type: ignore[assignment]
        if tag is None:
            tag = self._tags_by_name[name] = _Tag(name)
        styling: list[tuple[bytes, bytes]] = []
        end = _read_attributes(data, name_end, len(markup), styling)
        if is_end_tag:
            self._end(tag)
        else:
            self._start(tag, data[name_end:end], tuple(styling))
            if tag.is_unshown:
                return _find(markup, b"</" + name, end)
        return end + 1

    @cython.cfunc
    def _start(self, tag: _Tag, attributes: bytes, styling: object) -> cython.void:
        for ended in tag.implied_ends:
            if ended in self._tags_by_name:
                self._close(self._tags_by_name[ended])
        parent = self._look
        look = self._look_within(parent, (tag.name, styling))
        if parent.is_drawn:
            self.tags[tag.name] = None
            self.attributes.append(attributes)
        if look.is_drawn and tag.separates:
            self.text.append(b" ")
        if not tag.is_empty:
            self._open_tags.append(tag)
            self._outer_looks.append(parent)
            self._look = look
            tag.n_open += 1

    @cython.cfunc
    def _look_within(self, parent: _Look, element: Any) -> _Look:
        look = parent.children.get(element)
        if look is None:
            value = self._look_of(parent.value, *element)  # type: ignore[operator]
            look = parent.children[element] = self._looks_by_value.setdefault(value, _Look(value))
        return look

    @cython.cfunc
    def _end(self, tag: _Tag) -> cython.void:
        if tag.separates and self._look.is_drawn:
            self.text.append(b" ")
        if tag.name not in (b"body", b"html"):  # What follows them is still in the body.
            self._close(tag)

    @cython.cfunc
    def _close(self, tag: _Tag) -> cython.void:
        """Close the nearest element of this name, unless a table or list stands in between."""
        if tag.n_open == 0:
            return
        depth: Size = len(self._open_tags)
        inner: _Tag
        for at in range(depth - 1, max(depth - 1 - MAX_CLOSED, -1), -1):
            inner = self._open_tags[at]
            if inner is tag:
                for _ in range(at, depth):
                    inner = self._open_tags.pop()
                    inner.n_open -= 1
                    self._look = self._outer_looks.pop()
                return
            if inner.is_table or (tag.is_item and inner.is_list):
                return


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _opens_markup(data: Text) -> cython.bint:
    """Whether this is a `<` that is no text. The zero that ends all bytes stops the reading."""
    return data[0] == b"<" and (b"a" <= data[1] <= b"z" or data[1] in b"/!?")


@cython.cfunc
def _find(markup: bytes, wanted: bytes, start: Size) -> Size:
    """The next place of some bytes, or the end if there is none."""
    found: Size = markup.find(wanted, start)
    return len(markup) if found < 0 else found


@cython.cfunc
def _read_attributes(data: Text, place: Size, end: Size, styling: list[Any]) -> Size:
    """Add a tag's styling attributes to the list. Returns the place of its `>`, or `end`."""
    while place < end and data[place] != b">":
        start = place
        while data[place] > b" " and data[place] not in b"/>=":
            place += 1
        if place == start:
            place += 1
            continue
        name, value = data[start:place], b""
        place = _skip_spaces(data, place)
        if data[place] == b"=":
            start = _skip_spaces(data, place + 1)
            place = _value_end(data, start, end)
            value = data[start:place]
        if name in STYLING:
            styling.append((name, value))
    return place


@cython.cfunc
@cython.exceptval(check=False)
def _skip_spaces(data: Text, place: Size) -> Size:
    while 0 < data[place] <= b" ":
        place += 1
    return place


@cython.cfunc
@cython.exceptval(check=False)
def _value_end(data: Text, start: Size, end: Size) -> Size:
    """Find where an attribute's value ends. A quoted one may hold spaces and `>`."""
    place = start
    if data[start] in b"\"'":
        place += 1
        while place < end and data[place] != data[start]:
            place += 1
        return min(place + 1, end)
    while data[place] > b" " and data[place] != b">":
        place += 1
    return place
