"""Triage's data: the tasks, trials and errors in a log, and the result of replaying a trial."""

import os
import zlib
from typing import Literal

import msgspec

from repro.model.cause import Blame
from repro.model.rule import Rule
from repro.model.verdict import Fault, Verdict
from repro.triage.program_traits import ProgramTraits

Shape = tuple[int, ...]


class ShrunkRecord(msgspec.Struct, frozen=True):
    """The simplest record of the same task that failed with the same symptom."""

    unit: str
    sizes: tuple[int, int]  # in those units, before and after
    record: str  # one line, in its tuner's format


class NearestRecord(msgspec.Struct, frozen=True):
    """The least changed record that passed."""

    changes: tuple[str, ...]
    record: str
    case: str | None


class Replay(msgspec.Struct):
    """The result of running a trial again. `case` and `shrunk` are the paths of the cases written."""

    summary: str
    case: str | None = None
    shrunk: str | None = None
    primitives: tuple[int, int] | None = None  # before and after shrinking
    assumed: tuple[str, ...] = ()
    verdict: Verdict | None = None
    old_declarations: Verdict | None = None
    cause: Literal["confirmed", "possible"] | None = None  # whether unaligned shared arrays are the cause
    # The rest are for a record that the user's old TVM lowered.
    old_tvm: str | None = None  # its version
    cut: tuple[Shape, Shape] | None = None  # the output's shape, and that of the part which was run
    shrunk_record: ShrunkRecord | None = None
    nearest: NearestRecord | None = None
    left_out_of: str | None = None  # the path of the log's copy without its offenders
    no_copy: str | None = None  # why that could not be written

    @property
    def fails(self) -> bool:
        return self.cause is not None or (self.verdict is not None and self.verdict.outcome == "fault")


Role = Literal["offender", "victim", "unknown"]
Tool = Literal["MetaSchedule", "AutoTVM", "Ansor"]
Phase = Literal["build", "run"]
# The format in which a trial's schedule is logged.
Form = Literal["task log", "database", "autotvm record", "autotvm line", "ansor record", "ansor state"]

# After one of these, every CUDA call in the process fails with the same message.
BREAKS_CONTEXT: frozenset[Fault] = frozenset({"misaligned_address", "illegal_address", "launch_failure"})


class Task(msgspec.Struct, eq=False):
    """One workload being tuned, as one file shows it. In a MetaSchedule log, each run has its own Task."""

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
    is_seen_whole: bool = False  # the text accounts for all of its trials so far
    outcomes: bytearray = msgspec.field(default_factory=bytearray)  # MetaSchedule's: "." or "x" for a trial
    module: bytes = b""  # the unscheduled TVMScript, compressed

    @property
    def has_result(self) -> bool:
        return self.succeeded > 0 or self.succeeded_elsewhere

    @property
    def location(self) -> str:
        """The work directory of a MetaSchedule task; for the other tuners, the file."""
        if self.tool != "MetaSchedule":
            return self.file
        return os.path.dirname(os.path.abspath(self.file)).removesuffix(f"{os.sep}logs")

    @property
    def run_key(self) -> tuple[str, int, str]:
        """Equal for tasks of one run and one target, which share a device and a toolchain."""
        return self.location, self.run, self.target


class LoggedSchedule(msgspec.Struct, frozen=True, gc=False):
    """A trial's schedule as logged, compressed. It is parsed only when it is shown or replayed."""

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
    schedule: LoggedSchedule | None = None
    replay: Replay | None = None

    @property
    def is_numbered(self) -> bool:
        """Whether its log gives it a number. A record is known by its line instead."""
        return self.task is not None and not self.task.from_records and self.trial is not None


class Finding(Trial, kw_only=True, eq=False, gc=False):
    """A failed trial, or an error outside any."""

    rule: Rule
    message: str = ""
    phase: Phase | None = None
    role: Role = "unknown"
    suspect: bool = False  # worth replaying first
    blame: Blame = "unknown"
    reason: str = ""
    advice: str | None = None  # replaces the rule's remedy, where the context allows a better one
    after: "Finding | None" = None  # the offender or suspect that it follows
    during_tuning: bool = True
    traits: ProgramTraits = frozenset()
    is_vague: bool = False  # an unrecognised error line, dropped if its file has a clearer error
    also_at: tuple[str, int] | None = None  # the same trial in another file
    is_abort: bool = False  # an uncaught C++ exception
    position: int = 0  # how many records were read before it
    shows_schedule: bool = False  # a task log prints the trial's GPU schedule

    @property
    def fault(self) -> Fault:
        return self.rule.fault

    @property
    def is_unlisted(self) -> bool:
        """Whether no rule matched, so that `rule` is named by the normalized message."""
        return self.rule.title == self.rule.name

    @property
    def breaks_context(self) -> bool:
        return self.rule.fault in BREAKS_CONTEXT

    @property
    def is_in_autotvms_errors(self) -> bool:
        """Whether it is from the file to which AutoTVM copies the errors of a task with no success."""
        return os.path.basename(self.file).startswith("tvm_tuning_errors")


class BadInput(msgspec.Struct, frozen=True):
    """A file or line that could not be read, and why."""

    file: str
    line: int | None
    reason: str
