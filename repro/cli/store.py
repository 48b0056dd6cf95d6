"""`repro list`, `repro mark` and `repro merge`: looking after a store."""

from pathlib import Path
from typing import Annotated

import typer

from repro.cli.options import (
    ExecutorChoice,
    ExecutorOption,
    JsonOption,
    StoreOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import EXIT_STATUS, console, emit_json, printable
from repro.model.errors import InputError
from repro.model.settings import DEFAULT_TIMEOUT, usable_cores
from repro.store import DEFAULT_STORE


def list_cases(store: StoreOption = DEFAULT_STORE, as_json: JsonOption = False) -> None:
    """Show the stored cases: open, regressed, fixed, diagnosed or passing."""
    from rich import box
    from rich.table import Column, Table

    from repro.store.listing import list_store

    rows = list_store(_existing(store))
    if as_json:
        emit_json({"cases": rows})
        return
    table = Table(
        "status",
        "blame",
        "TVM",
        Column("steps", justify="right"),
        Column("signature and case", overflow="fold"),
        box=box.SIMPLE,
    )
    for row in rows:
        releases = "\n".join(f"{release} {status}" for release, status in row.releases.items())
        text = printable(f"{row.signature or row.description or ''}\n  {Path(row.case).name}")
        table.add_row(row.status, row.blame, releases, str(row.steps), text)
    console().print(table if rows else printable(f"{store} holds no cases"))


def mark(
    cases: Annotated[list[Path], typer.Argument(metavar="CASE...", help="Stored *.repro.json files.")],
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    as_json: JsonOption = False,
) -> None:
    """Run stored cases and write what they do now as this TVM release's expectation."""
    from concurrent.futures import ThreadPoolExecutor

    from repro.model.casefile import read_record
    from repro.regress.marking import observe_and_mark
    from repro.store.files import update_record

    records = {path: read_record(path) for path in cases}
    results = []
    status = 0
    with (
        ThreadPoolExecutor(max(1, usable_cores() // 4)) as threads,
        open_harness(executor, tvm_python, timeout) as harness,
    ):
        release = harness.tvm_release
        for path, (record, verdict) in zip(
            records, threads.map(lambda r: observe_and_mark(harness, r), records.values()), strict=True
        ):
            if record is None:
                status = max(status, EXIT_STATUS[verdict.outcome])
                outcome = f"unchanged: {verdict.reason}"
            else:
                update_record(path, record)
                outcome = record.expect[release].status
            results.append({"case": path, "release": release, "status": outcome})
            if not as_json:
                print(printable(f"{path}: {outcome} on TVM {release}"))
    if as_json:
        emit_json({"cases": results})
    raise typer.Exit(status)


def merge(
    sources: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Stores from other jobs.")],
    store: StoreOption = DEFAULT_STORE,
    as_json: JsonOption = False,
) -> None:
    """Merge other stores into this one by signature, keeping the smaller case."""
    from repro.store.folder import Store

    incoming = [pair for source in sources for pair in Store(_existing(source)).records().items()]
    results = []
    for path, record in incoming:
        kept, result = Store(store).merge(path.name, record)
        results.append({"from": path, "case": kept, "result": result})
        if not as_json:
            print(printable(f"{result:<8} {kept}"))
    if as_json:
        emit_json({"cases": results})


def _existing(store: Path) -> Path:
    if not store.is_dir():
        raise InputError(f"{store}: no such folder")
    return store
