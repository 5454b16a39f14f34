"""Bytes as text: in the charset that the sender declared, or else in the one that chardet finds."""

import codecs
import re
from functools import lru_cache

# Labels that Python lacks, and charsets in whose name mailers write a larger one.
_CODECS = {
    "gb18030": "gb2312 gbk cn-gb csgb2312 gb-2312 gb-2312-80",
    "cp950": "big5 cn-big5 x-big5 chinesebig5",
    "cp949": "euc_kr ks-c-5601-1989 ksc-5601 cseuckr csksc56011987",
    "cp932": "shift_jis cp31j cswindows31j",
    "euc-jp": "cp51932 cseucpkdfmtjapanese",
    "iso2022_jp_ext": "iso2022_jp cp50220 cp50221 iso-2022-jp-ms",
    "iso8859-6": "iso-8859-6-i iso-8859-6-e",
    "iso8859-8": "iso-8859-8-i iso-8859-8-e",
    "cp874": "tis-620 iso8859-11 dos-874",
    "koi8-r": "koi koi8",
    "koi8-u": "koi8-ru",
    "mac-latin2": "mac-ce",
    "mac-cyrillic": "mac-ukrainian",
    # Mailers put the first three on anything, and the rest are Python's codecs but no charsets.
    "utf-8": "ascii iso8859-1 cp1252 idna punycode undefined unicode-escape raw-unicode-escape",
}
_CODEC_OF = {label: codec for codec, labels in _CODECS.items() for label in labels.split()}
# Given all the charsets that it knows, chardet misreads short texts.
_CANDIDATES = ("cp1252", "cp1251", "koi8-r", "gb18030", "big5", "cp932", "euc-jp", "cp949")
# Western words do not have four accents in a row, though a rule may repeat one sign.
_NOT_WESTERN = re.compile(rb"([\x80-\x9f\xa1-\xff])(?!\1\1\1)[\x80-\x9f\xa1-\xff]{3}")


class MessageDecoder:
    """Decodes the pieces of one message. It asks chardet once at most, however many they are."""

    def __init__(self, usual_label: str | None) -> None:
        self._usual_label = usual_label
        self._detected: str | None = None

    def decode_unlabelled(self, data: bytes) -> str:
        """Bytes as text, taking them to be in the charset that the message names elsewhere."""
        is_plain = data.isascii() and b"\x1b" not in data
        return data.decode() if is_plain else self.decode(data, self._usual_label)

    def decode(self, data: bytes, label: str | None) -> str:
        """Bytes as text. The label holds unless most of the letters beyond ASCII contradict it."""
        if data.isascii():
            return _decode(data, label)
        try:
            return data.decode()  # No other charset passes for UTF-8, whatever the label says.
        except UnicodeDecodeError:
            text = _decode(data, label)
        beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
        is_shifted = b"\x1b$" in data  # ISO-2022, which some mailers mix with 8-bit kana.
        if is_shifted or 2 * text.count("\ufffd") <= beyond_ascii:
            return text
        if not _NOT_WESTERN.search(data):  # A lone accent is too little for chardet.
            return data.decode("cp1252", "replace")
        return data.decode(self._detect(data), "replace")

    def _detect(self, data: bytes) -> str:
        if self._detected is None:
            import chardet  # It takes longer to load than all the rest of a delivery.

            found = chardet.detect(data, include_encodings=_CANDIDATES)["encoding"]
            self._detected = found or "cp1252"
        return self._detected


def _decode(data: bytes, label: str | None) -> str:
    try:
        return data.decode(_codec(label or "utf-8"), "replace")
    except (LookupError, RuntimeError):  # A codec that gives no text, or that fails on bad bytes.
        return data.decode("utf-8", "replace")


@lru_cache(maxsize=256)
def _codec(label: str) -> str:
    """Python's name for the charset that a label means, or UTF-8 if there is none."""
    label = label.lower().strip("\"' ").removeprefix("x-").replace("_", "-")
    label = re.sub(r"^(windows|win|cp|ibm)-?", "cp", label.removeprefix("unicode-1-1-"))
    try:
        name = _CODEC_OF.get(label) or codecs.lookup(label).name
    except (LookupError, ValueError):
        return "utf-8"
    return _CODEC_OF.get(name, name)
