"""Loading and launching through CuPy's driver bindings, in a cell's worker or under compute-sanitizer.

It stays below CuPy's arrays and RawKernel. Their memory pool hides overruns and hands back earlier
correct outputs, and they raise a zero grid dimension to one.
"""

import contextlib
import functools
import os
from collections.abc import Callable, Mapping
from typing import Self

import numpy as np
from cupy.cuda import driver, runtime
from msgspec.structs import replace

from repro.devices.cuda.errors import CUDA_ERRORS, INVALID_VALUE, NOT_FOUND, error_text
from repro.devices.cuda.memory import room_for
from repro.devices.cuda.messages import GpuLaunch
from repro.model.architectures import DEFAULT_ARCH, STATIC_SHARED_BYTES, exceeded_limit, raises_shared_limit
from repro.model.arrays import Array
from repro.model.errors import InputError
from repro.model.kernel import Kernel, Launch
from repro.model.verdict import Evidence, Observation

_PARAMETER_SLOTS = 4096  # a kernel's parameters fill at most this many bytes


def initialise() -> None:
    """Create this process's CUDA context."""
    _initialise(os.getpid())


@functools.cache
def _initialise(pid: int) -> None:
    """Create the context. `pid` is the cache's key, so that a fork does not skip this."""
    runtime.setDevice(0)
    # Never freed, so that the driver keeps its first block of memory mapped. Mapping one waits for a
    # lock that is held whenever any process creates or destroys a context.
    runtime.malloc(1)


class LoadedKernel:
    """A kernel's module, its place in the memory budget, and its allocations, all released on leaving `with`.

    Making one raises NoRoom if `buffer_bytes` and the kernel's local memory do not fit.
    """

    def __init__(self, kernel: Kernel, image: bytes, how: GpuLaunch, buffer_bytes: int) -> None:
        self._launches, self._by_tvm = kernel.launches, how.by_tvm
        with contextlib.ExitStack() as held:
            module = driver.moduleLoadData(image)
            held.callback(_release, driver.moduleUnload, module)
            self._functions = {
                launch.function: _function(module, launch.function) for launch in kernel.launches
            }
            local_bytes = max(
                driver.funcGetAttribute(driver.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function)
                for function in self._functions.values()
            )
            held.enter_context(room_for(buffer_bytes, local_bytes, how.lock_file))
            self._held = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def allocate(self, size: int) -> int:
        address: int = runtime.malloc(size)
        self._held.callback(_release, runtime.free, address)
        return address

    def run(self, addresses: Mapping[str, int]) -> Observation | None:
        """Run every launch to its end. Return the fault if the driver refuses one's configuration."""
        for launch in self._launches:
            try:
                self._launch(launch, addresses)
            except (driver.CUDADriverError, OverflowError) as error:
                if not isinstance(error, OverflowError) and error.status != INVALID_VALUE:
                    raise
                return self._refusal(launch, error)
        runtime.deviceSynchronize()
        return None

    def enqueue(self, addresses: Mapping[str, int], stream: int) -> None:
        """Put the launches on a stream, without waiting for them."""
        for launch in self._launches:
            self._launch(launch, addresses, stream)

    def _launch(self, launch: Launch, addresses: Mapping[str, int], stream: int = 0) -> None:
        function, shared = self._functions[launch.function], launch.dynamic_shared_bytes
        values = [
            np.array(addresses[argument], np.uint64)
            if isinstance(argument, str)
            else np.array(argument.value, argument.dtype)
            for argument in launch.arguments
        ]
        # The driver reads as many pointers as the kernel has parameters, whatever the launch lists.
        zeros = np.zeros(_PARAMETER_SLOTS, np.uint8)
        pointers = np.full(max(_PARAMETER_SLOTS, len(values)), zeros.ctypes.data, np.uint64)
        pointers[: len(values)] = [value.ctypes.data for value in values]
        if raises_shared_limit(launch, self._by_tvm):
            driver.funcSetAttribute(function, driver.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)
        driver.launchKernel(function, *launch.grid, *launch.block, shared, stream, pointers.ctypes.data, 0)

    def _refusal(self, launch: Launch, error: Exception) -> Observation:
        function, dynamic = self._functions[launch.function], launch.dynamic_shared_bytes
        static = driver.funcGetAttribute(driver.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function)
        limit = exceeded_limit(replace(launch, dynamic_shared_bytes=0), DEFAULT_ARCH)
        needed_more = dynamic > 0 and static + dynamic > STATIC_SHARED_BYTES
        did_not_ask = needed_more and not limit and not raises_shared_limit(launch, self._by_tvm)
        shape = (
            f"grid {launch.grid}, block {launch.block}, {static} static and {dynamic} dynamic shared bytes"
        )
        evidence = Evidence(error_text(error), notes=(limit or f"{launch.function}: {shape}",))
        return Observation(
            "fault", "launch", "shared-limit-not-raised" if did_not_ask else "launch-over-limit", evidence
        )


def copy_to(address: int, array: Array) -> None:
    runtime.memcpy(address, array.ctypes.data, array.nbytes, runtime.memcpyHostToDevice)


def copy_from(address: int, array: Array) -> None:
    runtime.memcpy(array.ctypes.data, address, array.nbytes, runtime.memcpyDeviceToHost)


def _release(release: Callable[[int], None], handle: int) -> None:
    """Release a handle, ignoring the error that this gives once the context is lost."""
    with contextlib.suppress(*CUDA_ERRORS):
        release(handle)


def _function(module: int, name: str) -> int:
    try:
        return int(driver.moduleGetFunction(module, name))
    except driver.CUDADriverError as error:
        if error.status == NOT_FOUND:
            raise InputError(f'the CUDA source has no extern "C" __global__ function {name}') from None
        raise
