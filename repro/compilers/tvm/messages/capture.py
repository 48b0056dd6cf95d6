"""The messages that run a user's script, and describe its GPU functions."""

from dataclasses import dataclass, field

from repro.compilers.tvm.messages.graph import WholeModel
from repro.compilers.tvm.messages.lowering import Plain
from repro.isolate.messages import Request
from repro.model.cause import CauseKind


@dataclass(frozen=True)
class Trial:
    """Values for a function's variables."""

    sizes: dict[str, int | float]
    is_guess: bool = False  # they assume how the variables relate, which the function may not allow
    extents: int | None = None  # the value that all guessed extents have, if they are alike


def usual_among(trials: list[Trial]) -> Trial:
    """Return the trial whose sizes are neither degenerate nor large."""
    return min(trials, key=lambda each: (each.is_guess, sum(abs(size - 7) for size in each.sizes.values())))


@dataclass(frozen=True)
class Failure:
    """An error of TVM's that the case of no single function would show. `name` is that of its row."""

    name: str
    message: str
    culprit: str | None = None  # the pass, where one of TVM's own is known to be at fault
    damage: str | None = None  # where the message does not name it
    kind: CauseKind = "pass"  # of the culprit


@dataclass(frozen=True)
class Function:
    """One GPU function of a script or a module, as a case, with the `trials` that are worth making."""

    name: str
    case: Plain
    buffers: dict[str, str] = field(default_factory=dict)  # the dtype of each
    shapes: dict[str, list[str]] = field(default_factory=dict)  # by buffer: numbers, variables or arithmetic
    variables: dict[str, str] = field(default_factory=dict)  # the dtype of each size
    trials: list[Trial] = field(default_factory=list)
    whole: Plain | None = None  # the scheduled function as a workload, should no case admit the steps
    layers: list[str] = field(default_factory=list)  # of the model, one for each call that has a name


@dataclass(frozen=True)
class Captured:
    """A script's functions, or the `error` that it raised.

    With both, the error came from a primitive or a rule, and the one function's case ends in that step.
    """

    functions: list[Function] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    sizes: dict[str, list[int | float]] = field(default_factory=dict)  # these two as the script asks for them
    inputs: dict[str, Plain] = field(default_factory=dict)
    error: str | None = None
    place: str | None = None  # the file and line that raised it
    rule: str | None = None  # the dlight rule that raised it
    in_metaschedule: bool = False  # one of MetaSchedule's rules did
    whole: WholeModel | None = None  # where the model came from a framework
    module: str | None = None  # the file of the module that has the functions, if it was to be kept
    is_model: bool = False  # that module has Relax functions
    is_part: bool = False  # the `error` came in a module of several functions


@dataclass(frozen=True)
class Keeping:
    """What a capture writes into `folder`, besides describing the functions.

    A framework's model is run on the `sizes` and `inputs`, which override those that the script asks for.
    """

    folder: str
    sizes: dict[str, list[int | float]]
    inputs: dict[str, Plain]
    module: bool
    is_fused: bool = True  # without it, FuseOps does nothing


@dataclass(frozen=True)
class CaptureScript(Request[Captured]):
    """Run a user's script, or with no `source` read a model's file.

    It patches TVM, so its worker must be used for nothing else.
    Before each primitive or rule it leaves a note of its number and of the seconds so far. With `stop_at`
    such a number, the script ends there as if that call had raised.
    """

    handler = "repro.compilers.tvm.capture.script:capture"

    path: str
    source: str | None
    stop_at: int | None = None
    keeping: Keeping | None = None

    @classmethod
    def from_plain(cls, fields: Plain) -> "CaptureScript":
        keeping = fields.pop("keeping")
        return cls(**fields, keeping=Keeping(**keeping) if keeping else None)


@dataclass(frozen=True)
class SealModule(Request[None]):
    """Write the module that a cured build starts from: that of `source`, if any, with these workloads."""

    handler = "repro.compilers.tvm.lowering.sealing:seal"

    source: str | None
    destination: str
    workloads: dict[str, Plain]  # by function


@dataclass(frozen=True)
class DescribeRecord(Request[Function]):
    """Turn a tuning record into a case. Both fields are lines of a MetaSchedule database."""

    handler = "repro.compilers.tvm.lowering.records:describe_record"

    workload: str
    record: str


@dataclass(frozen=True)
class MakeRecord(Request[str]):
    """Return the line of a record like the given one, but with these steps and this time."""

    handler = "repro.compilers.tvm.lowering.records:make_record"

    workload: str
    record: str
    steps: list[Plain]
    seconds: float
