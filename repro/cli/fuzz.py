"""`repro fuzz`."""

from pathlib import Path
from typing import Annotated

import typer

from repro.cli.options import (
    DEFAULT_STORE,
    ExecutorChoice,
    ExecutorOption,
    JobsOption,
    JsonOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import FAULT, emit_json
from repro.model.errors import InputError

_DEFAULT_MINUTES = 2.0
_DEFAULT_TIMEOUT = 30.0  # generated cases are tiny


def fuzz(
    cases: Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after N cases.")] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="M", help="Stop after M minutes.  [default: 2]")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="S", help="[default: random]")] = None,
    family: Annotated[
        list[str] | None, typer.Option(metavar="F", help="A schedule family, or module:name. Repeatable.")
    ] = None,
    store: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help=f"The folder of stored cases.  [default: {DEFAULT_STORE}]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="For the journal and report.  [default: in reports/runs]"),
    ] = None,
    fail_on_new: Annotated[bool, typer.Option("--fail-on-new", help="Exit 1 if a fault is new.")] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the campaign in --out, or else the latest one.")
    ] = False,
    shrink_seconds: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="For each new fault.  [default: 60, or less in a short run]"),
    ] = None,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    timeout: TimeoutOption = _DEFAULT_TIMEOUT,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Generate and run schedules; shrink and store each new fault."""
    from generators.families import load_families
    from repro.campaign.campaign import Campaign
    from repro.campaign.ledger import Ledger, latest_run_folder, new_run_folder
    from repro.campaign.planning import new_plan, resumed_plan
    from repro.cli.progress import print_summary, showing_progress

    if cases is not None and minutes is not None:
        raise InputError("give --cases or --minutes, not both")
    if resume:
        if seed is not None or family:
            raise InputError("--resume keeps the campaign's own seed and families")
        out = out or latest_run_folder()
        plan, earlier_store = resumed_plan(out, cases, minutes, shrink_seconds)
        store = store or earlier_store
    else:
        length = _DEFAULT_MINUTES if cases is None and minutes is None else minutes
        plan = new_plan(seed, family or [], cases, length, shrink_seconds)
    load_families(plan.families)  # bad input should leave no run folder behind

    with open_harness(executor, tvm_python, timeout, jobs) as harness:
        harness.workers.start_tvm()
        harness.require_executor()
        with Ledger(plan, store or DEFAULT_STORE, out or new_run_folder(), resume=resume) as ledger:
            left_open = list(ledger.tally.open_failures.values())
            with showing_progress(ledger, plan) as emit:
                Campaign(harness, ledger.remaining(), ledger.known, emit).run(left_open)
    summary = ledger.summary()
    if as_json:
        emit_json(summary)
    else:
        print_summary(summary)
    raise typer.Exit(FAULT if fail_on_new and summary.new else 0)
