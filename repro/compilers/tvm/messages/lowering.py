"""The messages of workers that have TVM. Workloads, steps and kernels are in the model's JSON form.

A `target` holds the attributes of TVM's CUDA target, and a `context` the arguments of its PassContext.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from repro.isolate.messages import Request
from repro.model.cause import CauseKind, Traced
from repro.model.soundness import BrokenRule

Plain = dict[str, Any]


@dataclass(frozen=True)
class TvmVersions(Request[dict[str, str]]):
    handler = "repro.compilers.tvm.lowering.service:versions"


@dataclass(frozen=True)
class PackageVersions(Request[dict[str, str]]):
    """The versions of TVM and of the packages that it imports, by the names that pip knows."""

    handler = "repro.compilers.tvm.lowering.service:package_versions"


@dataclass(frozen=True)
class TvmFolder(Request[str]):
    handler = "repro.compilers.tvm.lowering.service:folder"


@dataclass(frozen=True)
class Stop:
    """Why lowering gave no kernel."""

    outcome: Literal["fault", "rejected", "not_checked"]
    stage: Literal["schedule", "lower", "launch"]
    message: str
    rule: str | None = None
    notes: tuple[str, ...] = ()
    step: str | None = None  # the primitive that raised


@dataclass
class LowerReply:
    """The `kernel`, or why lowering `stopped`. As the note of a worker that died, it has neither."""

    kernel: Plain | None = None
    stopped: Stop | None = None
    steps: list[Plain] | None = None  # where TVM chose them
    unsound: list[BrokenRule] = field(default_factory=list)
    passes: list[str] = field(default_factory=list)  # these two only where passes are recorded
    running_pass: str | None = None
    shared_read: int | None = None  # the most elements that a block reads from one shared tile


@dataclass(frozen=True)
class Lower(Request[LowerReply]):
    """Schedule a workload and lower it to source. Unless `skip_passes` is None, the passes are recorded."""

    handler = "repro.compilers.tvm.lowering.service:lower"

    workload: Plain
    steps: list[Plain]
    target: Plain
    context: Plain
    skip_passes: list[str] | None
    before: list[str] = field(default_factory=list)  # these two as in a Rewritten case
    after: list[str] = field(default_factory=list)


# How a case failed. error: TVM raised or died. refusal: it did so on purpose. source: NVRTC raised.
SymptomKind = Literal[
    "error", "refusal", "source", "run", "misaligned", "limit", "unsound", "unbound", "slow"
]


@dataclass(frozen=True)
class Trace(Request[Traced]):
    """Find the Cause of a fault."""

    handler = "repro.compilers.tvm.cause.service:trace"

    workload: Plain
    steps: list[Plain]
    target: Plain
    context: Plain
    by_tvm: bool
    symptom: SymptomKind
    error: str  # the diagnosis of the error, which is the damage of a step that only raises it
    parameters: list[Plain]  # these four of the Kernel, where there is one
    source: str
    seed: int
    tolerance: dict[str, float]
    dump_ir: bool


@dataclass(frozen=True)
class Stage:
    """A step, and the `text` that it left: TVMScript, CUDA or the error, or None if it changed nothing."""

    kind: CauseKind
    name: str
    step: int | None
    text: str | None


@dataclass(frozen=True)
class Stages:
    stages: list[Stage]
    saved: str | None = None


@dataclass(frozen=True)
class ListStages(Request[Stages]):
    """List every step from the workload to the CUDA source, or to the step that raises.

    The module that the pass at position `at` is given comes back `saved`, or is replaced by `graft`.
    """

    handler = "repro.compilers.tvm.cause.stages:list_stages"

    workload: Plain
    steps: list[Plain]
    target: Plain
    context: Plain
    at: int | None
    graft: str | None


@dataclass(frozen=True)
class Fitted:
    steps: list[Plain]
    loops: dict[str, Plain]  # by handle
    unsound: list[BrokenRule]


@dataclass(frozen=True)
class Fit(Request[Fitted | None]):
    """Repair edited steps, so that they apply to their workload. None if the workload cannot be built."""

    handler = "repro.compilers.tvm.lowering.repair:fit"

    workload: Plain
    steps: list[Plain]
    exact_splits: list[str]
    bind: bool  # repair thread bindings
    keep_error: bool  # end the steps at one that fails an internal check


Style = Literal["fused", "unfused", "unsplit"]


@dataclass(frozen=True)
class Complete(Request[list[Plain]]):
    """Keep the steps that TVM accepts, and add plain ones that bind threads in each stage that has none.

    With the `style` fused, such stages share kernels where they can. With unsplit, no index is divided.
    """

    handler = "repro.compilers.tvm.lowering.completing:complete"

    workload: Plain
    steps: list[Plain]
    style: Style
