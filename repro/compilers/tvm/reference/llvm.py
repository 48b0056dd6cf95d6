"""The reference on a machine with no C++ compiler: the unscheduled function on LLVM, with one tolerance."""

from typing import Any

import numpy as np
import tvm

from repro.compilers.tvm.ir.constants import Unsupported
from repro.compilers.tvm.ir.nodes import Node, describe, has_threads
from repro.model.arrays import Array, input_array, pack
from repro.model.reference import HostReference

# A few units in the last place, of an element and of the largest one: fast math and reordered sums.
_ROUNDING = {"float16": 2e-3, "float32": 2e-5, "float64": 1e-12}
_NOTE = "with no C++ compiler the reference is LLVM's, and rounding may exceed its tolerance"


def reference(function: Node, buffers: list[dict[str, Any]], seed: int) -> HostReference:
    """Run the function on the values in `buffers`. It raises Unsupported if LLVM cannot run it."""
    if has_threads(function):
        raise Unsupported("it has threads")
    tensors = []
    for position, buffer in enumerate(buffers):
        if buffer["role"] == "input":
            array = input_array(seed, position, buffer["shape"], buffer["dtype"], **buffer["values"])
        else:
            array = np.full(buffer["shape"], np.nan if "float" in buffer["dtype"] else 0, buffer["dtype"])
        tensors.append(tvm.runtime.tensor(array))
    try:
        tvm.compile(function, target="llvm")(*tensors)
    except Exception as error:
        raise Unsupported(describe(error)) from None
    outputs = []
    for buffer, tensor in zip(buffers, tensors, strict=True):
        if buffer["role"] == "output":
            outputs.append(tensor.numpy())
            buffer["expected"] = pack(outputs[-1])
    only_set = {"purpose": "whole numbers", "buffers": buffers, "tolerance": _tolerance(outputs)}
    return HostReference([only_set], notes=(_NOTE,))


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
