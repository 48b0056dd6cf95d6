"""What `repro report` does: writing reports, verifying them again, and updating their marks."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from repro.check.functions import Choices
from repro.check.harness import Harness
from repro.check.loading import load_to_keep
from repro.model.casefile import name_of, read_record
from repro.model.errors import HarnessError, InputError
from repro.model.record import Record
from repro.model.verdict import Verdict, is_run_time
from repro.render.verdicts import headline
from repro.report import facts
from repro.report.facts import FACTS, PROGRAM, SCRIPT, TEST, Report, digest_of, read_report
from repro.report.folder import NAMES, ReportFolder, saw_a_gpu, verdicts_still_hold
from repro.report.gathering import case_to_print, gather, observe, with_marks_of, without_needless_regions
from repro.report.pages import INDEX, INDEX_HEADING, describe_verification, index_for
from repro.report.program import program_for
from repro.report.script import regression_test_for, script_for
from repro.report.verifying import verify
from repro.store.dedup import representatives
from repro.store.files import require_replaceable, write_file
from repro.store.folder import Store, warn_of_damage
from repro.store.layout import ISSUE


@dataclass(frozen=True)
class Written:
    folder: Path
    verdict: Verdict
    report: Report | None  # None where the case did not fail, and nothing was written

    def in_words(self) -> str:
        if self.report is None:
            return f"{self.folder}: nothing was written. {headline(self.verdict)}"
        title = self.report.title if self.report.cause else self.verdict.signature
        lines = [f"{self.folder}: {title}"]
        for name, run in self.report.verified.items():
            kept = "" if run.date == datetime.date.today().isoformat() else f" (recorded on {run.date})"
            lines.append(f"  {name}  {describe_verification(run)}{kept}")
            lines += [f"    {line}" for line in run.output.splitlines() if run.result == "other_failure"]
        if self.verdict.blame != "compiler":
            lines.append(f"  read issue.md before filing: the blame is {self.verdict.blame}, not compiler")
        return "\n".join(lines)

    def plain(self) -> dict[str, Any]:
        fields = ("outcome", "fault", "stage", "blame", "signature", "cause", "reason", "executor")
        verified = self.report.verified if self.report else {}
        return {name: getattr(self.verdict, name) for name in fields} | {
            "folder": self.folder,
            "files": [self.folder / name for name in (ISSUE, *verified) if verified],
            "reproduced": bool(verified) and all(run.result == "reproduced" for run in verified.values()),
            "verified": verified,
        }


Jobs = list[Callable[[], Written]]
Damaged = dict[Path, str]  # the files that could not be read, and why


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
        raise InputError("reports are only for CUDA: try this case with `repro shrink --target cuda`")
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
        files.put(FACTS, facts.encode_report(report))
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


def _catching_errors(job: Callable[[], Written], folder: Path) -> Written:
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
    return facts.read_file(path).startswith(f"{INDEX_HEADING}\n")


def _open(harness: Harness, folder: Path) -> ReportFolder:
    return ReportFolder(folder, harness.gpu.name if harness.gpu else None)


def _saved(report: Report, files: ReportFolder) -> Written:
    report = files.save(report)
    return Written(files.path, report.verdict, report)


def jobs_to_write(
    harness: Harness, case: Path, output: Path, many: bool, choices: Choices
) -> tuple[Jobs, Damaged]:
    """Return a job for the case or, with `many`, for each open compiler defect in its folder."""
    if not many:
        record = load_to_keep(case, harness, choices)
        for name in NAMES:
            require_replaceable(output / name, lambda path: not path.samefile(case))
        return [partial(write_report, harness, record, output)], {}
    records, damaged = Store(case).read()
    work: dict[str, Callable[[], Written]] = {}
    for path, record in bugs_to_report(records, harness.tvm.release).items():
        name, folder = name_of(path), output / name_of(path)
        if name in work or name in ("", ".", ".."):
            raise InputError(f"{path}: rename it, since its report's folder needs a name of its own")
        work[name] = partial(_catching_errors, partial(write_report, harness, record, folder), folder)
    if not work:
        raise InputError(f"{case} holds no open compiler bug; to report another case, name its file")
    return list(work.values()), damaged


def jobs_to_verify(harness: Harness, path: Path, many: bool) -> tuple[Jobs, Damaged]:
    folders = facts.report_folders(path) if many else [path]
    if not folders:
        raise InputError(f"{path} holds no report: there is no {FACTS} in it or in its folders")
    readable, damaged = _readable(folders)
    jobs = {folder: partial(verify_again, harness, folder) for folder in readable}
    return [partial(_catching_errors, job, folder) if many else job for folder, job in jobs.items()], damaged


def _readable(folders: list[Path]) -> tuple[list[Path], Damaged]:
    """Return the folders whose report.json can be read, and the damaged files. Raise if none can."""
    reports, damaged = facts.read_reports(folders)
    if not reports:
        raise InputError("\n".join(damaged.values()))
    for message in damaged.values():
        warn_of_damage(message)
    return list(reports), damaged


def reported_cases(case: Path, output: Path, many: bool) -> tuple[dict[Path, Record], Damaged]:
    """Return the cases that have a report in `output`, by the report's folder."""
    if many:
        stored, damaged = Store(case).read()
        records = {output / name_of(path): record for path, record in stored.items()}
    else:
        records, damaged = {output: read_record(case)}, {}
    folders = [folder for folder in records if (folder / FACTS).exists()]
    if not folders:
        raise InputError(f"{output} holds no report of {case}; write it without --marks-only")
    readable, unreadable = _readable(folders)
    return {folder: records[folder] for folder in readable}, damaged | unreadable
