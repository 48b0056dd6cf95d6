"""The right answer for each named operator, with inputs that expose faults and what rounding may excuse."""

import numpy as np
from msgspec.structs import replace

from repro.execute.reference.definitions import reference
from repro.execute.reference.precision import inputs_and_tolerance, slack
from repro.model import workloads as w
from repro.model.arrays import pack
from repro.model.kernel import Kernel

__all__ = ["inputs_and_tolerance", "reference", "with_reference"]


def with_reference(kernel: Kernel, workload: w.Named) -> Kernel:
    """`kernel` with input values, expected output and tolerance. Its first buffers are the inputs."""
    values, tolerance = inputs_and_tolerance(workload)
    filled = [replace(buffer, values=v) for buffer, v in zip(kernel.buffers, values, strict=False)]
    kernel = replace(kernel, buffers=(*filled, *kernel.buffers[len(filled) :]), tolerance=tolerance)
    inputs = list(kernel.input_arrays().values())
    answer = reference(workload, inputs)
    if (allowed := slack(workload, inputs, answer)) is not None:
        packed = pack(allowed.astype(np.float32))
        buffers = (replace(b, slack=packed) if b.role == "output" else b for b in kernel.buffers)
        kernel = replace(kernel, buffers=tuple(buffers))
    return kernel.expecting([answer])
