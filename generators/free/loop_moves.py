"""Moves on the loops of a schedule that is already bound."""

from itertools import groupby, pairwise

from generators.free.nest import Block, Buffer, Loop, Move, Nest
from generators.free.tiling import RUN_LENGTHS


def split(nest: Nest) -> None:
    loop = nest.any_of(loop for loop in nest.kernel_loops() if loop.is_plain and loop.extent != 1)
    if loop is not None:
        nest.split(loop, [nest.factor(loop.extent)])


def fuse(nest: Nest) -> None:
    pairs = (pair for chain in _perfect_nests(nest) for pair in pairwise(chain))
    pair = nest.any_of((a, b) for a, b in pairs if a.is_plain and b.is_plain and a.reduces == b.reduces)
    if pair is not None:
        nest.fuse(pair)


def reorder(nest: Nest) -> None:
    chains = (chain for chain in _perfect_nests(nest) if len(chain) > 1)
    chain = nest.any_of(chain for chain in chains if _is_free_to_reorder(nest, chain))
    if chain is not None:
        nest.reorder(nest.random.sample(chain, len(chain)))
        for loop in chain:
            loop.ragged = not loop.reduces


def vectorize(nest: Nest) -> None:
    """Vectorise a spatial loop: usually an innermost one, sometimes one around other loops."""
    options = []
    for block in nest.blocks:
        if block.reduces_across_threads or any(o.kind == "vectorize" for o in block.loops):
            continue
        inner = inner_loops(nest, block)
        loops = [loop for loop in inner if loop.is_plain and not loop.reduces and loop.extent != 1]
        options += loops[-1:] * 6 + loops[-3:]
    loop = nest.any_of(options)
    if loop is None:
        return
    # CUDA has no vector of three halves, and TVM refuses a loop whose extent may not be constant.
    lanes = [2, 2, 2, 2, 4, 4, 4, 8, *[3] * ("16" not in getattr(nest.workload, "dtype", ""))]
    if not nest.chance(0.8 * (loop.extent in lanes)):
        loop = nest.split(loop, [nest.random.choice(lanes)])[1]
    nest.set_kind(loop, "vectorize")


def unroll(nest: Nest) -> None:
    loop = nest.any_of(o for o in nest.kernel_loops() if o.is_plain and o.extent and 1 < o.extent <= 8)
    if loop is not None:
        nest.set_kind(loop, "unroll")


def unrolled_run(nest: Nest) -> None:
    """Fuse a per-thread copy's loops, split them, and unroll the inner one."""
    copies = (block for block in nest.blocks if not block.reduces)
    nests = (inner_loops(nest, block) for block in copies)
    loops = nest.any_of(loops for loops in nests if len(loops) > 1 and all(o.is_plain for o in loops))
    if loops is not None:
        nest.set_kind(nest.split(nest.fuse(loops), [nest.random.choice(RUN_LENGTHS)])[1], "unroll")


def unroll_pragma(nest: Nest) -> None:
    outermost = [block.kernel_loops[0] for block in nest.blocks]
    loop = nest.any_of(o for o in (outermost if nest.chance(0.7) else nest.kernel_loops()) if not o.annotated)
    if loop is not None:
        nest.annotate(loop, "pragma_auto_unroll_max_step", nest.random.choice([4, 16, 64]))
        if nest.chance(0.6):
            nest.annotate(loop, "pragma_unroll_explicit", 1)


def partition_hint(nest: Nest) -> None:
    loop = nest.any_of(loop for loop in nest.kernel_loops() if not loop.annotated and loop.extent != 1)
    if loop is not None:
        nest.annotate(loop, "pragma_loop_partition_hint", 1)


def unannotate(nest: Nest) -> None:
    """Remove the pragma that the previous step added, if it added one."""
    step = nest.builder.steps[-1]
    if step.op == "annotate" and step.args["ann_key"].startswith("pragma_"):
        nest.builder.add("unannotate", block_or_loop=step.args["block_or_loop"], ann_key=step.args["ann_key"])


def parallel(nest: Nest) -> None:
    """Mark a loop parallel, as a CPU schedule would. In a kernel it runs serially."""
    blocks = (block for block in nest.blocks if not (block.nested or block.reduces_across_threads))
    loops = (loop for block in blocks for loop in inner_loops(nest, block))
    loop = nest.any_of(loop for loop in loops if loop.is_plain and not loop.reduces)
    if loop is not None:
        nest.set_kind(loop, "parallel")


def unit_loop(nest: Nest) -> None:
    """Add a unit loop around a block, and perhaps vectorise, unroll or annotate it: no other move would."""
    blocks = (block for block in nest.blocks if not (block.nested or block.reduces_across_threads))
    block = nest.any_of(
        b for b in blocks if nest.own_loops(b) and all(o.kind != "vectorize" for o in b.loops)
    )
    if block is None:
        return
    loop = Loop(nest.builder.add("add_unit_loop", "unit", block_or_loop=nest.handle(block))[0], 1)
    block.loops = [*block.loops, loop]
    if nest.chance(0.4, "vectorize"):
        nest.set_kind(loop, "vectorize")
    elif nest.chance(0.4, "unroll"):
        nest.set_kind(loop, "unroll")
    if nest.chance(0.5, "partition_hint"):
        nest.annotate(loop, "pragma_loop_partition_hint", 1)


