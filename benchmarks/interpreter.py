"""The CPU executor's time for a kernel, compiled and interpreted, and whether the two ways agree.

python -m benchmarks.interpreter --kernels 200
"""

import argparse
import itertools
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from generators.drawing import draw_forever
from generators.families import load_families
from repro.check.harness import Harness
from repro.devices.cpu.build import build_program
from repro.devices.cpu.compiler import runtime_library
from repro.devices.cpu.running import run_program
from repro.model.architectures import DEFAULT_ARCH
from repro.model.kernel import Kernel
from repro.model.settings import Settings
from repro.model.verdict import Observation

Times = tuple[float, float, float]  # CPU seconds: reading the source, the toolchain, and running


def drawn_kernels(harness: Harness, families: list[str], seed: int) -> Iterator[Kernel]:
    for drawn in draw_forever(load_families(families), seed, "interpreter"):
        kernel = harness.tvm.lower(drawn.draw.case, DEFAULT_ARCH, fresh=False).kernel
        if kernel is not None and kernel.launches:
            yield harness.tvm.with_reference(kernel, drawn.draw.case.workload).kernel


def timed(kernel: Kernel, quick: bool) -> tuple[Observation, Times]:
    with tempfile.TemporaryDirectory() as folder:
        began, children = time.process_time(), _seconds_of_children()
        seen = build_program(kernel, Path(folder), DEFAULT_ARCH, by_tvm=True, quick=quick)
        built = time.process_time()
        if seen.outcome == "pass":
            seen = run_program(kernel, Path(folder))
        return seen, (built - began, _seconds_of_children() - children, time.process_time() - built)


def _seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _row(name: str, times: list[Times]) -> str:
    totals = [sum(each) for each in times]
    means = [statistics.mean(stage) for stage in zip(*times, strict=True)]
    figures = [f"{1000 * each:.1f}" for each in (*means, statistics.mean(totals), statistics.median(totals))]
    return f"| {name} | {' | '.join(figures)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=200)
    parser.add_argument("--family", action="append", default=[])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with Harness(Settings(jobs=1)) as harness:
        kernels = list(
            itertools.islice(drawn_kernels(harness, options.family, options.seed), options.kernels)
        )
    runtime_library()
    compiled, quick = ([timed(kernel, way) for kernel in kernels] for way in (False, True))
    print("| CPU ms a kernel | reading the source | toolchain | running | mean | median |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    print(_row("all compiled", [times for _, times in compiled]))
    print(_row("as in a first run", [times for _, times in quick]))
    differing = [(one, other) for (one, _), (other, _) in zip(compiled, quick, strict=True) if one != other]
    print(f"\n{sum(not times[1] for _, times in quick)} of {len(kernels)} needed no toolchain.")
    print(f"{sum(seen.outcome == 'fault' for seen, _ in compiled)} have a fault.")
    print(f"The two ways differ on {len(differing)}, evidence included.", *differing, sep="\n")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
