"""What a Device is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from repro.isolate.fleet import Fleet
from repro.model.case import Target
from repro.model.cell import Cell
from repro.model.kernel import Kernel
from repro.model.machine import Gpu, Unavailable
from repro.model.settings import Settings, TargetKind
from repro.model.verdict import ExecutorName, Observation

Runs = dict[Cell, list[Observation]]


@dataclass(frozen=True)
class Traits:
    """What a kind of device can see, and what a fault costs it."""

    title: str  # as in "it passes on the …"
    # It is real hardware behind a driver: its result is what users get, and a run takes no host core.
    is_hardware: bool = False
    # It checks each access in the source, and so finds a fault even where the output is right.
    sees_the_source: bool = False
    trap_costs_the_process: bool = False
    # For each diagnosis rule that only an inspection shows, that inspection. A machine may lack it.
    inspection_for: Mapping[str, str] = field(default_factory=dict)
    # It reports a write that races with a read even if the write changes nothing.
    flags_harmless_races: bool = False
    # It stands for many vendors' devices, each with its own limits, leniency and error messages.
    varies_by_maker: bool = False
    target: TargetKind = "cuda"  # whose source it takes
    compiler: str = "NVRTC"  # as a Cause names it


@dataclass
class Job:
    """One kernel on its way through one or more devices. Its folder is removed afterwards."""

    folder: str
    kernel: Kernel
    target: Target
    arch: str  # the target's, as a name
    native_arch: str  # the machine's
    by_tvm: bool  # TVM lowered it, so it is launched as TVM would
    fresh: bool  # the verdict may be stored, so use new processes and the compiler's real headers
    is_retry: bool = False  # it may hang again, so it must not hold a worker that other kernels wait for
    compiled: Observation | None = None  # kept, so that a second device need not compile again
    built: dict[str, Observation] = field(default_factory=dict)  # by device, where each has its own compiler
    prepared: set[str] = field(default_factory=set)  # the devices that can run it, on any inputs


class Device(ABC):
    """Somewhere a Kernel can be built and run. Making one starts nothing, and any thread may call it.

    What a kernel does comes back as an Observation, a hang or a dead worker included. Trouble with the
    machine is raised as HarnessError, and is never a fault.
    """

    name: ClassVar[ExecutorName]
    traits: ClassVar[Traits]

    def __init__(self, fleet: Fleet, settings: Settings) -> None:
        self.fleet, self.settings = fleet, settings

    @abstractmethod
    def unavailable(self) -> Unavailable | None:
        """Return why it cannot run kernels on this machine, or None if it can."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """Return the names and versions that a verdict records."""

    @abstractmethod
    def compile(self, job: Job) -> Observation:
        """Compile the source, which needs no hardware. The result is a pass if it compiles.

        It raises InputError where a raw kernel's launch fits none of the source's functions.
        """

    def prepare(self, job: Job) -> Observation:
        """Do what all cells need after `compile`. The result is a pass if `run` may be called."""
        return Observation("pass")

    @abstractmethod
    def run(self, job: Job, cell: Cell, launch_seconds: float | None) -> Observation:
        """Run the kernel once in a cell that it `offers`, and compare its outputs with the expected ones.

        The result is a pass only if they agree, which `repro.devices.outputs.compare` decides. A worker that
        the kernel may have broken must not run another.
        """

    def offers(self, cell: Cell) -> bool:
        """Whether it can run kernels in this cell of the process matrix."""
        return self.traits.is_hardware or cell.parent == "clean"

    def hardware(self) -> Gpu | None:
        """Return the NVIDIA GPU behind it, if there is one."""
        return None

    def inspect(self, job: Job, seen: Observation, fresh: bool) -> dict[str, Observation]:
        """Run further tools on a kernel whose run gave `seen`, and return each tool's result by name."""
        return {}

    def time(self, job: Job) -> float | None:
        """Return the seconds that a compiled kernel's launches take, or None if it cannot time them."""
        return None

    def missing_inspections(self) -> str | None:
        """Return why some of its inspections cannot run on this machine, or None."""
        return None

    def start_ahead(self) -> None:  # noqa: B027 (most have nothing slow to start)
        """Start what a stream of jobs will need. Whatever fails here fails again for the first job."""

    def recover(self) -> None:  # noqa: B027 (most devices hold nothing)
        """Release whatever may have caused its last error. It is called with no job in flight."""

    def close(self) -> None:  # noqa: B027
        """End the processes that are not the fleet's."""
