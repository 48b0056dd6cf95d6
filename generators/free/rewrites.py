"""Moves that add, remove or reindex blocks. They are made before any loop is tiled."""

import math

from generators.free.nest import Block, Buffer, Move, Nest
from generators.free.placing import add_write_back
from repro.model.workloads import Conv2d


def inline_some(nest: Nest) -> None:
    keeps_padding = "decompose_padding" in nest.features
    for block in nest.blocks[:-1]:
        share = 1 if not block.reads else 0.1 if block.pads and keeps_padding else 0.55
        if not block.reduces and nest.chance(share):
            inline(nest, block)


def inline(nest: Nest, block: Block) -> None:
    nest.apply("compute_inline", block)
    nest.blocks.remove(block)
    for consumer in nest.consumers(block.output):
        at = consumer.reads.index(block.output)
        consumer.reads[at : at + 1] = block.reads


def cache_write(nest: Nest) -> None:
    last = nest.blocks[-1]
    if last.reduces and not last.nested:
        add_write_back(nest, last, "local")


def fuse_epilogue(nest: Nest) -> None:
    """Fuse a bias into a reduction's initial value. Never a ReLU: TVM would apply it to each partial sum."""
    bias = next((block for block in nest.blocks if block.name == "T_add"), None)
    block = bias.reads[0].writer if bias else None
    if bias is None or block is None or not block.has_terms or block.spatial != bias.spatial:
        return
    nest.builder.add(
        "fuse_reduction_epilogue", reduction_block=nest.handle(block), epilogue_block=nest.handle(bias)
    )
    nest.blocks.remove(bias)
    block.reads, block.output, block.reindexed = [*bias.reads[1:], *block.reads], bias.output, True
    block.output.writer, block.starts_from_bias = block, True


def reverse_inline(nest: Nest) -> None:
    """Inline the last stage into its producer, if both are elementwise."""
    last = nest.blocks[-1]
    block = last.reads[0].writer if len(last.reads) == 1 and not last.reduces else None
    if block is None or block.reduces or block.spatial != last.spatial:
        return
    nest.apply("reverse_compute_inline", last)
    nest.blocks.remove(last)
    block.output = last.output
    block.output.writer = block


def reindex_cache_read(nest: Nest) -> None:
    """Cache a convolution's filters in a local buffer with the axes permuted."""
    block = _pick_plain_convolution(nest)
    if block is None or block.adds_partials or block.reads[1].writer:
        return
    axes = nest.random.sample([3 if getattr(nest.workload, "layout", None) == "NHWC" else 1, 4, 5, 6], 4)
    text = index_map(7, [f"i{axis}" for axis in axes])
    (handle,) = nest.apply(
        "reindex_cache_read", block, "filters", read_buffer_index=1, storage_scope="local", index_map=text
    )
    copy = Block(
        handle, [None] * 4, [], [block.reads[1]], Buffer([None] * 4, "local"), handle, reindexed=True
    )
    block.reads[1] = copy.output
    nest.blocks.insert(nest.blocks.index(block), copy)


def reindex_cache_write(nest: Nest) -> None:
    """Accumulate the last reduction in a local buffer with the axes permuted."""
    block = nest.blocks[-1]
    if not block.reduction or block.nested or block.reindexed:
        return
    order = nest.random.sample(range(len(block.spatial)), len(block.spatial))
    text = index_map(len(order) + len(block.reduction), [f"i{axis}" for axis in order])
    add_write_back(nest, block, "local", "reindex_cache_write", index_map=text)
    block.output.shape = [block.output.shape[axis] for axis in order]
    block.reindexed = True


def rfactor(nest: Nest) -> None:
    block = _pick_reduction(nest)
    if block is None or not block.has_terms:
        return
    fused = nest.fuse([loop for loop in nest.look_up_loops(block) if loop.reduces])
    parts = nest.split(fused, [nest.factor(fused.extent)])
    kept = nest.random.choice(parts)
    axis = nest.random.choice([0, len(block.spatial)])
    (handle,) = nest.builder.add("rfactor", "partial", loop=kept.handle, factor_axis=axis)
    (rest,) = (part.extent for part in parts if part is not kept)
    sums = Buffer([*block.output.shape[:axis], kept.extent, *block.output.shape[axis:]])
    units = [extent for extent in block.reduction if extent == 1]  # no loop feeds these axes, so they stay
    partial = Block(handle, [kept.extent, *block.spatial], [*units, rest], block.reads, sums, handle)
    partial.reindexed = True
    # The new block keeps the old loops; computing it under its consumer gives it one for each axis.
    nest.apply("set_scope", partial, buffer_index=0, storage_scope="local")
    partial.output.scope = "local"
    block.reads, block.reduction, block.loops = [partial.output], [kept.extent], []
    block.adds_partials = True
    nest.blocks.insert(nest.blocks.index(block), partial)


def reindex(nest: Nest) -> None:
    """Copy an input of a convolution into a buffer indexed by the block's own axes, as im2col does."""
    block = _pick_plain_convolution(nest)
    if block is not None:
        _reindex(nest, block, nest.random.randrange(2))


