"""Do the CPU executor and a GPU agree? Needs a GPU; compute-sanitizer judges what only the CPU flags.

python -m benchmarks.agreement --kernels 2000 --out agreement/
"""

import argparse
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec

from generators.families import load_families
from repro.campaign.drawing import Drawn, draw_forever
from repro.check.harness import Harness
from repro.check.settings import Settings, usable_cores
from repro.execute import sanitizer
from repro.model.case import Case
from repro.model.casefile import encode_record
from repro.model.cell import FORK
from repro.model.errors import HarnessError
from repro.model.kernel import Kernel
from repro.model.record import Record
from repro.model.verdict import Observation, Verdict
from repro.toolchain.nvrtc import compile_source


class Pair(msgspec.Struct):
    """One distinct kernel, on both executors."""

    family: str
    cpu: Verdict
    gpu: Verdict
    sanitizer: Observation | None = None

    @property
    def disagreement(self) -> str | None:
        if "not_checked" in (self.cpu.outcome, self.gpu.outcome):
            return "not-checked"
        if self.cpu.outcome != self.gpu.outcome:
            return "cpu-only" if self.cpu.outcome == "fault" else "gpu-only"
        # A race or an overrun may show on a GPU as any fault, but a misaligned access is always itself.
        if self.cpu.fault != self.gpu.fault and "misaligned_address" in (self.cpu.fault, self.gpu.fault):
            return "other-fault"
        return None


class Comparison:
    def __init__(self, harness: Harness, out: Path) -> None:
        self.pairs: list[Pair] = []
        self.left_out: Counter[str] = Counter()
        self._harness, self._out, self._lock = harness, out, threading.Lock()

    def work(self, draws: Iterator[Drawn], kernels: int, deadline: float) -> None:
        while len(self.pairs) < kernels and time.monotonic() < deadline:
            with self._lock:
                drawn = next(draws, None)
            if drawn is None:
                return
            try:
                reason = self._compare(drawn)
            except HarnessError as error:
                print(error, file=sys.stderr)
                reason = "the harness failed"
            with self._lock:
                self.left_out.update([reason] if reason else [])

    def _compare(self, drawn: Drawn) -> str | None:
        """Returns why the case says nothing about the executors, if it does not."""
        cpu = self._harness.check(drawn.draw.case, executor="cpu", cells=[FORK])
        stopped_early = cpu.verdict.outcome == "fault" and cpu.verdict.stage not in ("launch", "compare")
        if cpu.kernel is None or stopped_early or cpu.case.target.arch == "newer":
            return "ended before a launch"
        if cpu.repeated:
            return "repeated a kernel"
        ready = Case(kernel=cpu.kernel, target=cpu.case.target)
        gpu = self._harness.check(ready, executor="gpu", cells=[FORK])
        pair = Pair(drawn.family.name, cpu.verdict, gpu.verdict)
        if pair.disagreement == "cpu-only":
            pair.sanitizer = self._sanitize(cpu.kernel)
        with self._lock:
            self.pairs.append(pair)
            name = f"{pair.disagreement}-{len(self.pairs)}"
        if pair.disagreement:
            (self._out / f"{name}.repro.json").write_text(encode_record(Record(cpu.case, frozen=cpu.kernel)))
            (self._out / f"{name}.verdicts.json").write_bytes(msgspec.json.encode(pair))
        return None

    def _sanitize(self, kernel: Kernel) -> Observation:
        assert self._harness.gpu
        cubin = compile_source(
            kernel.source, self._harness.gpu.arch, "cubin", slim=True, line_info=True
        ).image
        if cubin is None or not sanitizer.available():
            return Observation("not_checked")
        with tempfile.TemporaryDirectory() as folder:
            image = Path(folder, "kernel.cubin")
            image.write_bytes(cubin)
            return sanitizer.sanitize(kernel, image)


def tables(pairs: list[Pair]) -> str:
    by_fault = Counter((p.gpu.fault or p.gpu.outcome, p.cpu.fault or p.cpu.outcome) for p in pairs)
    cpu_only = Counter((str(p.cpu.rule), p.sanitizer.outcome) for p in pairs if p.sanitizer)
    disagreements = Counter(pair.disagreement for pair in pairs)
    return "\n\n".join(
        [
            f"{len(pairs)} distinct kernels: {dict(Counter(pair.family for pair in pairs))}",
            _table("GPU \\ CPU", by_fault),
            _table("only on the CPU \\ compute-sanitizer", cpu_only),
            f"Faults that only the GPU showed: {disagreements['gpu-only']}. "
            f"Not checked on the CPU: {sum(pair.cpu.outcome == 'not_checked' for pair in pairs)}.",
        ]
    )


def _table(corner: str, counts: Counter[Any]) -> str:
    rows, columns = (sorted({key[axis] for key in counts}, key=lambda n: (n != "pass", n)) for axis in (0, 1))
    lines = [[corner, *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(str(counts[row, column]) for column in columns)] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=2000, help="distinct kernels to run on both")
    parser.add_argument("--seconds", type=float, default=600, help="start no case after this long")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=usable_cores())
    parser.add_argument("--out", type=Path, required=True, help="for the tables and each disagreeing case")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + options.seconds
    with Harness(Settings(jobs=options.jobs)) as harness, ThreadPoolExecutor(options.jobs) as pool:
        if harness.gpu is None:
            parser.exit(3, "This benchmark needs a GPU.\n")
        comparison = Comparison(harness, options.out)
        draws = draw_forever(load_families([]), options.seed, "agreement")
        work = [pool.submit(comparison.work, draws, options.kernels, deadline) for _ in range(options.jobs)]
        finished = False
        while not finished:  # the tables are on disk even if the run is cut short
            time.sleep(1)
            finished = all(job.done() for job in work)
            left_out = f"Cases left out: {dict(comparison.left_out)}."
            summary = f"{harness.gpu.name}, {tables(list(comparison.pairs))} {left_out}\n"
            (options.out / "agreement.md").write_text(summary)
        print(summary)
        for job in work:
            job.result()
    missed = any(pair.disagreement == "gpu-only" for pair in comparison.pairs)
    return int(missed or len(comparison.pairs) < options.kernels)


if __name__ == "__main__":
    sys.exit(main())
