"""Reducing a failing case: choose what to edit, search, find the nearest passing case, and rename handles."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from msgspec.structs import replace

from repro.check.harness import Harness
from repro.compilers.tvm.edits import order
from repro.compilers.tvm.edits.candidate import Candidate, lets_tvm_choose
from repro.compilers.tvm.edits.handles import with_readable_names
from repro.model.case import Case
from repro.model.checked import Checked
from repro.model.complexity import complexity
from repro.model.verdict import Verdict
from repro.model.workloads import Graph, Shipped
from repro.reduce.engine import Problem, Reducer
from repro.reduce.nearest import difference, differences, neighbours
from repro.reduce.oracle import Oracle

_NEIGHBOURS = 24  # one of the first few nearly always passes; this bounds the search where none does
_FOR_NEIGHBOURS = 0.1  # of the time is kept for step 3, so that it runs even if the search is cut short


@dataclass(frozen=True)
class Reduction:
    best: Checked  # from warm workers: confirm it before it is stored
    nearest_passing: Case | None
    difference: str | None  # such as "passes without storage_align"
    runs: int
    finished: bool  # no edit was left to try when it ended
    asked: Case | None = None  # where TVM chose the steps of `best`: the case that lets it choose


def reduce_case(
    harness: Harness,
    failing: Checked,
    seconds: float,
    on_improved: Callable[[Checked], None] | None = None,
    jobs: int | None = None,
    asked: Case | None = None,
    admits: Callable[[Case], bool] | None = None,
) -> Reduction:
    """Return the simplest case found with the same cause, symptom and blame.

    `asked` is the case as it was given to the harness, before TVM chose any steps. `admits` is a further
    condition on candidates that fail alike. `on_improved` is called in this thread.
    """
    if failing.verdict.symptom is None:
        raise ValueError("only a case that fails can be reduced")
    deadline, failing = time.monotonic() + seconds, harness.with_cause(failing)
    if failing.verdict.fault == "timeout" and seconds <= harness.settings.timeout:
        return Reduction(failing, None, None, 0, finished=False)  # no candidate could hang for long enough
    oracle = Oracle(harness, failing.verdict, admits)

    # 1. Choose what to edit. If the blame rests on TVM having chosen the steps, that is only the workload.
    editable = _with_editable_steps(oracle, failing)
    if editable is None and not lets_tvm_choose(asked or failing.case):
        return Reduction(failing, None, None, oracle.runs, finished=True)
    start = _start(oracle, editable.case if editable else asked or failing.case)
    tiers = order.for_case(start.case, failing.verdict.cause)

    # 2. Search for the simplest candidate that fails alike.
    found = {start.case: editable or failing}

    def holds(candidate: Candidate) -> bool:
        if (checked := oracle.fails_alike(candidate.case)) is not None:
            found[candidate.case] = checked
        return checked is not None

    def improved(candidate: Candidate) -> None:
        if on_improved is not None:
            on_improved(found[candidate.case])

    reducer = Reducer(Problem(holds, _complexity, oracle.fit), start, jobs or harness.settings.jobs, improved)
    finished = reducer.run(tiers, deadline - time.monotonic() - seconds * _FOR_NEIGHBOURS)
    smallest = reducer.best.case

    # 3. Find a passing case one edit away, which shows what the fault needs.
    nearest = _nearest_passing(oracle, reducer.best, deadline)
    words = None if nearest is None else difference(smallest, nearest)

    # 4. Give the handles readable names. That changes no kernel, so the case is not run again.
    run = found[smallest]
    best = Checked(with_readable_names(run.case), run.verdict, run.kernel)
    asked = smallest if lets_tvm_choose(smallest) else None
    return Reduction(best, nearest and with_readable_names(nearest), words, oracle.runs, finished, asked)


def _with_editable_steps(oracle: Oracle, failing: Checked) -> Checked | None:
    """Return the failure with its steps as a user's own, or None if it then fails or is blamed otherwise."""
    if lets_tvm_choose(failing.case):
        return None
    if isinstance(failing.case.workload, Shipped):  # its steps, if it has any, stay dlight's
        return None if failing.case.steps else failing
    if not failing.case.scheduled_by_tvm or isinstance(failing.case.workload, Graph):
        return failing
    return oracle.fails_alike(replace(failing.case, scheduled_by_tvm=False))


def _start(oracle: Oracle, case: Case) -> Candidate:
    """Return the unchanged case as a candidate, with what a trial repair learns about its loops."""
    fitted = oracle.fit(Candidate(case)) or Candidate(case)
    return Candidate(case, fitted.loops, fitted.exact_splits, fitted.types)


def _complexity(candidate: Candidate) -> tuple[int, ...]:
    return complexity(candidate.case)


def _nearest_passing(oracle: Oracle, candidate: Candidate, deadline: float) -> Case | None:
    for neighbour in islice(neighbours(candidate), _NEIGHBOURS):
        if time.monotonic() >= deadline:
            break
        fitted = oracle.fit(neighbour, to_pass=True)
        if fitted is not None and differences(candidate.case, fitted.case) and oracle.passes(fitted.case):
            return fitted.case
    return None


def nearest_passing(harness: Harness, failing: Checked, seconds: float) -> Case | None:
    """Return a passing case one edit away, without reducing first. `nearest.difference` describes it."""
    if lets_tvm_choose(failing.case):
        return None
    deadline, oracle = time.monotonic() + seconds, Oracle(harness, failing.verdict)
    start = _start(oracle, replace(failing.case, scheduled_by_tvm=False))
    nearest = _nearest_passing(oracle, start, deadline)
    return nearest and with_readable_names(nearest)


def reduce_accepted(
    harness: Harness, case: Case, keeps: Callable[[Case], bool], seconds: float
) -> tuple[Case, bool]:
    """Return the simplest case found for which `keeps` is true, and whether the search finished.

    This is for a case with no fault to preserve. `harness` must accept it, and only repairs the candidates.
    """
    oracle = Oracle(harness, Verdict("pass"))
    start = _start(oracle, case if lets_tvm_choose(case) else replace(case, scheduled_by_tvm=False))
    problem = Problem[Candidate](lambda it: keeps(it.case), _complexity, oracle.fit)
    reducer = Reducer(problem, start, harness.settings.jobs)
    finished = reducer.run(order.for_case(case), seconds)
    return with_readable_names(reducer.best.case), finished


def until_traceable(harness: Harness, failing: Checked, seconds: float, jobs: int) -> Checked:
    """Shrink until the cause can be traced, and return that case; if it never can, the smallest."""

    def stop_at_cause(checked: Checked) -> None:
        if (traced := harness.with_cause(checked)).verdict.cause:
            raise _Traced(traced)

    try:
        return harness.with_cause(reduce_case(harness, failing, seconds, stop_at_cause, jobs).best)
    except _Traced as found:
        return found.checked


class _Traced(Exception):
    def __init__(self, checked: Checked) -> None:
        self.checked = checked
