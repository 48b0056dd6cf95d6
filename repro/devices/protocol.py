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
    # Its result is the one that users get. It has a driver, and runs a kernel at once with no host core.
    is_hardware: bool = False
    # It checks each access of the source, and so names a fault's cause even where the output is right.
    sees_the_source: bool = False
    trap_costs_the_process: bool = False
    # The diagnosis rules that it shows only through one of its inspections, which a machine may lack.
    inspection_for: Mapping[str, str] = field(default_factory=dict)
    # A write that races with a read is a fault to it even where it writes what was there.
    flags_harmless_races: bool = False
    # It stands for many makers' devices, each with its own limits, leniency and words for an error.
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
    fresh: bool  # for the record: new processes, and the compiler's real headers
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
        """Why it cannot run kernels on this machine."""

    @abstractmethod
    def facts(self) -> dict[str, str]:
        """The names and versions that a verdict records."""

    @abstractmethod
    def compile(self, job: Job) -> Observation:
        """It passes if the source compiles. That needs no hardware.

        It raises InputError where a raw kernel's launch fits none of the source's functions.
        """

    def prepare(self, job: Job) -> Observation:
        """Do what all cells need after `compile`. The result is a pass if `run` may be called."""
        return Observation("pass")

    @abstractmethod
    def run(self, job: Job, cell: Cell, launch_seconds: float | None) -> Observation:
        """One run in a cell that it `offers`. No worker that a kernel may have spoilt runs another."""

    def offers(self, cell: Cell) -> bool:
        return self.traits.is_hardware or cell.parent == "clean"

    def hardware(self) -> Gpu | None:
        return None

    def inspect(self, job: Job, seen: Observation, fresh: bool) -> dict[str, Observation]:
        """By name, what each further tool finds in a kernel that ran to its end or trapped, as `seen`."""
        return {}

    def time(self, job: Job) -> float | None:
        """The seconds that a compiled kernel's launches take. None where they cannot be timed."""
        return None

    def missing_inspections(self) -> str | None:
        """Why `inspect` does less here than it could."""
        return None

    def start_ahead(self) -> None:  # noqa: B027 (most have nothing slow to start)
        """Start what a stream of jobs will need. Whatever fails here fails again for the first job."""

    def recover(self) -> None:  # noqa: B027 (most devices hold nothing)
        """Give up whatever it holds that may have caused its last error. No job is in flight."""

    def close(self) -> None:  # noqa: B027
        """End the processes that are not the fleet's."""
