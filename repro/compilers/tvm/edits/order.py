"""The order of the reducer's passes: those that remove most for each run come first."""

from repro.compilers.tvm.edits import graph_passes as graphs
from repro.compilers.tvm.edits import step_passes as steps
from repro.compilers.tvm.edits import workload_passes as workloads
from repro.compilers.tvm.edits.candidate import Candidate, lets_tvm_choose
from repro.compilers.tvm.edits.shipped_passes import simpler_parameters
from repro.model.case import Case
from repro.model.cause import Cause
from repro.model.complexity import largest_tensor
from repro.model.edit import Pass
from repro.model.workloads import Graph, Shipped

Tiers = tuple[tuple[Pass[Candidate], ...], ...]

_OF_SCRIPTS = (workloads.smaller_script_sizes, workloads.smaller_script_extents)
_EVERYTHING: Tiers = (
    (
        steps.simplify_target,
        steps.drop_features,
        workloads.one_stage,
        steps.drop_stages,
        steps.drop_tilings,
        workloads.one_tile,
        workloads.plain_options,
        workloads.plain_window,
        workloads.unit_extents,
        workloads.simpler_operator,
        workloads.one_stage,
        steps.drop_axes,
        steps.drop_unit_loops,
        steps.drop_each,
        workloads.smaller_extents,
        *_OF_SCRIPTS,
        steps.bypass_each,
        workloads.weights_as_data,
    ),
    (
        workloads.smaller_window,
        steps.drop_parts,
        steps.simplify_factors,
        steps.simplify_arguments,
        steps.drop_pairs,
    ),
)
# For a case whose one step lets TVM choose the schedule.
_WORKLOAD_ONLY: Tiers = (
    (
        workloads.plain_options,
        workloads.plain_window,
        workloads.unit_extents,
        workloads.smaller_extents,
        *_OF_SCRIPTS,
    ),
    (workloads.smaller_window, steps.simplify_target),
)
_OF_GRAPHS: Tiers = (
    (
        graphs.one_operation,
        graphs.drop_operations,
        graphs.plain_inputs,
        graphs.plain_attributes,
        graphs.smaller_together,
        graphs.smaller_apart,
    ),
    (graphs.fewer_axes, steps.simplify_target),
)
_LARGE = 1 << 14  # elements; a larger kernel takes longer to run than to compile, so its shapes shrink first


def for_case(case: Case, cause: Cause | None = None) -> Tiers:
    """Return the passes for a case that fails with this cause."""
    if isinstance(case.workload, Graph):
        return _OF_GRAPHS
    if isinstance(case.workload, Shipped):
        return ((simpler_parameters,),)
    tiers = _WORKLOAD_ONLY if lets_tvm_choose(case) else _EVERYTHING
    if tiers is _EVERYTHING and (largest_tensor(case) or 0) > _LARGE:
        tiers = (workloads.one_tile, *_OF_SCRIPTS, *tiers[0]), *tiers[1:]
    if cause is not None and cause.kind == "workload":  # other numbers in its text would be another defect
        return tuple(tuple(it for it in tier if it is not workloads.smaller_script_extents) for tier in tiers)
    return tiers
