"""`repro list`, `repro mark`, `repro merge` and `repro rates`: looking after a store."""

import dataclasses
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.options import (
    ExecutorChoice,
    ExecutorOption,
    JsonOption,
    StoreOption,
    TargetChoice,
    TargetOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import EXIT_STATUS, FAULT, console, damaged_keys, damaged_status, emit_json, printable
from repro.model.errors import HarnessError, InputError
from repro.model.settings import DEFAULT_TIMEOUT, Settings, usable_cores
from repro.store import DEFAULT_STORE

if TYPE_CHECKING:
    from repro.model.record import Record
    from repro.store.listing import Row
    from repro.store.marks import Marks


def list_cases(store: StoreOption = DEFAULT_STORE, as_json: JsonOption = False) -> None:
    """Show the stored cases: open, regressed, fixed, diagnosed or passing."""
    from repro.store.folder import Store
    from repro.store.layout import why_empty
    from repro.store.listing import open_defects, rows_of

    records, damaged = Store(_existing(store)).read()
    rows = rows_of(records)
    if as_json:
        emit_json({"cases": rows, "open_defects": open_defects(rows)} | damaged_keys(damaged))
    elif rows or damaged:
        _print_rows(rows)
        unread = f"; {len(damaged)} more could not be read" if damaged else ""
        console().print(f"{len(rows)} cases, {open_defects(rows)} distinct open defects{unread}")
    else:
        console().print(printable(why_empty(store)))
    raise typer.Exit(damaged_status(damaged))


def _print_rows(rows: "list[Row]") -> None:
    from rich import box
    from rich.table import Column, Table

    from repro.store.lifecycle import marks_in_words

    steps, defect = Column("steps", justify="right"), Column("defect and case", overflow="fold")
    table = Table("status", "reach", "blame", "TVM", steps, defect, box=box.SIMPLE)
    for row in rows:
        releases = "\n".join(f"{release} {status}" for release, status in row.releases.items())
        lines = [row.title or row.description or "", Path(row.case).name]
        lines += marks_in_words(row.filed, row.wont_fix, row.duplicate_of)
        lines += [f"breaks {', '.join(row.breaks)}"] * bool(row.breaks)
        text = printable("\n  ".join(lines))
        table.add_row(row.status, row.reach, row.blame, releases, str(row.steps), text)
    console().print(table)


def mark(
    cases: Annotated[list[Path], typer.Argument(metavar="CASE...", help="Stored *.repro.json files.")],
    filed: Annotated[str | None, typer.Option(metavar="URL", help="The URL of its bug report.")] = None,
    wont_fix: Annotated[bool, typer.Option("--wont-fix", help="Mark it as not going to be fixed.")] = False,
    duplicate_of: Annotated[
        str | None, typer.Option(metavar="NAME", help="The stored case that has the same defect.")
    ] = None,
    related: Annotated[
        list[str] | None,
        typer.Option(metavar="'URL HOW'", help="A related issue, and how it is related. Repeatable."),
    ] = None,
    nothing_related: Annotated[
        bool, typer.Option("--nothing-related", help="Note that a search found no related issue.")
    ] = False,
    reached_by: Annotated[
        Path | None,
        typer.Option(metavar="CASE", help="A model or a tuner's sample that meets it. It is run first."),
    ] = None,
    breaks: Annotated[
        list[str] | None, typer.Option(metavar="MODEL", help="A published model that it breaks. Repeatable.")
    ] = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="First remove all its marks but those of its reach.")
    ] = False,
    store: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The cases' store.  [default: each one's folder]")
    ] = None,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    as_json: JsonOption = False,
    target: TargetOption = None,
) -> None:
    """Mark stored cases as filed, won't fix or duplicates, or note their reach or related threads.

    With none of those options, run each case and store its result as what is expected of this TVM release.
    """
    from repro.store.marks import Marks, parse_thread

    Settings(tvm_python=tvm_python, timeout=timeout)  # a bad value is refused even if no case is run
    if related and nothing_related:
        raise InputError("give either --related or --nothing-related")
    threads = tuple(map(parse_thread, related or ())) if related or nothing_related else None
    marks = Marks(filed, wont_fix, duplicate_of, clear, threads, breaks=tuple(breaks or ()))
    if reached_by is not None:
        from repro.check.loading import load_to_keep
        from repro.store.reaching import require_reached_by

        if len(cases) > 1:
            raise InputError("a case fails with one defect, so --reached-by marks one stored case at a time")
        with open_harness(executor, tvm_python, timeout) as harness:
            evidence = load_to_keep(reached_by, harness).case
            require_reached_by(harness, evidence, cases[0], store and _existing(store))
        marks = dataclasses.replace(marks, reached_by=evidence)
    if marks == Marks():
        _run_and_mark(cases, executor, tvm_python, timeout, as_json, target)
    else:
        _put_marks(cases, store, marks, as_json)


