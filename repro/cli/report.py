"""`repro report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from repro.cli.choices import FunctionOption, InputOption, SizeOption, parse_choices
from repro.cli.options import (
    ExecutorChoice,
    ExecutorOption,
    JobsOption,
    JsonOption,
    TimeoutOption,
    TvmPythonOption,
    open_harness,
)
from repro.cli.output import BAD_INPUT, NOT_CHECKED, damaged_keys, damaged_status, emit_json, printable
from repro.model.errors import InputError
from repro.model.settings import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    from repro.report.writing import Written

_STATUS = {"pass": 1, "rejected": BAD_INPUT, "not_checked": NOT_CHECKED}


def report(
    case: Annotated[
        Path,
        typer.Argument(metavar="CASE", help="A case file, a script, or a folder of open compiler bugs."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="The folder to write.")
    ] = None,
    verify: Annotated[
        bool,
        typer.Option("--verify", help="Rerun the reproducers in CASE, a report or a folder of reports."),
    ] = False,
    executor: ExecutorOption = ExecutorChoice.auto,
    tvm_python: TvmPythonOption = None,
    timeout: TimeoutOption = DEFAULT_TIMEOUT,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
    function: FunctionOption = None,
    size: SizeOption = None,
    given: InputOption = None,
    marks_only: Annotated[
        bool,
        typer.Option("--marks-only", help="Run nothing; copy what `repro mark` set into the report."),
    ] = False,
) -> None:
    """Write a bug report with its reproducers, and run them. Nothing is filed."""
    from repro.isolate.threads import cancelling_pool
    from repro.model.casefile import name_of
    from repro.report import index, writing
    from repro.report.facts import FACTS, report_folders
    from repro.store.folder import Store

    if verify == (output is not None):
        raise InputError("--verify works in place: leave out -o" if verify else "give the output with -o DIR")
    if verify and marks_only:
        raise InputError("give --verify or --marks-only, not both")
    folder, choices = output or case, parse_choices(function, size, given)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    many = case.is_dir() and not (verify and (case / FACTS).exists())
    if many:
        index.require_free_index(folder)
    if marks_only:
        records, damaged = writing.reported_cases(case, folder, many)
        changed = writing.update_marks(records)
        if many and changed:
            index.write_index(folder)
        if as_json:
            emit_json({"changed": changed} | damaged_keys(damaged))
        else:
            total = f"{len(changed)} of {len(records)} reports changed"
            print(printable("\n".join([*map(str, changed), total])))
        raise typer.Exit(damaged_status(damaged))
    results = []
    # A fault that only compute-sanitizer shows deserves a report too.
    with open_harness(executor, tvm_python, timeout, jobs, sanitize=True) as harness:
        if verify:
            work, damaged = writing.jobs_to_verify(harness, case, many)
        else:
            work, damaged = writing.jobs_to_write(harness, case, folder, many, choices)
        with cancelling_pool(harness.settings.jobs) as threads:
            for written in threads.map(lambda job: job(), work):
                results.append(written)
                if not as_json:
                    print(printable(written.in_words()), flush=True)
    # A case that cannot be read may well be open still.
    in_use = {written.folder for written in results} | {folder / name_of(path) for path in damaged}
    stale = sorted(set(report_folders(folder)) - in_use) if many and not verify else []
    if many:
        index.write_index(folder, stale)
    if as_json:
        plain = [written.plain() for written in sorted(results, key=lambda each: each.folder)]
        emit_json({"reports": plain, "stale": stale} | damaged_keys(damaged) if many else plain[0])
    elif stale:
        stored = {name_of(path): record for path, record in Store(case).read().records.items()}
        for path in stale:
            why = writing.why_stale(stored.get(path.name))
            print(printable(f"{path}: this report is stale, so you can remove it: {why}"))
    raise typer.Exit(max(damaged_status(damaged), *(_status(written, verify) for written in results)))


def _status(written: "Written", verify: bool) -> int:
    """Return the exit status. A written report is a success; a verified one only if its files reproduced."""
    if written.report is None:
        return _STATUS[written.verdict.outcome]
    results = {run.result for run in written.report.verified.values()} - {"reproduced"}
    return 0 if not verify or not results else NOT_CHECKED if results == {"not_run"} else 1
