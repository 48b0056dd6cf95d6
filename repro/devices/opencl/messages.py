"""The messages of workers that have pyopencl. Each worker's environment decides which platforms it sees."""

from dataclasses import dataclass

from repro.devices.messages import ModelRequest
from repro.model.kernel import Data, Kernel
from repro.model.machine import Unavailable
from repro.model.verdict import Observation


class OpenClPlatform(Data, frozen=True, tag=True):
    """The device that a worker would use."""

    name: str
    device: str
    driver: str


@dataclass(frozen=True)
class FindPlatform(ModelRequest[OpenClPlatform | Unavailable]):
    handler = "repro.devices.opencl.running:find"

    oclgrind: bool  # whether to look for Oclgrind, or for any other platform


@dataclass(frozen=True)
class BuildOpenCl(ModelRequest[Observation]):
    """Build the kernel. On a pass, the kernel and this platform's binary are in the folder."""

    handler = "repro.devices.opencl.running:build"

    oclgrind: bool
    folder: str
    kernel: Kernel
    by_tvm: bool


@dataclass(frozen=True)
class RunOpenCl(ModelRequest[Observation]):
    handler = "repro.devices.opencl.running:run"

    oclgrind: bool
    folder: str
    by_tvm: bool
    launch_seconds: float | None
