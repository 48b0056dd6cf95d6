"""Asking the driver what GPU there is, and whether it can be used."""

import ctypes
import importlib.metadata
import os
from typing import Any

from repro.devices.cuda.messages import FindGpu
from repro.devices.cuda.toolchain import nvrtc
from repro.devices.cuda.toolchain.toolkits import toolkit_for, why_cannot_build
from repro.model.architectures import capability
from repro.model.machine import Gpu, Unavailable

_COMPUTE_MODE, _CAPABILITY_MAJOR, _CAPABILITY_MINOR, _MPS_ENABLED = 20, 75, 76, 133  # CUdevice_attribute
_PROHIBITED, _EXCLUSIVE_PROCESS = 2, 3  # CUcomputemode
_NO_DEVICE = 100
_DEFAULT_MODE = "`nvidia-smi -c DEFAULT`"
# The two share their files, so removing one damages the other.
_CHANGE_CUPY = "pip uninstall cupy-cuda13x cupy-cuda12x && pip install cupy-cuda12x"


def find_gpu(request: FindGpu) -> Gpu | Unavailable:
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return Unavailable("no NVIDIA driver is installed")
    if (status := cuda.cuInit(0)) not in (0, _NO_DEVICE):
        name = ctypes.c_char_p()
        cuda.cuGetErrorName(status, ctypes.byref(name))
        return Unavailable(f"the driver fails with {(name.value or b'error %d' % status).decode()}")

    def ask(function: Any, *arguments: int) -> int:
        answer = ctypes.c_int()
        function(ctypes.byref(answer), *arguments)
        return answer.value

    count = ask(cuda.cuDeviceGetCount)
    if not count:
        return Unavailable("the driver sees no GPU")
    index = request.ordinal % count
    device = ask(cuda.cuDeviceGet, index)
    model = ctypes.create_string_buffer(256)
    cuda.cuDeviceGetName(model, len(model), device)
    major, minor, mode, has_mps = (
        ask(cuda.cuDeviceGetAttribute, key, device)
        for key in (_CAPABILITY_MAJOR, _CAPABILITY_MINOR, _COMPUTE_MODE, _MPS_ENABLED)
    )
    driver = ask(cuda.cuDriverGetVersion)
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpu = Gpu(
        model.value.decode(),
        f"sm_{major}{minor}",
        (driver // 1000, driver % 1000 // 10),
        count,
        visible.split(",")[index] if visible else str(index),
    )
    return why_unusable(gpu, mode, bool(has_mps)) or gpu


def why_unusable(gpu: Gpu, compute_mode: int, has_mps: bool) -> Unavailable | None:
    """Return why the harness cannot use this GPU, with a remedy, or None if it can."""
    needs_other_cupy = gpu.driver_cuda[0] == 12 and _is_installed("cupy-cuda13x")
    if why := why_cannot_build(gpu.arch, gpu.driver_cuda):
        remedy = f"{why.remedy}, and then {_CHANGE_CUPY}" if needs_other_cupy else why.remedy
        return Unavailable(f"the {gpu.name} cannot be used: {why.reason}", remedy)
    toolkit = toolkit_for(gpu.arch, gpu.driver_cuda)
    if capability(gpu.arch) not in (known := nvrtc.known_capabilities(toolkit)):
        built = "NVRTC {}.{} builds for sm_{} to sm_{}".format(*nvrtc.version(toolkit), known[0], known[-1])
        return Unavailable(f"the {gpu.name} is {gpu.arch}, and {built}", "use another GPU, or --executor cpu")
    if needs_other_cupy:
        return Unavailable("the driver is for CUDA 12, and the installed CuPy needs CUDA 13", _CHANGE_CUPY)
    if compute_mode == _PROHIBITED:
        return Unavailable(f"the {gpu.name} is in the compute mode PROHIBITED", f"run {_DEFAULT_MODE}")
    if compute_mode == _EXCLUSIVE_PROCESS and not has_mps:
        return Unavailable(
            f"the {gpu.name} is in the compute mode EXCLUSIVE_PROCESS, and several processes need it",
            f"share it through MPS (`nvidia-cuda-mps-control -d`), or run {_DEFAULT_MODE}",
        )
    return None


def _is_installed(distribution: str) -> bool:
    return any(importlib.metadata.distributions(name=distribution))
