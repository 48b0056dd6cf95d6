"""Code for a reproducer that runs on the harness's own inputs, and compares with the reference."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from repro.model.arrays import pack, unpack
from repro.model.kernel import Buffer, Kernel, Tolerance
from repro.model.script_text import scalar_parameters
from repro.model.verdict import Mismatch
from repro.model.workloads import TVMScript, Workload
from repro.model.workloads.shipped import Shipped
from repro.report.arrays import exact_input, literal, poisoned, random_input, unpacked
from repro.report.facts import Report

ON_LLVM_TOO = ("float16", "float32", "float64")
_MOST_COMPARED = 256  # elements of one output; beyond that they are sampled, to keep the script short
_MOST_SPELT = 24  # elements that are written as numbers


class Comparison(NamedTuple):
    """Code that checks one output: the elements to take, their values, and how far off they may be."""

    position: int
    sample: str
    expected: str
    slack: str


def needs_same_inputs(workload: Workload, kernel: Kernel) -> bool:
    """Whether the simpler check, on random inputs against TVM's build for LLVM, is impossible here."""
    if isinstance(workload, Shipped) or not all(map(_is_ordinary, kernel.buffers)):
        return True
    if not isinstance(workload, TVMScript):
        return False
    return bool(workload.sizes) or "thread_binding" in workload.source or "launch_thread" in workload.source


def run_on_same_inputs(
    report: Report, workload: Workload, kernel: Kernel, unwritten: str
) -> dict[str, object]:
    """Return the values for same_inputs.py.j2. `unwritten` is code for a float output's initial value."""
    buffers = [buffer for buffer in kernel.buffers if buffer.role != "workspace"]
    arguments: list[tuple[str, Buffer | None]] = [
        (f"tvm.runtime.tensor({array}, tvm.cuda())", buffer)
        for array, buffer in zip(initial_arrays(report, kernel, unwritten), buffers, strict=False)
    ]
    if isinstance(workload, TVMScript):
        for position, name in scalar_parameters(workload.source).items():
            arguments.insert(position, (repr(workload.sizes[name]), None))
    outputs = [(position, buffer) for position, (_, buffer) in enumerate(arguments) if buffer]
    return {
        "arguments": [code for code, _ in arguments],
        # Only the function that TVM's factory returns says where its scalars stand.
        "scalars": workload.sizes if isinstance(workload, Shipped) else None,
        "checks": comparisons(report, outputs, kernel),
    }


def initial_arrays(report: Report, kernel: Kernel, unwritten: str) -> list[str]:
    """Return code for what each of the kernel's buffers holds before its first launch.

    Where no output is compared, any floats will do. Integers stay the harness's, as they may be indices.
    """

    def array(position: int, buffer: Buffer) -> str:
        if not buffer.is_filled:
            return poisoned(unwritten, buffer, str(buffer.shape))
        if report.shows_in_values or buffer.values.data or "float" not in buffer.dtype:
            return exact_input(buffer, stream_of(kernel, position))
        return random_input(buffer, str(buffer.shape))

    return [array(position, buffer) for position, buffer in enumerate(kernel.buffers)]


def comparisons(report: Report, buffers: Sequence[tuple[int, Buffer]], kernel: Kernel) -> list[Comparison]:
    """Return a check of each buffer that has a reference, or none if the fault does not show in values."""

    def code(packed: str, buffer: Buffer, dtype: str, taken: slice) -> str:
        array = unpack(packed, buffer.shape, dtype).ravel()[taken]
        return literal(array) if array.size <= _MOST_SPELT else unpacked(pack(array), dtype)

    found = []
    for position, buffer in buffers:
        if buffer.expected and buffer.nbytes and report.shows_in_values:
            taken = sample_of(buffer, report.verdict.evidence.mismatch, _MOST_COMPARED)
            sample = f"[{taken.start}::{taken.step}]" * (taken.step > 1)
            expected = code(buffer.expected, buffer, buffer.dtype, taken)
            slack = code(buffer.slack, buffer, "float32", taken) if buffer.slack else _slack(kernel.tolerance)
            widened = ".astype(float)" * ("float" in buffer.dtype)
            found.append(Comparison(position, sample, expected + widened, slack))
    return found


def sample_of(buffer: Buffer, wrong: Mismatch | None, most: int) -> slice:
    """Return an even sample of at most so many of a flat output's elements, with the `wrong` one in it."""
    index = wrong.index if wrong and wrong.buffer == buffer.name else ()
    stride = -(-math.prod(buffer.shape) // most)
    flat = sum(i * math.prod(buffer.shape[axis + 1 :]) for axis, i in enumerate(index))
    return slice(flat % stride, None, stride)


def stream_of(kernel: Kernel, position: int) -> int:
    """Return the random stream from which the harness fills the buffer at this position."""
    return (kernel.seed * 1021 + position) % (1 << 32)


def _is_ordinary(buffer: Buffer) -> bool:
    is_special = buffer.in_place or buffer.slack or buffer.values.data or buffer.values.divisor > 1
    return not is_special and ("float" not in buffer.dtype or buffer.dtype in ON_LLVM_TOO)


def _slack(tolerance: Tolerance) -> str:
    is_exact = tolerance == Tolerance()
    return "0" if is_exact else f"{tolerance.absolute:.3g} + {tolerance.relative:.3g} * abs(want)"
