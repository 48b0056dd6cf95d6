"""Whether a device would accept some PTX, and if not why: the driver says only CUDA_ERROR_INVALID_PTX."""

import ctypes
import re
from typing import Any

from repro.devices.cuda.toolchain.toolkits import fetch, load, strings, toolkit_for
from repro.model.architectures import STATIC_SHARED_BYTES, capability, ptx_runs_on, shared_bytes_per_block
from repro.model.errors import HarnessError
from repro.model.verdict import Evidence, Observation, not_checked

_TARGET = re.compile(rb"^\.target (sm_\d+[af]?)", re.MULTILINE)
_PTX = 2  # nvJitLinkInputType
_TOO_MUCH_SHARED = re.compile(r"uses too much shared data \((0x[0-9a-f]+) bytes")
_SHARED_ARRAY = re.compile(rb"^\s*\.shared \.align \d+ \.b8 [\w$]+\[(\d+)\];", re.MULTILINE)


def check_ptx(ptx: bytes, device_arch: str) -> Observation:
    """Link `ptx` with nvJitLink, which shares the driver's PTX compiler and needs no GPU."""
    target = _TARGET.search(ptx)
    ptx_arch, device_arch = target[1].decode() if target else device_arch, device_arch.rstrip("af")
    fits = ptx_runs_on(ptx_arch, device_arch)
    # A driver gives PTX the device's own features where it asks for them; nvJitLink must be told to.
    log = _link_errors(ptx, device_arch + ptx_arch.lstrip("sm_0123456789") * fits)
    if log is None:
        return Observation("pass")
    if not fits:
        is_newer = capability(ptx_arch) > capability(device_arch)
        rule = "ptx-for-newer-arch" if is_newer else "ptx-for-other-arch"
        note = f"the PTX is for {ptx_arch}, and is loaded on {device_arch}"
        return Observation("fault", "load", rule, Evidence(log, notes=(note,)))
    if sizes := _refused_shared_sizes(ptx, log):
        limit = shared_bytes_per_block(device_arch)
        note = f"the PTX declares {max(sizes):,} bytes of static shared memory; {device_arch} has {limit:,}"
        if max(sizes) > limit:
            return Observation("fault", "load", "ptx-too-much-shared-memory", Evidence(log, notes=(note,)))
        reason = f"{note}. Above 48 KiB nvJitLink refuses what a driver may run, so only a GPU can tell"
        return not_checked(reason, "load")
    if "Feature 'cp.async" in log:
        return Observation("fault", "load", "ptx-async-copy-needs-newer-arch", Evidence(log))
    rule = "ptx-version-too-new" if "Unsupported .version" in log else "invalid-ptx"
    return Observation("fault", "load", rule, Evidence(log))


def _refused_shared_sizes(ptx: bytes, log: str) -> list[int]:
    """Return the bytes of static shared memory in each function that nvJitLink refused for them."""
    if "error" in log:
        return [int(size, 16) for size in _TOO_MUCH_SHARED.findall(log)]
    # Older releases, such as 12.4, print this one reason and leave it out of their log.
    declared = (sum(map(int, _SHARED_ARRAY.findall(function))) for function in ptx.split(b".entry "))
    return [size for size in declared if size > STATIC_SHARED_BYTES]


def _link_errors(ptx: bytes, arch: str) -> str | None:
    toolkit = toolkit_for(arch)
    library = load(toolkit, "nvJitLink")

    def function(name: str) -> Any:
        return library[f"__nvJitLink{name}_{toolkit.major}_0"]  # the names that every minor release has

    handle = ctypes.c_void_p()
    for options in ([f"-arch={arch}", "-no-cache"], [f"-arch={arch}"]):  # early releases refuse the first
        if not (status := function("Create")(ctypes.byref(handle), len(options), strings(options))):
            break
    else:
        raise HarnessError(f"nvJitLink does not start for {arch}: status {status}")
    try:
        status = function("AddData")(handle, _PTX, ptx, ctypes.c_size_t(len(ptx)), b"kernel.ptx")
        if not (status := status or function("Complete")(handle)):
            return None
        log = fetch(handle, function("GetErrorLogSize"), function("GetErrorLog"))
        message = log.rstrip(bytes(1)).decode(errors="replace").strip()
        return f"nvJitLink for {arch}: {message or f'status {status}'}"
    finally:
        function("Destroy")(ctypes.byref(handle))
