"""The state of one evaluation: the running thread, the violations so far, and the remaining budget."""

import math
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from repro.compilers.tvm.ir.nodes import Node
from repro.model.cause import ViolationKind

UNSET = math.nan  # what memory holds before it is written, whatever its type; it spreads through arithmetic
WARP = 32
MOST_STATEMENTS = 2_000_000  # in one run, a few seconds. Counting work keeps answers the same on any machine.


class ThreadModel(Enum):
    """How threads are simulated. Each model is stricter than the last, and holds from a given pass on."""

    SERIAL = "threads take turns, and memory scopes mean nothing"
    LOCK_STEP = "threads run together, with a barrier wherever shared memory needs one"
    BARRIERS = "threads run together, with only the barriers that the IR has"


class Undecided(Exception):
    """The evaluator cannot say whether this IR is right. The message is the reason."""

    is_too_large = False


class TooLarge(Undecided):
    is_too_large = True

    def __init__(self) -> None:
        super().__init__(f"it runs over {MOST_STATEMENTS:,} statements, too many to trace: shrink it first")


@dataclass(frozen=True, eq=False)
class Site:
    """A load or store in the IR."""

    buffer: Node
    indices: tuple[Node, ...]
    writes: bool

    def __str__(self) -> str:
        return f"{self.buffer.name}[{', '.join(map(str, self.indices))}]"


@dataclass(frozen=True)
class Violation:
    """The first occurrence of one kind of violation. For a race, `sites` has the earlier access first."""

    kind: ViolationKind
    message: str
    sites: tuple[Site, ...] = ()
    name: str = ""  # of the variable or buffer concerned, where no site says
    dropped_writes: int = 0  # for a write outside: how many the whole run had, none of which had any effect
    elements: tuple[tuple[int, int], ...] = ()  # for a wrong output: its parameter's position and flat index


@dataclass(eq=False)
class GpuThread:
    block: tuple[int, int, int]
    index: tuple[int, int, int]
    rank: int  # in its block, x fastest
    is_wanted: bool = True  # in a slice, the others do only what the wanted ones may depend on
    queued: list[Any] = field(default_factory=list)  # asynchronous copies not yet committed
    groups: list[list[Any]] = field(default_factory=list)  # committed ones, oldest first

    def __str__(self) -> str:
        return f"thread {self.index} of block {self.block}"


class Machine:
    """The state of a run. It goes on after a violation, so that one kind does not hide another."""

    def __init__(self, threads: ThreadModel, budget: int = MOST_STATEMENTS) -> None:
        self.threads = threads
        self._budget = self._statements_left = budget
        self.violations: dict[ViolationKind, Violation] = {}
        self.dropped_writes = 0
        self.running: GpuThread | None = None
        # Every launch, barrier and start of a block moves the clock on.
        self.now = self.launch_began = self.block_began = self.barrier_passed = 0
        self.warp_met: dict[int, int] = {}

    def tick(self) -> int:
        self.now += 1
        return self.now

    def note(self, kind: ViolationKind, message: str, *sites: Site) -> None:
        self.violations.setdefault(kind, Violation(kind, message, sites))

    def final_violations(self) -> dict[ViolationKind, Violation]:
        """Return the violations of a finished run, with the count of its dropped writes."""
        if first := self.violations.get("write-outside"):
            return self.violations | {first.kind: replace(first, dropped_writes=self.dropped_writes)}
        return self.violations

    @property
    def spent(self) -> int:
        return self._budget - self._statements_left

    def spend(self, statements: int) -> None:
        self._statements_left -= statements
        if self._statements_left < 0:
            raise TooLarge

    def span(self, extent: int, statements: int) -> range:
        """Return the range of a loop, and charge all its iterations to the budget."""
        if extent > 0:  # `spend`, without a call: this runs for every loop
            self._statements_left -= extent * statements
            if self._statements_left < 0:
                raise TooLarge
        return range(extent)

    def outside(self, site: Site, index: tuple[int, ...], shape: tuple[int, ...]) -> float:
        """Record an out-of-bounds access, and return the value that such a read gives."""
        kind: ViolationKind = "write-outside" if site.writes else "read-outside"
        self.dropped_writes += site.writes
        if kind not in self.violations:
            who, verb = self.running or "it", "writes" if site.writes else "reads"
            self.note(kind, f"{who} {verb} {site} at {list(index)}, but the shape is {list(shape)}", site)
        return UNSET

    def may_copy(self, site: Site, at: int, size: int, limit: int) -> bool:
        """Check the alignment of one end of an asynchronous copy, and return whether it is in bounds."""
        if at % size:
            self.note("misaligned-copy", f"{self.running} copies {size} bytes at byte {at} of {site}", site)
        if not (is_inside := 0 <= at <= limit - size):
            self.outside(site, (at,), (limit,))
        return is_inside
