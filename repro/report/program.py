"""repro.cu: the kernel with a `main`, for nvcc alone."""

import functools
import math
import re
import textwrap

from repro.model.architectures import raises_shared_limit
from repro.model.arrays import Array, unpack
from repro.model.kernel import Buffer, Kernel, Scalar
from repro.model.verdict import Mismatch
from repro.report.facts import Report
from repro.report.pages import render
from repro.report.same_inputs import sample_of, stream_of

_MOST_EXPECTED = 20_000  # elements of one output; beyond that they are sampled, to keep the file small
_C_TYPES = {"bool": "bool", "float16": "__half", "float32": "float", "float64": "double"}
_C_TYPES |= {"bfloat16": "__nv_bfloat16", "float8_e4m3fn": "__nv_fp8_e4m3", "float8_e5m2": "__nv_fp8_e5m2"}
_MAXIMUM = re.compile(r"\b(?:f?maxf?|__hmax2?)\s*\(")
_MARK = "  // <-- the fault is here"


def program_for(report: Report, kernel: Kernel) -> str:
    lines = kernel.source.split("\n")
    for verdict in report.verdicts:
        for number in {verdict.evidence.source_line, *(access.line for access in verdict.evidence.accesses)}:
            if number and number <= len(lines) and lines[number - 1].endswith((";", "{")):
                lines[number - 1] += _MARK
    launches = [
        (launch, ", ".join(f"d_{a}" if isinstance(a, str) else _scalar(a) for a in launch.arguments))
        for launch in kernel.launches
    ]
    wrong = report.verdict.evidence.mismatch
    return render(
        "repro.cu",
        report=report,
        kernel=kernel,
        source="\n".join(lines).strip("\n"),
        launches=launches,
        c_type=_c_type,
        raises_shared_limit=raises_shared_limit,
        needs_infinity=needs_infinity(report, kernel),
        given={
            b.name: _rows(unpack(b.values.data, b.shape, b.dtype).ravel())
            for b in kernel.buffers
            if b.values.data
        },
        has_fractions=any(buffer.values.divisor > 1 for buffer in kernel.buffers),
        has_slack=any(buffer.slack for buffer in kernel.buffers),
        count=lambda buffer: math.prod(buffer.shape),
        stream=functools.partial(stream_of, kernel),
        checks=[
            _comparison(buffer, wrong)
            for buffer in kernel.outputs
            if buffer.expected is not None and buffer.nbytes
        ],
    )


def holds_kernel(program: str, kernel: Kernel) -> bool:
    """Whether the text of a repro.cu has this kernel's source."""
    return kernel.source.strip("\n") in program.replace(_MARK, "")


def needs_infinity(report: Report, kernel: Kernel) -> bool:
    """Whether unwritten floats must start as infinity, and not as NaN, for the fault to show."""
    return report.verdict.fault == "wrong_result" and may_swallow_nan(kernel)


def may_swallow_nan(kernel: Kernel) -> bool:
    """Whether the kernel calls `max`, which ignores a NaN and so hides a read of unwritten memory."""
    return _MAXIMUM.search(kernel.source.partition("__global__")[2]) is not None


def _c_type(dtype: str) -> str:
    return _C_TYPES.get(dtype, f"{dtype}_t")


def _scalar(scalar: Scalar) -> str:
    return f"{_c_type(scalar.dtype)}({_number(scalar.number)})"


def _comparison(buffer: Buffer, wrong: Mismatch | None) -> dict[str, object]:
    """Return what the template needs to check one output. If it is sampled, the wrong element is included."""
    taken = sample_of(buffer, wrong, _MOST_EXPECTED)
    slack = buffer.slack and _rows(unpack(buffer.slack, buffer.shape, "float32").ravel()[taken])
    rows = _rows(unpack(buffer.expected or "", buffer.shape, buffer.dtype).ravel()[taken])
    return {"buffer": buffer, "first": taken.start, "stride": taken.step, "rows": rows, "slack": slack}


def _rows(values: Array) -> list[str]:
    return textwrap.wrap(", ".join(map(_number, values.tolist())), 96)


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "NAN" if math.isnan(value) else "-" * (value < 0) + "INFINITY"
    return str(int(value)) if value == int(value) and abs(value) < 2**53 else repr(float(value))
