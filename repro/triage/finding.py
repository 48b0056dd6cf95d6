"""What triage learns from its input."""

import os
import zlib
from typing import Literal

import msgspec

from repro.model.cause import Blame
from repro.model.rule import Rule
from repro.model.verdict import Fault
from repro.triage.replayed import Replay
from repro.triage.setting import Setting

Role = Literal["offender", "victim", "unknown"]
Tool = Literal["MetaSchedule", "AutoTVM", "Ansor"]
Phase = Literal["build", "run"]
# How a trial's schedule is written down.
Form = Literal["task log", "database", "autotvm record", "autotvm line", "ansor record", "ansor state"]

# After one of these, every CUDA call in the process fails with the same message.
BREAKS_CONTEXT: frozenset[Fault] = frozenset({"misaligned_address", "illegal_address", "launch_failure"})


class Task(msgspec.Struct, eq=False):
    """One workload being tuned, as one file shows it. In a MetaSchedule log, each run has its own."""

    file: str
    tool: Tool
    name: str
    from_records: bool = False
    number: int | None = None  # MetaSchedule's task, or a database's workload
    trials: int = 0
    succeeded: int = 0
    succeeded_elsewhere: bool = False  # a best speed is printed, though its trial is not
    has_earlier_result: bool = False  # the database has one for its workload and target, from any run
    target: str = ""  # its kind, such as cuda or llvm, where records tell it
    started: str = ""
    run: int = 1  # counts the runs that wrote to one work directory
    is_seen_whole: bool = False  # the text shows how all of its trials so far went
    outcomes: bytearray = msgspec.field(default_factory=bytearray)  # MetaSchedule's: "." or "x" for a trial
    module: bytes = b""  # the unscheduled TVMScript, compressed

    @property
    def has_result(self) -> bool:
        return self.succeeded > 0 or self.succeeded_elsewhere


class Schedule(msgspec.Struct, frozen=True, gc=False):
    """A trial's schedule in the log's own words. It is parsed only when it is shown or replayed."""

    form: Form
    packed: bytes

    @property
    def text(self) -> bytes:
        return zlib.decompress(self.packed)


class Trial(msgspec.Struct, eq=False, kw_only=True, gc=False):
    file: str
    line: int
    task: Task | None = None
    trial: int | None = None
    schedule: Schedule | None = None
    replay: Replay | None = None


class Finding(Trial, kw_only=True, eq=False, gc=False):
    """A failed trial, or an error outside any."""

    rule: Rule
    message: str = ""
    phase: Phase | None = None
    role: Role = "unknown"
    suspect: bool = False  # worth replaying first
    blame: Blame = "unknown"
    reason: str = ""
    advice: str | None = None  # where the circumstances say more than the rule
    after: "Finding | None" = None  # the offender or suspect that it follows
    during_tuning: bool = True
    setting: Setting = frozenset()
    is_vague: bool = False  # only a line that reports an error: listed where its file shows nothing clearer
    also_at: tuple[str, int] | None = None  # the same trial in another file
    is_abort: bool = False  # its process ended on it
    position: int = 0  # how many records were read before it
    shows_schedule: bool = False  # a task log prints the trial's GPU schedule

    @property
    def fault(self) -> Fault:
        return self.rule.fault

    @property
    def breaks_context(self) -> bool:
        return self.rule.fault in BREAKS_CONTEXT

    @property
    def is_in_autotvms_errors(self) -> bool:
        """Whether it is from the file to which AutoTVM copies the errors of a task that had no success."""
        return os.path.basename(self.file).startswith("tvm_tuning_errors")


class Place(msgspec.Struct, frozen=True):
    """Input that could not be used, and why."""

    file: str
    line: int | None
    reason: str
