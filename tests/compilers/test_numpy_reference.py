"""Each reference against a naive loop over its definition, and what the inputs and tolerances guarantee."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from generators import workloads as strategies
from repro.compilers.numpy_reference import input_sets, inputs_and_tolerance, reference
from repro.devices.outputs import compare
from repro.model import workloads as w
from repro.model.kernel import Buffer, Kernel

seeded = settings(max_examples=40, derandomize=True, deadline=None)


def kernel_for(op):
    dtypes = [getattr(op, "dtype", "float32")] * 2 + [op.output_dtype]
    inputs = [Buffer(f"in{i}", "input", dtypes[i], shape) for i, shape in enumerate(op.input_shapes)]
    kernel = Kernel("", (*inputs, Buffer("out", "output", op.output_dtype, op.output_shape)), ())
    return input_sets(kernel, op)[0].applied_to(kernel)


def inputs_of(op):
    return [array.astype(np.float64) for array in kernel_for(op).input_arrays().values()]


def both(op):
    """The inputs, data in NCHW, and the reference in NCHW."""
    inputs = inputs_of(op)
    answer = reference(op, inputs)
    assert answer.shape == op.output_shape
    if op.layout == "NHWC":
        inputs[0], answer = inputs[0].transpose(0, 3, 1, 2), answer.transpose(0, 3, 1, 2)
    return inputs, answer


def ulps_away(array, ulps):
    """Further from zero by that many representable numbers, or nearer if it is negative. Zeros stay."""
    bits = array.view(f"int{8 * array.itemsize}")
    return (bits + ulps * (array != 0)).astype(bits.dtype).view(array.dtype)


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


@settings(seeded, max_examples=20)
@given(strategies.conv1d() | strategies.conv3d())
def test_convolution_of_one_or_three_axes(op):
    inputs = inputs_of(op)
    data, weight, answer = inputs[0], inputs[1], reference(op, inputs)
    if op.layout.endswith("C"):
        data, answer = np.moveaxis(data, -1, 1), np.moveaxis(answer, -1, 1)
        weight = weight.transpose(-1, -2, *range(len(op.size)))
    depth = op.in_channels // op.groups
    for n, f, *position in np.ndindex(answer.shape):
        first, total = f // (op.out_channels // op.groups) * depth, 0
        for tap in np.ndindex(op.window):
            at = [p * op.stride[i] + tap[i] * op.dilation[i] - op.padding[i] for i, p in enumerate(position)]
            if all(0 <= index < extent for index, extent in zip(at, op.size, strict=True)):
                total += sum(data[n, first + c, *at] * weight[f, c, *tap] for c in range(depth))
        assert answer[n, f, *position] == finish(op, inputs, f, total)


def test_dense():
    op = w.Dense(2, 5, 3, bias=True, relu=True)
    data, weight, _ = inputs = inputs_of(op)
    sums = [[finish(op, inputs, f, sum(data[n] * weight[f])) for f in range(3)] for n in range(2)]
    assert reference(op, inputs).tolist() == sums


@pytest.mark.parametrize("first", ["bik", "bki"])
@pytest.mark.parametrize("second", ["bkj", "bjk"])
def test_batch_matmul(first, second):
    op = w.BatchMatmul(2, 3, 4, 5, transpose_a=first == "bki", transpose_b=second == "bjk")
    inputs = inputs_of(op)
    assert np.array_equal(reference(op, inputs), np.einsum(f"{first},{second}->bij", *inputs))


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


@pytest.mark.parametrize(
    ("dtype", "exact"), [("bfloat16", 2**8), ("float16", 2**11), ("float32", 2**24), ("int8", 2**31 - 1)]
)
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


@pytest.mark.parametrize(("dtype", "ulps"), [("float32", 2), ("float16", 1), ("bfloat16", 1)])
@pytest.mark.parametrize("side", [1, 2, 3, 7, 16, 56])
def test_an_average_may_round_but_its_sum_may_not_be_off_by_one(dtype, ulps, side):
    op = w.GlobalPool2d("avg", 1, 64, (side, side), dtype)
    kernel = kernel_for(op)
    exact = reference(op, list(kernel.input_arrays().values()))
    rounded = exact.astype(dtype)
    assert compare(kernel, {"out": ulps_away(rounded, ulps)}).outcome == "pass"
    wrong = compare(kernel, {"out": (exact + 1 / side**2).astype(dtype)}).evidence.mismatch
    assert wrong.differing == wrong.total


@pytest.mark.parametrize("channels", [1, 128, 2048])
def test_winograd_tolerates_less_than_one_wrong_term(channels):
    assert inputs_and_tolerance(w.WinogradConv2d(1, channels, 1, (6, 6), tile=2))[1].absolute == 0
    assert 0 < inputs_and_tolerance(w.WinogradConv2d(1, channels, 1, (6, 6), tile=4))[1].absolute <= 0.25


def test_an_empty_window_has_no_maximum_in_bfloat16():
    kernel = kernel_for(
        w.Pool2d("max", 1, 1, (1, 1), (1, 2), padding=(0, 1, 0, 2), dilation=(1, 2), dtype="bfloat16")
    )
    (only,) = kernel.input_arrays()["in0"].ravel()
    assert compare(kernel, {"out": np.array([-np.inf, only], "bfloat16")}).outcome == "pass"
    assert compare(kernel, {"out": np.array([-np.inf, only + 1], "bfloat16")}).outcome == "fault"


def as_a_gpu_might(op, inputs, sign=0, lost=None, one_pass=False):
    """TOPI's formula, rounding each step, with each inexact function as far off as fast math allows.

    `lost` is (which sum, counted in program order; which of its terms is left out).
    """
    data, *others = (np.moveaxis(inputs[0], op.axis, -1), *inputs[1:])
    sums = itertools.count()

    def total(terms):
        if lost and lost[0] == next(sums):
            terms = terms * (np.arange(op.terms) != lost[1]).astype(terms.dtype)
        return np.add.accumulate(terms, -1)[..., -1:]

    def off(array, ulps):
        return ulps_away(array, sign * (ulps if array.dtype == "float32" else 0))

    if isinstance(op, w.Softmax):
        shifted = data - data.max(-1, keepdims=True)
        powers = np.exp(shifted.astype(np.float64)).astype(op.dtype)
        ulps = (shifted != 0) * (1 + np.abs(shifted).astype(int) * 1.2).astype(int)
        out = off(off(powers, ulps) / total(off(powers, -ulps)), 1)
    else:
        data, count = data.astype(np.float32), np.float32(op.terms)
        mean = off(total(data) / count, 1) if isinstance(op, w.LayerNorm) else np.float32(0)
        spread = off(total(np.square(data if one_pass else data - mean)) / count, -1) - one_pass * mean**2
        out = (data - mean) * off(1 / np.sqrt(spread + np.float32(1e-5)), 1)
        out = (
            out.astype(op.dtype) * others[0] + others[1] if others[1:] else out * others[0].astype(out.dtype)
        )
    return np.moveaxis(out.astype(op.dtype), -1, op.axis)


NORMALISATIONS = [
    kind(2, *((8, length) if axis == 2 else (length, 8)), dtype, axis)
    for kind in (w.Softmax, w.LayerNorm, w.RMSNorm)
    for dtype in ("float32", "float16", "bfloat16")
    for length, axis in ((1, 2), (2, 1), (3, 2), (7, 1), (15, 2), (64, 2), (256, 2), (2048, 2))
    if dtype != "bfloat16" or kind is w.RMSNorm or (kind is w.Softmax and length <= 256)
]


@pytest.mark.parametrize("op", NORMALISATIONS, ids=lambda op: f"{type(op).__name__}-{op.dtype}-{op.terms}")
def test_a_normalisation_may_round_but_not_lose_a_term(op):
    kernel = kernel_for(op)
    inputs = list(kernel.input_arrays().values())

    def outcome(**how):
        with np.errstate(all="ignore"):
            return compare(kernel, {"out": as_a_gpu_might(op, inputs, **how)}).outcome

    for sign, one_pass in itertools.product((-1, 0, 1), (False, True)):
        assert outcome(sign=sign, one_pass=one_pass) == "pass"
    # Where inputs are thinned, only the terms that are not zero can be missed.
    present = np.flatnonzero(np.moveaxis(inputs[0], op.axis, -1).any((0, 1)))
    if op.terms > 1 and not (isinstance(op, w.LayerNorm) and op.dtype == "float16" and op.terms > 256):
        for lost in itertools.product(
            range(1 + isinstance(op, w.LayerNorm)), present[:: len(present) // 8 + 1]
        ):
            assert outcome(lost=lost) == "fault", lost


def sets_of(op):
    kernel = kernel_for(op)
    return {each.purpose: each.applied_to(kernel) for each in input_sets(kernel, op)}


def test_every_term_of_a_thinned_sum_is_in_one_part():
    parts = [
        next(iter(kernel.input_arrays().values()))
        for purpose, kernel in sets_of(w.Dense(1, 500, 2, dtype="bfloat16")).items()
        if "part" in purpose
    ]
    assert len(parts) > 1
    assert (sum(each != 0 for each in parts) == 1).all()


def test_fractions_show_a_narrowed_product_and_tolerate_a_rounded_one():
    kernel = sets_of(w.Dense(4, 64, 4))["fractions"]
    data, weight = kernel.input_arrays().values()
    outcomes = [
        compare(kernel, {kernel.outputs[0].name: each.astype("float32") @ weight.T}).outcome
        for each in (data, data.astype("float16"))
    ]
    assert outcomes == ["pass", "fault"]
