"""The `free` family: a sound, bound schedule, then further primitives in any order that TVM accepts.

Hypothesis draws the workload, the number of moves and a seed. Every choice in the schedule comes from a
`random.Random` with that seed. A *move* is a function that adds a few steps to a Nest, or none.
"""

import math
import random

from hypothesis import strategies as st

from generators import workloads
from generators.choices import weighted
from generators.free import buffer_moves, closing_moves, loop_moves, placing, rewrites, windows
from generators.free.nest import Move, Nest
from repro.model.case import Case, Draw, Target
from repro.model.stages import stages
from repro.model.workloads import Named

_BEFORE_TILING = {**rewrites.MOVES, **windows.MOVES}
_IN_ANY_ORDER = {**placing.MOVES, **loop_moves.MOVES, **buffer_moves.MOVES, **placing.AUTO_COPY_MOVES}
_LAST = loop_moves.LAST_MOVES  # after one of these, TVM refuses most primitives

# The probability that a batch enables each feature. A feature that is not a move changes tiling or placement.
FEATURES = {
    **dict.fromkeys([*_BEFORE_TILING, *_IN_ANY_ORDER, *_LAST, *closing_moves.MOVES], 0.3),
    **dict.fromkeys(["cache_read", "shared"], 0.85),
    **dict.fromkeys(["vectorize", "imperfect", "unrolled_runs", "merge"], 0.6),
    **dict.fromkeys(["cache_write", "software_pipeline", "decompose_reduction", "fused_tiles"], 0.4),
    **dict.fromkeys(["vthread", "cross_thread", "odd_order", "async_copy", "emulated_bfloat16"], 0.35),
    **dict.fromkeys(["shared.dyn", "decompose_padding", "merge_static_smem", "blockize"], 0.2),
    # These seldom change the kernel.
    **dict.fromkeys(
        ["parallel", "unannotate", "unit_loop", "reorder_block_iter_var", "widen", "declare_access"], 0.12
    ),
    # These hit known defects so often that they would mask the others.
    **dict.fromkeys(["loop_partition", "rfactor", "cache_in_place", "ragged_write_back"], 0.12),
    **dict.fromkeys(["read_at", "write_at"], 0.12),
    "cache_inplace": 0.05,
}
_FEWEST_OPERATIONS = 48  # below it most loops have one iteration
_MOST_OPERATIONS = 12_000  # keeps a run on the CPU executor well under the time to compile it
_MOVE_COUNTS = weighted({3: 3, 1: 1, 2: 2, 4: 3, 5: 3, 7: 2})
# Convolutions have two inputs to cache, and so the most to schedule.
_OPERATORS: dict[st.SearchStrategy[Named], int] = {
    workloads.conv2d(): 12,
    workloads.depthwise_conv2d(): 3,
    workloads.transposed_conv2d(): 2,
    workloads.pool2d(): 6,
    workloads.adaptive_pool2d(): 2,
    workloads.global_pool2d(): 2,
    workloads.neighbours(): 8,
    workloads.winograd_conv2d(): 1,
    workloads.winograd_weight_transform(): 1,
}


def cases(batch: random.Random) -> st.SearchStrategy[Draw]:
    """Swarm testing: each batch enables a random subset of FEATURES, so common faults mask no rare one."""
    features = frozenset(name for name, share in FEATURES.items() if batch.random() < share)
    sized = weighted(_OPERATORS).flatmap(lambda operator: operator).filter(_is_worth_scheduling)
    sized = sized.flatmap(workloads.variations)
    seeds = st.integers(0, 1 << 32)
    return st.builds(schedule, sized, st.just(features), _MOVE_COUNTS, seeds)


def schedule(workload: Named, features: frozenset[str], moves: int, seed: int) -> Draw:
    """Build the schedule that a seed gives. Only the reducer can shrink it: a smaller seed is no simpler."""
    nest = Nest(workload, features, random.Random(f"{seed} {moves} {workload} {sorted(features)}"))
    rewrites.inline_some(nest)
    for move in _enabled(nest, _BEFORE_TILING):
        if nest.chance(0.4):
            move(nest)
    placing.place_all(nest)
    free = _enabled(nest, _IN_ANY_ORDER)
    if nest.chance(0.7, "cache_read"):  # most other moves need a cache to work on
        placing.cache_read(nest, in_serial_loop="software_pipeline" in features)
    for _ in range(moves if free else 0):
        _apply_one(nest, free)
    for move in _enabled(nest, _LAST):
        if nest.chance(0.6):
            move(nest)
    if not windows.roll(nest) and nest.chance(0.6):
        _apply_one(nest, _enabled(nest, closing_moves.MOVES))
    case = Case(workload, nest.builder.steps, _target(nest))
    return Draw(case, {"features": sorted(features), "moves": moves, "seed": seed})


def _target(nest: Nest) -> Target:
    """Return the case's target. `emulated_bfloat16` picks sm_75, where TVM computes bfloat16 in float32."""
    is_emulated = (
        "emulated_bfloat16" in nest.features
        and getattr(nest.workload, "dtype", "") == "bfloat16"
        and "tirx.use_async_copy" not in nest.pass_options
    )
    attributes: dict[str, int | str] = {"arch": "sm_75"} if is_emulated else {}
    return Target(pass_options=tuple(sorted(nest.pass_options)), attributes=attributes)


def _enabled(nest: Nest, moves: dict[str, Move]) -> list[Move]:
    return [move for name, move in moves.items() if name in nest.features]


def _apply_one(nest: Nest, moves: list[Move]) -> None:
    """Try the moves in random order, until one adds a step."""
    before = len(nest.builder.steps)
    for move in nest.random.sample(moves, len(moves)):
        move(nest)
        if len(nest.builder.steps) > before:
            return


def _is_worth_scheduling(workload: Named) -> bool:
    work = sum(math.prod((*stage.spatial, *stage.reduction)) for stage in stages(workload))
    return _FEWEST_OPERATIONS <= work <= _MOST_OPERATIONS
