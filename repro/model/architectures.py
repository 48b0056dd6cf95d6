"""GPU architectures and the limits that CUDA's programming guide gives for them."""

from repro.model.kernel import Launch

DEFAULT_ARCH = "sm_90"  # what `native` means with no GPU
OLDEST_CAPABILITY = 75  # that NVRTC 13 compiles for
OLDEST_CAPABILITY_OF_ANY = 50  # and NVRTC 12
STATIC_SHARED_BYTES = 48 * 1024  # ptxas refuses more in a cubin; the driver's JIT allows the device's limit
THREADS_PER_BLOCK = 1024
LOCAL_BYTES_PER_THREAD = 512 * 1024
_BLOCK, _GRID = (1024, 1024, 64), (2**31 - 1, 65535, 65535)
_SHARED_KIB = {
    **dict.fromkeys((50, 52, 53, 60, 61, 62), 48),
    70: 96,
    72: 96,
    75: 64,
    80: 163,
    86: 99,
    87: 163,
    88: 99,
    89: 99,
    **dict.fromkeys((90, 100, 101, 103, 110), 227),
}
_LATER_SHARED_KIB = 99
# With the first NVRTC that builds for each. The last is the newest that NVRTC 13.0 knows.
_GENERATIONS = {80: (11, 0), 90: (11, 8), 100: (12, 8), 120: (12, 8), 121: (12, 9)}


def capability(arch: str) -> int:
    """Return the compute capability as a number: 90 for sm_90 and sm_90a."""
    return int(arch.removeprefix("sm_").rstrip("af"))


def has_valid_suffix(arch: str) -> bool:
    """Whether the suffix exists for that architecture: `a` from sm_90, and `f` from sm_100."""
    return capability(arch) >= {"a": 90, "f": 100}.get(arch[-1], 0)


def as_tvm_names(device_arch: str) -> str:
    """Return the architecture that TVM picks for such a device: from sm_90 on, it has the suffix `a`."""
    return f"{device_arch}a" if capability(device_arch) >= 90 else device_arch


def ptx_runs_on(ptx_arch: str, device_arch: str) -> bool:
    made_for, device = capability(ptx_arch), capability(device_arch)
    is_related = {"a": made_for == device, "f": made_for // 10 == device // 10}.get(ptx_arch[-1], True)
    return made_for <= device and is_related


def newer_than(device_arch: str, nvrtc: tuple[int, int]) -> str | None:
    """Return the generation after the device's, or None if that release of NVRTC knows none."""
    known = (number for number, since in _GENERATIONS.items() if since <= nvrtc)
    return next((f"sm_{number}" for number in known if number > capability(device_arch)), None)


def shared_bytes_per_block(arch: str) -> int:
    return _SHARED_KIB.get(capability(arch), _LATER_SHARED_KIB) * 1024


def raises_shared_limit(launch: Launch, by_tvm: bool) -> bool:
    """Whether the launcher asks for more than 48 KiB. TVM's looks at the dynamic memory alone."""
    return launch.dynamic_shared_bytes >= (STATIC_SHARED_BYTES if by_tvm else 1)


def exceeded_limit(launch: Launch, arch: str) -> str | None:
    """Return the limit that a launch breaks, in words, or None."""
    for what, extents, most in (("grid", launch.grid, _GRID), ("block", launch.block, _BLOCK)):
        for axis, extent, limit in zip("xyz", extents, most, strict=True):
            if not 1 <= extent <= limit:
                return f"{launch.function} has a {what} of {extent} along {axis}; {arch} allows 1 to {limit}"
    threads = launch.block[0] * launch.block[1] * launch.block[2]
    if threads > THREADS_PER_BLOCK:
        return f"{launch.function} has {threads} threads in a block; {arch} allows {THREADS_PER_BLOCK}"
    asked, allowed = launch.dynamic_shared_bytes, shared_bytes_per_block(arch)
    if not 0 <= asked <= allowed:
        return f"{launch.function} asks for {asked} bytes of shared memory; {arch} allows 0 to {allowed}"
    return None
