"""Compiling with NVRTC, under the options that TVM's own runtime uses."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from cuda.bindings import nvrtc

from repro.model.errors import HarnessError, InputError
from repro.toolchain.architectures import capability
from repro.toolchain.headers import include_directories
from repro.toolchain.prelude import PRELUDE, SLIM_HEADERS

_OPTIONS = (
    "-default-device",
    "--device-int128",
    "--disable-warnings",  # those of NVIDIA's own headers would bury the error
    "--use_fast_math",
    "--no-cache",  # the cache calls cuInit, after which no fork of this process could use CUDA
    *(f"-D__NV_SILENCE_{kind}DEPRECATION_{end}=" for kind in ("", "HOST_") for end in ("BEGIN", "END")),
)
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


def compile_source(
    source: str, arch: str, image: Literal["cubin", "ptx"], *, slim: bool = False, line_info: bool = False
) -> Compiled:
    """`slim` swaps libcu++'s headers for a few typedefs, and falls back where those are too few."""
    version()
    if capability(arch) not in nvrtc.nvrtcGetSupportedArchs()[1]:
        raise InputError("NVRTC {}.{} does not know the architecture {}".format(*version(), arch))
    options = [
        f"--gpu-architecture={arch if image == 'cubin' else arch.replace('sm_', 'compute_')}",
        *_OPTIONS,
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
    text = f"{PRELUDE}#line 1\n{source}".replace("#include <cuda.h>", "")
    contents, names = [body.encode() for body in headers.values()], [name.encode() for name in headers]
    status, program = nvrtc.nvrtcCreateProgram(text.encode(), b"kernel.cu", len(names), contents, names)
    _require_success(status)
    try:
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), [option.encode() for option in options])
        log = _fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
        message = log.rstrip(b"\0").decode(errors="replace").strip()
        if status == nvrtc.nvrtcResult.NVRTC_ERROR_COMPILATION:
            return Compiled(None, message)
        _require_success(status, message)
        if image == "ptx":
            return Compiled(_fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX), message)
        return Compiled(_fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), message)
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _fetch(program: Any, get_size: Any, get: Any) -> bytes:
    status, size = get_size(program)
    _require_success(status)
    content = bytearray(size)
    _require_success(*get(program, content))
    return bytes(content)


def _require_success(status: Any, log: str = "") -> None:
    if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
        raise HarnessError(f"NVRTC failed with {status.name} {log}".strip())
