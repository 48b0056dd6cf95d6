"""Budgeting the GPU's memory before a launch, and handing it back after.

A launch makes its context reserve the kernel's local memory for every thread that the GPU can hold, however
small the grid, and keep it. On an H100 that is 4 GiB for 16 KiB a thread.
"""

import contextlib
import functools
from collections.abc import Iterator

from cupy.cuda import runtime
from filelock import FileLock

from repro.devices.cuda.errors import CUDA_ERRORS
from repro.isolate.serving import announce
from repro.model.architectures import LOCAL_BYTES_PER_THREAD

_SMALL_BYTES = 64 << 20  # less than this is not worth a lock or a call to the driver
_SHARED_PART = 1 / 32  # of the free memory: every context may take this much without the lock
_MIB = 1 << 20


class NoRoom(Exception):
    """The kernel does not fit in the GPU's free memory. The message has the figures."""


@functools.cache
def resident_threads() -> int:
    each = runtime.deviceGetAttribute(runtime.cudaDevAttrMaxThreadsPerMultiProcessor, 0)
    return int(each * runtime.deviceGetAttribute(runtime.cudaDevAttrMultiProcessorCount, 0))


@contextlib.contextmanager
def room_for(buffer_bytes: int, local_bytes: int, lock_file: str) -> Iterator[None]:
    """Hold the GPU's lock during a large launch, and free its reservation afterwards. May raise NoRoom.

    The reservation may take half of what the buffers leave free, so that the GPU's other users keep the rest.
    """
    usual = runtime.deviceGetLimit(runtime.cudaLimitStackSize)
    # Past CUDA's limit the driver reserves nothing: it refuses the launch, and that is the kernel's fault.
    reserved = local_bytes * resident_threads() if usual < local_bytes <= LOCAL_BYTES_PER_THREAD else 0
    with contextlib.ExitStack() as held:
        needed = buffer_bytes + reserved
        if needed > _SMALL_BYTES and needed > _SHARED_PART * runtime.memGetInfo()[0]:
            announce("init", starting_up=True)  # the wait for another kernel is not this one's hang
            held.enter_context(FileLock(lock_file))
            announce("load")
            free = runtime.memGetInfo()[0]
            if buffer_bytes + 2 * reserved > free:
                raise NoRoom(_shortfall(buffer_bytes, local_bytes, reserved, free))
        held.callback(_release_reservation, usual)
        yield


def _release_reservation(usual: int) -> None:
    with contextlib.suppress(*CUDA_ERRORS):  # after a trap the context is lost, and goes with its process
        if runtime.deviceGetLimit(runtime.cudaLimitStackSize) > usual:
            runtime.deviceSetLimit(runtime.cudaLimitStackSize, usual)


def _shortfall(buffer_bytes: int, local_bytes: int, reserved: int, free: int) -> str:
    if buffer_bytes > free:
        return f"the buffers take {buffer_bytes // _MIB:,} MiB, and the GPU has {free // _MIB:,} MiB free"
    return (
        f"the kernel has {local_bytes:,} bytes of local memory a thread, for which the driver would reserve "
        f"{reserved // _MIB:,} MiB: more than half of the {(free - buffer_bytes) // _MIB:,} MiB that are free"
    )