def pad_einsum(nest: Nest) -> None:
    """Reindex both inputs of a convolution, and pad one reduction axis to a multiple of 2 or 4."""
    block = _pick_plain_convolution(nest)
    if block is None:
        return
    extents = [extent or 1 for extent in block.reduction]
    pairs = [(i, m) for i, extent in enumerate(extents) for m in (2, 4) if extent > 1 and extent % m]
    if not pairs:
        return
    axis, multiple = nest.random.choice(pairs)
    copies = [_reindex(nest, block, index) for index in range(2)]
    padding = [1] * (len(block.spatial) + len(extents))
    padding[len(block.spatial) + axis] = multiple
    nest.apply("pad_einsum", block, padding=padding)
    block.reduction[axis] = math.ceil(extents[axis] / multiple) * multiple
    for index, copy in enumerate(copies):
        (handle,) = nest.apply("get_consumers", copy, "padded")
        padded = Block(handle, list(copy.spatial), [], [copy.output], Buffer([*copy.output.shape]), handle)
        block.reads[index] = padded.output
        nest.blocks.insert(nest.blocks.index(block), padded)
        inline(nest, copy)


def pad_layout(nest: Nest) -> None:
    """Tile an axis of an elementwise block's output unevenly, with a pad value that TVM must write."""
    block = nest.any_of(b for b in nest.blocks[:-1] if not b.reduces and not b.reindexed and all(b.spatial))
    if block is None:
        return
    extents = [extent or 1 for extent in block.spatial]
    pairs = [(i, f) for i, extent in enumerate(extents) for f in (2, 3, 4) if extent > f and extent % f]
    if pairs:
        axis, factor = nest.random.choice(pairs)
        text = tiled_axis(len(extents), axis, factor)
        zero = 0 if nest.workload.output_dtype.startswith("int") else 0.0
        nest.apply("transform_layout", block, buffer=["write", 0], index_map=text, pad_value=zero)
        block.spatial[axis : axis + 1] = [math.ceil(extents[axis] / factor), factor]
        block.output.shape = list(block.spatial)
        block.pads = False


def transform_block_layout(nest: Nest) -> None:
    block = nest.any_of(b for b in nest.blocks if not (b.nested or b.reindexed) and all(b.spatial))
    if block is None:
        return
    order = nest.random.sample(range(len(block.spatial)), len(block.spatial))
    count = len(order) + len(block.reduction)
    text = index_map(count, [f"i{i}" for i in (*order, *range(len(order), count))])
    nest.apply("transform_block_layout", block, index_map=text)
    block.spatial, block.reindexed, block.pads = [block.spatial[i] for i in order], True, False


def index_map(rank: int, results: list[str]) -> str:
    return f"lambda {', '.join(f'i{i}' for i in range(rank))}: ({', '.join(results)},)"


def tiled_axis(rank: int, axis: int, factor: int, innermost: bool = False) -> str:
    results = [f"i{i} // {factor}" if i == axis else f"i{i}" for i in range(rank)]
    results.insert(rank if innermost else axis + 1, f"i{axis} % {factor}")
    return index_map(rank, results)


def _reindex(nest: Nest, block: Block, index: int) -> Block:
    (handle,) = nest.apply("reindex", block, "gather", buffer=["read", index])
    rank = _reindexed_rank(nest, block, index)
    copy = Block(handle, [None] * rank, [], [block.reads[index]], Buffer([None] * rank), handle)
    block.reads[index] = copy.output
    nest.blocks.insert(nest.blocks.index(block), copy)
    return copy


def _reindexed_rank(nest: Nest, block: Block, index: int) -> int:
    """Return the reindexed input's rank. TVM drops a unit axis from each index `position + tap`."""
    sliding = slice(1, 3) if getattr(nest.workload, "layout", None) == "NHWC" else slice(2, 4)
    pairs = zip(block.spatial[sliding], [None, *block.reduction][sliding], strict=True)
    return 4 if index == 1 else 6 - sum((position == 1) != (tap == 1) for position, tap in pairs)


def _pick_reduction(nest: Nest) -> Block | None:
    return nest.any_of(b for b in nest.blocks if b.reduction and not (b.nested or b.reindexed))


def _pick_plain_convolution(nest: Nest) -> Block | None:
    if not isinstance(nest.workload, Conv2d) or nest.workload.groups > 1:
        return None
    block = _pick_reduction(nest)
    return block if block and all(None not in read.shape for read in block.reads) else None


MOVES: dict[str, Move] = {
    "fuse_epilogue": fuse_epilogue,
    "reverse_inline": reverse_inline,
    "pad_einsum": pad_einsum,
    "reindex": reindex,
    "reindex_cache_read": reindex_cache_read,
    "pad_layout": pad_layout,
    "transform_block_layout": transform_block_layout,
    "reindex_cache_write": reindex_cache_write,
    "cache_write": cache_write,
    "rfactor": rfactor,
}
