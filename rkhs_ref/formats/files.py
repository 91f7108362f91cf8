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


class EncodingError(InputError):
    """A file is not text in the encoding that it was read in."""


@contextmanager
def naming_failures(action: str, path: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot {action} {path}: {error.strerror or error}") from None


def read_text(path: FilePath, encoding: str = "UTF-8") -> str:
    with naming_failures("read", path):
        try:
            return Path(path).read_text(encoding=encoding).removeprefix("\N{BYTE ORDER MARK}")
        except UnicodeError as error:
            raise EncodingError(f"{path} is not {encoding} text ({error})") from None
        except LookupError:
            raise InputError(f"{encoding!r} is not the name of a text encoding") from None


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


def write_atomically(path: FilePath, content: str | bytes) -> None:
    """Afterwards the file holds either all of `content` or what it held before."""
    destination = check_destination(path)
    draft = destination.with_name(f".{secrets.token_hex(8)}.draft")
    with naming_failures("write", path):
        try:
            with draft.open("xb") as file:
                if destination.exists():
                    shutil.copymode(destination, draft)
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(destination)
        finally:
            draft.unlink(missing_ok=True)
