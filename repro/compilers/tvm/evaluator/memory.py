"""Memory that several threads can reach, with a record of who touched each element when.

Any other memory is a plain dict from byte offset to value. In a slice, either kind can have a Demand.
"""

from typing import Any

from repro.compilers.tvm.evaluator.machine import UNSET, WARP, GpuThread, Machine, Site
from repro.model.arrays import Array
from repro.model.cause import ViolationKind

Access = tuple[GpuThread | None, int, Site]
_PART = object()  # the later bytes of an element, in memory that also holds narrower ones


class CheckedMemory(dict[int, object]):
    """Memory that detects races: two accesses to an element, one changing it, that nothing orders.

    As on the CPU executor, a store of the value that is already there is no race, unless the element may have
    held another meanwhile: threads run here in only one of their possible orders.
    """

    def __init__(self, machine: Machine, is_shared: bool, widths: set[int], finds_races: bool) -> None:
        self._machine, self._finds_races = machine, finds_races
        self._race_kind: ViolationKind = "shared-race" if is_shared else "global-race"
        self._grain = min(widths, default=1)
        self._writes: dict[int, Access] = {}
        self._rewrites: dict[int, Access] = {}
        self._overwritten: dict[int, list[Access]] = {}  # the write and reads of the value before the latest
        self._reads: dict[int, list[Access]] = {}  # the first that is still unordered, and the latest
        self._in_flight: dict[int, Access] = {}
        self._rewrites_in_flight: dict[int, Access] = {}  # safe to read under, but they can undo a change

    def load(self, at: int, width: int, site: Site) -> object:
        value = self._load(at, site)
        if width > self._grain:
            rest = [self._load(part, site) for part in range(at + self._grain, at + width, self._grain)]
            return value if all(part is _PART for part in rest) and value is not _PART else UNSET
        return UNSET if value is _PART else value

    def store(self, at: int, width: int, value: object, site: Site, is_async: bool = False) -> None:
        old = dict.get(self, at, UNSET)  # no read of the program's
        changes = old != value and not (old != old and value != value)
        for part in range(at, at + width, self._grain):
            self._store(part, value if part == at else _PART, changes, site, is_async)

    def land(self, at: int, access: Access) -> None:
        """Complete an asynchronous copy, which the thread that began it has waited for."""
        if self._in_flight.get(at) is access:
            del self._in_flight[at]
            self._writes[at] = access[0], self._machine.now, access[2]
        elif self._rewrites_in_flight.get(at) is access:
            del self._rewrites_in_flight[at]
            self._rewrites[at] = access[0], self._machine.now, access[2]

    def _load(self, at: int, site: Site) -> object:
        machine = self._machine
        thread = machine.running
        if at in self._in_flight:
            self._too_early(self._in_flight[at], site)
        elif self._finds_races:
            write = self._writes.get(at)
            if write is not None and write[0] is not thread and self._races(write):
                rewrite = self._rewrites.get(at)
                if rewrite is None or self._races(rewrite):
                    self._race(write, site)
            reads = self._reads.get(at)
            if reads is None or not self._races(reads[0]):
                self._reads[at] = [(thread, machine.now, site)]
            else:
                reads[1:] = [(thread, machine.now, site)]
        return self.get(at, UNSET)

    def _store(self, at: int, value: object, changes: bool, site: Site, is_async: bool) -> None:
        thread = self._machine.running
        access = thread, self._machine.now, site
        self[at] = value
        if changes:
            self._change(at, access)
        else:
            self._rewrites[at] = access
            for other in filter(self._races, self._overwritten.get(at, ())):
                self._race(other, site)
        if is_async and thread is not None:
            (self._in_flight if changes else self._rewrites_in_flight)[at] = access
            thread.queued.append((self, at, access))

    def _change(self, at: int, access: Access) -> None:
        thread, _, site = access
        for copies in (self._in_flight, self._rewrites_in_flight):
            if at in copies:
                self._too_early(copies.pop(at), site)
        if self._finds_races:
            for earlier in (*self._reads.get(at, ()), self._writes.get(at), self._rewrites.pop(at, None)):
                if earlier is not None and earlier[0] is not thread and self._races(earlier):
                    self._race(earlier, site)
            if at in self._writes:
                self._overwritten[at] = [self._writes[at], *self._reads.get(at, ())]
            self._writes[at] = access

    def _races(self, earlier: Access) -> bool:
        """Whether an earlier access is by another thread, and nothing orders it before the running one."""
        machine, (thread, time, _) = self._machine, earlier
        running = machine.running
        if thread is running or thread is None or running is None or time < machine.launch_began:
            return False
        if time < machine.block_began:
            return True
        warp = thread.rank // WARP
        met = machine.warp_met.get(warp, 0) if warp == running.rank // WARP else 0
        return time >= max(machine.barrier_passed, met)

    def _race(self, earlier: Access, site: Site) -> None:
        if self._race_kind not in self._machine.violations:
            message = f"{_describe(earlier[0], earlier[2])}, and {_describe(self._machine.running, site)}"
            self._machine.note(
                self._race_kind, f"{message}: one element, with no barrier between", earlier[2], site
            )

    def _too_early(self, copy: Access, site: Site) -> None:
        if "copy-in-flight" not in self._machine.violations:
            message = (
                f"{_describe(self._machine.running, site)} while the copy to {copy[2]} is still in flight"
            )
            self._machine.note("copy-in-flight", message, copy[2], site)


class Demand:
    """The elements of one storage that a slice wants, and those that a run has read without their stores.

    A cache is filled by the iteration that reads it, so only an element that it lacks is missed.
    """

    def __init__(self, is_cache: bool) -> None:
        self.is_cache = is_cache
        self.wanted: set[int] = set()
        self.missed: set[int] = set()
        self.memory: dict[int, object] = {}  # of the current run

    def take_missed(self) -> set[int]:
        """Return the missed elements, which are wanted from now on."""
        missed, self.missed = self.missed, set()
        self.wanted |= missed
        return missed

    def forget(self) -> None:
        """Drop the elements that are not wanted."""
        for at in self.memory.keys() - self.wanted:
            del self.memory[at]


class SlicedMemory(dict[int, object]):
    """Memory of a slice. It reports reads to its `demand`, or else reads a large input where it lies."""

    demand: Demand | None = None
    given: Array  # flat

    def get(self, at: int, default: Any = None) -> Any:
        if (demand := self.demand) is None:
            index, within = divmod(at, self.given.itemsize)
            return default if within or not 0 <= index < len(self.given) else self.given.item(index)
        if at not in demand.wanted and not (demand.is_cache and at in self):
            demand.missed.add(at)
        return super().get(at, default)


class CheckedSlicedMemory(CheckedMemory, SlicedMemory):
    pass


def _describe(thread: GpuThread | None, site: Site) -> str:
    return f"{thread} {'writes' if site.writes else 'reads'} {site}"
