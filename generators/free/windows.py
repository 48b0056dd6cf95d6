"""Moves for a stage that slides a window over its input: `cache_index` and `rolling_buffer`."""

from generators.free import tiling
from generators.free.nest import Block, Buffer, Move, Nest
from repro.model.stages import main_stage
from repro.model.workloads import Conv2d, DepthwiseConv2d, Pool2d

_WINDOW = "window"


def cache_index(nest: Nest) -> None:
    """Precompute the index `position + tap` of both window axes, in tables that their own kernels fill."""
    block = _sliding_stage(nest)
    if block is None:
        return
    op = _sliding(nest)
    positions, taps = [block.spatial[axis] for axis in _axes(nest)], op.window
    if 1 in (*positions, *taps):
        return
    # TVM makes the table of the longer expression first, and gives a table's first axis to the larger factor.
    order = sorted((0, 1), key=lambda i: (op.stride[i] == 1) + (op.dilation[i] == 1))
    names = (("rows", "columns")[i] for i in order)
    handles = nest.apply("cache_index", block, *names, storage_scope="global")
    for i, handle in zip(order, handles, strict=True):
        shape = [taps[i], positions[i]] if op.dilation[i] > op.stride[i] else [positions[i], taps[i]]
        nest.blocks.insert(nest.blocks.index(block), Block(handle, shape, [], [], Buffer([*shape]), handle))
    block.nested = True  # its reads no longer have the indices that the model gives them


def walk_over_tiles(nest: Nest) -> None:
    """Have each thread loop over the tiles of one image and cache each, ready for `roll`."""
    block = _sliding_stage(nest)
    if block is None or block.output.scope != "global":
        return
    op, axes = _sliding(nest), _axes(nest)
    extents = [block.spatial[axis] or 1 for axis in axes]
    depths = [i for i in (0, 1) if (op.window[i] - 1) * op.dilation[i] >= op.stride[i] and extents[i] > 1]
    if not depths:
        return
    loops = nest.look_up_loops(block)
    tiles = [
        nest.split(loops[axis], [nest.factor(extent, extent - 1)])
        for axis, extent in zip(axes, extents, strict=True)
    ]
    batch, channels = (loop for axis, loop in enumerate(loops[:4]) if axis not in axes)
    nest.reorder([batch, channels, *(parts[i] for i in (0, 1) for parts in tiles)])
    nest.bind(batch, "blockIdx.x")
    tiling.bind_threads(nest, block, channels, "x")
    anchor = tiles[nest.random.randint(depths[0], 1)][0]
    source, outer = block.reads[0], block.loops[: block.loops.index(anchor) + 1]
    handle = nest.builder.cache_read(nest.handle(block), 0, "local", _WINDOW)
    nest.builder.compute_at(handle, anchor.handle)
    block.reads[0], block.reindexed = Buffer([*source.shape], "local"), True
    window = Block(_WINDOW, [], [], [source], block.reads[0], handle, outer, block.threads, nested=True)
    nest.blocks.insert(nest.blocks.index(block), window)
    for loop in outer[2:]:
        loop.annotated = True  # keeps other moves off them: TVM rolls only along `loop * stride`


def roll(nest: Nest) -> bool:
    """Apply `rolling_buffer` to each cached tile, and say whether there was one. It must come last."""
    windows = [block for block in nest.blocks if block.name == _WINDOW]
    for window in windows:
        nest.apply("rolling_buffer", window, write_buffer_index=0)
    return bool(windows)


def _sliding_stage(nest: Nest) -> Block | None:
    """Return the 2D window's block, if each index that it reads is still an axis or `position + tap`."""
    if not isinstance(nest.workload, Conv2d | DepthwiseConv2d | Pool2d):
        return None
    if getattr(nest.workload, "groups", 1) > 1 or getattr(nest.workload, "multiplier", 1) > 1:
        return None
    stage = main_stage(nest.workload)
    block = next(block for block in nest.blocks if block.name == stage.name)
    is_changed = (
        block.nested or block.reindexed or block.adds_partials or len(block.reads) != len(stage.reads)
    )
    has_inlined_padding = block.reads[0].writer is None and any(nest.workload.padding)
    has_known_input = block.reads[0].rank == 4 and None not in block.reads[0].shape
    return block if has_known_input and not (is_changed or has_inlined_padding) else None


def _sliding(nest: Nest) -> Conv2d | DepthwiseConv2d | Pool2d:
    assert isinstance(nest.workload, Conv2d | DepthwiseConv2d | Pool2d)
    return nest.workload


def _axes(nest: Nest) -> tuple[int, int]:
    return (1, 2) if _sliding(nest).layout == "NHWC" else (2, 3)


MOVES: dict[str, Move] = {"cache_index": cache_index, "rolling_buffer": walk_over_tiles}
