"""How often the built-in families draw each primitive, and how often each pass changes the IR.

python -m benchmarks.reach
"""

import argparse
import itertools
from collections import Counter

from generators.drawing import draw_forever
from generators.families import load_families
from repro.check.harness import Harness
from repro.model.architectures import DEFAULT_ARCH
from repro.model.case import Case
from repro.model.primitives import EXPANDED, PRIMITIVES
from repro.model.settings import Settings


def primitives_of(harness: Harness, case: Case) -> set[str]:
    """Where MetaSchedule or dlight schedules the case, those that it chooses."""
    if not EXPANDED.isdisjoint(step.op for step in case.steps):
        return {step.op for step in harness.tvm.lower(case, DEFAULT_ARCH, fresh=False).steps or ()}
    return {step.op for step in case.steps}


def passes_of(harness: Harness, case: Case) -> dict[str, bool]:
    """Each pass that ran to its end, and whether the IR then printed differently."""
    listed = harness.tvm.stages(case, DEFAULT_ARCH)
    # The last stage is the code generator, or the step that raised.
    passes = [stage for stage in listed.stages[:-1] if stage.kind == "pass"] if listed else []
    changing = {stage.name for stage in passes if stage.text is not None}
    return {stage.name: stage.name in changing for stage in passes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    primitives = Counter(dict.fromkeys(PRIMITIVES.keys() - EXPANDED, 0))
    passes: Counter[str] = Counter()
    with Harness(Settings(executor="cpu", jobs=1)) as harness:
        for drawn in itertools.islice(draw_forever(load_families([]), options.seed, "reach"), options.cases):
            primitives.update(primitives_of(harness, drawn.draw.case))
            passes.update({name: int(it) for name, it in passes_of(harness, drawn.draw.case).items()})
        print(harness.describe())
    for title, counts in (("primitives are drawn", primitives), ("passes change the IR", passes)):
        print(f"\n{len(+counts)} of {len(counts)} {title}. Of {options.cases} cases:")
        for name, count in sorted(counts.items(), key=lambda each: (-each[1], each[0])):
            print(f"{count:>6} {name}")


if __name__ == "__main__":
    main()
