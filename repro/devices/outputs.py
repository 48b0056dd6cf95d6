"""Comparing a kernel's outputs with the reference."""

from collections.abc import Mapping

import numpy as np

from repro.devices.poison import FIRST_POISON, Poison
from repro.model.arrays import Array, unpack
from repro.model.kernel import Kernel, Tolerance
from repro.model.verdict import Evidence, Mismatch, Observation, not_checked


def compare(
    kernel: Kernel, memory: Mapping[str, Array], poison: Poison = FIRST_POISON, by_tvm: bool = False
) -> Observation:
    """Judge the outputs of a run from `poison`. With no reference nothing passes.

    In the reference of a kernel `by_tvm`, NaN also marks what its function never writes. So only the run
    that starts from NaN is held to those elements.
    """
    is_later_run = poison != FIRST_POISON
    note = f"It reads or leaves unwritten memory: this run began with {poison.words} there."
    if not kernel.has_reference:
        return not_checked("the kernel ran, but there is no reference to compare its output with", "compare")
    for buffer in kernel.outputs:
        expected = unpack(buffer.expected or "", buffer.shape, buffer.dtype)
        got = memory[buffer.name].reshape(buffer.shape)
        is_nan_throughout = "float" in buffer.dtype and expected.size and _is_all_nan(expected)
        if not is_nan_throughout and np.array_equal(_bits(expected), _bits(got)):
            continue  # most outputs are exact, and widening a large one takes seconds
        slack = None if buffer.slack is None else unpack(buffer.slack, buffer.shape, "float32")
        wrong = ~_agrees(expected, got, kernel.tolerance, slack)
        if by_tvm and is_later_run and "float" in buffer.dtype:
            wrong &= ~np.isnan(expected)
        if wrong.any():
            index = tuple(int(i) for i in np.unravel_index(wrong.argmax(), wrong.shape))
            first = Mismatch(
                buffer.name, index, str(expected[index]), str(got[index]), int(wrong.sum()), wrong.size
            )
            message = (
                f"{first.differing} of {first.total} elements differ; "
                f"{first.buffer}{list(index)} is {first.got}, expected {first.expected}"
            )
            evidence = Evidence(message, mismatch=first, notes=(note,) if is_later_run else ())
            return Observation("fault", "compare", "wrong-values", evidence)
        if is_nan_throughout:
            reason = f"the reference for {buffer.name} is NaN throughout"
            return not_checked(f"{reason}, like an output that was never written", "compare")
    return Observation("pass")


def _is_all_nan(array: Array) -> bool:
    return bool(np.isnan(array.flat[0]) and np.isnan(array).all())


def _bits(array: Array) -> Array:
    return array.view(f"u{array.itemsize}")


def _agrees(expected: Array, got: Array, tolerance: Tolerance, slack: Array | None) -> Array:
    if "float" not in str(expected.dtype):
        return np.asarray((expected == got) | (slack is not None and np.isinf(slack)))
    with np.errstate(invalid="ignore"):  # poison is a signalling NaN in some types
        wide, wanted = got.astype(np.float64), expected.astype(np.float64)
        if slack is not None:
            return np.asarray((wide == wanted) | (np.abs(wide - wanted) <= slack) | np.isinf(slack))
        return np.asarray(np.isclose(wide, wanted, tolerance.relative, tolerance.absolute, equal_nan=True))
