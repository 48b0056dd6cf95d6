"""Who meets a defect: users of TVM's defaults, users of its tuner, or only those who schedule by hand."""

from collections.abc import Iterable, Sequence
from typing import get_args

from msgspec.structs import replace

from repro.model.case import Case
from repro.model.errors import InputError
from repro.model.record import Reach, Record
from repro.model.step import Step
from repro.model.verdict import Symptom, is_run_time
from repro.model.workloads import Graph, TVMScript
from repro.model.workloads.shipped import Shipped

REACHES: tuple[Reach, ...] = get_args(Reach)  # the widest first


def reach_of(record: Record) -> Reach:
    """Return the stored reach, or else the widest that the record's case or `reached_by` shows."""
    return record.reach or reach_shown_by(widest_case(record))


def widest_case(record: Record) -> Case:
    """Return the case by which most users meet the defect: `reached_by`, unless its own reaches more.

    Where TVM chose the record's own steps, the step that let it choose stands in their place.
    """
    cases = [record.reached_by, _as_it_was_drawn(record), record.case]
    return min(filter(None, cases), key=lambda case: REACHES.index(reach_shown_by(case)))


def reach_shown_by(case: Case) -> Reach:
    """Return who meets the fault of this case. In doubt it is `manual`."""
    workload = case.workload
    if workload is None or case.target.pass_context():
        return "manual"
    if len(case.steps) > 1:  # only dlight ever schedules a shipped kernel
        return "default" if isinstance(workload, Shipped) and case.scheduled_by_tvm else "manual"
    for step in case.steps:
        if step.op == "sample_design_space":
            return "tuner"
        is_default = step.op == "apply_dlight" and step.args["rule"] == "default"
        return "default" if is_default and case.author == "compiler" else "manual"
    is_tvms_kernel = isinstance(workload, TVMScript) and workload.by_tvm and workload.unscheduled is None
    return "default" if isinstance(workload, Graph | Shipped) or is_tvms_kernel else "manual"


def is_silent(symptoms: Iterable[Symptom]) -> bool:
    """Whether the fault spoils data with no error: a wrong result, or a write out of bounds."""
    return any(each.fault == "wrong_result" or each.rule == "out-of-bounds-write" for each in symptoms)


def priority(reach: Reach, symptoms: Sequence[Symptom], breaks: Sequence[str]) -> tuple[int, ...]:
    """Return a sort key that puts first the defect that should be fixed first.

    The widest reach leads. Within it come silent faults, then those that break the most published models,
    then other faults of a running kernel, and last the errors of a build.
    """
    return REACHES.index(reach), not is_silent(symptoms), -len(breaks), not any(map(is_run_time, symptoms))


def _as_it_was_drawn(record: Record) -> Case | None:
    is_shipped = isinstance(record.case.workload, Shipped)
    knobs = {"rule": "default"} if is_shipped else record.provenance.get("knobs")
    if not (record.case.scheduled_by_tvm and len(record.case.steps) > 1 and isinstance(knobs, dict)):
        return None
    try:
        step = Step("sample_design_space" if "seed" in knobs else "apply_dlight", knobs)
    except InputError:  # provenance is free-form
        return None
    return replace(record.case, steps=(step,))
