"""Turning one block into a kernel: its loops are split, given roles, sorted by role and bound."""

import math
from enum import IntEnum

from generators.free.nest import Block, Dynamic, Loop, Nest

_MOST_THREADS = 128
_MOST_VIRTUAL_THREADS = 4  # TVM unrolls them
# Unrolling a run puts constants into a fused loop's divisions and remainders. TVM has the most to simplify
# where the run and an axis share a factor and neither divides the other, so most lengths are composite.
RUN_LENGTHS = (2, 3, 4, 4, 6, 6, 8, 10, 12)


class Role(IntEnum):
    """What a loop does in a kernel. The values are in nesting order, outermost first."""

    HOST = 0
    BLOCK = 1
    BLOCK_SERIAL = 2
    VIRTUAL = 3
    THREAD = 4
    THREAD_SERIAL = 5
    CROSS_THREAD = 6
    OUTER_REDUCTION = 7
    TILE = 8
    INNER_REDUCTION = 9
    INNER_TILE = 10


Roles = dict[Loop, Role]


def make_kernel(nest: Nest, block: Block) -> None:
    loops = nest.look_up_loops(block)
    spatial = [loop for loop in loops if not loop.reduces]
    roles: Roles = {}
    for loop in _fuse_runs(nest, spatial):
        roles |= _tile_spatial(nest, loop, roles)
    if not {Role.BLOCK, Role.THREAD} & set(roles.values()):
        roles[next(iter(roles))] = nest.random.choice([Role.BLOCK, Role.THREAD])
        roles |= {loop: Role.TILE for loop, role in roles.items() if role == Role.HOST}
    reductions = [loop for loop in loops if loop.reduces]
    roles |= _tile_reductions(nest, block, reductions, _MOST_THREADS // _size(roles, Role.THREAD))
    if Role.CROSS_THREAD in roles.values():  # TVM wants the reduction's loops innermost
        roles |= {loop: Role.THREAD_SERIAL for loop in roles if not loop.reduces and roles[loop] >= Role.TILE}
    nest.reorder(sorted(roles, key=roles.__getitem__))
    axes = list("xyz")
    for loop in _having(roles, Role.CROSS_THREAD):
        bind_threads(nest, block, loop, axes.pop(0 if nest.chance(0.8) else 1))
    for loop, axis in _spread(nest, _having(roles, Role.THREAD), axes):
        bind_threads(nest, block, loop, axis)
    for role, name in ((Role.BLOCK, "blockIdx"), (Role.VIRTUAL, "vthread")):
        for loop, axis in _spread(nest, _having(roles, role), list("xyz")):
            nest.bind(loop, f"{name}.{axis}")


def make_flat_kernel(nest: Nest, block: Block) -> None:
    """Make a kernel in which each thread computes one element, or a short unrolled run."""
    fused = nest.fuse([loop for loop in nest.look_up_loops(block) if not loop.reduces])
    blocks, threads, *run = nest.split(fused, [nest.random.choice([4, 8, 32]), *_unrolled_run(nest)])
    nest.bind(blocks, "blockIdx.x")
    bind_threads(nest, block, threads, "x")
    for loop in run:
        nest.set_kind(loop, "unroll")


def cooperate(nest: Nest, block: Block) -> None:
    """Spread a shared stage over its kernel's threads. A copy may leave out one thread axis."""
    axes = sorted(block.threads, reverse=True)
    if not block.reduces and len(axes) > 1 and nest.chance(0.2):
        axes.remove(nest.random.choice(axes))
    spatial = [loop for loop in nest.own_loops(block) if not loop.reduces]
    if not axes or not spatial:
        return
    count = len(spatial) if nest.chance(0.6) else nest.random.randint(1, len(spatial))
    run = [] if block.reduces else _unrolled_run(nest)
    lanes = run or ([nest.random.choice([2, 2, 2, 4, 4, 8])] if nest.chance(0.45) else [])
    parts = nest.split(nest.fuse(spatial[-count:]), [*(block.threads[axis] for axis in axes), *lanes])
    for loop, axis in zip(parts[1:], axes, strict=False):
        nest.bind(loop, axis)
    if run:
        nest.set_kind(parts[-1], "unroll")
    elif lanes and not block.reduces and nest.chance(0.7, "vectorize"):
        nest.set_kind(parts[-1], "vectorize")


def reduce_across_new_axis(nest: Nest, block: Block) -> None:
    """Reduce across an unused thread axis, along which the rest of the kernel repeats the same stores."""
    axis = next((axis for axis in "xyz" if f"threadIdx.{axis}" not in block.threads), None)
    room = _MOST_THREADS // math.prod(block.threads.values())
    if axis and room > 1 and block.can_reduce_across_threads and block.loops[-1].reduces:
        fused = nest.fuse([loop for loop in nest.own_loops(block) if loop.reduces])
        bind_threads(nest, block, nest.split(fused, [_reduction_width(nest, room)])[1], axis)


def _unrolled_run(nest: Nest) -> list[int]:
    return [nest.random.choice(RUN_LENGTHS)] if nest.chance(0.7, "unrolled_runs") else []


def _fuse_runs(nest: Nest, loops: list[Loop]) -> list[Loop]:
    share = nest.random.choice([0, 0.4, 1]) if "fused_tiles" in nest.features else 0
    runs = [[loops[0]]]
    for loop in loops[1:]:
        if nest.chance(share):
            runs[-1].append(loop)
        else:
            runs.append([loop])
    return [nest.fuse(run) for run in runs]


def _tile_spatial(nest: Nest, loop: Loop, taken: Roles) -> Roles:
    assert loop.extent is not None
    if loop.extent == 1:
        return {loop: Role.BLOCK}
    weights = {Role.BLOCK: 3.0, Role.THREAD: 4.0, Role.TILE: 2.0, Role.INNER_TILE: 2.0}
    weights[Role.VIRTUAL] = 3.0 * ("vthread" in nest.features)
    if "odd_order" in nest.features:
        weights |= {Role.HOST: 0.3, Role.BLOCK_SERIAL: 1.5, Role.THREAD_SERIAL: 1.5}
    count = nest.random.choice([1, 1, 2, 2, 3] if loop.extent <= 16 else [2, 3, 3, 4])
    roles = sorted(set(nest.random.choices(list(weights), list(weights.values()), k=count)))
    room = {
        Role.THREAD: _MOST_THREADS // _size(taken, Role.THREAD),
        Role.VIRTUAL: _MOST_VIRTUAL_THREADS // _size(taken, Role.VIRTUAL),
        Role.HOST: 4 // _size(taken, Role.HOST),
    }
    factors: list[int] = []
    for role in reversed(roles[1:]):
        left = math.ceil(loop.extent / math.prod(factors))
        factors.insert(0, nest.factor(left, min(room.get(role, 8), 32)))
    outermost = math.ceil(loop.extent / math.prod(factors))
    if isinstance(loop.extent, Dynamic) or outermost > room.get(roles[0], loop.extent):
        roles[0] = Role.BLOCK
    return dict(zip(nest.split(loop, factors), roles, strict=True))


def _tile_reductions(nest: Nest, block: Block, loops: list[Loop], room: int) -> Roles:
    if block.can_reduce_across_threads and room > 1 and nest.chance(0.7, "cross_thread"):
        loops = [nest.fuse(loops)] if nest.chance(0.6) else loops
        roles = dict.fromkeys(loops, Role.OUTER_REDUCTION)
        chosen = max(loops, key=lambda loop: loop.extent or 0)
        if (chosen.extent or 0) > room or nest.chance(0.7):
            del roles[chosen]
            serial, chosen = nest.split(chosen, [_reduction_width(nest, room)])
            roles[serial] = Role.OUTER_REDUCTION
        return roles | {chosen: Role.CROSS_THREAD}
    roles = {}
    for loop in loops:
        if loop.extent != 1 and nest.chance(0.3):
            parts = nest.split(loop, [nest.factor(loop.extent, 4)])
            roles |= zip(parts, (Role.OUTER_REDUCTION, Role.INNER_REDUCTION), strict=True)
        else:
            roles[loop] = Role.OUTER_REDUCTION if nest.chance(0.7) else Role.INNER_REDUCTION
    return roles


def _reduction_width(nest: Nest, room: int) -> int:
    return nest.random.choice([width for width in (2, 3, 4, 4, 6, 8, 16, 32, 48, 64) if width <= room])


def _spread(nest: Nest, loops: list[Loop], axes: list[str]) -> list[tuple[Loop, str]]:
    """Pair loops with thread axes, innermost first, fusing the outer loops to fit."""
    if not loops:
        return []
    count = nest.random.randint(1, min(len(loops), len(axes)))
    cut = len(loops) - count + 1
    if nest.chance(0.3, "odd_order"):
        nest.random.shuffle(axes)
    return list(zip(reversed([nest.fuse(loops[:cut]), *loops[cut:]]), axes, strict=False))


def bind_threads(nest: Nest, block: Block, loop: Loop, axis: str) -> None:
    assert loop.extent is not None
    nest.bind(loop, f"threadIdx.{axis}")
    block.threads[loop.kind] = loop.extent


def _having(roles: Roles, role: Role) -> list[Loop]:
    return [loop for loop in roles if roles[loop] == role]


def _size(roles: Roles, role: Role) -> int:
    return math.prod(loop.extent or 1 for loop in _having(roles, role))
