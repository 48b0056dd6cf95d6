"""The dashboard: one HTML file that loads nothing, and runs no script but its own."""

import base64
import datetime
import hashlib
import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from repro.fuzz.history.defects import STATES, Defect
from repro.fuzz.history.runs import Run
from repro.model import limits
from repro.model.errors import InputError
from repro.model.record import Record
from repro.model.text import read_text
from repro.render.pages import case_in_words, templates_in
from repro.render.text import printable
from repro.store.files import require_replaceable, write_file
from repro.store.layout import ISSUE

_TEMPLATES = Path(__file__).with_name("templates")
_OPENING = '<!doctype html>\n<html lang="en" data-page="kernel-repro history">'
_logger = logging.getLogger("repro")


@dataclass(frozen=True)
class Night:
    date: datetime.date
    runs: tuple[Run, ...]

    @property
    def cases(self) -> int:
        return sum(run.cases for run in self.runs)


def require_free_page(path: Path) -> None:
    require_replaceable(path, _is_page)


def write_page(
    path: Path,
    defects: Sequence[Defect],
    runs: Sequence[Run],
    stored: Mapping[Path, Record],
    reports: Sequence[Path],
    nights_shown: int,
    damaged: Sequence[str] = (),
) -> None:
    """Writes the dashboard. Of the folders in `reports`, the first that has a defect's report gives it.

    `damaged` has a line for each night that could not be read, and is shown at the top.
    """
    nights = [Night(date, tuple(group)) for date, group in groupby(runs, key=lambda run: run.date)]
    groups: dict[str, list[Defect]] = {}
    for defect in defects:
        groups.setdefault(defect.component, []).append(defect)
    script = (_TEMPLATES / "dashboard.js").read_text()
    page = (
        templates_in(_TEMPLATES)
        .get_template("dashboard.html.j2")
        .render(
            groups=groups,
            defects=defects,
            states=STATES,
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
            _logger.warning(printable(f"repro: warning: a report is left out of the page: {error}"))
    return None


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING.encode()
