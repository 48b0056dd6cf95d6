"""How far generated failures shrink, and at what cost.

python -m benchmarks.shrink --family tiled --fault misaligned_address --needs storage_align --needs vectorize
"""

import argparse
import contextlib
import os
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.memory import process_family
from generators.drawing import draw_forever
from generators.families import load_families
from repro.check.harness import Harness
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.complexity import largest_tensor
from repro.model.settings import Settings
from repro.model.step import transformations
from repro.reduce.reduction import reduce_case

_COLUMNS = ("steps before", "steps", "elements", "runs", "seconds", "CPU seconds")


def failures(options: argparse.Namespace) -> Iterator[Checked]:
    """Yield the compiler's failures in the order drawn, so that none is chosen for how well it shrinks."""
    seen: Counter[object] = Counter()
    with Harness(Settings(executor="cpu", jobs=1)) as harness:
        for drawn in draw_forever(load_families(options.family), options.seed, "shrink"):
            if set(options.needs) <= {step.op for step in drawn.draw.case.steps}:
                checked = harness.check(drawn.draw.case, cells=[FORK])
                verdict = checked.verdict
                if verdict.blame == "compiler" and options.fault in (None, verdict.fault):
                    seen[verdict.symptom] += 1
                    if options.fault or seen[verdict.symptom] <= options.per_symptom:
                        yield checked


def measure(failing: Checked, jobs: int, seconds: float) -> tuple[list[float], str]:
    """Shrink a failure on a new harness, which has no cached kernels. Return the row's numbers and title."""
    with Harness(Settings(executor="cpu", jobs=jobs)) as harness:
        harness.check(failing.case, cells=[FORK])  # starts the workers
        began, used = time.monotonic(), _cpu_seconds()
        reduction = reduce_case(harness, failing, seconds)
        cost = time.monotonic() - began, _cpu_seconds() - used
    best = reduction.best
    steps = [len(transformations(case.steps)) for case in (failing.case, best.case)]
    title = f"{best.verdict.signature}{'' if reduction.finished else ' (out of time)'}"
    return [*steps, largest_tensor(best.case) or 0, reduction.runs, *cost], title


def _cpu_seconds() -> float:
    """Return the CPU time of this process, its descendants, and the children that they have waited for."""
    ticks = 0
    for pid in process_family(os.getpid()):
        with contextlib.suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _print_row(numbers: list[float], title: str) -> None:
    print(
        *(f"{n:>{len(column)}.0f}" for n, column in zip(numbers, _COLUMNS, strict=True)),
        title,
        sep="  ",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--family", action="append", default=[])
    parser.add_argument("--fault", help="only failures with this fault")
    parser.add_argument("--needs", action="append", default=[], help="run only cases that use this primitive")
    parser.add_argument("--failures", type=int, default=20)
    parser.add_argument(
        "--per-symptom", type=int, default=2, help="so that a common fault does not fill the list"
    )
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print(*_COLUMNS, "signature", sep="  ")
    rows = []
    for failing in islice(failures(options), options.failures):
        numbers, title = measure(failing, options.jobs, options.seconds)
        rows.append(numbers)
        _print_row(numbers, title)
    _print_row([statistics.median(column) for column in zip(*rows, strict=True)], "median")
    _print_row([max(column) for column in zip(*rows, strict=True)], "largest")


if __name__ == "__main__":
    main()
