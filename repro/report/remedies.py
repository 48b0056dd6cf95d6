"""What makes a failing case pass: a workaround, and a passing case that is one small change away."""

from collections import Counter

import msgspec
from msgspec.structs import replace

from repro.check.check_module import Surveyed
from repro.check.functions import Subject
from repro.check.harness import Harness
from repro.fix.curing import why_no_workaround
from repro.fix.search import search_briefly
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.checked import Checked
from repro.model.features import feature
from repro.model.record import Record, symptoms_of
from repro.model.step import Step, transformations
from repro.model.verdict import ExecutorName
from repro.model.workloads import Graph
from repro.reduce.nearest import nearest_from_provenance
from repro.reduce.reduction import nearest_passing
from repro.report.facts import Workaround

_NEAREST_SECONDS = 3
_WORKAROUND_SECONDS = 10
_OWN_FAULT_SECONDS = 4  # no schedule cures a function that is wrong itself, and the rewrites come first
_DEFAULT_SCHEDULE = (Step("apply_dlight", {"rule": "default"}),)


def workaround_for(harness: Harness, given: Case, failing: Checked) -> Workaround | str:
    """Return the first of `repro fix`'s changes that passes, or else why there is none, as a clause.

    It must pass on the executor of `failing`, and then again in a new process. A graph's workaround is a
    change to its failing function.
    """
    executor = failing.verdict.executor
    if isinstance(given.workload, Graph):
        if (function := harness.narrow(failing)) is None:
            return "the fault lies in no single function that could be scheduled in another way"
        failing = function
        given = replace(function.case, steps=_DEFAULT_SCHEDULE) if function.case.steps else function.case
    if why := why_no_workaround(failing):
        return why
    row = Surveyed(Subject("main", Record(given)), failing)
    cause = failing.verdict.cause
    seconds = (
        _OWN_FAULT_SECONDS if cause and cause.kind == "workload" and failing.kernel else _WORKAROUND_SECONDS
    )
    found = search_briefly(harness, row, executor, seconds)
    if found.best is None:
        in_time = f" in {seconds} seconds" * found.is_cut_short
        return f"of {found.tried} changes that were tried{in_time}, none passes"
    if not _passes(harness, found.best.case, executor):
        return "the one change that passed did not pass again in a new process"
    return Workaround(found.best.sentence, found.best.kind in ("step", "hint"), executor)


def stored_nearest(record: Record) -> Case | None:
    """Return the passing case that shrinking left in the record. It may no longer pass."""
    stored = nearest_from_provenance(record.provenance)
    return stored[0] if stored and not stored[0].is_raw else None


def near_passing(harness: Harness, record: Record, failing: Checked) -> Case | None:
    """Return a case that passes and has just one thing changed, if the record or a short search has one."""
    case = failing.case
    if case.is_raw or failing.verdict.fault == "init_after_fork":
        return None
    nearest = stored_nearest(record)
    if nearest is None and not symptoms_of(record):  # a stored case has been searched, when it was shrunk
        nearest = nearest_passing(harness, failing, _NEAREST_SECONDS)
    is_near = nearest is not None and _changes(case, nearest) == 1
    return nearest if nearest and is_near and _passes(harness, nearest, failing.verdict.executor) else None


def _passes(harness: Harness, case: Case, executor: ExecutorName | None) -> bool:
    return harness.confirm(case, executor=executor, cells=[FORK], explain=False).verdict.outcome == "pass"


def _changes(one: Case, other: Case) -> int:
    """Count the kinds of step and the fields of the workload and the target in which two cases differ."""
    before, after = (Counter(map(feature, transformations(case.steps))) for case in (one, other))
    old, new = (
        case.workload.plain() | msgspec.structs.asdict(case.target) for case in (one, other) if case.workload
    )
    # A function's text or a graph's operations can differ in any number of ways.
    is_rewritten = any(old.get(name) != new.get(name) for name in ("operator", "source", "operations"))
    fields = sum(old.get(name) != new.get(name) for name in old.keys() | new.keys())
    return len(before - after) + len(after - before) + fields + is_rewritten
