"""Binary files that are no table of ours: a zip that holds one, and other programs' formats."""

import re
import shlex
import shutil
import sys
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO, Any

from tallybayes._errors import TallybayesError
from tallybayes._wording import listed
from tallybayes.files.readers.base import has_table_suffix
from tallybayes.files.readers.streams import DAMAGE, ByteStream

ZIP_START = b"PK\x03\x04"

# What marks a zip as a document of an office program, such as a workbook.
_DOCUMENT_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype", "content.xml"}
_ZIP_DAMAGE = (*DAMAGE, zipfile.BadZipFile, RuntimeError, ValueError, OSError)

# By the first bytes: whose format it is, and the call of pandas that reads it.
_OTHER_FORMATS = {
    rb"\$FL[23]@": ("SPSS", "read_spss({})"),
    rb"<stata_dta>|[\x69-\x73][\x01\x02]\x01\0": ("Stata", "read_stata({})"),
    rb"\0{12}\xc2\xea\x81\x60": ("SAS", "read_sas({}, format='sas7bdat', encoding='infer')"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "read_sas({}, format='xport', encoding='cp1252')"),
    rb"(?s)ORC.*\0": ("ORC", "read_orc({})"),
}


def refuse_other_format(name: str, start: bytes) -> None:
    """Refuse a file of a known format that has no reader here, with a line that converts it."""
    for magic, (owner, call) in _OTHER_FORMATS.items():
        if re.match(magic, start):
            code = (
                f"import pandas, sys; pandas.{call.format('sys.argv[1]')}.to_parquet(sys.argv[2])"
            )
            typed = f'"{name}"' if sys.platform == "win32" else shlex.quote(name)
            raise TallybayesError(
                f"{name} is in the format of {owner}. Save it as CSV, or run: "
                f'python -c "{code}" {typed} table.parquet and read that file.'
            )


def unzip(stream: ByteStream) -> ByteStream:
    """Return the one table in a zip archive, and any other file as it is."""
    if not next(stream.chunks(8), b"").startswith(ZIP_START):
        return stream
    with _open_archive(stream) as archive:
        if not _DOCUMENT_PARTS.isdisjoint(archive.namelist()):
            return stream
        files = [member for member in archive.infolist() if not _is_clutter(member)]
    tables = [member for member in files if has_table_suffix(member.filename)]
    tables = tables or [member for member in files if member.filename.endswith(".json")] or files
    if len(tables) != 1:
        held = listed([member.filename for member in tables]) or "no file"
        raise TallybayesError(f"{stream.name} holds {held}, and not one table. Unpack it.")
    return _Member(stream, tables[0])


class _Member(ByteStream):
    """A file within a zip archive."""

    seeks_quickly = False

    def __init__(self, archive: ByteStream, member: zipfile.ZipInfo) -> None:
        super().__init__(f"{archive.name}/{member.filename}")
        self._archive, self._member = archive, member
        self._copy: IO[bytes] | None = None

    @property
    def size(self) -> int:
        return self._member.file_size

    def whole(self) -> IO[bytes]:
        if self._copy is None:
            self._copy = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._copy.close)
            with self._stored() as member:
                shutil.copyfileobj(member, self._copy)
        self._copy.seek(0)
        return self._copy

    @contextmanager
    def _stored(self) -> Iterator[Any]:
        with _open_archive(self._archive) as archive, archive.open(self._member.filename) as file:
            yield file


@contextmanager
def _open_archive(stream: ByteStream) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(stream.whole()) as archive:
            yield archive
    except _ZIP_DAMAGE as error:
        raise TallybayesError(
            f"{stream.name} cannot be read as a workbook or zip archive ({error}). "
            "Copy it again, or unpack it."
        ) from None


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename).parts
    return member.filename.endswith("/") or any(
        part.startswith((".", "__MACOSX")) for part in parts
    )
