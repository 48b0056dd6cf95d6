"""The messages that take a graph apart: into its values' types, and into the functions that TVM makes."""

from dataclasses import dataclass, field

from repro.compilers.tvm.messages.capture import Function
from repro.compilers.tvm.messages.lowering import Plain
from repro.isolate.messages import Request
from repro.model.cause import Frame

# The passes that turn an operator into TIR functions.
LEGALISING = ("DispatchSampling", "DispatchSortScan", "LegalizeOps")


@dataclass(frozen=True)
class Part:
    """One function of a graph, at the sizes of one call. Its buffers go by the names in its case."""

    function: Function
    sizes: dict[str, int | float]
    is_called: bool = True  # one that is not must still compile
    parameters: dict[str, int] = field(default_factory=dict)  # the buffers that are the graph's, by position
    constants: dict[str, str] = field(default_factory=dict)  # packed


@dataclass(frozen=True)
class Parts:
    """A graph's functions in the order of their calls, or the Relax pass that raises before they exist.

    As the note of a worker that died, it names the pass that was running.
    """

    parts: list[Part] = field(default_factory=list)
    raised_by: str | None = None
    frame: Frame | None = None


@dataclass(frozen=True)
class SplitGraph(Request[Parts]):
    handler = "repro.compilers.tvm.lowering.graph_parts:split"

    workload: Plain
    target: Plain
    context: Plain


@dataclass(frozen=True)
class InferTypes(Request[list[Plain | None]]):
    """Give each value of a graph as a Tensor, or None where it is none. Give none if Relax refuses it."""

    handler = "repro.compilers.tvm.lowering.graph_parts:infer_types"

    workload: Plain
