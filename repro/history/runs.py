"""A history's folder: one small file for each campaign, so that two histories are joined by copying."""

import datetime
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from repro.model import limits
from repro.model.casefile import name_of
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.record import release_of
from repro.model.text import read_text, without_fence
from repro.store.files import write_file

FORMAT = 1
SUMMARY = "summary.json"
News = Literal["new", "surge", "returned", "fixed"]
T = TypeVar("T")


class Sighting(Data, frozen=True):
    name: str  # of the stored case; failing that, the title
    title: str
    hits: int = 0
    news: News | None = None


class Run(Data, frozen=True):
    format: int
    date: datetime.date  # on which it began
    cases: int
    ran_on: dict[str, str]
    sightings: tuple[Sighting, ...]
    trouble: str | None = None  # why it ended early or checked nothing

    @property
    def release(self) -> str | None:
        try:
            return release_of(self.ran_on.get("tvm", ""))
        except InputError:
            return None


class _Versioned(msgspec.Struct):
    format: int = FORMAT


class _Surge(msgspec.Struct):
    known: str


class _Finding(msgspec.Struct):
    status: str
    signature: str
    case: str | None
    hits: int
    title: str | None = None
    surge: _Surge | None = None
    returned: bool = False


class _Summary(msgspec.Struct):
    """What a history needs of a summary.json of any release."""

    date: datetime.date
    seed: int
    out: str
    cases: int
    ran_on: dict[str, str]
    findings: tuple[_Finding, ...]
    fixed: tuple[_Finding, ...] = ()
    id: str | None = None
    error: str | None = None
    nothing_checked: str | None = None


def add_runs(history: Path, sources: Sequence[Path]) -> list[Path]:
    """Each is a campaign's folder or its summary. One that is there already, or was resumed, counts once."""
    runs = dict(map(_run_from, sources))
    paths = [history / "runs" / f"{name}.json" for name in runs]
    for path, run in zip(paths, runs.values(), strict=True):
        write_file(path, msgspec.json.encode(run).decode() + "\n", lambda path: bool(_read(path, Run)))
    return paths


def read_runs(history: Path) -> list[Run]:
    return sorted(
        (_read(path, Run) for path in sorted(history.glob("runs/*.json"))), key=lambda run: run.date
    )


def _run_from(source: Path) -> tuple[str, Run]:
    summary = _read(source / SUMMARY if source.is_dir() else source, _Summary)
    # A summary with no id lists every case that was ever fixed, which is no news.
    findings = summary.findings + (summary.fixed if summary.id else ())
    digest = hashlib.blake2b(msgspec.json.encode(summary.id or (summary.seed, summary.out)), digest_size=6)
    trouble = summary.error or summary.nothing_checked
    run = Run(FORMAT, summary.date, summary.cases, summary.ran_on, tuple(map(_sighting, findings)), trouble)
    return f"{summary.date}-{digest.hexdigest()}", run


def _sighting(finding: _Finding) -> Sighting:
    title, case = finding.title or finding.signature, finding.surge.known if finding.surge else finding.case
    kinds: dict[News, Any] = {
        "surge": finding.surge,
        "returned": finding.returned,
        "new": finding.status == "new",
        "fixed": finding.status == "fixed",
    }
    news = next((kind for kind, applies in kinds.items() if applies), None)
    return Sighting(name_of(Path(case)) if case else title, title, max(0, finding.hits), news)


def _read(path: Path, kind: type[T]) -> T:
    text = without_fence(read_text(path, limits.CASE_FILE_BYTES))
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
            raise InputError(
                f"{path}: format {version} is newer than this release reads: upgrade kernel-repro"
            )
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        what = "a run of a history" if kind is Run else "a campaign's summary"
        raise InputError(f"{path}: not {what}: {error}") from None