def _put_marks(cases: list[Path], store: Path | None, marks: "Marks", as_json: bool) -> None:
    from repro.model.reach import reach_of
    from repro.store.lifecycle import marks_in_words, related_in_words
    from repro.store.marks import set_marks

    results = []
    for path, record in set_marks(cases, store and _existing(store), marks).items():
        now = {name: getattr(record, name) for name in ("filed", "wont_fix", "duplicate_of", "related")}
        results.append({"case": path, **now, "reach": reach_of(record), "breaks": record.breaks})
        if not as_json:
            words = marks_in_words(record.filed, record.wont_fix, record.duplicate_of)
            words += related_in_words(record.related)
            words += [f"reach {reach_of(record)}"] * bool(marks.reached_by)
            words += [f"breaks {name}" for name in record.breaks if marks.breaks]
            print(printable(f"{path}: {', '.join(words) or 'no mark'}"))
    if as_json:
        emit_json({"cases": results})


def _run_and_mark(
    cases: list[Path],
    executor: ExecutorChoice,
    tvm_python: str | None,
    timeout: float,
    as_json: bool,
    target: TargetChoice | None,
) -> None:
    from concurrent.futures import ThreadPoolExecutor

    from repro.model.retargeting import record_on
    from repro.store.expectations import observe_and_mark
    from repro.store.files import update_record
    from repro.store.folder import read_cases, warn_of_damage

    records, damaged = read_cases(cases)
    if not records:
        raise InputError("\n".join(damaged.values()))
    for message in damaged.values():
        warn_of_damage(message)
    results = []
    status = damaged_status(damaged)
    with (
        ThreadPoolExecutor(max(1, usable_cores() // 4)) as threads,
        open_harness(executor, tvm_python, timeout, target=target) as harness,
    ):
        release = harness.tvm.release
        for path, (record, verdict) in zip(
            records, threads.map(lambda r: observe_and_mark(harness, r), records.values()), strict=True
        ):
            if record is None:
                status = max(status, EXIT_STATUS[verdict.outcome])
                outcome = f"unchanged: {verdict.reason}"
            else:
                update_record(path, record)
                outcome = record_on(record, harness.settings.target).expect[release].status
            results.append({"case": path, "release": release, "status": outcome})
            if not as_json:
                print(printable(f"{path}: {outcome} on TVM {release}"))
    if as_json:
        emit_json({"cases": results} | damaged_keys(damaged))
    raise typer.Exit(status)


def merge(
    sources: Annotated[list[Path], typer.Argument(metavar="DIR...", help="The stores to merge in.")],
    store: StoreOption = DEFAULT_STORE,
    tvm_python: TvmPythonOption = None,
    as_json: JsonOption = False,
) -> None:
    """Merge other stores into this one, keeping the smaller case of each defect."""
    from repro.store.folder import Store
    from repro.store.layout import why_empty

    Settings(tvm_python=tvm_python)  # a bad value is refused even if no case needs TVM
    by_source = {source: Store(_existing(source)).read() for source in sources}
    for source, (records, damaged) in by_source.items():
        if not records and not damaged:  # no error: a job may have found nothing
            print(printable(f"repro: warning: {why_empty(source)}"), file=sys.stderr)
    ours = Store(store)
    everything = (ours.read(), *by_source.values())
    damaged = {path: why for each in everything for path, why in each.damaged.items()}
    traced = _with_causes({path: it for each in everything for path, it in each.records.items()}, tvm_python)
    incoming = [each.records for each in by_source.values() if each.records]
    results = []
    for path, kept, result in (row for each in incoming for row in ours.merge_all(each, traced)):
        results.append({"from": path, "case": kept, "result": result})
        if not as_json:
            print(printable(f"{result:<8} {kept}"))
    if as_json:
        emit_json({"cases": results} | damaged_keys(damaged))
    raise typer.Exit(damaged_status(damaged))


def rates(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Campaigns' --out folders, on a good TVM.")
    ],
    store: StoreOption = DEFAULT_STORE,
    accept: Annotated[bool, typer.Option("--accept", help="Record a rate even if it has surged.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Record how often each open defect is usually hit, so that a campaign notices a surge in its hits."""
    from repro.fuzz.surges import record_rates
    from repro.store.folder import Store

    stored = Store(_existing(store))
    damaged = stored.read().damaged
    results = record_rates(stored, runs, accept)
    if not results:
        raise InputError(f"{store} holds no defect that is open on the TVM of these runs")
    if as_json:
        emit_json({"cases": results} | damaged_keys(damaged))
    else:
        for each in results:
            counts = f"{each.hits} hits in {each.cases} cases on TVM {each.release}, {each.executor}"
            refusal = f"unchanged, since its hits surged: {each.surge}. If that is normal now, give --accept"
            print(printable(f"{each.case}: {counts if each.recorded else refusal}"))
    raise typer.Exit(damaged_status(damaged) if all(each.recorded for each in results) else FAULT)


def _with_causes(records: "dict[Path, Record]", tvm_python: str | None) -> "dict[Path, Record]":
    """Trace the cases that lack a cause. TVM starts only for those, and a machine without it still merges."""
    from repro.store.dedup import lacks_cause
    from repro.store.expectations import with_causes

    if not any(map(lacks_cause, records.values())):
        return records
    try:
        with open_harness(tvm_python=tvm_python) as harness:
            return with_causes(harness, records)
    except HarnessError as error:
        print(printable(f"repro: cases with no cause are compared by signature: {error}"), file=sys.stderr)
        return records


def _existing(store: Path) -> Path:
    if not store.is_dir():
        remedy = "; `repro init` copies in the shipped cases" if store == DEFAULT_STORE else ""
        raise InputError(f"{store}: no such folder{remedy}")
    return store
