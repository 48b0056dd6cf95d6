"""What `repro report` does: writing reports, verifying them again, and updating their marks."""

import dataclasses
import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from repro.check.functions import Choices
from repro.check.harness import Harness
from repro.check.loading import load_to_keep
from repro.compilers.tvm.printing import needs_intrinsics
from repro.model.casefile import name_of, read_record
from repro.model.errors import HarnessError, InputError
from repro.model.reach import reach_shown_by, widest_case
from repro.model.record import Record, symptoms_of
from repro.model.verdict import Verdict, is_run_time
from repro.render.verdicts import headline
from repro.report import facts
from repro.report.facts import FACTS, PROGRAM, SCRIPT, TEST, Report, Verification, digest_of, read_report
from repro.report.folder import NAMES, ReportFolder, saw_a_gpu, verdicts_still_hold
from repro.report.gathering import (
    Observed,
    for_variants,
    gather,
    observe,
    observe_road,
    symptoms_for,
    with_marks_of,
)
from repro.report.pages import describe_verification
from repro.report.program import program_for
from repro.report.regression.facts import Regression
from repro.report.regression.writer import regression_for
from repro.report.remedies import near_passing, stored_nearest
from repro.report.script import script_for
from repro.report.verifying import device_for, result_to_keep, verify
from repro.store.dedup import is_open, representatives
from repro.store.files import require_replaceable
from repro.store.folder import Store, warn_of_damage
from repro.store.index import Index
from repro.store.layout import ISSUE


@dataclass(frozen=True)
class Written:
    folder: Path
    verdict: Verdict
    report: Report | None  # None where the case did not fail, and nothing was written
    no_road: str | None = None  # why the case that shows the defect's reach is not the one in the report

    def in_words(self) -> str:
        if self.report is None:
            return f"{self.folder}: nothing was written. {headline(self.verdict)}"
        title = self.report.title if self.report.cause or self.report.road else self.verdict.signature
        lines = [f"{self.folder}: {title}"]
        for name, run in self.report.verified.items():
            kept = "" if run.date == datetime.date.today().isoformat() else f" (recorded on {run.date})"
            lines.append(f"  {name}  {describe_verification(run)}{kept}")
            lines += [f"    {line}" for line in run.output.splitlines() if run.result == "other_failure"]
        if self.report.regression.no_test:
            lines.append(f"  there is no {TEST}, because {self.report.regression.no_test}")
        if self.no_road:
            lines.append(f"  the case that should show its reach is left out: {self.no_road}")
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
            "title": self.report and self.report.title,
            "reach": self.report and self.report.reach,
            "no_road": self.no_road,
        }


Jobs = list[Callable[[], Written]]
Damaged = dict[Path, str]  # the files that could not be read, and why


def bugs_to_report(stored: Mapping[Path, Record], release: str) -> dict[Path, Record]:
    """Return one case for each open defect of TVM or of the toolchain, but none that won't be fixed."""
    bugs = {
        path: record
        for path, record in stored.items()
        if is_open(record, release)
        and (record.blame == "compiler" or (record.cause and record.cause.kind == "toolchain"))
    }
    return {path: bugs[path] for path in representatives(bugs, release) if not bugs[path].wont_fix}


def write_report(
    harness: Harness, record: Record, folder: Path, duplicates: Sequence[Record] = ()
) -> Written:
    """Check the case, write its report and run the reproducers.

    The script is that of the case by which most users meet the defect, and the test that of the record's own.
    With no GPU, the verdicts that a GPU gave in an earlier report of the case are kept while they still hold.
    """
    if record.case.is_raw and record.case.target.kind != "cuda":
        raise InputError("a raw kernel has a report only if it is CUDA")
    files = _open(harness, folder)
    own = observe(harness, record)
    if own.checked.verdict.outcome != "fault":
        return Written(folder, own.checked.verdict, None)
    road = observe_road(harness, record, own, duplicates)
    shown, no_road = (own, road) if isinstance(road, str) else (road, None)
    earlier = files.earlier if files.earlier and _is_of(files.earlier, record) else None
    keeps_verdicts = (
        earlier is not None
        and not saw_a_gpu(shown.checked.verdict, shown.other)
        and verdicts_still_hold(
            earlier, files.text_of(PROGRAM), shown.checked, shown.traced.cause or own.traced.cause
        )
    )
    judged = dataclasses.replace(for_variants(harness, own), case=own.printed)
    nearest = near_passing(harness, record, judged) if shown is own else None
    report = gather(harness, record, own, shown, nearest, earlier if keeps_verdicts else None)
    report = replace(report, verified=earlier.verified if earlier else {})
    if files.earlier is None:
        # So that the folder is a report's even if this is cut short.
        files.put(FACTS, facts.encode_report(report))
    symptoms = symptoms_for(harness, record, list(filter(None, (own.checked.verdict, own.other))))
    regression = regression_for(
        harness,
        own.checked,
        own.traced,
        own.printed,
        report.flaw,
        symptoms,
        nearest or stored_nearest(record),
    )
    report = _with_reproducers(harness, _with_test(harness, report, regression, files), shown, files)
    return dataclasses.replace(_saved(report, files), no_road=no_road)


