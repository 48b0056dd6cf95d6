"""Adding campaigns to a history and writing its page again."""

import datetime
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from repro.fuzz.history import DEFAULT_NIGHTS
from repro.fuzz.history.defects import Defect, defects_in
from repro.fuzz.history.page import require_free_page, write_page
from repro.fuzz.history.runs import add_run, read_runs
from repro.fuzz.history.summaries import outcome_of
from repro.model.errors import InputError
from repro.render.text import printable
from repro.store.folder import Store

PAGE = "index.html"
_logger = logging.getLogger("repro")


@dataclass(frozen=True)
class Updated:
    page: Path
    runs: int
    nights: list[datetime.date]
    defects: list[Defect]
    damaged: list[str]  # why each of these files of the history cannot be read
    refused: list[str]  # why each of these campaigns was not added

    def __str__(self) -> str:
        counts = f"{len(self.defects)} cases, {self.runs} runs on {len(self.nights)} nights"
        return f"{self.page}: {counts}" + (
            f"; {len(self.damaged)} more cannot be read" if self.damaged else ""
        )


def update_history(
    history: Path, sources: Sequence[Path], store: Path, reports: Sequence[Path], nights: int = DEFAULT_NIGHTS
) -> Updated:
    """Adds each campaign in `sources`, and writes the page from all the runs and the store.

    A campaign or a night that cannot be read stops no other, and is named in the result and on the page.
    """
    page, stored = history / PAGE, Store(store).records()
    require_free_page(page)
    refused = []
    for source in sources:
        try:
            add_run(history, outcome_of(source))
        except InputError as error:
            refused.append(str(error))
    runs, damaged = read_runs(history)
    for why in damaged:
        _logger.warning(
            printable(f"repro: warning: {why}. It is left as it is, and is missing from the page")
        )
    defects = defects_in(stored, runs)
    write_page(page, defects, runs, stored, reports, nights, [*damaged, *refused])
    return Updated(page, len(runs), sorted({run.date for run in runs}), defects, damaged, refused)
