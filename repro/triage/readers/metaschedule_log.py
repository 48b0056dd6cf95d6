"""The reader of MetaSchedule's task logs, from TVM 0.9 on."""

import re
from typing import cast, get_args

from repro.compilers.diagnosis import rule_named
from repro.model.verdict import Fault
from repro.triage import limits
from repro.triage.finding import Finding, Phase, Task
from repro.triage.logs import ParsedLogs, TimedTrial
from repro.triage.program_traits import traits_in
from repro.triage.readers.recognise import recognise
from repro.triage.roles import RoleTracker
from repro.triage.rules import log_rules
from repro.triage.text.page import Page

TRIAL = re.compile(
    rb"Trial#(\d{1,9}):(?:((?:[A-Za-z]{1,20}:[\w.]{1,40}?){0,3}GFLOPs|GF?L?O?P?$)|(Errorin(building"
    rb"|running)?:?|Er?r?o?r?i?$)|$)"
)
TASK = re.compile(rb'InitializingTask#(\d{1,9}):"?([\w.\-]{0,300})')
HEAD_BYTES = 600  # the time, the source line and the task come before "Trial #"

_LABEL = re.compile(rb"\[(?:Task)?#(\d{1,9}):([^\[\]]{0,300})\]$")
_TIME = re.compile(rb"(\d{4}-\d\d-\d\d)(\d\d:\d\d:\d\d)(?:[.,]\d+)?\[?(?:INFO|DEBUG|WARNING|ERROR)")
_LEVEL = re.compile(rb"\[(?:INFO|DEBUG|WARNING|ERROR)\]")
_OWN_VERDICT = re.compile(r"kernel-repro: (\w+) at \w+ \((.+)\)")
_SAVED = re.compile(rb"savedas[^#]{1,400}?\.repro\.json")
_SCHEDULE_STARTS = (
    b"#fromtvm.script",
    b"@I.ir_module",
    b"@tvm.script.ir_module",
    b"@T.prim_func",
    b"b0=sch.",
)


