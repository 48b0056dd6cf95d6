"""The gpu executor: CuPy loads the image and launches it.

It stays below CuPy's arrays and RawKernel. Their memory pool hides overruns and hands back earlier
right answers, and they raise a zero grid dimension to one.
"""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from cupy.cuda import driver, runtime

from repro.execute.compare import compare
from repro.execute.guards import GuardedMemory
from repro.execute.poison import POISONS
from repro.execute.protocol import Announce
from repro.model.errors import HarnessError, InputError
from repro.model.kernel import Kernel, Launch
from repro.model.messages.execution import StartCuda
from repro.model.verdict import Evidence, Observation, Stage
from repro.toolchain.architectures import DEFAULT_ARCH, exceeded_limit

_CUDA_ERRORS = (runtime.CUDARuntimeError, driver.CUDADriverError)
# The machine's trouble, whichever kernel meets it.
_MACHINE_ERRORS = (
    *(
        "MemoryAllocation",
        "OUT_OF_MEMORY",
        "NoDevice",
        "NO_DEVICE",
        "DevicesUnavailable",
        "DEVICE_UNAVAILABLE",
    ),
    *(
        "InsufficientDriver",
        "SystemDriverMismatch",
        "SystemNotReady",
        "ECCUncorrectable",
        "ECC_UNCORRECTABLE",
    ),
    *("cudaErrorUnknown", "CUDA_ERROR_UNKNOWN"),
)
_MAX_DYNAMIC_SHARED_BYTES = 8  # CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
_PARAMETER_SLOTS = 4096  # a kernel's parameters fill at most this many bytes


def prepare(kernel: Kernel, image: Path, arch: str) -> Path | Observation:
    return image


def start(request: StartCuda) -> None:
    initialise()


def initialise() -> None:
    """Create this process's CUDA context."""
    _initialise(os.getpid())


@functools.cache
def _initialise(pid: int) -> None:
    """Once for each process: a fork must not inherit its parent's answer."""
    runtime.setDevice(0)
    # Never freed, so that the driver keeps its first block of memory mapped. Mapping one waits for a
    # lock that is held whenever any process creates or destroys a context.
    runtime.malloc(1)


def run(kernel: Kernel, prepared: Path, announce: Announce) -> Observation:
    stage: Stage = "init"
    try:
        announce(stage)
        initialise()
        announce(stage := "load")
        memory = GuardedMemory(kernel)
        with _loaded(prepared.read_bytes()) as module, _allocated(memory.content.nbytes) as base:
            functions = {launch.function: _function(module, launch.function) for launch in kernel.launches}
            for poison in POISONS:
                memory.poison(poison)
                announce(stage := "launch")
                runtime.memcpy(
                    base, memory.content.ctypes.data, memory.content.nbytes, runtime.memcpyHostToDevice
                )
                for launch in kernel.launches:
                    if refused := _launch(functions[launch.function], launch, memory.addresses(base)):
                        return refused
                runtime.deviceSynchronize()
                after = np.empty_like(memory.content)
                runtime.memcpy(after.ctypes.data, base, after.nbytes, runtime.memcpyDeviceToHost)
                announce("compare")
                seen = memory.trespass(after) or compare(kernel, memory.arrays(after), poison)
                if seen.outcome != "pass":
                    break
    except _CUDA_ERRORS as error:
        return _failure(error, stage)
    return seen


def _failure(error: Exception, stage: Stage) -> Observation:
    message = f"{type(error).__name__}: {error}"
    forked = "InitializationError" in message
    if any(name in message for name in _MACHINE_ERRORS) or (stage == "init" and not forked):
        raise HarnessError(f"the GPU is not usable: {message}")
    return Observation("fault", stage, evidence=Evidence(message))


@contextmanager
def _loaded(image: bytes) -> Iterator[int]:
    module = driver.moduleLoadData(image)
    try:
        yield module
    finally:
        _release(driver.moduleUnload, module)


@contextmanager
def _allocated(size: int) -> Iterator[int]:
    address = runtime.malloc(size)
    try:
        yield address
    finally:
        _release(runtime.free, address)


def _release(release: Any, handle: int) -> None:
    """After a sticky error this fails too, and must not replace the error that says why."""
    try:
        release(handle)
    except _CUDA_ERRORS:
        return


def _function(module: int, name: str) -> int:
    try:
        return int(driver.moduleGetFunction(module, name))
    except driver.CUDADriverError as error:
        if "NOT_FOUND" in str(error):
            raise InputError(f'the CUDA source has no extern "C" __global__ function {name}') from None
        raise


def _launch(function: int, launch: Launch, addresses: dict[str, int]) -> Observation | None:
    """None once it is queued; an Observation if the driver refuses its configuration."""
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
    try:
        if launch.dynamic_shared_bytes:
            driver.funcSetAttribute(function, _MAX_DYNAMIC_SHARED_BYTES, launch.dynamic_shared_bytes)
        driver.launchKernel(
            function, *launch.grid, *launch.block, launch.dynamic_shared_bytes, 0, pointers.ctypes.data, 0
        )
    except (driver.CUDADriverError, OverflowError) as error:
        if not isinstance(error, OverflowError) and "INVALID_VALUE" not in str(error):
            raise
        shape = f"grid {launch.grid}, block {launch.block}, {launch.dynamic_shared_bytes} shared bytes"
        note = exceeded_limit(launch, DEFAULT_ARCH) if not launch.dynamic_shared_bytes else None
        evidence = Evidence(
            f"{type(error).__name__}: {error}", notes=(note or f"{launch.function}: {shape}",)
        )
        return Observation("fault", "launch", "launch-over-limit", evidence)
    return None
