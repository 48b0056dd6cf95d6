"""What happened to a case, in words that every executor and command shares."""

from typing import Literal

from repro.model.cause import Blame, Cause
from repro.model.cell import Parent, Start
from repro.model.kernel import Data
from repro.model.settings import ExecutorName as ExecutorName
from repro.model.soundness import BrokenRule

Outcome = Literal["pass", "fault", "rejected", "not_checked"]
Stage = Literal["schedule", "lower", "compile", "init", "load", "launch", "compare"]
Reference = Literal["numpy", "unscheduled", "stored", "framework", "none"]
Fault = Literal[
    "misaligned_address",
    "illegal_address",
    "invalid_ptx",
    "unsupported_ptx_version",
    "no_binary_for_gpu",
    "missing_thread_binding",
    "init_after_fork",
    "wrong_result",
    "data_race",
    "resource_limit",
    "launch_failure",
    "invalid_source",
    "compiler_error",
    "compiler_crash",
    "timeout",
    "unknown",
]
Index3 = tuple[int, int, int]
_RUN_TIME = frozenset(
    {"misaligned_address", "illegal_address", "data_race", "wrong_result", "launch_failure"}
)


class Symptom(Data, frozen=True):
    """A fault with its stage and diagnosis rule. Shrinking holds it fixed, and expectations match it."""

    fault: Fault
    stage: Stage
    rule: str

    def __str__(self) -> str:
        return f"{self.fault} at {self.stage} ({self.rule})"


def is_run_time(symptom: Symptom | None) -> bool:
    """Whether a running kernel showed the symptom. One such defect can show differently on each device."""
    if symptom is None:
        return False
    # A barrier that not all threads reach can hang a GPU.
    return symptom.fault in _RUN_TIME or (symptom.fault, symptom.stage) == ("timeout", "launch")


class Access(Data, frozen=True):
    """One memory access. What a tool could not tell is None."""

    kind: Literal["read", "write"]
    space: Literal["global", "shared", "local"] | None = None
    buffer: str | None = None
    offset: int | None = None  # bytes from the buffer's start
    width: int | None = None  # bytes
    block: Index3 | None = None
    thread: Index3 | None = None
    function: str | None = None
    line: int | None = None  # of the Kernel's source, from 1


class Mismatch(Data, frozen=True):
    """The first wrong element. Values are text, since JSON has no NaN."""

    buffer: str
    index: tuple[int, ...]
    expected: str
    got: str
    differing: int
    total: int


class Evidence(Data, frozen=True):
    message: str = ""  # as TVM, NVRTC, the driver or the executor put it
    accesses: tuple[Access, ...] = ()  # the faulting access; for a race, both
    mismatch: Mismatch | None = None
    line: int | None = None  # the source line at fault, where no access is: a barrier, a syntax error
    notes: tuple[str, ...] = ()

    @property
    def source_line(self) -> int | None:
        return self.line or next((access.line for access in self.accesses if access.line), None)


class Observation(Data, frozen=True):
    """What one stage or executor saw, before diagnosis.

    `rule` names a diagnosis rule where the observer knows it. Otherwise the message decides.
    """

    outcome: Outcome
    stage: Stage | None = None
    rule: str | None = None
    evidence: Evidence = Evidence()
    step: str | None = None  # the primitive that raised


def not_checked(reason: str, stage: Stage | None = None) -> Observation:
    return Observation("not_checked", stage, evidence=Evidence(reason))


def has_run(seen: Observation) -> bool:
    """Whether a kernel was launched and gave an answer, if only a trap or an output with no reference."""
    if seen.outcome == "fault":
        return seen.stage in ("launch", "compare")
    return seen.outcome == "pass" or seen.stage == "compare"


def is_lost_run(seen: Observation) -> bool:
    """Whether the kernel's process hung or died, which the machine can cause as well as the kernel."""
    return seen.stage in ("load", "launch") and seen.rule in ("deadline", "worker-died")


class CellResult(Data, frozen=True, omit_defaults=False):
    start: Start
    parent: Parent
    outcome: Outcome
    fault: Fault | None
    runs: int
    failures: int
    reason: str | None = None


class Verdict(Data, frozen=True, omit_defaults=False):
    """The result of checking a case. Its fields are the keys of `repro run --json`."""

    outcome: Outcome
    fault: Fault | None = None
    stage: Stage | None = None
    rule: str | None = None
    blame: Blame | None = None
    signature: str | None = None
    reason: str | None = None  # why it was rejected or not checked
    advice: str | None = None
    evidence: Evidence = Evidence()
    unsound: tuple[str, ...] = ()  # the soundness rules that the schedule breaks, in words
    executor: ExecutorName | None = None
    reference: Reference | None = None
    cells: tuple[CellResult, ...] = ()
    ran_on: dict[str, str] = {}  # noqa: RUF012 (device, arch and versions; msgspec copies it)
    broken_rules: tuple[BrokenRule, ...] = ()  # `unsound`, as data
    step: str | None = None  # the primitive that raised
    checks: tuple[str, ...] = ()  # the devices and tools that ran the kernel and gave an answer
    unanswered: dict[str, str] = {}  # noqa: RUF012 (the tools that were asked and gave none, with why)
    cause: Cause | None = None
    no_cause: str | None = None  # why a fault that was traced has none
    inputs: tuple[str, ...] = ()  # the purpose of each input set that passed, or of the one that failed
    unexercised: tuple[str, ...] = ()  # what a pass says nothing about, in words

    @property
    def is_sound(self) -> bool:
        """Whether no soundness rule is known to be broken. An undecided one does not count."""
        return all(rule.undecided for rule in self.broken_rules)

    @property
    def symptom(self) -> Symptom | None:
        if self.fault is None or self.stage is None or self.rule is None:
            return None
        return Symptom(self.fault, self.stage, self.rule)
