"""The handlers that take a graph apart: each TIR function as a case of its own, and each value's type."""

import contextlib

from repro.compilers.tvm.capture.describing import Describer
from repro.compilers.tvm.capture.lineage import Lineage, functions_by_name
from repro.compilers.tvm.capture.settings import Settings, is_for_gpu
from repro.compilers.tvm.cause.frames import frame_of
from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import target_from
from repro.compilers.tvm.lowering import intrinsics
from repro.compilers.tvm.lowering.graph_calls import Call, GraphCalls, ShapeMismatch, View
from repro.compilers.tvm.lowering.graph_module import as_tensor, built_graph
from repro.compilers.tvm.lowering.relax_build import SCHEDULING, RelaxBuild
from repro.compilers.tvm.messages.capture import Function, usual_among
from repro.compilers.tvm.messages.lowering import Plain
from repro.compilers.tvm.messages.narrowing import InferTypes, Part, Parts, SplitGraph
from repro.isolate.serving import announce, leave_note
from repro.model.arrays import pack


def split(request: SplitGraph) -> Parts:
    """Run the Relax pipeline without dlight, so that a rule which raises is met in its function's case."""
    announce("schedule")
    target = target_from(request.target)
    build = RelaxBuild(
        request.workload, target, request.context, [SCHEDULING], lambda name: leave_note(Parts([], name))
    )
    leave_note(None)
    if build.error is not None:
        return Parts([], build.raised_by, frame_of(build.error))
    functions = {name: each for name, each in functions_by_name(build.functions).items() if is_for_gpu(each)}
    lineage = Lineage(bodies_of_tvm={each.body for each in functions.values()})
    describer = Describer(lineage, Settings(target))
    with intrinsics.on_demand():
        described = {
            name: describer.left_to_the_pipeline(name, functions[name]) for name in sorted(functions)
        }
    parts: list[Part] = []
    with contextlib.suppress(Unsupported, ShapeMismatch):  # the functions can fail to compile all the same
        graph = build.calls()
        for call in graph.calls:
            if (part := _called(described[call.function], call, graph)) not in parts:
                parts.append(part)
    called = {part.function.name for part in parts}
    others = (each for name, each in described.items() if name not in called)
    return Parts(
        parts + [Part(it, usual_among(it.trials).sizes if it.trials else {}, False) for it in others]
    )


def infer_types(request: InferTypes) -> list[Plain | None]:
    try:
        values = built_graph(request.workload)[1]
    except Exception:
        return []
    return [as_tensor(each, request.workload["sizes"]) for each in values]


def _called(function: Function, call: Call, graph: GraphCalls) -> Part:
    tensors = (each.memory for each in call.arguments if isinstance(each, View))
    passed = dict(zip(function.buffers, tensors, strict=True))
    positions = {view.memory: at for at, view in enumerate(graph.parameters)}
    return Part(
        function,
        call.sizes,
        parameters={name: positions[each] for name, each in passed.items() if each in positions},
        constants={name: pack(each.constant) for name, each in passed.items() if each.constant is not None},
    )
