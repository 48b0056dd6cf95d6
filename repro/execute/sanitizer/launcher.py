"""The process that compute-sanitizer watches: each buffer is an allocation of its exact size.

It writes to stderr, so that its lines never land inside one of the sanitizer's reports.
"""

import sys
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from cuda.bindings import driver

from repro.execute.poison import initial_memory
from repro.model.kernel import Kernel, Launch

_PARAMETER_BYTES = 4096


def launch_all(kernel: Kernel, image: bytes) -> None:
    _call(driver.cuInit, 0)
    _call(driver.cuCtxSetCurrent, _call(driver.cuDevicePrimaryCtxRetain, _call(driver.cuDeviceGet, 0)))
    module = _call(driver.cuModuleLoadData, image)
    addresses = {}
    for name, content in initial_memory(kernel).items():
        addresses[name] = int(_call(driver.cuMemAlloc, content.nbytes))
        _call(driver.cuMemcpyHtoD, addresses[name], content.ctypes.data, content.nbytes)
        print(f"launcher: {name} is at {addresses[name]:#x}", file=sys.stderr)
    for launch in kernel.launches:
        _launch(_call(driver.cuModuleGetFunction, module, launch.function.encode()), launch, addresses)
    _call(driver.cuCtxSynchronize)
    print("launcher: finished", file=sys.stderr)


def _launch(function: Any, launch: Launch, addresses: dict[str, int]) -> None:
    values = [
        np.array(addresses[a], np.uint64) if isinstance(a, str) else np.array(a.value, a.dtype)
        for a in launch.arguments
    ]
    # The driver reads as many pointers as the kernel has parameters, whatever the launch lists.
    spare = [np.zeros(_PARAMETER_BYTES, np.uint8)] * _PARAMETER_BYTES
    pointers = np.array([value.ctypes.data for value in (*values, *spare)], np.uint64)
    if shared := launch.dynamic_shared_bytes:
        attribute = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        _call(driver.cuFuncSetAttribute, function, attribute, shared)
    _call(driver.cuLaunchKernel, function, *launch.grid, *launch.block, shared, 0, pointers.ctypes.data, 0)


def _call(function: Any, *arguments: Any) -> Any:
    status, *results = function(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        sys.exit(f"launcher: {function.__name__} failed with {status.name}")
    return results[0] if results else None


if __name__ == "__main__":
    described, cubin = (Path(argument).read_bytes() for argument in sys.argv[1:])
    launch_all(msgspec.json.decode(described, type=Kernel), cubin)
