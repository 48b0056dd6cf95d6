"""Where a GPU puts a kernel's static shared arrays, which decides whether a vector access is aligned.

The source does not tell: NVIDIA's front end drops arrays that are never read, breaks small ones into
scalars, and raises the alignment of some. Its PTX lists what is left, and ptxas packs that in order.
"""

import re

from repro.devices.cuda.toolchain import nvrtc

_ENTRY = re.compile(r"\.entry\s+([\w$]+)")
_VARIABLE = re.compile(
    r"^\s*(?:\.(?:visible|weak)\s+)?\.shared\s+\.align\s+(\d+)\s+(?:\.v(\d)\s+)?\.[a-z]+(\d+)\s+([\w$]+)(?:\[(\d+)\])?;",
    re.MULTILINE,
)


class SharedLayout:
    """The offsets of one source's shared variables, from the start of a block's shared memory."""

    def __init__(self, ptx: str) -> None:
        outside, *entries = _ENTRY.split(ptx)
        self._symbols = [found[4] for found in _VARIABLE.finditer(ptx)]
        common = [found[4] for found in _VARIABLE.finditer(outside)]
        # Where the variables that kernels have in common go is the linker's choice, and moves the others.
        self._offsets = {
            function: _packed(body)
            for function, body in zip(entries[::2], entries[1::2], strict=True)
            if not any(symbol in body for symbol in common)
        }

    def offset_of(self, function: str, name: str) -> int | None:
        """Return the offset of the array `name` in the kernel `function`, or None if it is unknown."""
        own = f"_ZZ{len(function)}{function}E{len(name)}{name}"
        namesakes = [s for s in self._symbols if re.search(rf"(?:^|E{len(name)}){name}(?:_\d+)?$", s)]
        if function not in self._offsets or any(re.fullmatch(rf"{own}_\d+", s) for s in namesakes):
            return None
        if own in self._offsets[function]:
            return self._offsets[function][own]
        is_another_kernels = [any(s.startswith(f"_ZZ{len(f)}{f}E") for f in self._offsets) for s in namesakes]
        return 0 if all(is_another_kernels) else None  # an array that was optimised away cannot be misaligned


def shared_layout(source: str, arch: str) -> SharedLayout:
    """Compile the source to PTX and read its layout, which is empty if NVRTC rejects the source."""
    ptx = nvrtc.compile_source(source, arch, "ptx", slim=True).image
    return SharedLayout(ptx.decode(errors="replace") if ptx else "")


def _packed(entry: str) -> dict[str, int]:
    offsets, end = {}, 0
    for alignment, lanes, bits, symbol, count in _VARIABLE.findall(entry):
        offsets[symbol] = end + -end % int(alignment)
        end = offsets[symbol] + int(bits) // 8 * int(lanes or 1) * int(count or 1)
    return offsets
