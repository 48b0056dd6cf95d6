"""Do the CPU executor and a GPU agree? Needs a GPU; compute-sanitizer judges what only the CPU flags.

python -m benchmarks.agreement --kernels 2000 --out agreement/

A second run with the same folder goes on where the first stopped.
"""

import argparse
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import msgspec

from generators.families import load_families
from repro.campaign.drawing import Drawn, draw_forever
from repro.check.harness import Harness
from repro.check.settings import Settings, usable_cores
from repro.execute.sanitizer import sanitize
from repro.model.case import Case
from repro.model.casefile import encode_record, read_record
from repro.model.cell import FORK
from repro.model.errors import HarnessError
from repro.model.record import Record
from repro.model.verdict import Observation, Verdict
from repro.toolchain.nvrtc import compile_source

# compute-sanitizer has no check for races on global memory, nor for wrong values.
_CHECKS = {
    "misaligned-access": "memcheck",
    "out-of-bounds-read": "memcheck",
    "out-of-bounds-write": "memcheck",
    "shared-race": "racecheck",
}
_SANITIZERS_AT_ONCE = 8


class Pair(msgspec.Struct):
    """One distinct kernel, on both executors."""

    family: str
    cpu: Verdict
    gpu: Verdict
    case_file: str | None = None  # kept where they disagree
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

    @property
    def second_opinion(self) -> str:
        if self.cpu.rule not in _CHECKS:
            return "has no such check"
        return self.sanitizer.outcome if self.sanitizer else "not asked yet"


class Results(msgspec.Struct):
    device: str
    pairs: list[Pair] = []
    left_out: list[str] = []  # why, for each case that says nothing about the executors

    def tables(self) -> str:
        pairs = list(self.pairs)
        by_fault = Counter((p.gpu.fault or p.gpu.outcome, p.cpu.fault or p.cpu.outcome) for p in pairs)
        cpu_only = Counter((p.cpu.rule, p.second_opinion) for p in pairs if p.disagreement == "cpu-only")
        return (
            f"{self.device}, {len(pairs)} distinct kernels: {dict(Counter(p.family for p in pairs))}\n"
            f"Cases left out: {dict(Counter(self.left_out))}\n\n"
            f"{_table('GPU, down; CPU, across', by_fault)}\n\n"
            f"{_table('only on the CPU; compute-sanitizer', cpu_only)}\n\n"
            f"Faults that only the GPU showed: {sum(p.disagreement == 'gpu-only' for p in pairs)}. "
            f"Not checked on the CPU: {sum(p.cpu.outcome == 'not_checked' for p in pairs)}.\n"
        )


class Comparison:
    def __init__(self, out: Path, device: str, seconds: float) -> None:
        saved = out / "results.json"
        self.results = (
            msgspec.json.decode(saved.read_bytes(), type=Results) if saved.exists() else Results(device)
        )
        self._out, self._deadline, self._lock = out, time.monotonic() + seconds, threading.Lock()

    def compare(self, harness: Harness, kernels: int, seed: int) -> None:
        draws = draw_forever(load_families([]), seed, f"agreement from {len(self.results.pairs)}")
        wanted = iter(lambda: next(draws) if len(self.results.pairs) < kernels else None, None)
        self._in_parallel(lambda drawn: self._compare(harness, drawn), wanted, harness.settings.jobs)

    def ask_the_sanitizer(self, arch: str) -> None:
        alarms = [pair for pair in self.results.pairs if pair.disagreement == "cpu-only"]
        unasked = (pair for pair in alarms if pair.cpu.rule in _CHECKS and pair.sanitizer is None)
        self._in_parallel(lambda pair: self._sanitize(pair, arch), unasked, _SANITIZERS_AT_ONCE)

    def _in_parallel(self, handle: Callable[[Any], None], items: Iterator[Any], threads: int) -> None:
        def work() -> None:
            while time.monotonic() < self._deadline:
                with self._lock:
                    item = next(items, None)
                if item is None:
                    return
                handle(item)

        with ThreadPoolExecutor(threads) as pool:
            jobs, unfinished = [pool.submit(work) for _ in range(threads)], True
            while unfinished:  # the results are on disk even if the run is cut short
                unfinished = bool(wait(jobs, timeout=2).not_done)
                (self._out / "results.part").write_bytes(msgspec.json.encode(self.results))
                (self._out / "results.part").replace(self._out / "results.json")
                (self._out / "agreement.md").write_text(self.results.tables())
        for job in jobs:
            job.result()

    def _compare(self, harness: Harness, drawn: Drawn) -> None:
        try:
            cpu = harness.check(drawn.draw.case, executor="cpu", cells=[FORK])
            stopped_early = cpu.verdict.outcome == "fault" and cpu.verdict.stage not in ("launch", "compare")
            if cpu.kernel is None or stopped_early or cpu.case.target.arch == "newer":
                return self.results.left_out.append("ended before a launch")
            if cpu.repeated:
                return self.results.left_out.append("repeated a kernel")
            gpu = harness.check(Case(kernel=cpu.kernel, target=cpu.case.target), executor="gpu", cells=[FORK])
        except HarnessError as error:
            print(error, file=sys.stderr)
            return self.results.left_out.append("the harness failed")
        pair = Pair(drawn.family.name, cpu.verdict, gpu.verdict)
        with self._lock:
            if pair.disagreement:
                pair.case_file = f"{pair.disagreement}-{len(self.results.pairs)}.repro.json"
                (self._out / pair.case_file).write_text(encode_record(Record(cpu.case, frozen=cpu.kernel)))
            return self.results.pairs.append(pair)

    def _sanitize(self, pair: Pair, arch: str) -> None:
        kernel = read_record(self._out / str(pair.case_file)).frozen
        assert kernel is not None
        with tempfile.TemporaryDirectory() as folder:
            image = Path(folder, "kernel.cubin")
            image.write_bytes(
                compile_source(kernel.source, arch, "cubin", slim=True, line_info=True).image or b""
            )
            pair.sanitizer = sanitize(kernel, image, [_CHECKS[str(pair.cpu.rule)]])


def _table(corner: str, counts: Counter[Any]) -> str:
    rows, columns = (sorted({key[axis] for key in counts}, key=lambda n: (n != "pass", n)) for axis in (0, 1))
    lines = [[corner, *columns], ["---"] * (len(columns) + 1)]
    lines += [[row, *(str(counts[row, column]) for column in columns)] for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernels", type=int, default=2000, help="distinct kernels to run on both")
    parser.add_argument("--seconds", type=float, default=900, help="start nothing after this long")
    parser.add_argument("--timeout", type=float, default=20, help="for a stage; some kernels hang a GPU")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=usable_cores())
    parser.add_argument("--out", type=Path, required=True, help="for all verdicts and each disagreeing case")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with Harness(Settings(jobs=options.jobs, timeout=options.timeout)) as harness:
        if (gpu := harness.gpu) is None:
            parser.exit(3, "This benchmark needs a GPU.\n")
        comparison = Comparison(options.out, gpu.name, options.seconds)
        comparison.compare(harness, options.kernels, options.seed)
    comparison.ask_the_sanitizer(gpu.arch)
    print(comparison.results.tables())
    pairs = comparison.results.pairs
    return int(len(pairs) < options.kernels or any(pair.disagreement == "gpu-only" for pair in pairs))


if __name__ == "__main__":
    sys.exit(main())
