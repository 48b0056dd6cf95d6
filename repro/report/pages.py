"""Rendering a report's templates, and its Markdown: issue.md, and the index of a folder of reports."""

import functools
import textwrap
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from repro.devices.registry import traits_of
from repro.model.verdict import CellResult, Verdict
from repro.render import quoting
from repro.render.verdicts import describe_access
from repro.report import facts
from repro.report.facts import (
    PROGRAM,
    RUNNABLE,
    SCRIPT,
    Report,
    Verification,
    read_file,
    read_reports,
    report_folders,
)

INDEX = "README.md"
INDEX_HEADING = "# Bug reports"
_RESULTS = {
    "reproduced": "reproduced",
    "not_reproduced": "did not reproduce",
    "other_failure": "failed in another way",
    "not_run": "not run",
}


def render(template: str, **values: Any) -> str:
    return _environment().get_template(f"{template}.j2").render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    for name in ("anonymous", "one_line", "inline", "code", "link", "fenced", "in_docstring", "in_comment"):
        environment.filters[name] = getattr(quoting, name)
    environment.filters["shorten"] = functools.partial(textwrap.shorten, placeholder=" …")
    environment.globals |= {name: getattr(facts, name) for name in ("CANNOT_TEST", "PROGRAM", "TEST")}
    return environment


def issue_for(report: Report, folder: Path) -> str:
    return render(
        "issue.md",
        report=report,
        script=read_file(folder / SCRIPT),
        has_program=PROGRAM in report.verified,
        accesses=[describe_access(access) for access in report.verdict.evidence.accesses],
        describe_cell=_describe_cell,
        describe_verification=describe_verification,
        witness=_seen_by,
    )


def index_for(parent: Path) -> str:
    by_folder, damaged = read_reports(report_folders(parent))
    reports = [(quote(folder.name), report) for folder, report in by_folder.items()]
    reports.sort(key=lambda entry: (_severity(entry[1]), entry[1].verdict.fault or "", entry[0]))
    return render(
        "index.md", heading=INDEX_HEADING, reports=reports, damaged=damaged, summary=_summary, files=RUNNABLE
    )


def describe_verification(verification: Verification) -> str:
    result = _RESULTS[verification.result]
    if verification.result == "not_run":
        return f"{result} ({verification.output.replace('not tested: ', '')})"
    return f"{result} on {verification.device}" if verification.device else f"{result}, with no GPU"


def _summary(verification: Verification | None) -> str:
    if verification is None:
        return "none"
    sanitized = verification.result == "reproduced" and verification.output.startswith("=========")
    return _RESULTS[verification.result] + " (sanitizer)" * sanitized


def _severity(report: Report) -> int:
    """Return a sort key that puts silent faults first, then launch errors, then the rest."""
    if report.verdict.fault in ("wrong_result", "data_race") or report.sanitizer:
        return 0
    return 1 if report.verdict.stage == "launch" else 2


def _seen_by(verdict: Verdict) -> str:
    if verdict.stage in ("schedule", "lower", "compile") and verdict.outcome == "fault":
        return "The compiler, with no kernel run"
    if traits_of(verdict.executor).is_hardware:
        return f"A GPU ({verdict.ran_on.get('device', 'none found')})"
    if verdict.stage == "load":
        return "nvJitLink, with no GPU"
    return "kernel-repro's CPU executor, which runs the generated CUDA source on the host"


def _describe_cell(cell: CellResult) -> str:
    if cell.outcome != "fault":
        return cell.outcome.replace("_", " ")
    always = " (as for any kernel)" * (cell.fault == "init_after_fork")
    return f"{cell.fault}, {cell.failures} of {cell.runs}{always}"
