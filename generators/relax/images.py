"""Moves on images: convolutions, pools, resampling, and the norms that go by channel."""

import math
from typing import Any

from generators.choices import divisors
from generators.relax.products import accumulator
from generators.relax.sketch import (
    FLOATS,
    MOST_ELEMENTS,
    MOST_WORK,
    NUMBERS,
    Add,
    Move,
    Sketch,
    Value,
    derived,
    fits,
    static,
    with_extent,
)
from repro.model.workloads import Shape, laid_out, span, spatial_part

_CHANNELS = {
    1: 5,
    2: 3,
    3: 4,
    4: 4,
    6: 1,
    8: 3,
    12: 1,
    15: 1,
    16: 3,
    17: 1,
    32: 2,
    33: 1,
    64: 2,
    65: 1,
    128: 1,
    256: 1,
}
_SIDES = {
    1: 5,
    2: 3,
    3: 3,
    4: 3,
    5: 2,
    6: 1,
    7: 3,
    8: 3,
    9: 1,
    14: 1,
    15: 1,
    16: 1,
    17: 1,
    31: 1,
    33: 1,
    65: 1,
    129: 1,
}
_WINDOWS = {1: 5, 2: 2, 3: 6, 4: 1, 5: 1, 7: 1}
_STRIDES = {1: 6, 2: 3, 3: 1}
_DILATIONS = {1: 10, 2: 2, 3: 1}
_RANKS = (4, 4, 4, 4, 4, 4, 3, 3, 5)
_OF_PRODUCTS = FLOATS | {"int8": 4, "uint8": 1, "int32": 1}
_IEEE = {"float32": 3, "float16": 2}  # where TVM refuses bfloat16


def layout_of(g: Sketch, rank: int) -> str:
    space = "DHW"[5 - rank :]
    return f"N{space}C" if g.channels_last else f"NC{space}"


def image(g: Sketch, rank: int) -> Shape:
    """Draw an image's shape. Its batch or a side may be dynamic."""
    batch, channels = g.pick({1: 6, 2: 2, 3: 1}), g.extent(_CHANNELS)
    room = MOST_ELEMENTS / 8 / batch / channels
    size = [g.extent(_SIDES, room ** (1 / (rank - 2)))] * (rank - 2)
    if g.chance(40):
        size[-1] = g.extent(_SIDES, room / math.prod(size[1:]))
    first_side = 1 if g.channels_last else 2
    shape = laid_out(layout_of(g, rank), batch, channels, tuple(size))
    return g.partly_dynamic(shape, [0] * rank + [first_side + at for at in range(rank - 2)])


def channel_axis(g: Sketch, x: Value) -> int:
    return x.rank - 1 if g.channels_last else 1


def _parts(g: Sketch, x: Value) -> tuple[str, int, Shape]:
    """Return an image's layout, channels and size."""
    layout = layout_of(g, x.rank)
    return layout, x.shape[channel_axis(g, x)], spatial_part(layout, x.shape)


def _unless(usual: Any, value: Any) -> Any:
    """Return None for an attribute that has its default throughout, which leaves it out."""
    return None if value == usual or (isinstance(value, tuple) and set(value) == {usual}) else value


