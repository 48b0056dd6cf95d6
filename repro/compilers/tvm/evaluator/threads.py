"""Running a kernel's threads, block by block.

A thread is a generator. At each collective operation, a Meeting, it yields its place in the program, the
operation and its operand. The threads at the earliest place go first, so they reconverge after a branch.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Mapping
from typing import Any

from repro.compilers.tvm.evaluator.machine import UNSET, WARP, GpuThread, Machine, ThreadModel, Undecided

Extents = tuple[int, int, int]
Place = tuple[int, ...]
Meeting = Callable[["Block", list[GpuThread], list[Any]], list[Any] | None]
Running = Generator[tuple[Place, Meeting | None, Any], Any, None]
Kernel = Callable[[GpuThread, dict[Any, Any]], Running]  # the dict is for its block's shared memory


def launch(machine: Machine, kernel: Kernel, grid: Extents, block: Extents, statements: int) -> None:
    machine.launch_began = machine.tick()
    indices = _indices(machine, block)
    for position in _indices(machine, grid):
        machine.spend(len(indices) * statements)
        Block(machine, [GpuThread(position, index, rank) for rank, index in enumerate(indices)]).run(kernel)
    machine.running = None


def launch_slice(
    machine: Machine,
    kernel: Kernel,
    wanted: Mapping[Extents, Collection[Extents]],
    block: Extents,
    statements: int,
    needs_help: bool,
) -> None:
    """Run the wanted threads, which are given by block. With `needs_help`, the rest of each block too."""
    machine.launch_began = machine.tick()
    ranks = {index: rank for rank, index in enumerate(_indices(machine, block))}
    for position in sorted(wanted, key=lambda it: it[::-1]):
        own = wanted[position]
        indices = list(ranks) if needs_help else sorted(own, key=ranks.__getitem__)
        machine.spend(len(indices) * statements)
        Block(machine, [GpuThread(position, it, ranks[it], it in own) for it in indices]).run(kernel)
    machine.running = None


def _indices(machine: Machine, extents: Extents) -> list[Extents]:
    machine.spend(extents[0] * extents[1] * extents[2])
    return [(x, y, z) for z, y, x in itertools.product(*map(range, reversed(extents)))]


class Block:
    """The threads of one block. Each Meeting method takes the threads that reached it, and their operands."""

    def __init__(self, machine: Machine, threads: list[GpuThread]) -> None:
        self._machine, self._threads = machine, threads

    def run(self, kernel: Kernel) -> None:
        machine, shared = self._machine, dict[Any, Any]()
        machine.block_began = machine.tick()
        running = {thread: kernel(thread, shared) for thread in self._threads}
        waiting: defaultdict[Place, list[tuple[GpuThread, Meeting | None, Any]]] = defaultdict(list)
        threads, replies = self._threads, None
        while True:
            for thread, reply in zip(threads, replies or itertools.repeat(None), strict=False):
                machine.running = thread
                try:
                    place, meeting, offer = running[thread].send(reply)
                except StopIteration:
                    continue
                waiting[place].append((thread, meeting, offer))
            if not waiting:
                return
            met = waiting.pop(min(waiting))
            threads, meeting = [each[0] for each in met], met[0][1]
            replies = meeting(self, threads, [each[2] for each in met]) if meeting else None

    def barrier(self, threads: list[GpuThread], offers: list[None]) -> None:
        machine = self._machine
        if len(threads) < len(self._threads) and machine.threads is ThreadModel.BARRIERS:
            absent = min(set(self._threads) - set(threads), key=lambda thread: thread.rank)
            machine.note("divergent-barrier", f"{threads[0]} waits at a barrier that {absent} does not reach")
        machine.barrier_passed = machine.tick()

    def warp_barrier(self, threads: list[GpuThread], offers: list[None]) -> None:
        self._machine.warp_met |= dict.fromkeys({each.rank // WARP for each in threads}, self._machine.tick())

    def first_lanes(self, threads: list[GpuThread], offers: list[None]) -> list[bool]:
        """Return whether each thread acts for its warp. Before barriers, threadIdx.x may be unbound."""
        if self._machine.threads is not ThreadModel.BARRIERS:
            return [thread.index[0] % WARP == 0 for thread in threads]
        if len(threads) != WARP * len({thread.rank // WARP for thread in threads}):
            raise Undecided("a part of a warp makes a wmma call, which CUDA leaves undefined")
        return [thread.rank % WARP == 0 for thread in threads]

    def shuffle(self, threads: list[GpuThread], offers: list[tuple[Any, int]]) -> list[Any]:
        """Exchange values. Each thread offers its value, and the rank of the thread whose value it wants."""
        values = {thread.rank: value for thread, (value, _) in zip(threads, offers, strict=True)}
        return [values.get(rank, UNSET) for _, rank in offers]

    def reduce(self, threads: list[GpuThread], offers: list[tuple[Any, tuple[int, ...], Any]]) -> list[Any]:
        """Reduce across threads. Each offers its values, the reduced axes, and the combiner."""
        _, axes, combine = offers[0]
        rows = [tuple(i for axis, i in enumerate(thread.index) if axis not in axes) for thread in threads]
        values = defaultdict(list)
        for row, offer in zip(rows, offers, strict=True):
            values[row].append(offer[0])
        totals = {row: functools.reduce(lambda a, b: combine(*a, *b), each) for row, each in values.items()}
        return [totals[row] for row in rows]


def shuffle_source(thread: GpuThread, how: str, operand: int, width: int) -> int:
    """Return the rank that a shuffle reads. As in CUDA, beyond the thread's segment that is its own."""
    own = thread.rank % width
    lane = {"": operand % width, "down": own + operand, "up": own - operand, "xor": own ^ operand}[how]
    return thread.rank - own + lane if 0 <= lane < width else thread.rank


def commit(thread: GpuThread) -> None:
    thread.groups.append(thread.queued)
    thread.queued = []


def wait(thread: GpuThread, groups_left: int) -> None:
    while len(thread.groups) > max(groups_left, 0):
        for memory, at, touch in thread.groups.pop(0):
            memory.land(at, touch)
