"""Placing each block: in a kernel of its own, or under a loop of its consumer or producer."""

from itertools import dropwhile, takewhile

from generators.free import tiling
from generators.free.nest import Block, Buffer, Loop, Move, Nest


def place_all(nest: Nest) -> None:
    """Place every block, consumers first, so that TVM infers a producer's region from what is read."""
    for block in reversed(list(nest.blocks)):
        if block.loops:
            continue
        consumers = nest.consumers(block.output)
        source = block.reads[0].writer if block.reads else None
        is_epilogue = source and source.reduces and not block.reduces and source.spatial == block.spatial
        if len(consumers) == 1 and (
            block.output.scope != "global" or None in block.spatial or nest.chance(0.8)
        ):
            _attach_producer(nest, block, consumers[0])
        elif source and is_epilogue and not source.reindexed and nest.chance(0.5):
            tiling.make_kernel(nest, source)
            if _write_back_loops(source, "local"):
                _attach_consumer(nest, block, source)
            else:
                _set_scope(nest, source, "global")
                tiling.make_flat_kernel(nest, block)
        elif block.pads and nest.chance(0.5, "decompose_padding"):
            nest.look_up_loops(block)
            for part in _decompose_padding(nest, block):
                part.threads = {}
                tiling.make_flat_kernel(nest, part)
        elif block.reduces or nest.chance(0.8 if is_epilogue else 0.5):
            tiling.make_kernel(nest, block)
        else:
            tiling.make_flat_kernel(nest, block)


def cache_read(nest: Nest, in_serial_loop: bool = False) -> None:
    readers = [b for b in nest.blocks if b.reads and not (b.nested or b.decomposed) and _attach_loops(b)]
    reader = nest.any_of([b for b in readers if b.reduces] * 3 + readers)
    if reader is None:
        return
    index = nest.random.randrange(len(reader.reads))
    source = reader.reads[index]
    inside = source.writer is not None and source.writer.threads is reader.threads
    # What one thread wrote can be cached only by that thread.
    scope = "local" if inside and not source.is_shared else _any_scope(nest)
    anchors, common_loop = _attach_loops(reader), None
    if source.writer and inside:
        common_loop = [loop for loop in reader.loops if loop in source.writer.loops][-1]
        anchors = [loop for loop in anchors if reader.loops.index(loop) >= reader.loops.index(common_loop)]
    anchors = [loop for loop in _usable_for(anchors, scope) if not in_serial_loop or loop.can_be_pipelined]
    if "cache_in_place" not in nest.features:
        anchors = [loop for loop in anchors if loop is not common_loop]
    if not anchors or (source.writer and source.writer.decomposed):
        return
    only = [nest.handle(reader)] if len(nest.consumers(source)) > 1 else None  # TVM would redirect them all
    (handle,) = nest.apply(
        "cache_read", reader, "cache", read_buffer_index=index, storage_scope=scope, consumer_blocks=only
    )
    cache = Block(handle, [None] * source.rank, [], [source], Buffer([*source.shape], scope), handle)
    reader.reads[index] = cache.output
    nest.blocks.insert(nest.blocks.index(reader), cache)
    anchor = nest.random.choice(anchors)
    if anchor is common_loop:  # TVM has put it there already
        _move_before(nest, cache, reader, anchor)
        return
    _compute_at(nest, cache, reader, anchor)
    if cache.output.is_shared and cache.spatial and nest.chance(0.8):
        tiling.cooperate(nest, cache)


def cache_write(nest: Nest) -> None:
    """Cache the output of a block that is already placed. `rewrites.cache_write` does so before tiling."""
    block = nest.any_of(_cacheable_results(nest))
    if block is not None:
        _attach_consumer(nest, add_write_back(nest, block, _result_scope(nest, block)), block)


def _cacheable_results(nest: Nest) -> list[Block]:
    """Return the blocks that write global memory, and have a loop under which a write-back can run."""
    return [
        block
        for block in nest.blocks
        if block.output.scope == "global"
        and not (block.nested or block.decomposed or block.reindexed)
        and None not in block.spatial
        and _write_back_loops(block, "local")
        and ("ragged_write_back" in nest.features or not any(loop.ragged for loop in block.loops))
        and not any(other.threads is block.threads for other in nest.consumers(block.output))
    ]


def add_write_back(nest: Nest, block: Block, scope: str, op: str = "cache_write", **args: str) -> Block:
    (handle,) = nest.apply(op, block, "store", write_buffer_index=0, storage_scope=scope, **args)
    result, block.output = block.output, Buffer([*block.output.shape], scope, block)
    result.writer = None
    store = Block(handle, list(block.spatial), [], [block.output], result, handle)
    nest.blocks.insert(nest.blocks.index(block) + 1, store)
    return store