def _sliding(
    g: Sketch, size: Shape, ceil_mode: bool = False, is_pool: bool = False
) -> tuple[Shape, Shape, dict[str, Any]]:
    """Draw a window that fits. Return it with the output's size and the attributes."""
    rows: list[tuple[int, ...]] = []
    for extent in size:
        if not rows or g.chance(30):  # most windows are square
            taps, stride, dilation = g.pick(_WINDOWS), g.pick(_STRIDES), g.pick(_DILATIONS)
            before = after = g.pick([0, taps // 2, span(taps, dilation) // 2][: 2 if is_pool else 3])
            if g.chance(15):
                after = g.between(0, taps // 2)
        window = min(taps, (extent + before + after - 1) // dilation + 1)
        count = (extent + before + after - span(window, dilation) + (stride - 1) * ceil_mode) // stride + 1
        count -= ceil_mode and (count - 1) * stride >= extent + before
        rows.append((window, derived(count, extent), stride, dilation, before, after))
    windows, places, strides, dilations, leading, trailing = zip(*rows, strict=True)
    padding = _unless(0, leading + trailing)
    return (
        windows,
        places,
        {"strides": _unless(1, strides), "padding": padding, "dilation": _unless(1, dilations)},
    )


def _groups(g: Sketch, channels: int) -> int:
    static(channels)
    kind = g.pick({"plain": 6, "depthwise": 2, "grouped": 2})
    return 1 if kind == "plain" else channels if kind == "depthwise" else g.pick(divisors(channels))


def _convolution(g: Sketch, x: Value) -> Value:
    layout, channels, size = _parts(g, x)
    groups, (window, places, attributes) = _groups(g, channels), _sliding(g, size)
    terms, pixels = channels // groups * math.prod(window), x.shape[0] * math.prod(places)
    room = min(MOST_WORK / terms / pixels, MOST_ELEMENTS / pixels, MOST_ELEMENTS / terms) / groups
    filters = groups * g.extent({1: 5, 2: 1, 3: 1} if 1 < groups == channels else _CHANNELS, room)
    space = layout.strip("NC")
    kernel_layout = g.pick([f"{space}IO", f"O{space}I", f"{space}OI"]) if g.channels_last else f"OI{space}"
    extents = dict(zip(f"OI{space}", (filters, channels // groups, *window), strict=True))
    weight, wide = g.tensor([extents[axis] for axis in kernel_layout], x.dtype), accumulator(g, x.dtype)
    if g.channels_last:
        attributes |= {"data_layout": layout, "kernel_layout": kernel_layout}
    attributes |= {"groups": _unless(1, groups), "out_dtype": wide}
    shape = laid_out(layout, x.shape[0], filters, places)
    return g.call(f"nn.conv{len(size)}d", [x, weight], shape, wide, terms=terms, **attributes)


def _transposed_convolution(g: Sketch, x: Value) -> Value:
    """TVM legalises it only with the channels first."""
    channels, groups = x.shape[1], _groups(g, x.shape[1])
    rows: list[tuple[int, ...]] = []
    for extent in x.shape[2:]:
        if not rows or g.chance(30):
            window, stride, dilation = g.between(1, 4), g.pick({1: 2, 2: 4, 3: 1}), g.pick(_DILATIONS)
            pad, extra = g.between(0, (window - 1) // 2), g.between(0, stride - 1)
        count = (extent - 1) * stride + span(window, dilation) - 2 * pad + extra
        rows.append((window, derived(count, extent), stride, dilation, pad, extra))
    windows, size, strides, dilations, pads, extras = zip(*rows, strict=True)
    terms, pixels = channels // groups * math.prod(windows), x.shape[0] * math.prod(size)
    filters = g.extent(_CHANNELS, min(MOST_WORK / terms, MOST_ELEMENTS) / pixels / groups)
    weight, wide = g.tensor([channels, filters, *windows], x.dtype), accumulator(g, x.dtype)
    attributes = {
        "strides": _unless(1, strides),
        "dilation": _unless(1, dilations),
        "groups": _unless(1, groups),
    }
    attributes |= {"padding": _unless(0, pads * 2), "output_padding": _unless(0, extras), "out_dtype": wide}
    shape = (x.shape[0], groups * filters, *size)
    return g.call(f"nn.conv{len(size)}d_transpose", [x, weight], shape, wide, terms=terms, **attributes)


def _resampled(g: Sketch, op: str, x: Value, places: Shape, terms: int, **attributes: Any) -> Value:
    layout, channels, _ = _parts(g, x)
    shape = laid_out(layout, x.shape[0], channels, places)
    named = layout if g.channels_last else None
    return g.call(
        f"{op}{len(places)}d",
        [x],
        shape,
        attributes.get("out_dtype"),
        terms=terms,
        layout=named,
        **attributes,
    )


def _pool(kind: str) -> Add:
    def add(g: Sketch, x: Value) -> Value:
        ceil_mode = g.chance(25)
        window, places, attributes = _sliding(g, _parts(g, x)[2], ceil_mode, is_pool=True)
        attributes |= {"pool_size": window, "ceil_mode": ceil_mode or None}
        if kind == "avg" and attributes["padding"]:
            attributes["count_include_pad"] = g.chance(50)
        return _resampled(g, f"nn.{kind}_pool", x, places, math.prod(window), **attributes)

    return add


def _pool_gradient(g: Sketch, x: Value) -> Value:
    """TVM legalises it only with no dilation."""
    ceil_mode = g.chance(25)
    window, places, attributes = _sliding(g, x.shape[2:], ceil_mode, is_pool=True)
    fits(attributes["dilation"] is None)
    attributes |= {"pool_size": window, "ceil_mode": ceil_mode or None, "count_include_pad": g.chance(50)}
    operands = [g.tensor([*x.shape[:2], *places], x.dtype), x]
    op = f"grad.{g.pick(['avg', 'max'])}_pool2d_backward"
    return g.call(op, operands, x.shape, terms=math.prod(window), **attributes)


def _adaptive_pool(g: Sketch, x: Value) -> Value:
    size, kind = _parts(g, x)[2], g.pick({"global": 4, "even": 3, "any": 1})
    places = tuple(
        1 if kind == "global" else g.pick(divisors(n) if kind == "even" else range(1, 8)) for n in size
    )
    return _resampled(g, "nn.adaptive_avg_pool", x, places, 1, output_size=places)


def _resize(g: Sketch, x: Value) -> Value:
    size, factor = _parts(g, x)[2], g.pick([2, 3, None, None])
    places = tuple(factor * n if factor else g.extent(_SIDES, 17) for n in size)
    method = g.pick(["nearest_neighbor", "linear", "cubic"][: 1 if "int" in x.dtype else 7 - x.rank])
    attributes: dict[str, Any] = {"size": places, "method": method}
    attributes["coordinate_transformation_mode"] = g.pick(
        ["asymmetric", "half_pixel", "align_corners", "pytorch_half_pixel"]
    )
    if method == "nearest_neighbor":
        attributes["rounding_method"] = g.pick(
            ["floor", "round", "ceil", "round_prefer_floor", "round_prefer_ceil"]
        )
    if method == "cubic":
        attributes |= {"cubic_alpha": g.pick([None, -0.5]), "cubic_exclude": g.pick([None, 1])}
    wide = "float32" if x.dtype != "float32" and g.chance(10) else None
    return _resampled(g, "image.resize", x, places, 16, out_dtype=wide, **attributes)


def _grid_sample(g: Sketch, x: Value) -> Value:
    size, aligned = (g.extent(_SIDES, 9), g.extent(_SIDES, 9)), g.chance(50)
    shape = (x.shape[0], 2, *size)
    if min(size) > 1 and g.chance(50):
        theta = g.tensor([x.shape[0], 2, 3], x.dtype)
        grid = g.call("image.affine_grid", [theta], shape, size=size, align_corners=aligned)
    else:
        grid = g.tensor(shape, x.dtype)
    method, padding = g.pick(["bilinear", "nearest"]), g.pick(["zeros", "border", "reflection"])
    attributes: dict[str, Any] = {"method": method, "padding_mode": padding, "align_corners": aligned}
    return g.call("image.grid_sample", [x, grid], (*x.shape[:2], *size), terms=16, **attributes)


def _pixel_shuffle(g: Sketch, x: Value) -> Value:
    static(*x.shape[1:])
    by = g.pick([by for by in (2, 3) if x.shape[1] % by**2 == 0])
    shape = (x.shape[0], x.shape[1] // by**2, x.shape[2] * by, x.shape[3] * by)
    return g.call("nn.pixel_shuffle", [x], shape, upscale_factor=by)


def _by_channel(g: Sketch, x: Value, count: int) -> list[Value]:
    return [x, *(g.tensor([x.shape[channel_axis(g, x)]], x.dtype) for _ in range(count))]


def _bias(g: Sketch, x: Value) -> Value:
    """Add a bias as the importers do, reshaped from a vector, or else one that has the shape already."""
    axis = channel_axis(g, x)
    shape = with_extent((1,) * x.rank, axis, x.shape[axis])
    bias = (
        g.call("reshape", _by_channel(g, x, 1)[1:], shape, shape=shape)
        if g.chance(50)
        else g.tensor(shape, x.dtype)
    )
    return g.call("add", [x, bias])


def _batch_norm(g: Sketch, x: Value) -> Value:
    operands, axis, training = _by_channel(g, x, 4), channel_axis(g, x), g.chance(15)
    item = g.between(0, 2) if training else 0
    shape = operands[item].shape
    return g.call("nn.batch_norm", operands, shape, item=item, axis=axis, training=training, **affine(g))


def affine(g: Sketch) -> dict[str, Any]:
    """Draw the attributes that the norms share."""
    rare = {name: False for name in ("center", "scale") if g.chance(2)}
    return rare | {"epsilon": g.pick({None: 3, 0.001: 1})}


def _group_norm(g: Sketch, x: Value) -> Value:
    axis = channel_axis(g, x)
    static(x.shape[axis])
    attributes: dict[str, Any] = affine(g) | {
        "channel_axis": axis,
        "axes": [at for at in range(1, x.rank) if at != axis],
    }
    if g.chance(30):
        return g.call("nn.instance_norm", _by_channel(g, x, 2), **attributes)
    return g.call(
        "nn.group_norm", _by_channel(g, x, 2), num_groups=g.pick(divisors(x.shape[axis])), **attributes
    )


def _prelu(g: Sketch, x: Value) -> Value:
    static(x.shape[channel_axis(g, x)])
    return g.call("nn.prelu", _by_channel(g, x, 1), axis=channel_axis(g, x))


def _classifier(g: Sketch, x: Value) -> Value:
    """Add a network's head: a global pool, and a linear layer."""
    layout, channels, size = _parts(g, x)
    fits(x.rank > 2)
    shape = (x.shape[0], channels)
    if g.chance(50):
        flat = g.call("mean", [x], shape, axis=[at for at, axis in enumerate(layout) if axis not in "NC"])
    else:
        ones = (1,) * len(size)
        flat = g.call(
            "reshape",
            [_resampled(g, "nn.adaptive_avg_pool", x, ones, 1, output_size=ones)],
            shape,
            shape=shape,
        )
    classes = g.extent(at_most=MOST_ELEMENTS / channels / x.shape[0])
    weight = g.call("permute_dims", [g.tensor([classes, channels], x.dtype)], (channels, classes))
    return g.call("matmul", [flat, weight], (x.shape[0], classes), terms=channels)


def channels_first(g: Sketch, rank: int) -> Shape:
    g.channels_last = False
    return image(g, rank)


MOVES = (
    Move(_convolution, 110, 14, _OF_PRODUCTS, _RANKS, image),
    Move(_transposed_convolution, 16, 3, _OF_PRODUCTS, _RANKS, channels_first),
    Move(_pool("max"), 24, 8, NUMBERS, _RANKS, image),
    Move(_pool("avg"), 24, 8, FLOATS | {"int32": 1}, _RANKS, image),
    Move(_adaptive_pool, 12, 5, FLOATS, _RANKS, image),
    Move(_pool_gradient, 4, 0, FLOATS, (4,), channels_first),
    Move(_classifier, 4, 4, FLOATS, _RANKS, image),
    Move(_bias, 0, 24, NUMBERS, _RANKS),
    Move(_batch_norm, 3, 10, FLOATS, _RANKS, image),
    Move(_group_norm, 8, 4, _IEEE, _RANKS, image),
    Move(_prelu, 1, 2, _IEEE, _RANKS, image),
    Move(_resize, 8, 4, FLOATS | {"uint8": 2, "int32": 1}, (4, 4, 4, 5), image),
    Move(_grid_sample, 3, 1, FLOATS, (4,), channels_first),
    Move(_pixel_shuffle, 1, 1, FLOATS, (4,), channels_first),
)
