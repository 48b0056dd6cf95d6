"""Compiling with NVRTC, under the options that TVM's own runtime uses."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from cuda.bindings import nvrtc

from repro.model.errors import HarnessError, InputError
from repro.toolchain.architectures import capability, has_valid_suffix
from repro.toolchain.headers import include_directories
from repro.toolchain.options import HOUSEKEEPING, options_of_tvm, variables_in_force
from repro.toolchain.prelude import SLIM_HEADERS, prelude_for

_STATISTICS = re.compile(r"^ptxas (?:info|warning| +\.) .*\n?", re.MULTILINE)
_MISSES_THE_HEADERS = re.compile(r"incomplete type|std::|cuda/std|has no member|is undefined|cannot open")


@dataclass(frozen=True)
class Compiled:
    image: bytes | None  # None where the source did not compile
    log: str


def version() -> tuple[int, int]:
    try:
        _, major, minor = nvrtc.nvrtcVersion()
    except Exception as error:
        raise HarnessError(
            f"NVRTC cannot be loaded ({error}): pip install 'nvidia-cuda-nvrtc==13.0.*'"
        ) from None
    return major, minor


def known_capabilities() -> list[int]:
    """In rising order, such as 75 for sm_75."""
    version()
    return list(nvrtc.nvrtcGetSupportedArchs()[1])


def compile_source(
    source: str, arch: str, image: Literal["cubin", "ptx"], *, slim: bool = False, line_info: bool = False
) -> Compiled:
    """`slim` swaps libcu++'s headers for a few typedefs, and falls back where those are too few."""
    if capability(arch) not in known_capabilities() or not has_valid_suffix(arch):
        raise InputError("NVRTC {}.{} does not know the architecture {}".format(*version(), arch))
    options = [
        *options_of_tvm(arch, image),
        *HOUSEKEEPING,
        *(f"-I{directory}" for directory in include_directories()),
        *(["-lineinfo"] if line_info else []),
    ]
    if slim:
        compiled = _compile(source, image, [*options, "--minimal"], SLIM_HEADERS)
        if compiled.image is not None or not _MISSES_THE_HEADERS.search(compiled.log):
            return compiled
    return _compile(source, image, options, {})


def first_error_line(log: str) -> int | None:
    found = re.search(r"^kernel\.cu\((\d+)\): (?:catastrophic )?error", log, re.MULTILINE)
    return int(found[1]) if found else None


def _compile(source: str, image: str, options: list[str], headers: dict[str, str]) -> Compiled:
    # The directive keeps line numbers, in errors and in -lineinfo, those of the kernel's own source.
    text = f"{prelude_for(source)}#line 1\n{source}".replace("#include <cuda.h>", "")
    contents, names = [body.encode() for body in headers.values()], [name.encode() for name in headers]
    status, program = nvrtc.nvrtcCreateProgram(text.encode(), b"kernel.cu", len(names), contents, names)
    _require_success(status)
    try:
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [option.encode() for option in options])
        log = _fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
        message = _STATISTICS.sub("", log.replace(b"\0", b"").decode(errors="replace")).strip()
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS and source and (variables := variables_in_force()):
            _require_usable(options, image, variables)
        if status == nvrtc.nvrtcResult.NVRTC_ERROR_COMPILATION:
            return Compiled(None, message)
        _require_success(status, message)
        if image == "ptx":
            return Compiled(_fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX), message)
        return Compiled(_fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), message)
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _require_usable(options: list[str], image: str, variables: Iterable[str]) -> None:
    """Options that fail an empty source are the user's mistake, and no kernel's."""
    try:
        empty = _compile("", image, options, SLIM_HEADERS)
    except HarnessError as error:
        empty = Compiled(None, str(error))
    if empty.image is None:
        raise InputError(f"NVRTC refuses an option from {' or '.join(variables)}: {empty.log}")


def _fetch(program: Any, get_size: Any, get: Any) -> bytes:
    status, size = get_size(program)
    _require_success(status)
    content = bytearray(size)
    _require_success(*get(program, content))
    return bytes(content)


def _require_success(status: Any, log: str = "") -> None:
    if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
        raise HarnessError(f"NVRTC failed with {status.name} {log}".strip())
