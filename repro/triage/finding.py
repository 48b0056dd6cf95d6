"""What triage learns from its input."""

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
    """The simplest record of the same task that was seen to fail in the same way."""

    unit: str
    sizes: tuple[int, int]  # in those units, before and after
    record: str  # one line, in its tuner's format


class NearestRecord(msgspec.Struct, frozen=True):
    """The least changed record that was seen to pass."""

    changes: tuple[str, ...]
    record: str
    case: str | None


class Replay(msgspec.Struct):
    """`summary` is for a person. The paths are those of the cases that were written."""

    summary: str
    case: str | None = None
    shrunk: str | None = None
    primitives: tuple[int, int] | None = None  # before and after shrinking
    assumed: tuple[str, ...] = ()
    verdict: Verdict | None = None
    old_declarations: Verdict | None = None
    cause: Literal["confirmed", "possible"] | None = None  # that shared arrays had no declared alignment
    # The rest are for a record that the user's old TVM lowered.
    old_tvm: str | None = None  # its version
    cut: tuple[Shape, Shape] | None = None  # the output's shape, and that of the corner which was run
    shrunk_record: ShrunkRecord | None = None
    nearest: NearestRecord | None = None
    left_out_of: str | None = None  # the copy of its log
    no_copy: str | None = None  # why that could not be written

    @property
    def fails(self) -> bool:
        return self.cause is not None or (self.verdict is not None and self.verdict.outcome == "fault")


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


class LoggedSchedule(msgspec.Struct, frozen=True, gc=False):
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
    schedule: LoggedSchedule | None = None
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
    traits: ProgramTraits = frozenset()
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


class BadInput(msgspec.Struct, frozen=True):
    """Input that could not be used, and why."""

    file: str
    line: int | None
    reason: str
