"""`repro bisect`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.options import ExecutorChoice, ExecutorOption, JobsOption, JsonOption, TimeoutOption
from repro.cli.output import BAD_INPUT, NOT_CHECKED, damaged_keys, damaged_status, emit_json, printable
from repro.model.errors import InputError
from repro.model.settings import DEFAULT_TIMEOUT, Settings, usable_cores

if TYPE_CHECKING:
    from repro.compare.bisect.releases import BisectedCase


def bisect(
    case: Annotated[
        Path, typer.Argument(metavar="CASE", help="A case file, a script, or a folder of cases.")
    ],
    releases: Annotated[
        str, typer.Option(metavar="LIST", help="TVM releases to install and try, with commas; or none.")
    ] = "0.25,0.26,0.27",
    tvm_python: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="Also try this interpreter's TVM. Repeatable.")
    ] = None,
    passes: Annotated[
        bool | None,
        typer.Option(help="Leave out each lowering pass in turn.  [default: for one case, not for a folder]"),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Record the results in the case files.")] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print a Markdown page.")] = False,
    executor: ExecutorOption = ExecutorChoice.auto,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the TVM releases that have a fault, and the lowering passes that it depends on."""
    from repro.compare.bisect.environments import parse_releases
    from repro.compare.bisect.printing import as_markdown, as_plain, as_text
    from repro.compare.bisect.releases import bisect_cases, cases_at, write_expectations

    chosen = parse_releases(releases)
    if not chosen and not tvm_python:
        raise InputError("--releases none leaves no TVM to try: give at least one --tvm-python")
    if markdown and as_json:
        raise InputError("choose one of --markdown and --json")
    paths, damaged = cases_at(case, write)
    jobs = usable_cores() if jobs is None else jobs
    settings = Settings(executor=executor.value, timeout=timeout, jobs=jobs)
    with_passes = not case.is_dir() if passes is None else passes
    rows = bisect_cases(paths, chosen, tvm_python or [], settings, with_passes, _say)
    if write:
        write_expectations(rows, _say)
    if as_json:
        plain = [as_plain(row) for row in rows]
        emit_json({"cases": plain} | damaged_keys(damaged) if case.is_dir() else plain[0])
    else:
        print(as_markdown(rows) if markdown else as_text(rows))
    raise typer.Exit(max(_status(rows), damaged_status(damaged)))


def _say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def _status(rows: "list[BisectedCase]") -> int:
    outcomes = {outcome for row in rows for outcome in row.outcomes}
    if "fault" in outcomes:
        return 0
    if "not_checked" in outcomes:
        return NOT_CHECKED
    return 1 if "pass" in outcomes else BAD_INPUT
