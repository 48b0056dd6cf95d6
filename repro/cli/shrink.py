"""`repro shrink`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.choices import FunctionOption, InputOption, SizeOption, parse_choices
from repro.cli.options import (
    ArchOption,
    CaseArgument,
    ExecutorChoice,
    ExecutorOption,
    JobsOption,
    JsonOption,
    RpcKeyOption,
    RpcOption,
    TargetOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import EXIT_STATUS, console, emit_json, printable
from repro.model.errors import InputError
from repro.model.settings import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from repro.model.case import Case

_DOES_NOT_FAIL = 1
_NO_FAULT = "\nThe case shows no fault, so there is nothing to shrink and nothing was written."


def shrink(
    case: CaseArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The case file for the best case so far.")
    ],
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    seconds: Annotated[float, typer.Option(metavar="S", help="Stop the search after S seconds.")] = 120.0,
    jobs: JobsOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    as_json: JsonOption = False,
    function: FunctionOption = None,
    size: SizeOption = None,
    given: InputOption = None,
    target: TargetOption = None,
    arch: ArchOption = None,
    rpc: RpcOption = None,
    rpc_key: RpcKeyOption = None,
) -> None:
    """Reduce a failing case to the fewest steps and the smallest shapes that have the same defect."""
    import msgspec

    from repro.check.loading import load_to_keep
    from repro.cli.verdicts import print_verdict
    from repro.reduce.saving import require_free_output, shrink_to_file, size_in_words

    def show_progress(saved: "Case") -> None:
        if sys.stderr.isatty():
            print(f"saved {size_in_words(saved)}", file=sys.stderr)

    if not 0 < seconds < float("inf"):
        raise InputError("--seconds must be a positive number")
    if output.suffix == ".py" or output.is_dir():
        raise InputError(f"{output}: the output must be a case file, such as small.repro.json")
    with open_harness(
        executor, tvm_python, timeout, jobs, target=target, arch=arch, rpc=rpc, rpc_key=rpc_key
    ) as harness:
        record = load_to_keep(case, harness, parse_choices(function, size, given))
        require_free_output(output, record)
        first = harness.with_cause(harness.check(record.case))
        shrunk = None
        if first.verdict.outcome == "fault":
            shrunk = shrink_to_file(harness, record, first, output, seconds, show_progress)
    checked = first if shrunk is None else shrunk.confirmed
    if as_json:
        emit_json(msgspec.structs.asdict(checked.verdict) | (shrunk.plain() if shrunk else {"case": None}))
    else:
        # The nearest passing case takes the place of the advice, which may be to run this command.
        shown = msgspec.structs.replace(checked.verdict, advice=None) if shrunk else checked.verdict
        print_verdict(shown, checked.kernel, [("title", shown.signature or "")])
        console().print(printable(shrunk.in_words() if shrunk else _NO_FAULT), soft_wrap=True)
    if shrunk is None:
        raise typer.Exit(EXIT_STATUS[first.verdict.outcome] or _DOES_NOT_FAIL)
