"""Moves that multiply matrices, alone or as attention."""

import math

from generators.relax.sketch import (
    FLOAT8,
    FLOATS,
    INTEGERS,
    LONG,
    MOST_ELEMENTS,
    MOST_WORK,
    NUMBERS,
    SHORT,
    Move,
    Sketch,
    Value,
    fits,
)
from repro.model.workloads import Shape

_WIDER: dict[str, dict[str | None, int]] = {
    "float16": {None: 3, "float32": 2},
    "bfloat16": {None: 3, "float32": 2},
    "int8": {"int32": 6, "int16": 1, None: 1},
    "uint8": {"int32": 3, "uint32": 1},
    **{name: {"float16": 2, "float32": 2, "bfloat16": 1} for name in FLOAT8},
}
_TILES = {65: 3, 80: 2, 96: 1, 127: 1, 128: 2, 129: 1}  # dlight uses tensor cores above 64 along each axis
_SUBSCRIPTS = {
    1: ("i,i->", "i,j->ij", "i,ij->j"),
    2: ("ij,jk->ik", "ij,kj->ik", "ij,ij->i", "ij,j->i", "ij,ik->kj", "ij->j", "ij,jk,k->i"),
    3: ("bij,bjk->bik", "bij,bkj->bik", "bij,jk->bki", "bij,bi->bj", "bij,kij->bk"),
    4: ("bhid,bhjd->bhij", "bihd,bjhd->bhij", "bchw,kc->bkhw", "bhwc,hkc->bhwk"),
}


def accumulator(g: Sketch, dtype: str) -> str | None:
    """Draw the `out_dtype` of a sum of products."""
    return g.pick(_WIDER.get(dtype, {None: 1}))


def _matmul(g: Sketch, x: Value) -> Value:
    """Multiply by a vector, a matrix or a batch of them. A linear layer's weight is transposed first."""
    *rows, depth = x.shape
    form = g.pick({"matrix": 4, "linear": 5, "vector": 1, "batch": 3 * (x.rank > 2), "left": x.rank == 2})
    wide, count = accumulator(g, x.dtype), math.prod(rows)
    room = min(MOST_WORK / count / depth, MOST_ELEMENTS / count, MOST_ELEMENTS / depth)
    columns = g.extent(_TILES if min(count, depth, room) > 64 else LONG, room)
    if form == "left":
        weight = g.tensor([columns, rows[0]], x.dtype)
        return g.call("matmul", [weight, x], (columns, depth), wide, terms=count, out_dtype=wide)
    if form == "vector":
        return g.call("matmul", [x, g.tensor([depth], x.dtype)], rows, wide, terms=depth, out_dtype=wide)
    batch = [1 if g.chance(15) else extent for extent in rows[:-1]] if form == "batch" else []
    if form == "linear" or (batch and g.chance(50)):
        axes = [*range(len(batch)), len(batch) + 1, len(batch)] if batch else None
        weight = g.call(
            "permute_dims", [g.tensor([*batch, columns, depth], x.dtype)], (*batch, depth, columns), axes=axes
        )
    else:
        weight = g.tensor([*batch, depth, columns], x.dtype)
    y = g.call("matmul", [x, weight], (*rows, columns), wide, terms=depth, out_dtype=wide)
    return g.call("add", [y, g.tensor([columns], y.dtype)]) if g.chance(40) else y


def _rows(g: Sketch, rank: int) -> Shape:
    """Draw one token, as in decoding, or whole tiles, or any shape."""
    kind = g.pick({"any": 4, "token": 3, "tiles": 2})
    if kind == "any" or rank == 1:
        return g.shape(rank)
    rows, depth = (1, g.extent()) if kind == "token" else (g.extent(_TILES), g.extent(_TILES, 96))
    batch = g.pick({1: 3, 2: 1})
    return g.partly_dynamic([*[batch, 1][: rank - 2], rows, depth], range(rank - 1))


def _quantised_linear(g: Sketch, x: Value) -> Value:
    """Multiply by a weight that is kept in eight bits, with a scale for each row."""
    *rows, depth = x.shape
    columns = g.extent(at_most=MOST_ELEMENTS / math.prod(x.shape) * 8)
    narrow = g.tensor([columns, depth], g.pick({"int8": 3, "uint8": 1} | FLOAT8))
    scaled = g.call(
        "multiply",
        [g.call("astype", [narrow], None, x.dtype, dtype=x.dtype), g.tensor([columns, 1], x.dtype)],
    )
    weight = g.call("permute_dims", [scaled], (depth, columns))
    return g.call("matmul", [x, weight], (*rows, columns), terms=depth)


def _einsum(g: Sketch, x: Value) -> Value:
    subscripts = g.pick(_SUBSCRIPTS[x.rank])
    (first, *others), result = subscripts.split("->")[0].split(","), subscripts.split("->")[1]
    extents = dict(zip(first, x.shape, strict=True))
    for axis in "".join(others):
        extents[axis] = extents.get(axis) or g.extent(at_most=MOST_WORK / 4 / math.prod(extents.values()))
    operands = [x, *(g.tensor([extents[axis] for axis in each], x.dtype) for each in others)]
    terms = math.prod(extent for axis, extent in extents.items() if axis not in result)
    return g.call(
        "einsum", [operands], [extents[axis] for axis in result], terms=terms, subscripts=subscripts
    )


def _outer(g: Sketch, x: Value) -> Value:
    other = g.tensor([g.extent(at_most=MOST_ELEMENTS / x.shape[0])], x.dtype)
    return g.call("outer", [x, other], x.shape + other.shape)


def _attention(g: Sketch, x: Value) -> Value:
    batch, queries, heads, width = x.shape
    keys, depth = queries if g.chance(50) else g.extent(at_most=129), g.pick([width, width, 8])
    operands = [
        x,
        g.tensor([batch, keys, heads, width], x.dtype),
        g.tensor([batch, keys, heads, depth], x.dtype),
    ]
    mask = g.pick([None, None, "TopLeft", "BottomRight"])
    fits(mask != "BottomRight" or keys >= queries)  # or else some queries see no key
    if g.chance(25):
        operands.append(g.tensor([g.pick([batch, 1]), g.pick([heads, 1]), queries, keys], x.dtype))
    op = "nn.attention_bias" if len(operands) == 4 else "nn.attention"
    return g.call(op, operands, (batch, queries, heads, depth), terms=2 * keys, causal_mask=mask)


def _heads(g: Sketch, rank: int) -> Shape:
    shape = [g.pick({1: 3, 2: 1}), g.extent(at_most=65), g.extent(SHORT, 4), g.extent(at_most=64)]
    return g.partly_dynamic(shape, [1, 0])


_DTYPES = FLOATS | {"float16": 14} | dict.fromkeys(INTEGERS | FLOAT8, 1) | {"int8": 4}
MOVES = (
    Move(_matmul, 60, 14, _DTYPES, (2, 2, 2, 3, 3, 1, 4), _rows),
    Move(_quantised_linear, 6, 1, FLOATS, (2, 3), _rows),
    Move(_einsum, 8, 2, NUMBERS, tuple(_SUBSCRIPTS)),
    Move(_outer, 1, 1, NUMBERS, (1,)),
    Move(_attention, 8, 1, FLOATS, (4,), _heads),
)
