"""Writing a report's folder, and a folder of reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.model.errors import HarnessError, InputError
from repro.model.record import Record
from repro.model.verdict import Verdict, is_run_time
from repro.report.facts import (
    FACTS,
    PROGRAM,
    SCRIPT,
    TEST,
    Report,
    digest_of,
    encode_report,
    read_file,
    read_report,
)
from repro.report.folder import NAMES, ReportFolder, saw_a_gpu, verdicts_still_hold
from repro.report.gathering import case_to_print, gather, observe, with_marks_of, without_needless_regions
from repro.report.pages import INDEX, INDEX_HEADING, index_for
from repro.report.program import program_for
from repro.report.script import regression_test_for, script_for
from repro.report.verifying import verify
from repro.store.dedup import representatives
from repro.store.files import require_replaceable, write_file


@dataclass(frozen=True)
class Written:
    folder: Path
    verdict: Verdict
    report: Report | None  # None where the case did not fail, and nothing was written


def bugs_to_report(stored: Mapping[Path, Record], release: str) -> dict[Path, Record]:
    """Return one CUDA case for each open compiler defect. A case with no cause is a defect of its own."""
    bugs = {}
    for path, record in stored.items():
        is_open = (listed := record.expectation_for(release)) and listed[1].status == "open"
        if is_open and record.blame == "compiler" and record.case.target.kind == "cuda":
            bugs[path] = record
    return {path: bugs[path] for path in representatives(bugs, release)}


def write_report(harness: Harness, record: Record, folder: Path) -> Written:
    """Check the case, write its report and run the reproducers.

    With no GPU, the verdicts that a GPU gave in an earlier report of the case are kept while they still hold.
    """
    if record.case.target.kind != "cuda":
        raise InputError(
            "reports are only for CUDA; see if this fails there with `repro shrink --target cuda`"
        )
    files = _open(harness, folder)
    checked, other = observe(harness, record)
    if checked.verdict.outcome != "fault":
        return Written(folder, checked.verdict, None)
    traced = harness.trace(checked, show=True)
    earlier = files.earlier if files.earlier and files.earlier.case_digest == digest_of(record.case) else None
    keeps_verdicts = (
        earlier is not None
        and not saw_a_gpu(checked.verdict, other)
        and verdicts_still_hold(earlier, files.text_of(PROGRAM), checked, traced.cause)
    )
    report = gather(harness, record, checked, other, traced, earlier if keeps_verdicts else None)
    report = replace(report, verified=earlier.verified if earlier else {})
    if files.earlier is None:
        # So that the folder is a report's even if this is cut short.
        files.put(FACTS, encode_report(report))
    case, kernel = without_needless_regions(harness, case_to_print(record, checked), checked), checked.kernel

    def put(report: Report, name: str, text: str | None) -> Report:
        generated = {file: digest for file, digest in report.generated.items() if file != name}
        files.put(name, text)
        if text is not None:
            generated[name] = digest_of(text)
        return verify(harness, replace(report, generated=generated), folder, [name])

    def result(name: str) -> str | None:
        return report.verified[name].result if name in report.verified else None

    test = regression_test_for(report, case, kernel, traced.shown)
    if test is not None:  # users run it with the script beside it, so it is verified that way
        files.put(SCRIPT, script_for(replace(report, generated={TEST: digest_of(test)}), case, kernel))
    report = put(report, TEST, test)
    if result(TEST) in ("not_reproduced", "other_failure"):  # a test that misses the fault would mislead
        report = put(report, TEST, None)
    has_program = kernel is not None and report.verdict.fault != "init_after_fork"
    writers: dict[str, Callable[[], str | None]] = {
        PROGRAM: lambda: program_for(report, kernel) if kernel and has_program else None,
        SCRIPT: lambda: script_for(report, case, kernel),  # a raw kernel's builds the program
    }
    for name, writer in writers.items():
        report = put(report, name, writer())
        is_missed = result(name) == "not_reproduced" and name not in report.unseen
        if is_missed and is_run_time(report.verdict.symptom):
            report = replace(report, unseen=(*report.unseen, name))
            report = put(report, name, writer())
    return _saved(report, files)


def verify_again(harness: Harness, folder: Path) -> Written:
    report, files = read_report(folder), _open(harness, folder)
    return _saved(verify(harness, report, folder), files)


def update_marks(records: Mapping[Path, Record]) -> list[Path]:
    """Copy each case's marks into the report in its folder, and return the folders that changed.

    Nothing is run, so what other machines saw stays. No file changes unless each report is of its case.
    """
    outdated = {}
    for folder, record in records.items():
        report = read_report(folder)
        if report.case_digest != digest_of(record.case):
            raise InputError(f"{folder} is the report of another case; write it again without --marks-only")
        if (marked := with_marks_of(record, report)) != report:
            outdated[folder] = marked
    return [_saved(report, ReportFolder(folder)).folder for folder, report in outdated.items()]


def require_not_an_output(source: Path, folder: Path) -> None:
    for name in NAMES:
        require_replaceable(folder / name, lambda path: not path.samefile(source))


def catching_errors(job: Callable[[], Written], folder: Path) -> Written:
    """Run the job, and turn an error into `not_checked`, so that it does not stop the other reports."""
    try:
        return job()
    except (InputError, HarnessError) as error:
        return Written(folder, Verdict("not_checked", reason=str(error)), None)


def require_free_index(parent: Path) -> None:
    require_replaceable(parent / INDEX, _is_index)


def write_index(parent: Path) -> None:
    write_file(parent / INDEX, index_for(parent), _is_index)


def _is_index(path: Path) -> bool:
    return read_file(path).startswith(f"{INDEX_HEADING}\n")


def _open(harness: Harness, folder: Path) -> ReportFolder:
    return ReportFolder(folder, harness.gpu.name if harness.gpu else None)


def _saved(report: Report, files: ReportFolder) -> Written:
    report = files.save(report)
    return Written(files.path, report.verdict, report)
