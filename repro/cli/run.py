"""`repro run`."""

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
from repro.cli.output import EXIT_STATUS, emit_json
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
    as_json: JsonOption = False,
) -> None:
    """Run one case in every cell of the matrix and explain the verdict."""
    from repro.check.loading import ScriptFault, load
    from repro.check.opinions import noting_latent_fault
    from repro.cli.verdicts import print_verdict
    from repro.model.cell import Cell
    from repro.regress.replay import opinion_on_stored

    selected = None if cell is None else Cell.parse(cell)
    with open_harness(executor, tvm_python, timeout, sanitize=sanitize) as harness:
        try:
            record = load(case, harness, selected)
            checked = harness.confirm(record.case, runs=runs)
            verdict = noting_latent_fault(checked.verdict, lambda: opinion_on_stored(harness, record))
            kernel = checked.kernel
        except ScriptFault as fault:
            verdict, kernel = fault.verdict, None
    if as_json:
        emit_json(verdict)
    else:
        print_verdict(verdict, kernel)
    raise typer.Exit(EXIT_STATUS[verdict.outcome])
