"""Reducing a failing case with a harness."""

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
from repro.reduce.engine import Problem, Reducer
from repro.reduce.nearest import difference, differences, neighbours
from repro.reduce.oracle import Oracle

_NEIGHBOURS = 24  # one of the first few nearly always passes; this bounds the search where none does
_FOR_NEIGHBOURS = 0.1  # of the time, so that a reduction that is cut short still explains itself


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
    """The simplest case found with the same cause, symptom and blame. `on_improved` runs in this thread.

    `asked` is the case as it was given to the harness. Where it let TVM choose the steps and the blame rests
    on that, the steps cannot be edited: TVM is asked again for smaller workloads instead.
    `admits` is a further condition, which is asked only of candidates that fail alike.
    """
    if failing.verdict.symptom is None:
        raise ValueError("only a case that fails can be reduced")
    deadline, failing = time.monotonic() + seconds, harness.with_cause(failing)
    if failing.verdict.fault == "timeout" and seconds <= harness.settings.timeout:
        return Reduction(failing, None, None, 0, finished=False)  # no candidate could hang for long enough
    oracle = Oracle(harness, failing.verdict, admits)
    if (editable := _editable(oracle, failing)) is not None:
        start, tiers = _described(oracle, editable.case), order.for_case(editable.case)
    elif lets_tvm_choose(asked or failing.case):
        start, tiers = Candidate(asked or failing.case), order.WORKLOAD_ONLY
    else:
        return Reduction(failing, None, None, oracle.runs, finished=True)
    if failing.verdict.cause is not None and failing.verdict.cause.kind == "workload":
        tiers = order.keeping_the_function(tiers)
    found = {start.case: editable or failing}

    def holds(candidate: Candidate) -> bool:
        if (checked := oracle.fails_alike(candidate.case)) is not None:
            found[candidate.case] = checked
        return checked is not None

    def improved(candidate: Candidate) -> None:
        if on_improved is not None:
            on_improved(found[candidate.case])

    problem = Problem(holds, lambda candidate: complexity(candidate.case), oracle.fit)
    reducer = Reducer(problem, start, jobs or harness.settings.jobs, improved)
    finished = reducer.run(tiers, deadline - time.monotonic() - seconds * _FOR_NEIGHBOURS)
    best = found[reducer.best.case]
    nearest = _nearest_passing(oracle, reducer.best, deadline)
    words = None if nearest is None else difference(reducer.best.case, nearest)
    # Handles are only names, so the run of the case stands for the renamed one.
    best = Checked(with_readable_names(best.case), best.verdict, best.kernel)
    asked = reducer.best.case if lets_tvm_choose(reducer.best.case) else None
    return Reduction(best, nearest and with_readable_names(nearest), words, oracle.runs, finished, asked)


def reduce_accepted(
    harness: Harness, case: Case, keeps: Callable[[Case], bool], seconds: float
) -> tuple[Case, bool]:
    """The simplest case found that `keeps` holds of, and whether no edit was left to try.

    For a case that has no symptom to hold: `harness` must accept its schedule, and only fits the candidates.
    """
    oracle = Oracle(harness, Verdict("pass"))
    if lets_tvm_choose(case):
        start, tiers = Candidate(case), order.WORKLOAD_ONLY
    else:
        start, tiers = _described(oracle, replace(case, scheduled_by_tvm=False)), order.for_case(case)
    problem = Problem[Candidate](lambda it: keeps(it.case), lambda it: complexity(it.case), oracle.fit)
    reducer = Reducer(problem, start, harness.settings.jobs)
    finished = reducer.run(tiers, seconds)
    return with_readable_names(reducer.best.case), finished


def until_traceable(harness: Harness, failing: Checked, seconds: float, jobs: int) -> Checked:
    """The first smaller case with the same symptom whose cause can be found; or else the smallest."""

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


def nearest_passing(harness: Harness, failing: Checked, seconds: float) -> Case | None:
    """A case one edit away that passes, with no reduction. `nearest.difference` puts the edit in words."""
    if lets_tvm_choose(failing.case):
        return None
    deadline, oracle = time.monotonic() + seconds, Oracle(harness, failing.verdict)
    start = _described(oracle, replace(failing.case, scheduled_by_tvm=False))
    nearest = _nearest_passing(oracle, start, deadline)
    return nearest and with_readable_names(nearest)


def _editable(oracle: Oracle, failing: Checked) -> Checked | None:
    """Edited steps are no longer TVM's choice, so they must earn the same blame as anybody's."""
    if lets_tvm_choose(failing.case):
        return None
    if not failing.case.scheduled_by_tvm:
        return failing
    return oracle.fails_alike(replace(failing.case, scheduled_by_tvm=False))


def _described(oracle: Oracle, case: Case) -> Candidate:
    """The case as it is, with what fitting learns about its loops."""
    fitted = oracle.fit(Candidate(case)) or Candidate(case)
    return Candidate(case, fitted.loops, fitted.exact_splits)


def _nearest_passing(oracle: Oracle, candidate: Candidate, deadline: float) -> Case | None:
    for neighbour in islice(neighbours(candidate), _NEIGHBOURS):
        if time.monotonic() >= deadline:
            break
        fitted = oracle.fit(neighbour, to_pass=True)
        if fitted is not None and differences(candidate.case, fitted.case) and oracle.passes(fitted.case):
            return fitted.case
    return None
