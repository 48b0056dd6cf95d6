"""Writing a report's folder, and a folder of reports."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.model import limits
from repro.model.errors import HarnessError, InputError
from repro.model.record import Record
from repro.model.text import read_text
from repro.model.verdict import Verdict
from repro.report.facts import FACTS, ISSUE, PROGRAM, SCRIPT, Report, encode_report, read_report
from repro.report.gathering import case_to_print, gather, leanest, observe
from repro.report.pages import INDEX, INDEX_HEADING, index_for, issue_for
from repro.report.program import program_for
from repro.report.script import script_for
from repro.report.verifying import verify
from repro.store.files import write_atomically


@dataclass(frozen=True)
class Written:
    folder: Path
    verdict: Verdict
    report: Report | None  # None where the case did not fail, and nothing was written


def is_open_compiler_bug(record: Record, release: str) -> bool:
    listed = record.expectation_for(release)
    return record.blame == "compiler" and listed is not None and listed[1].status == "open"


def write_report(harness: Harness, record: Record, folder: Path) -> Written:
    checked, other = observe(harness, record)
    if checked.verdict.outcome != "fault":
        return Written(folder, checked.verdict, None)
    report = gather(harness, record, checked, other)
    earlier = _earlier(folder)
    case = leanest(harness, case_to_print(record, checked), checked)
    write_atomically(folder / SCRIPT, script_for(report, case, checked.kernel))
    if checked.kernel is not None and report.verdict.fault != "init_after_fork":
        write_atomically(folder / PROGRAM, program_for(report, checked.kernel))
    elif earlier is not None:
        (folder / PROGRAM).unlink(missing_ok=True)
    elif (folder / PROGRAM).exists():
        raise InputError(
            f"{folder / PROGRAM} belongs to no report, and this case has no kernel: move it away"
        )
    return _verify_and_save(harness, replace(report, verified=earlier.verified if earlier else {}), folder)


def verify_again(harness: Harness, folder: Path) -> Written:
    return _verify_and_save(harness, read_report(folder), folder)


def one_of_many(job: Callable[[], Written], folder: Path) -> Written:
    """Trouble with one report does not cost the others."""
    try:
        return job()
    except (InputError, HarnessError) as error:
        return Written(folder, Verdict("not_checked", reason=str(error)), None)


def require_free_index(parent: Path) -> None:
    index = parent / INDEX
    if index.exists() and not read_text(index, limits.CASE_FILE_BYTES).startswith(f"{INDEX_HEADING}\n"):
        raise InputError(
            f"{index} is not an index of reports, and would be overwritten: choose another folder"
        )


def write_index(parent: Path) -> None:
    write_atomically(parent / INDEX, index_for(parent))


def _verify_and_save(harness: Harness, report: Report, folder: Path) -> Written:
    report = verify(harness, report, folder)
    write_atomically(folder / ISSUE, issue_for(report, folder))
    write_atomically(folder / FACTS, encode_report(report))
    return Written(folder, report.verdict, report)


def _earlier(folder: Path) -> Report | None:
    try:
        return read_report(folder)
    except InputError:
        return None
