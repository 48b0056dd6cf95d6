"""A history's folder: one small file for each campaign, so that two histories are joined by copying."""

import datetime
import hashlib
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from repro.fuzz.journal import has_journal, read_journal
from repro.fuzz.summary import summarise
from repro.fuzz.tally import Tally
from repro.model import limits
from repro.model.casefile import name_of
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.record import release_of
from repro.model.text import read_text, without_fence
from repro.render.pages import SUMMARY
from repro.store.files import warn, write_file
from repro.store.folder import Store

FORMAT = 1
T = TypeVar("T")
_NO_SUMMARY = "it left no summary: it was killed, or is still running"


class _SummarySurge(msgspec.Struct):
    known: str


class _SummaryDefect(msgspec.Struct):
    status: str
    signature: str
    case: str | None
    hits: int
    title: str | None = None
    surge: _SummarySurge | None = None
    returned: bool = False


class CampaignSummary(msgspec.Struct):
    """The keys of a summary.json that a history uses. Those with a default are missing in older ones."""

    date: datetime.date
    seed: int
    out: str
    cases: int
    ran_on: dict[str, str]
    findings: tuple[_SummaryDefect, ...]
    fixed: tuple[_SummaryDefect, ...] = ()
    id: str | None = None
    error: str | None = None
    nothing_checked: str | None = None
    unexamined: int = 0


class _Versioned(msgspec.Struct):
    format: int = FORMAT


def read_summary(source: Path) -> CampaignSummary:
    """Read a campaign's folder or its summary.json, or raise InputError.

    If a folder's summary is missing or damaged, it is made again from the journal.
    """
    path = source / SUMMARY if source.is_dir() else source
    try:
        return _read_json(path, CampaignSummary, "a campaign's summary")
    except InputError as error:
        if not has_journal(source):
            raise
        warn(f"{error}; the campaign is read from its journal")
        return _from_journal(source, "its summary is damaged" if path.exists() else _NO_SUMMARY)


def _read_json(path: Path, kind: type[T], what: str) -> T:
    """Decode a file, or raise an InputError that names it if it is not `what` or has a newer format."""
    text = without_fence(read_text(path, limits.CASE_FILE_BYTES))
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
            raise InputError(
                f"{path}: format {version} is newer than this release reads: upgrade kernel-repro"
            )
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not {what}: {error}") from None


def _from_journal(folder: Path, error: str) -> CampaignSummary:
    tally = Tally(read_journal(folder))
    if tally.started is None:
        raise InputError(f"{folder}: the campaign ended before it wrote anything")
    # The journal names a case as the campaign was given its store, which may be a relative path.
    stored = Store(Path(tally.started.store)).records()
    named = {
        Path(path).name: Path(path) for path in (*tally.fixed, *(it.path or "" for it in tally.hits.values()))
    }
    records = {named.get(path.name, path): record for path, record in stored.items()}
    summary = msgspec.structs.replace(summarise(tally, records, folder), error=error)
    return msgspec.json.decode(msgspec.json.encode(summary), type=CampaignSummary)


News = Literal["new", "surge", "returned", "fixed"]


class Sighting(Data, frozen=True):
    """What one campaign saw of one defect."""

    name: str  # of the stored case; failing that, the title
    title: str
    hits: int = 0
    news: News | None = None


class HistoryRun(Data, frozen=True):
    format: int
    date: datetime.date  # on which it began
    cases: int
    ran_on: dict[str, str]
    sightings: tuple[Sighting, ...]
    trouble: str | None = None  # why it ended early or checked nothing, and what it left unexamined

    @property
    def release(self) -> str | None:
        try:
            return release_of(self.ran_on.get("tvm", ""))
        except InputError:
            return None


def add_run(history: Path, summary: CampaignSummary) -> None:
    """Write a campaign's file into the history. One that is added again, or was resumed, counts once.

    A file in its place that cannot be read is first copied to `NAME.DIGEST.orig`.
    """
    # A summary with no id lists every case that was ever fixed, and not only those fixed in that run.
    findings = summary.findings + (summary.fixed if summary.id else ())
    digest = hashlib.blake2b(msgspec.json.encode(summary.id or (summary.seed, summary.out)), digest_size=6)
    sightings = tuple(map(_sighting, findings))
    run = HistoryRun(FORMAT, summary.date, summary.cases, summary.ran_on, sightings, _problems(summary))
    write_file(
        history / "runs" / f"{summary.date}-{digest.hexdigest()}.json",
        msgspec.json.encode(run).decode() + "\n",
        is_ours=lambda path: True,  # no other file has this digest in its name
        was_edited=lambda path: isinstance(_read_run(path), InputError),
    )


def read_runs(history: Path) -> tuple[list[HistoryRun], list[str]]:
    """Return the runs by date, and an error for each file that cannot be read, which is left as it is."""
    read = [_read_run(path) for path in sorted(history.glob("runs/*.json"))]
    runs = sorted((each for each in read if isinstance(each, HistoryRun)), key=lambda run: run.date)
    return runs, [str(each) for each in read if isinstance(each, InputError)]


def _read_run(path: Path) -> HistoryRun | InputError:
    try:
        return _read_json(path, HistoryRun, "a run of a history")
    except InputError as error:
        return error


def _problems(summary: CampaignSummary) -> str | None:
    unexamined = f"{summary.unexamined} of its failures were not examined" if summary.unexamined else None
    return "; ".join(filter(None, (summary.error or summary.nothing_checked, unexamined))) or None


def _sighting(defect: _SummaryDefect) -> Sighting:
    title, case = defect.title or defect.signature, defect.surge.known if defect.surge else defect.case
    kinds: dict[News, Any] = {
        "surge": defect.surge,
        "returned": defect.returned,
        "new": defect.status == "new",
        "fixed": defect.status == "fixed",
    }
    news = next((kind for kind, applies in kinds.items() if applies), None)
    return Sighting(name_of(Path(case)) if case else title, title, max(0, defect.hits), news)
