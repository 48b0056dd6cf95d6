"""The Cause of a fault. It needs only the standard library."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from repro.model.facts import firm

Blame = Literal["compiler", "schedule", "environment", "unknown"]
CauseKind = Literal["importer", "workload", "primitive", "rule", "pass", "codegen", "toolchain"]
_PRIMITIVES_FILE = "concrete_schedule.cc"
_STEPS = ("primitive", "rule", "pass", "codegen")
# What the verifier or the reference can find wrong in a program. Each may explain those after it.
ViolationKind = Literal[
    "undefined-variable",
    "stray-annotation",
    "foreign-call",
    "index-widths-mixed",
    "types-mixed",
    "thread-extents-differ",
    "undeclared-access",
    "oversized-buffer",
    "write-outside",
    "read-outside",
    "misaligned-copy",
    "misaligned-fragment",
    "divergent-barrier",
    "copy-in-flight",
    "shared-race",
    "global-race",
    "unset-output",
    "wrong-output",
]
WRONG_ELEMENTS = "wrong-elements"  # the damage of a step that overruns a buffer, or leaves a wrong value
ADDS_OVERFLOW = "adds-overflow"  # the damage of a step that rewrites integers as if they had no bounds
NOT_WRAPPED = "narrow-integers-not-wrapped"  # the damage of C that carries 8 or 16 bits on in 32
NEGATIVE_BASE = "power-of-negative-base"  # the damage of `powf` under fast math, which is then NaN
OPENCL = "OpenCL"  # the place of that code generator's damage. CUDA's has none
SLOW_PROGRAM_CHARACTERS = 50_000  # of IR or CUDA. Only a compiler that is slow on less has a defect
HUGE_PROGRAM = f"the program has grown to over {SLOW_PROGRAM_CHARACTERS:,} characters: any step may be slow"


class Damage(NamedTuple):
    """What a culprit did, and the place where the same words can be separate defects.

    The place is the operator for a cause in the workload, and OPENCL for that code generator. Files hold
    both in one string, which only this class writes and reads.
    """

    name: str
    place: str | None = None

    def __str__(self) -> str:
        return f"{self.name} in {self.place}" if self.place else self.name

    @classmethod
    def read(cls, stored: str, kind: CauseKind) -> "Damage":
        """Return the damage that a cause of this kind stored as that string."""
        name, found, place = stored.rpartition(" in ")
        has_place = found and (kind == "workload" or place == OPENCL)
        return cls(name, place) if has_place else cls(stored)


@dataclass(frozen=True)
class Frame:
    """The place in TVM's source that raised an error, from TVM's own backtrace."""

    file: str  # as in TVM's repository, such as src/sym/const_int_bound.cc
    function: str  # `Class::method` or `function`
    line: int = 0
    code: str = ""  # the text of that line, in Python. In C++ the error itself quotes the check

    @property
    def site(self) -> tuple[str, str]:
        """The file's name, with the code or else the class. Folders, methods and lines move with releases.

        Every primitive's refusal comes through one class, so there the method counts: it is the primitive.
        In a header the class does not count, since a container has another for each size.
        """
        name, owner = self.file.rpartition("/")[2], self.function.partition("::")[0]
        if name.endswith(".h"):
            return name, ""
        return name, self.code or (self.function if name == _PRIMITIVES_FILE else owner)

    @property
    def is_in_the_analyser(self) -> bool:
        """Whether it is in the arithmetic analyser, which most primitives and passes call."""
        return self.file.startswith(("src/sym/", "src/arith/"))

    @property
    def is_generic(self) -> bool:
        """Whether it is in a container, in making an IR node or in passing on another's error.

        The caller is then at fault, and the culprit's own file is the better place to look.
        """
        return self.file.endswith((".h", "/op.cc", _PRIMITIVES_FILE)) or "/ir/" in self.file


@dataclass(frozen=True)
class Cause:
    """The step after which a program is wrong and stays wrong, and the kind of damage that it did.

    Causes are equal if their culprit and damage are. That makes two failures candidates for one defect, and
    `frame` or `facts` then decide. A cause from a file of an earlier release has neither.
    """

    kind: CauseKind
    name: str  # as TVM names it; `workload` and `codegen` are their own names
    damage: str  # a Damage as files store it, so it never changes. Decide by `done`
    detail: str = field(default="", compare=False)  # the access or element that goes wrong
    step: int | None = field(default=None, compare=False)  # for a primitive, among the case's steps from 1
    frame: Frame | None = field(default=None, compare=False)  # where the culprit itself raised
    facts: tuple[str, ...] | None = field(default=None, compare=False)  # where it did not: see `Fact`

    @property
    def done(self) -> Damage:
        """The damage as data."""
        return Damage.read(self.damage, self.kind)

    @property
    def site(self) -> tuple[str, str] | None:
        """Where the culprit raised, in the terms that hold across releases."""
        return self.frame.site if self.frame else None

    def is_kept_by(self, smaller: "Cause | None") -> bool:
        """Whether a shrunk case's cause is still this one. A firm fact that it gained may be another's."""
        if smaller is None or smaller != self:
            return False
        is_alike = smaller.site == self.site and firm(smaller.facts or ()).issubset(self.facts or ())
        return is_alike or not self.has_evidence

    @property
    def has_evidence(self) -> bool:
        """Whether the trace that found it looked for a frame and for facts. Only a step can have them."""
        return self.kind not in _STEPS or self.frame is not None or self.facts is not None


@dataclass(frozen=True)
class Probe:
    """Where a test can see the violation: in the program after one step, which is usually the culprit."""

    harm: ViolationKind
    after: str | None  # the pass, or None for a step of the schedule
    names: tuple[str, ...]  # of the buffers and variables that the violation concerns
    sites: tuple[str, ...] = ()  # the accesses concerned, as in `A[i]`, or `A[i] = ` for a store


@dataclass(frozen=True)
class IrDump:
    """The program before and after the culprit, as TVMScript."""

    before: str
    after: str | None  # None where the step raises
    probe: Probe | None = None  # None where the fault is an error


@dataclass(frozen=True)
class Traced:
    """The result of a trace: a `cause`, why there is none, or that the last IR `is_right`."""

    cause: Cause | None = None
    no_cause: str | None = None
    is_right: bool = False
    is_too_large: bool = False  # a smaller case of the same fault may be traced
    shown: IrDump | None = None
    form: str | None = None  # with `is_right`: the damage, if the source then turns out to compute wrongly
    blame: Blame | None = None  # where the trace settles it
    facts: tuple[str, ...] = ()  # with `is_right`: those of the code generator
