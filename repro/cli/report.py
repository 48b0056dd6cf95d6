"""`repro report`."""

import datetime
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
    from repro.check.functions import Choices
    from repro.check.harness import Harness
    from repro.report.writing import Written

_Jobs = list[Callable[[], "Written"]]
_Damaged = dict[Path, str]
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
    from repro.report.facts import FACTS, report_folders
    from repro.report.writing import require_free_index, write_index

    if verify == (output is not None):
        raise InputError("--verify works in place: leave out -o" if verify else "give the output with -o DIR")
    if verify and marks_only:
        raise InputError("give --verify or --marks-only, not both")
    folder, choices = output or case, parse_choices(function, size, given)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    many = case.is_dir() and not (verify and (case / FACTS).exists())
    if many:
        require_free_index(folder)
    if marks_only:
        raise typer.Exit(damaged_status(_update_marks(case, folder, many, as_json)))
    results = []
    # A fault that only compute-sanitizer shows deserves a report too.
    with open_harness(executor, tvm_python, timeout, jobs, sanitize=True) as harness:
        work, damaged = (
            _verifying(harness, case, many) if verify else _writing(harness, case, folder, many, choices)
        )
        with cancelling_pool(harness.settings.jobs) as threads:
            for written in threads.map(lambda job: job(), work):
                results.append(written)
                if not as_json:
                    print(printable(_describe(written)), flush=True)
    # A case that cannot be read may well be open still.
    in_use = {written.folder for written in results} | {folder / name_of(path) for path in damaged}
    stale = sorted(set(report_folders(folder)) - in_use) if many and not verify else []
    if many:
        write_index(folder)
    if as_json:
        plain = list(map(_plain, results))
        emit_json({"reports": plain, "stale": stale} | damaged_keys(damaged) if many else plain[0])
    else:
        for path in stale:
            print(printable(f"{path}: this report is of no open compiler bug any more, so you can remove it"))
    raise typer.Exit(max(damaged_status(damaged), *(_status(written, verify) for written in results)))


def _writing(
    harness: "Harness", case: Path, output: Path, many: bool, choices: "Choices"
) -> tuple[_Jobs, _Damaged]:
    from repro.check.loading import load_to_keep
    from repro.model.casefile import name_of
    from repro.report.writing import bugs_to_report, catching_errors, require_not_an_output, write_report
    from repro.store.folder import Store

    if not many:
        record = load_to_keep(case, harness, choices)
        require_not_an_output(case, output)
        return [partial(write_report, harness, record, output)], {}
    records, damaged = Store(case).read()
    work: dict[str, Callable[[], Written]] = {}
    for path, record in bugs_to_report(records, harness.tvm.release).items():
        name, folder = name_of(path), output / name_of(path)
        if name in work or name in ("", ".", ".."):
            raise InputError(f"{path}: rename it, since its report's folder needs a name of its own")
        work[name] = partial(catching_errors, partial(write_report, harness, record, folder), folder)
    if not work:
        raise InputError(f"{case} holds no open compiler bug; to report another case, name its file")
    return list(work.values()), damaged


def _update_marks(case: Path, output: Path, many: bool, as_json: bool) -> _Damaged:
    from repro.model.casefile import name_of, read_record
    from repro.report.facts import FACTS
    from repro.report.writing import update_marks
    from repro.store.folder import Store

    if many:
        stored, damaged = Store(case).read()
        records = {output / name_of(path): record for path, record in stored.items()}
    else:
        records, damaged = {output: read_record(case)}, {}
    folders = [folder for folder in records if (folder / FACTS).exists()]
    if not folders:
        raise InputError(f"{output} holds no report of {case}; write it without --marks-only")
    reported, unreadable = _readable(folders)
    damaged |= unreadable
    changed = update_marks({folder: records[folder] for folder in reported})
    if as_json:
        emit_json({"changed": changed} | damaged_keys(damaged))
    else:
        total = f"{len(changed)} of {len(reported)} reports changed"
        print(printable("\n".join([*map(str, changed), total])))
    return damaged


def _verifying(harness: "Harness", path: Path, many: bool) -> tuple[_Jobs, _Damaged]:
    from repro.report.facts import FACTS, report_folders
    from repro.report.writing import catching_errors, verify_again

    folders = report_folders(path) if many else [path]
    if not folders:
        raise InputError(f"{path} holds no report: there is no {FACTS} in it or in its folders")
    readable, damaged = _readable(folders)
    jobs = {folder: partial(verify_again, harness, folder) for folder in readable}
    return [partial(catching_errors, job, folder) if many else job for folder, job in jobs.items()], damaged


def _readable(folders: list[Path]) -> tuple[list[Path], _Damaged]:
    """Return the folders whose report.json can be read, and the damaged files. Raise if none can."""
    from repro.report.facts import read_reports
    from repro.store.folder import warn_of_damage

    reports, damaged = read_reports(folders)
    if not reports:
        raise InputError("\n".join(damaged.values()))
    for message in damaged.values():
        warn_of_damage(message)
    return list(reports), damaged


def _describe(written: "Written") -> str:
    from repro.render.verdicts import headline
    from repro.report.pages import describe_verification

    if written.report is None:
        return f"{written.folder}: nothing was written. {headline(written.verdict)}"
    title = written.report.title if written.report.cause else written.verdict.signature
    lines = [f"{written.folder}: {title}"]
    for name, run in written.report.verified.items():
        kept = "" if run.date == datetime.date.today().isoformat() else f" (recorded on {run.date})"
        lines.append(f"  {name}  {describe_verification(run)}{kept}")
        lines += [f"    {line}" for line in run.output.splitlines() if run.result == "other_failure"]
    if written.verdict.blame != "compiler":
        lines.append(f"  read issue.md before filing: the blame is {written.verdict.blame}, not compiler")
    return "\n".join(lines)


def _plain(written: "Written") -> dict[str, Any]:
    from repro.store.layout import ISSUE

    fields = ("outcome", "fault", "stage", "blame", "signature", "cause", "reason", "executor")
    verified = written.report.verified if written.report else {}
    return {name: getattr(written.verdict, name) for name in fields} | {
        "folder": written.folder,
        "files": [written.folder / name for name in (ISSUE, *verified) if verified],
        "reproduced": bool(verified) and all(run.result == "reproduced" for run in verified.values()),
        "verified": verified,
    }


def _status(written: "Written", verify: bool) -> int:
    """Return the exit status. A written report is a success; a verified one only if its files reproduced."""
    if written.report is None:
        return _STATUS[written.verdict.outcome]
    results = {run.result for run in written.report.verified.values()} - {"reproduced"}
    return 0 if not verify or not results else NOT_CHECKED if results == {"not_run"} else 1
