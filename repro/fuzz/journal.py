"""The journal file: lines of `[seconds into the campaign, event]`, only ever appended to."""

import fcntl
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from repro.fuzz.events import JOURNAL_FORMAT, AnyEvent, Attributed, Ran, Remark, Started, Stored
from repro.model import limits
from repro.model.errors import InputError
from repro.store.files import make_folder
from repro.store.layout import JOURNAL

_DECODER = msgspec.json.Decoder(tuple[float, AnyEvent])


class _Versioned(msgspec.Struct):
    format: int = JOURNAL_FORMAT


class Journal:
    """The journal file, locked for one process. A line is whole or absent, and all but `Ran` are synced."""

    def __init__(self, folder: Path) -> None:
        make_folder(folder)
        self.path = folder / JOURNAL
        self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
        try:
            fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(self._descriptor)
            raise InputError(f"another campaign is writing to {folder}: choose another --out") from None

    def read(self) -> Iterator[tuple[float, AnyEvent]]:
        """Yield the events so far, and then drop a last line that a kill cut short."""
        whole = 0
        for whole, entry in _entries(self.path):  # noqa: B007 (the last one is used below)
            yield entry
        os.ftruncate(self._descriptor, whole)

    def append(self, at: float, event: AnyEvent) -> None:
        line = msgspec.json.encode((round(at, 2), event)) + b"\n"
        size = os.fstat(self._descriptor).st_size
        try:
            while line:
                line = line[os.write(self._descriptor, line) :]
            if not isinstance(event, Ran):
                os.fdatasync(self._descriptor)
        except OSError as error:
            os.ftruncate(self._descriptor, size)  # a full disk must not leave half a line
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def close(self) -> None:
        os.close(self._descriptor)


def has_journal(folder: Path) -> bool:
    return (folder / JOURNAL).is_file()


def read_journal(folder: Path) -> Iterator[tuple[float, AnyEvent]]:
    if not has_journal(folder):
        raise InputError(f"{folder} is not a campaign's --out folder: it holds no {JOURNAL}")
    return (entry for _, entry in _entries(folder / JOURNAL))


def _entries(path: Path) -> Iterator[tuple[int, tuple[float, AnyEvent]]]:
    """Yield each whole line's end offset and entry. A damaged line becomes a Remark that names it.

    Only the first line must be valid, since it shows that the file is a journal which this release can read.
    """
    at = 0.0
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(limits.CASE_FILE_BYTES), b""), 1):
            limits.require_at_most(
                f"{path}, line {number}: its length", len(line), limits.CASE_FILE_BYTES - 1
            )
            if not line.endswith(b"\n") and (number > 1 or line.startswith(b"[")):
                return
            try:
                if number == 1:
                    _require_readable(line, path)
                at, event = _DECODER.decode(line)
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                if number == 1:
                    raise InputError(f"{path}, line 1: not a journal entry: {error}") from None
                event = Remark(f"line {number} of {JOURNAL} is damaged, and was skipped")
            if number == 1 and not isinstance(event, Started):
                raise InputError(f"{path}: the journal's first line is missing")
            yield file.tell(), (at, _migrated(event))


def _migrated(event: AnyEvent) -> AnyEvent:
    """Fill in `fault` for format 1, which has it only as the first word of the signature."""
    if isinstance(event, Attributed | Stored) and event.signature and event.fault is None:
        return replace(event, fault=event.signature.partition(":")[0])
    return event


def _require_readable(line: bytes, path: Path) -> None:
    version = msgspec.json.decode(line, type=tuple[float, _Versioned])[1].format
    if version > JOURNAL_FORMAT:
        raise InputError(f"{path}: format {version} is newer than this release reads: upgrade kernel-repro")
