"""Each named operator in NumPy, written from its definition."""

import math
from collections.abc import Sequence

import ml_dtypes
import numpy as np

from repro.compilers.numpy_reference.windows import Sliding, adaptive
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
    if isinstance(op, w.Pool2d):
        sliding = Sliding(op.window, op.stride, op.padding, op.dilation, _output_size(op))
        if op.kind == "max":  # a dilated window can miss the input altogether
            return sliding.reduce(data, np.maximum, lowest(op.dtype))
        return np.asarray(sliding.reduce(data, np.add, 0.0) / sliding.counts(op.size, op.count_include_pad))
    if isinstance(op, w.Pooling):
        if op.kind == "max":
            return adaptive(data, _output_size(op), np.maximum)
        sums, counts = (
            adaptive(each, _output_size(op), np.add) for each in (data, np.ones((1, 1, *op.size)))
        )
        return np.asarray(sums / counts)
    return _convolution(op, data, others[0])


def _convolution(op: w.Convolution, data: Array, weight: Array) -> Array:
    size = _output_size(op)
    if isinstance(op, w.TransposedConv2d):
        return Sliding(op.window, op.stride, op.padding, (1, 1), op.size).scatter(data, weight, size)
    if isinstance(op, w.DepthwiseConv2d):
        weight = weight if op.layout == "NCHW" else weight.transpose(2, 3, 0, 1)
        weight = weight.reshape(op.out_channels, 1, *op.window)
    elif w.is_channels_last(op.layout):
        weight = np.moveaxis(weight, (-1, -2), (0, 1))
    stride, dilation = ((1, 1), (1, 1)) if isinstance(op, w.WinogradConv2d) else (op.stride, op.dilation)
    return Sliding(weight.shape[2:], stride, op.padding, dilation, size).convolve(data, weight)


def _filter_transform(tile: int) -> Array:
    """Return Cook-Toom's G: each point's powers over its Lagrange denominator. TVM makes row 0 positive."""
    points = _POINTS[tile]
    rows = [np.array([1, p, p * p]) / math.prod(p - q for q in points if q != p) for p in points]
    return np.array([np.abs(rows[0]), *rows[1:], [0, 0, 1]])


def _output_size(op: w.Convolution | w.Pooling) -> w.Shape:
    return w.spatial_part(op.layout, op.output_shape)
