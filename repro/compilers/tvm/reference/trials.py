"""Running a function on one draw of inputs, and searching for a first draw that is valid and exact."""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from repro.compilers.tvm.reference import floats, integers
from repro.compilers.tvm.reference.expressions import Site
from repro.compilers.tvm.reference.parameters import Content, Draw, Parameter
from repro.compilers.tvm.reference.running import CompiledFunction, HostRun
from repro.compilers.tvm.reference.statements import CppTranslator
from repro.isolate.serving import announce
from repro.model.arrays import Array

_MOST_PARTS = 64
_ROOM = 1.5  # one part's sum may be larger than another's
_TIGHT = 1 / 16  # with more slack than this, other inputs may show a lost term better
_MOST_STEPS = 24  # from one choice of integers to the next, for each choice of floats


@dataclass(frozen=True, eq=False)
class Partition:
    """One input's `values`, partitioned among `count` draws: each is in one draw, and zero in the others."""

    parameter: Parameter
    values: Array
    count: int

    def __iter__(self) -> Iterator[tuple[int, Draw]]:
        """Yield each part with its number. The first and last terms are the likeliest lost, so they lead."""
        count, phases = self.count, self.parameter.diagonals() % self.count
        stride = next(n for n in range(round(count * 0.618), 2 * count + 2) if math.gcd(n, count) == 1)
        for phase in dict.fromkeys([0, int(phases.flat[-1]), *(n * stride % count for n in range(count))]):
            yield phase + 1, {self.parameter.position: self.values * (phases == phase)}


class ExactSums:
    """Finds inputs on which a function's running sums are exact, so that any lost term shows."""

    def __init__(self, sites: Sequence[Site], free: Sequence[Parameter]) -> None:
        inputs = [each for each in free if each.is_float and each.size]
        self._sources = [[each for each in inputs if each.position in site.sources] for site in sites]

    def operand(self, number: int, result: HostRun) -> Parameter | None:
        """Return the smallest input that has an element for each term of the sum, or else the largest."""
        length = int(result.sums["length"][number])
        return min(self._sources[number], key=lambda p: (p.size < length, abs(p.size - length)), default=None)

    def smaller(self, draw: Draw, result: HostRun) -> Draw | None:
        """Return the draw with smaller integers, nearer to exact sums, or None if they cannot shrink."""
        excess, number = self._most_inexact(result)
        changed: Draw = {}
        for each in self._sources[number] if excess else ():
            values = draw[each.position]
            is_range = isinstance(values, dict) and values.keys() == {"low", "high"}
            if is_range and values["low"] <= 1 < values["high"]:
                most = max(1, min(values["high"] - 1, int(values["high"] / math.sqrt(excess))))
                changed[each.position] = {"low": max(values["low"], -most), "high": most}
        return draw | changed if changed else None

    def parts(self, draw: Draw, result: HostRun) -> Partition | None:
        """Return a partition of one input, for a sum that is too long to be exact even on ones."""
        excess, number = self._most_inexact(result)
        operand = self.operand(number, result) if 0 < excess * _ROOM <= _MOST_PARTS else None
        if operand is None:
            return None
        return Partition(operand, operand.elements(draw[operand.position]), math.ceil(excess * _ROOM))

    def _most_inexact(self, result: HostRun) -> tuple[float, int]:
        """Return the excess and the number of the least exact sum among those with exact terms."""
        found = [
            (float(each["excess"]), at)
            for at, each in enumerate(result.sums)
            if each["excess"] >= 1 and each["length"] > 1 and not each["has_inexact_terms"]
        ]
        return max((pair for pair in found if self._sources[pair[1]]), default=(0.0, 0))


@dataclass(frozen=True, eq=False)
class Trial:
    """One run of the function on one draw."""

    draw: Draw
    result: HostRun
    invalid: Site | None  # where the function does not allow these inputs
    collision: Site | None  # a store that these inputs send two threads to
    tied: int  # elements that the order of a reduction decides, and that are left out
    parts: Partition | None = None  # where its draw is the first of several that hold a sum's terms

    @property
    def obstacle(self) -> Site | None:
        return self.invalid or self.collision

    @property
    def is_conclusive(self) -> bool:
        """Whether a kernel's output on these inputs can be judged."""
        result = self.result
        has_known_output = bool(result.compared or not result.written)
        return has_known_output and not (self.obstacle or result.notes.lost_control)


