"""Moves that change an intermediate buffer's layout, type or annotations."""

from generators.free.nest import Block, Dynamic, Move, Nest
from generators.free.rewrites import index_map, tiled_axis


def storage_align(nest: Nest) -> None:
    block = nest.any_of(b for b in _cached(nest) if b.output.rank > 1)
    if block is not None:
        axis = block.output.rank - nest.random.choice([2, 2, 2, min(3, block.output.rank)])
        factor = nest.random.choice([2, 4, 8, 16])
        offset = nest.random.choice([o for o in (0, 1, 1, 2, 4) if o < factor])
        nest.apply("storage_align", block, buffer_index=0, axis=axis, factor=factor, offset=offset)


def transform_layout(nest: Nest) -> None:
    """Tile one axis of a buffer exactly, fuse two or permute all. `rewrites.pad_layout` pads instead."""
    block = nest.any_of(b for b in nest.blocks[:-1] if not b.nested and nest.consumers(b.output))
    if block is None:
        return
    shape, rank = block.output.shape, block.output.rank
    known = [(axis, extent) for axis, extent in enumerate(shape) if extent]
    tile = nest.any_of((axis, e, f) for axis, e in known for f in (2, 3, 4) if e > f and e % f == 0)
    if tile and nest.chance(0.5):
        (axis, extent, factor), innermost = tile, nest.chance(0.5)
        text, shape[axis] = tiled_axis(rank, axis, factor, innermost), extent // factor
        shape.insert(rank if innermost else axis + 1, factor)
    elif rank > 1 and shape[-1] and not isinstance(shape[-1], Dynamic) and nest.chance(0.3):
        outer = [f"i{axis}" for axis in range(rank - 2)]
        text = index_map(rank, [*outer, f"i{rank - 2} * {shape[-1]} + i{rank - 1}"])
        shape[-2:] = [None]
    else:
        order = nest.random.sample(range(rank), rank)
        text, shape[:] = index_map(rank, [f"i{axis}" for axis in order]), [shape[axis] for axis in order]
    nest.apply("transform_layout", block, buffer=["write", 0], index_map=text)
    block.reindexed = True


def double_buffer(nest: Nest) -> None:
    block = nest.any_of(block for block in _cached(nest) if not block.reduces and not block.double_buffered)
    if block is not None:
        nest.annotate(block, "double_buffer_scope", 0)
        block.double_buffered = True


def widen(nest: Nest) -> None:
    """Give a cache a wider type with `unsafe_set_dtype`, which leaves the result the same."""
    block = nest.any_of(block for block in _cached(nest) if not (block.reduces or block.decomposed))
    if block is not None:
        dtype = nest.workload.output_dtype
        wider = "int32" if dtype.startswith("int") else "float64" if dtype == "float32" else "float32"
        nest.apply("unsafe_set_dtype", block, buffer_index=0, dtype=wider)


def declare_access(nest: Nest) -> None:
    """Declare a copy's true write region with `annotate_buffer_access`."""
    block = nest.any_of(b for b in _cached(nest) if not (b.reduces or b.decomposed or b.reindexed))
    if block is not None:
        text = index_map(block.output.rank, [f"i{axis}" for axis in range(block.output.rank)])
        nest.apply("annotate_buffer_access", block, buffer_index=0, buf_type="write", gen_new_ranges=text)


def _cached(nest: Nest) -> list[Block]:
    return [block for block in nest.blocks if block.output.scope != "global" and not block.nested]


MOVES: dict[str, Move] = {
    "storage_align": storage_align,
    "transform_layout": transform_layout,
    "double_buffer": double_buffer,
    "widen": widen,
    "declare_access": declare_access,
}