def _attach_producer(nest: Nest, block: Block, consumer: Block) -> None:
    anchors = _attach_loops(consumer)
    if block.reduces:
        # Further in, or above the threads, a whole reduction would be repeated too often.
        anchors = list(takewhile(lambda loop: not loop.reduces, anchors)) or anchors[:1]
    bound = [loop for loop in anchors if loop.is_bound]
    virtual = consumer.has_virtual_threads
    scope = block.output.scope
    if scope == "global":
        scope = "local" if block.reduces and (virtual or nest.chance(0.6)) else _any_scope(nest)
    if block.reduces and scope == "local":
        anchors = anchors[anchors.index(bound[-1]) :]
    # A stage that is placed while still global gets one thread's region, so it must not be shared out.
    late = block.output.scope == "global" and not block.reduces and nest.chance(0.15)
    if not late:
        _set_scope(nest, block, scope)
    _compute_at(nest, block, consumer, nest.random.choice(_usable_for(anchors, scope)))
    _set_scope(nest, block, scope)
    others_add_up = any(b.reduces and b.threads is block.threads and b is not block for b in nest.blocks)
    if block.pads and nest.chance(0.7, "decompose_padding"):
        for part in _decompose_padding(nest, block):
            nest.look_up_loops(part)
            if block.output.is_shared and not late and nest.chance(0.8):
                tiling.cooperate(nest, part)
    elif block.output.is_shared and not late and (block.reduces or nest.chance(0.8)):
        tiling.cooperate(nest, block)
    elif block.reduction and not (block.nested or others_add_up) and nest.chance(0.7, "cross_thread"):
        tiling.reduce_across_new_axis(nest, block)


def _decompose_padding(nest: Nest, block: Block) -> tuple[Block, Block]:
    """Split a padding block into one that fills with the pad value and one that copies the interior."""
    loop = nest.own_loops(block)[0]
    (handle,) = nest.apply("decompose_padding", block, "fill", loop=loop.handle)
    fill = nest.add_initialiser(block, handle, loop)
    block.loops, block.spatial = list(fill.loops), list(fill.spatial)
    return fill, block


def _attach_consumer(nest: Nest, block: Block, source: Block) -> None:
    scope = source.output.scope
    scope = _result_scope(nest, source) if scope == "global" else scope
    _set_scope(nest, source, scope)
    anchor = nest.random.choice(_write_back_loops(source, scope))
    nest.apply("reverse_compute_at", block, loop=anchor.handle, preserve_unit_loops=True)
    nest.blocks.remove(block)
    nest.blocks.insert(nest.blocks.index(nest.under(anchor)[-1]) + 1, block)
    _enter(nest, block, source, anchor)
    if source.output.is_shared and not any(loop.kind.startswith("threadIdx") for loop in block.loops):
        tiling.cooperate(nest, block)


def _compute_at(nest: Nest, block: Block, consumer: Block, anchor: Loop) -> None:
    nest.apply("compute_at", block, loop=anchor.handle, preserve_unit_loops=True)
    _move_before(nest, block, consumer, anchor)


def _move_before(nest: Nest, block: Block, consumer: Block, anchor: Loop) -> None:
    nest.blocks.remove(block)
    inner = consumer.loops[consumer.loops.index(anchor) + 1 :]
    nest.blocks.insert(nest.blocks.index(nest.under(inner[0])[0] if inner else consumer), block)
    _enter(nest, block, consumer, anchor)


def _enter(nest: Nest, block: Block, neighbour: Block, anchor: Loop) -> None:
    """Record that the block is now under `anchor`, a loop of `neighbour`, and look up its new loops."""
    block.threads = neighbour.threads
    block.loops = neighbour.loops[: neighbour.loops.index(anchor) + 1]
    block.spatial = [None] * len(block.spatial)
    uneven = any(loop.ragged or loop.uneven for loop in neighbour.loops[len(block.loops) :])
    for loop in nest.look_up_loops(block):
        loop.uneven = uneven


def _usable_for(anchors: list[Loop], scope: str) -> list[Loop]:
    """Return the loops that suit the scope. For shared memory, every thread must reach the barriers."""
    return list(takewhile(lambda loop: not loop.uneven, anchors)) if scope.startswith("shared") else anchors


def _attach_loops(consumer: Block) -> list[Loop]:
    """Return the loops under which a producer can run. Under vthreads alone it would be host code."""
    loops = dropwhile(lambda loop: loop.kind.startswith("vthread"), consumer.kernel_loops)
    return list(takewhile(lambda loop: loop.kind != "vectorize", loops))


