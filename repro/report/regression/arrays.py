"""Code for the arrays that a test runs its function on."""

import math
from collections.abc import Sequence
from itertools import groupby

from repro.model.arrays import Array, unpack
from repro.model.kernel import Buffer, Kernel
from repro.report.arrays import literal

FEW = 48  # elements of an array that is worth writing out
_HALF_RANGE = (-2, 3)  # so that long sums of 8 and 16-bit floats stay exact

Range = tuple[float, float]  # without its end


def drawn(kernel: Kernel, buffers: Sequence[Buffer], any_floats: bool) -> str:
    """Return statements that fill `arrays` from `rng`, in the ranges in which the harness saw the fault.

    Outputs are filled too. A small input of given integers, such as a page table, is written out. With
    `any_floats` the function is defined on all floats, which then share one range.
    """
    inputs = kernel.input_arrays()
    ranges: dict[str, Range] = {}  # by dtype, the last or with `any_floats` the first

    def fill(buffer: Buffer) -> str:
        is_float = "float" in buffer.dtype
        if buffer.is_filled and buffer.values.data and not is_float and inputs[buffer.name].size <= FEW:
            return _literal(inputs[buffer.name])
        if any_floats and is_narrow_float(buffer):
            ranges[buffer.dtype] = _HALF_RANGE
        elif buffer.is_filled and not (any_floats and is_float and buffer.dtype in ranges):
            ranges[buffer.dtype] = _range_of(buffer, inputs[buffer.name])
        low, high = ranges.get(buffer.dtype, (1, 2))
        draw = "uniform" if isinstance(low, float) else "integers"
        return f'rng.{draw}({low}, {high}, s).astype("{buffer.dtype}")'

    lists = (
        f"[{code} for s in {[each.shape for each in run]}]"
        if "rng" in code
        else f"[{', '.join(code for _ in run)}]"
        for code, run in groupby(buffers, fill)
    )
    return "\n".join(f"arrays {'+' * bool(at)}= {each}" for at, each in enumerate(lists))


def written_out(kernel: Kernel, buffers: Sequence[Buffer]) -> tuple[str, list[str]] | None:
    """Return a statement that leaves the harness's inputs in `arrays`, and code for each expected output.

    Return None if there is no reference, or too much to write out.
    """
    if not kernel.has_reference or any(math.prod(each.shape) > FEW for each in (*buffers, *kernel.outputs)):
        return None
    inputs = kernel.input_arrays()
    arrays = (
        _literal(inputs[each.name]) if each.is_filled else f'np.ones({each.shape}, "{each.dtype}")'
        for each in buffers
    )
    expected = (unpack(each.expected or "", each.shape, each.dtype) for each in kernel.outputs)
    return f"arrays = [{', '.join(arrays)}]", list(map(_literal, expected))


def is_narrow_float(buffer: Buffer) -> bool:
    return "float" in buffer.dtype and buffer.dtype not in ("float32", "float64")


def _literal(array: Array) -> str:
    """Return code for the array on one line, which `layout` wraps."""
    return " ".join(literal(array).split()).removesuffix(f".reshape({array.size})")


def _range_of(buffer: Buffer, values: Array) -> Range:
    if not buffer.values.data:
        low, high, divisor = buffer.values.low, buffer.values.high + 1, buffer.values.divisor
        return (low, high) if divisor == 1 else (round(low / divisor, 3), round(high / divisor, 3))
    finite = [value for value in values.astype(float).ravel().tolist() if abs(value) < 2**62] or [1]
    return math.floor(min(finite)), math.floor(max(finite)) + 1
