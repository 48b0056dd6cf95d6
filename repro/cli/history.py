"""`repro history`."""

from pathlib import Path
from typing import Annotated

import typer

from repro.cli.options import JsonOption, StoreOption
from repro.cli.output import emit_json, printable
from repro.history import DEFAULT_HISTORY
from repro.model.errors import InputError
from repro.store import DEFAULT_STORE

_DEFAULT_REPORTS = Path("reports")


def history(
    runs: Annotated[
        list[Path] | None, typer.Argument(metavar="[RUN]...", help="Folders of campaigns to add.")
    ] = None,
    folder: Annotated[
        Path, typer.Option("--history", metavar="DIR", help="The folder of the runs so far, and of the page.")
    ] = DEFAULT_HISTORY,
    store: StoreOption = DEFAULT_STORE,
    reports: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help=f"A folder of reports. Repeatable.  [default: {_DEFAULT_REPORTS}]"),
    ] = None,
    nights: Annotated[int, typer.Option(min=1, metavar="N", help="How many of the latest are drawn.")] = 30,
    as_json: JsonOption = False,
) -> None:
    """Add campaigns to a history, and write the page that shows every defect across nights."""
    from repro.history.defects import defects_in
    from repro.history.page import require_free_page, write_page
    from repro.history.runs import add_runs, read_runs
    from repro.store.folder import Store

    for given in (store, *(reports or ())):
        if not given.is_dir():
            raise InputError(f"{given}: no such folder")
    page, stored = folder / "index.html", Store(store).records()
    require_free_page(page)
    add_runs(folder, runs or ())
    every_run = read_runs(folder)
    defects = defects_in(stored, every_run)
    write_page(page, defects, every_run, stored, reports or [_DEFAULT_REPORTS], nights)
    dates = sorted({run.date for run in every_run})
    if as_json:
        emit_json({"page": page, "runs": len(every_run), "nights": dates, "defects": defects})
    else:
        print(printable(f"{page}: {len(defects)} cases, {len(every_run)} runs on {len(dates)} nights"))
