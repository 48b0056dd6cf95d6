"""Distinct kernels a second: a campaign, TVM's own way, and the limit that TVM's lowering sets.

python -m benchmarks.throughput --cases 2000
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.memory import MemoryWatch
from repro.campaign.campaign import Campaign
from repro.campaign.events import AnyEvent, Plan, Ran
from repro.campaign.ledger import Ledger
from repro.check.harness import Harness
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.errors import HarnessError
from repro.model.settings import Settings, usable_cores

_DEADLINE = 300
_SLICES = 5


class RecordingHarness(Harness):
    """Keeps the sweep's cases, so that the baselines get the very same ones."""

    def __init__(self, settings: Settings, most: int) -> None:
        super().__init__(settings)
        self.swept: list[tuple[Case, bool]] = []  # each with whether a new kernel passed
        self._most = most

    def check(self, case: Case, **options: Any) -> Checked:
        checked = super().check(case, **options)
        if "spare_gpu" in options and len(self.swept) < self._most:
            self.swept.append((checked.case, checked.verdict.outcome == "pass" and not checked.repeated))
        return checked


def campaign(harness: RecordingHarness, plan: Plan, known: Path) -> float:
    """From the first case to the last, with the investigation of failures going on beside it."""
    executed: list[float] = []
    with (
        tempfile.TemporaryDirectory() as out,
        MemoryWatch() as memory,
        Ledger(plan, Path(out, "cases"), Path(out), also_known=known) as ledger,
    ):

        def emit(event: AnyEvent) -> None:
            ledger.take(event)
            if isinstance(event, Ran) and event.executed:
                executed.append(time.monotonic())

        fuzzer = Campaign(harness, plan, ledger.known, emit)
        started, own_cpu = time.monotonic(), time.process_time()
        fuzzer.run()
        summary, own_cpu = ledger.summary(), time.process_time() - own_cpu
    ended, totals = time.monotonic(), summary.totals
    print(
        f"campaign: {summary.cases} cases in {executed[-1] - started:.0f} s, over in {ended - started:.0f} s"
    )
    print(f"  {len(executed)} distinct kernels ran in both cells, and only these count")
    print(f"  skipped: {summary.kernels_repeated} repeats, {summary.kernels_spared} known traps")
    print(f"  {totals.faults} faults ({len(summary.new)} new, {summary.unexamined} unexamined)")
    print(f"  {totals.rejected} rejected, {totals.not_checked} not checked")
    # As for the baselines, one case for each job warms the workers and is not timed.
    *_, started = executed[: harness.settings.jobs]
    executed, seconds = executed[harness.settings.jobs :], executed[-1] - started
    stages = {**summary.stage_seconds, "coordinator's CPU": own_cpu}
    print(
        "  ms a case: "
        + ", ".join(f"{name} {1000 * total / summary.cases:.0f}" for name, total in stages.items())
    )
    for part in range(_SLICES):
        start, end = (started + seconds * edge / _SLICES for edge in (part, part + 1))
        rate = sum(start < at <= end for at in executed) / (end - start)
        print(f"  part {part + 1} of {_SLICES}: {rate:.1f} kernels/s, peak {memory.peak(start, end):.0f} MiB")
    return len(executed) / seconds


def cases_a_second(
    run: Callable[[Case], object], cases: Sequence[Case], jobs: int, warm_up: bool = True
) -> float:
    """With `warm_up`, one case for each job goes first and is not timed."""
    with ThreadPoolExecutor(jobs) as threads:
        if warm_up:
            list(threads.map(run, cases[:jobs]))
            cases = cases[jobs:]
        started = time.monotonic()
        list(threads.map(run, cases))
        return len(cases) / (time.monotonic() - started)


def tvm_way(harness: Harness, cases: Sequence[Case], jobs: int, fresh: bool) -> float:
    root = Path(__file__).resolve().parents[1]
    environment = {"PYTHONPATH": f"{root}:{os.environ.get('PYTHONPATH', '')}", "CUDA_CACHE_DISABLE": "1"}
    host = Host(["benchmarks.tvm_way"], environment=environment)
    pool = Pool(host, "spawn" if fresh else "fork", jobs, lifetime=len(cases))

    def run(case: Case) -> None:
        assert case.workload is not None
        arguments: dict[str, Any] = {
            "workload": case.workload.plain(),
            "steps": case.steps,
            "options": case.target.pass_options,
        }
        arguments["arch"] = harness.arch_for(case)
        try:
            pool.call("benchmarks.tvm_way:compile_and_run", _DEADLINE, fresh=fresh, **arguments)
        except (HarnessError, WorkerLost) as error:  # it still counts, in the baseline's favour
            print(f"TVM's way failed on a passing case: {str(error).strip().splitlines()[-1][:200]}")

    try:
        host.start("fork").close()
        return cases_a_second(run, cases, jobs, warm_up=not fresh)
    finally:
        host.close()
        pool.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--cases", type=int, default=2000)
    length.add_argument("--seconds", type=float)
    parser.add_argument(
        "--baseline-cases", type=int, default=400, help="the first so many; 0 for no baselines"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--family", action="append", default=[])
    parser.add_argument("--known", type=Path, default=Path("suites/regressions"), help="a store; only read")
    parser.add_argument("--shrink-seconds", type=float, default=60)
    parser.add_argument("--jobs", type=int, default=usable_cores())
    given = parser.parse_args()
    cases = None if given.seconds else given.cases
    plan = Plan(given.seed, tuple(given.family), cases, given.seconds, given.shrink_seconds)

    with RecordingHarness(Settings(jobs=given.jobs), given.baseline_cases) as harness:
        print(f"{given.jobs} jobs, {harness.describe()}")
        rates = {
            "(a) campaign: both cells, output checked, faults included": campaign(harness, plan, given.known)
        }
        # TVM's way at its best: a faulting case would cost it a process.
        passing = [case for case, passed in harness.swept if passed]
        if harness.runs_on_hardware and passing:
            rates["(b) tvm.compile and run, warm processes"] = tvm_way(
                harness, passing, given.jobs, fresh=False
            )
            few = passing[: 2 * given.jobs]
            rates["(c) tvm.compile and run, a process a case"] = tvm_way(harness, few, given.jobs, fresh=True)
        if passing:
            rates["(d) TVM's scheduling and lowering alone"] = cases_a_second(
                lambda case: harness.lowering.lower(case, harness.arch_for(case) or "", False),
                passing,
                given.jobs,
            )
    baseline = next((rate for name, rate in rates.items() if name.startswith("(b)")), None)
    print("\n| pipeline | kernels a second | against (b) |\n| --- | ---: | ---: |")
    for name, rate in rates.items():
        print(f"| {name} | {rate:.1f} | {f'{rate / baseline:.1f}x' if baseline else 'needs a GPU'} |")


if __name__ == "__main__":
    main()
