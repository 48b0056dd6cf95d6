"""The memory that a kernel starts from, and the comparison of what it leaves there."""

import re
from collections.abc import Mapping

import numpy as np

from repro.model.arrays import Array, unpack
from repro.model.kernel import Buffer, Kernel, Tolerance
from repro.model.verdict import Evidence, Mismatch, Observation

# All ones is a NaN in every float type. Integers get a pattern that no small sum produces.
_FLOAT_POISON, _INTEGER_POISON = 0xFF, 0xA5
_MAXIMUM = re.compile(r"\b(?:f?maxf?|__hmax2?)\s*\(")


def poison_byte(buffer: Buffer) -> int:
    return _FLOAT_POISON if buffer.dtype.startswith("float") else _INTEGER_POISON


def may_swallow_nan(kernel: Kernel) -> bool:
    """CUDA's `max` returns its other operand for a NaN, and so hides the read of an unwritten element."""
    return _MAXIMUM.search(kernel.source.partition("__global__")[2]) is not None


def initial_memory(kernel: Kernel) -> dict[str, Array]:
    """Every buffer's content before the first launch: inputs filled, the rest poisoned."""
    inputs = kernel.input_arrays()
    return {b.name: inputs[b.name] if b.role == "input" else _poisoned(b) for b in kernel.buffers}


def compare(kernel: Kernel, memory: Mapping[str, Array]) -> Observation:
    """Judge the outputs. With no reference nothing passes."""
    if not kernel.has_reference:
        reason = "the kernel ran, but there is no reference to compare its output with"
        return Observation("not_checked", "compare", evidence=Evidence(reason))
    for buffer in kernel.outputs:
        expected = unpack(buffer.expected or "", buffer.shape, buffer.dtype)
        got = memory[buffer.name].reshape(buffer.shape)
        wrong = ~_agrees(expected, got, kernel.tolerance)
        if wrong.any():
            index = tuple(int(i) for i in np.unravel_index(wrong.argmax(), wrong.shape))
            first = Mismatch(
                buffer.name, index, str(expected[index]), str(got[index]), int(wrong.sum()), wrong.size
            )
            message = (
                f"{first.differing} of {first.total} elements differ; "
                f"{first.buffer}{list(index)} is {first.got}, expected {first.expected}"
            )
            return Observation("fault", "compare", "wrong-values", Evidence(message, mismatch=first))
        if expected.dtype.kind == "f" and np.isnan(expected).all():
            reason = (
                f"the reference for {buffer.name} is NaN throughout, like an output that was never written"
            )
            return Observation("not_checked", "compare", evidence=Evidence(reason))
    return Observation("pass")


def _poisoned(buffer: Buffer) -> Array:
    return np.full(buffer.nbytes, poison_byte(buffer), np.uint8).view(buffer.dtype).reshape(buffer.shape)


def _agrees(expected: Array, got: Array, tolerance: Tolerance) -> Array:
    if expected.dtype.kind != "f":
        return np.asarray(expected == got)
    with np.errstate(invalid="ignore"):  # poison is a signalling NaN in some types
        wide, wanted = got.astype(np.float64), expected.astype(np.float64)
        return np.asarray(np.isclose(wide, wanted, tolerance.relative, tolerance.absolute, equal_nan=True))
