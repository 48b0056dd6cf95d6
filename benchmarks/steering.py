"""Whether steering by feedback meets more distinct defects than unguided generation, in equal time.

python -m benchmarks.steering --seeds 1 2 3 --minutes 5

The two run side by side, one job each, from no knowledge. A failure is traced as drawn and not shrunk.
"""

import argparse
import contextlib
import random
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from generators import free
from generators.drawing import draw_forever, hypothesis_home
from generators.families import load_families
from repro.check.harness import Harness
from repro.fuzz.corpus.features import Feature, features_of
from repro.model.architectures import DEFAULT_ARCH
from repro.model.case import Case, Draw
from repro.model.cause import Cause
from repro.model.checked import Checked
from repro.model.errors import CaseError, InputError
from repro.model.features import feature
from repro.model.settings import Settings
from repro.model.step import transformations
from repro.model.workloads import Named

_MUTATED_SHARE = 0.5
_FACTORS = (1, 2, 3, 4, 5, 8)
_BENEFIT_OF_THE_DOUBT = 4  # runs that a primitive is credited with before its first


class Unguided:
    """The default families, as a campaign draws them."""

    def __init__(self, harness: Harness, seed: int) -> None:
        self._harness, self._random = harness, random.Random(seed)
        self._fresh: Iterator[Draw] = (it.draw for it in draw_forever(load_families([]), seed, "steering"))

    def draw(self) -> Draw:
        return next(self._fresh)

    def learn(self, draw: Draw, checked: Checked, is_known: bool) -> None:
        """`is_known` says that it failed with a cause that was met before."""


class Steered(Unguided):
    """Mutates the cases that made a pass do something new, and shuns primitives that hit known defects."""

    def __init__(self, harness: Harness, seed: int) -> None:
        super().__init__(harness, seed)
        self._kept: list[Draw] = []
        self._changes: set[Feature] = set()
        self._runs: Counter[str] = Counter()
        self._known_hits: Counter[str] = Counter()
        self._tried: set[Case] = set()

    def draw(self) -> Draw:
        while True:
            mutates = self._kept and self._random.random() < _MUTATED_SHARE
            draw = self._mutated() if mutates else super().draw()
            if draw.case not in self._tried and self._random.random() >= self._staleness(draw.case):
                self._tried.add(draw.case)
                return draw

    def learn(self, draw: Draw, checked: Checked, is_known: bool) -> None:
        self._runs.update(_primitives(draw.case))
        if is_known:
            self._known_hits.update(_primitives(draw.case))
        if checked.verdict.outcome != "pass" or checked.kernel is None or checked.repeated:
            return
        listed = self._harness.tvm.stages(checked.case, DEFAULT_ARCH)
        found = features_of(checked.case, checked.kernel, listed.stages if listed else ())
        if new := {each for each in found if each[0] == "change"} - self._changes:
            self._changes |= new
            self._kept.append(Draw(checked.case, draw.knobs))

    def _staleness(self, case: Case) -> float:
        """The share of runs that only hit a known defect, for the worst of its primitives."""
        shares = (self._known_hits[it] / (self._runs[it] + _BENEFIT_OF_THE_DOUBT) for it in _primitives(case))
        return max(shares, default=0)

    def _mutated(self) -> Draw:
        """The later a case was kept, the rarer what it did, and the likelier it is to be chosen."""
        chance = self._random
        (parent,) = chance.choices(self._kept, range(1, len(self._kept) + 1))
        case, knobs = parent.case, parent.knobs
        if "features" in knobs and isinstance(case.workload, Named) and chance.random() < 0.5:
            features = frozenset(knobs["features"]) ^ {chance.choice(list(free.FEATURES))}
            return free.schedule(case.workload, features, knobs["moves"], chance.getrandbits(32))
        steps = list(case.steps)
        splits = [at for at, step in enumerate(steps) if step.op == "split"]
        removable = [at for at, step in enumerate(steps) if not step.defines and step.op != "bind"]
        if splits and (not removable or chance.random() < 0.7):
            split = steps[at := chance.choice(splits)]
            factors = [None, *(factor or 1 for factor in split.args["factors"][1:])]
            factors[chance.choice(range(1, len(factors)) or [0])] = chance.choice(_FACTORS)
            steps[at] = replace(split, args=split.args | {"factors": factors})
        elif removable:
            del steps[chance.choice(removable)]
        return Draw(replace(case, steps=tuple(steps), scheduled_by_tvm=False), knobs)


def _primitives(case: Case) -> set[str]:
    return {feature(step) for step in transformations(case.steps)}


@dataclass
class Yield:
    cases: int = 0
    hits: int = 0
    learning_seconds: float = 0
    first_met: dict[Cause, int] = field(default_factory=dict)  # each defect, and after how many cases


def run(way: type[Unguided], seed: int, seconds: float, keep: Path | None) -> Yield:
    met = Yield()
    with Harness(Settings(executor="cpu", jobs=1)) as harness, hypothesis_home(harness.scratch.path):
        source = way(harness, seed)
        harness.check(source.draw().case)  # the workers' start is not timed
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            with contextlib.suppress(CaseError, InputError):
                checked = harness.with_cause(harness.check((draw := source.draw()).case))
                cause = checked.verdict.cause if checked.verdict.blame == "compiler" else None
                met.cases += 1
                met.hits += cause is not None
                is_known, began = cause in met.first_met, time.monotonic()
                source.learn(draw, checked, is_known)
                met.learning_seconds += time.monotonic() - began
                if cause is not None and not is_known:
                    met.first_met[cause] = met.cases
                    if keep:
                        name = f"{way.__name__}-{seed}-{met.cases}.json"
                        (keep / name).write_bytes(msgspec.json.encode([cause, checked.case]))
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--keep", type=Path, help="a folder for each defect's first case")
    given = parser.parse_args()
    print("| seed | way | cases | hits | distinct defects | in equally many cases | seconds on feedback |")
    print("| ---: | --- | ---: | ---: | ---: | ---: | ---: |")
    ways = Unguided, Steered
    for seed in given.seeds:
        with ProcessPoolExecutor(len(ways)) as processes:
            runs = [processes.submit(run, way, seed, 60 * given.minutes, given.keep) for way in ways]
        yields = [each.result() for each in runs]
        fewest = min(met.cases for met in yields)
        for way, met in zip(ways, yields, strict=True):
            early = sum(cases <= fewest for cases in met.first_met.values())
            row = seed, way.__name__.lower(), met.cases, met.hits, len(met.first_met), early
            print(f"| {' | '.join(map(str, row))} | {met.learning_seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
