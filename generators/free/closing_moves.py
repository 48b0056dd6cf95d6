"""Moves whose effect on the loops a Nest does not model. A schedule ends with at most one."""

from itertools import pairwise

from generators.free.loop_moves import inner_loops
from generators.free.nest import Block, Move, Nest


def loop_partition(nest: Nest) -> None:
    """Partition a loop, nearly always one around a single block, since TVM crashes on the others."""
    alone = nest.chance(0.97)
    loops = (loop for loop in nest.kernel_loops() if loop.is_plain and loop.extent and loop.extent > 1)
    if nest.chance(0.8):
        loops = (loop for loop in loops if not loop.reduces)
    loop = nest.any_of(loop for loop in loops if (len(nest.under(loop)) == 1) == alone)
    if loop is not None and loop.extent:
        factors = [nest.random.randrange(1, loop.extent), None]
        nest.builder.add("loop_partition", "*_", loop=loop.handle, factors=factors)


def merge(nest: Nest) -> None:
    """Merge the outer loops of two independent, adjacent blocks, after splitting them to one extent."""
    pair = nest.any_of(pair for pair in pairwise(nest.blocks) if _can_merge(nest, *pair))
    if pair is not None:
        extent = nest.random.choice([1, 2, 2, 3])
        loops = [nest.builder.split(nest.own_loops(block)[0].handle, [extent, None])[0] for block in pair]
        nest.builder.add("merge", "merged", loops=loops)


def blockize(nest: Nest) -> None:
    """Blockize an inner loop. TVM requires it to cover a rectangular region, with no predicate."""
    blocks = (block for block in nest.blocks if not (block.nested or block.reduces_across_threads))
    boxes = (block for block in blocks if not any(loop.ragged or loop.fused for loop in block.loops))
    loop = nest.any_of(loop for block in boxes for loop in inner_loops(nest, block))
    if loop is not None and "imperfect" not in nest.features:
        nest.builder.add("blockize", "tile", target=loop.handle)


def cache_inplace(nest: Nest) -> None:
    """Cache a decomposed reduction's update in place: it is the only stage that reads what it writes."""
    block = nest.any_of(block for block in nest.blocks if block.decomposed and block.has_terms)
    if block is not None and not _is_in_a_pipeline(nest, block):
        nest.apply("cache_inplace", block, "*_", read_buffer_index=0, storage_scope="local")


def local_stage(nest: Nest) -> None:
    """Route a copy to shared memory through registers. TVM needs its loops serial or vectorised."""
    block = nest.any_of(
        block
        for block in nest.blocks
        if block.output.is_shared
        and not (block.reduces or block.decomposed or _is_in_a_pipeline(nest, block))
        and [read.scope for read in block.reads] == ["global"]
        and all(loop.kind not in ("unroll", "parallel") for loop in nest.own_loops(block))
    )
    if block is not None:
        nest.annotate(block, "tirx.manifest_shared_memory_local_stage", 1)


def _can_merge(nest: Nest, first: Block, second: Block) -> bool:
    mine, theirs = nest.own_loops(first), nest.own_loops(second)
    around = first.loops[: -len(mine)]
    return (
        bool(mine and theirs)
        and around == second.loops[: -len(theirs)]
        and any(loop.is_bound for loop in around)
        and all(loop.is_plain and not loop.reduces for loop in (mine[0], theirs[0]))
        and first.output not in (second.output, *second.reads)
        and not _is_in_a_pipeline(nest, first)
    )


def _is_in_a_pipeline(nest: Nest, block: Block) -> bool:
    """Whether the block is in a pipelined loop, whose annotation fixes the number of statements."""
    steps = (
        step.args for step in nest.builder.steps if step.args.get("ann_key") == "software_pipeline_stage"
    )
    return any(args["block_or_loop"] == loop.handle for args in steps for loop in block.loops)


MOVES: dict[str, Move] = {
    "loop_partition": loop_partition,
    "merge": merge,
    "blockize": blockize,
    "cache_inplace": cache_inplace,
    "local_stage": local_stage,
}
