"""The requests to the workers of the CPU executor."""

from dataclasses import dataclass

from repro.devices.messages import ModelRequest
from repro.model.verdict import Observation


@dataclass(frozen=True)
class PrepareForCpu(ModelRequest[Observation]):
    """The reply passes when the host's build of the kernel is in the folder."""

    handler = "repro.devices.cpu.handlers:prepare"

    folder: str
    arch: str
    by_tvm: bool


@dataclass(frozen=True)
class RunOnCpu(ModelRequest[Observation]):
    handler = "repro.devices.cpu.handlers:run"

    folder: str
    seconds: float  # for a kernel whose blocks keep ending, and so keep restarting the deadline


@dataclass(frozen=True)
class PrepareQuicklyForCpu(PrepareForCpu):
    """The host's compiler builds only a kernel that the interpreter cannot run."""

    handler = "repro.devices.cpu.handlers:prepare_quickly"
