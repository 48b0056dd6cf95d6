"""`repro history`."""

from pathlib import Path
from typing import Annotated

import typer

from repro.cli.options import JsonOption, StoreOption
from repro.cli.output import emit_json, printable
from repro.fuzz.history import DEFAULT_HISTORY, DEFAULT_NIGHTS, DEFAULT_REPORTS
from repro.model.errors import InputError
from repro.store import DEFAULT_STORE


def history(
    runs: Annotated[
        list[Path] | None, typer.Argument(metavar="[RUN]...", help="Folders of campaigns to add.")
    ] = None,
    folder: Annotated[
        Path, typer.Option("--history", metavar="DIR", help="The folder for the history and its page.")
    ] = DEFAULT_HISTORY,
    store: StoreOption = DEFAULT_STORE,
    reports: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help=f"Bug reports to show. Repeatable.  [default: {DEFAULT_REPORTS}]"),
    ] = None,
    nights: Annotated[
        int, typer.Option(min=1, metavar="N", help="Show the latest N nights.")
    ] = DEFAULT_NIGHTS,
    as_json: JsonOption = False,
) -> None:
    """Add campaigns to a history, and write the page that shows every defect across nights."""
    from repro.fuzz.history.dashboard import update_history

    for given in (store, *(reports or ())):
        if not given.is_dir():
            raise InputError(f"{given}: no such folder")
    updated = update_history(folder, runs or (), store, reports or [DEFAULT_REPORTS], nights)
    if updated.refused:
        raise InputError("\n".join([*updated.refused, f"every other run is in {updated.page}"]))
    if as_json:
        keys = ("page", "runs", "nights", "defects", "damaged")
        emit_json({key: getattr(updated, key) for key in keys})
    else:
        print(printable(str(updated)))
