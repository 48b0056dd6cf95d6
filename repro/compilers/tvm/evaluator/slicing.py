"""Running only the iterations, blocks and threads that bear on a few elements.

A slice wants some elements of memory, and runs every iteration that can store to them. What those read is
wanted in turn, and the run is repeated until it reads nothing new. The wanted elements then have the values
that a whole run gives them. Iterations that seem to overrun a buffer are run too, wherever they are.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from repro.compilers.tvm.evaluator.footprint import Footprint, Loop, Storage, Touch
from repro.compilers.tvm.evaluator.grids import Grids
from repro.compilers.tvm.evaluator.machine import Machine, ThreadModel
from repro.compilers.tvm.evaluator.memory import Demand
from repro.compilers.tvm.evaluator.threads import Extents

Tree = dict[int, "Tree"]  # the wanted values of a counter, each with those of the next
_OVERRUNS = 3  # that are run, of reads and of writes


class Plan:
    """What may be skipped in a program.

    `tracked` has each storage that is written and lasts for the whole run, with the loops that hold all its
    accesses. If there are any it is a cache, which is filled whenever their iteration runs: to want its
    elements would also run every other iteration that fills them alike.

    `loops` are the keys of the loops and axes whose iterations may be skipped, since all that outlasts one is
    tracked. `private` names the storages that a thread need not write unless it is wanted itself.

    `fills` are the loops that give the same result whenever the counters that they use are the same, as does
    a fetch that every thread repeats while threads take turns.
    """

    def __init__(self, footprint: Footprint, threads: ThreadModel) -> None:
        self._bounds, self.grids = footprint.bounds, Grids(footprint.definitions)
        is_serial = threads is ThreadModel.SERIAL
        self.stores: defaultdict[Storage, list[Touch]] = defaultdict(list)
        nests = defaultdict(set)
        for touch in footprint.touches:
            nests[touch.storage].add(touch.loops)
            if touch.writes:
                self.stores[touch.storage].append(touch)
        self.tracked = {
            it: _around_all(nests[it]) if is_serial and not it.is_parameter else ()
            for it in self.stores
            if not it.loops and (is_serial or it.space == "global")
        }
        self.loops = {loop.key for each in nests.values() for loops in each for loop in loops}
        for storage, stores in self.stores.items():
            for loops in {store.loops for store in stores}:
                lives_in = len(self.tracked.get(storage, storage.loops))
                if storage.space != "global":  # wherever it is allocated, no other block sees it
                    lives_in = max([lives_in, *(at for at, loop in enumerate(loops, 1) if loop.is_axis)])
                if lives_in:
                    self.loops -= {loop.key for loop in loops[lives_in:]}
        self.fills = set(self._fills(footprint.touches)) if is_serial else set()
        self.tracked_names = {it.name for it in self.tracked}
        self.private = self.tracked_names | {it.name for it in _private_locals(footprint)}
        self.overruns = [each for writes in (True, False) for each in self._overruns(writes)]

    def _fills(self, touches: list[Touch]) -> Iterator[str]:
        inside = defaultdict(set)
        for touch in touches:
            for loop in touch.loops:
                inside[loop].add((touch.storage, touch.writes))

        @functools.cache
        def is_fill(loop: Loop, outermost: Loop) -> bool:
            return loop.key not in self.loops and all(
                storage in self.tracked and all(loop in store.loops for store in self.stores[storage])
                if writes
                else (storage, True) not in inside[outermost]
                for storage, writes in inside[loop]
            )

        for loops in {touch.loops for touch in touches}:
            yield from [loop.key for loop in loops if is_fill(loop, loops[0])][:1]

    def _overruns(self, writes: bool) -> Iterator[tuple[tuple[Loop, ...], list[int]]]:
        bounds = dict.fromkeys(each for each in self._bounds if each.writes == writes)
        found = ((each.place.loops, self.grids.overrun(each)) for each in bounds)
        return itertools.islice(((loops, point) for loops, point in found if point is not None), _OVERRUNS)


def _around_all(nests: Iterable[tuple[Loop, ...]]) -> tuple[Loop, ...]:
    return tuple(level[0] for level in zip(*nests, strict=False) if len(set(level)) == 1)


def _private_locals(footprint: Footprint) -> set[Storage]:
    """Return the local storages whose values reach nothing but each other and global memory."""
    touches, in_stores = footprint.touches, set(itertools.chain(*footprint.stores))
    private = {it.storage for it in touches if it.storage.space == "local"}
    private -= {it.storage for at, it in enumerate(touches) if at not in in_stores}
    flows = {(touches[at].storage, touches[store[-1]].storage) for store in footprint.stores for at in store}
    flows = {(source, it) for source, it in flows if it.space != "global" or it.loops}
    while leaking := {source for source, target in flows if source in private and target not in private}:
        private -= leaking
    return private


class Slice:
    """The wanted elements and iterations of one program, which grow from run to run."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.demands = {it.name: Demand(is_cache=bool(loops)) for it, loops in plan.tracked.items()}
        self._trees: dict[tuple[tuple[Loop, ...], tuple[Loop, ...]], Tree] = {}
        # By a loop's key: each tree of a store in it, where its outer counters are, and whether it has a say.
        self._wants: defaultdict[str, list[tuple[Tree, list[int], bool]]] = defaultdict(list)
        self._caches: defaultdict[str, list[Demand]] = defaultdict(list)
        self._filled: dict[str, tuple[int, ...]] = {}  # the counters at which each fill last ran
        for storage, loops in plan.tracked.items():
            for loop in loops:
                self._caches[loop.key].append(self.demands[storage.name])
        for loops, point in plan.overruns:
            self._add(loops, loops, [point])

    def grow(self) -> bool:
        """Want the elements that were missed, and their stores. Return whether any iteration is new."""
        has_grown = False
        self._filled.clear()
        for storage in self._plan.tracked:
            if missed := self.demands[storage.name].take_missed():
                for store in self._plan.stores[storage]:
                    has_grown |= self._add(store.loops, *self._plan.grids.iterations_at(store, missed))
        return has_grown

    def turns(self, machine: Machine, key: str, count: int, statements: int, *outer: int) -> Iterable[int]:
        """Return a loop's wanted iterations, and charge them. `outer` are the counters around it."""
        wanted = self._wanted(key, count, outer)
        machine.spend(len(wanted) * statements)
        return (
            self._afresh(wanted, self._caches[key]) if key in self._caches and len(wanted) < count else wanted
        )

    def is_filled(self, key: str, *counters: int) -> bool:
        """Whether the fill last ran with these counters. If not, the caller runs it."""
        last, self._filled[key] = self._filled.get(key), counters
        return last == counters

    def threads(self, keys: Sequence[str], sizes: Sequence[int], *outer: int) -> dict[Extents, set[Extents]]:
        """Return a launch's wanted threads by block. `keys` and `sizes` are those of its six axes."""
        points: list[Any] = [()]
        for key, size in zip(keys, sizes, strict=True):
            points = [(*point, it) for point in points for it in self._wanted(key, size, outer + point)]
        chosen = defaultdict(set)
        for point in points:
            chosen[point[:3]].add(point[3:])
        return chosen

    def _wanted(self, key: str, count: int, outer: tuple[int, ...]) -> Sequence[int]:
        wanted: set[int] = set()
        for tree, positions, decides in self._wants.get(key, ()):
            for position in positions:
                if (branch := tree.get(outer[position])) is None:
                    break
                tree = branch
            else:
                if not decides:
                    return range(count)
                wanted.update(tree)
        return sorted(each for each in wanted if each < count)

    def _afresh(self, wanted: Sequence[int], caches: list[Demand]) -> Iterator[int]:
        """Yield the iterations. Between them, drop what a skipped one might have overwritten."""
        for turn in (*wanted, None):
            self._filled.clear()
            for cache in caches:
                cache.forget()
            if turn is not None:
                yield turn

    def _add(self, loops: tuple[Loop, ...], deciding: Sequence[Loop], points: list[list[int]]) -> bool:
        """Want the iterations of `loops` at which the deciding ones have these counters."""
        has_grown = bool(points) and (loops, tuple(deciding)) not in self._trees
        if has_grown:
            tree = self._trees[loops, tuple(deciding)] = {}
            positions = [loops.index(loop) for loop in deciding]
            for at, loop in enumerate(loops):
                self._wants[loop.key].append((tree, [it for it in positions if it < at], at in positions))
        for point in points:
            tree = self._trees[loops, tuple(deciding)]
            for value in point:
                has_grown |= value not in tree
                tree = tree.setdefault(value, {})
        return has_grown
