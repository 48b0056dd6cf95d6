"""The right answer for each named operator, with inputs that expose faults and what rounding may excuse."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from repro.compilers.numpy_reference.definitions import reference
from repro.compilers.numpy_reference.inputs import (
    fractions,
    inputs_and_tolerance,
    parts_of_the_terms,
    slack,
    slack_of_fractions,
    whole_range,
)
from repro.devices.messages import ModelRequest
from repro.model import workloads as w
from repro.model.arrays import Array, pack
from repro.model.input_sets import InputSet
from repro.model.kernel import Kernel, Tolerance, Values
from repro.model.workloads import TVMScript, Workload

__all__ = ["input_sets", "inputs_and_tolerance", "reference"]
_MOST_WORK = 1 << 28  # terms. Beyond it, further sets would take longer than all else


def input_sets(kernel: Kernel, workload: w.Named) -> tuple[InputSet, ...]:
    """Whole numbers first. `kernel` has the operator's inputs as its first buffers."""
    values, tolerance = inputs_and_tolerance(workload)
    found = {"whole numbers": _expecting(kernel, workload, values, tolerance)}
    if workload.work <= _MOST_WORK:
        data = kernel.buffers[0]
        for at, part in enumerate(parts_of_the_terms(values[0], kernel.seed, data.shape, data.dtype), 1):
            purpose = f"whole numbers, part {at} of {values[0].one_in}"
            found[purpose] = _expecting(kernel, workload, [part, *values[1:]], tolerance)
        if every := whole_range(workload, values):
            found["integers of every size"] = _expecting(kernel, workload, every, tolerance)
        if drawn := fractions(workload, len(values)):
            found["fractions"] = _expecting(kernel, workload, drawn, Tolerance(), slack_of_fractions)
    return tuple(InputSet(purpose, each.buffers, each.tolerance) for purpose, each in found.items())


def _expecting(
    kernel: Kernel,
    workload: w.Named,
    values: list[Values],
    tolerance: Tolerance,
    rounding: Callable[[w.Named, list[Array]], Array | None] | None = None,
) -> Kernel:
    filled = [replace(buffer, values=v) for buffer, v in zip(kernel.buffers, values, strict=False)]
    kernel = replace(kernel, buffers=(*filled, *kernel.buffers[len(filled) :]), tolerance=tolerance)
    inputs = list(kernel.input_arrays().values())
    answer = reference(workload, inputs)
    allowed = rounding(workload, inputs) if rounding else None
    if allowed is None:
        allowed = slack(workload, inputs, answer)
    if allowed is not None:
        packed = pack(allowed.astype(np.float32))
        buffers = (replace(b, slack=packed) if b.role == "output" else b for b in kernel.buffers)
        kernel = replace(kernel, buffers=tuple(buffers))
    return kernel.expecting([answer])


@dataclass(frozen=True)
class NumpyReference(ModelRequest[tuple[InputSet, ...]]):
    """The input sets for a named operator's kernel, each with its right answer. There is at least one."""

    handler = "repro.compilers.numpy_reference:numpy_reference"

    kernel: Kernel
    workload: Workload


def numpy_reference(request: NumpyReference) -> tuple[InputSet, ...]:
    assert not isinstance(request.workload, TVMScript)
    return input_sets(request.kernel, request.workload)
