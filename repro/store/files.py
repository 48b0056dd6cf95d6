"""Writing files. Every file that a user can name is written here, so that nothing of theirs is lost.

- A write is atomic. A link is followed, and the permissions are kept.
- An existing file is replaced only if the caller recognises it as ours. Anything else is refused.
- If a file of ours holds something that the new content lacks, it is first copied aside, with a warning.
"""

import contextlib
import hashlib
import logging
import os
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

from repro.model.casefile import encode_record, read_record
from repro.model.errors import InputError
from repro.model.record import Elsewhere, Record
from repro.render.text import printable

IsOurs = Callable[[Path], bool]  # it may raise InputError in place of False
_CURATED = ("description", "duplicate_of", "filed", "wont_fix", "changes", "usual", "targets")
_NEED_NO_DEVICE = ("schedule", "lower", "compile")


def require_replaceable(path: Path, is_ours: IsOurs) -> None:
    """Raise the InputError that `write_file` would, so that a command can refuse before it does its work."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; a file is needed")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file")
    with contextlib.suppress(InputError):
        if not _holds_something(path) or is_ours(path):
            return
    raise InputError(
        f"{path} would be overwritten, and is not this command's to replace: choose another place"
    )


def write_file(path: Path, text: str, is_ours: IsOurs, was_edited: IsOurs = lambda path: False) -> None:
    """Replace `path` if it is absent, empty or `is_ours`. If it `was_edited`, keep a copy of it first."""
    content = text.encode(errors="backslashreplace")
    make_folder(path.parent)
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return
    require_replaceable(path, is_ours)
    if _holds_something(path) and was_edited(path):
        set_aside(path)
    _replace(path, content)


def write_record(path: Path, record: Record) -> None:
    """Write a command's output. An earlier case there is copied aside unless `record` has all that it had."""
    write_file(path, encode_record(record), is_case_file, lambda path: _loses(read_record(path), record))


def update_record(path: Path, record: Record) -> None:
    """Replace a record by its update. The old file is copied aside if a device's result would be lost."""
    text = encode_record(record)
    write_file(path, text, is_case_file, lambda path: _loses_device_results(read_record(path), record))


def is_case_file(path: Path) -> bool:
    return bool(read_record(path))


def device_of(record: Record) -> str | None:
    """Return the name of the device that gave the record's evidence, or None for the CPU executor."""
    ran_on = record.provenance.get("ran_on")
    return str(ran_on["device"]) if isinstance(ran_on, dict) and "device" in ran_on else None


def set_aside(path: Path) -> None:
    """Copy the file to `NAME.DIGEST.orig`, which no store or pytest collects, and warn."""
    content = path.read_bytes()
    kept = path.with_name(f"{path.name[:200]}.{hashlib.blake2b(content, digest_size=4).hexdigest()}.orig")
    _replace(kept, content)
    warn(f"{path} is replaced; what it held is kept in {kept.name}")


def warn(message: str) -> None:
    logging.getLogger("repro").warning(printable(f"repro: warning: {message}"))


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{path} cannot be a folder: a file is in the way") from None
    except PermissionError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _holds_something(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _loses(old: Record, new: Record) -> bool:
    def devices(record: Record) -> set[tuple[str, str, str | None]]:
        return {
            (release, it.status, name)
            for release, it in record.expect.items()
            for name in (None, *it.symptoms)
        }

    return (
        old.case != new.case
        or any(getattr(old, name) and getattr(old, name) != getattr(new, name) for name in _CURATED)
        or old.related not in (None, new.related)
        or not devices(old) <= devices(new)
        or _loses_device_results(old, new)
    )


def _loses_device_results(old: Record, new: Record) -> bool:
    """Whether `new` lacks something that only a run on a particular device could give again."""
    return not _device_results(old) <= _device_results(new)


def _device_results(record: Record) -> set[tuple[str, ...]]:
    """Return a key for each executor's result on each release, each rate, and the evidence's device.

    An error of TVM or of the source compiler has none, since any machine can see it again.
    """
    found: set[tuple[str, ...]] = {("usual", usual.release, usual.executor) for usual in record.usual}
    views: list[tuple[str, Record | Elsewhere]] = [(record.case.target.kind, record), *record.targets.items()]
    for target, view in views:
        for release, expected in (*view.expect.items(), *((it.release, it.was) for it in view.changes)):
            for executor, symptoms in expected.symptoms.items():
                if not symptoms or any(each.stage not in _NEED_NO_DEVICE for each in symptoms):
                    found.add((target, release, executor))
            if expected.rate:
                found.add((target, release, "rate"))
    if device := device_of(record):
        found.add(("device", device))
    return found


def _replace(path: Path, content: bytes) -> None:
    target = Path(os.path.realpath(path))
    partial = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
