"""Reading a text file, and writing one so that a failure loses nothing."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from rkhs_ref.core.errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]

SAVE_AS_TEXT = 'save it as UTF-8 (in a spreadsheet, as "CSV UTF-8")'


@contextmanager
def naming_failures(action: str, path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {action} {path}: {error.strerror or error}") from None


def read_text(path: FilePath) -> str:
    with naming_failures("read", path):
        try:
            return Path(path).read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            line = len(error.object[: error.start + 1].splitlines())
            raise InputError(f"{path}, row {line} is not UTF-8 text; {SAVE_AS_TEXT}") from None


def check_destination(path: FilePath, *sources: FilePath) -> Path:
    """Where a write to `path` lands, which must be none of `sources`. Ask before long work, too."""
    with naming_failures("write", path):
        destination = Path(path).resolve()
        if not destination.parent.is_dir():
            raise InputError(f"cannot write {path}: its folder does not exist")
        if destination.exists() and not destination.is_file():
            raise InputError(f"cannot write {path}: it is not a regular file")
        for source in sources:
            if destination.exists() and Path(source).exists() and destination.samefile(source):
                raise InputError(f"cannot write {path}: it would overwrite the input {source}")
    return destination


def write_atomically(path: FilePath, text: str) -> None:
    """Afterwards the file holds either all of `text` or what it held before."""
    destination = check_destination(path)
    draft = destination.with_name(f".{secrets.token_hex(8)}.draft")
    with naming_failures("write", path):
        try:
            with draft.open("x", encoding="utf-8") as file:
                if destination.exists():
                    shutil.copymode(destination, draft)
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(destination)
        finally:
            draft.unlink(missing_ok=True)
