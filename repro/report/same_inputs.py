"""Code for a reproducer that runs on the harness's own inputs, and compares with the reference."""

from repro.model.kernel import Buffer, Kernel, Tolerance
from repro.model.script_text import scalar_parameters
from repro.model.workloads import TVMScript, Workload

_ON_LLVM_TOO = ("float16", "float32", "float64")


def needs_same_inputs(workload: Workload, kernel: Kernel) -> bool:
    """Whether the simpler check, on random inputs against TVM's build for LLVM, is impossible here."""
    if not all(map(_is_ordinary, kernel.buffers)):
        return True
    if not isinstance(workload, TVMScript):
        return False
    return bool(workload.sizes) or "thread_binding" in workload.source or "launch_thread" in workload.source


def run_on_same_inputs(workload: Workload, kernel: Kernel, unwritten: str) -> dict[str, object]:
    """Return the values for same_inputs.py.j2. `unwritten` is code for a float output's initial value."""
    buffers = [buffer for buffer in kernel.buffers if buffer.role != "workspace"]
    arguments: list[tuple[str, Buffer | None]] = [
        (f"tvm.runtime.tensor({_array(buffer, stream_of(kernel, at), unwritten)}, tvm.cuda())", buffer)
        for at, buffer in enumerate(buffers)
    ]
    if isinstance(workload, TVMScript):
        for position, name in scalar_parameters(workload.source).items():
            arguments.insert(position, (repr(workload.sizes[name]), None))
    checks = [
        (
            position,
            _unpacked(buffer.expected, buffer.dtype) + ".astype(float)" * ("float" in buffer.dtype),
            _unpacked(buffer.slack, "float32") if buffer.slack else _slack(kernel.tolerance),
        )
        for position, (_, buffer) in enumerate(arguments)
        if buffer and buffer.expected
    ]
    return {
        "arguments": [code for code, _ in arguments],
        "checks": checks,
        "unpacks": bool(checks) or any(buffer.values.data for buffer in buffers),
    }


def stream_of(kernel: Kernel, position: int) -> int:
    """Return the random stream from which the harness fills the buffer at this position."""
    return (kernel.seed * 1021 + position) % (1 << 32)


def poisoned(unwritten: str, buffer: Buffer, shape: str) -> str:
    """Return code for an output array whose unwritten elements will stand out."""
    return f'np.full({shape}, {unwritten if "float" in buffer.dtype else 91}, "{buffer.dtype}")'


def _is_ordinary(buffer: Buffer) -> bool:
    is_special = buffer.in_place or buffer.slack or buffer.values.data or buffer.values.divisor > 1
    return not is_special and ("float" not in buffer.dtype or buffer.dtype in _ON_LLVM_TOO)


def _slack(tolerance: Tolerance) -> str:
    is_exact = tolerance == Tolerance()
    return "0" if is_exact else f"{tolerance.absolute:.3g} + {tolerance.relative:.3g} * abs(want)"


def _array(buffer: Buffer, stream: int, unwritten: str) -> str:
    values, shape = buffer.values, buffer.shape
    if not buffer.is_filled:
        return poisoned(unwritten, buffer, str(shape))
    if values.data:
        return f"{_unpacked(values.data, buffer.dtype)}.reshape({shape})"
    whole = f"whole_numbers({stream}, {shape}, {values.low}, {values.high}, {values.one_in})"
    return f'{f"({whole} / {values.divisor})" if values.divisor > 1 else whole}.astype("{buffer.dtype}")'


def _unpacked(text: str, dtype: str) -> str:
    return f'unpack({text!r}, "{dtype}")'
