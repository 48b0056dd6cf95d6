"""Each named operator in NumPy, written from its definition."""

import math
from collections.abc import Iterator, Sequence

import ml_dtypes
import numpy as np

from repro.model import workloads as w
from repro.model.arrays import Array

# The interpolation points that TVM's Winograd transforms are defined by.
_POINTS = {2: (0, -1, 1), 4: (0, -1, 1, 1 / 2, -2)}


def reference(op: w.Named, inputs: Sequence[Array]) -> Array:
    """Return the operator's output in float64, which holds every sum exactly."""
    data, *others = (array.astype(np.float64) for array in inputs)
    if isinstance(op, w.WinogradWeightTransform):
        g = _filter_transform(op.tile)
        return np.asarray(np.einsum("ay,oiyx,bx->aboi", g, data, g))
    if isinstance(op, w.Normalisation):
        return _normalised(op, data, *(along_axis(op, each) for each in others))
    if isinstance(op, w.BatchMatmul):
        first = data.swapaxes(1, 2) if op.transpose_a else data
        return first @ (others[0].swapaxes(1, 2) if op.transpose_b else others[0])
    if isinstance(op, w.Dense):
        output = data @ others[0].T
    elif w.is_channels_last(op.layout):
        output = np.moveaxis(_channels_first(op, np.moveaxis(data, -1, 1), others), 1, -1)
    else:
        output = _channels_first(op, data, others)
    output = output + others[1] if getattr(op, "bias", False) else output
    return np.maximum(output, 0) if getattr(op, "relu", False) else output


def along_axis(op: w.Normalisation, vector: Array) -> Array:
    """Return a norm's weight or bias, shaped to broadcast over its data."""
    return vector.astype(np.float64).reshape(-1, *[1] * (2 - op.axis))


def lowest(dtype: str) -> float:
    return -128.0 if dtype == "int8" else float(ml_dtypes.finfo(dtype).min)  # type: ignore[no-untyped-call]


def _normalised(op: w.Normalisation, data: Array, weight: Array | int = 1, bias: Array | int = 0) -> Array:
    if isinstance(op, w.Softmax):
        powers = np.exp(data - data.max(op.axis, keepdims=True))
        return np.asarray(powers / powers.sum(op.axis, keepdims=True))
    centred = data - data.mean(op.axis, keepdims=True) if isinstance(op, w.LayerNorm) else data
    spread = np.sqrt((centred**2).mean(op.axis, keepdims=True) + w.EPSILON)
    return np.asarray(centred / spread * weight + bias)


def _channels_first(op: w.Convolution | w.Pooling, data: Array, others: Sequence[Array]) -> Array:
    if isinstance(op, w.Pooling):
        return _pool(op, data) if isinstance(op, w.Pool2d) else _adaptive_pool(op, data)
    return _convolution(op, data, others[0])


def _convolution(op: w.Convolution, data: Array, weight: Array) -> Array:
    if isinstance(op, w.TransposedConv2d):
        return _scatter(op, data, weight)
    if isinstance(op, w.DepthwiseConv2d):
        weight = weight if op.layout == "NCHW" else weight.transpose(2, 3, 0, 1)
        weight = weight.reshape(op.out_channels, 1, *op.window)
    elif w.is_channels_last(op.layout):
        weight = np.moveaxis(weight, (-1, -2), (0, 1))
    stride, dilation = ((1, 1), (1, 1)) if isinstance(op, w.WinogradConv2d) else (op.stride, op.dilation)
    depth, window = weight.shape[1], weight.shape[2:]
    groups, size = data.shape[1] // depth, _output_size(op)
    filters = weight.reshape(groups, -1, depth, math.prod(window))
    output = np.zeros((op.batch, groups, filters.shape[1], math.prod(size)))
    for number, tap in enumerate(_taps(_pad(data, op.padding), window, stride, dilation, size)):
        output += np.ascontiguousarray(filters[..., number]) @ tap.reshape(op.batch, groups, depth, -1)
    return output.reshape(op.batch, op.out_channels, *size)


def _scatter(op: w.TransposedConv2d, data: Array, weight: Array) -> Array:
    """Compute a transposed convolution by scattering, unlike TOPI, which dilates the input and gathers."""
    height, width = _output_size(op)
    output = np.zeros((op.batch, op.out_channels, *w.padded_size((height, width), op.padding)))
    filters = weight.reshape(op.in_channels, op.out_channels, -1)
    for number, tap in enumerate(_taps(output, op.window, op.stride, (1, 1), op.size)):
        tap += np.einsum("nihw,io->nohw", data, filters[..., number], optimize=True)
    return output[..., op.padding[0] :, op.padding[1] :][..., :height, :width]


def _pool(op: w.Pool2d, data: Array) -> Array:
    overhang = 0, 0, *op.stride  # room for ceil_mode's last window, which never counts as padding

    def reduce(padded: Array, combine: np.ufunc, nothing: float) -> Array:
        size = _output_size(op)
        result = np.full((*padded.shape[:-2], *size), nothing)
        for tap in _taps(_pad(padded, overhang, nothing), op.window, op.stride, op.dilation, size):
            combine(result, tap, out=result)
        return result

    if op.kind == "max":  # a dilated window can miss the input altogether
        return reduce(_pad(data, op.padding, lowest(op.dtype)), np.maximum, lowest(op.dtype))
    counts = reduce(_pad(np.ones((1, 1, *op.size)), op.padding, float(op.count_include_pad)), np.add, 0.0)
    return np.asarray(reduce(_pad(data, op.padding), np.add, 0.0) / np.maximum(counts, 1))


def _adaptive_pool(op: w.AdaptivePool2d | w.GlobalPool2d, data: Array) -> Array:
    combine = np.maximum if op.kind == "max" else np.add
    lengths = []
    for size, count in zip(op.size, _output_size(op), strict=True):
        bounds = [(i * size // count, -(-(i + 1) * size // count)) for i in range(count)]
        # This takes axis 2 away and appends the result, so two rounds restore the order.
        data = np.stack([combine.reduce(data[:, :, start:end], axis=2) for start, end in bounds], axis=-1)
        lengths.append([end - start for start, end in bounds])
    return data if op.kind == "max" else np.asarray(data / np.outer(lengths[0], lengths[1]))


def _filter_transform(tile: int) -> Array:
    """Return Cook-Toom's G: each point's powers over its Lagrange denominator. TVM makes row 0 positive."""
    points = _POINTS[tile]
    rows = [np.array([1, p, p * p]) / math.prod(p - q for q in points if q != p) for p in points]
    return np.array([np.abs(rows[0]), *rows[1:], [0, 0, 1]])


def _taps(
    array: Array, window: w.Shape, stride: w.Shape, dilation: w.Shape, size: w.Shape
) -> Iterator[Array]:
    """Yield for each tap of the window, row by row, a view of what it touches at each of `size` positions."""
    for tap in np.ndindex(window):
        starts = (at * apart for at, apart in zip(tap, dilation, strict=True))
        cuts = [slice(start, start + size[i] * stride[i], stride[i]) for i, start in enumerate(starts)]
        yield array[:, :, *cuts]


def _pad(array: Array, padding: w.Shape, value: float = 0.0) -> Array:
    rank = array.ndim - 2
    widths = [(0, 0), (0, 0), *zip(padding[:rank], padding[rank:], strict=True)]
    return np.pad(array, widths, constant_values=value)


def _output_size(op: w.Convolution | w.Pooling) -> w.Shape:
    return w.spatial_part(op.layout, op.output_shape)
