"""Each reference against a naive loop over its definition, and the promises made of inputs and tolerances."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generators import workloads as strategies
from repro.execute.compare import compare
from repro.execute.reference import inputs_and_tolerance, reference, with_reference
from repro.model import workloads as w
from repro.model.kernel import Buffer, Kernel

seeded = settings(max_examples=40, derandomize=True, deadline=None)


def kernel_for(op):
    dtypes = [getattr(op, "dtype", "float32")] * 2 + [op.output_dtype]
    inputs = [Buffer(f"in{i}", "input", dtypes[i], shape) for i, shape in enumerate(op.input_shapes)]
    return with_reference(
        Kernel("", (*inputs, Buffer("out", "output", op.output_dtype, op.output_shape)), ()), op
    )


def both(op):
    """The inputs, data in NCHW, and the reference's answer in NCHW."""
    inputs = list(kernel_for(op).input_arrays().values())
    answer, inputs = reference(op, inputs), [array.astype(np.float64) for array in inputs]
    assert answer.shape == op.output_shape
    if op.layout == "NHWC":
        inputs[0], answer = inputs[0].transpose(0, 3, 1, 2), answer.transpose(0, 3, 1, 2)
    return inputs, answer


def window(op, y, x):
    """(tap row, tap column, input row, input column) for output (y, x); the input may lie outside."""
    taps, stride = getattr(op, "window", (3, 3)), getattr(op, "stride", (1, 1))
    dilation = getattr(op, "dilation", (1, 1))
    for i, j in np.ndindex(taps):
        yield (
            i,
            j,
            y * stride[0] + i * dilation[0] - op.padding[0],
            x * stride[1] + j * dilation[1] - op.padding[1],
        )


def inside(op, row, column):
    return 0 <= row < op.size[0] and 0 <= column < op.size[1]


def finish(op, inputs, f, total):
    total += inputs[2].flat[f] if op.bias else 0
    return max(total, 0) if op.relu else total


@seeded
@given(strategies.conv2d(channels=st.integers(1, 4)) | strategies.winograd_conv2d())
def test_convolution(op):
    inputs, answer = both(op)
    groups = getattr(op, "groups", 1)
    depth = op.in_channels // groups
    for n, f, y, x in np.ndindex(answer.shape):
        first, total = f // (op.out_channels // groups) * depth, 0
        for c, (i, j, row, column) in itertools.product(range(depth), window(op, y, x)):
            if inside(op, row, column):
                weight = inputs[1][f, c, i, j] if op.layout == "NCHW" else inputs[1][i, j, c, f]
                total += inputs[0][n, first + c, row, column] * weight
        assert answer[n, f, y, x] == finish(op, inputs, f, total)


@seeded
@given(strategies.depthwise_conv2d())
def test_depthwise_convolution(op):
    inputs, answer = both(op)
    for n, f, y, x in np.ndindex(answer.shape):
        c, m = divmod(f, op.multiplier)
        taps = inputs[1][c, m] if op.layout == "NCHW" else inputs[1][:, :, c, m]
        total = sum(inputs[0][n, c, r, s] * taps[i, j] for i, j, r, s in window(op, y, x) if inside(op, r, s))
        assert answer[n, f, y, x] == finish(op, inputs, f, total)


@seeded
@given(strategies.transposed_conv2d())
def test_transposed_convolution(op):
    inputs, answer = both(op)
    for n, f, y, x in np.ndindex(answer.shape):
        total = 0
        for i, j in np.ndindex(op.window):
            row, off_row = divmod(y + op.padding[0] - i, op.stride[0])
            column, off_column = divmod(x + op.padding[1] - j, op.stride[1])
            if not off_row and not off_column and inside(op, row, column):
                total += sum(inputs[0][n, :, row, column] * inputs[1][:, f, i, j])
        assert answer[n, f, y, x] == finish(op, inputs, f, total)


