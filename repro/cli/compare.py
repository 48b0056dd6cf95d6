"""`repro compare`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.options import (
    GENERATED_TIMEOUT,
    ExecutorChoice,
    ExecutorOption,
    FamilyOption,
    JobsOption,
    JsonOption,
    SeedOption,
    TimeoutOption,
    open_harness,
)
from repro.cli.output import FAULT, NOT_CHECKED, damaged_status, emit_json, printable, reserve_stdout
from repro.model.errors import InputError
from repro.render.text import counted
from repro.store import DEFAULT_STORE, HEALTHY

if TYPE_CHECKING:
    from repro.compare.summary import Comparison

_DEFAULT_CASES = 400


def compare(
    tvm_python: Annotated[str, typer.Option(metavar="NEW", help="The Python that imports the new TVM.")],
    baseline_python: Annotated[
        str | None,
        typer.Option(metavar="OLD", help="The Python that imports the old TVM.  [default: this one]"),
    ] = None,
    baseline_path: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A folder for the old build's PYTHONPATH. Repeatable."),
    ] = None,
    cases: Annotated[
        int | None, typer.Option(min=0, metavar="N", help=f"Generate N cases.  [default: {_DEFAULT_CASES}]")
    ] = None,
    minutes: Annotated[float | None, typer.Option(metavar="M", help="Generate cases for M minutes.")] = None,
    seed: SeedOption = None,
    family: FamilyOption = None,
    store: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help=f"Stored cases. Repeatable.  [default: {DEFAULT_STORE}, {HEALTHY}]"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write results.  [default: in reports/runs]")
    ] = None,
    shrink_seconds: Annotated[float, typer.Option(metavar="S", help="Shrink each defect this long.")] = 30,
    executor: ExecutorOption = ExecutorChoice.auto,
    timeout: TimeoutOption = GENERATED_TIMEOUT,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test a new build of TVM against an old one; exit 1 if a case fails only on the new one."""
    from generators.families import load_families
    from repro.cli.progress import showing_status
    from repro.compare.builds import open_builds, require_interpreters
    from repro.compare.comparison import Comparer
    from repro.compare.pages import Pages
    from repro.fuzz.ledger import new_run_folder
    from repro.fuzz.planning import new_plan
    from repro.store.folder import Store

    if as_json:
        reserve_stdout()
    if cases is not None and minutes is not None:
        raise InputError("give --cases or --minutes, not both")
    cases = _DEFAULT_CASES if cases is None and minutes is None else cases
    plan = new_plan(seed, family or (), cases, minutes, shrink_seconds)
    load_families(plan.families)
    stores = [Store(folder).read() for folder in _stores(store)]
    stored = {path: it for each in stores for path, it in each.records.items()}
    damaged = {path: why for each in stores for path, why in each.damaged.items()}
    require_interpreters(tvm_python, baseline_python)
    pages = Pages(out or new_run_folder())
    with (
        showing_status(
            f"{len(stored)} stored cases first, then seed {plan.seed}; results in {pages.out}"
        ) as tell,
        open_harness(executor, tvm_python, timeout, jobs) as new,
        open_builds(new, baseline_python, baseline_path or ()) as builds,
    ):
        summary = Comparer(builds, plan, stored, pages, tell, damaged).run()
    if as_json:
        emit_json(summary)
    else:
        _print(summary)
    if summary.nothing_checked:
        print(f"repro: {printable(summary.nothing_checked)}", file=sys.stderr)
        raise typer.Exit(NOT_CHECKED)
    raise typer.Exit(FAULT if summary.regressions else damaged_status(damaged))


def _stores(given: list[Path] | None) -> list[Path]:
    """Return the given stores. By default they are those in the current folder, or else the shipped ones."""
    from repro.store.shipped import SHIPPED

    for folder in given or ():
        if not folder.is_dir():
            raise InputError(f"{folder}: no such folder")
    root = Path() if DEFAULT_STORE.is_dir() or HEALTHY.is_dir() else SHIPPED
    return given or [root / DEFAULT_STORE, root / HEALTHY]


def _print(summary: "Comparison") -> None:
    from repro.render.verdicts import labelled

    for word, entries in (("REGRESSION", summary.regressions), ("FIX", summary.fixes)):
        for entry in entries:
            rows = {
                "fault": f"{entry.fault or 'rejected'}, in {counted(entry.hits, 'case')}",
                "error": "\n".join(entry.error.splitlines()[:8]),
                "cause": f"{entry.cause.name}: {entry.cause.detail}".removesuffix(": ")
                if entry.cause
                else None,
                "like": entry.looks_like and f"it looks like the stored case {entry.looks_like}",
                "case": entry.case,
                "diff": entry.diff,
            }
            print(printable(f"{word} {entry.title}"))
            print(labelled(list(rows.items())))
    for line in summary.in_words():
        print(printable(line))
