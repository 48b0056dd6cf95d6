"""The launch plan of a whole graph, so that it runs as one Kernel."""

from typing import Any

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node
from repro.compilers.tvm.lowering.functions import named_variables
from repro.compilers.tvm.lowering.graph_calls import GraphCalls, Memory, View
from repro.compilers.tvm.lowering.launch_plan import HostProgram
from repro.model.arrays import pack


class GraphProgram:
    """A HostProgram for each call of a graph, joined into one plan with the same attributes.

    Its buffers are the graph's parameters, its results, the constants that kernels read, and workspaces.
    """

    def __init__(self, lowered: Node, graph: GraphCalls) -> None:
        described = _graph_buffers(graph)
        self.buffers = list(described.values())
        self.launches: list[dict[str, Any]] = []
        self.stores_in_host_code = False
        self.device_scopes_in_host_code: list[str] = []
        for call in graph.calls:
            arguments = [described[it.memory] if isinstance(it, View) else None for it in call.arguments]
            sizes = named_variables(graph.module[call.function], call.sizes)
            program = HostProgram(lowered, arguments, sizes, call.function, self.buffers)
            self.buffers = program.buffers
            if program.stores_in_host_code:  # the fault is then that function's, whatever the others launch
                self.stores_in_host_code, self.launches = True, program.launches
                return
            self.launches += program.launches
            self.device_scopes_in_host_code += program.device_scopes_in_host_code


def _graph_buffers(graph: GraphCalls) -> dict[Memory, dict[str, Any]]:
    described: dict[Memory, dict[str, Any]] = {}

    def add(view: View, name: str, role: str) -> None:
        memory = view.memory
        described[memory] = {"name": name, "role": role, "dtype": memory.dtype, "shape": view.shape}
        if memory.constant is not None:
            described[memory]["values"] = {"low": 0, "high": 0, "data": pack(memory.constant)}

    for number, view in enumerate(graph.parameters):
        add(view, f"input{number}", "input")
    for number, view in enumerate(graph.results):
        if view.memory.constant is not None or view.memory in described:
            raise Unsupported("TVM folds a result away, to a constant or to another tensor")
        add(view, f"output{number}", "output")
    passed = [each for call in graph.calls for each in call.arguments if isinstance(each, View)]
    for view in sorted(passed, key=lambda each: each.memory.constant is None):
        if view.memory not in described:
            name, role = ("tensor", "workspace") if view.memory.constant is None else ("constant", "input")
            add(view, f"{name}{len(described)}", role)
    return described
