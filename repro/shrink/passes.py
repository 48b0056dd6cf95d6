"""The order in which passes run: by what they yield for a run."""

from repro.shrink import argument_passes as arguments
from repro.shrink import step_passes as steps
from repro.shrink import workload_passes as workloads
from repro.shrink.engine import Pass
from repro.shrink.sketch import Sketch

Tiers = tuple[tuple[Pass[Sketch], ...], ...]

EVERYTHING: Tiers = (
    (
        arguments.simplify_target,
        steps.drop_features,
        steps.drop_stages,
        steps.drop_tilings,
        workloads.plain_options,
        workloads.plain_window,
        workloads.unit_extents,
        steps.drop_axes,
        steps.drop_unit_loops,
        steps.drop_each,
        workloads.smaller_extents,
        steps.bypass_each,
        workloads.simpler_operator,
    ),
    (
        workloads.smaller_window,
        steps.drop_parts,
        arguments.simplify_factors,
        arguments.simplify_arguments,
        steps.drop_pairs,
    ),
)
# For a case whose one step lets TVM choose the schedule.
WORKLOAD_ONLY: Tiers = (
    (workloads.plain_options, workloads.plain_window, workloads.unit_extents, workloads.smaller_extents),
    (workloads.smaller_window, arguments.simplify_target),
)
