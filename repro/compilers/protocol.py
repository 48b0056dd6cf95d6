"""What a Compiler is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

import msgspec

from repro.isolate.fleet import Fleet
from repro.model.case import Case
from repro.model.cause import Traced
from repro.model.cell import FORK, Cell
from repro.model.checked import Checked
from repro.model.kernel import InputSet, Kernel
from repro.model.reference import HostReference
from repro.model.settings import Settings
from repro.model.soundness import BrokenRule
from repro.model.step import Step
from repro.model.verdict import Observation, Reference, Verdict
from repro.model.workloads import Workload

# Gives the verdict of a device that checks each access of the kernel's source, or None if there is none.
CheckSource = Callable[[], Verdict | None]


class Lowered(msgspec.Struct, frozen=True):
    """A kernel, or the observation that stopped the compiler from making one."""

    kernel: Kernel | None = None
    stopped: Observation | None = None
    steps: tuple[Step, ...] | None = None  # where the compiler chose them
    unsound: tuple[BrokenRule, ...] = ()
    passes: tuple[str, ...] = ()  # these two only where passes are recorded
    running_pass: str | None = None
    shared_read: int | None = None  # the most elements that a block reads from one shared tile


class Referenced(msgspec.Struct, frozen=True):
    """A kernel that holds the first of its input `sets`, with the expected output for it."""

    kernel: Kernel
    reference: Reference
    sets: tuple[InputSet, ...] = ()  # none for a raw kernel, which brings its own inputs
    on_host: HostReference | None = None  # where the reference is a run of the user's own function
    why_not_run: str | None = None  # where no input is valid, so that a run could only give false blame

    def kernel_for(self, number: int) -> Kernel:
        """Return the kernel with the input set at that position."""
        return self.sets[number].applied_to(self.kernel) if number else self.kernel


class Compiler(ABC):
    """Turns a Case into a Kernel, and names the step that broke one.

    Making one starts nothing, and any thread may call it. The compiler itself runs only in the fleet's
    workers. What a case does to it comes back as data, a crash or a hang included. Trouble with the machine
    is raised as HarnessError.
    """

    # Its kernels are launched as TVM's runtime would, and their launches need no validation.
    uses_tvm_runtime: ClassVar[bool] = False

    def __init__(self, fleet: Fleet, settings: Settings) -> None:
        self.fleet, self.settings = fleet, settings

    @staticmethod
    @abstractmethod
    def accepts(case: Case) -> bool:
        """Whether the case is for this compiler. Exactly one compiler accepts each case."""

    @abstractmethod
    def lower(
        self, case: Case, arch: str, fresh: bool, cell: Cell = FORK, skip_passes: Sequence[str] | None = None
    ) -> Lowered:
        """Generate the kernel's source and launches, in a worker of that cell; a new one if `fresh`.

        With any `skip_passes`, even an empty list, the result also names the passes that ran.
        """

    @abstractmethod
    def with_reference(self, kernel: Kernel, workload: Workload | None) -> Referenced:
        """Choose inputs for a lowered kernel, and compute its expected output without the compiler's help."""

    @abstractmethod
    def trace(self, failing: Checked, check_source: CheckSource, show: bool = False) -> Traced:
        """Find the cause of a fault, or say why no step can be shown to be guilty. It never guesses.

        With `show`, the result holds the IR on both sides of the culprit.
        """

    def has_correct_ir(self, failing: Checked) -> bool:
        """Whether the last IR is shown to have no fault, even if the schedule breaks a soundness rule."""
        return False

    def versions(self) -> dict[str, str]:
        """Return the names and versions that a verdict records."""
        return {}

    def start_ahead(self) -> None:  # noqa: B027 (not every compiler is slow to start)
        """Begin the compiler's slow import, so that it overlaps with whatever comes next."""

    def probe(self) -> None:  # noqa: B027
        """Start a new worker, and raise HarnessError if it cannot answer."""