def _with_test(harness: Harness, report: Report, regression: Regression, files: ReportFolder) -> Report:
    """Write the test, and record the run that its writer has made."""
    test = regression.test
    report = _put(report, files, TEST, test.text if test else None)
    verified = {name: run for name, run in report.verified.items() if name != TEST}
    if test is None:
        return replace(report, regression=regression, verified=verified)
    run = Verification(
        "reproduced" if test.failed else "not_run",
        f"python {TEST}",
        test.output if test.failed else "not tested: this needs a GPU",
        digest_of(test.text),
        datetime.date.today().isoformat(),
        device_for(harness, report) if test.needs_gpu else None,
        harness.tvm.versions()["tvm"],
    )
    run = result_to_keep(report.verified.get(TEST), run)
    is_earlier = files.earlier is not None and run is files.earlier.verified.get(TEST)
    kept = files.earlier.regression.test if files.earlier and is_earlier else None
    regression = replace(regression, test=kept or replace(test, text=""))
    return replace(report, regression=regression, verified={TEST: run, **verified})


def _with_reproducers(harness: Harness, report: Report, shown: Observed, files: ReportFolder) -> Report:
    """Write and run repro.cu and repro.py. One that misses a fault at run time is written again.

    A model's script first tries NumPy in place of LLVM, which may share the fault. After that, the file says
    that a GPU need not show it.
    """
    kernel = shown.checked.kernel
    has_program = report.target.kind == "cuda" and report.verdict.fault != "init_after_fork"
    writers: dict[str, Callable[[Report], str | None]] = {
        PROGRAM: lambda report: program_for(report, kernel) if kernel and has_program else None,
        SCRIPT: lambda report: script_for(report, shown.printed, kernel),  # a raw kernel's builds the program
    }

    def written(report: Report, name: str) -> Report:
        return verify(harness, _put(report, files, name, writers[name](report)), files.path, [name])

    def misses(report: Report, name: str) -> bool:
        is_missed = name in report.verified and report.verified[name].result == "not_reproduced"
        return is_missed and name not in report.unseen and is_run_time(report.verdict.symptom)

    for name in writers:
        report = written(report, name)
        is_model = name == SCRIPT and report.road and report.road.is_model
        if is_model and report.shows_in_values and misses(report, name):
            report = written(replace(report, llvm_misses_it=True), name)
        if misses(report, name):
            report = written(replace(report, unseen=(*report.unseen, name)), name)
    return report


def _put(report: Report, files: ReportFolder, name: str, text: str | None) -> Report:
    files.put(name, text)
    generated = {file: digest for file, digest in report.generated.items() if file != name}
    return replace(report, generated=generated if text is None else generated | {name: digest_of(text)})


def _is_of(report: Report, record: Record) -> bool:
    road = record.reached_by and digest_of(record.reached_by)
    return (report.case_digest, report.road_digest) == (digest_of(record.case), road)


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


def _open(harness: Harness, folder: Path) -> ReportFolder:
    return ReportFolder(folder, harness.gpu.name if harness.gpu else None)


def _saved(report: Report, files: ReportFolder) -> Written:
    report = files.save(report)
    return Written(files.path, report.verdict, report)


def jobs_to_write(
    harness: Harness, case: Path, output: Path, many: bool, choices: Choices
) -> tuple[Jobs, Damaged]:
    """Return a job for the case or, with `many`, for each open defect in its folder, the slowest first."""
    if not many:
        record = load_to_keep(case, harness, choices)
        for name in NAMES:
            require_replaceable(output / name, lambda path: not path.samefile(case))
        return [partial(write_report, harness, record, output)], {}
    records, damaged = Store(case).read()
    index = Index(records)
    work: dict[str, Callable[[], Written]] = {}
    for path, record in sorted(bugs_to_report(records, harness.tvm.release).items(), key=_slowest_first):
        name, folder = name_of(path), output / name_of(path)
        if name in work or name in ("", ".", ".."):
            raise InputError(f"{path}: rename it, since its report's folder needs a name of its own")
        job = partial(write_report, harness, record, folder, index.marked_as_one(path))
        work[name] = partial(_catching_errors, job, folder)
    if not work:
        raise InputError(f"{case} holds no open compiler bug; to report another case, name its file")
    return list(work.values()), damaged


def _slowest_first(entry: tuple[Path, Record]) -> tuple[bool, ...]:
    """Return a sort key for a report's likely cost, so that no core waits for a long one at the end."""
    case, symptoms = widest_case(entry[1]), symptoms_of(entry[1])
    reach = reach_shown_by(case)
    registers_intrinsics = reach == "tuner" or needs_intrinsics(case.steps)  # which takes tens of seconds
    is_sanitized = any(symptom.fault in ("data_race", "illegal_address") for symptom in symptoms)
    return not registers_intrinsics, not is_sanitized, reach == "manual", not any(map(is_run_time, symptoms))


def why_stale(record: Record | None) -> str:
    """Return why a folder of reports no longer needs the report of this stored case, or of none."""
    if record is None:
        return "the store has no case of that name"
    if record.duplicate_of:
        return f"its case is a duplicate of {record.duplicate_of}"
    return "its defect won't be fixed" if record.wont_fix else "its case is no open defect of its own"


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
