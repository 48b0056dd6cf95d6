"""A report's folder, written so that neither a user's edit nor another GPU's result is lost."""

import contextlib
from pathlib import Path

from repro.model.cause import Cause
from repro.model.checked import Checked
from repro.model.errors import InputError
from repro.model.verdict import Verdict
from repro.report.facts import (
    FACTS,
    RUNNABLE,
    Report,
    anonymised,
    digest_of,
    encode_report,
    read_file,
    read_report,
)
from repro.report.pages import issue_for
from repro.report.program import holds_kernel
from repro.store.files import require_replaceable, set_aside, write_file
from repro.store.layout import ISSUE

NAMES = (FACTS, ISSUE, *RUNNABLE)
_VERSIONS = ("tvm", "tvm_ffi")


class ReportFolder:
    """Writes the files of one report. It refuses a folder that has files of those names but no report.

    A file is set aside before it changes if it was edited, or ran on another GPU than `own_gpu`. So are
    report.json and issue.md, before they lose such a GPU's results.
    """

    def __init__(self, path: Path, own_gpu: str | None = None) -> None:
        self.path, self._own_gpu = path, own_gpu
        self.earlier: Report | None = None
        with contextlib.suppress(InputError):
            self.earlier = read_report(path)
        for name in NAMES:
            require_replaceable(path / name, lambda path: self.earlier is not None)
        runs = self.earlier.verified if self.earlier else {}
        self._to_keep = {name for name, run in runs.items() if run.device not in (None, own_gpu)}
        self._to_keep |= {name for name in (ISSUE, *RUNNABLE) if not self._is_as_written(name)}
        self._to_keep = {name for name in self._to_keep if (path / name).exists()}

    def text_of(self, name: str) -> str | None:
        """Return a file's text, or None if it is missing or cannot be read."""
        try:
            return read_file(self.path / name)
        except InputError:
            return None

    def put(self, name: str, text: str | None) -> None:
        """Write a file, or for None remove it."""
        path = self.path / name
        if name in self._to_keep and (text is None or self.text_of(name) != text):
            set_aside(path)
            self._to_keep.remove(name)
        if text is None:
            path.unlink(missing_ok=True)
        else:
            write_file(path, text, is_ours=lambda path: True)

    def save(self, report: Report) -> Report:
        """Write issue.md and report.json, and return the report as it was written."""
        report = anonymised(report)
        if self.earlier and _loses_gpu_results(anonymised(self.earlier), report, self._own_gpu):
            self._to_keep |= {name for name in (ISSUE, FACTS) if (self.path / name).exists()}
        self.put(ISSUE, issue_for(report, self.path))
        self.put(FACTS, encode_report(report))
        return report

    def _is_as_written(self, name: str) -> bool:
        if self.earlier is None or (text := self.text_of(name)) is None:
            return False
        if name == ISSUE:
            with contextlib.suppress(InputError):
                return text == issue_for(self.earlier, self.path)
            return False
        # An older report has only the digests of the files as they were last run.
        digests = self.earlier.generated or {file: run.digest for file, run in self.earlier.verified.items()}
        return digest_of(text) == digests.get(name)


def saw_a_gpu(*verdicts: Verdict | None) -> bool:
    return any("device" in verdict.ran_on for verdict in verdicts if verdict)


def verdicts_still_hold(earlier: Report, program: str | None, checked: Checked, cause: Cause | None) -> bool:
    """Whether a GPU's verdicts in an earlier report of a case describe what a run with no GPU has just seen.

    That needs the same TVM, cause and blame, a symptom that the report lists, and the kernel of its
    repro.cu, whose text is `program`.
    """
    then, now = earlier.verdict, checked.verdict
    return (
        saw_a_gpu(*earlier.verdicts)
        and all(then.ran_on.get(name) == now.ran_on.get(name) for name in _VERSIONS)
        and (earlier.cause, then.blame) == (cause, now.blame)
        and now.symptom in earlier.symptoms
        and (checked.kernel is None or holds_kernel(program or "", checked.kernel))
    )


def _loses_gpu_results(earlier: Report, report: Report, own_gpu: str | None) -> bool:
    """Whether `report` lacks a verdict or a run that `earlier` has from another GPU than this machine's."""
    lost = {it.ran_on.get("device") for it in earlier.verdicts if it not in report.verdicts}
    lost |= {run.device for name, run in earlier.verified.items() if run != report.verified.get(name)}
    return bool(lost - {None, own_gpu})
