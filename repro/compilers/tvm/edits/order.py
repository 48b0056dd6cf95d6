"""The order in which passes run: by what they yield for a run."""

from repro.compilers.tvm.edits import step_passes as steps
from repro.compilers.tvm.edits import workload_passes as workloads
from repro.compilers.tvm.edits.candidate import Candidate
from repro.model.case import Case
from repro.model.complexity import largest_tensor
from repro.model.edit import Pass

Tiers = tuple[tuple[Pass[Candidate], ...], ...]

_OF_SCRIPTS = (workloads.smaller_script_sizes, workloads.smaller_script_extents)
EVERYTHING: Tiers = (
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
WORKLOAD_ONLY: Tiers = (
    (
        workloads.plain_options,
        workloads.plain_window,
        workloads.unit_extents,
        workloads.smaller_extents,
        *_OF_SCRIPTS,
    ),
    (workloads.smaller_window, steps.simplify_target),
)
_LARGE = 1 << 14  # elements; above it a run's time is the kernel's rather than the compilers'


def keeping_the_function(tiers: Tiers) -> Tiers:
    """For a flaw of the function itself, since other numbers in its text would make other flaws."""
    return tuple(
        tuple(each for each in tier if each is not workloads.smaller_script_extents) for tier in tiers
    )


def for_case(case: Case) -> Tiers:
    """A run of a real network's layer can take seconds, so there the shapes go first."""
    if (largest_tensor(case) or 0) <= _LARGE:
        return EVERYTHING
    return (workloads.one_tile, *_OF_SCRIPTS, *EVERYTHING[0]), *EVERYTHING[1:]
