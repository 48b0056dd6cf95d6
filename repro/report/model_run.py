"""Code for a reproducer that runs a Relax model, and compares its results."""

from repro.compilers.tvm.graph_script import parameters_of, results_of
from repro.model.kernel import Buffer, Kernel, Values
from repro.model.workloads import Graph
from repro.report.arrays import literal_input, random_input, tolerance_of
from repro.report.facts import Report
from repro.report.same_inputs import ON_LLVM_TOO, comparisons, initial_arrays

_ROUNDING = {"float16": "rtol=1e-2, atol=1e-2", "float32": "rtol=1e-4, atol=1e-4", "float64": "rtol=1e-9"}


def run_of_model(report: Report, graph: Graph, kernel: Kernel | None) -> dict[str, object]:
    """Return the values for model.py.j2.

    The model is compared with its own build for LLVM, unless that would share the fault or lacks a type.
    Then it runs on the harness's own inputs, and is compared with what NumPy gave for them.
    """
    buffers = _parameters(graph, kernel)
    types = {buffer.dtype for buffer in (kernel.buffers if kernel else buffers) if "float" in buffer.dtype}
    # An operator that TVM legalises wrongly is as wrong on LLVM, and may overrun there too.
    is_shared = report.llvm_misses_it or (report.cause is not None and report.cause.kind == "workload")
    returns: dict[str, object] = {"is_tuple": len(results_of(graph.plain())) > 1}
    if kernel and (is_shared or not types <= set(ON_LLVM_TOO)):
        return returns | {
            "inputs": initial_arrays(report, kernel, "")[: len(buffers)],
            "checks": comparisons(report, list(enumerate(kernel.outputs)), kernel),
        }
    rounds = kernel is None or any(buffer.slack for buffer in kernel.outputs)
    loosest = _ROUNDING.get(min(types, default=""), "rtol=0")
    return returns | {
        "inputs": [
            literal_input(buffer) if buffer.values.data else random_input(buffer, str(buffer.shape))
            for buffer in buffers
        ],
        "checks": None,
        "tolerance": loosest if rounds or kernel is None else tolerance_of(kernel),
    }


def _parameters(graph: Graph, kernel: Kernel | None) -> list[Buffer]:
    """Return a buffer for each of the model's parameters, with the values that showed the fault."""
    tensors = [graph.inputs[at] for at in parameters_of(graph.plain())]
    if kernel:
        return list(kernel.buffers[: len(tensors)])
    shapes = (tuple(graph.sizes[n] if isinstance(n, str) else n for n in each.shape) for each in tensors)
    return [
        Buffer("x", "input", tensor.dtype, shape, tensor.values or Values(0, 1))
        for tensor, shape in zip(tensors, shapes, strict=True)
    ]
