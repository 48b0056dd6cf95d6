"""Choosing the kernels for the runtime's interpreter, which starts a hundred times sooner than a compiler."""

import re

from repro.devices.cpu import session
from repro.devices.cpu.messages import DYNAMIC_SLOT, HostProgram, Slot
from repro.model.kernel import Kernel

_FIRST_KERNEL = 'extern "C" __global__'
# The interpreter skips TVM's prelude and has these built in. A source that defines one otherwise is compiled.
_PAIR = (
    "{ unsigned v0 = *((unsigned short *)&x); unsigned v1 = *((unsigned short *)&y); "
    "return (v1 << 16) | v0; }"
)
_BUILT_IN = {
    "#define uint ": "#define uint unsigned int #define uchar unsigned char #define ushort unsigned short",
    "half max(": "half max(half a, half b) { return __hgt(__half(a), __half(b)) ? a : b; }",
    "half min(": "half min(half a, half b) { return __hlt(__half(a), __half(b)) ? a : b; }",
    "nv_bfloat16 max(": "nv_bfloat16 max(nv_bfloat16 a, nv_bfloat16 b) { return __hgt(a, b) ? a : b; }",
    "nv_bfloat16 min(": "nv_bfloat16 min(nv_bfloat16 a, nv_bfloat16 b) { return __hlt(a, b) ? a : b; }",
    "__pack_half2(": f"__pack_half2(const half x, const half y) {_PAIR}",
    "__pack_nv_bfloat162(": f"__pack_nv_bfloat162(const nv_bfloat16 x, const nv_bfloat16 y) {_PAIR}",
    "half4_bfloat164 {": "struct __align__(8) half4_bfloat164 { T x, y, z, w;",
    "half4_bfloat164(T x": "half4_bfloat164(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}",
    "make_half4(": "make_half4(__half x, __half y, __half z, __half w) { return half4(x, y, z, w); }",
    "make_nv_bfloat164(": "{ return nv_bfloat164(x, y, z, w); }",
    "make_nv_bfloat162(": "{ return nv_bfloat162(x, y); }",
}
# The work that can be interpreted in about a compiler's time: to start, and for each byte of source.
_WORK_AT_LEAST, _WORK_PER_BYTE = 500_000, 30


def interpreted_program(kernel: Kernel, runtime: str, arch: str) -> HostProgram | None:
    """Return the program that interprets a kernel of TVM's, or None if the interpreter cannot run it."""
    prelude = re.sub(r"\s+", " ", kernel.source.partition(_FIRST_KERNEL)[0])
    if any(name in prelude and definition not in prelude for name, definition in _BUILT_IN.items()):
        return None
    if (listing := load_into_interpreter(kernel, runtime)) is None:
        return None
    slots, functions, dynamic_alignment = [Slot("dynamic shared memory", "shared")], [], 1
    for kind, name, alignment in map(str.split, listing.splitlines()):
        if kind == "function":
            functions.append(name)
        elif kind == "dynamic":
            slots[DYNAMIC_SLOT] = Slot(name, "shared")
            dynamic_alignment = max(dynamic_alignment, int(alignment))
        else:
            slots.append(Slot(name, "shared" if kind == "shared" else "local"))
    if any(launch.function not in functions for launch in kernel.launches):
        return None
    return HostProgram(
        library=None,
        runtime=runtime,
        arch=arch,
        by_tvm=True,
        waits_on_memory=False,
        slots=(*slots, *(Slot(buffer.name, "global") for buffer in kernel.buffers)),
        functions=tuple(functions),
        unsupported=(),
        dynamic_alignment=dynamic_alignment,
        work_to_interpret=_WORK_AT_LEAST + _WORK_PER_BYTE * len(kernel.source),
    )


def load_into_interpreter(kernel: Kernel, runtime: str) -> str | None:
    """Load the kernel's functions, keeping their line numbers. Return as `session.read_kernels` does."""
    prelude, start, rest = kernel.source.partition(_FIRST_KERNEL)
    return session.read_kernels(runtime, "\n" * prelude.count("\n") + start + rest)
