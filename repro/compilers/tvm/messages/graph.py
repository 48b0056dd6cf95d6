"""The messages that compare a whole model with its framework. Each needs a worker that does nothing else."""

from dataclasses import dataclass, field
from typing import Literal

from repro.compilers.tvm.messages.lowering import Plain
from repro.isolate.messages import Request
from repro.model.cause import Cause


@dataclass(frozen=True)
class Agreement:
    """How a built model's outputs compare with its framework's."""

    inputs: list[str]  # the purposes of the sets that agree, or of the one that does not
    error: str | None = None
    stage: Literal["lower", "launch", "compare"] | None = None  # `compare` for outputs that differ
    sample: int = 0  # the set on which they do
    is_lost: bool = False  # they differ by NaN or an infinity
    distance: float = 0.0  # the largest difference, and the largest output
    scale: float = 0.0
    is_loose: bool = False  # the framework's own outputs move too much for any to be wrong


@dataclass(frozen=True)
class Blamed:
    """Why a model differs. With nothing set, each operator is right and no Relax pass was shown wrong."""

    cause: Cause | None = None
    is_rounding: bool = False  # each operator is right, and the outputs differ even with no optimisation
    error: str | None = None  # why the search did not finish


@dataclass(frozen=True)
class WholeModel:
    """A model from a framework. Unless there is a `why_not`, `folder` has its inputs and outputs."""

    folder: str
    framework: str
    inputs: list[str]  # the names of its inputs, and then of its dynamic axes
    sizes: list[str] = field(default_factory=list)
    why_not: str | None = None
    source: str = ""  # the framework's file
    is_as_imported: bool = True  # no script has changed its graph since
    is_conclusive: bool = True  # its outputs follow its inputs, so they say something of every layer
    # For a script's model, which has no file: what these requests would give through LLVM.
    seen: Agreement | None = None
    blamed: Blamed | None = None


@dataclass(frozen=True)
class CompareModel(Request[Agreement]):
    """Build and run the model that is in the folder, or else the `mod` of a script that `repro fix` wrote."""

    handler = "repro.compilers.tvm.graph.service:compare"

    folder: str
    script: str | None
    target: Plain | None  # of the GPU. With none it goes through LLVM
    context: Plain
    is_fused: bool


@dataclass(frozen=True)
class ExplainModel(Request[Blamed]):
    """Import the model again, and compare it operator by operator, and then pass by pass."""

    handler = "repro.compilers.tvm.graph.service:explain"

    folder: str
    source: str
    sample: int
    operators_only: bool


@dataclass(frozen=True)
class HasCuda(Request[bool]):
    """Whether TVM's own runtime finds a GPU."""

    handler = "repro.compilers.tvm.graph.service:has_cuda"
