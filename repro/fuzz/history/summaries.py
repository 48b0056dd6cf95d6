"""What a history needs to know of one campaign: read from its summary, or else from its journal."""

import datetime
import logging
from pathlib import Path
from typing import TypeVar

import msgspec

from repro.fuzz.journal import has_journal, read_journal
from repro.fuzz.summary import summarise
from repro.fuzz.tally import Tally
from repro.model import limits
from repro.model.errors import InputError
from repro.model.text import read_text, without_fence
from repro.render.pages import SUMMARY
from repro.render.text import printable
from repro.store.folder import Store

FORMAT = 1
T = TypeVar("T")
_NO_SUMMARY = "it left no summary: it was killed, or is still running"
_logger = logging.getLogger("repro")


class Surge(msgspec.Struct):
    known: str


class Finding(msgspec.Struct):
    status: str
    signature: str
    case: str | None
    hits: int
    title: str | None = None
    surge: Surge | None = None
    returned: bool = False


class Outcome(msgspec.Struct):
    """The keys of a summary.json that a history uses. Those with a default are missing in older ones."""

    date: datetime.date
    seed: int
    out: str
    cases: int
    ran_on: dict[str, str]
    findings: tuple[Finding, ...]
    fixed: tuple[Finding, ...] = ()
    id: str | None = None
    error: str | None = None
    nothing_checked: str | None = None
    unexamined: int = 0


class _Versioned(msgspec.Struct):
    format: int = FORMAT


def outcome_of(source: Path) -> Outcome:
    """Reads a campaign's folder or its summary.json, and raises InputError if it cannot.

    Where a folder's summary is missing or damaged, the journal gives all that happened until it ends.
    """
    summary = source / SUMMARY if source.is_dir() else source
    try:
        return read_json(summary, Outcome, "a campaign's summary")
    except InputError as error:
        if not has_journal(source):
            raise
        _logger.warning(printable(f"repro: warning: {error}; the campaign is read from its journal"))
        return _from_journal(source, "its summary is damaged" if summary.exists() else _NO_SUMMARY)


def read_json(path: Path, kind: type[T], what: str) -> T:
    """Raises InputError, which names the file, if it is not `what` or has a newer format."""
    text = without_fence(read_text(path, limits.CASE_FILE_BYTES))
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
            raise InputError(
                f"{path}: format {version} is newer than this release reads: upgrade kernel-repro"
            )
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not {what}: {error}") from None


def _from_journal(folder: Path, trouble: str) -> Outcome:
    tally = Tally()
    for at, event in read_journal(folder):
        tally.take(at, event)
    if tally.started is None:
        raise InputError(f"{folder}: the campaign ended before it wrote anything")
    # The journal names a case as the campaign was given its store, which may be a relative path.
    stored = Store(Path(tally.started.store)).records()
    named = {
        Path(path).name: Path(path) for path in (*tally.fixed, *(it.path or "" for it in tally.hits.values()))
    }
    records = {named.get(path.name, path): record for path, record in stored.items()}
    summary = msgspec.structs.replace(summarise(tally, records, folder), error=trouble)
    return msgspec.json.decode(msgspec.json.encode(summary), type=Outcome)
