"""The requests to the workers that compile and run CUDA, and the sanitizer's launcher's replies.

A `folder` holds one kernel's files. `Compile` puts the kernel and its image there, for the others to read.
"""

from dataclasses import dataclass
from typing import Literal

from repro.devices.messages import ModelRequest
from repro.model.kernel import Data, Kernel
from repro.model.machine import Gpu, Unavailable
from repro.model.verdict import Observation

Tool = Literal["memcheck", "racecheck"]
MARK = b"\0"  # begins each line of the launcher's, on the pipe that also has the sanitizer's text


@dataclass(frozen=True)
class Compile(ModelRequest[Observation]):
    """Compile the kernel with NVRTC. On a pass, its image is in the folder."""

    handler = "repro.devices.cuda.building:compile_kernel"

    folder: str
    kernel: Kernel
    arch: str
    image: Literal["cubin", "ptx"]
    quick: bool  # slim headers; and line information, so that the image also serves the sanitizer


@dataclass(frozen=True)
class LinkPtx(ModelRequest[Observation]):
    """Check with nvJitLink whether `device_arch` would load the folder's PTX."""

    handler = "repro.devices.cuda.building:link_ptx"

    folder: str
    device_arch: str


@dataclass(frozen=True)
class FindGpu(ModelRequest[Gpu | Unavailable]):
    """Describe a GPU. This initialises CUDA, so the worker must be used for nothing else."""

    handler = "repro.devices.cuda.probe:find_gpu"

    ordinal: int  # among the visible GPUs, wrapping around


@dataclass(frozen=True)
class GpuMemory:
    free_bytes: int  # with one context made
    resident_threads: int  # the most that the GPU holds at once


@dataclass(frozen=True)
class StartCuda(ModelRequest[GpuMemory]):
    """Create the worker's context."""

    handler = "repro.devices.cuda.running:start"


@dataclass(frozen=True)
class GpuLaunch:
    """What is needed to launch the kernel in a folder, in a cell or under the sanitizer."""

    folder: str
    by_tvm: bool  # launch it as TVM's runtime would
    lock_file: str  # held by the one launch at a time that takes much of this GPU's memory


@dataclass(frozen=True)
class RunOnGpu(ModelRequest[Observation]):
    """Run the kernel and judge it. A failure of the machine is raised as HarnessError."""

    handler = "repro.devices.cuda.running:run"

    launch: GpuLaunch
    launch_seconds: float | None  # a shorter deadline for the kernel itself


@dataclass(frozen=True)
class TimeOnGpu(ModelRequest[float | None]):
    """Time the kernel's launches, in seconds. After None, the worker may have lost its context."""

    handler = "repro.devices.cuda.running:time_kernel"

    launch: GpuLaunch


@dataclass(frozen=True)
class Sanitizer:
    tool: Tool
    arch: str
    all_hazards: bool = False  # racecheck also lists the writes that change nothing, which is slow


@dataclass(frozen=True)
class StartSanitizer(ModelRequest[None]):
    """Start the worker's compute-sanitizer. This raises HarnessError if the tool fails its self-test."""

    handler = "repro.devices.cuda.sanitizer.session:start"

    sanitizer: Sanitizer


@dataclass(frozen=True)
class Sanitized:
    seen: Observation  # a pass says nothing of the kernel's output
    must_retire: bool = False  # the worker must not take another kernel
    needs_all_hazards: bool = False  # the race is a read that an unlisted write may make harmless


@dataclass(frozen=True)
class Sanitize(ModelRequest[Sanitized]):
    handler = "repro.devices.cuda.sanitizer.session:sanitize"

    sanitizer: Sanitizer
    launch: GpuLaunch


@dataclass(frozen=True)
class VersionOfNvrtc(ModelRequest[tuple[int, int]]):
    handler = "repro.devices.cuda.building:version_of_nvrtc"

    major: int  # of an installed toolkit


class Placed(Data, frozen=True, tag=True):
    """The buffers are allocated, and the launches begin."""

    addresses: dict[str, int]


class Finished(Data, frozen=True, tag=True):
    """Every report on this kernel has been printed."""

    error: str | None = None  # why the launches did not all run
    must_retire: bool = False  # CUDA failed, and the context may be lost
