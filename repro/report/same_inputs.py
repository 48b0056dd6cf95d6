"""A reproducer's run on the very inputs that showed the fault, against their computed answer."""

from repro.model.kernel import Buffer, Kernel, Tolerance
from repro.model.script_text import scalar_parameters
from repro.model.workloads import TVMScript, Workload

_ON_LLVM_TOO = ("float16", "float32", "float64")


def needs_same_inputs(workload: Workload, kernel: Kernel) -> bool:
    """Whether random inputs and TVM's build for LLVM would not do."""
    if not all(map(_is_ordinary, kernel.buffers)):
        return True
    if not isinstance(workload, TVMScript):
        return False
    return bool(workload.sizes) or any(
        word in workload.source for word in ("thread_binding", "launch_thread")
    )


def run_on_same_inputs(workload: Workload, kernel: Kernel, unwritten: str) -> dict[str, object]:
    """What the template needs. `unwritten` is code for what a float output starts as."""
    buffers = [buffer for buffer in kernel.buffers if buffer.role != "workspace"]
    arguments: list[tuple[str, Buffer | None]] = [
        (f"tvm.runtime.tensor({_array(buffer, kernel.seed * 1021 + at, unwritten)}, tvm.cuda())", buffer)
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


def _is_ordinary(buffer: Buffer) -> bool:
    is_special = buffer.in_place or buffer.slack or buffer.values.data or buffer.values.divisor > 1
    return not is_special and ("float" not in buffer.dtype or buffer.dtype in _ON_LLVM_TOO)


def _slack(tolerance: Tolerance) -> str:
    is_exact = tolerance == Tolerance()
    return "0" if is_exact else f"{tolerance.absolute:.3g} + {tolerance.relative:.3g} * abs(want)"


def _array(buffer: Buffer, stream: int, unwritten: str) -> str:
    values, shape = buffer.values, buffer.shape
    if not buffer.is_filled:
        return f'np.full({shape}, {unwritten if "float" in buffer.dtype else 91}, "{buffer.dtype}")'
    if values.data:
        return f"{_unpacked(values.data, buffer.dtype)}.reshape({shape})"
    whole = f"whole_numbers({stream % (1 << 32)}, {shape}, {values.low}, {values.high}, {values.one_in})"
    return f'{f"({whole} / {values.divisor})" if values.divisor > 1 else whole}.astype("{buffer.dtype}")'


def _unpacked(text: str, dtype: str) -> str:
    return f'unpack({text!r}, "{dtype}")'