@settings(seeded, max_examples=120)
@given(strategies.pool2d())
def test_pool(op):
    (data,), answer = both(op)
    lowest = np.iinfo("int8").min if op.dtype == "int8" else np.finfo(op.dtype).min
    for n, c, y, x in np.ndindex(answer.shape):
        places = [(row, column) for _, _, row, column in window(op, y, x)]
        values = [data[n, c, row, column] for row, column in places if inside(op, row, column)]
        padded = sum(r < op.size[0] + op.padding[2] and s < op.size[1] + op.padding[3] for r, s in places)
        mean = sum(values) / max(padded if op.count_include_pad else len(values), 1)
        assert answer[n, c, y, x] == (max(values, default=float(lowest)) if op.kind == "max" else mean)


@seeded
@given(strategies.adaptive_pool2d() | strategies.global_pool2d())
def test_adaptive_and_global_pool(op):
    (data,), answer = both(op)
    for n, c, *position in np.ndindex(answer.shape):
        rows, columns = (
            range(math.floor(i * size / count), math.ceil((i + 1) * size / count))
            for i, size, count in zip(position, op.size, answer.shape[2:], strict=True)
        )
        values = [data[n, c, row, column] for row in rows for column in columns]
        assert answer[n, c, *position] == (max(values) if op.kind == "max" else sum(values) / len(values))


@pytest.mark.parametrize(
    ("tile", "g"),
    [
        (2, np.array([[2, 0, 0], [1, -1, 1], [1, 1, 1], [0, 0, 2]]) / 2),
        (4, np.array([[15, 0, 0], [-5, 5, -5], [5, 5, 5], [-16, -8, -4], [1, -2, 4], [0, 0, 15]]) / 15),
    ],
)
def test_winograd_weight_transform(tile, g):
    op = w.WinogradWeightTransform(3, 2, tile)
    (weight,) = kernel_for(op).input_arrays().values()
    answer = reference(op, [weight])
    for a, b, f, c in np.ndindex(op.output_shape):
        total = sum(g[a, i] * weight[f, c, i, j] * g[b, j] for i, j in np.ndindex(3, 3))
        assert answer[a, b, f, c] == pytest.approx(total, abs=1e-12)


@pytest.mark.parametrize(("dtype", "exact"), [("float16", 2**11), ("float32", 2**24), ("int8", 2**31 - 1)])
@pytest.mark.parametrize("channels", [1, 7, 227, 512, 4096])
def test_no_order_of_summation_can_round(dtype, exact, channels):
    op = w.Conv2d(1, channels, 2, (3, 3), (3, 3), dtype=dtype, bias=True)
    kernel = kernel_for(op)
    magnitudes = [np.abs(array.astype(np.float64)) for array in kernel.input_arrays().values()]
    assert 0 < reference(op, magnitudes).max() <= exact
    assert kernel.tolerance.absolute == kernel.tolerance.relative == 0


def test_max_pooling_sees_a_stray_zero():
    (data,) = kernel_for(w.GlobalPool2d("max", 1, 4, (8, 8), "float16")).input_arrays().values()
    assert data.max() < 0
    assert len(np.unique(data)) > 200


@pytest.mark.parametrize(("dtype", "ulps"), [("float32", 2), ("float16", 1)])
@pytest.mark.parametrize("side", [1, 2, 3, 7, 16, 56])
def test_an_average_may_round_but_its_sum_may_not_be_off_by_one(dtype, ulps, side):
    op = w.GlobalPool2d("avg", 1, 64, (side, side), dtype)
    kernel = kernel_for(op)
    exact = reference(op, list(kernel.input_arrays().values()))
    rounded = exact.astype(dtype)
    assert compare(kernel, {"out": rounded + ulps * np.spacing(rounded) * (exact != 0)}).outcome == "pass"
    wrong = compare(kernel, {"out": (exact + 1 / side**2).astype(dtype)}).evidence.mismatch
    assert wrong.differing == wrong.total


@pytest.mark.parametrize("channels", [1, 128, 2048])
def test_winograd_tolerates_less_than_one_wrong_term(channels):
    assert inputs_and_tolerance(w.WinogradConv2d(1, channels, 1, (6, 6), tile=2))[1].absolute == 0
    assert 0 < inputs_and_tolerance(w.WinogradConv2d(1, channels, 1, (6, 6), tile=4))[1].absolute <= 0.25
