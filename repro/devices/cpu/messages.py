"""The requests to the CPU executor's workers, and the program that a build leaves for a run."""

from dataclasses import dataclass
from typing import Literal

from repro.devices.messages import ModelRequest
from repro.model.kernel import Data
from repro.model.verdict import Observation

# A slot is a buffer's place in the runtime: dynamic shared memory, the source's arrays, then the Kernel's.
DYNAMIC_SLOT = 0


@dataclass(frozen=True)
class PrepareForCpu(ModelRequest[Observation]):
    """Build the folder's kernel for the host. On a pass, its HostProgram is in the folder."""

    handler = "repro.devices.cpu.running:prepare"

    folder: str
    arch: str
    by_tvm: bool
    quick: bool  # interpret the kernel if possible, instead of compiling it


@dataclass(frozen=True)
class RunOnCpu(ModelRequest[Observation]):
    handler = "repro.devices.cpu.running:run"

    folder: str
    seconds: float  # the limit on the whole run, since each block that ends restarts the deadline


class Slot(Data, frozen=True):
    name: str
    space: Literal["global", "shared", "local"]
    offset: int | None = None  # in a block's shared memory; set only where it can affect alignment


class HostProgram(Data, frozen=True):
    library: str | None  # None where the source is interpreted
    runtime: str
    arch: str
    by_tvm: bool  # TVM lowered it, and would launch it
    waits_on_memory: bool  # through a flag or a lock, whose ordering the runtime does not follow
    slots: tuple[Slot, ...]
    functions: tuple[str, ...]  # function number N is entered through repro_entry_N
    unsupported: tuple[str, ...]  # the constructs that stop a run which reaches them
    dynamic_alignment: int
    work_to_interpret: int = 0  # accesses and loop iterations, beyond which compiling is quicker