class Trials:
    """Runs trials of one function. `given` has the user's own values, which no draw replaces."""

    def __init__(
        self, translated: CppTranslator, runner: CompiledFunction, parameters: list[Parameter], given: Draw
    ) -> None:
        self.translated, self.parameters = translated, parameters
        self.free = [each for each in parameters if each.position not in given]
        self.sums = ExactSums(translated.sums, self.free)
        self.extents = sorted({extent for each in parameters for extent in each.shape})
        self.overrun: Trial | None = None  # shows an access that is out of bounds whenever it is reached
        self.narrowed: list[Parameter] = []  # offsets that had to be kept below their bound
        self._valid: Trial | None = None  # its integers are usually valid with other floats too
        self._runner, self._given = runner, given

    def run(self, draw: Draw, filling: int = 0) -> Trial:
        announce("reference")  # the deadline is for each run
        draw, sites, tied = draw | self._given, self.translated.sites, 0
        content = functools.cache(lambda at: self.parameters[at].storage(draw[at]))
        result = self._runner.run(content, filling)
        if self.translated.may_tie:
            for at, backwards in self._runner.run(content, filling, is_mirrored=True).outputs.items():
                differing = result.outputs[at].differs_from(backwards)
                result.outputs[at].leave_out(differing)
                tied += int(differing.sum())
        notes = result.notes
        if notes.race_site and not self._is_own_race(sites[notes.race_site]):
            notes.race_site, notes.collision_site = 0, notes.race_site
        # What leads to a race of the function's own also makes other accesses collide.
        collision = sites[notes.collision_site] if notes.collision_site and not notes.race_site else None
        return Trial(draw, result, sites[notes.invalid_site] if notes.invalid_site else None, collision, tied)

    def first(self) -> Trial:
        """Return the first trial, with valid indices and divisors, and floats that define the most output."""
        tried: list[Trial] = []
        for chosen in self._float_rounds(lambda: all(each.collision for each in tried)):
            tried.append(trial := self._made_exact(self._with_valid_integers(chosen)))
            result = trial.result
            is_defined = result.compared == result.written or not result.notes.met_undefined
            is_tight = is_defined and result.looseness <= _TIGHT and not result.notes.lost_control
            if self.overrun or result.notes.race_site or (is_tight and not trial.obstacle):
                break
        return self.overrun or max(tried, key=_merit)

    def _made_exact(self, trial: Trial) -> Trial:
        while not trial.obstacle and (draw := self.sums.smaller(trial.draw, trial.result)):
            trial = self.run(draw)
        if trial.obstacle or (parts := self.sums.parts(trial.draw, trial.result)) is None:
            return trial
        return replace(self.run(trial.draw | next(iter(parts))[1]), parts=parts)

    def _float_rounds(self, collides: Callable[[], bool]) -> Iterator[Draw]:
        chosen = [each for each in self.free if each.is_float]
        rounds = list(zip(*map(floats.first_choices, chosen), strict=True)) or [()]
        for number, row in enumerate(rounds):
            yield {each.position: content for each, content in zip(chosen, row, strict=True)}
            if number == 0 and chosen and collides():  # as a search in a sorted row does
                yield {each.position: floats.ascending(each) for each in chosen}

    def _with_valid_integers(self, chosen: Draw) -> Trial:
        """Search for valid integers to go with these floats, and return the best trial.

        After each invalid run, only the inputs that reach the failing site take their next choice. Offsets
        are the most reliable guess, so they change last.
        """
        if self._valid is not None and not (again := self.run(self._valid.draw | chosen)).obstacle:
            return again
        whole = [each for each in self.free if not each.is_float]
        ladders = {each: integers.choices(each, self.extents) for each in whole}
        draw: dict[int, Content] = {each.position: next(ladder) for each, ladder in ladders.items()}
        tried, moved = [self.run(chosen | draw)], set[Parameter]()
        while (site := tried[-1].obstacle) and len(tried) < _MOST_STEPS:
            suspects = [each for each in ladders if each.position in site.suspects]
            guessed = [each for each in suspects if not each.use.is_offsets]
            if not (movers := guessed or (suspects if site.sources else [])):
                break
            for each in movers:
                if (content := next(ladders[each], None)) is None:
                    del ladders[each]
                else:
                    draw[each.position] = content
            moved |= set(movers)
            tried.append(self.run(chosen | draw))
        self.narrowed = [each for each in whole if each in moved and each.bound and each.use.is_offsets]
        self._note_overrun(tried)
        best = max(tried, key=lambda each: (not each.invalid, not each.collision))
        self._valid = None if best.obstacle else best
        return best

    def _note_overrun(self, tried: list[Trial]) -> None:
        """Set `overrun` if an index that no data reaches is out of bounds, and no valid trial uses it."""
        for trial in tried:
            if (site := trial.invalid) and site.kind == "index" and not site.sources:
                number = trial.result.notes.invalid_site
                can_be_valid = any(not each.invalid and each.result.seen[number] for each in tried)
                if not can_be_valid and not site.steered_by & self._given.keys():
                    self.overrun = trial
                    return

    def _is_own_race(self, site: Site) -> bool:
        """Whether the race is the function's own, as in an indexed update, and not a collision of indices."""
        return not site.sources or any(self.parameters[at].use.places_updates for at in site.sources)


def _merit(trial: Trial) -> tuple[bool, bool, bool, int, float]:
    result = trial.result
    is_exact_enough = result.compared > 0 and result.looseness < 1
    return not trial.invalid, not trial.collision, is_exact_enough, result.compared, -result.looseness
