"""The dashboard: one HTML file that shows every defect by night, loads nothing and runs only its script."""

import base64
import datetime
import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from repro.fuzz.history import DEFAULT_NIGHTS
from repro.fuzz.history.defects import STATES, DefectHistory, defects_in
from repro.fuzz.history.runs import HistoryRun, add_run, read_runs, read_summary
from repro.model import limits
from repro.model.errors import InputError
from repro.model.reach import REACHES
from repro.model.record import Record
from repro.model.text import read_text
from repro.render.pages import templates_in
from repro.store.files import require_replaceable, warn, write_file
from repro.store.folder import Store
from repro.store.layout import ISSUE
from repro.store.listing import case_in_words

PAGE = "index.html"


@dataclass(frozen=True)
class Updated:
    page: Path
    runs: int
    nights: list[datetime.date]
    defects: list[DefectHistory]
    damaged: list[str]  # why each of these files of the history cannot be read
    refused: list[str]  # why each of these campaigns was not added

    def __str__(self) -> str:
        counts = f"{len(self.defects)} cases, {self.runs} runs on {len(self.nights)} nights"
        unread = f"; {len(self.damaged)} more cannot be read" if self.damaged else ""
        return f"{self.page}: {counts}{unread}"


def update_history(
    history: Path, sources: Sequence[Path], store: Path, reports: Sequence[Path], nights: int = DEFAULT_NIGHTS
) -> Updated:
    """Add each campaign in `sources` to the history, and write the page from all its runs and the store.

    A campaign or a night that cannot be read stops no other, and is named in the result and on the page.
    """
    page, stored = history / PAGE, Store(store).records()
    require_replaceable(page, _is_page)
    refused = []
    for source in sources:
        try:
            add_run(history, read_summary(source))
        except InputError as error:
            refused.append(str(error))
    runs, damaged = read_runs(history)
    for why in damaged:
        warn(f"{why}. It is left as it is, and is missing from the page")
    defects = defects_in(stored, runs)
    write_page(page, defects, runs, stored, reports, nights, [*damaged, *refused])
    return Updated(page, len(runs), sorted({run.date for run in runs}), defects, damaged, refused)


_TEMPLATES = Path(__file__).with_name("templates")
_OPENING = '<!doctype html>\n<html lang="en" data-page="kernel-repro history">'


@dataclass(frozen=True)
class Night:
    date: datetime.date
    runs: tuple[HistoryRun, ...]

    @property
    def cases(self) -> int:
        return sum(run.cases for run in self.runs)


def write_page(
    path: Path,
    defects: Sequence[DefectHistory],
    runs: Sequence[HistoryRun],
    stored: Mapping[Path, Record],
    reports: Sequence[Path],
    nights_shown: int,
    damaged: Sequence[str] = (),
) -> None:
    """Write the dashboard. A defect's report comes from the first folder in `reports` that has one.

    `damaged` has a line for each night that could not be read, and is shown at the top.
    """
    nights = [Night(date, tuple(group)) for date, group in groupby(runs, key=lambda run: run.date)]
    components = list(dict.fromkeys(defect.component for defect in defects))
    script = (_TEMPLATES / "dashboard.js").read_text()
    page = (
        templates_in(_TEMPLATES)
        .get_template("dashboard.html.j2")
        .render(
            components=components,
            defects=defects,
            states=STATES,
            reaches=REACHES,
            counts=Counter(defect.state for defect in defects),
            damaged=damaged,
            all_nights=nights,
            nights=nights[-nights_shown:],
            cases={str(path): case_in_words(record) for path, record in stored.items()},
            issues={defect.name: _issue(defect.name, reports) for defect in defects if defect.case},
            script=script,
            script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    write_file(path, page, _is_page)


def _issue(name: str, reports: Sequence[Path]) -> str | None:
    for path in filter(Path.is_file, (folder / name / ISSUE for folder in reports)):
        try:
            return read_text(path, limits.CASE_FILE_BYTES)
        except InputError as error:
            warn(f"a report is left out of the page: {error}")
    return None


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING.encode()
