"""Strategies for small workloads. Each is valid by construction and shrinks toward one element."""

from typing import Any, cast

from hypothesis import strategies as st

from generators.choices import sometimes, weighted
from repro.model import workloads as w

DTYPES: st.SearchStrategy[w.Dtype] = weighted({"float32": 5, "float16": 3, "int8": 1})
FLOATS: st.SearchStrategy[w.Dtype] = weighted({"float32": 5, "float16": 3})
LAYOUTS: st.SearchStrategy[w.Layout] = st.sampled_from(["NCHW", "NHWC"])
NCHW: st.SearchStrategy[w.Layout] = st.just("NCHW")
NHWC: st.SearchStrategy[w.Layout] = st.just("NHWC")
# Mostly extents with many divisors, which tiles and vectors need, and some primes.
CHANNELS = weighted({1: 2, 2: 2, 3: 2, 4: 4, 5: 1, 6: 1, 8: 3, 12: 1, 16: 1})
BATCHES = weighted({1: 6, 2: 2, 3: 1})
_POSITIONS = weighted({1: 1, 2: 2, 3: 2, 4: 4, 5: 1, 6: 2, 7: 1, 8: 3})
_WINDOWS = weighted({1: 3, 2: 2, 3: 4, 5: 1})
_STRIDES = weighted({1: 6, 2: 3, 3: 1})
_DILATIONS = weighted({1: 5, 2: 1})
_KINDS: st.SearchStrategy[w.PoolKind] = st.sampled_from(["max", "avg"])
_TILES: st.SearchStrategy[w.WinogradTile] = weighted({2: 3, 4: 1})