class TaskLogReader:
    def __init__(self, file: str, logs: ParsedLogs) -> None:
        self._file, self._logs = file, logs
        self._roles: dict[Task, RoleTracker] = {}
        self._label = b""
        self._runs: dict[str, int] = {}  # by task
        self._started: dict[str, str] = {}
        self._task: Task | None = None
        self._last_success = -1  # the number of the trial just read, if it succeeded

    def task(self, page: Page, match: re.Match[bytes], end: int) -> int:
        """Read a task's first entry, and the unscheduled module that follows it in the task's own log."""
        label, progress = task_label(match[1], match[2]), self._logs.progress_of(self._file)
        if int(match[1]) == 0:
            progress.restart()
        progress.started, progress.line = True, page.line_at(match.start())
        progress.step = f"initialising {label}"
        # A second run in a work directory appends to the first one's logs.
        known = self._logs.tasks.get((self._file, "MetaSchedule", (label, self._runs.get(label, 1))))
        if known is not None and known.trials:
            self._runs[label] = known.run + 1
        if len(self._started) < limits.TASKS:
            self._started[label] = _head(page.flat, match.start())[1]
        self._task = None
        module = _schedule_start(page.flat, match.end(), min(end, match.end() + HEAD_BYTES))
        if module is not None:
            task = self._task_named(match[1], match[2])
            if self._logs.for_replay:
                next_entry = _LEVEL.search(page.flat, module, end)
                text = page.original(module, next_entry.end() if next_entry else end)
                task.module = self._logs.pack(text, "workload")
        return match.end()

    def trial(self, page: Page, match: re.Match[bytes], end: int) -> int:
        number, flat = int(match[1]), page.flat
        same_task = self._task is not None and flat.endswith(self._label, 0, match.start())
        if self._task is None or not same_task or not self._label:
            label = _LABEL.search(flat, max(0, match.start() - HEAD_BYTES), match.start())
            self._label = label[0] if label else b""
            self._task = self._task_named(label[1], label[2]) if label else self._task_named(None, b"")
        if match[2]:
            self._succeed(self._task, page, match, same_task and number == self._last_success + 1)
            self._last_success = number
            return match.end()
        self._last_success = -1
        if match[3]:
            return self._fail(self._task, page, match, end)
        self._logs.add_unreadable(self._file, page.line_at(match.start()), "the trial is cut off")
        return end

    def _succeed(self, task: Task, page: Page, match: re.Match[bytes], follows_success: bool) -> None:
        self._logs.add_success(task)
        # A batch is logged in one go, so one entry stands for consecutive successes.
        if not follows_success or match.start() - page.flat.rfind(b"Trial#", 0, match.start()) > HEAD_BYTES:
            self._roles.pop(task, None)
            self._logs.add_timed(TimedTrial(_head(page.flat, match.start())[1], task, None))

    def _fail(self, task: Task, page: Page, match: re.Match[bytes], end: int) -> int:
        flat = page.flat
        schedule = _schedule_start(flat, match.end(), end)
        next_entry = _LEVEL.search(flat, match.end(), schedule or end)
        error_end = next_entry.start() if next_entry else schedule or end
        error = flat[match.end() : error_end]
        # Until December 2022 a failed run was also headed "Error in building".
        phase: Phase = "run" if match[4] != b"building" or b"Runner:" in error[:40] else "build"
        rule, message = recognise(page, match.end(), error_end, phase) or (log_rules.CUT_OFF, "")
        if rule is log_rules.CUT_OFF and error_end < end:
            rule = log_rules.BUILD_FAILED if phase == "build" else log_rules.OTHER_ERROR_NUMBER
            message = page.excerpt(error_end - 1, error_end)
        start, time = _head(flat, match.start())
        has_schedule = schedule is not None and not next_entry
        finding = Finding(
            file=self._file,
            line=page.line_at(start),
            task=task,
            trial=int(match[1]),
            rule=rule,
            message=message,
            phase=phase,
            traits=traits_in(error),
            shows_schedule=has_schedule and flat.find(b"thread", schedule, end) >= 0,
        )
        recent = rule is log_rules.WORKER_ENDED and flat.find(b"sblock", error_end, end) >= 0
        is_isolated = _take_own_verdict(finding, page, match.end(), error_end)
        if not is_isolated:
            self._roles.setdefault(task, RoleTracker()).judge(finding, error, dies_silently=recent)
        if self._logs.for_replay and schedule and not next_entry:
            self._logs.keep(finding, "task log", page.original(schedule, end))
        self._logs.add(finding)
        if phase == "run" and not is_isolated:
            self._logs.add_timed(TimedTrial(time, task, finding))
        # Nothing in the module or the trace is an error, and they are most of the log.
        return error_end if next_entry or not schedule else max(error_end, flat.rfind(b"sch.", schedule, end))

    def _task_named(self, number: bytes | None, name: bytes) -> Task:
        label = task_label(number, name)
        run = self._runs.get(label, 1)
        task = self._logs.task(self._file, "MetaSchedule", (label, run), label)
        task.number, task.run = int(number) if number else None, run
        task.started = self._started.get(label, "")
        return task


def task_label(number: bytes | None, name: bytes) -> str:
    """Return a task's name for display, such as "task 3 (conv2d)"."""
    text = name.strip(b'"').decode(errors="replace")
    return f"task {int(number)} ({text})" if number else "an unnamed task"


def _take_own_verdict(finding: Finding, page: Page, start: int, end: int) -> bool:
    """Take the symptom that `repro.metaschedule` logged for the trial, and return whether there is one."""
    heading = page.flat.startswith(b"kernel-repro:", start)
    own = _OWN_VERDICT.search(page.excerpt(start, start + len(b"kernel-repro:"))) if heading else None
    if own is None or own[1] not in get_args(Fault):
        return False
    finding.rule = rule_named(own[2], cast(Fault, own[1]))
    finding.role, finding.suspect = "offender", True
    finding.reason = "It ran in a process of its own, so no other trial was affected."
    finding.blame = finding.rule.blame or "compiler"
    if saved := _SAVED.search(page.flat, start, end):
        finding.advice = f"{finding.rule.advice} It was {page.excerpt(saved.start(), saved.start() + 7)}."
    return True


def _head(flat: bytes, anchor: int) -> tuple[int, str]:
    """Return where the log entry that holds `anchor` starts, and its time."""
    earliest = max(0, anchor - HEAD_BYTES)
    source = flat.rfind(b".cc:", earliest, anchor)
    label = _LABEL.search(flat, max(earliest, flat.rfind(b"[", earliest, anchor)), anchor)
    start = label.start() if label else anchor
    if source < 0 or start - source > 12:
        return start, ""
    time = _TIME.search(flat, max(0, source - 60), source)
    return (time.start(), f"{time[1].decode()} {time[2].decode()}") if time else (source, "")


def _schedule_start(flat: bytes, start: int, end: int) -> int | None:
    found = None
    for opening in _SCHEDULE_STARTS:
        if (position := flat.find(opening, start, found or end)) >= 0:
            found = position
    return found
