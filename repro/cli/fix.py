"""`repro fix`."""

from pathlib import Path
from typing import Annotated

import typer

from repro.cli.choices import AcceptOption, InputOption, SizeOption, parse_choices
from repro.cli.options import (
    ArchOption,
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
from repro.cli.output import EXIT_STATUS, emit_json, printable
from repro.model.errors import InputError
from repro.model.settings import DEFAULT_TIMEOUT


def fix(
    model: Annotated[
        Path,
        typer.Argument(metavar="MODEL", help="What `repro run` takes, or a MetaSchedule work directory."),
    ],
    out: Annotated[
        Path,
        typer.Option("--out", "-o", metavar="PATH", help="The script to write, or the database's folder."),
    ],
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    as_json: JsonOption = False,
    size: SizeOption = None,
    given: InputOption = None,
    accept: AcceptOption = None,
    jobs: JobsOption = None,
    target: TargetOption = None,
    arch: ArchOption = None,
    rpc: RpcOption = None,
    rpc_key: RpcKeyOption = None,
) -> None:
    """Work around the functions that TVM breaks, and write a build or a tuning database that passes."""
    from repro.check.execution import WORST_FIRST
    from repro.cli.progress import brief_survey_with_progress, showing_status
    from repro.fix import table
    from repro.fix.files import fix_file
    from repro.fix.tuning import fix_database

    choices, accepted = parse_choices(None, size, given), set(accept or ())
    if model.is_dir() and (size or given or accept):
        raise InputError("--size, --input and --accept are for a model, not for a work directory")
    with open_harness(
        executor, tvm_python, timeout, jobs, target=target, arch=arch, rpc=rpc, rpc_key=rpc_key
    ) as harness:
        if model.is_dir():
            with showing_status("checking the best record of each workload") as tell:
                results = fix_database(model, out, harness, lambda n, total: tell(f"{n} of {total} done"))
            written = True
        else:
            fixed = fix_file(model, out, harness, choices, accepted, brief_survey_with_progress)
            results, written = fixed.functions, fixed.script is not None
    outcomes = [each.outcome for each in results if each.name not in accepted]
    outcome = min(outcomes, key=WORST_FIRST.index, default="pass")
    if as_json:
        functions = [table.as_json(each, accepted) for each in results]
        emit_json({"outcome": outcome, "written": out if written else None, "functions": functions})
    else:
        print(table.table(results, accepted))
        print(printable(_closing(out, written, model.is_dir())))
    raise typer.Exit(EXIT_STATUS[outcome])


def _closing(out: Path, is_written: bool, is_database: bool) -> str:
    if is_database:
        return f"Wrote the database to {out}."
    if is_written:
        return f"Wrote {out}. It leaves the module in `mod`, for `tvm.compile(mod, target)`."
    return "Nothing was written, since not every function passes. To keep one as it is, add --accept NAME."
