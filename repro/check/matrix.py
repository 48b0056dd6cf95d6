"""Compiling a kernel once, and running it in the cells of the matrix."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Literal

from repro.check import cross_check
from repro.check.execution import Execution
from repro.devices.folder import write_kernel
from repro.devices.protocol import Device, Job, Runs
from repro.model.cell import FORK, Cell
from repro.model.errors import HarnessError
from repro.model.kernel import InputSet
from repro.model.verdict import Observation, has_run, is_lost_run, not_checked

_REFUSED = ("launch-over-limit", "shared-limit-not-raised")


@dataclass(frozen=True)
class RunPlan:
    """How one case is to be run."""

    device: Device
    cells: Sequence[Cell]  # with none, the kernel is only compiled
    fresh: bool  # new processes and the compiler's real headers
    runs: int = 1
    inspect: Literal["warm", "fresh"] | None = "warm"  # the processes for the device's further tools
    must_inspect: bool = False  # a pass needs their answer
    launch_seconds: float | None = None  # for the cells, in place of the harness's own deadline
    second: Device | None = None  # asked about a hang or an added load, and for these two:
    screen: bool = False  # it runs first, and a kernel that would trap goes no further
    audit: bool = False  # it also runs a kernel that passed
    is_retry: bool = False  # the case has just hung, died or met an error of the harness


@contextmanager
def timed(seconds: Counter[str], stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    seconds[stage] += time.perf_counter() - started  # type: ignore[assignment]


def in_each_cell(plan: RunPlan, run: Callable[[Cell], Observation]) -> Runs:
    """Run in each cell of the plan. Warm cells run in turn, and stop at the first hang."""

    def repeat(cell: Cell) -> list[Observation]:
        return [run(cell) for _ in range(plan.runs) if plan.device.offers(cell)]

    if plan.fresh and len(plan.cells) > 1:
        with ThreadPoolExecutor(len(plan.cells)) as threads:  # new processes mostly wait
            return dict(zip(plan.cells, threads.map(repeat, plan.cells), strict=True))
    runs: Runs = {}
    for cell in plan.cells:
        runs[cell] = repeat(cell)
        if any(map(is_lost_run, runs[cell])):
            break
    return runs


def execute_on_each_set(
    job: Job, sets: Sequence[InputSet], plan: RunPlan, seconds: Counter[str]
) -> Execution:
    """Run the kernel on each input set. Return the first execution with a fault, or else the first.

    Only the first set runs in every cell of the plan, since cells differ in how CUDA starts and not in what
    it computes. Each other set runs once in a warm worker, and is repeated in every cell only if it fails.
    """
    first = execute(job, plan, seconds)
    if not first.is_clean:
        return first
    for number, inputs in enumerate(sets[1:], 1):
        job = replace(job, kernel=inputs.applied_to(job.kernel))
        write_kernel(job.folder, job.kernel)
        once = replace(plan, cells=[FORK], fresh=False, runs=1, inspect=plan.inspect and "warm")
        if not inputs.steers:
            once = replace(once, inspect=None, second=None, screen=False)
        tried = execute(replace(job, fresh=False), once, seconds)
        if tried.has_fault:
            whole = execute(job, plan, seconds)
            if whole.has_fault:
                return replace(whole, deciding_set=number)
            if not is_lost_run(tried.deciding()):  # a race need not show every time
                runs = whole.runs | {FORK: whole.runs.get(FORK, []) + tried.runs.get(FORK, [])}
                return replace(tried, runs=runs, deciding_set=number)
        elif not tried.is_clean:
            first.skipped_sets[number] = tried.deciding().evidence.message
    return first


def execute(job: Job, plan: RunPlan, seconds: Counter[str]) -> Execution:
    """Compile, run and inspect a kernel on one input set.

    The second device's result is returned in two cases: it predicted a trap, so the kernel was kept off the
    GPU; or it found a fault where the first device passed.
    """
    with timed(seconds, "compile"):
        compiled = plan.device.compile(job)
    if compiled.outcome != "pass":
        return Execution(compiled)
    if not plan.cells:
        return Execution(not_checked("it compiles, and was not to be run"))
    other = _on_second(job, plan, seconds) if plan.screen else None
    if other is not None and cross_check.would_trap(other.deciding()):
        return other
    with timed(seconds, "run"):
        own = _on_device(job, plan)
    seen = own.deciding()
    with timed(seconds, "inspect"):
        _inspect(job, plan, own)
    is_lost = not plan.fresh and any(is_lost_run(each) for row in own.runs.values() for each in row)
    is_clean = own.is_clean
    suspect = [
        name for name, found in own.inspections.items() if cross_check.may_be_an_added_load(seen, found)
    ]
    is_audited = plan.audit or cross_check.is_checked_by_second(plan.device)
    if other is None and (is_lost or suspect or (is_audited and is_clean)):
        other = _on_second(job, plan, seconds)
    if other is not None and other.deciding().outcome == "pass":
        own.inspections |= {name: cross_check.as_an_added_load(own.inspections[name]) for name in suspect}
    has_cause = other is not None and cross_check.names_a_cause(other.deciding())
    checks = (*own.checks, *(other.checks if other else ()))
    if other is not None and has_cause and is_clean:
        return replace(other, checks=checks)
    return replace(own, checks=checks, is_doubtful=is_lost and not has_cause)


def _on_device(job: Job, plan: RunPlan) -> Execution:
    device = plan.device
    if device.name not in job.prepared:
        for step in (device.compile, device.prepare):
            if (seen := step(job)).outcome != "pass":
                return Execution(seen, executor=device.name)
        job.prepared.add(device.name)
    runs = in_each_cell(plan, lambda cell: device.run(job, cell, plan.launch_seconds))
    ran = any(has_run(seen) for row in runs.values() for seen in row)
    return Execution(runs=runs, executor=device.name, checks=(device.name,) * ran)


def _on_second(job: Job, plan: RunPlan, seconds: Counter[str]) -> Execution | None:
    if plan.second is None:
        return None
    # Its trouble must not cost the case the first device's answer. The checks then show that it did not run.
    with timed(seconds, "second device"), suppress(HarnessError):
        return _on_device(job, RunPlan(plan.second, [FORK], plan.fresh))
    return None


def _inspect(job: Job, plan: RunPlan, execution: Execution) -> None:
    seen = execution.deciding()
    hangs = any(is_lost_run(each) for row in execution.runs.values() for each in row)
    if plan.inspect is None or not has_run(seen) or hangs or seen.rule in _REFUSED:
        return
    execution.inspections = plan.device.inspect(job, seen, plan.inspect == "fresh")
    execution.checks += tuple(
        name for name, found in execution.inspections.items() if found.outcome != "not_checked"
    )
    if plan.must_inspect and (missing := plan.device.missing_inspections()):
        execution.inspections["inspection"] = not_checked(missing)
