"""Choosing a function's input sets: one for each purpose, and more while coverage is incomplete."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from repro.compilers.tvm.ir.nodes import kind
from repro.compilers.tvm.reference import floats, integers
from repro.compilers.tvm.reference.parameters import Content, Draw, Parameter, holding
from repro.compilers.tvm.reference.running import HostRun
from repro.compilers.tvm.reference.statements import CppTranslator
from repro.compilers.tvm.reference.trials import Partition, Trial, Trials
from repro.model.arrays import Array

_BOTH_WAYS = 3
_CLEARLY = 4  # times its sum's hidden error: an output may be off by twice its bound, in both runs
# Work is counted in stores, so that the choice is the same on every machine.
_NEEDED_BUDGET, _OPTIONAL_BUDGET = 1_500_000_000, 60_000_000
_RUN_COST, _ELEMENT_COST = 1_500_000, 4
_FEW_TERMS = 4
_REDRAWS, _MOST_REDRAWS = 4, 24


class Coverage:
    """The stores, branches and terms of sums that the chosen inputs have exercised.

    A term counts once it is so large, in some sum, that losing it would move an output past its slack.
    """

    def __init__(self, translated: CppTranslator) -> None:
        self._sites, self._sums = translated.sites, translated.sums
        kinds = np.array([site.kind for site in self._sites])
        self._is_store, self._is_branch = kinds == "store", kinds == "branch"
        self._seen = np.zeros(len(self._sites), np.uint8)
        self._counted: list[Array] = [np.zeros(0, bool) for _ in self._sums]

    def add(self, result: HostRun) -> bool:
        """Record a run, and return whether it exercised anything new."""
        before = self._amount()
        self._seen |= result.seen * (self._is_store | self._is_branch)
        for at, each in enumerate(result.sums):
            counts = each["terms"][: each["length"]] > _hidden_error(each, result) * _CLEARLY
            counted = np.pad(self._counted[at], (0, max(len(counts) - len(self._counted[at]), 0)))
            counted[: len(counts)] |= counts
            self._counted[at] = counted
        return self._amount() > before

    @property
    def misses_paths(self) -> bool:
        """Whether some branch that depends on data has gone only one way."""
        return bool((self._is_branch & (self._seen > 0) & (self._seen < _BOTH_WAYS)).any())

    def sums_with_idle_terms(self) -> list[int]:
        return [at for at, counted in enumerate(self._counted) if not counted.all()]

    def gaps(self) -> Iterator[str]:
        for site, seen in zip(self._sites, self._seen, strict=True):
            if site.kind == "store" and not seen:
                yield f"a store to {site.text} is never reached"
            elif site.kind == "branch" and 0 < seen < _BOTH_WAYS:
                way = "true" if seen == 1 else "false"
                is_extreme = kind(site.subject) in ("Min", "Max")
                yield f"`{site.text}` " + ("always takes the same side" if is_extreme else f"is always {way}")
        for at in self.sums_with_idle_terms():
            counted = self._counted[at]
            idle = f"{int((~counted).sum()):,} of the {len(counted):,} terms"
            yield f"{idle} of the sum in {self._sums[at].text} are never large enough to count"

    def _amount(self) -> int:
        return int(np.unpackbits(self._seen).sum()) + sum(int(each.sum()) for each in self._counted)


def _hidden_error(running_sum: Array, result: HostRun) -> float:
    """Return how far a sum can move undetected, through its own rounding and that of the outputs."""
    return float(running_sum["error"] + running_sum["largest"] * min(result.looseness, 1) / _CLEARLY)


class SetChooser:
    """Chooses the input sets when it is made.

    `chosen` has each set's purpose and trial. `left_out` are the needed purposes that would cost too much.
    """

    def __init__(self, trials: Trials, first: Trial, small_constants: set[float]) -> None:
        self.chosen: list[tuple[str, Trial]] = []
        self.left_out: list[str] = []
        self.coverage = Coverage(trials.translated)
        self._trials, self._first, self._runs = trials, first, 1
        overwritten = {at for at, output in first.result.outputs.items() if not output.is_in_place}
        positions = trials.translated.read - overwritten
        read = [each for each in trials.free if each.position in positions and each.size]
        self._floats = [each for each in read if each.is_float]
        self._steering = [each for each in read if not each.is_float and each.use.steers]
        self._numbers = [each for each in read if not each.is_float and not each.use.steers]
        elements = sum(each.size for each in trials.parameters)
        self._cost: int = first.result.notes.work + _ELEMENT_COST * elements + _RUN_COST
        self._exact_sums()
        self._indices()
        self._wide_integers()
        self._fractions()
        self._non_finite()
        self._extremes(small_constants)
        self._for_terms()
        self._for_thresholds()
        self._for_paths()

    # ---- The purposes

    def _exact_sums(self) -> None:
        name, parts = _name_of(self._first, self._floats), self._first.parts
        if parts is None:
            self._keep(name, self._first)
            return
        self._keep(f"{name}, part 1 of {parts.count}", self._first)
        for number, draw in itertools.islice(parts, 1, None):
            self._try(f"{name}, part {number} of {parts.count}", [draw], is_needed=True)

    def _indices(self) -> None:
        first = self._first.draw
        for each in self._steering:
            current = each.elements(first[each.position])
            if each.use.places_updates and not each.use.is_offsets:
                draw: Draw = {each.position: integers.colliding(current)}
                self._try(f"repeated indices in {each.name}", [draw], is_needed=True)
            for changed in () if each.use.is_offsets else integers.with_sentinels(each, current):
                purpose = f"{each.name} holding {changed.flat[min(1, each.size - 1)]}"
                if self.coverage.misses_paths:
                    self._try(purpose, [{each.position: changed}], is_needed=True, must_gain=True)
        few = [each for each in self._steering if each.size < (each.bound or 0) and not each.use.is_offsets]
        for number in range(1, 3):
            draw = {p.position: integers.redrawn(p, first[p.position], number) for p in few}
            self._try(f"other indices, draw {number}", [draw])
        ragged = [each for each in self._steering if each.use.is_offsets and each.shape[-1] > 2]
        ends = {each: int(each.elements(first[each.position]).max()) for each in ragged}
        emptied = _each(ragged, lambda p: integers.offsets(p, ends[p], with_empty_runs=True))
        self._try("empty runs", [emptied], is_needed=True)

    def _wide_integers(self) -> None:
        """Try integers of every magnitude. Divisors and shifts keep their values if new ones are invalid."""
        numbers = [each for each in self._numbers if each.dtype != "bool"]
        groups = dict.fromkeys([tuple(numbers), tuple(each for each in numbers if not each.use.is_divisor)])
        draws = (
            {each.position: integers.of_every_size(each, bits) for each in group}
            for bits in (64, 20, 10)
            for group in groups
        )
        if not all(each.use.is_packed for each in numbers):
            self._try("integers of every size", draws, is_needed=True)

    def _fractions(self) -> None:
        """Try fractions, which expose a narrowed type. A long sum's error hides that, so it is thinned."""
        sums, ranges = self._first.result.sums, ((-2, 2), (1 / 32, 1))
        one_in, thinned = int(sums["length"].max(initial=0)) // _FEW_TERMS, None
        if one_in > _FEW_TERMS:
            thinned = self._trials.sums.operand(int(sums["length"].argmax()), self._first.result)
        if thinned:
            sparse = (
                self._between(*ends)
                | {thinned.position: floats.fractions(thinned, *ends) | {"one_in": one_in}}
                for ends in ranges
            )
            self._try("sparse fractions", sparse, is_needed=True)
        self._try("fractions", (self._between(*ends) for ends in ranges), is_needed=not thinned)

    def _non_finite(self) -> None:
        """Try NaN and the infinities, but only in an input that the function tests for them."""
        for each in (each for each in self._floats if each.use.is_tested_for_nan):
            current = each.elements(self._first.draw[each.position])
            for value in (math.nan, math.inf, -math.inf):
                draws: Iterable[Draw] = ({each.position: changed} for changed in holding(current, value))
                self._try(f"{each.name} holding {value}", draws, is_needed=True)

    def _extremes(self, small_constants: set[float]) -> None:
        self._try("zeros, ties and constants", [self._edges(1)])
        self._try("large numbers", (self._between(-most, most) for most in (200, 20)))
        self._try("huge numbers", [self._between(-1e5, 1e5)])  # these two leave the range of a narrower type
        self._try("tiny numbers", [self._between(-1e-5, 1e-5)])
        if small_constants:  # such a constant is most often added to a square
            most = max(2 * math.sqrt(min(small_constants)), 1e-7)
            self._try("small numbers", [self._between(-most, most)])
        if any(each.use.has_corners for each in self._floats):
            self._try("negative numbers", [self._between(-200, -130)])
            self._try("ascending numbers", [_each(self._floats, floats.ascending)])
            self._try("descending numbers", [_each(self._floats, lambda p: np.flip(floats.ascending(p)))])
        for each in (each for each in self._floats if each.use.is_ranked):
            # Each row has one spike, and those that point down leave their row far below its neighbours.
            spikes = Partition(each, each.one_of(np.array([200, 200, 200, -200])), max(each.shape, default=1))
            for number, draw in itertools.islice(spikes, _REDRAWS):
                self._try(f"spikes in {each.name}, part {number} of {spikes.count}", [draw])

    def _for_thresholds(self) -> None:
        """Try floats of every magnitude, for a branch on a value that is scaled before it is compared."""
        for number in range(1, 3):
            if self.coverage.misses_paths and self._can_afford(_OPTIONAL_BUDGET):
                draw: Draw = {each.position: floats.of_every_size(each, number) for each in self._floats}
                self._try(f"floats of every size, draw {number}", [draw], must_gain=True)

    def _for_paths(self) -> None:
        """Try random combinations of distributions, while some branch has gone only one way."""
        for number in range(1, _MOST_REDRAWS + 1):
            if not self.coverage.misses_paths or (number > 2 and not self._can_afford(_OPTIONAL_BUDGET)):
                break
            kinds = [
                self._edges(number + 1),
                _each(self._floats, floats.ascending),
                self._between(-200, 200),
                self._between(1 / 32, 1),
                {},
            ]
            picks = random.Random(number).choices(kinds, k=len(self._trials.parameters))
            mixed = {at: kind[at] for at, kind in enumerate(picks) if at in kind}
            draw = kinds[2 * number - 2] if number <= 2 else mixed
            self._try(f"redraw {number}", [draw], is_needed=number <= 2, must_gain=True)

    def _for_terms(self) -> None:
        """Try a few peaks among zeros, so that each term in turn has a large share of its sum."""
        first = self._first.result
        for at in self.coverage.sums_with_idle_terms():
            if not (peaked := self._trials.sums.operand(at, first)):
                continue
            share = _hidden_error(first.sums[at], first) / max(float(first.sums[at]["largest"]), 1e-30)
            parts = max(2, math.ceil(first.sums[at]["length"] / max(_FEW_TERMS, 1 / max(32 * share, 1e-9))))
            in_vain = 0
            for number, draw in Partition(peaked, peaked.elements(floats.PEAK), parts):
                if at not in self.coverage.sums_with_idle_terms() or in_vain == _REDRAWS:
                    break
                purpose = f"peaks in {peaked.name}, part {number} of {parts}"
                in_vain = 0 if self._try(purpose, [draw], must_gain=True) else in_vain + 1

    # ---- Helpers

    def _try(
        self, purpose: str, draws: Iterable[Draw], is_needed: bool = False, must_gain: bool = False
    ) -> bool:
        """Run the first draw with each of these changes, and return whether one was kept as a set.

        It keeps the first on which half of the output is defined, or else the best. With `must_gain`, the set
        must also add coverage. `is_needed` selects the larger budget.
        """
        best = None
        if any(purpose == each for each, _ in self.chosen):
            return False
        for draw in filter(None, draws):
            if not self._can_afford(_NEEDED_BUDGET if is_needed else _OPTIONAL_BUDGET):
                self.left_out += [purpose] * (is_needed and not must_gain and best is None)
                break
            trial, self._runs = self._trials.run(self._first.draw | draw), self._runs + 1
            if trial.is_conclusive and (best is None or trial.result.compared > best.result.compared):
                best = trial
            if best and 2 * best.result.compared >= best.result.written:
                break
        if best is None or (must_gain and not self.coverage.add(best.result)):
            return False
        self._keep(purpose, best)
        return True

    def _can_afford(self, budget: int) -> bool:
        return (self._runs + 1) * self._cost <= budget

    def _keep(self, purpose: str, trial: Trial) -> None:
        self.chosen.append((purpose, trial))
        self.coverage.add(trial.result)

    def _between(self, low: float, high: float) -> Draw:
        return _each(self._floats, lambda each: floats.fractions(each, low, high))

    def _edges(self, number: int) -> Draw:
        numbers = [each for each in self._numbers if not each.use.is_divisor and not each.use.is_packed]
        of_floats = _each(self._floats, lambda each: floats.edges(each, number))
        return of_floats | _each(numbers, lambda each: integers.edges(each, self._trials.extents, number))


def _each(parameters: Iterable[Parameter], content: Callable[[Parameter], Content]) -> Draw:
    return {each.position: content(each) for each in parameters}


def _name_of(trial: Trial, parameters: list[Parameter]) -> str:
    contents = [trial.draw[each.position] for each in parameters]
    if not trial.parts and any(not isinstance(content, dict) for content in contents):
        return "ascending numbers"
    has_fractions = any(isinstance(content, dict) and "divisor" in content for content in contents)
    return "eighths" if has_fractions else "whole numbers"