def reorder_block_iter_var(nest: Nest) -> None:
    block = nest.any_of(b for b in nest.blocks if not (b.nested or b.decomposed or b.reindexed))
    if block is not None:
        count = len(block.spatial) + len(block.reduction)
        nest.apply("reorder_block_iter_var", block, new_order=nest.random.sample(range(count), count))
        block.reindexed = True


def decompose_reduction(nest: Nest) -> None:
    block = nest.any_of(b for b in nest.blocks if b.reduction and not (b.nested or b.reduces_across_threads))
    if block is None or not any(loop.reduces for loop in block.loops):
        return
    first = next(i for i, loop in enumerate(block.loops) if loop.reduces)
    loops = [loop for loop in block.loops[: first + 1] if loop in block.kernel_loops[1:]]
    loop = nest.any_of(loops[-1:] * 3 + loops)
    if loop is not None:
        (handle,) = nest.apply("decompose_reduction", block, "init", loop=loop.handle)
        nest.add_initialiser(block, handle, loop)


def software_pipeline(nest: Nest) -> None:
    """Pipeline a loop. Stage numbers never fall in program order, and rise only at `_stage_boundaries`."""
    loop = nest.any_of(
        loop for loop in nest.kernel_loops() if loop.can_be_pipelined and _stage_boundaries(nest, loop)
    )
    # With no loop around it, a reduction becomes two statements, and TVM finds the annotation too short.
    if loop is None or _has_bare_reduction(nest, loop):
        return
    parts, cuts = _statements(nest, loop), _stage_boundaries(nest, loop)
    rises = {cut: nest.random.choice([1, 1, 1, 2, 3]) for cut in {cuts[-1], nest.random.choice(cuts)}}
    stages = [sum(rise for cut, rise in rises.items() if cut <= i) for i in range(len(parts))]
    turns = nest.random.sample(stages, len(stages)) if nest.chance(0.3) else stages
    order = sorted(range(len(parts)), key=turns.__getitem__)
    nest.annotate(loop, "software_pipeline_stage", stages)
    nest.annotate(loop, "software_pipeline_order", order)
    first = [block for part, stage in zip(parts, stages, strict=True) if stage == 0 for block in part]
    for block in first:
        if not (block.double_buffered or block.reduces or block.decomposed) and nest.chance(
            0.7, "double_buffer"
        ):
            nest.annotate(block, "double_buffer_scope", 0)
    copies = all(
        block.output.is_shared and not block.reduces and [read.scope for read in block.reads] == ["global"]
        for block in first
    )
    if copies and nest.chance(0.8, "async_copy"):
        nest.annotate(loop, "software_pipeline_async_stages", [0])
        nest.pass_options.add("tirx.use_async_copy")


def _is_free_to_reorder(nest: Nest, chain: list[Loop]) -> bool:
    blocks = nest.under(chain[0])
    is_cross_thread = any(block.reduces_across_threads for block in blocks)
    return not is_cross_thread and (len(blocks) == 1 or nest.chance(0.3))


def inner_loops(nest: Nest, block: Block) -> list[Loop]:
    """Return the block's own loops that lie inside all bound loops."""
    last = max((i for i, loop in enumerate(block.loops) if loop.is_bound), default=len(block.loops))
    return [loop for loop in nest.own_loops(block) if block.loops.index(loop) > last]


def _perfect_nests(nest: Nest) -> list[list[Loop]]:
    """Return each perfect nest of unbound loops."""
    chains: list[list[Loop]] = []
    for block in nest.blocks:
        runs = groupby(block.kernel_loops, lambda loop: None if loop.is_bound else nest.under(loop))
        chains += [list(run) for blocks, run in runs if blocks and blocks[0] is block]
    return chains


def _has_bare_reduction(nest: Nest, loop: Loop) -> bool:
    reductions = (block for block in nest.under(loop) if block.reduces and not block.decomposed)
    return any(all(o.extent == 1 for o in block.loops[block.loops.index(loop) + 1 :]) for block in reductions)


def _statements(nest: Nest, loop: Loop) -> list[list[Block]]:
    """Return the blocks under the loop, grouped by the statement of its body that holds them."""

    def statement(block: Block) -> Loop | Block:
        inner = block.loops[block.loops.index(loop) + 1 :]
        return inner[0] if inner else block

    return [list(blocks) for _, blocks in groupby(nest.under(loop), statement)]


def _stage_boundaries(nest: Nest, loop: Loop) -> list[int]:
    """Return the positions in the loop's body before which all written buffers are private to the loop."""
    parts = _statements(nest, loop)
    if any(block.reduces_across_threads for block in nest.under(loop)):
        return []

    def stays_inside(buffer: Buffer) -> bool:
        return buffer.scope != "global" and all(loop in b.loops for b in nest.consumers(buffer))

    return [i for i in range(1, len(parts)) if all(stays_inside(b.output) for p in parts[:i] for b in p)]


MOVES: dict[str, Move] = {
    "split": split,
    "fuse": fuse,
    "reorder": reorder,
    "vectorize": vectorize,
    "unroll": unroll,
    "unrolled_runs": unrolled_run,
    "unroll_pragma": unroll_pragma,
    "partition_hint": partition_hint,
    "unannotate": unannotate,
    "parallel": parallel,
    "unit_loop": unit_loop,
    "reorder_block_iter_var": reorder_block_iter_var,
}
LAST_MOVES: dict[str, Move] = {
    "decompose_reduction": decompose_reduction,
    "software_pipeline": software_pipeline,
}
