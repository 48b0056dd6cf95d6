"""Memory that several threads can reach, with a record of who touched each element when.

Any other memory is a plain dict from byte offset to value.
"""

from repro.compilers.tvm.evaluator.machine import UNSET, WARP, Machine, Site, Thread
from repro.model.cause import ViolationKind

Touch = tuple[Thread | None, int, Site]
_PART = object()  # the later bytes of an element, in memory that also holds narrower ones


class Watched(dict[int, object]):
    """Two accesses race when one changes the element and nothing orders them.

    A store of the value that is already there harms nobody, as on the CPU executor, unless the element may
    have held another meanwhile: threads run here in only one of their possible orders.
    """

    def __init__(self, machine: Machine, is_shared: bool, widths: set[int], finds_races: bool) -> None:
        self._machine, self._finds_races = machine, finds_races
        self._harm: ViolationKind = "shared-race" if is_shared else "global-race"
        self._grain = min(widths, default=1)
        self._writes: dict[int, Touch] = {}
        self._rewrites: dict[int, Touch] = {}
        self._overwritten: dict[int, list[Touch]] = {}  # the write and reads of the value before the latest
        self._reads: dict[int, list[Touch]] = {}  # the first that is still unordered, and the latest
        self._in_flight: dict[int, Touch] = {}
        self._rewrites_in_flight: dict[int, Touch] = {}  # safe to read under, but they can undo a change

    def load(self, at: int, width: int, site: Site) -> object:
        value = self._load(at, site)
        if width > self._grain:
            rest = [self._load(part, site) for part in range(at + self._grain, at + width, self._grain)]
            return value if all(part is _PART for part in rest) and value is not _PART else UNSET
        return UNSET if value is _PART else value

    def store(self, at: int, width: int, value: object, site: Site, is_async: bool = False) -> None:
        old = self.get(at, UNSET)
        changes = old != value and not (old != old and value != value)
        for part in range(at, at + width, self._grain):
            self._store(part, value if part == at else _PART, changes, site, is_async)

    def land(self, at: int, touch: Touch) -> None:
        """The thread that began a copy has waited for it."""
        if self._in_flight.get(at) is touch:
            del self._in_flight[at]
            self._writes[at] = touch[0], self._machine.now, touch[2]
        elif self._rewrites_in_flight.get(at) is touch:
            del self._rewrites_in_flight[at]
            self._rewrites[at] = touch[0], self._machine.now, touch[2]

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
        touch = thread, self._machine.now, site
        self[at] = value
        if changes:
            self._change(at, touch)
        else:
            self._rewrites[at] = touch
            for other in filter(self._races, self._overwritten.get(at, ())):
                self._race(other, site)
        if is_async and thread is not None:
            (self._in_flight if changes else self._rewrites_in_flight)[at] = touch
            thread.queued.append((self, at, touch))

    def _change(self, at: int, touch: Touch) -> None:
        thread, _, site = touch
        for copies in (self._in_flight, self._rewrites_in_flight):
            if at in copies:
                self._too_early(copies.pop(at), site)
        if self._finds_races:
            for earlier in (*self._reads.get(at, ()), self._writes.get(at), self._rewrites.pop(at, None)):
                if earlier is not None and earlier[0] is not thread and self._races(earlier):
                    self._race(earlier, site)
            if at in self._writes:
                self._overwritten[at] = [self._writes[at], *self._reads.get(at, ())]
            self._writes[at] = touch

    def _races(self, earlier: Touch) -> bool:
        machine, (thread, time, _) = self._machine, earlier
        running = machine.running
        if thread is running or thread is None or running is None or time < machine.launch_began:
            return False
        if time < machine.block_began:
            return True
        warp = thread.rank // WARP
        met = machine.warp_met.get(warp, 0) if warp == running.rank // WARP else 0
        return time >= max(machine.barrier_passed, met)

    def _race(self, earlier: Touch, site: Site) -> None:
        if self._harm not in self._machine.damage:
            words = f"{_deed(earlier[0], earlier[2])}, and {_deed(self._machine.running, site)}"
            self._machine.note(self._harm, f"{words}: one element, with no barrier between", earlier[2], site)

    def _too_early(self, copy: Touch, site: Site) -> None:
        if "copy-in-flight" not in self._machine.damage:
            words = f"{_deed(self._machine.running, site)} while the copy to {copy[2]} is still in flight"
            self._machine.note("copy-in-flight", words, copy[2], site)


def _deed(thread: Thread | None, site: Site) -> str:
    return f"{thread} {'writes' if site.writes else 'reads'} {site}"
