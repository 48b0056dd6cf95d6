"""A campaign's speed against TVM's own way on the same cases, and where its time goes.

python -m benchmarks.throughput --family tiled --family pooling

Each run is a campaign with a seed of its own, and then the baseline on the cases that passed in it. Both
count what ends within the time, after workers have been warmed on other cases.
"""

import argparse
import contextlib
import itertools
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from benchmarks.profile import Profile
from repro.check.harness import Harness
from repro.fuzz.campaign import Campaign
from repro.fuzz.events import AnyEvent, Ran
from repro.fuzz.ledger import Ledger
from repro.isolate.host import Host
from repro.isolate.pool import Pool
from repro.isolate.worker import WorkerLost
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.errors import HarnessError
from repro.model.plan import Plan
from repro.model.settings import Settings, usable_cores

_DEADLINE = 300
_WARMING_CASES_A_JOB = 6


@dataclass(frozen=True)
class Rates:
    """Counts per second."""

    cases: float
    kernels: float  # distinct ones, which ran in both cells and through every tool
    baseline: float = 0


class RecordingHarness(Harness):
    """Keeps the new kernels that passed their first run. The baseline gets no fault, which would slow it."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.passed: list[Case] = []

    def check(self, case: Case, **options: Any) -> Checked:
        checked = super().check(case, **options)
        if "spare_gpu" in options and checked.verdict.outcome == "pass" and not checked.repeated:
            self.passed.append(checked.case)
        return checked


def campaign(harness: RecordingHarness, plan: Plan, known: Path, out: Path, profile: Profile) -> list[Ran]:
    """Run a campaign, investigations included, and return the first runs that ended within its time."""
    harness.passed.clear()
    ran: list[Ran] = []
    with Ledger(plan, out / "cases", out, also_known=known) as ledger, contextlib.ExitStack() as recording:
        end = time.monotonic() + (plan.seconds or _DEADLINE)

        def emit(event: AnyEvent) -> None:
            ledger.take(event)
            if time.monotonic() > end:
                recording.close()
            elif isinstance(event, Ran):
                ran.append(event)

        recording.enter_context(profile.recording())
        Campaign(harness, plan, ledger.known, emit).run()
        summary = ledger.summary()
    print(
        f"seed {plan.seed}: {summary.cases} cases, {summary.totals.faults} faults ({len(summary.new)} new), "
        f"{summary.kernels_repeated} repeats, {summary.kernels_spared} known traps kept off the GPU"
    )
    return ran


def cases_a_second(run: Callable[[Case], object], cases: Sequence[Case], jobs: int, seconds: float) -> float:
    end, waiting = time.monotonic() + seconds, itertools.cycle(cases)

    def work(job: int) -> int:
        begun = 0
        while time.monotonic() < end:
            run(next(waiting))
            begun += 1
        return begun - 1  # the last ended too late

    with ThreadPoolExecutor(jobs) as threads:
        return sum(threads.map(work, range(jobs))) / seconds


@contextlib.contextmanager
def tvm_way(harness: Harness) -> Iterator[Callable[[Case], None]]:
    """Yield the baseline: `tvm.compile` and one run of a case, in one warm process for each job."""
    root = Path(__file__).resolve().parents[1]
    environment = {"PYTHONPATH": f"{root}:{os.environ.get('PYTHONPATH', '')}", "CUDA_CACHE_DISABLE": "1"}
    host = Host(["benchmarks.tvm_way"], environment=environment)
    pool = Pool(host, "fork", harness.settings.jobs, lifetime=1 << 30)

    def run(case: Case) -> None:
        assert case.workload is not None
        arguments: dict[str, Any] = {
            "workload": case.workload.plain(),
            "steps": case.steps,
            "options": case.target.pass_options,
            "arch": harness.arch_for(Case(case.workload)),  # TVM builds a cubin, for this GPU alone
        }
        try:
            pool.call("benchmarks.tvm_way:compile_and_run", _DEADLINE, **arguments)
        except (HarnessError, WorkerLost) as error:  # it still counts, in the baseline's favour
            print(f"TVM's way failed on a passing case: {str(error).strip().splitlines()[-1][:200]}")

    with contextlib.closing(pool), contextlib.closing(host):
        host.launch()
        yield run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1, help="of the first run")
    parser.add_argument("--family", action="append", default=[])
    parser.add_argument("--known", type=Path, default=Path("suites/regressions"), help="a store; only read")
    parser.add_argument("--jobs", type=int, default=usable_cores())
    parser.add_argument("--executor", choices=["auto", "cpu"], default="auto")
    parser.add_argument("--no-baseline", action="store_true", help="without a GPU there is none")
    parser.add_argument("--out", type=Path, help="keeps each run's files, and the defects that were new")
    given = parser.parse_args()
    families, seconds, profile = tuple(given.family), given.seconds, Profile()

    with contextlib.ExitStack() as held:
        harness = held.enter_context(RecordingHarness(Settings(jobs=given.jobs, executor=given.executor)))
        harness.start_ahead()
        out = given.out or Path(held.enter_context(tempfile.TemporaryDirectory()))
        has_baseline = harness.runs_on_hardware and not given.no_baseline
        baseline = held.enter_context(tvm_way(harness)) if has_baseline else None
        print(f"{given.jobs} jobs, {harness.describe()}")
        warming = Plan(0, families, _WARMING_CASES_A_JOB * given.jobs, shrink_seconds=0, recheck=False)
        campaign(harness, warming, given.known, out / "warming", Profile())
        if baseline:
            with ThreadPoolExecutor(given.jobs) as threads:
                list(threads.map(baseline, harness.passed[: given.jobs]))
        runs, cases = list[Rates](), 0
        for seed in range(given.seed, given.seed + given.runs):
            plan = Plan(seed, families, None, seconds, recheck=False)
            ran = campaign(harness, plan, given.known, out / str(seed), profile)
            theirs = cases_a_second(baseline, harness.passed, given.jobs, seconds) if baseline else 0
            runs.append(Rates(len(ran) / seconds, sum(each.executed for each in ran) / seconds, theirs))
            cases += len(ran)

    print("\n| run | cases a second | kernels a second | `tvm.compile` and run | ratio |")
    print("| --- | ---: | ---: | ---: | ---: |")
    rows = [(*astuple(run), run.baseline and run.kernels / run.baseline) for run in runs]
    medians = tuple(map(statistics.median, zip(*rows, strict=True)))
    for name, row in [*enumerate(rows, 1), ("median", medians)]:
        print(f"| {name} | {' | '.join(f'{value:.1f}' if value else '-' for value in row)} |")
    print(f"\n{profile.table(cases)}")


if __name__ == "__main__":
    main()
