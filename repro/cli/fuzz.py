"""`repro fuzz`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from repro.cli.options import (
    GENERATED_TIMEOUT,
    ArchOption,
    ExecutorChoice,
    ExecutorOption,
    FamilyOption,
    JobsOption,
    JsonOption,
    RpcKeyOption,
    RpcOption,
    SeedOption,
    TargetOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import BAD_INPUT, FAULT, NOT_CHECKED, emit_json, printable, reserve_stdout
from repro.model.errors import InputError
from repro.store import DEFAULT_STORE

_NO_STORE = (
    f"there is no {DEFAULT_STORE} here, so TVM's known defects will count as new. `repro init` copies them in"
)


def fuzz(
    cases: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after N generated cases.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="M", help="Stop after M minutes.  [default: 2]")
    ] = None,
    seed: SeedOption = None,
    family: FamilyOption = None,
    store: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help=f"The folder of stored cases.  [default: {DEFAULT_STORE}]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder for the report.  [default: in reports/runs]"),
    ] = None,
    fail_on_new: Annotated[
        bool, typer.Option("--fail-on-new", help="Exit 1 on a new defect or an unexamined failure.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the campaign in --out, or else the latest one.")
    ] = False,
    shrink_seconds: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Time to shrink each new defect.  [default: 10 to 60]"),
    ] = None,
    recheck: Annotated[
        bool | None,
        typer.Option(
            "--recheck/--no-recheck",
            help="First see if stored cases were fixed or fail again.  [default: unless the run is short]",
        ),
    ] = None,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    timeout: TimeoutOption = GENERATED_TIMEOUT,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    target: TargetOption = None,
    arch: ArchOption = None,
    rpc: RpcOption = None,
    rpc_key: RpcKeyOption = None,
) -> None:
    """Generate and run schedules, and shrink and store each new defect."""
    from repro.cli.progress import showing_progress
    from repro.fuzz.campaign import Campaign
    from repro.fuzz.pages import remove_stale_pages
    from repro.fuzz.planning import Options, ledger_opener

    if as_json:
        reserve_stdout()
    if cases is not None and minutes is not None:
        raise InputError("give --cases or --minutes, not both")
    if resume and (seed is not None or family):
        raise InputError("--resume keeps the campaign's own seed and families: leave out --seed and --family")
    with open_harness(
        executor, tvm_python, timeout, jobs, target=target, arch=arch, rpc=rpc, rpc_key=rpc_key
    ) as harness:
        open_ledger = ledger_opener(
            Options(
                seed=seed,
                families=family or (),
                cases=cases,
                minutes=minutes,
                shrink_seconds=shrink_seconds,
                store=store,
                out=out,
                resume=resume,
                recheck=recheck,
                target=harness.settings.target,
                arch=arch,
            )
        )
        if store is None and not resume and not DEFAULT_STORE.exists():
            print(f"repro: warning: {_NO_STORE}", file=sys.stderr)
        if out is not None:
            remove_stale_pages(out)
        harness.tvm.start_ahead()
        harness.require_executor()
        with open_ledger() as ledger:
            left_open = list(ledger.tally.open_failures.values())
            with showing_progress(ledger) as emit:
                Campaign(harness, ledger.remaining(), ledger.known, emit).run(left_open)
    summary = ledger.summary()
    if as_json:
        emit_json(summary)
    else:
        print(printable("\n".join(ledger.summary_lines(summary))))
    if summary.nothing_checked:
        print(f"repro: {printable(summary.nothing_checked)}", file=sys.stderr)
        raise typer.Exit(BAD_INPUT if 0 < summary.totals.rejected == summary.cases else NOT_CHECKED)
    raise typer.Exit(FAULT if fail_on_new and summary.may_have_new_defects else 0)
