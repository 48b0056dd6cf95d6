"""Do the CPU executor and a GPU agree? Needs a GPU, whose side includes compute-sanitizer as in a campaign.

python -m benchmarks.agreement --kernels 2000 --out agreement/

A second run with the same folder goes on where the first stopped.
"""

import argparse
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import msgspec

from generators.drawing import Drawn, draw_forever
from generators.families import load_families
from repro.check.harness import Harness
from repro.model.cell import FORK
from repro.model.errors import CaseError
from repro.model.record import Record
from repro.model.settings import Settings, usable_cores
from repro.model.verdict import Verdict
from repro.store.files import write_record


class Pair(msgspec.Struct):
    """One distinct kernel, on both executors."""

    family: str
    cpu: Verdict
    gpu: Verdict
    case_file: str | None = None  # kept where they disagree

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
    def needed_the_sanitizer(self) -> bool:
        return self.gpu.outcome == "fault" and all(cell.outcome == "pass" for cell in self.gpu.cells)


class Results(msgspec.Struct):
    device: str
    pairs: list[Pair] = []
    left_out: list[str] = []  # why, for each case that says nothing about the executors

    def tables(self) -> str:
        pairs = list(self.pairs)
        by_fault = Counter((p.gpu.fault or p.gpu.outcome, p.cpu.fault or p.cpu.outcome) for p in pairs)
        return (
            f"{self.device}, {len(pairs)} distinct kernels: {dict(Counter(p.family for p in pairs))}\n"
            f"Cases left out: {dict(Counter(self.left_out))}\n\n"
            f"{_table('GPU, down; CPU, across', by_fault)}\n\n"
            f"Disagreements: {dict(Counter(p.disagreement for p in pairs if p.disagreement))}\n"
            f"Kernels that each check saw: {dict(Counter(name for p in pairs for name in p.gpu.checks))}\n"
            f"Faults that only compute-sanitizer showed: {sum(p.needed_the_sanitizer for p in pairs)}\n"
        )


class Comparison:
    def __init__(self, out: Path, device: str, seconds: float) -> None:
        saved = out / "results.json"
        self.results = (
            msgspec.json.decode(saved.read_bytes(), type=Results) if saved.exists() else Results(device)
        )
        self._out, self._deadline, self._lock = out, time.monotonic() + seconds, threading.Lock()

    def compare(self, harness: Harness, families: list[str], kernels: int, seed: int) -> None:
        draws = draw_forever(load_families(families), seed, f"agreement from {len(self.results.pairs)}")

        def work() -> None:
            while time.monotonic() < self._deadline and len(self.results.pairs) < kernels:
                with self._lock:
                    drawn = next(draws)
                self._compare(harness, drawn)

        threads = 2 * harness.settings.jobs  # a kernel that waits for the GPU uses no core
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
            gpu = harness.check(cpu.case, executor="gpu", cells=[FORK])
        except CaseError as error:
            print(error, file=sys.stderr)
            return self.results.left_out.append("the harness failed")
        pair = Pair(drawn.family.name, cpu.verdict, gpu.verdict)
        with self._lock:
            if pair.disagreement:
                pair.case_file = f"{pair.disagreement}-{len(self.results.pairs)}.repro.json"
                write_record(self._out / pair.case_file, Record(cpu.case, frozen=cpu.kernel))
            return self.results.pairs.append(pair)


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
    parser.add_argument("--family", action="append", default=[])
    parser.add_argument("--jobs", type=int, default=usable_cores())
    parser.add_argument("--out", type=Path, required=True, help="for all verdicts and each disagreeing case")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with Harness(Settings(jobs=options.jobs, timeout=options.timeout)) as harness:
        if (gpu := harness.gpu) is None:
            parser.exit(3, "This benchmark needs a GPU.\n")
        comparison = Comparison(options.out, gpu.name, options.seconds)
        comparison.compare(harness, options.family, options.kernels, options.seed)
    print(comparison.results.tables())
    pairs = comparison.results.pairs
    return int(len(pairs) < options.kernels or any(pair.disagreement == "gpu-only" for pair in pairs))


if __name__ == "__main__":
    sys.exit(main())
