"""Whether a mutant changes the result, decided with no help from the verdict's own reference or inputs.

Both functions are built for LLVM, and run on normal numbers of several scales and on integers of every size.
"""

import multiprocessing
import os
from typing import Any

import numpy as np
import tvm

from benchmarks.kernel_mutants.kernels import Original
from repro.compilers.tvm.lowering.functions import function_for, parameters_of

_DRAWS = [(scale, mean) for scale in (0.003, 0.1, 1.0, 30.0) for mean in (0.0, -3.0, 3.0)] * 2
_SAME, _CHANGED, _INVALID = 10, 11, 12


def changes_the_result(original: Original, mutant: str) -> bool | None:
    """True if it crashes, or any bit of a finite output differs. None if TVM cannot build it."""
    # A mutant may write anywhere, so it has a process to itself.
    child = multiprocessing.get_context("fork").Process(target=lambda: os._exit(_compare(original, mutant)))
    child.start()
    child.join()
    return None if child.exitcode == _INVALID else child.exitcode != _SAME


def _compare(original: Original, mutant: str) -> int:
    try:
        functions = [function_for({"operator": "tvmscript", "source": s}) for s in (original.source, mutant)]
        built = [tvm.compile(function, target="llvm") for function in functions]
    except Exception:
        return _INVALID
    parameters, random = parameters_of(functions[0]), np.random.default_rng(0)
    for scale, mean in _DRAWS:
        arrays = [
            _draw(random, buffer, scale, mean, original.below.get(at)) for at, buffer in enumerate(parameters)
        ]
        results = []
        for run in built:
            tensors = [tvm.runtime.tensor(array) for array in arrays]
            run(*tensors)
            results.append([tensor.numpy() for tensor in tensors])
        if any(((a != b) & np.isfinite(a)).any() for a, b in zip(*results, strict=True)):
            return _CHANGED
    return _SAME


def _draw(random: Any, buffer: dict[str, Any], scale: float, mean: float, below: int | None) -> Any:
    shape, dtype = buffer["shape"], buffer["dtype"]
    if "float" in dtype:
        return np.asarray(random.normal(mean * scale, scale, shape), dtype)
    if below or dtype == "bool":
        return random.integers(0, below or 2, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