def _write_back_loops(source: Block, scope: str) -> list[Loop]:
    """Return the loops under which the source's result can be written back from `scope`.

    Such a loop is outside the reduction, inside every bound loop across which the scope is not shared, and
    covers a rectangular region of the result.
    """
    shared = scope.startswith("shared")

    def fits(anchor: Loop) -> bool:
        at = source.loops.index(anchor) + 1
        outside, inside = source.loops[:at], source.loops[at:]
        threads = [loop for loop in source.loops if loop.kind.startswith("threadIdx")]
        if shared and not anchor.is_bound and any(loop in outside for loop in threads):
            return False
        together = threads if shared else []
        crossed = any(loop.is_bound and not loop.reduces and loop not in together for loop in inside)
        return not crossed and not any(loop.ragged for loop in (*inside, *together))

    return list(filter(fits, takewhile(lambda loop: not loop.reduces, _attach_loops(source))))


def _result_scope(nest: Nest, block: Block) -> str:
    must_be_local = block.has_virtual_threads or not _write_back_loops(block, "shared")
    return "local" if must_be_local or nest.chance(0.6) else _any_scope(nest)


def _any_scope(nest: Nest) -> str:
    shared = [scope for scope in ("shared", "shared.dyn") if scope in nest.features]
    if shared and nest.chance(0.1, "merge_static_smem"):
        nest.pass_options.add("tirx.merge_static_smem")
    return nest.random.choice(shared) if shared and nest.chance(0.7) else "local"


def _set_scope(nest: Nest, block: Block, scope: str) -> None:
    if scope != block.output.scope:
        nest.apply("set_scope", block, buffer_index=0, storage_scope=scope)
        block.output.scope = scope


def read_at(nest: Nest) -> None:
    """Cache, with `read_at`, a global buffer that no stage of the same kernel writes."""
    readers = (block for block in nest.blocks if not (block.nested or block.decomposed))
    options = [
        (reader, index)
        for reader in readers
        for index, source in enumerate(reader.reads)
        if source.writer is None or source.writer.threads is not reader.threads
        if len(nest.consumers(source)) == 1 and source.scope == "global"
    ]
    if not options:
        return
    (reader, index), scope = nest.random.choice(options), _any_scope(nest)
    anchor = nest.any_of(_usable_for(_attach_loops(reader), scope))
    if anchor is None:
        return
    (handle,) = nest.apply(
        "read_at", reader, "fetch", loop=anchor.handle, read_buffer_index=index, storage_scope=scope
    )
    source = reader.reads[index]
    reader.reads[index] = Buffer([*source.shape], scope)
    inner = reader.loops[reader.loops.index(anchor) + 1 :]
    copy = _auto_copy(nest, handle, source, reader.reads[index], reader, anchor)
    nest.blocks.insert(nest.blocks.index(nest.under(inner[0])[0] if inner else reader), copy)


def write_at(nest: Nest) -> None:
    block = nest.any_of(_cacheable_results(nest))
    if block is None:
        return
    scope = _result_scope(nest, block)
    anchor = nest.random.choice(_write_back_loops(block, scope))
    (handle,) = nest.apply(
        "write_at", block, "store", loop=anchor.handle, write_buffer_index=0, storage_scope=scope
    )
    result, block.output = block.output, Buffer([*block.output.shape], scope, block)
    result.writer = None
    copy = _auto_copy(nest, handle, block.output, result, block, anchor)
    nest.blocks.insert(nest.blocks.index(nest.under(anchor)[-1]) + 1, copy)


def _auto_copy(
    nest: Nest, handle: str, source: Buffer, result: Buffer, neighbour: Block, anchor: Loop
) -> Block:
    """Return the model of the new copy block, which may get a vector width or a local stage."""
    loops = neighbour.loops[: neighbour.loops.index(anchor) + 1]
    copy = Block(handle, [], [], [source], result, handle, loops, neighbour.threads, nested=True)
    if (source.is_shared or result.is_shared) and nest.chance(0.5, "vectorize"):
        nest.annotate(copy, "vector_bytes", nest.random.choice([4, 8]))
    # A local stage adds a statement, which `software_pipeline` would not count in its annotation.
    if result.is_shared and "software_pipeline" not in nest.features and nest.chance(0.5, "local_stage"):
        nest.annotate(copy, "local_stage", 1)
    return copy


MOVES: dict[str, Move] = {"cache_read": cache_read, "cache_write": cache_write}
# Their copies have no loops to schedule: TVM spreads them over the threads itself.
AUTO_COPY_MOVES: dict[str, Move] = {"read_at": read_at, "write_at": write_at}
