"""The `free` family: a sound, bound schedule, then further primitives in any order that TVM accepts."""

import math
import random

from hypothesis import strategies as st

from generators import workloads
from generators.choices import weighted
from generators.free import buffer_moves, loop_moves, placing, rewrites
from generators.free.nest import Move, Nest
from repro.model.case import Case, Draw, Target
from repro.model.stages import stages
from repro.model.workloads import Named

_BEFORE_TILING = rewrites.MOVES
_IN_ANY_ORDER = {**placing.MOVES, **loop_moves.MOVES, **buffer_moves.MOVES}
# After one of these, TVM refuses most primitives or the model no longer knows the loops.
_LAST = loop_moves.LAST_MOVES

# How often a batch switches each feature on. Those that are not moves change how loops are tiled and placed.
FEATURES = {
    **dict.fromkeys([*_BEFORE_TILING, *_IN_ANY_ORDER, *_LAST], 0.25),
    "cache_read": 0.7,
    "cache_write": 0.5,
    "vectorize": 0.55,
    "software_pipeline": 0.3,
    "imperfect": 0.6,
    "fused_tiles": 0.5,
    "vthread": 0.35,
    "cross_thread": 0.3,
    "odd_order": 0.25,
    "decompose_padding": 0.25,
    "shared": 0.75,
    "shared.dyn": 0.25,
    "async_copy": 0.4,
    "merge_static_smem": 0.15,
}
_MOST_OPERATIONS = 12_000  # keeps a run on the CPU executor well under the time to compile it
_MOVE_COUNTS = weighted({0: 1, 1: 1, 2: 2, 3: 3, 4: 3, 5: 2, 7: 2})


def cases(batch: random.Random) -> st.SearchStrategy[Draw]:
    """Each batch has its own features, so that a common fault does not mask the rare ones."""
    features = frozenset(name for name, share in FEATURES.items() if batch.random() < share)
    small = workloads.operators().filter(_is_small)
    seeds = st.integers(0, 1 << 32)
    return st.builds(schedule, small, st.just(features), _MOVE_COUNTS, seeds)


def schedule(workload: Named, features: frozenset[str], moves: int, seed: int) -> Draw:
    """The choices come from a seed: each depends on all before it, so only the reducer can shrink them."""
    nest = Nest(workload, features, random.Random(f"{seed} {moves} {workload} {sorted(features)}"))
    rewrites.inline_some(nest)
    for move in _enabled(nest, _BEFORE_TILING):
        if nest.chance(0.4):
            move(nest)
    placing.place_all(nest)
    free = _enabled(nest, _IN_ANY_ORDER)
    for _ in range(moves if free else 0):
        _make_one(nest, free)
    for move in _enabled(nest, _LAST):
        if nest.chance(0.6):
            move(nest)
    case = Case(workload, nest.builder.steps, Target(pass_options=tuple(sorted(nest.pass_options))))
    return Draw(case, {"features": sorted(features), "moves": moves, "seed": seed})


def _enabled(nest: Nest, moves: dict[str, Move]) -> list[Move]:
    return [move for name, move in moves.items() if name in nest.features]


def _make_one(nest: Nest, moves: list[Move]) -> None:
    """A move that finds nothing to work on adds no step."""
    before = len(nest.builder.steps)
    for move in nest.random.sample(moves, len(moves)):
        move(nest)
        if len(nest.builder.steps) > before:
            return


def _is_small(workload: Named) -> bool:
    work = sum(math.prod((*stage.spatial, *stage.reduction)) for stage in stages(workload))
    return work <= _MOST_OPERATIONS
