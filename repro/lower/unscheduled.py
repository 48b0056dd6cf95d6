"""The reference for a TVMScript workload: its unscheduled function, run on LLVM."""

import math

import numpy as np
import tvm

from repro.lower.functions import function_for, parameters_of
from repro.lower.ir import Node, kind, thread_axis, walk
from repro.model.arrays import Array, exact_magnitude, input_array, pack
from repro.model.messages.lowering import RightAnswer, RunUnscheduled

_REDUCTION = 2  # IterVar.CommReduce
# A few units in the last place, of an element and of the largest one: fast math and reordered sums.
_ROUNDING = {"float16": 2e-3, "float32": 2e-5, "float64": 1e-12}


def reference(request: RunUnscheduled) -> RightAnswer | None:
    function = function_for(request.workload)
    if any(thread_axis(statement) for statement, _ in walk(function.body)):
        return None
    buffers = parameters_of(function)
    tensors = []
    for position, buffer in enumerate(buffers):
        if buffer["role"] == "input":
            buffer["values"] = _values(buffer["dtype"], _longest_sum(function))
            array = input_array(request.seed, position, buffer["shape"], buffer["dtype"], **buffer["values"])
        else:
            array = np.full(buffer["shape"], np.nan if "float" in buffer["dtype"] else 0, buffer["dtype"])
        tensors.append(tvm.runtime.tensor(array))
    try:
        tvm.compile(function, target="llvm")(*tensors)
    except Exception:  # no LLVM in this build, or a function that only a GPU can run
        return None
    outputs = []
    for buffer, tensor in zip(buffers, tensors, strict=True):
        if buffer["role"] == "output":
            outputs.append(tensor.numpy())
            buffer["expected"] = pack(outputs[-1])
    return RightAnswer(buffers, _tolerance(outputs))


def _longest_sum(function: Node) -> int:
    blocks = [statement for statement, _ in walk(function.body) if kind(statement) == "SBlock"]
    extents = [[v.dom.extent for v in block.iter_vars if v.iter_type == _REDUCTION] for block in blocks]
    return max((math.prod(int(e) for e in row if kind(e) == "IntImm") for row in extents), default=1)


def _values(dtype: str, terms: int) -> dict[str, int]:
    largest, one_in = exact_magnitude(dtype, terms, 2)
    # Small enough that one missing term stays far above the tolerance, and that exp() stays finite.
    largest = 1 if dtype == "bool" else min(largest, 9)
    return {"low": 0 if dtype.startswith(("u", "bool")) else -largest, "high": largest, "one_in": one_in}


def _tolerance(outputs: list[Array]) -> dict[str, float]:
    absolute = relative = 0.0
    for output in outputs:
        finite = output[np.isfinite(output)].astype(np.float64)
        rounding = _ROUNDING.get(str(output.dtype), 0.0)
        bound = rounding * float(np.abs(finite).max(initial=0))
        if np.array_equal(finite, np.round(finite)):
            bound, rounding = min(bound, 0.25), min(rounding, 1e-6)  # whole numbers: off by one is wrong
        absolute, relative = max(absolute, bound), max(relative, rounding)
    return {"absolute": absolute, "relative": relative}
