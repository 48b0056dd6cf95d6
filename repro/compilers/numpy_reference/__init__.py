"""The NumPy reference for named operators and graphs: inputs that expose faults, and rounding's tolerance."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from repro.compilers.numpy_reference import graphs, inputs
from repro.compilers.numpy_reference.definitions import reference
from repro.compilers.numpy_reference.inputs import inputs_and_tolerance, slack
from repro.devices.messages import ModelRequest
from repro.model import workloads as w
from repro.model.arrays import pack
from repro.model.kernel import InputSet, Kernel, Tolerance, Values
from repro.model.workloads import Graph, Shipped, TVMScript, Workload

__all__ = ["input_sets", "inputs_and_tolerance", "reference"]
_MOST_WORK = 1 << 28  # terms. A larger operator gets only the first set, as more would dominate the time


def input_sets(kernel: Kernel, workload: w.Named) -> tuple[InputSet, ...]:
    """Return the input sets with their references, the exact one first. `kernel` lists its inputs first."""
    values, tolerance = inputs_and_tolerance(workload)
    found = {"whole numbers": _expecting(kernel, workload, values, tolerance)}
    if workload.work <= _MOST_WORK:
        data = kernel.buffers[0]
        for at, part in enumerate(
            inputs.parts_of_the_terms(values[0], kernel.seed, data.shape, data.dtype), 1
        ):
            purpose = f"whole numbers, part {at} of {values[0].one_in}"
            found[purpose] = _expecting(kernel, workload, [part, *values[1:]], tolerance)
        if every := inputs.whole_range(workload, values):
            found["integers of every size"] = _expecting(kernel, workload, every, tolerance)
        if drawn := inputs.fractions(workload, len(values)):
            found["fractions"] = _expecting(kernel, workload, drawn, Tolerance(), rounds=True)
    return tuple(InputSet(purpose, each.buffers, each.tolerance) for purpose, each in found.items())


def _expecting(
    kernel: Kernel, op: w.Named, values: list[Values], tolerance: Tolerance, rounds: bool = False
) -> Kernel:
    """Return the kernel with these inputs and their reference. With `rounds`, the inputs are fractions."""
    filled = [replace(buffer, values=v) for buffer, v in zip(kernel.buffers, values, strict=False)]
    kernel = replace(kernel, buffers=(*filled, *kernel.buffers[len(filled) :]), tolerance=tolerance)
    arrays = list(kernel.input_arrays().values())
    expected = reference(op, arrays)
    allowed = inputs.slack_of_fractions(op, arrays) if rounds else None
    if allowed is None:
        allowed = slack(op, arrays, expected)
    if allowed is not None:
        packed = pack(allowed.astype(np.float32))
        buffers = (replace(b, slack=packed) if b.role == "output" else b for b in kernel.buffers)
        kernel = replace(kernel, buffers=tuple(buffers))
    return kernel.expecting([expected])


@dataclass(frozen=True)
class NumpyReference(ModelRequest[tuple[InputSet, ...]]):
    """Ask for a kernel's input sets, each with its reference. Only a graph can have none: no valid inputs."""

    handler = "repro.compilers.numpy_reference:numpy_reference"

    kernel: Kernel
    workload: Workload


def numpy_reference(request: NumpyReference) -> tuple[InputSet, ...]:
    assert not isinstance(request.workload, TVMScript | Shipped)
    if isinstance(request.workload, Graph):
        return graphs.input_sets(request.kernel, request.workload)
    return input_sets(request.kernel, request.workload)