@st.composite
def conv2d(
    draw: st.DrawFn,
    layouts: st.SearchStrategy[w.Layout] = LAYOUTS,
    dtypes: st.SearchStrategy[w.Dtype] = DTYPES,
    groups: st.SearchStrategy[int] = weighted({1: 6, 2: 1, 3: 1}),  # noqa: B008 (strategies are immutable)
    batches: st.SearchStrategy[int] = BATCHES,
    channels: st.SearchStrategy[int] = CHANNELS,
    positions: st.SearchStrategy[int] = _POSITIONS,
) -> w.Conv2d:
    count = draw(groups)
    inputs, outputs = (count * -(-draw(channels) // count) for _ in range(2))
    fields = _sliding_window(draw, positions) | _epilogue(draw)
    return w.Conv2d(
        draw(batches), inputs, outputs, dtype=draw(dtypes), layout=draw(layouts), groups=count, **fields
    )


@st.composite
def depthwise_conv2d(draw: st.DrawFn, layouts: st.SearchStrategy[w.Layout] = LAYOUTS) -> w.DepthwiseConv2d:
    fields = _sliding_window(draw) | _epilogue(draw)
    fields["multiplier"] = draw(weighted({1: 4, 2: 1}))
    return w.DepthwiseConv2d(
        draw(BATCHES), draw(CHANNELS), dtype=draw(DTYPES), layout=draw(layouts), **fields
    )


@st.composite
def transposed_conv2d(draw: st.DrawFn) -> w.TransposedConv2d:
    def axis() -> tuple[int, ...]:
        size, window, stride = draw(st.integers(1, 4)), draw(st.integers(1, 4)), draw(_STRIDES)
        before = draw(st.integers(0, window - 1))
        after = draw(st.integers(0, min(window, (size - 1) * stride + window - before) - 1))
        return size, window, stride, before, after, draw(st.integers(0, stride - 1))

    size, window, stride, before, after, extra = zip(axis(), axis(), strict=True)
    counts = draw(BATCHES), draw(CHANNELS), draw(CHANNELS)
    return w.TransposedConv2d(
        *counts, size, window, stride, (*before, *after), extra, draw(DTYPES), **_epilogue(draw)
    )


@st.composite
def winograd_conv2d(draw: st.DrawFn, layouts: st.SearchStrategy[w.Layout] = LAYOUTS) -> w.WinogradConv2d:
    """Mostly square and of whole tiles: TOPI reads past its padded input for many other shapes."""
    tile, pad = draw(_TILES), draw(st.integers(0, 1))
    height = width = tile * draw(st.integers(1, 8 // tile))
    if draw(sometimes(10)):
        height, width = draw(_POSITIONS), draw(_POSITIONS)
    size = height + 2 - 2 * pad, width + 2 - 2 * pad
    counts = draw(weighted({1: 4, 2: 1})), draw(CHANNELS), draw(CHANNELS)
    return w.WinogradConv2d(*counts, size, (pad, pad, pad, pad), tile, draw(layouts), **_epilogue(draw))


def winograd_weight_transform() -> st.SearchStrategy[w.WinogradWeightTransform]:
    return st.builds(w.WinogradWeightTransform, CHANNELS, CHANNELS, _TILES)


@st.composite
def pool2d(draw: st.DrawFn) -> w.Pool2d:
    fields = _pool(draw) | _sliding_window(draw)
    fields["ceil_mode"] = draw(sometimes(30))
    return w.Pool2d(**fields, count_include_pad=fields["kind"] == "avg" and draw(st.booleans()))


@st.composite
def adaptive_pool2d(draw: st.DrawFn) -> w.AdaptivePool2d:
    size = draw(st.integers(1, 12)), draw(st.integers(1, 12))
    output_size = draw(st.integers(1, min(size[0], 5))), draw(st.integers(1, min(size[1], 5)))
    return w.AdaptivePool2d(**_pool(draw), size=size, output_size=output_size)


@st.composite
def global_pool2d(draw: st.DrawFn) -> w.GlobalPool2d:
    return w.GlobalPool2d(**_pool(draw), size=(draw(_POSITIONS), draw(_POSITIONS)))


def convolutions() -> st.SearchStrategy[w.Convolution]:
    mix = {conv2d(): 6, depthwise_conv2d(): 2, transposed_conv2d(): 1, winograd_conv2d(): 1}
    return cast(st.SearchStrategy[w.Convolution], weighted(mix).flatmap(lambda chosen: chosen))


def poolings() -> st.SearchStrategy[w.Pooling]:
    mix = {pool2d(): 3, global_pool2d(): 1, adaptive_pool2d(): 1}
    return cast(st.SearchStrategy[w.Pooling], weighted(mix).flatmap(lambda chosen: chosen))


def operators() -> st.SearchStrategy[w.Named]:
    mix = {convolutions(): 12, poolings(): 8, winograd_weight_transform(): 1}
    return cast(st.SearchStrategy[w.Named], weighted(mix).flatmap(lambda chosen: chosen))


def _sliding_window(draw: st.DrawFn, counts: st.SearchStrategy[int] = _POSITIONS) -> dict[str, Any]:
    """The number of window positions is drawn, and the input's size follows from it."""

    def axis() -> tuple[int, ...]:
        positions, window, stride = draw(counts), draw(_WINDOWS), draw(_STRIDES)
        dilation = draw(_DILATIONS) if window > 1 else 1
        span = w.span(window, dilation)
        padded = (positions - 1) * stride + span + draw(st.integers(0, stride - 1))
        before = after = draw(st.integers(0, (span - 1) // 2))
        if draw(sometimes(25)):
            after = draw(st.integers(0, span - 1 - before))
        return padded - before - after, window, stride, before, after, dilation

    size, window, stride, before, after, dilation = zip(axis(), axis(), strict=True)
    return {"size": size, "window": window, "stride": stride, "padding": before + after, "dilation": dilation}


def _epilogue(draw: st.DrawFn) -> dict[str, Any]:
    return {"bias": draw(sometimes(20)), "relu": draw(sometimes(10))}


def _pool(draw: st.DrawFn) -> dict[str, Any]:
    kind = draw(_KINDS)
    dtype, layout = draw(DTYPES if kind == "max" else FLOATS), draw(LAYOUTS)
    return {
        "kind": kind,
        "batch": draw(BATCHES),
        "channels": draw(CHANNELS),
        "dtype": dtype,
        "layout": layout,
    }
