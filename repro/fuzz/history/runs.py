"""A history's folder: one small file for each campaign, so that two histories are joined by copying."""

import datetime
import hashlib
from pathlib import Path
from typing import Any, Literal

import msgspec

from repro.fuzz.history.summaries import FORMAT, Finding, Outcome, read_json
from repro.model.casefile import name_of
from repro.model.errors import InputError
from repro.model.kernel import Data
from repro.model.record import release_of
from repro.store.files import write_file

News = Literal["new", "surge", "returned", "fixed"]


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
    trouble: str | None = None  # why it ended early or checked nothing, and what it left unexamined

    @property
    def release(self) -> str | None:
        try:
            return release_of(self.ran_on.get("tvm", ""))
        except InputError:
            return None


def add_run(history: Path, outcome: Outcome) -> None:
    """Writes a campaign's file into the history. One that is added again, or was resumed, counts once.

    A file in its place that cannot be read is first copied to `NAME.DIGEST.orig`.
    """
    # A summary with no id lists every case that was ever fixed, which is no news.
    findings = outcome.findings + (outcome.fixed if outcome.id else ())
    digest = hashlib.blake2b(msgspec.json.encode(outcome.id or (outcome.seed, outcome.out)), digest_size=6)
    sightings = tuple(map(_sighting, findings))
    run = Run(FORMAT, outcome.date, outcome.cases, outcome.ran_on, sightings, _trouble(outcome))
    write_file(
        history / "runs" / f"{outcome.date}-{digest.hexdigest()}.json",
        msgspec.json.encode(run).decode() + "\n",
        is_ours=lambda path: True,  # no other file has this digest in its name
        was_edited=lambda path: isinstance(_read_run(path), InputError),
    )


def read_runs(history: Path) -> tuple[list[Run], list[str]]:
    """Returns the runs by date, and a line for each file that cannot be read, which is left as it is."""
    read = [_read_run(path) for path in sorted(history.glob("runs/*.json"))]
    runs = sorted((each for each in read if isinstance(each, Run)), key=lambda run: run.date)
    return runs, [str(each) for each in read if isinstance(each, InputError)]


def _read_run(path: Path) -> Run | InputError:
    try:
        return read_json(path, Run, "a run of a history")
    except InputError as error:
        return error


def _trouble(outcome: Outcome) -> str | None:
    unexamined = f"{outcome.unexamined} of its failures were not examined" if outcome.unexamined else None
    return "; ".join(filter(None, (outcome.error or outcome.nothing_checked, unexamined))) or None


def _sighting(finding: Finding) -> Sighting:
    title, case = finding.title or finding.signature, finding.surge.known if finding.surge else finding.case
    kinds: dict[News, Any] = {
        "surge": finding.surge,
        "returned": finding.returned,
        "new": finding.status == "new",
        "fixed": finding.status == "fixed",
    }
    news = next((kind for kind, applies in kinds.items() if applies), None)
    return Sighting(name_of(Path(case)) if case else title, title, max(0, finding.hits), news)
