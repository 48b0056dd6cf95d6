"""Rendering a report's templates, and issue.md."""

import functools
import re
import textwrap
from pathlib import Path
from typing import Any

import jinja2

from repro.devices.registry import traits_of
from repro.model.verdict import CellResult, Verdict, is_run_time
from repro.render import quoting
from repro.render.verdicts import error_line, matrix_worth_showing
from repro.report import facts
from repro.report.facts import SCRIPT, TEST, Report, Verification, read_file

RESULTS = {
    "reproduced": "reproduced",
    "not_reproduced": "did not reproduce",
    "other_failure": "failed in another way",
    "not_run": "not run",
}
_WIDTH = 200  # of a quoted line
_ENDING = "# A plain run need not show this fault, so it has not passed yet."
_FIRST_IMPORT = re.compile(r"^(?=import |from )", re.MULTILINE)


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
    for name in ("one_line", "inline", "prose", "code", "link", "fenced", "in_docstring", "in_comment"):
        environment.filters[name] = getattr(quoting, name)
    environment.filters |= {"anonymous": quoting.anonymous, "first_lines": _first_lines}
    environment.filters["shorten"] = functools.partial(textwrap.shorten, placeholder=" …")
    names = ("CANNOT_TEST", "DIFF_LINES", "HANG_SECONDS", "PROGRAM", "SCRIPT", "TEST")
    environment.globals |= {name: getattr(facts, name) for name in names} | {"ENDING": _ENDING}
    return environment


def issue_for(report: Report, folder: Path) -> str:
    """Return issue.md, which holds the reproducer and so needs no other file.

    That is the script. If no GPU has shown the fault and the test has, the test stands in its place, or
    beside a script that shows how users meet the defect once a GPU has missed it there.
    """
    verdict, run, test = report.verdict, report.verified.get(SCRIPT), report.regression.test
    has_reproduced = run is not None and run.result == "reproduced"
    is_missed = SCRIPT in report.unseen and not has_reproduced and (not report.road or (run and run.device))
    has_test = bool(is_missed and TEST in report.verified and test and test.failed and not test.needs_gpu)
    names = [SCRIPT] * (report.road is not None or not has_test) + [TEST] * has_test
    return render(
        "issue.md",
        report=report,
        texts={name: _essence(read_file(folder / name)) for name in names},
        # The harness's message is the better one for an error: a script's comes with pages of IR.
        has_own_output=has_reproduced and (is_run_time(verdict.symptom) or report.changes_a_type),
        cells_differ=matrix_worth_showing(verdict.cells) or verdict.fault == "init_after_fork",
        describe_cell=_describe_cell,
        describe_verification=describe_verification,
        witness=_seen_by,
        executor_in_words=_executor_in_words,
    )


def describe_verification(verification: Verification) -> str:
    result = RESULTS[verification.result]
    if verification.result == "not_run":
        return f"{result} ({verification.output.replace('not tested: ', '')})"
    return f"{result} on {verification.device}" if verification.device else f"{result}, with no GPU"


def _essence(code: str) -> str:
    """Return a file without its heading, and without the ending that only settles a script's exit status."""
    return _FIRST_IMPORT.split(code, 1)[-1].partition(f"\n{_ENDING}\n")[0]


def _first_lines(message: str, count: int) -> str:
    """Return the start of a message or, if the line that says what is wrong comes later, that line too."""
    lines = [line.rstrip() for line in message.splitlines() if line.strip(" ^")]
    error = error_line(message).strip()
    if lines and not any(error.rstrip("… ") in line for line in lines[:count]):
        lines = [lines[0], "…", error]
    return "\n".join(line[:_WIDTH] + " …" * (len(line) > _WIDTH) for line in lines[:count])


def _seen_by(verdict: Verdict) -> str:
    if "device" in verdict.ran_on:
        return verdict.ran_on["device"]
    return "nvJitLink, with no GPU" if verdict.stage == "load" else _executor_in_words(verdict.executor)


def _executor_in_words(executor: str | None) -> str:
    traits = traits_of(executor)
    return f"the {traits.title}" if traits.is_hardware else "a CPU simulator"


def _describe_cell(cell: CellResult) -> str:
    if cell.outcome != "fault":
        return cell.outcome.replace("_", " ")
    always = " (as for any kernel)" * (cell.fault == "init_after_fork")
    return f"{cell.fault}, {cell.failures} of {cell.runs}{always}"
