"""The right answer for each named operator, in NumPy and from its definition, and inputs that expose faults.

Inputs are integers whose sums are exact in any order, so a result is compared exactly unless the operator
divides or has fractions among its constants.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from repro.model import workloads as w
from repro.model.arrays import Array, exact_magnitude
from repro.model.kernel import Kernel, Tolerance, Values

_LOWEST_EXACT = {"float32": -(1 << 24), "float16": -(1 << 11), "int8": -127}
# A quotient's relative tolerance (fast division is within 2 ulp in float32; the reference rounds too), and
# how far below the exact range its sum must stay for an error of one to be twice that tolerance.
_DIVISION = {"float32": (2.0**-21, 16), "float16": (2.0**-9, 8)}
# The interpolation points that TVM's Winograd transforms are defined by.
_POINTS = {2: (0, -1, 1), 4: (0, -1, 1, 1 / 2, -2)}


def with_reference(kernel: Kernel, workload: w.Named) -> Kernel:
    """`kernel` with input values, expected output and tolerance. Its first buffers are the inputs."""
    values, tolerance = inputs_and_tolerance(workload)
    inputs = [replace(buffer, values=v) for buffer, v in zip(kernel.buffers, values, strict=False)]
    kernel = replace(kernel, buffers=(*inputs, *kernel.buffers[len(inputs) :]), tolerance=tolerance)
    return kernel.expecting([reference(workload, list(kernel.input_arrays().values()))])


def inputs_and_tolerance(op: w.Named) -> tuple[list[Values], Tolerance]:
    if isinstance(op, w.WinogradWeightTransform):
        # The smallest term is 1/225; the sums stay below 40, so float32 rounds them by less than 1e-4.
        return [Values(-9, 9)], Tolerance(absolute=0.0 if op.tile == 2 else 2e-4)
    if isinstance(op, w.Pooling):
        if op.kind == "max":  # negative, so that padding with zeros or starting from zero shows
            return [Values(_LOWEST_EXACT[op.dtype], -1)], Tolerance()
        relative, headroom = _DIVISION[op.dtype]
        largest, one_in = exact_magnitude(op.dtype, op.terms * headroom, 1)
        return [Values(-largest, largest, one_in)], Tolerance(relative=relative)
    if isinstance(op, w.WinogradConv2d):
        largest, one_in, tolerance = _winograd_range(op)
    else:
        (largest, one_in), tolerance = exact_magnitude(op.output_dtype, op.terms + op.bias, 2), Tolerance()
    bias = [Values(-(largest**2), largest**2)] * op.bias
    return [Values(-largest, largest, one_in), Values(-largest, largest), *bias], tolerance


def reference(op: w.Named, inputs: Sequence[Array]) -> Array:
    """The output in float64, which holds every sum exactly."""
    if isinstance(op, w.WinogradWeightTransform):
        g = _filter_transform(op.tile)
        return np.asarray(np.einsum("ay,oiyx,bx->aboi", g, inputs[0].astype(np.float64), g))
    data = inputs[0].astype(np.float64)
    data = data if op.layout == "NCHW" else data.transpose(0, 3, 1, 2)
    if isinstance(op, w.Pooling):
        output = _pool(op, data) if isinstance(op, w.Pool2d) else _adaptive_pool(op, data)
    else:
        output = _convolution(op, data, inputs[1].astype(np.float64))
        output = output + inputs[2].reshape(-1, 1, 1) if op.bias else output
        output = np.maximum(output, 0) if op.relu else output
    return output if op.layout == "NCHW" else output.transpose(0, 2, 3, 1)


def _winograd_range(op: w.WinogradConv2d) -> tuple[int, int, Tolerance]:
    if op.tile == 2:
        # Every value is a multiple of 1/4, and the transforms scale a product by at most 4 * 9/4 * 9.
        return *exact_magnitude("float32", 4 * (81 * op.in_channels + op.bias), 2), Tolerance()
    # Thirds and fifteenths round. One wrong input or weight is off by 1 or more.
    largest = 3 if op.in_channels <= 128 else 1
    return largest, 1, Tolerance(absolute=min(1e-4 * largest**2 * (op.in_channels + 4), 0.25))


def _convolution(op: w.Convolution, data: Array, weight: Array) -> Array:
    if isinstance(op, w.TransposedConv2d):
        return _scatter(op, data, weight)
    if isinstance(op, w.DepthwiseConv2d):
        weight = weight if op.layout == "NCHW" else weight.transpose(2, 3, 0, 1)
        weight = weight.reshape(op.out_channels, 1, *op.window)
    elif op.layout == "NHWC":
        weight = weight.transpose(3, 2, 0, 1)
    stride, dilation = ((1, 1), (1, 1)) if isinstance(op, w.WinogradConv2d) else (op.stride, op.dilation)
    _, depth, height, width = weight.shape
    groups, size = data.shape[1] // depth, _output_size(op)
    filters = weight.reshape(groups, -1, depth, height * width)
    output = np.zeros((op.batch, groups, filters.shape[1], math.prod(size)))
    for number, tap in enumerate(_taps(_pad(data, op.padding), (height, width), stride, dilation, size)):
        output += np.ascontiguousarray(filters[..., number]) @ tap.reshape(op.batch, groups, depth, -1)
    return output.reshape(op.batch, op.out_channels, *size)


def _scatter(op: w.TransposedConv2d, data: Array, weight: Array) -> Array:
    """Each input adds a scaled filter to the output. TOPI instead dilates the input and gathers."""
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
        lowest = -128.0 if op.dtype == "int8" else float(np.finfo(op.dtype).min)
        return reduce(_pad(data, op.padding, lowest), np.maximum, lowest)
    counts = reduce(_pad(np.ones(op.size), op.padding, float(op.count_include_pad)), np.add, 0.0)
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
    """Cook-Toom's G: a row of powers per point, over its Lagrange denominator. TVM makes row 0 positive."""
    points = _POINTS[tile]
    rows = [np.array([1, p, p * p]) / math.prod(p - q for q in points if q != p) for p in points]
    return np.array([np.abs(rows[0]), *rows[1:], [0, 0, 1]])


def _taps(array: Array, window: w.Pair, stride: w.Pair, dilation: w.Pair, size: w.Pair) -> Iterator[Array]:
    """For each tap of the window, row by row, a view of what it touches at each of `size` positions."""
    for y in range(window[0]):
        for x in range(window[1]):
            strided = array[..., y * dilation[0] :: stride[0], x * dilation[1] :: stride[1]]
            yield strided[..., : size[0], : size[1]]


def _pad(array: Array, padding: w.Padding, value: float = 0.0) -> Array:
    top, left, bottom, right = padding
    widths = [(0, 0)] * (array.ndim - 2) + [(top, bottom), (left, right)]
    return np.pad(array, widths, constant_values=value)


def _output_size(op: w.Convolution | w.Pooling) -> w.Pair:
    height, width = op.output_shape[2:] if op.layout == "NCHW" else op.output_shape[1:3]
    return height, width
