"""The reader of what MetaSchedule's and Ansor's task schedulers print: their steps and tables."""

import re

from repro.triage.finding import Finding
from repro.triage.logs import ParsedLogs
from repro.triage.readers.metaschedule_log import task_label
from repro.triage.rules import log_rules
from repro.triage.text.page import Page

PICKED = re.compile(rb'picksTask#(\d{1,9}):"?([\w.\-]{0,300})')
SENT = re.compile(rb"Sending\d{1,9}sample\(s\)to(builder|runner)")
UPDATED = re.compile(rb"\[Updated\]Task#")
FINISHED = re.compile(rb"Remainingtask\(s\):(\d)")
TOTALS = re.compile(
    rb"Estimatedtotallatency:(?P<ms>-|[\d.]{1,30})msTrials:(?P<done>\d)"
    rb"|Totaltrials:(?P<trials>\d{1,9})(?:Totallatency\(us\):(?P<us>0\.|\d))?"
)

_ROW_WITH_NO_SPEED = re.compile(rb"\|([\w.]{1,300})\|(?:\d{1,30}\|\d{1,9}\|N/A\|N/A\|N/A|-\|-)\|[1-9]")
_ROW_WITH_A_SPEED = re.compile(rb"\|\d{1,20}\.\d{1,9}\|\d{1,20}\.\d{1,9}\|[1-9]")


class SchedulerReader:
    """Keeps a file's RunProgress up to date."""

    def __init__(self, file: str, logs: ParsedLogs) -> None:
        self._file, self._logs, self._progress = file, logs, logs.progress_of(file)
        self._task = "a task"
        self._nothing_succeeded: Finding | None = None

    def picked(self, page: Page, match: re.Match[bytes], end: int) -> int:
        self._task = task_label(match[1], match[2])
        return self._step(page, match, f"searching for schedules of {self._task}")

    def sent(self, page: Page, match: re.Match[bytes], end: int) -> int:
        doing = "building" if match[1] == b"builder" else "running"
        return self._step(page, match, f"{doing} a batch of {self._task}")

    def updated(self, page: Page, match: re.Match[bytes], end: int) -> int:
        self._progress.measured = True
        return self._step(page, match, "choosing the next task")

    def finished(self, page: Page, match: re.Match[bytes], end: int) -> int:
        self._progress.finished = match[1] == b"0"
        return self._step(page, match, "" if self._progress.finished else "choosing the next task")

    def totals(self, page: Page, match: re.Match[bytes], end: int) -> int:
        """Read a table of tasks. MetaSchedule's total omits tasks with no success, so it may stay at 0."""
        progress, flat = self._progress, page.flat
        table = flat[flat.rfind(b"rials", 0, match.start()) + 1 : match.start()]
        has_trials = int(match["done"] or match["trials"]) > 0
        has_latency = (match["ms"] or match["us"]) not in (None, b"-", b"0")
        progress.line = page.line_at(match.start())
        progress.failed_tasks = [
            f"task {name.decode()}" if name.isdigit() else name.decode()
            for name in _ROW_WITH_NO_SPEED.findall(table)
        ]
        progress.measured |= has_trials or bool(progress.failed_tasks)
        progress.started |= not progress.measured
        progress.has_results |= (has_trials and has_latency) or _ROW_WITH_A_SPEED.search(table) is not None
        self._nothing_succeeded = None
        if progress.failed_tasks or (not has_trials and (progress.measured or progress.finished)):
            self._nothing_succeeded = Finding(
                file=self._file,
                line=progress.line,
                rule=log_rules.FAILURES_ELSEWHERE,
                reason=f"The table shows no speed for {'some' if progress.has_results else 'any'} task.",
            )
        return match.end()

    def finish(self) -> None:
        """Report a last table in which a task, or the whole run, has no successful trial."""
        if self._nothing_succeeded and (self._progress.measured or self._progress.finished):
            self._logs.add(self._nothing_succeeded)

    def _step(self, page: Page, match: re.Match[bytes], step: str) -> int:
        self._progress.line, self._progress.step = page.line_at(match.start()), step
        return match.end()
