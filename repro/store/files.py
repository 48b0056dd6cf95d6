"""Writing a file so that it is whole or not there."""

import contextlib
import os
import secrets
from pathlib import Path

from repro.model.casefile import encode_record
from repro.model.errors import InputError
from repro.model.record import Record


def write_atomically(path: Path, text: str) -> None:
    make_folder(path.parent)
    if path.is_dir():
        raise InputError(f"{path} is a folder; a file is needed")
    partial = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("x", encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_record(path: Path, record: Record) -> None:
    write_atomically(path, encode_record(record))


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{path} cannot be a folder: a file is in the way") from None
    except PermissionError as error:
        raise InputError(f"{path}: {error.strerror}") from None
