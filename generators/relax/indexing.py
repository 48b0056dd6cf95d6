"""Moves that reshape, join, cut, gather, scatter or create tensors."""

import math
from typing import Any

from generators.choices import divisors
from generators.relax.sketch import (
    ANY,
    FLOATS,
    NUMBERS,
    SHORT,
    Dynamic,
    Move,
    Sketch,
    Value,
    derived,
    fits,
    product,
    static,
    with_extent,
)

_INDICES = {"int64": 3, "int32": 2}
_CREATORS = "ones zeros full ones_like zeros_like full_like eye eye_like arange hamming_window"
_MATRICES = (2, 3, 4)


def _reshape(g: Sketch, x: Value) -> Value:
    """Join neighbouring axes, and cut the result in two."""
    first = g.between(0, x.rank - 1)
    last = g.between(first, x.rank - 1)
    joined = product(x.shape[first : last + 1])
    cut = 1 if isinstance(joined, Dynamic) else g.pick(divisors(joined))
    middle = (joined,) if cut == 1 and first < last else (cut, joined if cut == 1 else joined // cut)
    shape = (*x.shape[:first], *middle, *x.shape[last + 1 :])
    written = [-1 if isinstance(n, Dynamic) and n.name is None else n for n in shape]
    fits(written.count(-1) < 2)
    return g.call("reshape", [x], shape, shape=written)


def _flatten(g: Sketch, x: Value) -> Value:
    if x.rank > 1 and g.chance(50):
        return g.call("nn.batch_flatten", [x], (x.shape[0], product(x.shape[1:])))
    return g.call("flatten", [x], (product(x.shape),))


def _unit_axis(g: Sketch, x: Value) -> Value:
    units = [at for at, extent in enumerate(x.shape) if extent == 1 and not isinstance(extent, Dynamic)]
    if units and g.chance(60):
        axis = g.pick(units)
        return g.call("squeeze", [x], with_extent(x.shape, axis), axis=[axis])
    axis = g.between(0, x.rank)
    shape = (*x.shape[:axis], 1, *x.shape[axis:])
    y = g.call("expand_dims", [x], shape, axis=[axis])
    shape = with_extent(shape, axis, g.extent(SHORT))
    return g.call("broadcast_to", [y], shape, shape=shape) if g.chance(50) else y


def _permute(g: Sketch, x: Value) -> Value:
    left = list(range(x.rank))
    axes = [left.pop(g.between(0, len(left) - 1) - 1) for _ in range(x.rank)]
    return g.call("permute_dims", [x], [x.shape[axis] for axis in axes], axes=axes)


def _concat(g: Sketch, x: Value) -> Value:
    axis, parts = g.axis(x), [x]
    for _ in range(g.pick({1: 3, 2: 1})):
        other = x if g.chance(20) else g.tensor(with_extent(x.shape, axis, g.extent(at_most=33)), x.dtype)
        parts.insert(g.between(0, len(parts)), other)
    extents = [part.shape[axis] for part in parts]
    return g.call("concat", [parts], with_extent(x.shape, axis, derived(sum(extents), *extents)), axis=axis)


def _stack(g: Sketch, x: Value) -> Value:
    axis = g.between(0, x.rank)
    return g.call(
        "stack", [[x, g.tensor(x.shape, x.dtype)]], (*x.shape[:axis], 2, *x.shape[axis:]), axis=axis
    )


def _split(g: Sketch, x: Value) -> Value:
    """Take one part, or multiply two halves, as a gated unit does."""
    axis = g.axis(x)
    extent = x.shape[axis]
    static(extent)
    if extent % 2 == 0 and x.dtype in NUMBERS and g.chance(50):
        shape = with_extent(x.shape, axis, extent // 2)
        return g.call(
            "multiply",
            [g.call("split", [x], shape, item=at, indices_or_sections=2, axis=axis) for at in (0, 1)],
        )
    cut, item = g.between(1, min(extent - 1, 33)), g.between(0, 1)
    shape = with_extent(x.shape, axis, extent - cut if item else cut)
    return g.call("split", [x], shape, item=item, indices_or_sections=[cut], axis=axis)


def _slice(g: Sketch, x: Value) -> Value:
    axis, step = g.axis(x) % x.rank, g.pick({1: 4, 2: 2, 3: 1, -1: 1, -2: 1})
    extent = x.shape[axis]
    low, high = (
        g.pick([0, 1, extent // 2, -1, -extent - 1]),
        g.pick([extent + 0, -1, extent // 2 + 1, 2**31 - 1]),
    )
    begin, end = (low, high)[:: 1 if step > 0 else -1]
    shape = with_extent(x.shape, axis, derived(len(range(extent)[begin:end:step]), extent))
    return g.call("strided_slice", [x], shape, axes=[axis], begin=[begin], end=[end], strides=[step])


def _pad(g: Sketch, x: Value) -> Value:
    mode, axes = g.pick({None: 4, "reflect": 2, "replicate": 1, "circular": 1}), g.axes(x.rank)
    most = [
        min(3, extent - (mode == "reflect") if mode else 3) * (at in axes)
        for at, extent in enumerate(x.shape)
    ]
    widths = [(g.between(0, each), g.between(0, each)) for each in most]
    shape = [derived(n + sum(each), n) if any(each) else n for n, each in zip(x.shape, widths, strict=True)]
    value = None if mode else g.pick([None, 1.0])
    return g.call(
        "nn.pad", [x], shape, pad_width=[n for each in widths for n in each], pad_mode=mode, pad_value=value
    )


def _repeat(g: Sketch, x: Value) -> Value:
    axis, times = g.axis(x), g.between(2, 3)
    shape = with_extent(x.shape, axis, derived(times * x.shape[axis], x.shape[axis]))
    if g.chance(50):
        return g.call("tile", [x], shape, repeats=with_extent((1,) * x.rank, axis, times))
    return g.call("repeat", [x], shape, repeats=times, axis=axis)


def _flip(g: Sketch, x: Value) -> Value:
    return g.call("flip", [x], axis=g.axis(x))


def _triangle(g: Sketch, x: Value) -> Value:
    return g.call(g.pick(["tril", "triu"]), [x], k=g.pick([0, 1, -1, 3]))


def _reverse_sequence(g: Sketch, x: Value) -> Value:
    batch = g.between(0, 1)
    lengths = g.tensor([x.shape[batch]], g.pick(_INDICES))
    return g.call("reverse_sequence", [x, lengths], seq_axis=1 - batch, batch_axis=batch)


def _take(g: Sketch, x: Value) -> Value:
    axis, at = g.axis(x), g.tensor([g.extent(SHORT) for _ in range(g.pick([1, 2, 0]))], g.pick(_INDICES))
    mode = g.pick({None: 3, "clip": 1, "wrap": 1})
    return g.call("take", [x, at], with_extent(x.shape, axis, *at.shape), axis=axis, mode=mode)


def _take_gradient(g: Sketch, x: Value) -> Value:
    axis, at = g.axis(x) % x.rank, g.tensor([g.extent(SHORT)], "int64")
    gradient = g.tensor(with_extent(x.shape, axis, *at.shape), x.dtype)
    return g.call("grad.take_backward", [gradient, x, at], x.shape, axis=axis)


def _gather(g: Sketch, x: Value) -> Value:
    op, count, depth = (
        g.pick(["gather_elements", "gather_nd", "index_tensor"]),
        g.extent(at_most=33),
        g.between(1, x.rank),
    )
    if op == "gather_elements":
        axis = g.axis(x)
        at = g.tensor(with_extent(x.shape, axis, count), g.pick(_INDICES))
        return g.call(op, [x, at], at.shape, axis=axis)
    if op == "index_tensor":
        return g.call(op, [x, [g.tensor([count], "int64") for _ in range(depth)]], (count, *x.shape[depth:]))
    batch = g.between(0, min(depth - 1, 1))
    at = g.tensor([*x.shape[:batch], count, depth - batch], "int64")
    return g.call(op, [x, at], (*at.shape[:-1], *x.shape[depth:]), batch_dims=batch)


def _scatter(g: Sketch, x: Value) -> Value:
    op, reduction = g.pick(["scatter_elements", "scatter_nd"]), g.pick(["update", "add", "mul", "min", "max"])
    if op == "scatter_elements":
        axis = g.axis(x)
        shape = with_extent(x.shape, axis, g.extent(at_most=x.shape[axis]))
        return g.call(
            op,
            [x, g.tensor(shape, g.pick(_INDICES)), g.tensor(shape, x.dtype)],
            axis=axis,
            reduction=reduction,
        )
    depth = g.between(1, x.rank)
    count = g.extent(at_most=min(math.prod(x.shape[:depth]), 65))
    operands = [x, g.tensor([count, depth], "int64"), g.tensor([count, *x.shape[depth:]], x.dtype)]
    return g.call(op, operands, reduction=reduction)


def _index_put(g: Sketch, x: Value) -> Value:
    count = g.extent(at_most=x.shape[0])
    indices = [g.tensor([count], "int64") for _ in x.shape]
    return g.call("index_put", [x, indices, g.tensor([count], x.dtype)], accumulate=g.chance(50))


def _slice_scatter(g: Sketch, x: Value) -> Value:
    axis, step = g.axis(x) % x.rank, g.pick([1, 2, 3])
    static(x.shape[axis])
    start = g.between(0, min(x.shape[axis] - 1, 3))
    end = g.between(max(start + 1, x.shape[axis] - 3), x.shape[axis])
    source = g.tensor(with_extent(x.shape, axis, len(range(start, end, step))), x.dtype)
    return g.call("slice_scatter", [x, source], start=start, end=end, step=step, axis=axis)


def _one_hot(g: Sketch, x: Value) -> Value:
    depth, axis = g.extent(at_most=33), g.between(0, x.rank)
    shape = (*x.shape[:axis], depth, *x.shape[axis:])
    return g.call("one_hot", [x], shape, "float64", on_value=1.0, off_value=0.0, depth=depth, axis=axis)


def _meshgrid(g: Sketch, x: Value) -> Value:
    other = g.tensor([g.extent(at_most=33)], x.dtype)
    return g.call("add", [g.call("meshgrid", [[x, other]], x.shape + other.shape, item=at) for at in (0, 1)])


def _created(g: Sketch, x: Value) -> Value:
    """Add a tensor that an operator makes from nothing, or from a shape."""
    last = x.shape[-1]
    op = g.pick(_CREATORS.split())
    if op in ("ones", "zeros"):
        made = g.call(op, [], x.shape, x.dtype, shape=x.shape, dtype=x.dtype)
    elif op == "full":
        made = g.call(op, [g.tensor([], x.dtype, g.pick([3, None]))], x.shape, shape=x.shape)
    elif op == "arange":
        made = g.call(op, [], (last,), x.dtype, start=0, end=last, step=1, dtype=x.dtype)
        fits(last < 128)
    elif op == "hamming_window":
        fits(x.dtype in FLOATS)
        static(last)
        made = g.call(
            op,
            [],
            (last,),
            x.dtype,
            window_size=last,
            periodic=g.chance(50),
            alpha=0.54,
            beta=0.46,
            dtype=x.dtype,
        )
    elif op.startswith("eye"):
        fits(x.rank == 2)
        given: dict[str, Any] = {"n": x.shape[0], "m": last, "dtype": x.dtype} if op == "eye" else {}
        made = g.call(op, [] if given else [x], x.shape, x.dtype, k=g.pick([0, 1, -1]), **given)
    else:
        made = g.call(op, [x, g.tensor([], x.dtype, 3)] if op == "full_like" else [x])
    return g.call("add", [x, made])


MOVES = (
    Move(_reshape, 2, 10, ANY),
    Move(_permute, 4, 10, ANY, (2, 3, 4, 5)),
    Move(_flatten, 0, 3, ANY),
    Move(_unit_axis, 1, 4, ANY),
    Move(_concat, 3, 7, ANY),
    Move(_stack, 1, 1, ANY),
    Move(_split, 2, 4, ANY),
    Move(_slice, 3, 6, ANY),
    Move(_pad, 5, 5, ANY),
    Move(_repeat, 2, 2, ANY),
    Move(_flip, 1, 2, ANY),
    Move(_triangle, 1, 2, ANY, _MATRICES),
    Move(_reverse_sequence, 1, 1, ANY, _MATRICES),
    Move(_take, 3, 3, ANY),
    Move(_take_gradient, 1, 0),
    Move(_gather, 3, 2, ANY),
    Move(_scatter, 3, 1, NUMBERS),
    Move(_index_put, 1, 0, NUMBERS),
    Move(_slice_scatter, 1, 1, ANY),
    Move(_one_hot, 1, 0, _INDICES, (1, 2)),
    Move(_meshgrid, 1, 1, NUMBERS, (1,)),
    Move(_created, 4, 3, NUMBERS),
)
