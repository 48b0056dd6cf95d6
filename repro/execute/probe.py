"""Asking the driver what GPU there is. This initialises CUDA, so it runs in a worker that is then dropped."""

import ctypes
import os
from typing import Any

_CAPABILITY_MAJOR, _CAPABILITY_MINOR = 75, 76  # CUdevice_attribute
_NO_DEVICE = 100


def find_gpu(ordinal: int) -> dict[str, Any]:
    """A `repro.check.machine.Gpu`, or `missing` with the reason. `ordinal` wraps around."""
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return {"missing": "no NVIDIA driver is installed"}
    if status := cuda.cuInit(0):
        name = ctypes.c_char_p()
        cuda.cuGetErrorName(status, ctypes.byref(name))
        cause = (name.value or b"error %d" % status).decode()
        return {
            "missing": "the driver sees no GPU" if status == _NO_DEVICE else f"the driver fails with {cause}"
        }

    def ask(function: Any, *arguments: int) -> int:
        answer = ctypes.c_int()
        function(ctypes.byref(answer), *arguments)
        return answer.value

    count = ask(cuda.cuDeviceGetCount)
    if not count:
        return {"missing": "the driver sees no GPU"}
    index = ordinal % count
    device = ask(cuda.cuDeviceGet, index)
    model = ctypes.create_string_buffer(256)
    cuda.cuDeviceGetName(model, len(model), device)
    major, minor = (
        ask(cuda.cuDeviceGetAttribute, key, device) for key in (_CAPABILITY_MAJOR, _CAPABILITY_MINOR)
    )
    driver = ask(cuda.cuDriverGetVersion)
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return {
        "name": model.value.decode(),
        "arch": f"sm_{major}{minor}",
        "driver_cuda": [driver // 1000, driver % 1000 // 10],
        "count": count,
        "selector": visible.split(",")[index] if visible else str(index),
    }
