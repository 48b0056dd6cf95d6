"""Building a Kernel's CUDA source into a program that the CPU runtime can run."""

import functools
import re
from pathlib import Path

import msgspec

from repro.devices.cpu import lexing
from repro.devices.cpu.compiler import Rejected, compile_kernel, runtime_library
from repro.devices.cpu.interpreting import interpreted_program
from repro.devices.cpu.layout import shared_layout
from repro.devices.cpu.messages import HostProgram, Slot
from repro.devices.cpu.rewriting import Declarations, InlinePtx, with_saturating_casts
from repro.devices.folder import HOST_PROGRAM
from repro.model.architectures import capability, exceeded_limit
from repro.model.kernel import Kernel, Launch
from repro.model.verdict import Evidence, Observation, not_checked

_INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"\n]+)[>"]', re.MULTILINE)
_BOUNDS = re.compile(r"__launch_bounds__\(\s*([1-9]\d*)\s*(?:,[^()]*)?\)\s*(?:void\s+)?(\w+)\s*\(")
# The headers that include/prelude.h replaces. Any other goes to the compiler.
_PROVIDED = re.compile(
    r"cuda/std/(cstdint|type_traits)|cuda(_runtime|_fp16|_bf16|_fp8)?\.h|mma\.h"
    r"|sm_61_intrinsics\.h|device_launch_parameters\.h"
)
# Our replacement for each of NVIDIA's headers, included only if the source names that one.
_HEADERS = {
    "cuda_fp16.h": "half.h",
    "cuda_bf16.h": "bfloat16.h",
    "cuda_fp8.h": "float8.h",
    "mma.h": "matrices.h",
}
_UNSUPPORTED = {
    r"\bprecision\s*::\s*(?:tf32|[su]4|b1)\b": "wmma on tf32, or on fewer than 8 bits",
    r"\bcooperative_groups\b": "cooperative groups",
    r"\b__nv_fp[46]": "6- and 4-bit floats",
    r"\b__threadfence": "synchronisation through __threadfence",
}


def build_program(
    kernel: Kernel, folder: Path, arch: str, by_tvm: bool = False, quick: bool = False
) -> Observation:
    """Write what `run_program` needs into `folder`. Return a pass, or why the kernel cannot run.

    With `quick`, a kernel `by_tvm` is not compiled if the interpreter can run it.
    """
    runtime = runtime_library()
    interpreted = interpreted_program(kernel, str(runtime), arch) if quick and by_tvm else None
    source = kernel.source if interpreted else lexing.without_comments(kernel.source.replace("\r\n", "\n"))
    if not kernel.launches:
        return not_checked("there is no launch to run", "load")
    bounds = _launch_bounds(source)
    for launch in kernel.launches:
        if limit := exceeded_limit(launch, arch) or _exceeded_launch_bounds(launch, bounds):
            return Observation("fault", "launch", "launch-over-limit", Evidence(limit))
    if interpreted:
        return _save(interpreted, folder)
    for pattern, construct in _UNSUPPORTED.items():
        if re.search(pattern, source):
            return not_checked(f"the CPU executor does not run {construct}", "load")

    layout = functools.cache(lambda: shared_layout(kernel.source, arch))  # few kernels need this compilation
    declarations = Declarations(lambda function, name: layout().offset_of(function, name))
    ptx = InlinePtx(unsupported=["conversions of e8m0 floats"])
    arities = {launch.function: len(launch.arguments) for launch in kernel.launches}
    headers = ["prelude.h", *(ours for theirs, ours in _HEADERS.items() if theirs in source)]
    source = _INCLUDE.sub(lambda found: "" if _PROVIDED.fullmatch(found[1]) else found[0], source)
    lines = [
        *(f"#include <{header}>" for header in headers),
        '#line 1 "kernel.cu"',
        declarations.rewrite(with_saturating_casts(ptx.rewrite(source))),
        '#line 1 "entries"',
        *(_entry(number, function, arity) for number, (function, arity) in enumerate(arities.items())),
    ]
    host_source, library = folder / "host.cpp", folder / "host.so"
    host_source.write_text("\n".join(lines), encoding="utf-8")
    try:
        compile_kernel(host_source, library, {"__CUDA_ARCH__": capability(arch) * 10})
    except Rejected as error:
        if "inlining failed" in str(error):
            return not_checked(f"the CPU executor does not run recursion: {error}", "load")
        return not_checked(f"the CPU executor cannot build this CUDA: {error}", "load")

    slots = (*declarations.slots, *(Slot(buffer.name, "global") for buffer in kernel.buffers))
    program = HostProgram(
        library=str(library.absolute()),
        runtime=str(runtime),
        arch=arch,
        by_tvm=by_tvm,
        waits_on_memory=_waits_on_memory(source),
        slots=slots,
        functions=tuple(arities),
        unsupported=tuple(ptx.unsupported),
        dynamic_alignment=declarations.dynamic_alignment,
    )
    return _save(program, folder)


def _save(program: HostProgram, folder: Path) -> Observation:
    (folder / HOST_PROGRAM).write_bytes(msgspec.json.encode(program))
    return Observation("pass")


def _launch_bounds(source: str) -> dict[str, int]:
    """Return the `__launch_bounds__` thread limit of each function that has one."""
    return {function: int(threads) for threads, function in reversed(_BOUNDS.findall(source))}


def _exceeded_launch_bounds(launch: Launch, bounds: dict[str, int]) -> str | None:
    threads = launch.block[0] * launch.block[1] * launch.block[2]
    if threads > (allowed := bounds.get(launch.function, threads)):
        return f"{launch.function} has {threads} threads in a block; its launch bounds allow {allowed}"
    return None


def _waits_on_memory(source: str) -> bool:
    """Whether a loop's condition reads an atomic or something volatile, as that of a flag or a lock does."""
    polled = lexing.volatile_words(source)
    conditions = [
        source[loop.end() : next((at for at, _ in lexing.outermost(source, loop.end())), 0)]
        for loop in re.finditer(r"\bwhile\s*\(", source)
    ]
    words = re.findall(r"\w+", " ".join(conditions))
    return any(word in polled or word.startswith("atomic") for word in words)


def _entry(number: int, function: str, arity: int) -> str:
    """Return a C++ entry point that calls `function` as the driver does, with each argument's raw bytes."""
    types = [f"P{position}" for position in range(arity)]
    template = f"template <class {', class '.join(types)}>" if types else ""
    values = ", ".join(f"*({name}*)values[{position}]" for position, name in enumerate(types))
    return (
        f"{template} REPRO_UNCHECKED void repro_call_{number}(void (*kernel)({', '.join(types)}), "
        f"void** values) {{ kernel({values}); }}\n"
        f"REPRO_ENTRY void repro_entry_{number}(void** values) {{ repro_call_{number}({function}, values); }}"
    )
