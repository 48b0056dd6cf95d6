"""Strategies for small workloads. Each is valid by construction and shrinks toward one element."""

from typing import Any, TypeVar

from hypothesis import strategies as st
from msgspec.structs import replace

from generators.choices import sometimes, weighted
from repro.model import workloads as w

Op = TypeVar("Op", bound=w.Named)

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
_GROUPS = weighted({1: 6, 2: 1, 3: 1})
_FEW = weighted({1: 2, 2: 3, 3: 2, 4: 2})
# A matrix has few axes, so each can be longer: some just fill a warp, and some just pass it.
_LENGTHS = weighted({1: 1, 2: 1, 3: 1, 4: 3, 6: 1, 7: 1, 8: 3, 12: 1, 16: 2, 24: 1, 32: 2, 33: 1, 64: 1})
_KINDS: st.SearchStrategy[w.PoolKind] = st.sampled_from(["max", "avg"])
_TILES: st.SearchStrategy[w.WinogradTile] = weighted({2: 3, 4: 1})


@st.composite
def conv2d(
    draw: st.DrawFn,
    layouts: st.SearchStrategy[w.Layout] = LAYOUTS,
    dtypes: st.SearchStrategy[w.Dtype] = DTYPES,
    groups: st.SearchStrategy[int] = _GROUPS,
    batches: st.SearchStrategy[int] = BATCHES,
    channels: st.SearchStrategy[int] = CHANNELS,
    positions: st.SearchStrategy[int] = _POSITIONS,
) -> w.Conv2d:
    fields = _channels(draw, groups, channels) | _sliding_window(draw, positions) | _epilogue(draw)
    return w.Conv2d(draw(batches), dtype=draw(dtypes), layout=draw(layouts), **fields)


@st.composite
def conv1d(draw: st.DrawFn) -> w.Conv1d:
    fields = _channels(draw, _GROUPS, CHANNELS) | _sliding_window(draw, _LENGTHS, rank=1) | _epilogue(draw)
    fields["layout"] = draw(st.sampled_from(["NCW", "NWC"]))
    return w.Conv1d(draw(BATCHES), dtype=draw(DTYPES), **fields)


@st.composite
def conv3d(draw: st.DrawFn) -> w.Conv3d:
    fields = _channels(draw, _GROUPS, _FEW) | _sliding_window(draw, _FEW, st.integers(1, 3), rank=3)
    fields["layout"] = draw(st.sampled_from(["NCDHW", "NDHWC"]))
    return w.Conv3d(draw(BATCHES), dtype=draw(DTYPES), **fields, **_epilogue(draw))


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
    """Draw mostly square outputs of whole tiles: TOPI reads past its padded input for many other shapes."""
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


@st.composite
def dense(draw: st.DrawFn) -> w.Dense:
    return w.Dense(draw(CHANNELS), draw(_LENGTHS), draw(_LENGTHS), draw(DTYPES), **_epilogue(draw))


def batch_matmul() -> st.SearchStrategy[w.BatchMatmul]:
    extents = _FEW, CHANNELS, _LENGTHS, _LENGTHS
    return st.builds(w.BatchMatmul, *extents, DTYPES, sometimes(25), weighted({True: 1, False: 1}))


def normalisation(operator: type[Op]) -> st.SearchStrategy[Op]:
    along_columns = st.builds(operator, BATCHES, CHANNELS, _LENGTHS, FLOATS)
    if operator is w.RMSNorm:  # TOPI raises for any axis but the last
        return along_columns
    along_rows = st.builds(operator, BATCHES, _LENGTHS, CHANNELS, FLOATS, st.just(1))
    return _mixed({along_columns: 3, along_rows: 1})


def convolutions() -> st.SearchStrategy[w.Convolution]:
    return _mixed({conv2d(): 6, depthwise_conv2d(): 2, transposed_conv2d(): 1, winograd_conv2d(): 1})


def poolings() -> st.SearchStrategy[w.Pooling]:
    return _mixed({pool2d(): 3, global_pool2d(): 1, adaptive_pool2d(): 1})


def neighbours() -> st.SearchStrategy[w.Named]:
    """Draw one of the operators that surround two-dimensional convolutions and pools in a model."""
    norms = {normalisation(w.Softmax): 2, normalisation(w.LayerNorm): 1, normalisation(w.RMSNorm): 1}
    return _mixed({dense(): 2, batch_matmul(): 2, conv1d(): 1, conv3d(): 1, **norms})


def operators() -> st.SearchStrategy[w.Named]:
    mix = {convolutions(): 12, poolings(): 8, neighbours(): 10, winograd_weight_transform(): 1}
    return _mixed(mix).flatmap(variations)


@st.composite
def variations(draw: st.DrawFn, op: Op) -> Op:
    """Draw `op`, sometimes with bfloat16, a float32 accumulator or a dynamic batch."""
    changes: dict[str, Any] = {}
    if getattr(op, "dtype", None) == "float16":
        if not isinstance(op, w.LayerNorm) and draw(sometimes(30)):
            changes["dtype"] = "bfloat16"
        if hasattr(op, "accumulator") and draw(sometimes(25)):
            changes["accumulator"] = "float32"
    if hasattr(op, "dynamic_batch") and draw(sometimes(10)):
        changes["dynamic_batch"] = True
    return replace(op, **changes)


def _mixed(weights: dict[Any, int]) -> st.SearchStrategy[Any]:
    return weighted(weights).flatmap(lambda chosen: chosen)


def _channels(
    draw: st.DrawFn, groups: st.SearchStrategy[int], counts: st.SearchStrategy[int]
) -> dict[str, Any]:
    count = draw(groups)
    inputs, outputs = (count * -(-draw(counts) // count) for _ in range(2))
    return {"in_channels": inputs, "out_channels": outputs, "groups": count}


def _sliding_window(
    draw: st.DrawFn,
    counts: st.SearchStrategy[int] = _POSITIONS,
    windows: st.SearchStrategy[int] = _WINDOWS,
    rank: int = 2,
) -> dict[str, Any]:
    """Draw a sliding window's fields. The input's size follows from the drawn number of positions."""

    def axis() -> tuple[int, ...]:
        positions, window, stride = draw(counts), draw(windows), draw(_STRIDES)
        dilation = draw(_DILATIONS) if window > 1 else 1
        span = w.span(window, dilation)
        padded = (positions - 1) * stride + span + draw(st.integers(0, stride - 1))
        before = after = draw(st.integers(0, (span - 1) // 2))
        if draw(sometimes(25)):
            after = draw(st.integers(0, span - 1 - before))
        return padded - before - after, window, stride, before, after, dilation

    size, window, stride, before, after, dilation = zip(*(axis() for _ in range(rank)), strict=True)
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
