"""`repro run`."""

from pathlib import Path
from typing import Annotated

import typer

from repro.cli.options import (
    CaseArgument,
    ExecutorChoice,
    ExecutorOption,
    JsonOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import BISECT_STATUS, EXIT_STATUS, emit_json, printable
from repro.model.errors import InputError
from repro.model.settings import DEFAULT_TIMEOUT


def run(
    case: CaseArgument,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    cell: Annotated[
        str | None, typer.Option(metavar="START:PARENT", help="The cell that decides, such as fork:cuda.")
    ] = None,
    runs: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Runs in each cell.")] = 1,
    sanitize: Annotated[
        bool, typer.Option("--sanitize", help="On a GPU, a pass needs compute-sanitizer's answer.")
    ] = False,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    store: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Say which stored case is the same defect, if any.")
    ] = None,
    bisect: Annotated[
        bool,
        typer.Option("--bisect", help="For `git bisect run`: exit 0 on a pass, 1 on this defect, else 125."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run one case in every cell of the matrix and explain the verdict."""
    import msgspec

    from repro.check.loading import ScriptFault, load
    from repro.check.opinions import noting_latent_fault
    from repro.cli.verdicts import print_verdict
    from repro.model.cell import Cell
    from repro.regress.bisecting import standing_of
    from repro.regress.causes import stored_twin
    from repro.regress.replay import opinion_on_stored
    from repro.store.folder import Store

    selected = None if cell is None else Cell.parse(cell)
    if store is not None and not store.is_dir():
        raise InputError(f"{store}: no such folder")
    stored, known = {} if store is None else Store(store).records(), None
    standing, why = "skip", "the script fails before it has a schedule"
    with open_harness(executor, tvm_python, timeout, sanitize=sanitize) as harness:
        try:
            record = load(case, harness, selected)
            checked = harness.confirm(record.case, runs=runs)
            verdict = noting_latent_fault(checked.verdict, lambda: opinion_on_stored(harness, record))
            kernel, known = checked.kernel, stored_twin(harness, checked, stored)
            if bisect:
                standing, why = standing_of(harness, record, checked)
        except ScriptFault as fault:
            verdict, kernel = fault.verdict, None
    if as_json:
        emit_json(msgspec.structs.asdict(verdict) | {"known": known, "bisect": standing if bisect else None})
    else:
        print_verdict(verdict, kernel)
        if store is not None and verdict.outcome == "fault":
            is_untraced = verdict.no_cause is not None and verdict.blame == "compiler"
            unknown = (
                "cannot tell with no cause" if is_untraced else f"no: it is none of the defects in {store}"
            )
            print(printable(f"  {'known':<8}{known or unknown}"))
        if bisect:
            print(printable(f"  {'bisect':<8}{standing}: {why}"))
    raise typer.Exit(BISECT_STATUS[standing] if bisect else EXIT_STATUS[verdict.outcome])
