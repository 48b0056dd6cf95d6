"""Moves for `read_at` and `write_at`, whose copies TVM itself spreads over the threads."""

from generators.free import placing
from generators.free.nest import Block, Buffer, Loop, Move, Nest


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
    (reader, index), scope = nest.random.choice(options), placing.any_scope(nest)
    anchor = nest.any_of(placing.producer_loops(reader, scope))
    if anchor is None:
        return
    (handle,) = nest.apply(
        "read_at", reader, "fetch", loop=anchor.handle, read_buffer_index=index, storage_scope=scope
    )
    source = reader.reads[index]
    reader.reads[index] = Buffer([*source.shape], scope)
    inner = reader.loops[reader.loops.index(anchor) + 1 :]
    copy = _copy(nest, handle, source, reader.reads[index], reader, anchor)
    nest.blocks.insert(nest.blocks.index(nest.under(inner[0])[0] if inner else reader), copy)


def write_at(nest: Nest) -> None:
    block = nest.any_of(placing.cacheable_results(nest))
    if block is None:
        return
    scope = placing.result_scope(nest, block)
    anchor = nest.random.choice(placing.write_back_loops(block, scope))
    (handle,) = nest.apply(
        "write_at", block, "store", loop=anchor.handle, write_buffer_index=0, storage_scope=scope
    )
    result, block.output = block.output, Buffer([*block.output.shape], scope, block)
    result.writer = None
    copy = _copy(nest, handle, block.output, result, block, anchor)
    nest.blocks.insert(nest.blocks.index(nest.under(anchor)[-1]) + 1, copy)


def _copy(nest: Nest, handle: str, source: Buffer, result: Buffer, neighbour: Block, anchor: Loop) -> Block:
    """Return the model of the new copy block, which may get a vector width or a local stage."""
    loops = neighbour.loops[: neighbour.loops.index(anchor) + 1]
    copy = Block(handle, [], [], [source], result, handle, loops, neighbour.threads, nested=True)
    if (source.is_shared or result.is_shared) and nest.chance(0.5, "vectorize"):
        nest.annotate(copy, "vector_bytes", nest.random.choice([4, 8]))
    # A local stage adds a statement, which `software_pipeline` would not count in its annotation.
    if result.is_shared and "software_pipeline" not in nest.features and nest.chance(0.5, "local_stage"):
        nest.annotate(copy, "local_stage", 1)
    return copy


MOVES: dict[str, Move] = {"read_at": read_at, "write_at": write_at}
