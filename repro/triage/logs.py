"""What the readers collect from all input files, within the limits on memory."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Set
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from repro.triage import limits
from repro.triage.finding import BadInput, Finding, Form, LoggedSchedule, Task, Tool, Trial

T = TypeVar("T")


@dataclass
class RunProgress:
    """How far a tuning run had got, by one file. Where the file holds several runs, the last."""

    file: str
    runs: int = 0
    started: bool = False  # the text shows the start of the run, so it shows all that was measured
    measured: bool = False
    has_results: bool = False
    finished: bool = False
    failed_tasks: list[str] = field(default_factory=list)  # with trials but no speed in the last table
    line: int = 0  # of the tuner's last message
    step: str = ""  # what MetaSchedule's scheduler was then doing, such as "initialising task 1 (conv)"

    def restart(self) -> None:
        """Begin a run, and forget any earlier one."""
        self.runs += 1
        self.measured = self.has_results = self.finished = False
        self.failed_tasks = []


class TimedTrial(NamedTuple):
    """A MetaSchedule trial that ran, for ordering trials across task logs."""

    time: str
    task: Task
    failure: Finding | None


class KeyedTrial(NamedTuple):
    """A trial of AutoTVM or Ansor, with a key that is the same on the console and in the record file."""

    key: int
    task: Task
    number: int
    failure: Finding | None


@dataclass
class ParsedLogs:
    """The tasks and findings of all input files. Past a limit, items are counted but not kept."""

    for_replay: bool = False
    files: list[str] = field(default_factory=list)
    skipped: list[BadInput] = field(default_factory=list)
    records: int = 0
    findings: list[Finding] = field(default_factory=list)
    unlisted: int = 0
    unreadable: list[BadInput] = field(default_factory=list)
    unreadable_count: int = 0
    tasks: dict[tuple[str, Tool, object], Task] = field(default_factory=dict)
    timeline: list[TimedTrial] = field(default_factory=list)
    successes: list[Trial] = field(default_factory=list)  # kept only for replay
    workloads: dict[str, dict[int, bytes]] = field(default_factory=dict)  # by file and index, compressed
    progress: dict[str, RunProgress] = field(default_factory=dict)  # by file
    printed: list[KeyedTrial] = field(default_factory=list)  # from a console
    recorded: list[KeyedTrial] = field(default_factory=list)  # from a record file
    _kept_bytes: dict[str, int] = field(default_factory=dict)
    _texts: dict[str, str] = field(default_factory=dict)

    def task(self, file: str, tool: Tool, key: object, name: str, *, from_records: bool = False) -> Task:
        if (file, tool, key) not in self.tasks and len(self.tasks) >= limits.TASKS:
            key, name = None, "further tasks"
        if (file, tool, key) not in self.tasks:
            self.tasks[file, tool, key] = Task(file, tool, name[: limits.MESSAGE_CHARS], from_records)
        return self.tasks[file, tool, key]

    def progress_of(self, file: str) -> RunProgress:
        if file not in self.progress:
            self.progress[file] = RunProgress(file)
        return self.progress[file]

    def add(self, finding: Finding) -> None:
        finding.position = self.records
        self.records += 1
        if finding.task:
            self._count(finding.task, b"x")
        if len(self.findings) < limits.FINDINGS + limits.SUSPECTS_PAST_FINDINGS * finding.suspect:
            finding.message = self._interned(finding.message)
            finding.reason = self._interned(finding.reason)
            self.findings.append(finding)
        else:
            self.unlisted += 1

    def drop(self, repeated: Set[Finding]) -> None:
        """Remove findings that duplicate others, and take them off the count of records."""
        kept = [finding for finding in self.findings if finding not in repeated]
        self.records -= len(self.findings) - len(kept)
        self.findings = kept

    def add_keyed(self, keyed: KeyedTrial) -> None:
        trials = self.recorded if keyed.task.from_records else self.printed
        if len(trials) < limits.FINDINGS:
            trials.append(keyed)

    def add_success(self, task: Task) -> None:
        self.records += 1
        self._count(task, b".")
        task.succeeded += 1

    def add_timed(self, timed: TimedTrial) -> None:
        if len(self.timeline) < limits.FINDINGS:
            self.timeline.append(timed)

    def add_unreadable(self, file: str, line: int, reason: str) -> None:
        if self.unreadable and (self.unreadable[-1].file, self.unreadable[-1].line) == (file, line):
            return
        self.unreadable_count += 1
        if len(self.unreadable) < limits.UNREADABLE:
            self.unreadable.append(BadInput(file, line, reason))

    def pack(self, text: bytes, share: str) -> bytes:
        """Return `text` compressed, or nothing once `share` has used its quarter of the memory limit."""
        used = self._kept_bytes.get(share, 0)
        if not text or used > limits.DETAIL_BYTES // 4:
            return b""
        packed = zlib.compress(text, 1)
        self._kept_bytes[share] = used + len(packed) + 100
        return packed

    def keep(self, trial: Trial, form: Form, text: bytes) -> None:
        """Store a trial's schedule. Suspects have their own quota, so victims cannot crowd them out."""
        share = "success" if not isinstance(trial, Finding) else "suspect" if trial.suspect else "failure"
        if packed := self.pack(text, share):
            trial.schedule = LoggedSchedule(form, packed)
            if share == "success":
                self.successes.append(trial)

    def _count(self, task: Task, outcome: bytes) -> None:
        task.trials += 1
        if task.tool == "MetaSchedule":
            task.outcomes += outcome

    def _interned(self, text: str) -> str:
        """Intern `text`, since thousands of trials print the same message."""
        if len(self._texts) > 4096:
            self._texts.clear()
        return self._texts.setdefault(text, text)


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """Group `items` by `key`, in order of first appearance."""
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())
