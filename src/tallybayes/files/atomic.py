"""Writing a file so that a reader, or a crash, finds the old one or the new one, whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from tallybayes._errors import TallybayesError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` when the block ends without an error."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file() and not target.is_dir():
        with target.open("wb") as device:  # Renaming onto /dev/null would replace it.
            yield device
        return
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename not in (None, str(draft)):
            raise
        raise TallybayesError(
            f"Cannot write {path}: {error.strerror}. Nothing was changed. "
            "Choose a file in a folder that exists, is writable and has room."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
