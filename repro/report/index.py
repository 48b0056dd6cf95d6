"""The index of a folder of reports: the ten to file first, and then all of them by reach."""

from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote

from repro.model.errors import InputError
from repro.model.reach import priority
from repro.model.record import Reach
from repro.report.facts import RUNNABLE, SCRIPT, TEST, Report, read_file, read_reports, report_folders
from repro.report.pages import RESULTS, render
from repro.store.files import require_replaceable, write_file
from repro.store.layout import ISSUE

INDEX = "README.md"
FILE_FIRST = 10
_HEADING = "# Bug reports"
_GITHUB_BODY = 65_536  # characters
_SECTIONS: dict[Reach | None, str] = {
    "default": "Met by plain `tvm.compile`, or in a kernel that TVM ships",
    "tuner": "Met by MetaSchedule's stock spaces",
    "manual": "Met only with a schedule, a function or an option of one's own",
    None: "Not for TVM's tracker",
}


def index_for(parent: Path, stale: Collection[Path] = ()) -> str:
    """Return the index of every report in the folder but the `stale` ones."""
    found, damaged = read_reports(folder for folder in report_folders(parent) if folder not in stale)
    reports = dict(sorted(found.items(), key=lambda item: _priority(item[1])))
    rows = {folder: (quote(folder.name), report) for folder, report in reports.items()}
    sections: dict[str, list[tuple[str, Report]]] = {name: [] for name in _SECTIONS.values()}
    for link, report in rows.values():
        sections[_SECTIONS[report.reach if _is_tvms(report) else None]].append((link, report))
    return render(
        "index.md",
        heading=_HEADING,
        first=[rows[folder] for folder in reports if _is_ready(reports[folder], folder)][:FILE_FIRST],
        sections=sections,
        count=len(reports),
        gpus=sorted({name for report in reports.values() for name in report.gpus}),
        damaged=damaged,
        summary=_summary,
        files=RUNNABLE,
    )


def require_free_index(parent: Path) -> None:
    require_replaceable(parent / INDEX, _is_index)


def write_index(parent: Path, stale: Collection[Path] = ()) -> None:
    write_file(parent / INDEX, index_for(parent, stale), _is_index)


def _is_index(path: Path) -> bool:
    return read_file(path).startswith(f"{_HEADING}\n")


def _priority(report: Report) -> tuple[int, ...]:
    # By what the report's own case showed. One with a Relax model goes before its equals.
    shown = [each.symptom for each in report.verdicts if each.symptom]
    has_model = report.road and report.road.is_model
    is_of_one_operator = report.cause is None or report.cause.kind == "workload"
    return *priority(report.reach, shown, report.breaks), not has_model, is_of_one_operator


def _is_tvms(report: Report) -> bool:
    return report.verdict.blame == "compiler" and not report.is_the_toolchains


def _is_ready(report: Report, folder: Path) -> bool:
    """Whether the issue is still to be filed with TVM, and can be pasted as it is."""
    run = report.verified.get(SCRIPT)
    is_settled = report.filed or report.wont_fix or report.duplicate_of
    if is_settled or not _is_tvms(report) or run is None or run.result != "reproduced":
        return False
    try:
        return len(read_file(folder / ISSUE)) <= _GITHUB_BODY
    except InputError:
        return False


def _summary(report: Report, name: str) -> str:
    if (run := report.verified.get(name)) is None:
        return "none"
    if run.result == "reproduced" and name == TEST and report.regression.test:
        return "fails, and can pass" if report.regression.test.control else "fails"
    return RESULTS[run.result] + " (sanitizer)" * (
        run.result == "reproduced" and run.output.startswith("=====")
    )
