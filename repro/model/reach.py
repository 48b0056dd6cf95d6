"""Who meets a defect: users of TVM's defaults, users of its tuner, or only those who schedule by hand."""

from collections.abc import Mapping
from typing import Any, get_args

from repro.model.case import Case
from repro.model.record import Reach, Record
from repro.model.workloads import Graph, TVMScript

REACHES: tuple[Reach, ...] = get_args(Reach)  # the widest first
WHO_MEETS: dict[Reach, str] = {
    "default": "plain `tvm.compile` of a Relax model, or a kernel that TVM ships",
    "tuner": "MetaSchedule's stock search spaces",
    "manual": "a schedule, a function or an option of one's own",
}


def reach_of(record: Record) -> Reach:
    """Return the stored reach, or else the widest that the record's case or `reached_by` shows."""
    if record.reach is not None:
        return record.reach
    shown = [reach_shown_by(record.case, record.provenance.get("knobs"))]
    shown += [reach_shown_by(record.reached_by)] if record.reached_by else []
    return min(shown, key=REACHES.index)


def reach_shown_by(case: Case, knobs: Any = None) -> Reach:
    """Return who meets the fault of this case. In doubt it is `manual`.

    Where TVM chose the steps and they are written out, `knobs` are the arguments of the step that let it.
    """
    workload = case.workload
    if workload is None or case.target.pass_context():
        return "manual"
    if case.steps and case.steps[0].op in ("apply_dlight", "sample_design_space"):
        knobs = case.steps[0].args if len(case.steps) == 1 else None
    elif not (case.steps and case.scheduled_by_tvm):
        knobs = None
    knobs = knobs if isinstance(knobs, Mapping) else {}
    if "seed" in knobs:
        return "tuner"
    if case.steps:
        return "default" if knobs.get("rule") == "default" and case.author == "compiler" else "manual"
    is_tvms_kernel = isinstance(workload, TVMScript) and workload.by_tvm and workload.unscheduled is None
    is_shipped = workload.__struct_config__.tag == "shipped"
    return "default" if isinstance(workload, Graph) or is_shipped or is_tvms_kernel else "manual"
