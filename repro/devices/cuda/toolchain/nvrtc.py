"""Compiling with NVRTC, under the options that TVM's own runtime uses."""

import contextlib
import ctypes
import re
from dataclasses import dataclass
from typing import Literal

from repro.devices.cuda.toolchain import prelude
from repro.devices.cuda.toolchain.headers import include_directories
from repro.devices.cuda.toolchain.options import options_for, variables_in_force
from repro.devices.cuda.toolchain.toolkits import Toolkit, fetch, load, strings, toolkit_for
from repro.model.architectures import OLDEST_CAPABILITY_OF_ANY, capability, has_valid_suffix
from repro.model.errors import HarnessError, InputError

_DOES_NOT_COMPILE = 6  # NVRTC_ERROR_COMPILATION
# Statistics, and CUDA 12's notice that old architectures are deprecated, would come before the error.
_REMARKS = re.compile(r"^(?:ptxas (?:info|warning| +\.)|nvrtc: warning:) .*\n?", re.MULTILINE)
_DRIVER_HEADER = "#include <cuda.h>"  # which NVRTC cannot include
_MISSES_THE_HEADERS = re.compile(r"incomplete type|std::|cuda/std|has no member|is undefined|cannot open")


@dataclass(frozen=True)
class Compiled:
    image: bytes | None  # None where the source did not compile
    log: str


def version(toolkit: Toolkit | None = None) -> tuple[int, int]:
    major, minor = ctypes.c_int(), ctypes.c_int()
    load(toolkit or toolkit_for(), "nvrtc").nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    return major.value, minor.value


def known_capabilities(toolkit: Toolkit) -> list[int]:
    """Return the compute capabilities that this NVRTC builds for, in rising order: 75 for sm_75."""
    nvrtc, count = load(toolkit, "nvrtc"), ctypes.c_int()
    nvrtc.nvrtcGetNumSupportedArchs(ctypes.byref(count))
    known = (ctypes.c_int * count.value)()
    nvrtc.nvrtcGetSupportedArchs(known)
    return list(known)


def compile_source(
    source: str,
    arch: str,
    image: Literal["cubin", "ptx"],
    *,
    slim: bool = False,
    line_info: bool = False,
    limits: bool = True,
) -> Compiled:
    """Compile the source. Raise HarnessError if `arch` needs a CUDA that is not installed.

    `slim` replaces libcu++'s headers with a few typedefs, and falls back to them if those are not enough.
    Without `limits` there is no `numeric_limits` or INFINITY, and a small kernel takes a third of the time.
    """
    toolkit = toolkit_for(arch if capability(arch) >= OLDEST_CAPABILITY_OF_ANY else None)
    release = version(toolkit)
    if capability(arch) not in known_capabilities(toolkit) or not has_valid_suffix(arch):
        raise InputError("NVRTC {}.{} does not know the architecture {}".format(*release, arch))
    ours = [*(f"-I{folder}" for folder in include_directories(toolkit)), *["-lineinfo"] * line_info]
    nvrtc = load(toolkit, "nvrtc")
    if slim:
        options = [*options_for(release, arch, image, slim=True, source=source), *ours]
        has_pch = release >= prelude.PCH_SINCE
        if has_pch and (built := _with_precompiled_preamble(nvrtc, source, image, options)):
            return Compiled(built, "")
        compiled = _compile(nvrtc, source, image, options, prelude.SLIM_HEADERS)
        if compiled.image is not None or not _MISSES_THE_HEADERS.search(compiled.log):
            return compiled
    options = [*options_for(release, arch, image, source=source), *ours]
    return _compile(nvrtc, source, image, options, {}, limits)


def first_error_line(log: str) -> int | None:
    found = re.search(r"^kernel\.cu\((\d+)\): (?:catastrophic )?error", log, re.MULTILINE)
    return int(found[1]) if found else None


def _with_precompiled_preamble(
    nvrtc: ctypes.CDLL, source: str, image: str, options: list[str]
) -> bytes | None:
    """Compile with a precompiled header, and return the image. On None, compile in the plain way."""
    preamble, rest = prelude.split_preamble(source.replace(_DRIVER_HEADER, ""))
    preamble = prelude.prelude_for(source) + preamble
    headers = prelude.SLIM_HEADERS | {prelude.PCH_HEADER: preamble}
    with contextlib.suppress(HarnessError), prelude.pch_option(preamble, options) as option:
        return _build(nvrtc, rest, image, [*options, option], headers).image if option else None
    return None


def _compile(
    nvrtc: ctypes.CDLL,
    source: str,
    image: str,
    options: list[str],
    headers: dict[str, str],
    limits: bool = True,
) -> Compiled:
    # The directive keeps line numbers, in errors and in -lineinfo, those of the kernel's own source.
    text = f"{prelude.prelude_for(source, limits)}#line 1\n{source}".replace(_DRIVER_HEADER, "")
    try:
        compiled = _build(nvrtc, text, image, options, headers)
    except HarnessError:
        _require_usable(nvrtc, options, image)
        raise
    if compiled.image is None:
        _require_usable(nvrtc, options, image)
    return compiled


def _build(
    nvrtc: ctypes.CDLL, text: str, image: str, options: list[str], headers: dict[str, str]
) -> Compiled:
    program, included = ctypes.c_void_p(), (len(headers), strings(headers.values()), strings(headers))
    status = nvrtc.nvrtcCreateProgram(ctypes.byref(program), text.encode(), b"kernel.cu", *included)
    _require_success(nvrtc, status)
    try:
        status = nvrtc.nvrtcCompileProgram(program, len(options), strings(options))
        log = fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
        message = _REMARKS.sub("", log.replace(b"\0", b"").decode(errors="replace")).strip()
        if status == _DOES_NOT_COMPILE:
            return Compiled(None, message)
        _require_success(nvrtc, status, message)
        if image == "ptx":
            return Compiled(fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX), message)
        return Compiled(fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), message)
    finally:
        nvrtc.nvrtcDestroyProgram(ctypes.byref(program))


def _require_usable(nvrtc: ctypes.CDLL, options: list[str], image: str) -> None:
    """Raise InputError if the user's options fail even an empty source, so that no kernel is blamed."""
    if not (variables := variables_in_force()):
        return
    try:
        empty = _build(nvrtc, prelude.prelude_for(""), image, options, prelude.SLIM_HEADERS)
    except HarnessError as error:
        empty = Compiled(None, str(error))
    if empty.image is None:
        raise InputError(f"NVRTC refuses an option from {' or '.join(variables)}: {empty.log}")


def _require_success(nvrtc: ctypes.CDLL, status: int, log: str = "") -> None:
    if status:
        nvrtc.nvrtcGetErrorString.restype = ctypes.c_char_p
        raise HarnessError(f"NVRTC failed with {nvrtc.nvrtcGetErrorString(status).decode()} {log}".strip())
