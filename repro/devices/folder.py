"""The files of one kernel, which the workers that build and run it share."""

from pathlib import Path

import msgspec

from repro.model.kernel import Kernel

IMAGE = "image"  # NVRTC's cubin or PTX
IMAGE_WITH_LINES = "image-with-lines"  # the sanitizer's
HOST_PROGRAM = "host.json"
_KERNEL = "kernel.json"


def write_kernel(folder: str, kernel: Kernel) -> None:
    Path(folder, _KERNEL).write_bytes(msgspec.json.encode(kernel))


def read_kernel(folder: str) -> Kernel:
    return msgspec.json.decode(Path(folder, _KERNEL).read_bytes(), type=Kernel)
